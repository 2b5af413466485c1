/* Sum, dot, min, max, argmin, argmax, count, and reductions of one's own. */
#include "harness.h"
#include "oracles.h"

static const char *const kind_names[] = {"sum", "dot", "min", "max", "argmin", "argmax", "count"};

typedef struct request {
    reduction_kind kind;
    ferry_type type;
    data_kind data;
    ferry_type result; /* 0 for the usual one */
    unsigned axes;
    bool keep_axes;
} request;

static specimen *output_for(request asked, ferry_shape shape, site where) {
    return new_output(asked.result ? asked.result : result_type(asked.kind, asked.type),
                      reduced_shape(shape, asked.axes, asked.keep_axes), where);
}

static void try_reduction(request asked, ferry_shape shape, site from, site to) {
    bool needs_elements = asked.kind >= MIN && asked.kind <= ARGMAX;
    specimen *other = NULL;

    if (needs_elements && !elements_in(shape)) return;
    if (!device_has(asked.type) || !device_has(asked.result)) return;
    begin_trial("%s along 0x%x", kind_names[asked.kind], asked.axes);
    specimen *in = new_input(asked.type, shape, from, asked.data);
    if (asked.kind == DOT) other = new_input(asked.type, shape, PLAIN_DEVICE, asked.data);
    if (asked.kind == COUNT)
        other = new_input_of(asked.type, FERRY_SHAPE(1), PLAIN_HOST, in->model);
    check_reduction(asked.kind, output_for(asked, shape, to), in, other, asked.axes);
    end_trial();
}

#define ASK(...) ((request){.kind = __VA_ARGS__})
#define SUM_OF_I32(...) ASK(SUM, .type = FERRY_I32, .data = FULL_RANGE, __VA_ARGS__)
#define SUM_OF_F32(...) ASK(SUM, .type = FERRY_F32, .data = SMALL_VALUES, __VA_ARGS__)
#define ARGMAX_OF_F32(...) ASK(ARGMAX, .type = FERRY_F32, .data = UNIT_VALUES, __VA_ARGS__)

CASE(every_size_is_right_to_its_last_element) {
    size_list sizes = sizes_up_to(by_effort(3100, 70000, 300000, 5000000));

    for (int turn = 0; turn < sizes.count; turn++) {
        ferry_shape shape = FERRY_SHAPE(sizes.at[turn]);

        try_reduction(SUM_OF_I32(), shape, PLAIN_DEVICE, PLAIN_HOST);
        try_reduction(SUM_OF_F32(), shape, SITE(turn % 3, turn % 2 ? OFFSET : CONTIGUOUS),
                      PLAIN_DEVICE);
        if (turn % 2) try_reduction(ARGMAX_OF_F32(), shape, PLAIN_DEVICE, PLAIN_DEVICE);
    }
}

CASE(every_reduction_takes_every_type) {
    for (int turn = 0; turn < NUMBER_TYPES * (int)LENGTH(kind_names); turn++) {
        request asked = ASK(turn / NUMBER_TYPES, .type = number_types[turn % NUMBER_TYPES]);

        if (!sampled(turn, effort == TINY ? 2 : 9)) continue;
        asked.data = asked.kind <= DOT && is_real(asked.type) ? UNIT_VALUES : FULL_RANGE;
        try_reduction(asked, FERRY_SHAPE(2503), PLAIN_DEVICE, PLAIN_HOST);
        asked.data = asked.kind <= DOT && is_real(asked.type) ? SMALL_VALUES : SPECIAL_VALUES;
        try_reduction(asked, FERRY_SHAPE(601), PLAIN_DEVICE, PLAIN_HOST);
        for (asked.axes = 1; effort == FULL && asked.axes <= 2; asked.axes++)
            try_reduction(asked, FERRY_SHAPE(211, 68), PLAIN_DEVICE, PLAIN_DEVICE);
    }
}

