/* How ferry_map() walks arrays. The expression language has its own suite. */
#include "harness.h"

static long double broadcast_value(const specimen *in, const specimen *out, int64_t i) {
    return value_of(in->type, in->model, broadcast_position(in->shape, out->shape, i));
}

/* The values are small and whole, so the result is exact whether or not the product is fused. */
static void check_saxpy(specimen *out, const specimen *x, const specimen *y) {
    OK(ferry_map(q, out->array, "a*x + y", FERRY_INPUTS("a, x, y", 3, x->array, y->array), NULL));
    for (int64_t i = 0; i < out->count; i++)
        set_value(out->type, out->model, i,
                  3 * broadcast_value(x, out, i) + broadcast_value(y, out, i));
    end_trial();
}

static void try_saxpy(ferry_type type, ferry_shape shape, site out, site x, site y) {
    begin_trial("a*x + y");
    specimen *first = new_input(type, shape, x, SMALL_VALUES);
    specimen *second = new_input(type, shape, y, SMALL_VALUES);
    check_saxpy(new_output(type, shape, out), first, second);
}

CASE(every_size_is_right_to_its_last_element) {
    size_list sizes = sizes_up_to(by_effort(3100, 70000, 300000, 5000000));

    for (int turn = 0; turn < sizes.count; turn++) {
        ferry_shape shape = FERRY_SHAPE(sizes.at[turn]);
        site odd = SITE(ON_DEVICE, OFFSET);

        try_saxpy(FERRY_F32, shape, PLAIN_DEVICE, PLAIN_DEVICE, PLAIN_DEVICE);
        try_saxpy(FERRY_F32, shape, turn % 2 ? odd : PLAIN_HOST, PLAIN_HOST, odd);
        if (effort >= USUAL) try_saxpy(FERRY_U8, shape, PLAIN_DEVICE, PLAIN_DEVICE, PLAIN_HOST);
    }
}

CASE(arrays_may_lie_anywhere) {
    const ferry_shape shapes[] = {FERRY_SHAPE(13, 37),
                                  FERRY_SHAPE(1259),
                                  FERRY_SHAPE(3, 5, 16),
                                  FERRY_SHAPE(601, 2),
                                  FERRY_SHAPE(1, 1),
                                  FERRY_SHAPE(4, 0, 3),
                                  {0}};

    for (int turn = 0; turn < SITES * by_effort(1, 1, 1, LENGTH(shapes)); turn++) {
        if (effort == REDUCED && turn % 8) continue;
        try_saxpy(FERRY_F32, shapes[turn % LENGTH(shapes)], output_site(turn), input_site(turn),
                  input_site(turn / 2));
    }
}

CASE(rows_of_every_length_are_right_between_their_gaps) {
    size_list sizes = sizes_up_to(by_effort(130, 1100, 9000, 70000));

    for (int turn = 0; turn < sizes.count; turn++) {
        site rows = SITE(ON_DEVICE, turn % 2 ? PITCHED : CROPPED);

        try_saxpy(FERRY_F32, FERRY_SHAPE(3, sizes.at[turn]), rows, rows, PLAIN_DEVICE);
        try_saxpy(FERRY_F32, FERRY_SHAPE(sizes.at[turn], 3), rows, rows, PLAIN_DEVICE);
    }
}

CASE(inputs_are_broadcast_to_the_output) {
    const ferry_shape cases[][3] = {
        {FERRY_SHAPE(19, 41), FERRY_SHAPE(19, 1), FERRY_SHAPE(41)},
        {FERRY_SHAPE(19, 64), FERRY_SHAPE(19, 64), FERRY_SHAPE(1, 64)},
        {FERRY_SHAPE(601), {0}, FERRY_SHAPE(601)},
        {FERRY_SHAPE(5, 7), FERRY_SHAPE(1), FERRY_SHAPE(1, 1)},
        {FERRY_SHAPE(4, 5, 6), FERRY_SHAPE(4, 1, 6), FERRY_SHAPE(5, 1)},
        {FERRY_SHAPE(3, 211), FERRY_SHAPE(211), FERRY_SHAPE(211)},
        {FERRY_SHAPE(0, 7), FERRY_SHAPE(1, 7), FERRY_SHAPE(7)},
    };

    for (int turn = 0; turn < by_effort(1, 1, 1, SITES) * (int)LENGTH(cases); turn++) {
        const ferry_shape *shapes = cases[turn % LENGTH(cases)];
        bool plain = turn < (int)LENGTH(cases);

        if (!sampled(turn, 1)) continue;
        begin_trial("broadcast");
        specimen *x = new_input(FERRY_F32, shapes[1], input_site(turn), SMALL_VALUES);
        specimen *y = new_input(FERRY_F32, shapes[2], PLAIN_DEVICE, SMALL_VALUES);
        check_saxpy(new_output(FERRY_F32, shapes[0], plain ? PLAIN_DEVICE : output_site(turn)), x,
                    y);
    }
}

