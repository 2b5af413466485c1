/* ferry_noise() against Random123 and long double maths, and its statistics. */
#include "harness.h"

#include <Random123/philox.h>
#include <float.h>

#define OPTIONS(...) (&FERRY_INIT(ferry_filter_options, __VA_ARGS__))
#define UNIFORM FERRY_RANDOM_UNIFORM
#define NORMAL FERRY_RANDOM_NORMAL
#define SEED UINT64_C(0x0123456789abcdef)

/* Each is one variant of the kernel. */
typedef struct form {
    ferry_type type;
    int channels;
    ferry_distribution distribution;
} form;

static const form rgba8 = {FERRY_U8, 4, NORMAL};
static const form grey = {FERRY_F32, 1, NORMAL};
static const form grey_with_alpha = {FERRY_F32, 2, UNIFORM};

static ferry_shape shape_of(form kind, int64_t height, int64_t width) {
    return kind.channels == 1 && width % 2 ? FERRY_SHAPE(height, width)
                                           : FERRY_SHAPE(height, width, kind.channels);
}

static philox4x32_ctr_t block_of(uint64_t seed, int64_t row, int64_t block) {
    philox4x32_key_t key = {{(uint32_t)seed, (uint32_t)(seed >> 32)}};
    philox4x32_ctr_t counter = {{(uint32_t)block, 0, (uint32_t)row, 0x80000000u}};
    return philox4x32_R(10, counter, key);
}

/* Number n of a row, as docs/filters.md defines it. `error` is how far the kernel's may be off. */
static long double variate(form kind, uint64_t seed, int64_t row, int64_t n, long double *error) {
    philox4x32_ctr_t block = block_of(seed, row, n / 4);
    const uint32_t *pair = block.v + n % 4 / 2 * 2;

    *error = 0;
    if (kind.distribution == UNIFORM) return ((block.v[n % 4] >> 8) + 0.5L) * 0x1p-23L - 1;

    long double radius = sqrtl(-2 * logl(fmaf((float)pair[0], 0x1p-32f, 0x1p-33f)));
    long double angle = 2 * M_PIl * pair[1] * 0x1p-32L;
    *error = 0x1p-18L * radius;
    return radius * (n % 2 ? sinl(angle) : cosl(angle));
}

static void expect_noise(specimen *out, const void *in, form kind, float amount, uint64_t seed) {
    int64_t width = out->shape.lengths[1];
    int colours = kind.channels - (kind.channels % 2 == 0);
    long double most = kind.type == FERRY_U8 ? UINT8_MAX : UINT16_MAX;
    const void *found = read_back(out);

    for (int64_t i = 0; i < out->count; i++) {
        int64_t pixel = i / kind.channels, channel = i % kind.channels;
        long double error = 0;

        if (channel == colours) {
            REQUIRE(bits_of(kind.type, found, i) == bits_of(kind.type, in, i),
                    "the alpha of pixel %" PRId64 " changed", pixel);
            continue;
        }
        long double drawn =
            variate(kind, seed, pixel / width, pixel % width * colours + channel, &error);
        long double sum = value_of(kind.type, in, i) + amount * drawn;

        error = amount * error + 0x1p-24L * (fabsl(sum) + amount * error);
        if (kind.type == FERRY_F32) expect_near(out, i, sum, error);
        else expect_near(out, i, fminl(fmaxl(sum, 0), most), 0.5L + error);
    }
}

static float amount_for(form kind) {
    return kind.type == FERRY_U8 ? 20.5f : kind.type == FERRY_U16 ? 3000 : 0.3f;
}

static data_kind values_for(form kind) {
    return kind.type == FERRY_F32 ? UNIT_VALUES : FULL_RANGE;
}

static void check_noise(form kind, ferry_shape shape, site in_site, site out_site,
                        const ferry_filter_options *options) {
    begin_trial("distribution %d", kind.distribution);
    uint64_t seed = SEED * (uint64_t)random_below(INT32_MAX);
    specimen *in = new_input(kind.type, shape, in_site, values_for(kind));
    specimen *out = new_output(kind.type, shape, out_site);

    OK(ferry_noise(q, out->array, in->array, kind.distribution, amount_for(kind), seed, options));
    expect_noise(out, in->model, kind, amount_for(kind), seed);
    end_trial();
}

/* The last is wider than a GPU's tile, and the one before is higher. */
static void check_shapes(form kind) {
    const int64_t longest = by_effort(150, 33001, 33001, 33001);
    const int64_t sides[][2] = {{1, 1},  {1, 5},  {3, 16},           {2, 67},
                                {5, 64}, {9, 33}, {longest / 16, 3}, {2, longest}};

    for (size_t i = 0; i < LENGTH(sides); i++) {
        ferry_shape shape = shape_of(kind, sides[i][0], sides[i][1]);
        site where = SITE(ON_DEVICE, kind.channels == 1 ? PITCHED : CONTIGUOUS);

        check_noise(kind, shape, where, where, NULL);
        check_noise(kind, shape, SITE(ON_DEVICE, OFFSET), where, NULL);
    }
}