CASE(a_sum_is_taken_in_the_type_of_the_output) {
    static const ferry_type pairs[][2] = {
        {FERRY_C64, FERRY_C64},   {FERRY_F32, FERRY_F64}, {FERRY_U32, FERRY_I64},
        {FERRY_F16, FERRY_F32},   {FERRY_I64, FERRY_F64}, {FERRY_C64, FERRY_C128},
        {FERRY_C128, FERRY_C128}, {FERRY_F16, FERRY_F64}, {FERRY_U8, FERRY_F64},
    };

    for (int turn = 0; turn < 2 * (int)LENGTH(pairs); turn++) {
        request asked = ASK(turn % 2 ? DOT : SUM, .type = pairs[turn / 2][0]);

        if (!sampled(turn, effort == TINY ? 1 : 5)) continue;
        asked.result = pairs[turn / 2][1];
        asked.data = is_integer(asked.type) ? FULL_RANGE : UNIT_VALUES;
        try_reduction(asked, FERRY_SHAPE(1259), PLAIN_DEVICE, PLAIN_HOST);
    }
}

CASE(arrays_may_lie_anywhere) {
    for (int turn = 0; turn < SITES * by_effort(1, 1, 1, 4); turn++) {
        unsigned axes = (unsigned)turn % 4 % 3;
        ferry_shape shape = FERRY_SHAPE(19, 41);

        if (effort == REDUCED && turn % 7) continue;
        try_reduction(SUM_OF_I32(.axes = axes), shape, input_site(turn), output_site(turn));
        if (effort != REDUCED)
            try_reduction(ASK(ARGMAX, .type = FERRY_F32, .data = SMALL_VALUES, .axes = axes), shape,
                          input_site(turn), output_site(turn));
    }
}

CASE(tall_wide_and_tiny_axes) {
    static const int64_t others[] = {1, 2, 3, 4, 17, 64, 260};
    size_list sizes = sizes_up_to(by_effort(520, 4100, 20000, 70000));

    for (int turn = 0; turn < sizes.count * (int)LENGTH(others); turn++) {
        int64_t length = sizes.at[turn / LENGTH(others)];
        int64_t other = others[turn % LENGTH(others)];

        if (!sampled(turn, effort == TINY ? 9 : 2)) continue;
        if (length * other > by_effort(3000, 70000, 150000, 1500000)) continue;
        for (unsigned axes = 1; axes <= 2; axes++) {
            request asked = turn % 5 ? SUM_OF_I32(.axes = axes) : ARGMAX_OF_F32(.axes = axes);
            try_reduction(asked, FERRY_SHAPE(length, other), PLAIN_DEVICE, PLAIN_DEVICE);
            try_reduction(asked, FERRY_SHAPE(other, length), PLAIN_DEVICE, PLAIN_DEVICE);
        }
    }
}

CASE(any_set_of_axes_with_or_without_ones_in_their_place) {
    ferry_shape shape = FERRY_SHAPE(3, 5, 2, 19);

    for (unsigned turn = 0; turn < 16 * by_effort(1, 1, 1, LAYOUTS); turn++) {
        request asked = ASK(ARGMAX, .type = FERRY_F32, .data = SMALL_VALUES, .axes = turn % 16);
        site where = SITE(ON_DEVICE, turn / 16);

        if (!sampled(turn, 1)) continue;
        try_reduction(SUM_OF_I32(.axes = turn % 16, .keep_axes = true), shape, where, PLAIN_HOST);
        try_reduction(asked, shape, where, PLAIN_DEVICE);
    }
    if (effort == REDUCED) return;
    try_reduction(SUM_OF_I32(.axes = 0x55), FERRY_SHAPE(2, 3, 2, 2, 3, 2, 2, 3), PLAIN_DEVICE,
                  PLAIN_DEVICE);
    try_reduction(SUM_OF_I32(.axes = 2), FERRY_SHAPE(7, 1, 5), PLAIN_DEVICE, PLAIN_DEVICE);
    try_reduction(ARGMAX_OF_F32(), (ferry_shape){0}, PLAIN_HOST, PLAIN_HOST);
}

CASE(a_negative_axis_counts_from_the_end) {
    int32_t x[] = {1, 2, 3, 4, 5, 6};
    int64_t sums[2] = {0};

    OK(ferry_sum(q, FERRY_OUT(sums, 2), FERRY_IN(x, 2, 3),
                 &FERRY_INIT(ferry_reduce_options, .axes = FERRY_AXIS(-1))));
    assert_true(sums[0] == 6 && sums[1] == 15);
}

