/* The Haar wavelet transform. */
#include "harness.h"

#define FAMILY "haar"
enum { FEWEST_VECTORS = 2, MOST_VECTORS = 8 };

#include "butterfly.h"

static ferry_status transform(request asked, ferry_array out, ferry_array in) {
    return ferry_haar(q, out, in,
                      &FERRY_INIT(ferry_haar_options, .inverse = asked.inverse,
                                  .axes = FERRY_AXIS(asked.axis),
                                  .levels = (uint32_t)asked.levels));
}

static void transform_line(request asked, long double *line, long double *spare, int64_t length,
                           int sign) {
    int levels = levels_of(asked, length);
    long double root = sqrtl(0.5L);

    for (int turn = 0; turn < levels; turn++) {
        int64_t half = length >> (asked.inverse ? levels - turn : turn + 1);

        memcpy(spare, line, (size_t)(2 * half) * sizeof *line);
        for (int64_t i = 0; i < half && !asked.inverse; i++) {
            line[i] = (spare[2 * i] + spare[2 * i + 1]) * root;
            line[half + i] = (spare[2 * i] + sign * spare[2 * i + 1]) * root;
        }
        for (int64_t i = 0; i < half && asked.inverse; i++) {
            line[2 * i] = (spare[i] + spare[half + i]) * root;
            line[2 * i + 1] = (spare[i] + sign * spare[half + i]) * root;
        }
    }
}

/* The sum, the product, and its constant. */
static int roundings(request asked) {
    (void)asked;
    return 3;
}

CASE(any_multiple_takes_fewer_levels) {
    static const int64_t blocks[] = {1, 2, 3, 7, 63, 64, 65, 1000, 4097};
    static const int levels[] = {1, 2, 3, 5, 8, 9, 13};

    if (effort == REDUCED) skip();
    for (int turn = 0; turn < (int)(LENGTH(blocks) * LENGTH(levels)); turn++) {
        request asked = {.axis = 1, .levels = levels[turn % LENGTH(levels)]};
        int64_t length = blocks[turn / LENGTH(levels)] << asked.levels;

        if (length > by_effort(4200, 0, 140000, 1100000)) continue;
        if (effort == TINY && !sampled(turn, 4)) continue;
        for (int side = 0; side < by_effort(1, 0, 2, 2); side++) {
            asked.inverse = direction(turn / 4 + side);
            try_plain(asked, FERRY_SHAPE(turn % 2 || simulated ? 1 : 3, length));
            if (length > by_effort(100, 0, 9000, 70000)) continue;
            try_plain(asked, FERRY_SHAPE(2, length, turn % 3 ? 12 : 36));
            try_in_place(asked, FERRY_SHAPE(3, length), PLAIN_DEVICE);
        }
    }
}

CASE(a_constant_signal_has_no_details) {
    request asked = {.axis = 0};
    specimen *in =
        begin_with(asked, FERRY_SHAPE(by_effort(256, 1024, 1 << 16, 1 << 21)), PLAIN_DEVICE);
    specimen *out = new_output(in->type, in->shape, PLAIN_DEVICE);

    for (int64_t i = 0; i < in->count; i++)
        set_value(in->type, in->model, i, 0.1L);
    upload(in);
    OK(ferry_haar(q, out->array, in->array, NULL));
    for (int64_t i = 1; i < in->count; i++)
        expect_near(out, i, 0, 0);
    end_trial();
}

CASE(one_host_line_may_exceed_the_memory_limit) {
    if (simulated || effort == REDUCED) skip();
    limit_memory("2M");
    try_between(ASK(.axis = 0), FERRY_SHAPE(1 << 20), PLAIN_HOST, PLAIN_HOST);
    try_between(ASK(.axis = 1, .inverse = true, .levels = 3), FERRY_SHAPE(2, 600008), PLAIN_HOST,
                PLAIN_HOST);
    try_in_place(ASK(.axis = 0, .inverse = true), FERRY_SHAPE(1 << 20), PLAIN_HOST);
    if (effort != FULL) return;
    try_between(ASK(.axis = 0, .levels = 7), FERRY_SHAPE(3001 << 7, 3), SITE(ON_HOST, REVERSED),
                SITE(ON_HOST, CROPPED));
    try_between(ASK(.axis = 0, .inverse = true), FERRY_SHAPE(1 << 20), SITE(ON_HOST, OFFSET),
                SITE(ON_HOST, MISALIGNED));
    try_between(ASK(.axis = 0, .levels = 14), FERRY_SHAPE(513 << 14), PLAIN_HOST, PLAIN_HOST);
}

CASE(a_device_line_in_place_says_what_it_needs) {
    if (simulated) skip();
    limit_memory("3M");
    begin_trial("no room for a copy");
    ferry_array line = new_output(FERRY_F32, FERRY_SHAPE(1 << 19), PLAIN_DEVICE)->array;
    FAILS(ferry_haar(q, line, line, NULL), FERRY_ERROR_MEMORY, "a line cannot be split", "needs 2");
    end_trial();
}

CASE(bad_lengths_and_options_are_refused) {
    begin_trial("bad lengths");
    ferry_array table = blank(FERRY_F32, FERRY_SHAPE(7, 1000));

    INVALID(ferry_haar(q, table, table, NULL), "f32[7, 1000]", "axis 1", "a power of two",
            "nearest valid length is 1024", "`levels` up to 3");
    INVALID(transform(ASK(.axis = 1, .levels = 5), table, table), "multiple of 32 for 5 levels",
            "nearest valid length is 992");
    INVALID(transform(ASK(.axis = 0, .levels = 1), table, table), "nearest valid length is 8",
            "no levels");
    INVALID(transform(ASK(.axis = 1, .levels = 12), table, table), "nearest valid length is 4096");
    INVALID(transform(ASK(.axis = 1, .levels = 63), table, table), "`levels` is 63");
    INVALID(ferry_haar(q, table, table, &FERRY_INIT(ferry_haar_options, .inverse = 2)), "inverse");
    INVALID(ferry_haar(q, table, table,
                       &FERRY_INIT(ferry_haar_options, .axes = FERRY_AXIS(0) | FERRY_AXIS(1))),
            "several axes");
    end_trial();
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        SHARED_TESTS,
        TEST(any_multiple_takes_fewer_levels),
        TEST(a_constant_signal_has_no_details),
        TEST(one_host_line_may_exceed_the_memory_limit),
        TEST(a_device_line_in_place_says_what_it_needs),
        TEST(bad_lengths_and_options_are_refused),
    };
    start_op_tests(argc, argv);
    return end_op_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
