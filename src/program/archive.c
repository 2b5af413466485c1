#include "program/archive.h"

#include "base/hash.h"

#include <stdlib.h>
#include <string.h>

static const char magic[8] = {'F', 'E', 'R', 'R', 'Y', 'P', 'R', 'G'};

enum { WORD = 8, HEADER = sizeof magic + WORD };
enum { RETRY = 1, CACHED = 2 };

static void put_number(fy_text *file, uint64_t number) {
    unsigned char bytes[WORD];
    for (int i = 0; i < WORD; i++)
        bytes[i] = (unsigned char)(number >> 8 * i);
    fy_text_append(file, bytes, sizeof bytes);
}

static void put_bytes(fy_text *file, const void *bytes, size_t size) {
    put_number(file, size);
    fy_text_append(file, bytes, size);
}

static void put_string(fy_text *file, const char *string) {
    put_bytes(file, string, strlen(string));
}

static void put_kernel(fy_text *file, const ferry_signature *kernel) {
    put_string(file, kernel->name);
    for (int i = 0; i < 3; i++)
        put_number(file, kernel->required_local_size[i]);
    put_number(file, kernel->parameter_count);
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const ferry_parameter *parameter = kernel->parameters[i];
        put_string(file, parameter->name);
        put_string(file, parameter->declaration);
        put_number(file, parameter->kind);
        put_number(file, parameter->type);
        put_number(file, parameter->lanes);
        put_number(file, parameter->size);
        put_number(file, parameter->alignment);
        put_number(file, parameter->is_const);
    }
}

void fy_archive_encode(const fy_archive *archive, fy_text *file) {
    const fy_recipe *recipe = &archive->recipe;

    fy_text_append(file, magic, sizeof magic);
    put_number(file, FY_ARCHIVE_VERSION);
    put_string(file, recipe->name);
    put_string(file, recipe->source);
    put_string(file, recipe->flags);
    put_number(file, (recipe->retry_unoptimized ? RETRY : 0u) | (recipe->cached ? CACHED : 0u));
    put_string(file, archive->identity);
    put_string(file, archive->log);
    put_number(file, archive->unoptimized);
    put_number(file, archive->signatures.count);
    for (size_t i = 0; i < archive->signatures.count; i++)
        put_kernel(file, archive->signatures.list[i]);
    put_bytes(file, archive->binary, archive->binary_size);

    fy_hash checksum = fy_hash_of(file->data, file->size);
    fy_text_append(file, &checksum, sizeof checksum);
}

/* Keeps its first problem, and then gives zeros, so that a run of reads needs one check. */
typedef struct reader {
    const char *at;
    size_t left;
    fy_archive_result result;
} reader;

static void expect(reader *in, bool condition, fy_archive_result otherwise) {
    if (!condition && !in->result) in->result = otherwise;
}

static const char *take(reader *in, size_t size) {
    expect(in, size <= in->left, FY_ARCHIVE_DAMAGED);
    if (in->result) return NULL;
    in->at += size;
    in->left -= size;
    return in->at - size;
}

static uint64_t take_number(reader *in, uint64_t largest) {
    const char *bytes = take(in, WORD);
    uint64_t number = 0;

    for (int i = 0; bytes && i < WORD; i++)
        number |= (uint64_t)(unsigned char)bytes[i] << 8 * i;
    expect(in, number <= largest, FY_ARCHIVE_DAMAGED);
    return in->result ? 0 : number;
}

/* From the arena, or from malloc if that is NULL. */
static char *take_string(reader *in, fy_arena *arena) {
    size_t size = (size_t)take_number(in, in->left);
    const char *bytes = take(in, size);
    if (!bytes) return NULL;

    char *string = arena ? fy_arena_string(arena, bytes, size) : fy_string_copy(bytes, size);
    expect(in, string != NULL, FY_ARCHIVE_NO_MEMORY);
    return string;
}

