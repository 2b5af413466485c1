/* Running sums. */
#include "harness.h"
#include "oracles.h"

typedef struct request {
    ferry_type type;
    ferry_type result; /* 0 for the same */
    data_kind data;
    unsigned axes;
    bool exclusive;
} request;

#define OF_U32(...) ((request){.type = FERRY_U32, .data = FULL_RANGE, __VA_ARGS__})
#define OF_F32(...) ((request){.type = FERRY_F32, .data = SMALL_VALUES, __VA_ARGS__})

static void try_scan(request asked, ferry_shape shape, site from, site to) {
    if (!device_has(asked.type) || !device_has(asked.result)) return;
    begin_trial("%s scan along 0x%x", asked.exclusive ? "exclusive" : "inclusive", asked.axes);
    specimen *in = new_input(asked.type, shape, from, asked.data);
    specimen *out = new_output(asked.result ? asked.result : asked.type, shape, to);
    check_scan(out, in, asked.axes, asked.exclusive);
    end_trial();
}

CASE(every_size_is_right_to_its_last_element) {
    size_list sizes = sizes_up_to(by_effort(3100, 70000, 300000, 5000000));

    for (int turn = 0; turn < sizes.count; turn++) {
        ferry_shape shape = FERRY_SHAPE(sizes.at[turn]);
        site odd = SITE(turn % 3, OFFSET);

        try_scan(OF_U32(.exclusive = turn % 2), shape, PLAIN_DEVICE, PLAIN_DEVICE);
        if (effort >= USUAL || turn % 4 == 0)
            try_scan(OF_F32(.exclusive = turn % 5 < 2), shape, turn % 2 ? odd : PLAIN_DEVICE,
                     turn % 4 < 2 ? PLAIN_DEVICE : odd);
    }
}

static bool holds(ferry_type wide, ferry_type narrow) {
    size_t room = ferry_type_size(wide);
    size_t size = ferry_type_size(narrow);

    if (wide == narrow || wide == FERRY_F64) return true;
    if (is_real(narrow)) return is_real(wide) && room > size;
    return room > size && !(is_unsigned(wide) && is_signed(narrow));
}

CASE(the_output_is_of_any_type_that_holds_the_input) {
    int64_t accepted = 0;

    for (int turn = 0; turn < NUMBER_TYPES * NUMBER_TYPES; turn++) {
        request asked = {.type = number_types[turn / NUMBER_TYPES],
                         .result = number_types[turn % NUMBER_TYPES],
                         .exclusive = turn % 2};

        if (!device_has(asked.type) || !device_has(asked.result)) continue;
        asked.data = is_integer(asked.result) ? FULL_RANGE : UNIT_VALUES;
        if (!holds(asked.result, asked.type)) {
            begin_trial("too narrow");
            ferry_array in = new_input(asked.type, FERRY_SHAPE(3), PLAIN_HOST, ANY_BITS)->array;
            ferry_array out = new_output(asked.result, FERRY_SHAPE(3), PLAIN_HOST)->array;
            INVALID(ferry_scan(q, out, in, NULL), "`out`", ferry_type_name(asked.result));
            end_trial();
        } else if (sampled(accepted++, effort == TINY ? 2 : 9)) {
            try_scan(asked, FERRY_SHAPE(by_effort(1259, 40009, 40009, 100003)), PLAIN_DEVICE,
                     PLAIN_DEVICE);
            if (effort == FULL || effort == TINY) {
                asked.axes = 1 + (unsigned)accepted % 3 % 2;
                try_scan(asked, FERRY_SHAPE(19, 41), PLAIN_DEVICE, PLAIN_DEVICE);
            }
        }
    }
}

CASE(arrays_may_lie_anywhere) {
    for (int turn = 0; turn < SITES * by_effort(1, 1, 1, 4); turn++) {
        if (effort == REDUCED && turn % 7) continue;
        try_scan(OF_U32(.axes = (unsigned)turn % 4 % 3, .exclusive = turn % 7 < 3),
                 FERRY_SHAPE(19, 41), input_site(turn), output_site(turn));
    }
}

CASE(without_an_axis_the_output_may_be_flat) {
    for (int turn = 0; turn < by_effort(LAYOUTS, 2, LAYOUTS, SITES); turn++) {
        begin_trial("flat");
        specimen *in = new_input(FERRY_U32, FERRY_SHAPE(3, 5, 41), input_site(turn), FULL_RANGE);
        check_scan(new_output(FERRY_U32, FERRY_SHAPE(in->count), output_site(turn)), in, 0, false);
        end_trial();
    }
}

CASE(tall_wide_and_tiny_axes) {
    static const int64_t others[] = {1, 2, 3, 4, 17, 64, 260};
    size_list sizes = sizes_up_to(by_effort(520, 4100, 20000, 70000));

    for (int turn = 0; turn < sizes.count * (int)LENGTH(others); turn++) {
        int64_t length = sizes.at[turn / LENGTH(others)];
        int64_t other = others[turn % LENGTH(others)];

        if (!sampled(turn, effort == TINY ? 9 : 2)) continue;
        if (length * other > by_effort(2000, 70000, 150000, 1500000)) continue;
        for (unsigned axes = 1; axes <= 2; axes++) {
            request asked = OF_U32(.axes = axes, .exclusive = turn % 5 < 2);
            try_scan(asked, FERRY_SHAPE(length, other), PLAIN_DEVICE, PLAIN_DEVICE);
            try_scan(asked, FERRY_SHAPE(other, length), PLAIN_DEVICE, PLAIN_DEVICE);
        }
    }
}

