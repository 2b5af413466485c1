/* ferry_sobel and ferry_sobel_gradients, against correlating with Sobel's masks. */
#include "harness.h"

#include "filters.h"

static const pixel_format reals = {FERRY_F32, 3, FERRY_F32};

CASE(magnitudes_are_right_in_every_format) {
    for (int turn = 0; turn < by_effort(5, 2, 6, FORMATS); turn++) {
        filter_case filter = filter_of(SOBEL, format_at(turn), 3, 3);

        check_filter_at_sizes(filter, turn < INPUT_FORMATS ? by_effort(3, 25, 25, 50) : 5);
        filter.height += 3;
        filter.pixels = FAINT_PIXELS;
        check_filter(filter);
        filter.pixels = STARK_PIXELS;
        check_filter(filter);
    }
}

CASE(gradients_are_right_with_and_without_their_magnitude) {
    for (int turn = 0; turn < by_effort(4, 2, 4, 2 * INPUT_FORMATS); turn++) {
        filter_kind kind = (turn + turn / INPUT_FORMATS) % 2 ? GRADIENTS : GRADIENTS_AND_MAGNITUDE;
        filter_case filter = filter_of(kind, format_at(turn), 3, 3);

        if (turn % 5 == 2) filter.format.result_type = FERRY_F32;
        check_filter_at_sizes(filter, by_effort(2, 12, 12, 25));
        filter.pixels = STARK_PIXELS;
        check_filter(filter);
    }
}

CASE(a_magnitude_neither_overflows_nor_vanishes) {
    const double scales[] = {1e30, 1e-30, 1e37, 1e19, 1e-19, 1e-22};

    for (size_t turn = 0; turn < LENGTH(scales); turn++) {
        filter_case filter = filter_of(SOBEL, reals, 3, 3);

        filter.scale = scales[turn];
        check_filter(filter);
        filter.pixels = STARK_PIXELS;
        check_filter(filter);
    }
}

/* The masks' zeros ignore their pixels, and hypot(inf, NaN) is inf. */
CASE(nans_and_infinities_spread_as_the_masks_say) {
    const int formats[] = {1, 7, 4, 10};

    for (int turn = 0; turn < 2 * by_effort(2, 1, 2, 4); turn++) {
        filter_kind kind = turn % 2 ? GRADIENTS : SOBEL;
        filter_case filter = filter_of(kind, format_at(formats[turn / 2]), 3, 3);

        filter.pixels = SPECIAL_PIXELS;
        check_filter_at_sizes(filter, by_effort(1, 5, 5, 10));
    }
}

CASE(rows_need_not_be_aligned) {
    for (int turn = 0; turn < by_effort(2, 1, 2, INPUT_FORMATS); turn++) {
        filter_case filter =
            filter_of(turn % 5 == 1 ? GRADIENTS_AND_MAGNITUDE : SOBEL, format_at(turn), 3, 3);

        filter.in.layout = turn % 3 == 1 ? PITCHED : CROPPED;
        filter.out.layout = turn % 3 == 2 ? PITCHED : CROPPED;
        check_filter_at_sizes(filter, by_effort(2, 12, 12, 25));
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(magnitudes_are_right_in_every_format),
        TEST(gradients_are_right_with_and_without_their_magnitude),
        TEST(a_magnitude_neither_overflows_nor_vanishes),
        TEST(nans_and_infinities_spread_as_the_masks_say),
        TEST(rows_need_not_be_aligned),
    };
    start_op_tests(argc, argv);
    return end_op_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
