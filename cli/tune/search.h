/* Searches a family's knobs for faster values. It reaches the device and the clock only through a
 * judge, so a test can make up the measurements. */
#ifndef CLI_TUNE_SEARCH_H
#define CLI_TUNE_SEARCH_H

#include "internal.h"

enum { MOST_WORKLOADS = 8 };

/* A bit for each workload. */
typedef unsigned workload_set;
#define ALL_WORKLOADS (~0u)

typedef enum verdict {
    VERDICT_REJECTED, /* it failed, or gave a wrong result */
    VERDICT_NO_GAIN,
    VERDICT_LOPSIDED, /* faster on the whole, and much slower for some workload */
    VERDICT_FASTER
} verdict;

/* A candidate beside the values that it was measured against. A rejected one has no figures. */
typedef struct comparison {
    fy_tuning tuning;
    verdict verdict;
    workload_set reach; /* those that the two sets of values run differently */
    double speedup;     /* the geometric mean over those */
    double seconds[MOST_WORKLOADS], rival_seconds[MOST_WORKLOADS];
} comparison;

typedef struct judge {
    void *state;
    int workloads;

    /* Whether the values give right results. Every candidate gets a quick look before it is timed,
     * and a thorough one before it wins. */
    bool (*verify)(void *state, const fy_tuning *tuning, bool thorough);

    /* The workloads that the two may run differently. */
    workload_set (*reach)(void *state, const fy_tuning *tuning, const fy_tuning *rival);

    /* One time for each workload; for those not `wanted`, the last that it gave will do. False if a
     * call failed. */
    bool (*measure)(void *state, const fy_tuning *tuning, workload_set wanted, double *seconds);

    bool (*has_time)(void *state);
    void (*tell)(void *state, const comparison *candidate);
} judge;

typedef struct finding {
    int candidates, rejected;
    bool exhausted; /* it ended for want of candidates, not of time */
    /* The best against the start, measured afresh. Unless that is faster, it is the start. */
    comparison best;
} finding;

/* False if values that are in use, or that passed every check, fail. */
bool search_run(const fy_op_family *family, fy_tuning start, const judge *rules, finding *result);

#endif