CASE(no_elements_sum_and_count_to_zero_and_have_no_extreme) {
    const ferry_reduce_options *down = &FERRY_INIT(ferry_reduce_options, .axes = FERRY_AXIS(0));

    for (unsigned turn = 0; turn < 6; turn++) {
        request asked = ASK(turn % 2 ? COUNT : DOT, .type = FERRY_I32, .axes = turn / 2);
        try_reduction(asked, FERRY_SHAPE(0, 5), input_site(turn), output_site(turn));
    }

    begin_trial("extremes");
    ferry_array empty = new_input(FERRY_I64, FERRY_SHAPE(0, 5), PLAIN_DEVICE, ANY_BITS)->array;
    ferry_array five = new_output(FERRY_I64, FERRY_SHAPE(5), PLAIN_DEVICE)->array;
    INVALID(ferry_min(q, five, empty, down), "ferry_min", "`in`");
    INVALID(ferry_argmax(q, ferry_view_slice(five, 0, 0, 1), empty, NULL), "ferry_argmax", "`in`");
    OK(ferry_max(q, ferry_view_slice(five, 0, 0, 0), ferry_view_transpose(empty), down));
    end_trial();
}

/* Puts a value at two places among equal ones, so that the first of the two must win. */
static void try_planted(reduction_kind kind, int64_t length, float rest, float first,
                        float second) {
    begin_trial("%s of %g and %g among %g", kind_names[kind], first, second, rest);
    specimen *in = new_output(FERRY_F32, FERRY_SHAPE(length), PLAIN_DEVICE);
    int64_t at = random_below(4) ? random_below(length) : length - 1;
    float *model = in->model;

    for (int64_t i = 0; i < length; i++)
        model[i] = rest;
    model[at + random_below(length - at)] = second;
    model[at] = first;
    upload(in);
    check_reduction(kind, new_output(result_type(kind, FERRY_F32), FERRY_SHAPE(1), PLAIN_HOST), in,
                    NULL, 0);
    end_trial();
}

CASE(nan_wins_and_the_first_of_equals_wins) {
    static const float cases[][3] = {
        {1, NAN, NAN},
        {1, INFINITY, -NAN},
        {1, -INFINITY, NAN},
        {1, 2, 2},
        {1, 0, 0},
        {-1, -0.0f, 0},
        {1, 0, -0.0f},
        {NAN, NAN, NAN},
        {-INFINITY, -INFINITY, -INFINITY},
        {1, NAN, INFINITY},
        {1, INFINITY, -INFINITY},
        {INFINITY, INFINITY, INFINITY},
    };
    static const reduction_kind kinds[] = {ARGMAX, SUM, MIN, ARGMIN, MAX};

    for (int k = 0; k < by_effort(5, 2, 3, 5); k++) {
        for (int turn = 0; turn < by_effort(1, 2, 4, 20) * (int)LENGTH(cases); turn++) {
            const float *values = cases[turn % LENGTH(cases)];
            int64_t length = turn % 5 ? by_effort(601, 40009, 40009, 100003) : 19;
            try_planted(kinds[k], length, values[0], values[1], values[2]);
        }
    }
}

CASE(a_count_compares_values_and_finds_nan) {
    const float x[] = {0, -0.0f, NAN, 0.1f, -NAN, INFINITY, 0.1f, 0.1f, 0, 0};
    const double values[] = {-0.0, NAN, 0.1, INFINITY, -INFINITY};
    const uint64_t counts[] = {4, 2, 3, 1, 0};
    const uint64_t wide[] = {UINT64_MAX, UINT64_MAX - 1, UINT32_MAX};
    uint64_t count = 0;

    for (size_t i = 0; i < LENGTH(values); i++) {
        OK(ferry_count(q, FERRY_OUT(&count, 1), FERRY_IN(x, LENGTH(x)), values[i], NULL));
        assert_int_equal(count, counts[i]);
    }
    if (effort == REDUCED) return;
    OK(ferry_count(q, FERRY_OUT(&count, 1), FERRY_IN(wide, 3), UINT64_MAX, NULL));
    assert_int_equal(count, 1);
}

