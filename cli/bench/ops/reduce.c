/* Reductions and count. Uniform numbers are whole steps, so the host sums them exactly. */
#include "bench/ops/workload.h"

#include <stdlib.h>

enum { ROWS = 1, COLUMNS = 0 };

/* The bits of 1.0f, which is one in 32 of CONTENT_ODD. */
#define COUNTED 0x3F800000u

/* Pairwise summation of positive numbers: a rounding for each level, and for each step of the
 * short runs at the bottom. */
static bool is_near(float sum, uint64_t steps) {
    double exact = (double)steps / UNIFORM_STEPS;
    return fabs(sum - exact) <= exact * 64 * 0x1p-24;
}

static uint32_t steps_of(float number) {
    return (uint32_t)(int32_t)(number * UNIFORM_STEPS);
}

/* `variant` is the result's type. */
static layout plan_whole(const workload *work, int64_t size) {
    layout plan = workload_plan_row(work, size);

    plan.out[0] = (port){.type = (ferry_type)work->variant, .shape = FERRY_SHAPE(1)};
    return plan;
}

static ferry_status run_sum(const call *job) {
    return ferry_sum(job->queue, job->out[0], job->in[0], NULL);
}

static uint64_t sum_steps(const void *state, part range) {
    const float *in = state;
    uint64_t sum = 0;

    for (int64_t i = range.start; i < range.stop; i++)
        sum += steps_of(in[i]);
    return sum;
}

static bool check_sum_f32(const call *job) {
    return is_near(*(float *)job->out[0].data,
                   parts_sum(job->elements, sum_steps, job->in[0].data));
}

static uint64_t sum_words(const void *state, part range) {
    const uint32_t *in = state;
    uint64_t sum = 0;

    for (int64_t i = range.start; i < range.stop; i++)
        sum += in[i];
    return sum;
}

static bool check_sum_u32(const call *job) {
    return *(uint64_t *)job->out[0].data == parts_sum(job->elements, sum_words, job->in[0].data);
}

/* `variant` is the axis. */
static layout plan_square(const workload *work, int64_t size) {
    int64_t side = workload_side(work, size);
    return (layout){.elements = side * side,
                    .in = {{work->type, FERRY_SHAPE(side, side), work->content}},
                    .out = {{.type = work->type, .shape = FERRY_SHAPE(side)}}};
}

static ferry_status run_square(const call *job) {
    ferry_reduce_options options =
        FERRY_INIT(ferry_reduce_options, .axes = FERRY_AXIS(job->work->variant));
    return ferry_sum(job->queue, job->out[0], job->in[0], &options);
}

static uint64_t row_mistakes(const void *state, part range) {
    const call *job = state;
    const float *out = job->out[0].data;
    int64_t side = job->in[0].shape[0];
    uint64_t mistakes = 0;

    for (int64_t row = range.start; row < range.stop; row++)
        mistakes +=
            !is_near(out[row], sum_steps(job->in[0].data, (part){0, row * side, (row + 1) * side}));
    return mistakes;
}

static uint64_t column_mistakes(const void *state, part range) {
    const call *job = state;
    const float *in = job->in[0].data, *out = job->out[0].data;
    int64_t side = job->in[0].shape[0];
    uint64_t *sums = cli_allocate((size_t)side, sizeof *sums);
    uint64_t mistakes = 0;

    for (int64_t row = 0; row < side; row++) {
        for (int64_t column = range.start; column < range.stop; column++)
            sums[column] += steps_of(in[row * side + column]);
    }
    for (int64_t column = range.start; column < range.stop; column++)
        mistakes += !is_near(out[column], sums[column]);
    free(sums);
    return mistakes;
}

static bool check_square(const call *job) {
    return !parts_sum(job->in[0].shape[0],
                      job->work->variant == ROWS ? row_mistakes : column_mistakes, job);
}

static ferry_status run_max(const call *job) {
    return ferry_max(job->queue, job->out[0], job->in[0], NULL);
}

