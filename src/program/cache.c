/* An entry is FOLDER/programs/KEY.bin. It appears by a rename, so processes need no lock. */
#include "program/cache.h"

#include "base/checked.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/home.h"
#include "base/settings.h"
#include "base/trace.h"
#include "program/archive.h"

#include <errno.h>
#include <ferry/cache.h>
#include <ferry/version.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_LIMIT (256 * FY_MIB)
#define ABANDONED_AFTER (INT64_C(3600) * 1000000000)

enum { KEY_SIZE = 2 * sizeof(fy_hash), NAME_ROOM = 128, FOLDER_ROOM = 4096 - NAME_ROOM };

typedef struct location {
    char root[FOLDER_ROOM - 16];
    char folder[FOLDER_ROOM];
    int64_t limit;
} location;

typedef struct path {
    char text[FOLDER_ROOM + NAME_ROOM];
} path;

typedef struct entry {
    char name[NAME_ROOM];
    int64_t size;
    int64_t age;
    bool unfinished;
} entry;

/* Gives an errno value; ENOENT if no variable names a place. */
static int locate(location *cache) {
    const char *own = fy_environment("FERRY_CACHE_DIR");
    fy_home home = fy_cache_home();
    const char *limit = fy_environment("FERRY_CACHE_LIMIT");
    int size = 0;

    if (!limit || !fy_parse_size(limit, &cache->limit)) cache->limit = DEFAULT_LIMIT;
    cache->root[0] = '\0';
    if (own) size = snprintf(cache->root, sizeof cache->root, "%s", own);
    else if (home.base)
        size = snprintf(cache->root, sizeof cache->root, "%s%s/ferry", home.base, home.below);
    else return ENOENT;
    if ((size_t)size >= sizeof cache->root) return ENAMETOOLONG;

    snprintf(cache->folder, sizeof cache->folder, "%s/programs", cache->root);
    return cache->limit ? fy_folder_make_private(cache->folder) : 0;
}

static path path_of(const location *cache, const char *name) {
    path result;
    snprintf(result.text, sizeof result.text, "%s/%.*s", cache->folder, NAME_ROOM - 1, name);
    return result;
}

/* Ferry's version is in the key because the entry holds Ferry's own reading of the signatures. */
static bool entry_path(location *cache, const fy_recipe *recipe, const char *identity,
                       path *where) {
    if (locate(cache) || !cache->limit) return false;

    const char *parts[] = {ferry_version(), identity, recipe->flags, recipe->source};
    fy_hash hashes[FY_LENGTH(parts)];
    for (size_t i = 0; i < FY_LENGTH(parts); i++)
        hashes[i] = fy_hash_of(parts[i], strlen(parts[i]));

    fy_hash key = fy_hash_of(hashes, sizeof hashes);
    char name[NAME_ROOM];
    for (size_t i = 0; i < sizeof key.bytes; i++)
        snprintf(name + 2 * i, sizeof name - 2 * i, "%02x.bin", key.bytes[i]);
    *where = path_of(cache, name);
    return true;
}

/* Collects Ferry's own files, as an array of `entry` in a text. */
static void collect(const fy_folder_entry *file, void *list) {
    if (strspn(file->name, "0123456789abcdef") != KEY_SIZE || strlen(file->name) >= NAME_ROOM)
        return;

    const char *ending = file->name + KEY_SIZE;
    entry found = {
        .size = file->size, .age = file->age, .unfinished = !strncmp(ending, ".bin.tmp", 8)};
    if (!found.unfinished && strcmp(ending, ".bin") != 0) return;
    snprintf(found.name, sizeof found.name, "%s", file->name);
    fy_text_append(list, &found, sizeof found);
}

static int newest_first(const void *a, const void *b) {
    int64_t first = ((const entry *)a)->age;
    int64_t second = ((const entry *)b)->age;
    return (first > second) - (first < second);
}

/* Keeps the newest entries that fit in `room` and counts them. A file that is still being written
 * is left to its writer, unless that seems to have died or nothing is to be kept. */
static int sweep(const location *cache, int64_t room, ferry_cache_usage *kept) {
    fy_text list = {0};

    int error = fy_folder_visit(cache->folder, collect, &list);
    if (!error && list.failed) error = ENOMEM;
    entry *entries = (void *)list.data;
    size_t count = error ? 0 : list.size / sizeof *entries;
    if (count) qsort(entries, count, sizeof *entries, newest_first);

    bool clearing = room < 0;
    for (const entry *each = entries; count--; each++) {
        if (!each->unfinished) room -= each->size;
        if (each->unfinished ? clearing || each->age > ABANDONED_AFTER : room < 0) {
            int failure = fy_file_remove(path_of(cache, each->name).text);
            if (failure) error = failure;
        } else if (!each->unfinished) {
            kept->entries++;
            kept->bytes += (uint64_t)each->size;
        }
    }
    fy_text_free(&list);
    return error;
}

bool fy_cache_is_usable(void) {
    location cache;
    return !locate(&cache) && cache.limit;
}

bool fy_cache_read(const fy_recipe *recipe, const char *identity, fy_text *file) {
    location cache;
    path where;

    if (!entry_path(&cache, recipe, identity, &where)) return false;
    if (fy_file_read(where.text, FY_LARGEST_ARCHIVE, file)) return false;
    fy_file_touch(where.text);
    return true;
}

void fy_cache_write(const fy_recipe *recipe, const char *identity, const fy_text *file) {
    location cache;
    path where;

    if (!entry_path(&cache, recipe, identity, &where) || (int64_t)file->size > cache.limit) return;
    if (!fy_file_replace(where.text, file->data, file->size, true))
        sweep(&cache, cache.limit, &(ferry_cache_usage){0});
}

static ferry_status survey(int64_t room, ferry_cache_usage *usage) {
    location cache;
    int64_t unused = 0;

    ferry_status status = fy_environment_size("FERRY_CACHE_LIMIT", &unused);
    if (status) return status;

    int error = locate(&cache);
    if (!cache.root[0])
        return fy_fail(FERRY_ERROR_FILE, "there is no cache, as none of FERRY_CACHE_DIR, %s is set",
                       fy_cache_home().variables);
    if (error == EPERM)
        return fy_fail(FERRY_ERROR_FILE,
                       "the cache in %s is not used, as another user owns it or can write to it; "
                       "remove it, or set FERRY_CACHE_DIR",
                       cache.folder);
    if (!error) error = sweep(&cache, room, usage);
    if (error == ENOMEM) return fy_no_host_memory();
    if (error && (error != ENOENT || cache.limit))
        return fy_fail(FERRY_ERROR_FILE, "cannot use the cache in %s: %s; set FERRY_CACHE_DIR",
                       cache.root, fy_reason(error).text);

    usage->limit = (uint64_t)cache.limit;
    snprintf(usage->folder, sizeof usage->folder, "%s", cache.root);
    return FERRY_OK;
}

ferry_status ferry_cache_describe(ferry_cache_usage *usage) {
    FY_TRACE_CALL();
    ferry_cache_usage now = {0};

    ferry_status status = fy_require(usage);
    if (!status) status = survey(INT64_MAX, &now);
    if (!status) status = fy_report_write(usage, &now, sizeof now);
    return fy_within(status, __func__);
}

ferry_status ferry_cache_clear(void) {
    FY_TRACE_CALL();
    return fy_within(survey(-1, &(ferry_cache_usage){0}), __func__);
}
