/* Sort. A result is right if it is in order and has the input's checksum. */
#include "bench/ops/workload.h"

static layout plan_pairs(const workload *work, int64_t size) {
    layout plan = workload_plan_row(work, size);

    plan.in[1] = plan.out[1] = (port){FERRY_U32, plan.in[0].shape, CONTENT_POSITIONS};
    return plan;
}

static ferry_status run_keys(const call *job) {
    return ferry_sort(job->queue, job->out[0], job->in[0], NULL);
}

static ferry_status run_pairs(const call *job) {
    return ferry_sort_pairs(job->queue, job->out[0], job->out[1], job->in[0], job->in[1], NULL);
}

/* A number that rises along a sorted array. The reals are not negative, so their bits do; and a
 * value is its key's first position, so it shows whether the sort was stable. */
static inline uint64_t rank_of(const ferry_array *arrays, int64_t i) {
    const uint32_t *keys = arrays[0].data, *values = arrays[1].data;

    if (arrays[0].type == FERRY_U64) return ((const uint64_t *)arrays[0].data)[i];
    return (uint64_t)keys[i] << 32 | (values ? values[i] : 0);
}

static uint64_t count_falls(const void *state, part range) {
    uint64_t falls = 0;

    for (int64_t i = range.start; i < range.stop; i++)
        falls += rank_of(state, i) > rank_of(state, i + 1);
    return falls;
}

static uint64_t checksum(const void *state, part range) {
    uint64_t sum = 0;

    for (int64_t i = range.start; i < range.stop; i++)
        sum += scramble(rank_of(state, i));
    return sum;
}

static bool check(const call *job) {
    return !parts_sum(job->elements - 1, count_falls, job->out) &&
           parts_sum(job->elements, checksum, job->out) ==
               parts_sum(job->elements, checksum, job->in);
}

static const workload cases[] = {
    {"sort", "sort_u32", workload_plan_row, run_keys, check, FERRY_U32, CONTENT_BITS,
     .scored = true},
    {"sort", "sort_f32", workload_plan_row, run_keys, check, FERRY_F32, CONTENT_UNIFORM,
     .scored = false},
    {"sort", "sort_u64", workload_plan_row, run_keys, check, FERRY_U64, CONTENT_BITS,
     .scored = true},
    {"sort", "sort_pairs_u32", plan_pairs, run_pairs, check, FERRY_U32, CONTENT_BITS,
     .scored = true},
    {0},
};

const suite sort_suite = {"sort", cases, true};
