/* The separable filters and the Gaussian blur, against their definitions and their order of sums.
 */
#include "harness.h"

#include "filters.h"

static const pixel_format reals = {FERRY_F32, 3, FERRY_F32};

CASE(every_format_is_right_at_every_size) {
    for (int turn = 0; turn < by_effort(2, 2, 6, FORMATS); turn++)
        check_filter_at_sizes(filter_of(CORRELATE_SEPARABLE, format_at(turn), 9, 9),
                              turn < INPUT_FORMATS ? by_effort(3, 25, 25, 50) : 5);
}

CASE(sides_may_have_any_length) {
    const int64_t sides[][2] = {{4, 6},  {40, 33}, {1, 1},   {200, 130}, {1, 12},  {12, 1},
                                {3, 3},  {7, 7},   {8, 8},   {16, 17},   {17, 16}, {33, 32},
                                {2, 65}, {64, 3},  {1, 300}, {1100, 2},  {3, 700}, {129, 128}};

    for (int turn = 0; turn < by_effort(3, 6, 12, 2 * LENGTH(sides)); turn++) {
        const int64_t *side = sides[turn % (int)LENGTH(sides)];
        filter_kind kind = turn % 3 ? CORRELATE_SEPARABLE : CONVOLVE_SEPARABLE;

        check_filter_at_sizes(
            filter_of(kind, format_at(effort == FULL ? turn : 1), side[0], side[1]),
            by_effort(1, 5, 10, 10));
    }
}

CASE(a_mask_may_be_far_larger_than_the_image) {
    int64_t side = by_effort(40, 20000, FERRY_MAX_MASK_SIDE, FERRY_MAX_MASK_SIDE);

    for (uint32_t edge = 0; edge < EDGES; edge++) {
        filter_case filter =
            filter_of(CONVOLVE_SEPARABLE, reals, side - edge % 2, side - edge / 2 % 2);

        filter.height = 3;
        filter.width = 4;
        filter.options.edge = edge;
        check_filter(filter);
    }
}

/* The first pass's sums are fractions, or negative, or too large for the result's type. */
CASE(nothing_is_rounded_between_the_passes) {
    for (int turn = 0; turn < 4 * by_effort(1, 1, 3, 4); turn++) {
        int64_t side = turn % 2 ? 130 : 9;
        filter_case filter = filter_of(CORRELATE_SEPARABLE, format_at(turn / 4), side, side);

        filter.weights = HALF_WEIGHTS;
        filter.pixels = turn / 2 % 2 ? FAINT_PIXELS : STARK_PIXELS;
        if (!simulated || side == 9) check_filter(filter);
    }
}

CASE(a_nan_reaches_as_far_as_the_mask_and_no_further) {
    const int64_t sides[][2] = {{9, 9}, {4, 6}, {40, 33}, {200, 1}, {1, 130}};

    for (int turn = 0; turn < by_effort(2, 3, 6, 25); turn++) {
        const int64_t *side = sides[turn % (int)LENGTH(sides)];
        filter_case filter = filter_of(CORRELATE_SEPARABLE, reals, side[0], side[1]);

        filter.height = by_effort(9, 90, 90, 200);
        filter.width = by_effort(19, 200, 200, 500);
        filter.weights = SPARSE_WEIGHTS;
        filter.pixels = SPECIAL_PIXELS;
        filter.options.edge = (uint32_t)(turn + turn / EDGES) % EDGES;
        check_filter(filter);
    }
}

CASE(rows_need_not_be_aligned) {
    for (int turn = 0; turn < by_effort(1, 1, 2, INPUT_FORMATS); turn++) {
        filter_case filter =
            filter_of(CORRELATE_SEPARABLE, format_at(turn), 9, turn % 5 == 1 ? 130 : 9);

        filter.in.layout = turn % 3 == 1 ? PITCHED : CROPPED;
        filter.out.layout = turn % 3 == 2 ? PITCHED : CROPPED;
        check_filter_at_sizes(filter, by_effort(2, 12, 12, 25));
    }
}

CASE(weights_may_lie_anywhere) {
    for (int turn = 0; turn < by_effort(2, 2, 9, SITES); turn++) {
        filter_case filter =
            filter_of(turn % 2 ? CORRELATE_SEPARABLE : CONVOLVE_SEPARABLE, reals, 4, 6);

        filter.height = filter.width = 6;
        filter.mask = input_site(turn);
        if (effort == FULL) filter.mask_type = number_types[turn % NUMBER_TYPES];
        if (device_has(filter.mask_type)) check_filter(filter);
    }
}

