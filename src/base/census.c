#include "base/census.h"

#include "base/text.h"
#include "base/thread.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKET_BITS = 12, MOST_LINES = 100 };

typedef struct entry {
    fy_census_key by;
    uint64_t key;
    struct entry *next; /* in its bucket */
    struct entry *older;
    struct entry *newer;
    fy_phrase description;
} entry;

static fy_mutex lock = FY_MUTEX_INIT;
static entry *buckets[1 << BUCKET_BITS];
static entry ring = {.older = &ring, .newer = &ring}; /* the oldest is `ring.newer` */
static size_t population;

static entry **bucket_of(uint64_t key) {
    return &buckets[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BUCKET_BITS)];
}

void fy_census_add(fy_census_key by, uint64_t key, const char *format, ...) {
    entry *added = malloc(sizeof *added);
    va_list arguments;

    if (!added) return;
    *added = (entry){.by = by, .key = key, .newer = &ring};
    va_start(arguments, format);
    vsnprintf(added->description.text, sizeof added->description.text, format, arguments);
    va_end(arguments);

    fy_lock(&lock);
    added->next = *bucket_of(key);
    *bucket_of(key) = added;
    added->older = ring.older;
    ring.older->newer = added;
    ring.older = added;
    population++;
    fy_unlock(&lock);
}

void fy_census_remove(fy_census_key by, uint64_t key) {
    fy_lock(&lock);
    entry **link = bucket_of(key);
    while (*link && ((*link)->key != key || (*link)->by != by))
        link = &(*link)->next;

    entry *removed = *link;
    if (removed) {
        *link = removed->next;
        removed->older->newer = removed->newer;
        removed->newer->older = removed->older;
        population--;
    }
    fy_unlock(&lock);
    free(removed);
}

/* Prints an entry and those straight after it that read the same, and counts them. */
static size_t print_alike(const entry **cursor) {
    const char *description = (*cursor)->description.text;
    size_t count = 0;

    for (; *cursor != &ring && !strcmp((*cursor)->description.text, description); count++)
        *cursor = (*cursor)->newer;
    fprintf(stderr, "  %s%s\n", description,
            count > 1 ? fy_phrase_of(" (%zu of these)", count).text : "");
    return count;
}

/* A destructor of the last rank runs after the program's own exit handlers and destructors, which
 * may release objects. A forked child cannot release what it inherited. */
__attribute__((destructor(101))) static void list_leftovers(void) {
    if (!fy_checking() || fy_forked()) return;

    fy_lock(&lock);
    const entry *cursor = ring.newer;
    size_t left = population;
    if (left)
        fprintf(stderr, "FERRY_CHECK: %zu %s never released:\n", left,
                left == 1 ? "object was" : "objects were");
    for (int line = 0; left && line < MOST_LINES; line++)
        left -= print_alike(&cursor);
    if (left) fprintf(stderr, "  and %zu more\n", left);
    fy_unlock(&lock);
}
