/* Solving a lower triangle with a stored diagonal, for as many right sides as it has rows. */
#include "bench/ops/linear.h"

#include <stdlib.h>

static layout plan(const workload *work, int64_t size) {
    int64_t side = linear_side(size);
    port triangle = {work->type, FERRY_SHAPE(side, side), CONTENT_DOMINANT};
    port sides = {work->type, triangle.shape, linear_content(work->type)};

    return (layout){.elements = side * side,
                    .in = {triangle, sides},
                    .out = {sides},
                    .untouched = side * (side - 1) / 2 * (int64_t)ferry_type_size(work->type),
                    .operations = side * side * side};
}

static ferry_status run(const call *job) {
    return ferry_trsm(job->queue, job->out[0], 1, job->in[0], job->in[1], NULL);
}

/* By the residual. With this diagonal, the partial sums of a @ x have a mean square below 1. */
static bool check(const call *job) {
    int64_t side = job->in[0].shape[0];
    double row_error = linear_rounding(job->work->type, side) * sqrt((double)side);

    vectors signs = linear_signs(side);
    vectors inner = linear_apply(job->out[0], signs);
    vectors found = linear_apply_lower(job->in[0], inner);
    vectors expected = linear_apply(job->in[1], signs);
    bool right = linear_agree(expected, found, side, row_error);
    free(signs);
    free(inner);
    free(found);
    free(expected);
    return right;
}

static const workload cases[] = {
    {"trsm", "trsm_f32", plan, run, check, FERRY_F32, .scored = true},
    {0},
};

const suite trsm_suite = {"trsm", cases, true};
