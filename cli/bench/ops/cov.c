/* The covariance of a square table's columns. */
#include "bench/ops/linear.h"

#include <stdlib.h>

#define VARIANCE (1.0 / 12)

/* Only one triangle's operations count. */
static layout plan(const workload *work, int64_t size) {
    int64_t side = linear_side(size);
    port square = {work->type, FERRY_SHAPE(side, side), work->content};

    return (layout){.elements = side * side,
                    .in = {square},
                    .out = {square},
                    .operations = side * side * (side + 1)};
}

static ferry_status run(const call *job) {
    return ferry_cov(job->queue, job->out[0], job->in[0], NULL);
}

static void centre_and_scale(vectors values, int64_t count) {
    double complex mean = 0;

    for (int64_t i = 0; i < count; i++)
        mean += values[i] / (double)count;
    for (int64_t i = 0; i < count; i++)
        values[i] = (values[i] - mean) / (double)(count - 1);
}

/* Centring the vector between the two products centres the table's columns. A row of the result
 * has the variance on the diagonal, and as much again in the 2-norm of the rest. */
static bool check(const call *job) {
    int64_t side = job->in[0].shape[0];
    double row_error = linear_rounding(job->work->type, side) * 2 * VARIANCE;

    vectors signs = linear_signs(side);
    vectors inner = linear_apply(job->in[0], signs);
    centre_and_scale(inner, side);
    vectors expected = linear_apply(ferry_view_transpose(job->in[0]), inner);
    vectors found = linear_apply(job->out[0], signs);
    bool right = linear_agree(expected, found, side, row_error);
    free(signs);
    free(inner);
    free(expected);
    free(found);
    return right;
}

static const workload cases[] = {
    {"cov", "cov_f32", plan, run, check, FERRY_F32, CONTENT_UNIFORM, .scored = true},
    {0},
};

const suite cov_suite = {"cov", cases, true};