static ferry_status run_argmax(const call *job) {
    return ferry_argmax(job->queue, job->out[0], job->in[0], NULL);
}

typedef struct bound {
    const float *in;
    float least;
} bound;

static uint64_t count_from(const void *state, part range) {
    bound limit = *(const bound *)state;
    uint64_t count = 0;

    for (int64_t i = range.start; i < range.stop; i++)
        count += limit.in[i] >= limit.least;
    return count;
}

static bool is_maximum(const call *job, float value) {
    const float *in = job->in[0].data;
    return parts_sum(job->elements, count_from, &(bound){in, value}) &&
           !parts_sum(job->elements, count_from, &(bound){in, nextafterf(value, INFINITY)});
}

static bool check_max(const call *job) {
    return is_maximum(job, *(float *)job->out[0].data);
}

static bool check_argmax(const call *job) {
    const float *in = job->in[0].data;
    int64_t at = *(int64_t *)job->out[0].data;

    return at >= 0 && at < job->elements && is_maximum(job, in[at]) &&
           !parts_sum(at, count_from, &(bound){in, in[at]});
}

static layout plan_dot(const workload *work, int64_t size) {
    layout plan = plan_whole(work, size);

    plan.in[1] = plan.in[0];
    plan.in[1].content = CONTENT_OTHER_UNIFORM;
    return plan;
}

static ferry_status run_dot(const call *job) {
    return ferry_dot(job->queue, job->out[0], job->in[0], job->in[1], NULL);
}

static uint64_t sum_products(const void *state, part range) {
    const call *job = state;
    const float *x = job->in[0].data, *y = job->in[1].data;
    double sum = 0;

    for (int64_t i = range.start; i < range.stop; i++)
        sum += (double)x[i] * y[i];
    return (uint64_t)(sum * UNIFORM_STEPS);
}

static bool check_dot(const call *job) {
    return is_near(*(float *)job->out[0].data, parts_sum(job->elements, sum_products, job));
}

static ferry_status run_count(const call *job) {
    return ferry_count(job->queue, job->out[0], job->in[0], COUNTED, NULL);
}

static uint64_t count_equal(const void *state, part range) {
    const uint32_t *in = state;
    uint64_t count = 0;

    for (int64_t i = range.start; i < range.stop; i++)
        count += in[i] == COUNTED;
    return count;
}

static bool check_count(const call *job) {
    return *(uint64_t *)job->out[0].data == parts_sum(job->elements, count_equal, job->in[0].data);
}

static const workload cases[] = {
    {"reduce", "sum_f32", plan_whole, run_sum, check_sum_f32, FERRY_F32, CONTENT_UNIFORM, FERRY_F32,
     true},
    {"reduce", "sum_u32", plan_whole, run_sum, check_sum_u32, FERRY_U32, CONTENT_BITS, FERRY_U64,
     false},
    {"reduce", "sum_rows_f32", plan_square, run_square, check_square, FERRY_F32, CONTENT_UNIFORM,
     ROWS, true},
    {"reduce", "sum_columns_f32", plan_square, run_square, check_square, FERRY_F32, CONTENT_UNIFORM,
     COLUMNS, true},
    {"reduce", "max_f32", plan_whole, run_max, check_max, FERRY_F32, CONTENT_UNIFORM, FERRY_F32,
     false},
    {"reduce", "argmax_f32", plan_whole, run_argmax, check_argmax, FERRY_F32, CONTENT_UNIFORM,
     FERRY_I64, false},
    {"reduce", "dot_f32", plan_dot, run_dot, check_dot, FERRY_F32, CONTENT_UNIFORM, FERRY_F32,
     false},
    {"count", "count_u32", plan_whole, run_count, check_count, FERRY_U32, CONTENT_ODD, FERRY_U64,
     true},
    {0},
};

const suite reduce_suite = {"reduce", cases, false};