CASE(a_dot_broadcasts_its_factors) {
    for (unsigned axes = 0; axes < by_effort(3, 1, 3, 3); axes++) {
        ferry_shape shape = FERRY_SHAPE(41, 68);

        begin_trial("matrix and vector");
        specimen *x = new_input(FERRY_F32, shape, PLAIN_DEVICE, UNIT_VALUES);
        specimen *y = new_input(FERRY_F32, axes == 1 ? FERRY_SHAPE(41, 1) : FERRY_SHAPE(68),
                                PLAIN_HOST, UNIT_VALUES);
        check_reduction(DOT, new_output(FERRY_F32, reduced_shape(shape, axes, false), PLAIN_HOST),
                        x, y, axes);
        end_trial();
    }
}

static void expect_pairwise(ferry_array in, float term, unsigned axes) {
    ferry_shape shape = reduced_shape(ferry_array_shape(in), axes, false);
    int64_t terms = ferry_array_elements(in) / elements_in(shape);
    long double exact = (long double)terms * term;

    begin_trial("%" PRId64 " times %g along 0x%x, in place %d", terms, term, axes, in.place);
    specimen *out = new_output(FERRY_F32, shape, PLAIN_HOST);
    OK(ferry_sum(q, out->array, in, &FERRY_INIT(ferry_reduce_options, .axes = axes_option(axes))));
    for (int64_t i = 0; i < out->count; i++)
        expect_near(out, i, exact, pairwise_bound(FERRY_F32, terms, exact));
    end_trial();
}

static void expect_pairwise_every_way(ferry_array flat, float term) {
    OK(ferry_fill(q, flat, term));
    expect_pairwise(flat, term, 0);
    for (int64_t few = 2; few <= by_effort(2, 2, 64, 2048); few *= 32) {
        expect_pairwise(ferry_view_reshape(flat, FERRY_SHAPE(-1, few)), term, 1);
        expect_pairwise(ferry_view_reshape(flat, FERRY_SHAPE(few, -1)), term, 2);
    }
}

/* Added one by one in f32, ones stop at 2^24, and tenths are off by percents long before. */
CASE(long_sums_are_as_accurate_as_pairwise_ones) {
    int64_t count = INT64_C(1) << by_effort(12, 22, 25, 26);
    ferry_array resident = allocate(q, FERRY_PLACE_DEVICE, FERRY_F32, FERRY_SHAPE(count));

    expect_pairwise_every_way(resident, 0.1f);
    OK(ferry_fill(q, resident, 1));
    expect_pairwise(resident, 1, 0);
    ferry_free(&resident);
}

CASE(so_are_sums_in_many_pieces) {
    int64_t count = INT64_C(1) << by_effort(12, 22, 25, 26);

    if (effort == TINY) return;
    limit_memory("2M");
    float *host = malloc((size_t)count * sizeof *host);
    expect_pairwise_every_way(FERRY_INOUT(host, count), 0.1f);
    free(host);
}

CASE(a_real_sum_has_the_same_bits_on_every_run) {
    ferry_shape shape = FERRY_SHAPE(by_effort(19, 211, 601, 2503), by_effort(41, 601, 1259, 2503));

    for (unsigned turn = 0; turn < by_effort(1, 2, 6, 6); turn++) {
        unsigned axes = turn / 2;
        ferry_reduce_options options = FERRY_INIT(ferry_reduce_options, .axes = axes_option(axes));

        begin_trial("repeats along 0x%x", axes);
        specimen *in =
            new_input(FERRY_F32, shape, turn % 2 ? PLAIN_HOST : PLAIN_DEVICE, UNIT_VALUES);
        specimen *first = new_output(FERRY_F32, reduced_shape(shape, axes, false), PLAIN_DEVICE);
        check_reduction(SUM, first, in, NULL, axes);
        for (int run = 0; run < by_effort(1, 3, 5, 20); run++) {
            specimen *again = new_output(FERRY_F32, first->shape, PLAIN_DEVICE);
            OK(ferry_sum(q, again->array, in->array, &options));
            memcpy(again->model, first->found, (size_t)first->count * sizeof(float));
        }
        end_trial();
    }
}

