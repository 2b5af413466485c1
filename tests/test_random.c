/* ferry_random() against Random123, a textbook MT19937, published values and long double maths. */
#include "harness.h"

#include <Random123/philox.h>

#define OPTIONS(...) (&FERRY_INIT(ferry_random_options, __VA_ARGS__))
#define TWISTER(...) OPTIONS(.generator = FERRY_MT19937, __VA_ARGS__)

typedef struct form {
    ferry_distribution distribution;
    ferry_type type;
} form;

enum { BITS_FORMS = 4 };
static const form forms[] = {
    {FERRY_RANDOM_BITS, FERRY_U32},    {FERRY_RANDOM_BITS, FERRY_U8},
    {FERRY_RANDOM_BITS, FERRY_I16},    {FERRY_RANDOM_BITS, FERRY_I64},
    {FERRY_RANDOM_UNIFORM, FERRY_F32}, {FERRY_RANDOM_NORMAL, FERRY_F32},
    {FERRY_RANDOM_UNIFORM, FERRY_F64}, {FERRY_RANDOM_NORMAL, FERRY_F64},
};

static void philox_words(uint64_t seed, uint64_t stream, uint64_t first, int64_t blocks,
                         uint32_t *words) {
    philox4x32_key_t key = {{(uint32_t)seed, (uint32_t)(seed >> 32)}};

    for (int64_t i = 0; i < blocks; i++) {
        uint64_t block = first + (uint64_t)i;
        philox4x32_ctr_t counter = {
            {(uint32_t)block, (uint32_t)(block >> 32), (uint32_t)stream, (uint32_t)(stream >> 32)}};
        memcpy(words + 4 * i, philox4x32_R(10, counter, key).v, 16);
    }
}

/* The recurrence as it is defined, one word at a time. */
static void twister_words(uint32_t seed, uint64_t first, int64_t blocks, uint32_t *words) {
    uint32_t x[624] = {seed};

    for (uint32_t i = 1; i < 624; i++)
        x[i] = 1812433253u * (x[i - 1] ^ x[i - 1] >> 30) + i;
    for (uint64_t k = 0; k < 4 * (first + (uint64_t)blocks); k++) {
        uint32_t y = (x[k % 624] & 0x80000000u) | (x[(k + 1) % 624] & 0x7fffffffu);
        y = x[k % 624] = x[(k + 397) % 624] ^ y >> 1 ^ (y % 2 ? 0x9908b0dfu : 0);
        y ^= y >> 11;
        y ^= y << 7 & 0x9d2c5680u;
        y ^= y << 15 & 0xefc60000u;
        if (k >= 4 * first) words[k - 4 * first] = y ^ y >> 18;
    }
}

static long double uniform_of(ferry_type type, const uint32_t *words, int64_t i) {
    if (type == FERRY_F32) return (words[i] >> 8) * 0x1p-24L;
    return ((words[2 * i] >> 5) * 0x1p26L + (words[2 * i + 1] >> 6)) * 0x1p-53L;
}

static void expect_normal(specimen *out, int64_t at, const uint32_t *words, int64_t i) {
    bool single = out->type == FERRY_F32;
    int64_t pair = i - i % 2;
    long double u =
        single ? (words[pair] + 0.5L) * 0x1p-32L : 1 - uniform_of(out->type, words, pair);
    long double turns =
        single ? words[pair + 1] * 0x1p-32L : uniform_of(out->type, words, pair + 1);
    long double radius = sqrtl(-2 * logl(u));
    long double angle = 2 * M_PIl * turns;

    expect_near(out, at, radius * (i % 2 ? sinl(angle) : cosl(angle)),
                (single ? 0x1p-19L : 0x1p-49L) * fmaxl(1, radius));
}

/* Holds `count` elements from `at` on against one stream. */
static void expect_stream(specimen *out, int64_t at, int64_t count, ferry_distribution distribution,
                          uint64_t seed, const ferry_random_options *options) {
    int64_t size = (int64_t)ferry_type_size(out->type);
    uint64_t first = options->position / (uint64_t)(16 / size);
    int64_t skip = (int64_t)(options->position % (uint64_t)(16 / size));
    int64_t blocks = (skip + count) * size / 16 + 1;
    uint32_t *words = test_malloc((size_t)blocks * 16);

    if (options->generator == FERRY_MT19937) twister_words((uint32_t)seed, first, blocks, words);
    else philox_words(seed, options->stream, first, blocks, words);

    for (int64_t i = 0; i < count; i++) {
        if (distribution == FERRY_RANDOM_BITS)
            set_bits(out->type, out->model, at + i, bits_of(out->type, words, skip + i));
        else if (distribution == FERRY_RANDOM_UNIFORM)
            set_value(out->type, out->model, at + i, uniform_of(out->type, words, skip + i));
        else expect_normal(out, at + i, words, skip + i);
    }
    test_free(words);
}

