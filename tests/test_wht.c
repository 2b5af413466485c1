/* The Walsh-Hadamard transform. */
#include "harness.h"

#define FAMILY "wht"
enum { FEWEST_VECTORS = 4, MOST_VECTORS = 16 };

#include "butterfly.h"

static ferry_status transform(request asked, ferry_array out, ferry_array in) {
    return ferry_wht(
        q, out, in,
        &FERRY_INIT(ferry_wht_options, .inverse = asked.inverse, .axes = FERRY_AXIS(asked.axis)));
}

/* The same step each time, from neighbours to halves, leaves the natural order. */
static void transform_line(request asked, long double *line, long double *spare, int64_t length,
                           int sign) {
    long double scale = asked.inverse ? 0.5L : 1;

    for (int level = 0; level < levels_of(asked, length); level++) {
        memcpy(spare, line, (size_t)length * sizeof *line);
        for (int64_t i = 0; i < length / 2; i++) {
            line[i] = (spare[2 * i] + spare[2 * i + 1]) * scale;
            line[length / 2 + i] = (spare[2 * i] + sign * spare[2 * i + 1]) * scale;
        }
    }
}

/* Small whole numbers give exact results. */
static int roundings(request asked) {
    return asked.data != SMALL_VALUES;
}

CASE(the_identity_gives_sylvesters_matrix) {
    int64_t side = by_effort(32, 64, 256, 1024);

    begin_trial("the identity");
    specimen *in = new_output(FERRY_F32, FERRY_SHAPE(side, side), PLAIN_DEVICE);
    specimen *out = new_output(FERRY_F32, in->shape, PLAIN_DEVICE);
    for (int64_t i = 0; i < in->count; i++) {
        set_value(FERRY_F32, in->model, i, i / side == i % side);
        set_value(FERRY_F32, out->model, i, __builtin_parityll(i / side & i % side) ? -1 : 1);
    }
    upload(in);
    OK(ferry_wht(q, out->array, in->array, NULL));
    end_trial();
}

/* The bound on rounding is too wide there to show one lost term. */
CASE(long_lines_of_whole_numbers_are_exact) {
    request asked = {.data = SMALL_VALUES, .axis = 1};

    if (simulated) skip();
    try_plain(asked, FERRY_SHAPE(1, INT64_C(1) << by_effort(0, 18, 20, 24)));
    asked.inverse = true;
    try_plain(asked, FERRY_SHAPE(3, 1 << 14, 12));
    if (effort == FULL)
        try_between(asked, FERRY_SHAPE(3, 1 << 19), SITE(ON_DEVICE, CROPPED),
                    SITE(ON_DEVICE, PITCHED));
}

CASE(one_line_past_the_memory_limit_says_what_it_needs) {
    if (simulated) skip();
    limit_memory("2M");
    begin_trial("too long");
    ferry_array line =
        new_output(FERRY_F32, FERRY_SHAPE(1 << 20), SITE(ON_HOST, MISALIGNED))->array;
    FAILS(ferry_wht(q, line, line, NULL), FERRY_ERROR_MEMORY, "a line cannot be split", "needs 4");
    end_trial();
}

CASE(bad_lengths_and_options_are_refused) {
    begin_trial("bad lengths");
    ferry_array table = blank(FERRY_F32, FERRY_SHAPE(65, 1000));

    INVALID(ferry_wht(q, table, table, NULL), "f32[65, 1000]", "axis 1", "a power of two",
            "nearest valid length is 1024");
    INVALID(transform(ASK(.axis = 0), table, table), "axis 0", "nearest valid length is 64");
    INVALID(ferry_wht(q, table, table, &FERRY_INIT(ferry_wht_options, .inverse = 2)), "inverse");
    INVALID(ferry_wht(q, table, table, &FERRY_INIT(ferry_wht_options, .reserved = 1)), "reserved");
    end_trial();
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        SHARED_TESTS,
        TEST(the_identity_gives_sylvesters_matrix),
        TEST(long_lines_of_whole_numbers_are_exact),
        TEST(one_line_past_the_memory_limit_says_what_it_needs),
        TEST(bad_lengths_and_options_are_refused),
    };
    start_op_tests(argc, argv);
    return end_op_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
