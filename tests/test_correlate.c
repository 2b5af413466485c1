/* ferry_correlate and ferry_convolve, against their definitions and their order of sums. */
#include "harness.h"

#include "filters.h"

static const pixel_format rgba = {FERRY_U8, 4, FERRY_U8};
static const pixel_format reals = {FERRY_F32, 3, FERRY_F32};

CASE(every_format_is_right_with_a_small_mask) {
    for (int turn = 0; turn < by_effort(4, 2, 8, FORMATS); turn++)
        check_filter_at_sizes(filter_of(CORRELATE, format_at(turn), 5, 5),
                              turn < INPUT_FORMATS ? by_effort(2, 25, 25, 50) : 5);
}

/* Other cases have too few rows for this on a simulator. */
CASE(some_windows_meet_no_edge) {
    for (int turn = 0; turn < 2; turn++) {
        filter_case filter = filter_of(CORRELATE, reals, 5, turn ? 8 : 5);

        filter.height = turn ? 37 : 15;
        filter.width = turn ? 2 : 11;
        check_filter(filter);
    }
}

CASE(every_format_is_right_with_a_large_mask) {
    for (int turn = 0; turn < by_effort(2, 2, 5, INPUT_FORMATS + 4); turn++)
        check_filter_at_sizes(filter_of(CONVOLVE, format_at(turn), 10, 9),
                              by_effort(2, 15, 25, 25));
}

CASE(small_masks_may_have_any_sides) {
    for (int turn = 0; turn < 49; turn++) {
        filter_kind kind = turn % 2 ? CORRELATE : CONVOLVE;
        pixel_format format = format_at(effort == FULL ? turn : 1);

        if (sampled(turn + 5, 17))
            check_filter_at_sizes(filter_of(kind, format, 1 + turn % 7, 1 + turn / 7),
                                  by_effort(2, 5, 5, 5));
    }
}

CASE(large_masks_may_have_any_sides) {
    const int64_t sides[][2] = {{8, 1},   {1, 8},    {7, 8},   {8, 7},   {15, 16},
                                {17, 17}, {33, 31},  {2, 65},  {64, 3},  {1, 300},
                                {300, 1}, {1100, 2}, {3, 700}, {65, 66}, {130, 129}};

    for (int turn = 0; turn < by_effort(4, 14, LENGTH(sides), LENGTH(sides)); turn++) {
        filter_kind kind = turn % 2 ? CORRELATE : CONVOLVE;

        check_filter_at_sizes(filter_of(kind, format_at(turn % 2), sides[turn][0], sides[turn][1]),
                              by_effort(2, 5, 5, 10));
    }
}

CASE(a_mask_may_be_far_larger_than_the_image) {
    const int64_t sides[][2] = {
        {21, 18}, {FERRY_MAX_MASK_SIDE, 1}, {2, FERRY_MAX_MASK_SIDE}, {4096, 4096}};

    for (int turn = 0; turn < by_effort(2, 2 * EDGES, 3 * EDGES, 3 * EDGES + 1); turn++) {
        filter_case filter = filter_of(turn % 2 ? CORRELATE : CONVOLVE, reals,
                                       sides[turn / EDGES][0], sides[turn / EDGES][1]);

        filter.height = turn < 3 * EDGES ? 3 : 1;
        filter.width = turn < 3 * EDGES ? 4 : 2;
        filter.options.edge = (uint32_t)turn % EDGES;
        check_filter(filter);
    }
}

CASE(integers_tie_to_even_and_saturate) {
    for (int turn = 0; turn < 4 * by_effort(1, 1, 4, 8); turn++) {
        filter_case filter = filter_of(CORRELATE, format_at(turn / 4), turn % 2 ? 10 : 5, 5);

        filter.weights = HALF_WEIGHTS;
        filter.pixels = turn / 2 % 2 ? FAINT_PIXELS : STARK_PIXELS;
        check_filter(filter);
    }
}

CASE(a_zero_weight_ignores_its_pixel_and_nan_gives_the_integer_zero) {
    const int formats[] = {1, 7, 4, 10};

    for (int turn = 0; turn < 10 * by_effort(2, 1, 2, 4); turn++) {
        filter_case filter =
            filter_of(CORRELATE, format_at(formats[turn / 10]), turn % 2 ? 10 : 5, 5);

        filter.weights = turn % 3 == 2 ? REAL_WEIGHTS : SPARSE_WEIGHTS;
        filter.pixels = SPECIAL_PIXELS;
        filter.options.edge = (uint32_t)turn % EDGES;
        if (filter.options.edge == FERRY_EDGE_CONSTANT) filter.options.constant = INFINITY;
        if (!simulated || turn % 10 < 2) check_filter(filter);
    }
}

CASE(weights_may_be_infinite_or_all_zero) {
    const float weights[] = {0, INFINITY, NAN};

    for (int turn = 0; turn < 6; turn++) {
        filter_case filter = filter_of(CORRELATE, turn % 2 ? reals : rgba, turn < 3 ? 5 : 8, 5);

        filter.pixels = turn % 2 ? SPECIAL_PIXELS : FAINT_PIXELS;
        filter_trial trial = begin_filter(filter);
        memset(trial.mask->model, 0, (size_t)trial.mask->count * sizeof(float));
        set_value(FERRY_F32, trial.mask->model, 7, weights[turn % 3]);
        upload(trial.mask);
        OK(run_filter(&trial));
        end_filter(&trial);
    }
}

CASE(rows_need_not_be_aligned) {
    for (int turn = 0; turn < by_effort(1, 1, 3, INPUT_FORMATS); turn++) {
        filter_case filter = filter_of(CORRELATE, format_at(turn), turn % 5 == 1 ? 10 : 5, 5);

        filter.in.layout = turn % 3 == 1 ? PITCHED : CROPPED;
        filter.out.layout = turn % 3 == 2 ? PITCHED : CROPPED;
        check_filter_at_sizes(filter, by_effort(2, 12, 12, 25));
    }
}

