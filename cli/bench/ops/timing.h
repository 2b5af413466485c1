/* Times a case. */
#ifndef CLI_BENCH_TIMING_H
#define CLI_BENCH_TIMING_H

#include "bench/ops/stock.h"

typedef struct timing {
    int64_t elements, bytes, operations;
    ferry_shape problem;
    int runs;
    double seconds; /* the median */
    double spread;  /* between the quartiles, as a share of the median */
} timing;

/* Warms up, runs for a while, and checks the last run's result. */
ferry_status timing_take(stock *store, const workload *work, int64_t size, ferry_place place,
                         timing *result);

/* The same for a float4 copy kernel. On the device it is the fastest of several shapes. */
ferry_status timing_of_copy(stock *store, int64_t size, ferry_place place, timing *result);

#endif