CASE(a_reduction_of_ones_own_maps_broadcast_inputs_and_numbers) {
    const ferry_reduction farthest = {"fabs(a*x - y)", "max(a, b)", "0"};
    ferry_shape shape = FERRY_SHAPE(19, 68);

    for (unsigned axes = 0; axes < by_effort(3, 1, 2, 3); axes++) {
        ferry_shape kept = reduced_shape(shape, axes, true);

        begin_trial("farthest along 0x%x", axes);
        specimen *x = new_input(FERRY_F32, FERRY_SHAPE(19, 1), PLAIN_HOST, SMALL_VALUES);
        specimen *y = new_input(FERRY_I16, FERRY_SHAPE(68), PLAIN_DEVICE, FULL_RANGE);
        specimen *out = new_output(FERRY_F32, kept, PLAIN_DEVICE);
        OK(ferry_reduce(q, out->array, farthest, FERRY_INPUTS("a, x, y", 0.5, x->array, y->array),
                        &FERRY_INIT(ferry_reduce_options, .axes = axes_option(axes))));
        memset(out->model, 0, (size_t)out->count * sizeof(float));
        for (int64_t i = 0; i < 19 * 68; i++) {
            float *most = (float *)out->model + broadcast_position(kept, shape, i);
            *most = fmaxf(*most, fabsf(0.5f * ((float *)x->model)[i / 68] -
                                       (float)((int16_t *)y->model)[i % 68]));
        }
        end_trial();
    }
}

/* A product of odd numbers never wraps to zero, and shows any padding with zeros. */
CASE(a_reduction_of_ones_own_pads_with_its_identity) {
    const ferry_reduction product = {"x | 1", "a * b", "1"};
    size_list sizes = sizes_up_to(by_effort(70, 20000, 20000, 300000));

    for (int turn = 0; turn < sizes.count; turn++) {
        uint32_t wanted = 1;

        begin_trial("product");
        specimen *x = new_input(FERRY_U32, FERRY_SHAPE(sizes.at[turn]), PLAIN_DEVICE, FULL_RANGE);
        specimen *out = new_output(FERRY_U32, FERRY_SHAPE(1), PLAIN_HOST);
        OK(ferry_reduce(q, out->array, product, FERRY_INPUTS("x", x->array), NULL));
        for (int64_t i = 0; i < x->count; i++)
            wanted *= ((uint32_t *)x->model)[i] | 1;
        set_bits(out->type, out->model, 0, wanted);
        end_trial();
    }
}

CASE(every_extreme_of_the_knobs_is_right) {
    static const int settings[][3] = {
        {1024, 16, 16}, {1, 4, 1}, {1024, 4, 1}, {1, 16, 16}, {64, 8, 2}};

    for (int turn = 0; turn < by_effort(2, 0, 2, LENGTH(settings)); turn++) {
        const int *values = settings[turn];
        int64_t length = by_effort(2503, 0, 300007, 5000011);

        set_knobs("reduce.group = %d\nreduce.steps = %d\nreduce.rounds = %d", values[0], values[1],
                  values[2]);
        try_reduction(SUM_OF_I32(), FERRY_SHAPE(length), PLAIN_DEVICE, PLAIN_DEVICE);
        for (unsigned axes = 0; effort == FULL && axes <= 2; axes++)
            try_reduction(ARGMAX_OF_F32(.axes = axes), FERRY_SHAPE(601, 2503), PLAIN_DEVICE,
                          PLAIN_DEVICE);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(every_size_is_right_to_its_last_element),
        TEST(every_reduction_takes_every_type),
        TEST(a_sum_is_taken_in_the_type_of_the_output),
        TEST(arrays_may_lie_anywhere),
        TEST(tall_wide_and_tiny_axes),
        TEST(any_set_of_axes_with_or_without_ones_in_their_place),
        TEST(a_negative_axis_counts_from_the_end),
        TEST(no_elements_sum_and_count_to_zero_and_have_no_extreme),
        TEST(nan_wins_and_the_first_of_equals_wins),
        TEST(a_count_compares_values_and_finds_nan),
        TEST(a_dot_broadcasts_its_factors),
        TEST(long_sums_are_as_accurate_as_pairwise_ones),
        TEST(a_real_sum_has_the_same_bits_on_every_run),
        TEST(a_reduction_of_ones_own_maps_broadcast_inputs_and_numbers),
        TEST(a_reduction_of_ones_own_pads_with_its_identity),
        TEST(so_are_sums_in_many_pieces),
        TEST(every_extreme_of_the_knobs_is_right),
    };
    start_op_tests(argc, argv);
    return end_op_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