static void check_stream(form chosen, ferry_shape shape, site where, uint64_t seed,
                         const ferry_random_options *options) {
    if (!device_has(chosen.type)) return;
    begin_trial("generator %u, distribution %d, from %" PRIu64, options->generator,
                chosen.distribution, options->position);
    specimen *out = new_output(chosen.type, shape, where);
    OK(ferry_random(q, out->array, chosen.distribution, seed, options));
    expect_stream(out, 0, out->count, chosen.distribution, seed, options);
    end_trial();
}

static void check_seeds(form chosen, ferry_shape shape, site where, site seeds_site,
                        uint64_t position) {
    if (!device_has(chosen.type)) return;
    begin_trial("seeds, distribution %d, from %" PRIu64, chosen.distribution, position);
    specimen *seeds = new_input(FERRY_U32, FERRY_SHAPE(shape.lengths[0]), seeds_site, ANY_BITS);
    specimen *out = new_output(chosen.type, shape, where);
    const ferry_random_options *options = TWISTER(.position = position, .seeds = &seeds->array);

    OK(ferry_random(q, out->array, chosen.distribution, 0, options));
    for (int64_t i = 0; i < seeds->count; i++) {
        int64_t length = out->count / seeds->count;
        expect_stream(out, i * length, length, chosen.distribution,
                      bits_of(FERRY_U32, seeds->model, i), options);
    }
    end_trial();
}

/* Below USUAL, fewer programs are built. */
static form form_for(int64_t turn) {
    return forms[turn % (effort == REDUCED ? BITS_FORMS + 2 : (int64_t)LENGTH(forms))];
}

CASE(published_values_come_out) {
    static uint32_t words[10000];
    double reals[2] = {0};

    OK(ferry_random(q, FERRY_HOST(words, 4), FERRY_RANDOM_BITS, 0, NULL));
    assert_memory_equal(words, ((uint32_t[]){0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}), 16);

    /* The C++ standard's check of std::mt19937. */
    OK(ferry_random(q, FERRY_HOST(words, 10000), FERRY_RANDOM_BITS, 5489, TWISTER(.position = 0)));
    assert_int_equal(words[9999], 4123659995u);
    OK(ferry_random(q, FERRY_HOST(words, 1), FERRY_RANDOM_BITS, 5489, TWISTER(.position = 9999)));
    assert_int_equal(words[0], 4123659995u);

    /* numpy.random.RandomState(42).random_sample(2) */
    if (!device_has(FERRY_F64)) return;
    OK(ferry_random(q, FERRY_HOST(reals, 2), FERRY_RANDOM_UNIFORM, 42, TWISTER(.position = 0)));
    assert_true(reals[0] == 0.3745401188473625 && reals[1] == 0.9507143064099162);
}

CASE(streams_are_right_at_every_size) {
    size_list sizes = sizes_up_to(by_effort(1100, 20000, 70000, 1100000));

    for (int turn = 0; turn < sizes.count; turn++) {
        ferry_shape shape = FERRY_SHAPE(sizes.at[turn]);
        uint64_t seed = UINT64_C(0x9e3779b97f4a7c15) * (uint64_t)(turn + 1);

        check_stream(form_for(turn), shape, PLAIN_DEVICE, seed, OPTIONS(.stream = ~seed / 3));
        check_stream(form_for(turn + 3), shape, PLAIN_DEVICE, seed >> 32, TWISTER(.position = 0));
    }
}

CASE(streams_are_right_in_every_place_from_any_position) {
    for (int turn = 0; turn < by_effort(5, SITES, SITES, 8 * SITES); turn++) {
        ferry_shape shape =
            turn % 2 ? FERRY_SHAPE(effort == TINY ? 2 : 13, 101) : FERRY_SHAPE(3, 5, 7);
        uint64_t position = (uint64_t)turn * 37;

        check_stream(form_for(turn), shape, output_site(turn), 7, OPTIONS(.position = position));
        check_stream(form_for(turn), shape, output_site(turn), 7, TWISTER(.position = position));
    }
    check_stream(forms[0], (ferry_shape){0}, PLAIN_HOST, 1, OPTIONS(.position = 3));
    check_stream(forms[0], (ferry_shape){0}, PLAIN_HOST, 1, TWISTER(.position = 623));
}

