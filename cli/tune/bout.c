#include "tune/bout.h"

#include "bench/race.h"
#include "progress.h"
#include "tune/footprint.h"

enum { MOST_RUNS = 15 };
#define SAMPLE_SECONDS 0.004

/* It gives odd counts of 4- and 8-byte elements, and squares with odd sides. */
#define ODD_SIZE INT64_C(3010252)

static const fy_device *device_of(const bout *round) {
    return round->store->queue->context->device;
}

static bool run_once(const bout *round, const workload *work, int64_t size, bool checked) {
    double seconds = 0;
    trial ready;

    if (*round->interrupted) return false;
    ferry_status status = trial_prepare(round->store, work, size, FERRY_PLACE_DEVICE, &ready);
    if (!status) status = checked ? trial_verify(&ready, &seconds) : trial_run(&ready, &seconds);
    return !fy_within(status, work->name);
}

/* The quick look also runs the full size, so that nothing is left to compile when it is timed. */
static bool verify(void *state, const fy_tuning *tuning, bool thorough) {
    const bout *round = state;
    bool right = true;

    fy_tuning_try(device_of(round), round->family, tuning);
    for (const workload *work = round->suite->cases; work->name && right; work++) {
        if (work->scored || thorough) right = run_once(round, work, ODD_SIZE, true);
        if (work->scored && right) right = run_once(round, work, round->size, thorough);
    }
    return right;
}

static bool sample(const bout *round, const workload *work, double *median) {
    double seconds[MOST_RUNS];
    int runs = 0;
    trial ready;

    ferry_status status =
        trial_prepare(round->store, work, round->size, FERRY_PLACE_DEVICE, &ready);
    double end = cli_seconds() + SAMPLE_SECONDS;
    while (!status && runs < MOST_RUNS && (!runs || cli_seconds() < end))
        status = trial_run(&ready, &seconds[runs++]);
    if (!status) *median = race_median(seconds, runs);
    return !fy_within(status, work->name);
}

static bool footprint_of(const bout *round, const trial *ready, const fy_tuning *tuning,
                         uint64_t *footprint) {
    fy_tuning_try(device_of(round), round->family, tuning);
    return !*round->interrupted && !footprint_take(ready, footprint);
}

/* A failure counts as a difference, so that the checks meet it and report it. */
static bool differs(const bout *round, const workload *work, const fy_tuning *tuning,
                    const fy_tuning *rival) {
    uint64_t own = 0, other = 0;
    trial ready;

    if (trial_prepare(round->store, work, round->size, FERRY_PLACE_DEVICE, &ready)) return true;
    for (int run = 0; run < 2; run++) {
        if (!footprint_of(round, &ready, rival, &other)) return true;
    }
    return !footprint_of(round, &ready, tuning, &own) || !own || own != other;
}

static workload_set reach(void *state, const fy_tuning *tuning, const fy_tuning *rival) {
    const bout *round = state;
    workload_set set = 0;

    for (int i = 0; i < round->scored_count; i++)
        set |= (workload_set)differs(round, round->scored[i], tuning, rival) << i;
    return set;
}

static bool measure(void *state, const fy_tuning *tuning, workload_set wanted, double *seconds) {
    bout *round = state;

    fy_tuning_try(device_of(round), round->family, tuning);
    for (int i = 0; i < round->scored_count; i++) {
        double *last = &round->last_seconds[i];
        if (*round->interrupted) return false;
        if ((wanted >> i & 1 || *last == 0) && !sample(round, round->scored[i], last)) return false;
        seconds[i] = *last;
    }
    return true;
}

static bool has_time(void *state) {
    const bout *round = state;
    double left = round->deadline - cli_seconds();

    progress_update(round->family->name, left > 0 ? 1 - left / round->seconds : 1);
    return left > 0 && !*round->interrupted;
}

static void tell(void *state, const comparison *candidate) {
    const bout *round = state;
    if (!*round->interrupted) report_candidate(round, candidate);
}

bool bout_run(bout *round, finding *result) {
    for (const workload *work = round->suite->cases; work->name; work++) {
        if (work->scored && round->scored_count < MOST_WORKLOADS)
            round->scored[round->scored_count++] = work;
    }
    round->deadline = cli_seconds() + round->seconds;
    round->start = fy_tuning_for(device_of(round), round->family);
    report_start(round);

    judge rules = {round, round->scored_count, verify, reach, measure, has_time, tell};
    bool done = search_run(round->family, round->start, &rules, result);
    fy_tuning_try(NULL, NULL, NULL);
    return done;
}
