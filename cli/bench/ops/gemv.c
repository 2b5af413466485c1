/* A row-major square, or its transpose, times a vector. */
#include "bench/ops/linear.h"

enum { PLAIN, TRANSPOSED };

static layout plan(const workload *work, int64_t size) {
    int64_t side = workload_side(work, size);
    port square = {work->type, FERRY_SHAPE(side, side), linear_content(work->type)};
    port vector = {work->type, FERRY_SHAPE(side), square.content};

    return (layout){.elements = side * side,
                    .in = {square, vector},
                    .out = {vector},
                    .operations = 2 * side * side};
}

static ferry_array matrix(const call *job) {
    return job->work->variant == TRANSPOSED ? ferry_view_transpose(job->in[0]) : job->in[0];
}

static ferry_status run(const call *job) {
    return ferry_gemv(job->queue, job->out[0], 1, matrix(job), job->in[1], 0, NULL);
}

static bool check(const call *job) {
    ferry_shape column = FERRY_SHAPE(job->in[1].shape[0], 1);

    return linear_is_product(ferry_view_reshape(job->out[0], column), matrix(job),
                             ferry_view_reshape(job->in[1], column), 0);
}

static const workload cases[] = {
    {"gemv", "gemv_f32", plan, run, check, FERRY_F32, .variant = PLAIN, .scored = true},
    {"gemv", "gemv_transposed_f32", plan, run, check, FERRY_F32, .variant = TRANSPOSED,
     .scored = true},
    {0},
};

const suite gemv_suite = {"gemv", cases, false};
