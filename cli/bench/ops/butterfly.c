/* The Haar and Walsh-Hadamard transforms. A case's variant is the exponent of its rows' length. */
#include "bench/ops/workload.h"

#include <float.h>
#include <stdlib.h>

enum { ONE_ROW = 30, BLOCK_LEVELS = 12, LARGEST_INPUT = 31 };

/* Rows are as long as the case wants, or else as the size allows. */
static layout plan_rows(const workload *work, int64_t size) {
    int64_t count = workload_count(work, size);
    int64_t length = INT64_C(1) << work->variant;

    while (length > count)
        length /= 2;
    port rows = {work->type, FERRY_SHAPE(count / length, length), work->content};
    return (layout){.elements = count / length * length, .in = {rows}, .out = {rows}};
}

static ferry_status run_haar(const call *job) {
    return ferry_haar(job->queue, job->out[0], job->in[0], NULL);
}

static ferry_status run_haar_inverse(const call *job) {
    return ferry_haar(job->queue, job->out[0], job->in[0],
                      &FERRY_INIT(ferry_haar_options, .inverse = 1));
}

/* Both directions are checked by taking the signal apart in doubles, block by block. */
typedef struct pyramid {
    const float *signal, *coefficients;
    int64_t length;
    int64_t block;
    double *sums; /* each block's approximation */
} pyramid;

/* Does levels in place on `count` values, which are the stretch from `start` on of `length`. Inputs
 * are random, so every value and every rounding is of about their size. */
static uint64_t level_mistakes(double *values, int64_t count, const float *coefficients,
                               int64_t start, int64_t length) {
    const double tolerance = 64 * LARGEST_INPUT * FLT_EPSILON;
    uint64_t mistakes = 0;

    while (count > 1) {
        count /= 2;
        start /= 2;
        length /= 2;
        for (int64_t i = 0; i < count; i++) {
            double detail = (values[2 * i] - values[2 * i + 1]) * sqrt(0.5);
            values[i] = (values[2 * i] + values[2 * i + 1]) * sqrt(0.5);
            mistakes += !(fabs(coefficients[length + start + i] - detail) <= tolerance);
        }
    }
    return mistakes + (length == 1 && !(fabs(*coefficients - *values) <= tolerance));
}

static uint64_t block_mistakes(const void *state, part range) {
    const pyramid *job = state;
    double values[1 << BLOCK_LEVELS] = {0};
    uint64_t mistakes = 0;

    for (int64_t block = range.start; block < range.stop; block++) {
        int64_t first = block * job->block;
        int64_t start = first % job->length;

        for (int64_t i = 0; i < job->block; i++)
            values[i] = job->signal[first + i];
        mistakes += level_mistakes(values, job->block, job->coefficients + first - start, start,
                                   job->length);
        job->sums[block] = values[0];
    }
    return mistakes;
}

static bool check_haar(const call *job) {
    bool inverse = job->work->run == run_haar_inverse;
    int64_t length = job->in[0].shape[1];
    pyramid arrays = {(inverse ? job->out : job->in)->data, (inverse ? job->in : job->out)->data,
                      length, fy_min(length, 1 << BLOCK_LEVELS), NULL};
    int64_t blocks = length / arrays.block;

    arrays.sums = cli_allocate((size_t)(job->elements / arrays.block), sizeof *arrays.sums);
    uint64_t mistakes = parts_sum(job->elements / arrays.block, block_mistakes, &arrays);
    for (int64_t row = 0; row < job->in[0].shape[0]; row++)
        mistakes += level_mistakes(arrays.sums + row * blocks, blocks,
                                   arrays.coefficients + row * length, 0, blocks);
    free(arrays.sums);
    return !mistakes;
}

static ferry_status run_wht(const call *job) {
    return ferry_wht(job->queue, job->out[0], job->in[0], NULL);
}

/* The results are whole numbers, so Freivalds' check is exact. Its weights are products with an odd
 * factor for each bit of the position, as the transform of such weights is one too: a position's
 * weight is `high[position / BLOCK] * low[position % BLOCK]`. Arithmetic wraps. */
enum { BLOCK = 1 << BLOCK_LEVELS };

typedef struct weighing {
    const float *values;
    int64_t length;
    uint64_t low[BLOCK], high[BLOCK];
} weighing;

static void make_weights(uint64_t *weights, int64_t count, uint64_t seed, bool transformed) {
    weights[0] = 1;
    for (int64_t half = 1; half < count; half *= 2) {
        uint64_t factor = scramble(seed + (uint64_t)half) | 1;

        for (int64_t i = 0; i < half; i++) {
            weights[half + i] = weights[i] * (transformed ? 1 - factor : factor);
            weights[i] *= transformed ? 1 + factor : 1;
        }
    }
}

static uint64_t weigh_blocks(const void *state, part range) {
    const weighing *job = state;
    int64_t blocks = job->length / BLOCK;
    uint64_t total = 0;

    for (int64_t block = range.start; block < range.stop; block++) {
        const float *values = job->values + block * BLOCK;
        uint64_t sum = 0;

        for (int i = 0; i < BLOCK; i++) {
            int32_t whole = fabsf(values[i]) < 0x1p30f ? (int32_t)values[i] : 0;
            sum +=
                ((float)whole == values[i] ? (uint64_t)whole : scramble((uint64_t)i)) * job->low[i];
        }
        total += sum * job->high[block % blocks] * (scramble((uint64_t)(block / blocks)) | 1);
    }
    return total;
}

static uint64_t weigh(const call *job, const ferry_array *array, bool transformed) {
    weighing *scales = cli_allocate(1, sizeof *scales);

    scales->values = array->data;
    scales->length = array->shape[1];
    make_weights(scales->low, BLOCK, 0, transformed);
    make_weights(scales->high, scales->length / BLOCK, BLOCK, transformed);
    uint64_t total = parts_sum(job->elements / BLOCK, weigh_blocks, scales);
    free(scales);
    return total;
}

static bool check_wht(const call *job) {
    return weigh(job, job->out, false) == weigh(job, job->in, true);
}

static const workload haar_cases[] = {
    {"haar", "haar_f32", plan_rows, run_haar, check_haar, FERRY_F32, CONTENT_ODD, ONE_ROW, true},
    {"haar", "haar_inverse_f32", plan_rows, run_haar_inverse, check_haar, FERRY_F32, CONTENT_ODD,
     ONE_ROW, true},
    {"haar", "haar_rows_f32", plan_rows, run_haar, check_haar, FERRY_F32, CONTENT_ODD, 10, true},
    {0},
};

static const workload wht_cases[] = {
    {"wht", "wht_4k_f32", plan_rows, run_wht, check_wht, FERRY_F32, CONTENT_ODD, 12, true},
    {"wht", "wht_16m_f32", plan_rows, run_wht, check_wht, FERRY_F32, CONTENT_ODD, 24, true},
    {0},
};

const suite haar_suite = {"haar", haar_cases, false};
const suite wht_suite = {"wht", wht_cases, false};