/* Reals bound for integers stay in range, and have fractions to lose. */
static specimen *convertible(ferry_type from, ferry_type to, site where) {
    specimen *in = new_input(from, FERRY_SHAPE(601), where, FULL_RANGE);

    if (is_integer(from)) return in;
    fill_values(from, in->model, in->count, UNIT_VALUES);
    for (int64_t i = 0; i < in->count; i++) {
        long double value = 100 * value_of(from, in->model, i);
        set_value(from, in->model, i, is_unsigned(to) ? fabsl(value) : value);
    }
    upload(in);
    return in;
}

CASE(the_value_is_converted_to_the_type_of_the_output) {
    for (int turn = 0; turn < NUMBER_TYPES * NUMBER_TYPES; turn++) {
        ferry_type from = number_types[turn / NUMBER_TYPES];
        ferry_type to = number_types[turn % NUMBER_TYPES];

        if (!sampled(turn, effort == TINY ? 3 : 17) || !device_has(from) || !device_has(to))
            continue;
        begin_trial("conversion");
        specimen *in = convertible(from, to, turn % 4 ? PLAIN_DEVICE : SITE(ON_HOST, REVERSED));
        specimen *out = new_output(to, in->shape, PLAIN_DEVICE);
        OK(ferry_map(q, out->array, "x", FERRY_INPUTS("x", in->array), NULL));
        for (int64_t i = 0; i < out->count; i++)
            set_value(to, out->model, i, value_of(from, in->model, i));
        end_trial();
    }
}

CASE(inputs_of_different_widths_stay_in_step) {
    for (int turn = 0; turn < by_effort(2, 1, 2, 2); turn++) {
        ferry_shape shape = FERRY_SHAPE(2503);
        site where = SITE(ON_DEVICE, turn ? OFFSET : CONTIGUOUS);

        begin_trial("widths");
        specimen *x = new_input(FERRY_F16, shape, where, SMALL_VALUES);
        specimen *y = new_input(FERRY_U8, shape, where, SMALL_VALUES);
        check_saxpy(new_output(FERRY_I64, shape, where), x, y);
    }
}

CASE(the_output_may_be_an_input) {
    for (int turn = 0; turn < SITES; turn += (int)by_effort(1, 8, 2, 1)) {
        ferry_shape shape = FERRY_SHAPE(13, 37);

        begin_trial("in place");
        specimen *x = new_output(FERRY_F32, shape, output_site(turn));
        specimen *y = turn % 4 ? new_input(FERRY_F32, shape, PLAIN_DEVICE, SMALL_VALUES) : x;
        fill_values(x->type, x->model, x->count, SMALL_VALUES);
        upload(x);
        check_saxpy(x, x, y);
    }
}

CASE(views_of_one_array_may_overlap_as_inputs_and_interleave_with_the_output) {
    for (int place = 0; place < PLACES; place++) {
        begin_trial("interleaved");
        specimen *pairs =
            new_input(FERRY_F32, FERRY_SHAPE(601, 2), SITE(place, CONTIGUOUS), SMALL_VALUES);
        ferry_array left = ferry_view_index(pairs->array, 1, 0);
        float *model = pairs->model;

        OK(ferry_map(q, ferry_view_index(pairs->array, 1, 1), "a*x + y",
                     FERRY_INPUTS("a, x, y", 3, left, ferry_view_step(left, 0, -1)), NULL));
        for (int i = 0; i < 601; i++)
            model[2 * i + 1] = 3 * model[2 * i] + model[2 * (600 - i)];
        end_trial();
    }
}

