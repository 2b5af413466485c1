/* Image filters, on a square that is 8192 pixels wide at the size 1 GiB. `variant` is the side of
 * the box or mask, or the deviation. */
#include "bench/ops/image.h"
#include "bench/ops/philox.h"

enum { SIZE_PER_PIXEL = 16, RGBA = 4, COLOURS = 3, DEVIATIONS_REACHED = 4 };

/* As docs/filters.md defines noise. */
#define FIRST_NOISE_STREAM (UINT64_C(1) << 63)
#define NORMAL_TOLERANCE 3e-4

static layout plan_image(const workload *work, int64_t size, int channels) {
    int64_t side = (int64_t)sqrt((double)size / SIZE_PER_PIXEL);
    port image = {work->type, FERRY_SHAPE(side, side), work->content};

    if (channels > 1) image.shape = FERRY_SHAPE(side, side, channels);
    return (layout){.elements = side * side * channels, .in = {image}, .out = {image}};
}

static layout plan_grey(const workload *work, int64_t size) {
    return plan_image(work, size, 1);
}

static layout plan_rgba(const workload *work, int64_t size) {
    return plan_image(work, size, RGBA);
}

static ferry_status run_box(const call *job) {
    int side = job->work->variant;
    return ferry_box_blur(job->queue, job->out[0], job->in[0], side, side, NULL);
}

static bool check_box(const call *job) {
    return image_is_box_mean(job, job->work->variant);
}

static estimate expect_sum(const call *job, const mask *weights, spot at) {
    return image_correlate(job->in, weights, at);
}

static bool is_correlation(const call *job, const mask *weights) {
    int side = weights->side;
    return image_agrees(job, (image_oracle){expect_sum, weights, side / 2, side * side});
}

/* It has no zeros and no symmetry, and its sum is near 1. */
static mask random_mask(int side, bool flipped) {
    mask made = {.side = side};
    int count = side * side;

    for (int i = 0; i < count; i++) {
        int steps = (int)(scramble((uint64_t)i) % 256) * 2 - 127;
        made.weights[flipped ? count - 1 - i : i] = (float)steps / (float)(128 * count);
    }
    return made;
}

static ferry_status run_convolve(const call *job) {
    mask given = random_mask(job->work->variant, false);
    ferry_array weights = ferry_wrap(given.weights, FERRY_F32, FERRY_SHAPE(given.side, given.side),
                                     NULL, FERRY_READ_ONLY);
    return ferry_convolve(job->queue, job->out[0], job->in[0], weights, NULL);
}

static bool check_convolve(const call *job) {
    mask flipped = random_mask(job->work->variant, true);
    return is_correlation(job, &flipped);
}

static ferry_status run_gaussian(const call *job) {
    double sigma = job->work->variant;
    return ferry_gaussian_blur(job->queue, job->out[0], job->in[0], sigma, sigma, NULL);
}

static bool check_gaussian(const call *job) {
    int sigma = job->work->variant, reach = DEVIATIONS_REACHED * sigma;
    mask bell = {.side = 2 * reach + 1};
    double curve[LONGEST_MASK];
    double sum = 0;

    for (int i = 0; i < bell.side; i++) {
        curve[i] = exp(-0.5 * (i - reach) * (i - reach) / (sigma * sigma));
        sum += curve[i];
    }
    for (int j = 0; j < bell.side; j++) {
        for (int i = 0; i < bell.side; i++)
            bell.weights[j * bell.side + i] = (float)(curve[j] * curve[i] / (sum * sum));
    }
    return is_correlation(job, &bell);
}

static ferry_status run_sobel(const call *job) {
    return ferry_sobel(job->queue, job->out[0], job->in[0], NULL);
}

static estimate expect_magnitude(const call *job, const mask *weights, spot at) {
    estimate dx = image_correlate(job->in, &weights[0], at);
    estimate dy = image_correlate(job->in, &weights[1], at);
    return (estimate){sqrt(dx.value * dx.value + dy.value * dy.value), 2 * (dx.error + dy.error)};
}

static bool check_sobel(const call *job) {
    static const mask both[] = {{3, {-1, 0, 1, -2, 0, 2, -1, 0, 1}},
                                {3, {-1, -2, -1, 0, 0, 0, 1, 2, 1}}};
    return image_agrees(job, (image_oracle){expect_magnitude, both, 1, 2 * 3 * 3});
}

static ferry_status run_noise(const call *job) {
    return ferry_noise(job->queue, job->out[0], job->in[0], FERRY_RANDOM_NORMAL, job->work->variant,
                       PHILOX_SEED, NULL);
}

static estimate expect_noise(const call *job, const mask *weights, spot at) {
    double value = image_value(job->in, at), amount = job->work->variant;
    int64_t word = at.x * COLOURS + at.channel;
    double pair[2];

    (void)weights;
    if (at.channel == COLOURS) return (estimate){value, 0};
    block source = philox(word / BLOCK_WORDS, FIRST_NOISE_STREAM + (uint64_t)at.y);
    normal_pair(&source.words[word % BLOCK_WORDS / 2 * 2], pair);
    return (estimate){value + amount * pair[word % 2], amount * NORMAL_TOLERANCE};
}

static bool check_noise(const call *job) {
    return image_agrees(job, (image_oracle){expect_noise, NULL, 0, 40});
}

#define RGBA8(name, op) "filter", name, plan_rgba, run_##op, check_##op, FERRY_U8, CONTENT_BITS
#define U8(name, op) "filter", name, plan_grey, run_##op, check_##op, FERRY_U8, CONTENT_BITS
#define F32(name, op) "filter", name, plan_grey, run_##op, check_##op, FERRY_F32, CONTENT_UNIFORM

static const workload cases[] = {
    {RGBA8("box_9_rgba8", box), 9, true},
    {RGBA8("box_51_rgba8", box), 51, true},
    {RGBA8("box_255_rgba8", box), 255, false},
    {F32("box_51_f32", box), 51, false},
    {RGBA8("gaussian_2_rgba8", gaussian), 2, true},
    {F32("gaussian_2_f32", gaussian), 2, false},
    {RGBA8("convolve_3_rgba8", convolve), 3, false},
    {F32("convolve_5_f32", convolve), 5, true},
    {F32("convolve_15_f32", convolve), 15, false},
    {U8("sobel_u8", sobel), 0, false},
    {F32("sobel_f32", sobel), 0, true},
    {RGBA8("noise_rgba8", noise), 8, false},
    {0},
};

const suite filter_suite = {"filter", cases, true};
