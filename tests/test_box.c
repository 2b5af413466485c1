/* ferry_box_blur, against exact sums. */
#include "harness.h"

#include "filters.h"

static const pixel_format rgba = {FERRY_U8, 4, FERRY_U8};
static const pixel_format reals = {FERRY_F32, 3, FERRY_F32};
static const pixel_format deep = {FERRY_U16, 2, FERRY_U16};

CASE(every_format_is_right_at_every_size) {
    const int64_t sides[][2] = {{9, 9}, {4, 6}, {51, 51}};

    for (int turn = 0; turn < by_effort(6, 6, 15, 3 * INPUT_FORMATS); turn++) {
        const int64_t *side = sides[turn % 3];

        check_filter_at_sizes(filter_of(BOX, format_at(turn / 3), side[0], side[1]),
                              by_effort(2, 12, 25, 25));
    }
}

/* Other cases have too few pixels for this on a simulator. */
CASE(an_image_may_take_several_tiles_each_way) {
    filter_case filter = filter_of(BOX, (pixel_format){FERRY_U8, 0, FERRY_U8}, 4, 6);

    filter.height = by_effort(9, 300, 300, 700);
    filter.width = by_effort(140, 3300, 3300, 7000);
    check_filter(filter);
}

CASE(sides_may_have_any_length) {
    const int64_t sides[] = {1, 2, 3, 5, 8, 15, 16, 17, 32, 33, 64, 65, 128, 129, 257, 600, 1025};
    int count = (int)by_effort(7, LENGTH(sides), LENGTH(sides), LENGTH(sides));

    for (int turn = 0; turn < count * count; turn++) {
        filter_case filter = filter_of(BOX, format_at(turn % by_effort(2, 2, 3, 3)),
                                       sides[turn / count], sides[turn % count]);

        if (!sampled(turn, 5)) continue;
        filter.height = by_effort(5, 11, 23, 41);
        filter.options.edge = (uint32_t)(turn + turn / 15) % EDGES;
        check_filter(filter);
    }
}

/* One mean in `area` is a tie, whatever the pixels are. */
CASE(ties_go_to_even) {
    const int64_t sides[][2] = {{2, 1}, {1, 2}, {2, 2}, {2, 3}, {10, 1}, {7, 14}};

    for (int turn = 0; turn < 2 * (int)LENGTH(sides); turn++) {
        filter_case filter =
            filter_of(BOX, turn % 2 ? deep : rgba, sides[turn / 2][0], sides[turn / 2][1]);

        filter.pixels = turn % 4 < 2 ? ANY_PIXELS : FAINT_PIXELS;
        check_filter(filter);
    }
}

/* Around the areas at which a sum outgrows 16, 23, 24, 31 and 32 bits. */
CASE(the_largest_sums_are_exact) {
    const int64_t sides[][2] = {
        {1, 257},   {1, 258},     {257, 256},   {257, 65535},   {258, 65535}, {65535, 65535},
        {258, 1},   {16, 16},     {217, 151},   {128, 256},     {3, 43},      {181, 182},
        {256, 256}, {257, 255},   {258, 256},   {129, 255},     {2901, 2902}, {2902, 2903},
        {65535, 1}, {4104, 4104}, {4105, 4104}, {65534, 65535}, {1, 65535}};
    const pixel_data kinds[] = {BRIGHTEST_PIXELS, STARK_PIXELS, ANY_PIXELS};

    for (int turn = 0; turn < 6 * by_effort(2, 6, 10, LENGTH(sides)); turn++) {
        filter_case filter =
            filter_of(BOX, turn % 2 ? deep : rgba, sides[turn / 6][0], sides[turn / 6][1]);

        if (turn % 3 && effort <= REDUCED) continue;
        filter.height = by_effort(1, 2, 3, 7);
        filter.width = by_effort(2, 3, 6, 18);
        filter.pixels = kinds[turn % 3];
        filter.options.edge = (uint32_t)(turn / 2) % EDGES;
        check_filter(filter);
    }
}