CASE(masks_may_have_any_type_and_lie_anywhere) {
    for (int turn = 0; turn < by_effort(PLACES, PLACES, SITES, 2 * SITES); turn++) {
        filter_case filter = filter_of(turn / 2 % 2 ? CORRELATE : CONVOLVE, reals, 5, 5);

        filter.height = filter.width = 4;
        filter.mask = input_site(turn);
        if (effort == FULL) filter.mask_type = number_types[turn % NUMBER_TYPES];
        else if (filter.mask.place == ON_DEVICE) filter.mask_type = FERRY_I16;
        if (device_has(filter.mask_type)) check_filter(filter);
    }
}

CASE(an_f64_mask_on_the_device_is_not_waited_for) {
    if (!device_has(FERRY_F64) || !strcmp(ferry_queue_device(q)->platform, "Oclgrind")) skip();

    ferry_array in = allocate(q, FERRY_PLACE_DEVICE, FERRY_F32, FERRY_SHAPE(4, 4));
    ferry_array out = allocate(q, FERRY_PLACE_DEVICE, FERRY_F32, FERRY_SHAPE(4, 4));
    ferry_array mask = allocate(q, FERRY_PLACE_DEVICE, FERRY_F64, FERRY_SHAPE(1, 1));
    ferry_queue *producer = open_sibling();
    ferry_signal *signal = NULL;
    const double weight = -1e39;
    float results[16] = {0};

    OK(ferry_fill(q, in, 1));
    OK(ferry_fill(q, mask, weight));
    INVALID(ferry_correlate(q, out, in, FERRY_IN(&weight, 1, 1), NULL), "overflows f32");
    OK(ferry_signal_create(producer, &signal));
    OK(ferry_queue_wait_signal(q, signal, 1));
    OK(ferry_correlate(q, out, in, mask, NULL));
    OK(ferry_signal_set(signal, 1));
    OK(ferry_copy(q, FERRY_OUT(results, 4, 4), out));
    for (size_t i = 0; i < LENGTH(results); i++)
        assert_true(results[i] == -INFINITY);

    ferry_signal_release(signal);
    ferry_queue_release(producer);
    ferry_free(&in);
    ferry_free(&out);
    ferry_free(&mask);
}

CASE(the_host_converts_masks_of_every_type) {
    for (int turn = 0; turn < NUMBER_TYPES; turn++) {
        filter_case filter = filter_of(CONVOLVE, reals, 5, 5);

        filter.height = filter.width = 2;
        filter.mask = SITE(ON_HOST, (site_layout)(turn % LAYOUTS));
        filter.mask_type = number_types[turn];
        check_filter(filter);
    }
}

CASE(random_masks_are_right_on_random_images) {
    for (int turn = 0; turn < by_effort(0, 10, 40, 100); turn++) {
        seed_random((uint64_t)turn);
        int64_t sides[] = {7 + random_side(300), 0};

        sides[1] = random_side(20);
        check_filter_at_random(filter_of(turn % 3 ? CORRELATE : CONVOLVE,
                                         turn % 4 < 2 ? rgba : reals, sides[turn % 2],
                                         sides[1 - turn % 2]));
    }
}

/* In one sum of f32, 101 x 101 equal weights on a flat image would be several units out. */
CASE(long_sums_do_not_drift) {
    const int64_t sides[][2] = {{2, 300}, {101, 101}, {3, 20000}, {20000, 3}, {16, 16},
                                {1, 257}, {257, 1},   {3, 128},   {3, 129},   {1000, 999}};

    for (int turn = 0; turn < 2 * by_effort(1, 4, 9, LENGTH(sides)); turn++) {
        filter_case filter =
            filter_of(CORRELATE, format_at(2), sides[turn / 2][0], sides[turn / 2][1]);

        filter.height = filter.width = 2;
        filter.pixels = turn % 2 ? ANY_PIXELS : BRIGHTEST_PIXELS;
        filter.options.edge = (uint32_t)turn % EDGES;
        check_against_box(filter);
    }
}

CASE(a_long_sum_keeps_infinities_and_ignores_what_lies_under_zeros) {
    for (int turn = 0; turn < by_effort(0, 4, 8, 16); turn++) {
        filter_case filter = filter_of(CORRELATE, reals, turn % 2 ? 17 : 2, turn % 2 ? 18 : 260);

        filter.height = 40;
        filter.width = 25;
        filter.weights = SPARSE_WEIGHTS;
        filter.pixels = SPECIAL_PIXELS;
        check_filter(filter);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(every_format_is_right_with_a_small_mask),
        TEST(every_format_is_right_with_a_large_mask),
        TEST(some_windows_meet_no_edge),
        TEST(small_masks_may_have_any_sides),
        TEST(large_masks_may_have_any_sides),
        TEST(a_mask_may_be_far_larger_than_the_image),
        TEST(integers_tie_to_even_and_saturate),
        TEST(a_zero_weight_ignores_its_pixel_and_nan_gives_the_integer_zero),
        TEST(weights_may_be_infinite_or_all_zero),
        TEST(rows_need_not_be_aligned),
        TEST(masks_may_have_any_type_and_lie_anywhere),
        TEST(an_f64_mask_on_the_device_is_not_waited_for),
        TEST(the_host_converts_masks_of_every_type),
        TEST(random_masks_are_right_on_random_images),
        TEST(long_sums_do_not_drift),
        TEST(a_long_sum_keeps_infinities_and_ignores_what_lies_under_zeros),
    };
    start_op_tests(argc, argv);
    return end_op_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
