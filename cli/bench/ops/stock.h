/* The memory that cases run on, in the host and on the device. It is kept from case to case, and so
 * is its data, because making them takes far longer than an op. */
#ifndef CLI_BENCH_STOCK_H
#define CLI_BENCH_STOCK_H

#include "bench/ops/workload.h"

enum { INPUT_SHELVES = 3 };

typedef struct shelf {
    void *host;
    int64_t host_capacity;
    ferry_array device;

    content content;
    int64_t made, uploaded; /* bytes of it */
    int64_t last_use;
} shelf;

/* Start from {.queue = queue}. */
typedef struct stock {
    ferry_queue *queue;
    shelf in[INPUT_SHELVES], out[PORTS];
    int64_t uses;
} stock;

void stock_free(stock *store);

/* A case that is ready to run. It is good until the stock prepares another. */
typedef struct trial {
    call placed;
    call on_host;
} trial;

/* `place` is FERRY_PLACE_DEVICE or FERRY_PLACE_HOST. */
ferry_status trial_prepare(stock *store, const workload *work, int64_t size, ferry_place place,
                           trial *ready);

/* Makes the call and waits for it. */
ferry_status trial_run(const trial *ready, double *seconds);

/* Ruins the outputs, runs, and checks. A wrong result is a failure like any other. */
ferry_status trial_verify(const trial *ready, double *seconds);

#endif