/* The mean of a wrapped image of two pixels lies on a tie, or as near to one as can be. */
CASE(means_beside_a_tie_round_the_right_way) {
    const int64_t sides[][2] = {{217, 151}, {65535, 65535}, {255, 255},
                                {256, 255}, {4095, 4097},   {65534, 65535}};

    for (int turn = 0; turn < by_effort(1, 4, 12, 12); turn++) {
        filter_case filter =
            filter_of(BOX, turn % 2 ? deep : rgba, sides[turn / 2][0], sides[turn / 2][1]);
        int64_t most = turn % 2 ? UINT16_MAX : UINT8_MAX;

        filter.height = filter.width = 2;
        filter.options.edge = FERRY_EDGE_WRAP;
        filter_trial trial = begin_filter(filter);
        for (int64_t i = 0; i < trial.in->count; i++) {
            int64_t pixel = i / filter.format.channels;
            set_value(trial.in->type, trial.in->model, i,
                      most - i % filter.format.channels - (pixel == 1 || pixel == 2));
        }
        upload(trial.in);
        OK(run_filter(&trial));
        end_filter(&trial);
    }
}

/* A running sum would carry them along. The oracle's tolerance counts a box's own pixels alone. */
CASE(nans_and_huge_values_stay_in_their_own_boxes) {
    const int64_t sides[][2] = {{3, 3}, {2, 70}, {9, 9}, {40, 1}, {20, 13}, {150, 2}};

    for (int turn = 0; turn < by_effort(3, 6, 30, 30); turn++) {
        const int64_t *side = sides[turn % (int)LENGTH(sides)];
        filter_case filter = filter_of(BOX, reals, side[0], side[1]);

        filter.height = by_effort(9, 90, 90, 200);
        filter.width = by_effort(19, 200, 200, 500);
        filter.pixels = SPECIAL_PIXELS;
        filter.options.edge = (uint32_t)turn % EDGES;
        if (filter.options.edge == FERRY_EDGE_CONSTANT) filter.options.constant = NAN;
        check_filter(filter);
    }
}

CASE(a_box_of_reals_may_be_far_larger_than_the_image) {
    for (uint32_t edge = 0; edge < EDGES; edge++) {
        int64_t side = by_effort(100, 5000, FERRY_MAX_MASK_SIDE, FERRY_MAX_MASK_SIDE);
        filter_case filter = filter_of(BOX, reals, side - edge % 2, side - edge / 2 % 2);

        filter.height = 3;
        filter.width = 5;
        filter.options.edge = edge;
        check_filter(filter);
    }
}

CASE(rows_need_not_be_aligned) {
    for (int turn = 0; turn < by_effort(2, 1, 3, INPUT_FORMATS); turn++) {
        filter_case filter = filter_of(BOX, format_at(turn), 9, 5);

        filter.in.layout = turn % 3 == 1 ? PITCHED : CROPPED;
        filter.out.layout = turn % 3 == 2 ? PITCHED : CROPPED;
        check_filter_at_sizes(filter, by_effort(2, 12, 12, 25));
    }
}

CASE(random_boxes_are_right_on_random_images) {
    for (int turn = 0; turn < by_effort(0, 10, 40, 150); turn++) {
        pixel_format format = effort == FULL ? format_at(turn % 4) : turn % 4 ? reals : rgba;

        seed_random((uint64_t)turn);
        int64_t width = random_side(2200);
        check_filter_at_random(filter_of(BOX, format, width, random_side(250)));
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(every_format_is_right_at_every_size),
        TEST(an_image_may_take_several_tiles_each_way),
        TEST(sides_may_have_any_length),
        TEST(ties_go_to_even),
        TEST(the_largest_sums_are_exact),
        TEST(means_beside_a_tie_round_the_right_way),
        TEST(nans_and_huge_values_stay_in_their_own_boxes),
        TEST(a_box_of_reals_may_be_far_larger_than_the_image),
        TEST(rows_need_not_be_aligned),
        TEST(random_boxes_are_right_on_random_images),
    };
    start_op_tests(argc, argv);
    return end_op_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
