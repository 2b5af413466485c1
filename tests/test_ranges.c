/* Ranges, work-groups and local memory. */
#include "support.h"

#define REPORT                                                                                     \
    "kernel void report(global long *out) {\n"                                                     \
    "#define LAST(d) (get_global_id(d) == get_global_offset(d) + get_global_size(d) - 1)\n"        \
    "#define TELL(d) out[d] = get_global_id(d), out[3 + d] = get_local_size(d)\n"                  \
    "    if (LAST(0) && LAST(1) && LAST(2)) TELL(0), TELL(1), TELL(2);"                            \
    "}"

/* The last work-item's ids, then the local size. */
static int64_t seen[6];

static ferry_status report(ferry_kernel *kernel, ferry_range range) {
    memset(seen, -1, sizeof seen);
    return ferry_run(q, kernel, range, FERRY_INOUT(seen, 6));
}

#define SAW(...)                                                                                   \
    assert_memory_equal(seen, ((int64_t[]){__VA_ARGS__}), sizeof((int64_t[]){__VA_ARGS__}))

CASE(ranges_run_as_given) {
    ferry_kernel *k = compile(REPORT);

    OK(report(k, FERRY_RANGE(97)));
    SAW(96, 0, 0);
    OK(report(k, ferry_range_offset(ferry_range_local(FERRY_RANGE(8, 6, 4), FERRY_RANGE(4, 3, 2)),
                                    FERRY_RANGE(100, 20, 3))));
    SAW(107, 25, 6, 4, 3, 2);
    OK(report(k, FERRY_RANGE(5, 0)));
    SAW(-1, -1, -1);
    OK(report(k, ferry_range_round_up(ferry_range_local(FERRY_RANGE(10, 7), FERRY_RANGE(4, 4)))));
    SAW(11, 7, 0, 4, 4, 1);

    OK(report(k, ferry_range_round_up(FERRY_RANGE(1009))));
    assert_true(seen[3] >= 32 && (seen[0] + 1) % seen[3] == 0);
    assert_in_range(seen[0] + 1, 1009, 1008 + seen[3]);
    ferry_kernel_release(k);
}

CASE(bad_ranges_are_explained) {
    ferry_kernel *k = compile(REPORT);
    int64_t most = (int64_t)ferry_queue_device(q)->max_group_size;
    char limit[64];

    INVALID(report(k, ferry_range_local(FERRY_RANGE(100), FERRY_RANGE(24))), "local size 24",
            "range 100", "nearest that fits is 25", "ferry_range_round_up");
    INVALID(report(k, ferry_range_local(FERRY_RANGE(30, 32), FERRY_RANGE(7, 8))), "fits is 6 x 8");
    snprintf(limit, sizeof limit, "at most %lld", (long long)most);
    INVALID(report(k, ferry_range_local(FERRY_RANGE(most, 2), FERRY_RANGE(most, 2))), limit,
            "nearest");
    INVALID(report(k, ferry_range_local(FERRY_RANGE(1 << 20), FERRY_RANGE(1 << 20))), "limit",
            "nearest");
    INVALID(report(k, ferry_range_local(FERRY_RANGE(8, 8), FERRY_RANGE(8))), "2 dimensions");
    INVALID(report(k, ferry_range_offset(FERRY_RANGE(8), FERRY_RANGE(1, 1))), "its offset 2");
    INVALID(report(k, ferry_range_local(FERRY_RANGE(8), FERRY_RANGE(0))), "the least is 1");
    INVALID(report(k, FERRY_RANGE(1, 2, 3, 4)), "4 dimensions");
    INVALID(report(k, FERRY_RANGE(-1)), "negative");
    INVALID(report(k, FERRY_RANGE(INT64_MAX, 4)), "too large");
    SAW(-1);
    ferry_kernel_release(k);
}

