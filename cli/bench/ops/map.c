/* Map and fill. */
#include "bench/ops/workload.h"

#define FACTOR 1.5f
#define FILLING 0.3f

static layout plan_saxpy(const workload *work, int64_t size) {
    layout plan = workload_plan_row(work, size);

    plan.in[1] = plan.in[0];
    plan.in[1].content = CONTENT_OTHER_UNIFORM;
    return plan;
}

static ferry_status run_saxpy(const call *job) {
    return ferry_map(job->queue, job->out[0], "a*x + y",
                     FERRY_INPUTS("a, x, y", FACTOR, job->in[0], job->in[1]), NULL);
}

/* The results are under 4, and the product may or may not be rounded by itself. */
static uint64_t saxpy_mistakes(const void *state, part range) {
    const call *job = state;
    const float *x = job->in[0].data, *y = job->in[1].data, *z = job->out[0].data;
    uint64_t mistakes = 0;

    for (int64_t i = range.start; i < range.stop; i++)
        mistakes += !(fabsf(FACTOR * x[i] + y[i] - z[i]) <= 0x1p-22f);
    return mistakes;
}

static bool check_saxpy(const call *job) {
    return !parts_sum(job->elements, saxpy_mistakes, job);
}

static layout plan_fill(const workload *work, int64_t size) {
    layout plan = workload_plan_row(work, size);

    plan.in[0] = (port){0};
    return plan;
}

static ferry_status run_fill(const call *job) {
    return ferry_fill(job->queue, job->out[0], FILLING);
}

static uint64_t fill_mistakes(const void *state, part range) {
    const float *out = state;
    uint64_t mistakes = 0;

    for (int64_t i = range.start; i < range.stop; i++)
        mistakes += out[i] != FILLING;
    return mistakes;
}

static bool check_fill(const call *job) {
    return !parts_sum(job->elements, fill_mistakes, job->out[0].data);
}

static const workload cases[] = {
    {"map", "map_saxpy_f32", plan_saxpy, run_saxpy, check_saxpy, FERRY_F32, CONTENT_UNIFORM,
     .scored = true},
    {"fill", "fill_f32", plan_fill, run_fill, check_fill, .type = FERRY_F32},
    {0},
};

const suite map_suite = {"map", cases, false};