CASE(every_type_and_number_of_channels_is_right) {
    const ferry_type types[] = {FERRY_U8, FERRY_U16, FERRY_F32};

    check_shapes(rgba8);
    check_shapes(grey);
    for (int i = 0; i < 24 && effort != REDUCED; i++) {
        if (sampled(i, 11))
            check_shapes((form){types[i % 3], 1 + i % 4, i < 12 ? NORMAL : UNIFORM});
    }
}

CASE(images_may_lie_anywhere) {
    for (int turn = 0; turn < by_effort(5, 9, SITES, SITES); turn++) {
        form kind = turn % 2 ? rgba8 : grey;
        check_noise(kind, shape_of(kind, 7, 20 + turn), input_site(turn), output_site(turn),
                    OPTIONS(.band_rows = turn % 3 * 2));
    }
}

CASE(an_image_may_be_its_own_output) {
    for (int turn = 0; turn < 9; turn++) {
        begin_trial("in place");
        specimen *image = new_output(FERRY_U8, FERRY_SHAPE(7, 36, 4), output_site(turn));

        fill_values(FERRY_U8, image->model, image->count, FULL_RANGE);
        upload(image);
        OK(ferry_noise(q, image->array, image->array, NORMAL, 0, SEED, NULL));
        expect_model(image);
        OK(ferry_noise(q, image->array, image->array, NORMAL, 9, SEED,
                       OPTIONS(.band_rows = turn % 2 * 3)));
        expect_noise(image, image->model, rgba8, 9, SEED);
        end_trial();
    }
}

CASE(bands_and_other_queues_change_no_bit) {
    ferry_queue *other = simulated ? NULL : open_sibling();
    ferry_shape shape = FERRY_SHAPE(23, 41);

    for (int turn = 0; turn < 4; turn++) {
        begin_trial("bands");
        specimen *in = new_input(FERRY_F32, shape, PLAIN_HOST, UNIT_VALUES);
        specimen *whole = new_output(FERRY_F32, shape, PLAIN_DEVICE);
        specimen *cut = new_output(FERRY_F32, shape, PLAIN_HOST);

        OK(ferry_noise(q, whole->array, in->array, NORMAL, 1, SEED, NULL));
        OK(ferry_noise(q, cut->array, in->array, NORMAL, 1, SEED,
                       OPTIONS(.band_rows = 1 + 3 * turn, .other_queues = &other,
                               .other_queue_count = other && turn % 2, .edge = FERRY_EDGE_WRAP)));
        memcpy(cut->model, read_back(whole), (size_t)whole->count * sizeof(float));
        end_trial();
    }
    ferry_queue_release(other);
}

CASE(alpha_and_no_noise_keep_every_bit) {
    ferry_shape shape = FERRY_SHAPE(9, 70, 2);

    begin_trial("any bits");
    specimen *in = new_input(FERRY_F32, shape, PLAIN_DEVICE, SPECIAL_VALUES);
    specimen *same = new_output(FERRY_F32, shape, PLAIN_HOST);
    specimen *noisy = new_output(FERRY_F32, shape, PLAIN_DEVICE);

    for (int64_t i = 1; i < in->count; i += 6)
        set_bits(FERRY_F32, in->model, i, i % 4 == 1 ? 0x7f800000 + (uint64_t)i : (uint64_t)i);
    upload(in);
    memcpy(same->model, in->model, (size_t)in->count * sizeof(float));
    OK(ferry_noise(q, same->array, in->array, UNIFORM, 0, SEED, NULL));
    OK(ferry_noise(q, noisy->array, in->array, UNIFORM, 2, SEED, NULL));
    expect_noise(noisy, in->model, grey_with_alpha, 2, SEED);
    end_trial();
}

static const float *pure_noise(ferry_shape shape, uint64_t seed) {
    specimen *image = new_input_of(FERRY_F32, shape, PLAIN_DEVICE,
                                   trial_memory(elements_in(shape), sizeof(float)));

    OK(ferry_noise(q, image->array, image->array, NORMAL, 1, seed, NULL));
    return read_back(image);
}

/* The digest is that of PoCL's result, which the other cases hold against the definition. */
CASE(normal_numbers_have_the_same_bits_on_every_device) {
    uint64_t digest = 0;

    begin_trial("bits");
    const float *found = pure_noise(FERRY_SHAPE(8, 256), SEED);
    for (int i = 0; i < 8 * 256; i++)
        digest = (digest ^ bits_of(FERRY_F32, found, i)) * UINT64_C(0x100000001b3);
    REQUIRE(digest == UINT64_C(0xc9450d3abf5d0364), "the digest is %#" PRIx64, digest);
    end_trial();
}

/* These seeds start with a word so small that the radius is 6.5, and so large that u rounds to 1.
 */
