/* The cases that `ferry bench` times, `ferry tune` scores by and `ferry doctor` checks. Each
 * family's file says what arrays a case takes, makes the call, and checks the result with plain
 * host code. */
#ifndef CLI_BENCH_WORKLOAD_H
#define CLI_BENCH_WORKLOAD_H

#include "bench/ops/content.h"
#include "bench/ops/parts.h"
#include "command.h"
#include "internal.h"

#include <math.h>

enum { PORTS = 2 };

/* One array of a case. With no type there is none. */
typedef struct port {
    ferry_type type;
    ferry_shape shape;
    content content; /* of an input; two with the same get different parts of it */
} port;

typedef struct layout {
    int64_t elements;
    port in[PORTS], out[PORTS];
    int64_t untouched;   /* bytes of the arrays that the op has no need to read or write */
    ferry_shape problem; /* the lengths that describe it, if the first input's do not */
    int64_t operations;  /* on floating-point numbers, where it is usual to count them */
} layout;

typedef struct workload workload;

/* A case with its arrays. For a check they are all in host memory. */
typedef struct call {
    const workload *work;
    ferry_queue *queue;
    int64_t elements;
    int64_t bytes; /* that the op must read and write */
    int64_t operations;
    ferry_shape problem;
    ferry_array in[PORTS], out[PORTS];
} call;

struct workload {
    const char *benchmark;
    const char *name;
    /* For an input of `size` bytes, which is at least SMALLEST_SIZE. */
    layout (*plan)(const workload *work, int64_t size);
    ferry_status (*run)(const call *job);
    bool (*check)(const call *job);

    /* For those functions to tell their cases apart by. */
    ferry_type type;
    content content;
    int variant;

    bool scored; /* it is one of those that its family is tuned for */
};

typedef struct suite {
    const char *family;    /* of ops; one with no knobs is not tuned */
    const workload *cases; /* the last has no name */
    bool slow_on_cpu;      /* its default size there is a quarter of the others' */
} suite;

extern const suite map_suite, reduce_suite, scan_suite, sort_suite, histogram_suite,
    transpose_suite, random_suite, digest_suite, gemm_suite, gemv_suite, trsm_suite, cov_suite,
    fft_suite, haar_suite, wht_suite, video_suite, filter_suite;

/* Ends with NULL. */
extern const suite *const suites[];

/* Checks rely on positions and offsets that fit 32 bits. */
#define SMALLEST_SIZE (64 * FY_KIB)
#define LARGEST_SIZE (4096 * FY_MIB)

/* Whether the name is the case's, its op's, or "ops". */
bool workload_is_called(const workload *work, const char *name);

/* `subject` is what the message calls it. */
cli_result workload_parse_size(const char *subject, const char *text, int64_t *size);

/* The size to use unless one is given. `family` may be NULL. */
cli_result workload_usual_size(ferry_queue *queue, const suite *family, int64_t *size);

/* How many elements of the case's type make `size` bytes. */
static inline int64_t workload_count(const workload *work, int64_t size) {
    return size / (int64_t)ferry_type_size(work->type);
}

/* The side of the largest square of them. */
static inline int64_t workload_side(const workload *work, int64_t size) {
    return (int64_t)sqrt((double)workload_count(work, size));
}

/* One row of the case's type and content in, and one like it out. */
layout workload_plan_row(const workload *work, int64_t size);

#endif
