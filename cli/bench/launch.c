/* What a launch costs the host, and what a wait does. */
#include "bench/pair.h"

#include <stdlib.h>
#include <string.h>

#define WAIT_SECONDS 0.1

typedef struct burst {
    pair kernels;
    int length;
} burst;

static bool run_burst(burst *job, int index) {
    bool going = true;
    for (int i = 0; i < job->length && going; i++)
        going = pair_submit(&job->kernels, index);
    return going && pair_wait(&job->kernels, index);
}

static bool by_ferry(void *state) {
    return run_burst(state, PAIR_FERRY);
}

static bool by_raw_calls(void *state) {
    return run_burst(state, PAIR_RAW);
}

/* A plain launch differs little from the raw calls, which takes many rounds to tell. As many of a
 * checked one would take minutes. */
static int launch_rounds(void) {
    const char *checking = getenv("FERRY_CHECK");
    return checking && !strcmp(checking, "1") ? 5 : 200;
}

static cli_result run_row(bench *session, const char *name, const char *row, figure shown,
                          burst *job) {
    static const way ways[] = {{"ferry", by_ferry, false}, {"plain", by_raw_calls, false}};
    return race_run(session, &(race){.benchmark = name,
                                     .row = row,
                                     .calls = job->length,
                                     .rounds = shown == SHOW_TIME ? launch_rounds() : 0,
                                     .shown = shown,
                                     .ways = ways,
                                     .way_count = PAIR_WAYS,
                                     .state = job,
                                     .spoil = pair_spoil,
                                     .check = pair_check});
}

cli_result bench_launch(bench *session) {
    static const char name[] = "launch";
    burst job = {.length = 500};

    cli_result result = pair_create(session, &job.kernels);
    if (!result) result = run_row(session, name, "queued", SHOW_TIME, &job);
    job.length = 1;
    if (!result) result = run_row(session, name, "waited", SHOW_TIME, &job);
    pair_destroy(&job.kernels);
    return result;
}

/* Finds the number of steps that keeps the device busy for WAIT_SECONDS. */
static cli_result calibrate(burst *job) {
    double seconds = 0;
    uint32_t *steps = &job->kernels.steps;

    if (!by_raw_calls(job)) return cli_check(FERRY_ERROR_DRIVER);
    while (seconds < WAIT_SECONDS / 4 && *steps < UINT32_MAX / 16) {
        *steps *= 2;
        double start = cli_seconds();
        if (!by_raw_calls(job)) return cli_check(FERRY_ERROR_DRIVER);
        seconds = cli_seconds() - start;
    }
    if (seconds >= WAIT_SECONDS / 4) *steps = (uint32_t)(*steps * WAIT_SECONDS / seconds);
    return CLI_OK;
}

cli_result bench_wait(bench *session) {
    burst job = {.length = 1};

    cli_result result = pair_create(session, &job.kernels);
    if (!result) result = calibrate(&job);
    if (!result) result = run_row(session, "wait", "100 ms", SHOW_LOAD, &job);
    pair_destroy(&job.kernels);
    return result;
}