CASE(philox_carries_into_the_high_word_and_reaches_the_end) {
    for (int turn = 0; turn < (int)LENGTH(forms); turn++) {
        form chosen = form_for(turn);
        uint64_t carry = (UINT64_C(16) << 32) / ferry_type_size(chosen.type);

        check_stream(chosen, FERRY_SHAPE(1500), PLAIN_DEVICE, 5, OPTIONS(.position = carry - 701));
        check_stream(chosen, FERRY_SHAPE(99), PLAIN_HOST, 5, OPTIONS(.position = UINT64_MAX - 98));
    }
}

CASE(each_seed_has_a_stream) {
    const ferry_shape shapes[] = {FERRY_SHAPE(5, 700), FERRY_SHAPE(9),    FERRY_SHAPE(3, 4, 9),
                                  FERRY_SHAPE(1, 624), FERRY_SHAPE(7, 1), FERRY_SHAPE(0, 3),
                                  FERRY_SHAPE(3, 0)};

    for (int turn = 0; turn < by_effort(7, SITES, SITES, 8 * SITES); turn++)
        check_seeds(form_for(turn), shapes[turn % 7], output_site(turn), input_site(turn),
                    (uint64_t)(turn % 3) * 311);
}

/* Words near 0 make the tails, and words near 2^32 radii that a careless logarithm gets wrong. */
CASE(normals_are_right_at_the_extreme_radii) {
    const int64_t blocks = by_effort(1 << 20, 1 << 22, 1 << 22, 1 << 24);
    uint32_t *words = calloc((size_t)blocks, 16);

    philox_words(11, 0, 0, blocks, words);
    for (uint64_t i = 0; i < 4 * (uint64_t)blocks; i += 2) {
        if (words[i] < 1 << 12 || ~words[i] < 1 << 12)
            check_stream(forms[5], FERRY_SHAPE(2), PLAIN_HOST, 11, OPTIONS(.position = i));
    }
    free(words);
}

/* Each moment must be within five of its own standard errors. */
CASE(normals_have_the_right_moments) {
    const double means[] = {0, 1, 0, 3};
    const double variances[] = {1, 2, 15, 96};
    int64_t count = by_effort(2000, 100000, 1000000, 4000000);

    begin_trial("moments");
    specimen *out = new_output(FERRY_F32, FERRY_SHAPE(count), PLAIN_DEVICE);
    OK(ferry_random(q, out->array, FERRY_RANDOM_NORMAL, 2024, NULL));
    const float *found = read_back(out);
    for (int k = 0; k < 4; k++) {
        double mean = 0;
        for (int64_t i = 0; i < count; i++)
            mean += pow(found[i], k + 1) / (double)count;
        REQUIRE(fabs(mean - means[k]) < 5 * sqrt(variances[k] / (double)count), "moment %d is %g",
                k + 1, mean);
    }
    end_trial();
}

CASE(extreme_knobs_give_the_same_numbers) {
    const int knobs[][4] = {{1, 1, 1, 1}, {1024, 4096, 16, 256}, {64, 2, 4, 32}};

    for (int i = 0; i < (int)LENGTH(knobs); i++) {
        ferry_shape shape = FERRY_SHAPE(by_effort(3001, 300001, 300001, 3000001));

        if (!sampled(i, 1)) continue;
        set_knobs("random.group = %d\nrandom.steps = %d\nrandom.lanes = %d\n"
                  "random.twister_group = %d",
                  knobs[i][0], knobs[i][1], knobs[i][2], knobs[i][3]);
        for (int k = 0; k < (effort == FULL ? (int)LENGTH(forms) : 1); k++) {
            check_stream(forms[k], shape, PLAIN_DEVICE, 3, OPTIONS(.position = 4));
            check_stream(forms[k], shape, PLAIN_DEVICE, 3, TWISTER(.position = 5));
        }
    }
}

CASE(output_may_be_larger_than_the_memory_limit) {
    if (effort == TINY) skip();
    limit_memory("2M");
    for (int turn = 0; turn < 2; turn++) {
        site where = SITE(ON_HOST, turn ? REVERSED : CONTIGUOUS);
        form chosen = forms[turn];
        int64_t count = 3 * MIB / (int64_t)ferry_type_size(chosen.type) + 1;

        check_stream(chosen, FERRY_SHAPE(count), where, 9, OPTIONS(.position = 1));
        check_stream(chosen, FERRY_SHAPE(count), where, 9, TWISTER(.position = 1));
        check_seeds(chosen, FERRY_SHAPE(2, count), where, PLAIN_HOST, 1000);
        check_seeds(chosen, FERRY_SHAPE(301, count / 300), where, PLAIN_DEVICE, 0);
    }
}

