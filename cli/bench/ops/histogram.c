/* Histograms. `variant` is the number of bins. */
#include "bench/ops/workload.h"

#include <stdlib.h>

static layout plan(const workload *work, int64_t size) {
    layout arrays = workload_plan_row(work, size);

    arrays.out[0] = (port){.type = FERRY_U64, .shape = FERRY_SHAPE(work->variant)};
    return arrays;
}

static ferry_status run(const call *job) {
    if (job->work->type != FERRY_F32)
        return ferry_histogram(job->queue, job->out[0], job->in[0], NULL);
    return ferry_histogram_range(job->queue, job->out[0], job->in[0], 0, 1, NULL);
}

static int bin_of(double number, int bins) {
    double step = 1.0 / bins;
    int bin = (int)(number * bins);

    if (number < bin * step) return bin - 1;
    return bin + 1 < bins && number >= (bin + 1) * step ? bin + 1 : bin;
}

static void count_part(const call *job, part range, uint64_t *counts) {
    const uint8_t *bytes = job->in[0].data;
    const uint16_t *shorts = job->in[0].data;
    const float *reals = job->in[0].data;
    ferry_type type = job->work->type;
    int bins = job->work->variant;

    if (job->work->content == CONTENT_EQUAL) {
        counts[type == FERRY_U8 ? *bytes : *shorts] = (uint64_t)(range.stop - range.start);
        return;
    }
    for (int64_t i = range.start; i < range.stop; i++) {
        if (type == FERRY_U8) counts[bytes[i]]++;
        else if (type == FERRY_U16) counts[shorts[i]]++;
        else counts[bin_of(reals[i], bins)]++;
    }
}

/* With a random odd weight for each bin, different counts give different sums. */
static uint64_t weigh(const uint64_t *counts, int bins) {
    uint64_t sum = 0;

    for (int bin = 0; bin < bins; bin++)
        sum += counts[bin] * (scramble((uint64_t)bin) | 1);
    return sum;
}

static uint64_t weigh_part(const void *state, part range) {
    const call *job = state;
    uint64_t *counts = cli_allocate((size_t)job->work->variant, sizeof *counts);

    count_part(job, range, counts);
    uint64_t sum = weigh(counts, job->work->variant);
    free(counts);
    return sum;
}

static bool check(const call *job) {
    return weigh(job->out[0].data, job->work->variant) == parts_sum(job->elements, weigh_part, job);
}

static const workload cases[] = {
    {"histogram", "histogram_u8", plan, run, check, FERRY_U8, CONTENT_BITS, 256, true},
    {"histogram", "histogram_u8_equal", plan, run, check, FERRY_U8, CONTENT_EQUAL, 256, true},
    {"histogram", "histogram_u16", plan, run, check, FERRY_U16, CONTENT_BITS, 65536, true},
    {"histogram", "histogram_u16_equal", plan, run, check, FERRY_U16, CONTENT_EQUAL, 65536, false},
    {"histogram", "histogram_range_f32", plan, run, check, FERRY_F32, CONTENT_UNIFORM, 1000, true},
    {0},
};

const suite histogram_suite = {"histogram", cases, false};
