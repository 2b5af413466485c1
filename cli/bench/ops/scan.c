/* Select and scan. */
#include "bench/ops/workload.h"

#define LIMIT 0.5f

static layout plan_select(const workload *work, int64_t size) {
    layout plan = workload_plan_row(work, size);

    plan.out[1] = (port){.type = FERRY_I64, .shape = FERRY_SHAPE(1)};
    plan.untouched = plan.elements / 2 * (int64_t)sizeof(float);
    return plan;
}

static ferry_status run_select(const call *job) {
    return ferry_select(job->queue, job->out[0], job->out[1], job->in[0], "x < limit",
                        FERRY_INPUTS("limit", LIMIT), NULL);
}

typedef struct selection {
    const float *in, *out;
    int64_t *counts; /* of each part */
} selection;

static uint64_t count_passing(const void *state, part range) {
    const selection *job = state;
    int64_t count = 0;

    for (int64_t i = range.start; i < range.stop; i++)
        count += job->in[i] < LIMIT;
    job->counts[range.index] = count;
    return (uint64_t)count;
}

/* It has no branch on the data, which would go wrong half the time. */
static uint64_t select_mistakes(const void *state, part range) {
    const selection *job = state;
    uint64_t mistakes = 0;
    int64_t at = 0;

    for (int i = 0; i < range.index; i++)
        at += job->counts[i];
    for (int64_t i = range.start; i < range.stop; i++) {
        unsigned passes = job->in[i] < LIMIT;
        mistakes += passes & (job->out[at] != job->in[i]);
        at += passes;
    }
    return mistakes;
}

static bool check_select(const call *job) {
    int64_t counts[MOST_PARTS];
    selection arrays = {job->in[0].data, job->out[0].data, counts};

    return *(uint64_t *)job->out[1].data == parts_sum(job->elements, count_passing, &arrays) &&
           !parts_sum(job->elements, select_mistakes, &arrays);
}

static ferry_status run_scan(const call *job) {
    return ferry_scan(job->queue, job->out[0], job->in[0], NULL);
}

static uint64_t word_mistakes(const void *state, part range) {
    const call *job = state;
    const uint32_t *in = job->in[0].data, *out = job->out[0].data;
    uint64_t mistakes = 0;

    for (int64_t i = range.start; i < range.stop; i++)
        mistakes += out[i] != (i ? out[i - 1] : 0) + in[i];
    return mistakes;
}

static uint64_t real_mistakes(const void *state, part range) {
    const call *job = state;
    const float *in = job->in[0].data, *out = job->out[0].data;
    uint64_t mistakes = 0;

    for (int64_t i = range.start; i < range.stop; i++)
        mistakes += out[i] != (i ? out[i - 1] : 0) + in[i];
    return mistakes;
}

static bool check_scan(const call *job) {
    return !parts_sum(job->elements, job->work->type == FERRY_F32 ? real_mistakes : word_mistakes,
                      job);
}

static const workload cases[] = {
    {"select", "select_f32", plan_select, run_select, check_select, FERRY_F32, CONTENT_UNIFORM,
     .scored = true},
    {"scan", "scan_u32", workload_plan_row, run_scan, check_scan, FERRY_U32, CONTENT_BITS,
     .scored = true},
    {"scan", "scan_f32", workload_plan_row, run_scan, check_scan, FERRY_F32, CONTENT_ODD,
     .scored = true},
    {0},
};

const suite scan_suite = {"scan", cases, false};