CASE(more_than_2_to_the_32_elements_are_filled) {
    if (!large) skip();
    int64_t count = (INT64_C(1) << 32) + 100001;
    ferry_array all = allocate(q, FERRY_PLACE_DEVICE, FERRY_U32, FERRY_SHAPE(count));

    begin_trial("the end of a large array");
    specimen *end = new_output(FERRY_U32, FERRY_SHAPE(200000), PLAIN_HOST);
    OK(ferry_random(q, all, FERRY_RANDOM_BITS, 1, NULL));
    OK(ferry_copy(q, end->array, ferry_view_slice(all, 0, count - end->count, count)));
    expect_stream(end, 0, end->count, FERRY_RANDOM_BITS, 1,
                  OPTIONS(.position = (uint64_t)(count - end->count)));
    end_trial();
    ferry_free(&all);
}

CASE(bad_input_is_refused) {
    const ferry_distribution bits = FERRY_RANDOM_BITS;

    begin_trial("bad input");
    ferry_array out = new_output(FERRY_U32, FERRY_SHAPE(4, 2), PLAIN_HOST)->array;
    ferry_array reals = new_output(FERRY_F16, FERRY_SHAPE(4), PLAIN_HOST)->array;
    ferry_array seeds = new_input(FERRY_U32, FERRY_SHAPE(3), PLAIN_HOST, ANY_BITS)->array;
    ferry_array column = ferry_view_index(out, 1, 0);
    ferry_array one = ferry_view_index(column, 0, 0);

    INVALID(ferry_random(q, out, 0, 1, NULL), "ferry_random", "`distribution` is 0");
    INVALID(ferry_random(q, reals, bits, 1, NULL), "`out`", "integers");
    INVALID(ferry_random(q, reals, FERRY_RANDOM_NORMAL, 1, NULL), "`out`", "f32 or f64");
    INVALID(ferry_random(q, out, bits, 1, OPTIONS(.generator = 2)), "`generator` is 2");
    INVALID(ferry_random(q, out, bits, 1, OPTIONS(.position = UINT64_MAX - 6)), "`position`",
            "2^64");
    INVALID(ferry_random(q, out, bits, 0, OPTIONS(.seeds = &seeds)), "`seeds`", "FERRY_MT19937");
    INVALID(ferry_random(q, out, bits, 1, TWISTER(.stream = 1)), "`stream`", "Philox");
    INVALID(ferry_random(q, out, bits, UINT64_C(1) << 32, TWISTER(.position = 0)), "`seed`",
            "32 bits");
    INVALID(ferry_random(q, out, bits, 1, TWISTER(.position = (UINT64_C(1) << 32) + 1)),
            "`position`", "at most 4294967296");
    INVALID(ferry_random(q, out, bits, 1, TWISTER(.seeds = &seeds)), "`seed` is 1");
    INVALID(ferry_random(q, out, bits, 0, TWISTER(.seeds = &seeds)), "`seeds`", "[3]");
    INVALID(ferry_random(q, out, bits, 0, TWISTER(.seeds = &reals)), "`seeds`", "u32");
    INVALID(ferry_random(q, one, bits, 0, TWISTER(.seeds = &seeds)), "`out`", "an axis");
    INVALID(ferry_random(q, out, bits, 0, TWISTER(.seeds = &column)), "`out`", "`seeds`");
    end_trial();
}

CASE(a_device_without_f64_still_makes_f32) {
    WITHOUT_F64();
    double reals[2] = {0};

    FAILS(ferry_random(q, FERRY_HOST(reals, 2), FERRY_RANDOM_UNIFORM, 1, NULL),
          FERRY_ERROR_UNSUPPORTED, "`out`", "f64");
    check_stream(forms[5], FERRY_SHAPE(100), PLAIN_HOST, 1, OPTIONS(.position = 0));
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(published_values_come_out),
        TEST(streams_are_right_at_every_size),
        TEST(streams_are_right_in_every_place_from_any_position),
        TEST(philox_carries_into_the_high_word_and_reaches_the_end),
        TEST(each_seed_has_a_stream),
        TEST(normals_are_right_at_the_extreme_radii),
        TEST(normals_have_the_right_moments),
        TEST(extreme_knobs_give_the_same_numbers),
        TEST(output_may_be_larger_than_the_memory_limit),
        TEST(more_than_2_to_the_32_elements_are_filled),
        TEST(bad_input_is_refused),
        TEST(a_device_without_f64_still_makes_f32),
    };
    start_op_tests(argc, argv);
    return end_op_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
