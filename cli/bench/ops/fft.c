/* Forward, unscaled Fourier transforms from one array to another, never in place. */
#include "bench/ops/workload.h"

#include <complex.h>
#include <float.h>

/* A case's variant is the length of its rows, or this for the 2-D transform of a square. */
enum { PLANE = 0 };

/* Of a spectrum, and of the points that they take together. */
enum { MOST_SAMPLES = 256, LEAST_SAMPLES = 8, SAMPLED_POINTS = 1 << 25, EXACT_EVERY = 1024 };

/* Lengths are cut down to fit a small size. */
static layout plan(const workload *work, int64_t size) {
    int64_t count = workload_count(work, size);
    int64_t length = work->variant == PLANE ? 2048 : work->variant;

    while (length > count / (work->variant == PLANE ? length : 1))
        length /= 2;
    ferry_shape shape = work->variant == PLANE
                            ? FERRY_SHAPE(count / length / length, length, length)
                            : FERRY_SHAPE(count / length, length);
    int64_t points = work->variant == PLANE ? length * length : length;
    int64_t elements = shape.lengths[0] * points;
    bool is_real = work->type == FERRY_F32;
    port in = {work->type, shape, work->content};
    port out = {.type = is_real ? FERRY_C64 : work->type, .shape = shape};

    if (is_real) out.shape.lengths[1] = length / 2 + 1;
    return (layout){.elements = elements,
                    .in = {in},
                    .out = {out},
                    .operations =
                        (int64_t)((is_real ? 2.5 : 5) * (double)elements * log2((double)points))};
}

static ferry_status run(const call *job) {
    uint32_t axes = FERRY_AXIS(-1) | (job->work->variant == PLANE ? FERRY_AXIS(-2) : 0);
    ferry_fft_options options = FERRY_INIT(ferry_fft_options, .axes = axes);

    return ferry_fft(job->queue, job->out[0], job->in[0], &options);
}

static double complex point_at(const ferry_array *array, int64_t i) {
    if (array->type == FERRY_F32) return ((const float *)array->data)[i];
    if (array->type == FERRY_C64) return ((const float complex *)array->data)[i];
    return ((const double complex *)array->data)[i];
}

static double complex root(int64_t part_of_turn, int64_t turn) {
    return cexp(-2 * M_PI * I * (double)(part_of_turn % turn) / (double)turn);
}

/* One frequency of a row, from the definition. */
static double complex frequency_of(const ferry_array *in, int64_t row, int64_t frequency) {
    int64_t length = in->shape[in->ndim - 1];
    double complex step = root(frequency, length);
    double complex phase = 1;
    double complex sum = 0;

    for (int64_t j = 0; j < length; j++) {
        phase = j % EXACT_EVERY ? phase * step : root(j * frequency, length);
        sum += point_at(in, row * length + j) * phase;
    }
    return sum;
}

/* The parts of the input are below 1, so a frequency's size is about the root of the points. For
 * c128, the bound is that of this check's own roots. */
static uint64_t count_mistakes(const void *state, part range) {
    const call *job = state;
    const ferry_array *out = job->out;
    int64_t width = out->shape[out->ndim - 1];
    int64_t height = out->ndim == 3 ? out->shape[1] : 1;
    int64_t points = job->elements / out->shape[0];
    double error = out->type == FERRY_C64 ? 8 * log2((double)points) * FLT_EPSILON
                                          : 8 * EXACT_EVERY * DBL_EPSILON;
    uint64_t mistakes = 0;

    for (int64_t sample = range.start; sample < range.stop; sample++) {
        int64_t count = ferry_array_elements(*out);
        int64_t i = sample ? (int64_t)(scramble((uint64_t)sample) % (uint64_t)count) : count - 1;
        int64_t y = i / width % height;
        double complex sum = 0;

        for (int64_t row = 0; row < height; row++)
            sum += frequency_of(job->in, i / width - y + row, i % width) * root(row * y, height);
        mistakes += !(cabs(point_at(out, i) - sum) <= error * sqrt((double)points));
    }
    return mistakes;
}

static double energy_of(const ferry_array *array, int64_t start, int64_t stop) {
    double sum = 0;

    for (int64_t i = start; i < stop; i++) {
        double complex z = point_at(array, i);
        sum += creal(z) * creal(z) + cimag(z) * cimag(z);
    }
    return sum;
}

static double complex mean_of(const ferry_array *array, int64_t start, int64_t count) {
    double complex sum = 0;

    for (int64_t i = start; i < start + count; i++)
        sum += point_at(array, i);
    return sum / (double)count;
}

/* Parseval's theorem, which takes in every element's size. Half a spectrum has its two ends only
 * once. A whole one's mean is the first point, which takes in every phase too. */
static uint64_t count_unbalanced(const void *state, part range) {
    const call *job = state;
    int64_t points = job->elements / job->out->shape[0];
    int64_t kept = ferry_array_elements(*job->out) / job->out->shape[0];
    uint64_t mistakes = 0;

    for (int64_t line = range.start; line < range.stop; line++) {
        double wanted = energy_of(job->in, line * points, (line + 1) * points) * (double)points;
        double found = energy_of(job->out, line * kept, (line + 1) * kept);
        if (kept < points) found += energy_of(job->out, line * kept + 1, (line + 1) * kept - 1);
        mistakes += !(fabs(found - wanted) <= 1e-4 * wanted);
        if (kept < points) continue;
        double complex first = point_at(job->in, line * points);
        mistakes += !(cabs(mean_of(job->out, line * kept, kept) - first) <= 1e-4);
    }
    return mistakes;
}

static bool check(const call *job) {
    int64_t lines = job->out->shape[0];
    int64_t samples = SAMPLED_POINTS / (job->elements / lines);

    return !parts_sum(fy_max(LEAST_SAMPLES, fy_min(MOST_SAMPLES, samples)), count_mistakes, job) &&
           !parts_sum(lines, count_unbalanced, job);
}

static const workload cases[] = {
    {"fft", "fft_1k_c64", plan, run, check, FERRY_C64, CONTENT_SIGNED_F32, 1 << 10, true},
    {"fft", "fft_1m_c64", plan, run, check, FERRY_C64, CONTENT_SIGNED_F32, 1 << 20, true},
    {"fft", "fft_2d_c64", plan, run, check, FERRY_C64, CONTENT_SIGNED_F32, PLANE, true},
    {"fft", "fft_1009_c64", plan, run, check, FERRY_C64, CONTENT_SIGNED_F32, 1009, false},
    {"fft", "fft_1k_c128", plan, run, check, FERRY_C128, CONTENT_SIGNED_F64, 1 << 10, false},
    {"fft", "fft_real_1k_f32", plan, run, check, FERRY_F32, CONTENT_SIGNED_F32, 1 << 10, false},
    {0},
};

const suite fft_suite = {"fft", cases, true};