CASE(the_largest_group_runs) {
    ferry_kernel *k = compile(REPORT);
    ferry_kernel_limits limits = FERRY_INIT(ferry_kernel_limits);
    int64_t most = (int64_t)ferry_queue_device(q)->max_group_size;

    OK(ferry_kernel_describe(q, k, &limits));
    assert_in_range(limits.max_group_size, 1, most);
    OK(report(k, ferry_range_local(FERRY_RANGE(most), FERRY_RANGE(most))));
    SAW(most - 1, 0, 0, most);
    ferry_kernel_release(k);
}

CASE(a_required_size_is_honoured) {
    ferry_kernel *k = compile("__attribute__((reqd_work_group_size(8, 2, 1))) " REPORT);

    assert_int_equal(ferry_kernel_signature(k)->required_local_size[1], 2);
    OK(report(k, FERRY_RANGE(16, 4)));
    SAW(15, 3, 0, 8, 2, 1);
    OK(report(k, ferry_range_round_up(FERRY_RANGE(9, 3))));
    SAW(15, 3, 0, 8, 2, 1);
    INVALID(report(k, FERRY_RANGE(9, 4)), "reqd_work_group_size 8 x 2", "9 x 4");
    INVALID(report(k, ferry_range_local(FERRY_RANGE(16, 4), FERRY_RANGE(4, 4))), "4 x 4", "8 x 2");
    INVALID(report(k, FERRY_RANGE(16)), "8 x 2 x 1", "1 dimensions");
    ferry_kernel_release(k);
}

CASE(local_memory_is_counted_in_elements) {
    ferry_kernel *k = compile("kernel void mirror(global int *x, local int4 *tile) {"
                              "    local int extra[256];"
                              "    size_t i = get_local_id(0);"
                              "    tile[i] = x[i]; extra[i] = 100;"
                              "    barrier(CLK_LOCAL_MEM_FENCE);"
                              "    x[i] = tile[7 - i].w + extra[7 - i];"
                              "}");
    ferry_kernel_limits limits = FERRY_INIT(ferry_kernel_limits);
    ferry_range group = ferry_range_local(FERRY_RANGE(8), FERRY_RANGE(8));
    int64_t all = (int64_t)ferry_queue_device(q)->local_memory / 16;
    int x[8] = {0, 1, 2, 3, 4, 5, 6, 7};

    OK(ferry_kernel_describe(q, k, &limits));
    assert_in_range(limits.local_memory, 1024, 1100);
    INVALID(ferry_run(q, k, group, FERRY_INOUT(x, 8), FERRY_LOCAL(all)), "local memory",
            "declared");
    INVALID(ferry_run(q, k, group, FERRY_INOUT(x, 8), FERRY_LOCAL(-1)), "*tile", "-1 elements");
    INVALID(ferry_run(q, k, group, FERRY_INOUT(x, 8), FERRY_NULL), "*tile", "FERRY_LOCAL");
    OK(ferry_run(q, k, group, FERRY_INOUT(x, 8), FERRY_LOCAL(8)));
    assert_memory_equal(x, ((int[]){107, 106, 105, 104, 103, 102, 101, 100}), sizeof x);
    ferry_kernel_release(k);
}

/* Either the ids are right, or the call is refused. */
CASE(ids_never_wrap) {
    ferry_kernel *k = compile(REPORT);

    for (int bits = 30; bits < 34; bits++) {
        int64_t offset = INT64_C(1) << bits;
        ferry_status status = report(k, ferry_range_offset(FERRY_RANGE(64), FERRY_RANGE(offset)));
        if (status && bits > 30) FAILS(status, FERRY_ERROR_UNSUPPORTED, "2^31");
        else SAW(offset + 63);
    }
    ferry_kernel_release(k);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(ranges_run_as_given),
        TEST(bad_ranges_are_explained),
        TEST(the_largest_group_runs),
        TEST(a_required_size_is_honoured),
        TEST(local_memory_is_counted_in_elements),
        TEST(ids_never_wrap),
    };
    start_tests(argc, argv, false);
    return end_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
