/* The time from source to a kernel. A cold build has a source that nothing has seen before. A warm
 * one repeats a source, which Ferry finds in its disk cache, and the driver in its own if it has
 * one. */
#include "bench/pair.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

typedef struct builds {
    pair kernels;
    bool cold;
    uint64_t variant;
    char source[1024];
} builds;

static const char *next_source(builds *job) {
    job->variant += job->cold;
    snprintf(job->source, sizeof job->source, "%sconstant ulong variant = %" PRIu64 ";\n",
             pair_source, job->variant);
    return job->source;
}

static bool by_ferry(void *state) {
    builds *job = state;
    pair *kernels = &job->kernels;

    ferry_kernel_release(kernels->kernel);
    return !ferry_compile(kernels->session->queue, next_source(job), NULL, NULL, &kernels->kernel);
}

static bool by_raw_calls(void *state) {
    builds *job = state;
    pair *kernels = &job->kernels;

    if (kernels->raw_kernel) fy_cl.ReleaseKernel(kernels->raw_kernel);
    kernels->raw_kernel = NULL;
    return race_raw_kernel(kernels->session, next_source(job), "step_on", &kernels->raw_kernel);
}

static bool check(void *state, int index) {
    return pair_submit(state, index) && pair_check(state, index);
}

static cli_result run_rows(bench *session) {
    static const way ways[] = {{"ferry", by_ferry, false}, {"plain", by_raw_calls, false}};
    builds job = {.cold = true, .variant = (uint64_t)time(NULL) << 28 ^ (uint64_t)getpid() << 6};
    race row = {
        .benchmark = "build",
        .row = "cold",
        .ways = ways,
        .way_count = PAIR_WAYS,
        .state = &job,
        .spoil = pair_spoil,
        .check = check,
    };

    cli_result result = pair_create(session, &job.kernels);
    if (!result) result = race_run(session, &row);
    job.cold = false;
    row.row = "warm";
    if (!result) result = race_run(session, &row);
    pair_destroy(&job.kernels);
    return result;
}

/* In a cache of its own, so that the user's is not filled with these variants. */
cli_result bench_build(bench *session) {
    const char *temporary = getenv("TMPDIR");
    const char *setting = getenv("FERRY_CACHE_DIR");
    fy_phrase folder = fy_phrase_of("%s/ferry-bench-XXXXXX", temporary ? temporary : "/tmp");

    if (!mkdtemp(folder.text)) return cli_fail("cannot make %s: %s", folder.text, strerror(errno));
    char *before = setting ? strdup(setting) : NULL;
    setenv("FERRY_CACHE_DIR", folder.text, 1);
    cli_result result = run_rows(session);

    ferry_cache_clear();
    rmdir(fy_phrase_of("%s/programs", folder.text).text);
    rmdir(folder.text);
    if (before) setenv("FERRY_CACHE_DIR", before, 1);
    else unsetenv("FERRY_CACHE_DIR");
    free(before);
    return result;
}
