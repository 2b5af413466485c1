/* The part of the test driver that keeps contexts and built programs, and hands them out again. A
 * test can then close and reopen a device thousands of times, and Ferry makes every call that it
 * would, while the real driver opens and compiles once. */
#include "base/hash.h"
#include "base/thread.h"
#include "state.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CONTEXTS = 16, MOST_PROGRAMS = 1024 };

static fy_table inner;
static fy_mutex lock = FY_MUTEX_INIT;

static struct kept_context {
    cl_context handle;
    cl_device_id device;
    long users;
} contexts[MOST_CONTEXTS];

static struct kept_program {
    cl_program handle;
    cl_context context;
    fy_hash text;
    fy_hash flags;
    bool was_tried;
    cl_int outcome;
} programs[MOST_PROGRAMS];

static bool is_wanted(void) {
    return !strcmp(disguise_setting("memo").text, "on");
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *ids, fy_context_callback notify, void *state,
                                 cl_int *error) {
    struct kept_context *kept = contexts;
    if (!is_wanted()) return inner.CreateContext(properties, count, ids, notify, state, error);

    fy_lock(&lock);
    while (kept->handle && (kept->users || kept->device != *ids)) {
        if (++kept == contexts + MOST_CONTEXTS) abort();
    }
    if (!kept->handle)
        kept->handle = inner.CreateContext(properties, count, ids, notify, state, error);
    if (kept->handle) {
        kept->device = *ids;
        kept->users = 1;
        *error = inner.RetainContext(kept->handle);
    }
    fy_unlock(&lock);
    return kept->handle;
}

static void count_users(cl_context context, long change) {
    fy_lock(&lock);
    for (int i = 0; i < MOST_CONTEXTS; i++) {
        if (contexts[i].handle == context) contexts[i].users += change;
    }
    fy_unlock(&lock);
}

static cl_int retain_context(cl_context context) {
    count_users(context, 1);
    return inner.RetainContext(context);
}

static cl_int release_context(cl_context context) {
    count_users(context, -1);
    return inner.ReleaseContext(context);
}

/* Takes the lock, and gives the record of this text, whose handle is NULL if it is new. */
static struct kept_program *look_up(cl_context context, fy_hash text) {
    struct kept_program *kept = programs;

    fy_lock(&lock);
    while (kept->handle &&
           (kept->context != context || memcmp(&kept->text, &text, sizeof text) != 0)) {
        if (++kept == programs + MOST_PROGRAMS) abort();
    }
    kept->context = context;
    kept->text = text;
    return kept;
}

static cl_program hand_out(const struct kept_program *kept, cl_int *error) {
    cl_program program = kept->handle;

    fy_unlock(&lock);
    if (program) *error = CL_SUCCESS;
    return program;
}

/* NULL for a program that is not kept. Call it under the lock. */
static struct kept_program *record_of(cl_program program) {
    for (int i = 0; i < MOST_PROGRAMS && programs[i].handle; i++) {
        if (programs[i].handle == program) return &programs[i];
    }
    return NULL;
}

static cl_int release_program(cl_program program) {
    fy_lock(&lock);
    bool is_kept = record_of(program);
    fy_unlock(&lock);
    return is_kept ? CL_SUCCESS : inner.ReleaseProgram(program);
}

static cl_program from_source(cl_context context, cl_uint count, const char **texts,
                              const size_t *sizes, cl_int *error) {
    fy_hash pair[2] = {0};
    if (!is_wanted()) return inner.CreateProgramWithSource(context, count, texts, sizes, error);

    for (cl_uint i = 0; i < count; i++) {
        pair[1] = fy_hash_of(texts[i], sizes && sizes[i] ? sizes[i] : strlen(texts[i]));
        pair[0] = fy_hash_of(pair, sizeof pair);
    }
    struct kept_program *kept = look_up(context, pair[0]);
    if (!kept->handle)
        kept->handle = inner.CreateProgramWithSource(context, count, texts, sizes, error);
    return hand_out(kept, error);
}

static cl_program from_binary(cl_context context, cl_uint count, const cl_device_id *ids,
                              const size_t *sizes, const unsigned char **binaries, cl_int *results,
                              cl_int *error) {
    if (!is_wanted())
        return inner.CreateProgramWithBinary(context, count, ids, sizes, binaries, results, error);

    struct kept_program *kept = look_up(context, fy_hash_of(*binaries, *sizes));
    if (!kept->handle)
        kept->handle =
            inner.CreateProgramWithBinary(context, count, ids, sizes, binaries, results, error);
    return hand_out(kept, error);
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *ids, const char *flags,
                    fy_build_callback notify, void *state) {
    if (!is_wanted()) return inner.BuildProgram(program, count, ids, flags, notify, state);

    fy_hash hash = fy_hash_of(flags, strlen(flags));
    fy_lock(&lock);
    struct kept_program *kept = record_of(program);
    if (!kept) abort();
    if (!kept->was_tried || memcmp(&kept->flags, &hash, sizeof hash) != 0)
        kept->outcome = inner.BuildProgram(program, count, ids, flags, notify, state);
    kept->flags = hash;
    kept->was_tried = true;
    cl_int error = kept->outcome;
    fy_unlock(&lock);
    return error;
}

void memo_start(fy_table *table) {
    inner = *table;
    table->CreateContext = create_context;
    table->RetainContext = retain_context;
    table->ReleaseContext = release_context;
    table->CreateProgramWithSource = from_source;
    table->CreateProgramWithBinary = from_binary;
    table->BuildProgram = build;
    table->ReleaseProgram = release_program;
}