CASE(i_is_the_position_in_c_order_whatever_the_order_in_memory) {
    const ferry_shape shapes[] = {FERRY_SHAPE(19, 41), FERRY_SHAPE(3, 5, 16)};

    for (int turn = 0; turn < by_effort(2 * LAYOUTS, 3, LAYOUTS, 2 * SITES); turn++) {
        begin_trial("position");
        specimen *out = new_output(FERRY_I64, shapes[turn % 2], output_site(turn));
        OK(ferry_map(q, out->array, "i", FERRY_NO_INPUTS, NULL));
        for (int64_t i = 0; i < out->count; i++)
            set_bits(out->type, out->model, i, (uint64_t)i);
        end_trial();
    }
}

CASE(sixteen_inputs_on_eight_axes) {
    static const char names[] = "a, b, c, d, e, f, g, h, j, k, l, m, n, o, p, r";
    static const char sum[] = "a + 2*b + 3*c + 4*d + 5*e + 6*f + 7*g + 8*h + 9*j + 10*k + 11*l + "
                              "12*m + 13*n + 14*o + 15*p + 16*r + 1000*i";
    ferry_shape shape = FERRY_SHAPE(2, 3, 2, 2, 3, 2, 2, 3);
    specimen *in[FERRY_MAX_INPUTS];
    ferry_arg values[FERRY_MAX_INPUTS];

    begin_trial("sixteen inputs");
    for (int k = 0; k < FERRY_MAX_INPUTS; k++) {
        in[k] = new_input(k % 3 ? FERRY_I32 : FERRY_I16, shape, input_site(k), SMALL_VALUES);
        values[k] = ferry_arg_array(&in[k]->array);
    }
    specimen *out = new_output(FERRY_I32, shape, SITE(ON_DEVICE, CROPPED));
    OK(ferry_map(q, out->array, sum, (ferry_inputs){names, values, FERRY_MAX_INPUTS}, NULL));
    for (int64_t i = 0; i < out->count; i++) {
        long double total = 1000.0L * i;
        for (int k = 0; k < FERRY_MAX_INPUTS; k++)
            total += (k + 1) * broadcast_value(in[k], out, i);
        set_value(out->type, out->model, i, total);
    }
    end_trial();
}

CASE(other_numbers_and_lengths_need_no_new_build) {
    long builds = 0;

    for (int a = 1; a < 5; a++) {
        begin_trial("a = %d", a);
        specimen *out = new_output(FERRY_F32, FERRY_SHAPE(256 * a), PLAIN_DEVICE);
        OK(ferry_map(q, out->array, "a", FERRY_INPUTS("a", a + 0.5), NULL));
        for (int64_t i = 0; i < out->count; i++)
            set_value(out->type, out->model, i, a + 0.5);
        end_trial();
        if (a == 1) builds = driver_get("clBuildProgram");
    }
    assert_int_equal(driver_get("clBuildProgram"), builds);
}

CASE(every_extreme_of_the_knobs_is_right) {
    static const int settings[][3] = {
        {1024, 8, 4096}, {1, 1, 1}, {1024, 1, 1}, {1, 8, 4096}, {64, 4, 2}};

    for (int turn = 0; turn < by_effort(2, 0, 2, LENGTH(settings)); turn++) {
        const int *values = settings[turn];
        int64_t length = by_effort(2503, 0, 300007, 5000011);

        set_knobs("map.group = %d\nmap.steps = %d\nmap.rounds = %d", values[0], values[1],
                  values[2]);
        try_saxpy(FERRY_F32, FERRY_SHAPE(length), PLAIN_DEVICE, PLAIN_DEVICE, PLAIN_DEVICE);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(every_size_is_right_to_its_last_element),
        TEST(arrays_may_lie_anywhere),
        TEST(rows_of_every_length_are_right_between_their_gaps),
        TEST(inputs_are_broadcast_to_the_output),
        TEST(the_value_is_converted_to_the_type_of_the_output),
        TEST(inputs_of_different_widths_stay_in_step),
        TEST(the_output_may_be_an_input),
        TEST(views_of_one_array_may_overlap_as_inputs_and_interleave_with_the_output),
        TEST(i_is_the_position_in_c_order_whatever_the_order_in_memory),
        TEST(sixteen_inputs_on_eight_axes),
        TEST(other_numbers_and_lengths_need_no_new_build),
        TEST(every_extreme_of_the_knobs_is_right),
    };
    start_op_tests(argc, argv);
    return end_op_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
