/* One family's tuning on a real device. */
#ifndef CLI_TUNE_BOUT_H
#define CLI_TUNE_BOUT_H

#include "bench/ops/stock.h"
#include "json.h"
#include "tune/search.h"

typedef struct bout {
    stock *store;
    const suite *suite;
    const fy_op_family *family;
    int64_t size;
    double seconds;
    const atomic_bool *interrupted;
    bool verbose;
    cJSON *report; /* NULL: print text */

    /* Set by bout_run(). */
    const workload *scored[MOST_WORKLOADS];
    int scored_count;
    double last_seconds[MOST_WORKLOADS];
    double deadline;
    fy_tuning start;
} bout;

/* False on a failure, whose message is ferry_last_error(), and after an interrupt. */
bool bout_run(bout *round, finding *result);

void report_start(const bout *round);
void report_candidate(const bout *round, const comparison *candidate);
void report_finding(const bout *round, const finding *result, bool saved);

#endif