CASE(any_axis_of_eight_and_none_at_all) {
    for (int axis = 0; axis < FERRY_MAX_DIMS; axis += (int)by_effort(1, 5, 1, 1)) {
        try_scan(OF_U32(.axes = 1u << axis, .exclusive = axis % 2),
                 FERRY_SHAPE(2, 3, 2, 1, 3, 2, 2, 3),
                 SITE(ON_DEVICE, axis % 3 ? CONTIGUOUS : FORTRAN), PLAIN_DEVICE);
    }
    try_scan(OF_U32(), (ferry_shape){0}, PLAIN_HOST, PLAIN_DEVICE);
}

CASE(the_output_may_be_the_input) {
    for (int turn = 0; turn < SITES; turn += (int)by_effort(4, 8, 1, 1)) {
        int64_t width = turn % 2 ? 41 : by_effort(101, 2503, 2503, 40009);

        begin_trial("in place");
        specimen *both = new_output(FERRY_U32, FERRY_SHAPE(19, width), output_site(turn));
        fill_values(both->type, both->model, both->count, FULL_RANGE);
        upload(both);
        check_scan(both, both, (unsigned)turn % 7 % 3, turn % 4 < 2);
        end_trial();
    }
}

/* An exclusive sum that is made by subtracting the element again gets these wrong. */
CASE(nan_infinity_and_huge_values_reach_only_the_sums_after_them) {
    static const float planted[] = {NAN, INFINITY, 1e30f};
    int64_t length = by_effort(601, 40009, 40009, 1000003);

    for (int turn = 0; turn < by_effort(6, 6, 18, 36); turn++) {
        begin_trial("%g", planted[turn % 3]);
        specimen *in = new_input(FERRY_F32, FERRY_SHAPE(length), PLAIN_DEVICE, SMALL_VALUES);
        set_value(FERRY_F32, in->model, random_below(length), planted[turn % 3]);
        upload(in);
        check_scan(new_output(FERRY_F32, in->shape, PLAIN_DEVICE), in, 0, turn % 2);
        end_trial();
    }
}

CASE(real_sums_have_the_same_bits_on_every_run) {
    ferry_shape shape = FERRY_SHAPE(by_effort(19, 211, 601, 1259), by_effort(41, 601, 601, 2503));

    for (unsigned turn = 0; turn < by_effort(1, 2, 4, 6); turn++) {
        unsigned axes = turn / 2;
        ferry_scan_options options = FERRY_INIT(ferry_scan_options, .axes = axes_option(axes));

        begin_trial("repeats along 0x%x", axes);
        specimen *in =
            new_input(FERRY_F32, shape, turn % 2 ? PLAIN_HOST : PLAIN_DEVICE, UNIT_VALUES);
        specimen *first = new_output(FERRY_F32, shape, PLAIN_DEVICE);
        specimen *again = new_output(FERRY_F32, shape, PLAIN_DEVICE);
        check_scan(first, in, axes, false);
        for (int run = 0; run < by_effort(1, 3, 5, 20); run++) {
            OK(ferry_zero(q, again->array));
            OK(ferry_scan(q, again->array, in->array, &options));
            memcpy(again->model, first->found, (size_t)first->count * sizeof(float));
            expect_model(again);
        }
        end_trial();
    }
}

CASE(every_extreme_of_the_knobs_is_right) {
    static const int settings[][3] = {{1024, 32, 1024}, {1, 1, 1},   {1024, 1, 1},
                                      {1024, 32, 1},    {64, 24, 4}, {128, 12, 16}};

    for (int turn = 0; turn < by_effort(2, 0, 2, LENGTH(settings)); turn++) {
        const int *values = settings[turn];
        int64_t length = by_effort(2503, 0, 300007, 5000011);

        set_knobs("scan.group = %d\nscan.steps = %d\nscan.rounds = %d\nscan.chain = "
                  "%d\nscan.pause_ns = %d",
                  values[0], values[1], values[2], turn % 4 == 3 ? 1 : 2, turn % 2 ? 1 : 4000);
        try_scan(OF_U32(), FERRY_SHAPE(length), PLAIN_DEVICE, PLAIN_DEVICE);
        if (effort != FULL) continue;
        try_scan(OF_U32(.result = FERRY_U64, .axes = 2), FERRY_SHAPE(5, 100003), PLAIN_DEVICE,
                 PLAIN_DEVICE);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(every_size_is_right_to_its_last_element),
        TEST(the_output_is_of_any_type_that_holds_the_input),
        TEST(arrays_may_lie_anywhere),
        TEST(without_an_axis_the_output_may_be_flat),
        TEST(tall_wide_and_tiny_axes),
        TEST(any_axis_of_eight_and_none_at_all),
        TEST(the_output_may_be_the_input),
        TEST(nan_infinity_and_huge_values_reach_only_the_sums_after_them),
        TEST(real_sums_have_the_same_bits_on_every_run),
        TEST(every_extreme_of_the_knobs_is_right),
    };
    start_op_tests(argc, argv);
    return end_op_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
