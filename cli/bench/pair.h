/* One small kernel and its array, made twice: through Ferry, and with raw calls. */
#ifndef CLI_BENCH_PAIR_H
#define CLI_BENCH_PAIR_H

#include "bench/race.h"

enum { PAIR_FERRY, PAIR_RAW, PAIR_WAYS };
enum { PAIR_ITEMS = 256 };

/* The kernel stirs x and the launch's number into y, `steps` times over. */
typedef struct pair {
    const bench *session;
    uint32_t x[PAIR_ITEMS];
    uint32_t steps;
    uint32_t launches; /* since pair_spoil; each adds its own number */
    ferry_kernel *kernel;
    ferry_array arrays[2];
    cl_kernel raw_kernel;
    cl_mem buffers[2];
} pair;

extern const char pair_source[];

cli_result pair_create(const bench *session, pair *job);
void pair_destroy(pair *job);

/* One launch with its four arguments, and no wait. */
bool pair_submit(pair *job, int index);
bool pair_wait(const pair *job, int index);

/* For a race whose state starts with a pair. */
bool pair_spoil(void *state, int index);
bool pair_check(void *state, int index);

#endif