/* A radius grows by one where four deviations are a whole number and a half. */
CASE(a_gaussian_reaches_four_deviations) {
    const double sigmas[][2] = {{1, 0.875}, {1.1249, 1}, {25, 16.3}, {0, 1e-300}, {0.1249, 0.125},
                                {0, 2},     {2.5, 0},    {0.5, 0.8}, {1.125, 3},  {5, 7.7}};

    for (int turn = 0; turn < by_effort(2, 4, 6, 2 * LENGTH(sigmas)); turn++) {
        const double *sigma = sigmas[turn % (int)LENGTH(sigmas)];
        filter_case filter = filter_of(GAUSSIAN, format_at(effort == FULL ? turn : 1),
                                       (int64_t)(8 * sigma[0]) + 1, (int64_t)(8 * sigma[1]) + 1);

        filter.sigma_x = sigma[0];
        filter.sigma_y = sigma[1];
        check_filter_at_sizes(filter, by_effort(1, 5, 5, 10));
    }
}

CASE(a_gaussian_leaves_a_flat_image_as_it_is) {
    const double sigmas[] = {1, 30, 8191};

    for (int turn = 0; turn < by_effort(1, 3, 6, 6); turn++) {
        filter_case filter = filter_of(GAUSSIAN, format_at(turn < 3 ? 2 : 0), 1, 1);

        filter.height = filter.width = 3;
        filter.sigma_x = filter.sigma_y = sigmas[turn % 3];
        filter.pixels = BRIGHTEST_PIXELS;
        filter_trial trial = begin_filter(filter);
        OK(run_filter(&trial));
        for (int64_t i = 0; i < trial.in->count; i++)
            expect_near(trial.out[0], i, value_of(trial.in->type, trial.in->model, i), 0);
        end_filter(&trial);
    }
}

/* Other cases have too few pixels for this on a simulator. The second takes two passes. */
CASE(some_windows_meet_no_edge_and_tiles_have_neighbours) {
    const int64_t shapes[][4] = {{3, 3, 34, 2}, {310, 2, 1, 2}, {3, 1, 1, 180}};

    for (size_t turn = 0; turn < LENGTH(shapes); turn++) {
        filter_case filter =
            filter_of(CORRELATE_SEPARABLE, reals, shapes[turn][0], shapes[turn][1]);

        filter.height = shapes[turn][2];
        filter.width = shapes[turn][3];
        filter.options.edge = FERRY_EDGE_CONSTANT;
        check_filter(filter);
    }
}

/* For each number of channels, the last width that one pass takes, and the next. */
CASE(masks_are_right_where_one_pass_becomes_two) {
    const int64_t widths[] = {256, 256, 256, 225};

    for (int turn = 0; turn < by_effort(0, 2, 2, 8); turn++) {
        pixel_format format = format_at(1 + 3 * (turn / 2));
        filter_case filter =
            filter_of(CONVOLVE_SEPARABLE, format, widths[format.channels - 1] + turn % 2, 4);

        filter.height = 18;
        filter.width = filter.mask_width + 50;
        filter.options.edge = (uint32_t)turn % EDGES;
        check_filter(filter);
    }
}

CASE(random_masks_are_right_on_random_images) {
    for (int turn = 0; turn < by_effort(0, 10, 40, 120); turn++) {
        filter_kind kind = turn % 3 ? CORRELATE_SEPARABLE : CONVOLVE_SEPARABLE;

        seed_random((uint64_t)turn);
        int64_t width = random_side(1200);
        check_filter_at_random(
            filter_of(kind, format_at(effort == FULL ? turn % 4 : 1), width, random_side(1200)));
    }
}

CASE(long_sums_do_not_drift) {
    const int64_t sides[][2] = {{257, 3}, {10001, 10001}, {256, 256},
                                {3, 257}, {255, 513},     {65535, 65535}};

    for (int turn = 0; turn < 2 * by_effort(1, 2, LENGTH(sides), LENGTH(sides)); turn++) {
        filter_case filter =
            filter_of(CORRELATE_SEPARABLE, format_at(2), sides[turn / 2][0], sides[turn / 2][1]);

        filter.height = filter.width = 2;
        filter.pixels = turn % 2 ? ANY_PIXELS : BRIGHTEST_PIXELS;
        filter.options.edge = (uint32_t)turn % EDGES;
        check_against_box(filter);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(every_format_is_right_at_every_size),
        TEST(sides_may_have_any_length),
        TEST(a_mask_may_be_far_larger_than_the_image),
        TEST(nothing_is_rounded_between_the_passes),
        TEST(a_nan_reaches_as_far_as_the_mask_and_no_further),
        TEST(rows_need_not_be_aligned),
        TEST(weights_may_lie_anywhere),
        TEST(a_gaussian_reaches_four_deviations),
        TEST(a_gaussian_leaves_a_flat_image_as_it_is),
        TEST(some_windows_meet_no_edge_and_tiles_have_neighbours),
        TEST(masks_are_right_where_one_pass_becomes_two),
        TEST(random_masks_are_right_on_random_images),
        TEST(long_sums_do_not_drift),
    };
    start_op_tests(argc, argv);
    return end_op_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