CASE(the_extreme_radii_are_right) {
    const uint64_t seeds[] = {70586419, 149968654};

    assert_int_equal(block_of(seeds[0], 0, 0).v[0], 2);
    assert_int_equal(block_of(seeds[1], 0, 0).v[0], UINT32_MAX - 55);
    begin_trial("extreme radii");
    const float *far = pure_noise(FERRY_SHAPE(1, 2), seeds[0]);
    const float *none = pure_noise(FERRY_SHAPE(1, 2), seeds[1]);
    float radius = hypotf(far[0], far[1]);

    REQUIRE(fabs(radius - sqrt(-2 * log(2.5 * 0x1p-32))) < 0x1p-18 * radius, "it is %g", radius);
    REQUIRE(none[0] == 0 && none[1] == 0, "the pair is %g and %g", none[0], none[1]);
    end_trial();
}

static void expect_mean(const char *what, double sum, int64_t count, double mean, double variance) {
    REQUIRE(fabs(sum / (double)count - mean) < 5 * sqrt(variance / (double)count),
            "the mean of %s is %g, and should be %g", what, sum / (double)count, mean);
}

/* Each mean must be within five of its own standard errors. */
CASE(normal_noise_has_the_right_moments_and_no_correlations) {
    const double means[] = {0, 1, 0, 3}, variances[] = {1, 2, 15, 96};
    const int64_t side = by_effort(40, 300, 1000, 3000), count = side * (side - 1);
    const double tail = erfc(3 / M_SQRT2);
    double powers[4] = {0}, beyond = 0, across = 0, down = 0, seeds = 0;

    begin_trial("statistics");
    const float *found = pure_noise(FERRY_SHAPE(side, side), 1);
    const float *next = pure_noise(FERRY_SHAPE(side, side), 2);
    for (int64_t i = 0; i < count; i++) {
        for (int k = 0; k < 4; k++)
            powers[k] += pow(found[i], k + 1);
        beyond += fabsf(found[i]) > 3;
        across += found[i] * found[i + 1];
        down += found[i] * found[i + side];
        seeds += found[i] * next[i];
    }
    for (int k = 0; k < 4; k++)
        expect_mean("a power", powers[k], count, means[k], variances[k]);
    expect_mean("being past 3", beyond, count, tail, tail);
    expect_mean("products along rows", across, count, 0, 1);
    expect_mean("products down columns", down, count, 0, 1);
    expect_mean("products across seeds", seeds, count, 0, 1);
    end_trial();
}

CASE(a_huge_amount_saturates) {
    begin_trial("saturation");
    specimen *in = new_input(FERRY_U8, FERRY_SHAPE(3, 40, 4), PLAIN_DEVICE, FULL_RANGE);
    specimen *out = new_output(FERRY_U8, in->shape, PLAIN_DEVICE);

    OK(ferry_noise(q, out->array, in->array, NORMAL, FLT_MAX, SEED, NULL));
    for (int64_t i = 0; i < in->count; i++) {
        long double error = 0;
        bool up = variate(rgba8, SEED, i / 160, i % 160 / 4 * 3 + i % 4, &error) > 0;
        set_value(FERRY_U8, out->model, i,
                  i % 4 == 3 ? value_of(FERRY_U8, in->model, i) : up * 255);
    }
    end_trial();
}

CASE(bad_input_is_refused) {
    begin_trial("bad input");
    ferry_array in = new_input(FERRY_U8, FERRY_SHAPE(4, 6), PLAIN_HOST, ANY_BITS)->array;
    ferry_array out = new_output(FERRY_U8, FERRY_SHAPE(4, 6), PLAIN_HOST)->array;
    ferry_array reals = new_output(FERRY_F32, FERRY_SHAPE(4, 6), PLAIN_HOST)->array;
    ferry_array top = ferry_view_slice(out, 0, 0, 3), none = ferry_view_slice(out, 0, 0, 0);

    INVALID(ferry_noise(q, out, in, FERRY_RANDOM_BITS, 1, 0, NULL), "ferry_noise",
            "`distribution`");
    INVALID(ferry_noise(q, out, in, NORMAL, -1, 0, NULL), "`amount` is -1");
    INVALID(ferry_noise(q, out, in, NORMAL, NAN, 0, NULL), "`amount` is nan");
    INVALID(ferry_noise(q, out, in, UNIFORM, 1e39, 0, NULL), "`amount`", "f32");
    INVALID(ferry_noise(q, reals, in, NORMAL, 1, 0, NULL), "`out`", "u8");
    INVALID(ferry_noise(q, top, in, NORMAL, 0, 0, NULL), "`out`");
    INVALID(ferry_noise(q, top, ferry_view_slice(out, 0, 1, 4), NORMAL, 1, 0, NULL), "overlap");
    OK(ferry_noise(q, none, none, NORMAL, 1, 0, NULL));
    end_trial();
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(every_type_and_number_of_channels_is_right),
        TEST(images_may_lie_anywhere),
        TEST(an_image_may_be_its_own_output),
        TEST(bands_and_other_queues_change_no_bit),
        TEST(alpha_and_no_noise_keep_every_bit),
        TEST(normal_numbers_have_the_same_bits_on_every_device),
        TEST(the_extreme_radii_are_right),
        TEST(normal_noise_has_the_right_moments_and_no_correlations),
        TEST(a_huge_amount_saturates),
        TEST(bad_input_is_refused),
    };
    start_op_tests(argc, argv);
    return end_op_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
