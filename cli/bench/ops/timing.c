#include "bench/ops/timing.h"

#include "bench/race.h"

enum { FEWEST_RUNS = 7, FEWEST_HOST_RUNS = 3, MOST_RUNS = 101 };
#define WARMING_SECONDS 0.02
#define RUNNING_SECONDS 0.1

/* The first run compiles. The others wake a device that idled while data was made. */
static ferry_status warm_up(const trial *ready, ferry_place place) {
    double seconds = 0;

    ferry_status status = trial_run(ready, &seconds);
    double end = cli_seconds() + WARMING_SECONDS;
    while (!status && place == FERRY_PLACE_DEVICE && cli_seconds() < end)
        status = trial_run(ready, &seconds);
    return status;
}

ferry_status timing_take(stock *store, const workload *work, int64_t size, ferry_place place,
                         timing *result) {
    int fewest = place == FERRY_PLACE_HOST ? FEWEST_HOST_RUNS : FEWEST_RUNS;
    double seconds[MOST_RUNS];
    int runs = 0;
    trial ready;

    ferry_status status = trial_prepare(store, work, size, place, &ready);
    if (!status) status = warm_up(&ready, place);
    double end = cli_seconds() + RUNNING_SECONDS;
    while (!status && runs + 1 < (cli_seconds() < end ? MOST_RUNS : fewest))
        status = trial_run(&ready, &seconds[runs++]);
    if (!status) status = trial_verify(&ready, &seconds[runs++]);
    if (status) return status;

    const call *job = &ready.placed;
    *result = (timing){job->elements,
                       job->bytes,
                       job->operations,
                       job->problem,
                       runs,
                       race_median(seconds, runs),
                       0};
    result->spread = (seconds[runs - 1 - runs / 4] - seconds[runs / 4]) / result->seconds;
    return FERRY_OK;
}