static void take_parameter(reader *in, fy_arena *arena, ferry_parameter *parameter) {
    parameter->name = take_string(in, arena);
    parameter->declaration = take_string(in, arena);
    parameter->kind = (ferry_parameter_kind)take_number(in, FERRY_PARAMETER_SAMPLER);
    parameter->type = (ferry_type)take_number(in, UINT32_MAX);
    parameter->lanes = (uint32_t)take_number(in, 16);
    parameter->size = (uint32_t)take_number(in, UINT32_MAX);
    parameter->alignment = (uint32_t)take_number(in, UINT32_MAX);
    parameter->is_const = take_number(in, 1);

    size_t item = ferry_type_size(parameter->type);
    if (item)
        expect(in, parameter->size >= item && parameter->lanes && parameter->alignment,
               FY_ARCHIVE_DAMAGED);
    else expect(in, !parameter->type || parameter->type == FERRY_VOID, FY_ARCHIVE_DAMAGED);
}

static void take_signatures(reader *in, fy_signatures *all) {
    size_t count = (size_t)take_number(in, in->left / WORD);
    expect(in, fy_signatures_reserve(all, count), FY_ARCHIVE_NO_MEMORY);

    for (size_t i = 0; i < count && !in->result; i++) {
        fy_signature *kernel = &all->kernels[i];
        kernel->about.name = take_string(in, &all->arena);
        for (int axis = 0; axis < 3; axis++)
            kernel->about.required_local_size[axis] = take_number(in, INT32_MAX);

        size_t parameters = (size_t)take_number(in, in->left / WORD);
        expect(in, fy_signature_reserve(all, kernel, parameters), FY_ARCHIVE_NO_MEMORY);
        for (size_t j = 0; j < parameters && !in->result; j++)
            take_parameter(in, &all->arena, &kernel->parameters[j].about);
    }
    if (!in->result) expect(in, fy_signatures_finish(all), FY_ARCHIVE_NO_MEMORY);
}

fy_archive_result fy_archive_decode(const fy_text *file, fy_archive *archive) {
    *archive = (fy_archive){0};
    if (file->size < sizeof magic || memcmp(file->data, magic, sizeof magic) != 0)
        return FY_ARCHIVE_FOREIGN;
    if (file->size < HEADER + sizeof(fy_hash)) return FY_ARCHIVE_DAMAGED;

    size_t body = file->size - sizeof(fy_hash);
    fy_hash checksum = fy_hash_of(file->data, body);
    if (memcmp(&checksum, file->data + body, sizeof checksum) != 0) return FY_ARCHIVE_DAMAGED;

    reader in = {file->data + sizeof magic, body - sizeof magic, FY_ARCHIVE_OK};
    if (take_number(&in, UINT64_MAX) > FY_ARCHIVE_VERSION) return FY_ARCHIVE_NEWER;

    fy_recipe *recipe = &archive->recipe;
    recipe->name = take_string(&in, NULL);
    recipe->source = take_string(&in, NULL);
    recipe->flags = take_string(&in, NULL);
    uint64_t switches = take_number(&in, RETRY | CACHED);
    recipe->retry_unoptimized = switches & RETRY;
    recipe->cached = switches & CACHED;
    recipe->complete = true;
    archive->identity = take_string(&in, NULL);
    archive->log = take_string(&in, NULL);
    archive->unoptimized = take_number(&in, 1);
    take_signatures(&in, &archive->signatures);
    archive->binary_size = (size_t)take_number(&in, in.left);
    archive->binary = take(&in, archive->binary_size);
    expect(&in, !in.left, FY_ARCHIVE_DAMAGED);
    return in.result;
}

void fy_archive_free(fy_archive *archive) {
    fy_recipe_free(&archive->recipe);
    free(archive->identity);
    free(archive->log);
    fy_signatures_free(&archive->signatures);
    *archive = (fy_archive){0};
}
