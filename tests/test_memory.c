/* Allocation and the pool, under FERRY_MEMORY_LIMIT=64M. */
#include "support.h"

static ferry_array device_bytes(int64_t size) {
    return allocate(q, FERRY_PLACE_DEVICE, FERRY_U8, FERRY_SHAPE(size));
}

static ferry_array device_ints(ferry_queue *queue) {
    return allocate(queue, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(1000));
}

CASE(the_pool_reuses_reports_and_trims) {
    ferry_array a = device_bytes(3 * MIB);
    ferry_array pinned = allocate(q, FERRY_PLACE_PINNED, FERRY_F32, FERRY_SHAPE(MIB));
    ferry_memory_usage before = memory_usage(q);

    assert_int_equal(before.device_in_use, 3 * MIB);
    assert_int_equal(before.pinned_in_use, 4 * MIB);
    assert_int_equal(before.device_limit, 64 * MIB);
    for (int i = 0; i < 20; i++) {
        OK(ferry_zero(q, a));
        OK(ferry_free(&a));
        a = device_bytes(3 * MIB);
    }
    OK(ferry_free(&a));
    OK(ferry_free(&pinned));

    ferry_memory_usage after = memory_usage(q);
    assert_int_equal(after.driver_allocations, before.driver_allocations);
    assert_int_equal(after.device_in_use, 0);
    assert_int_equal(after.device_peak, 3 * MIB);
    assert_int_equal(after.device_cached, 3 * MIB);
    assert_int_equal(after.pinned_cached, 4 * MIB);
    OK(ferry_memory_trim(q));
    assert_int_equal(memory_usage(q).device_cached + memory_usage(q).pinned_cached, 0);
}

CASE(the_limit_holds_and_says_its_numbers) {
    ferry_alloc_options pinned = FERRY_INIT(ferry_alloc_options, .place = FERRY_PLACE_PINNED);
    ferry_array a = device_bytes(33 * MIB);
    ferry_array b = a;

    FAILS(ferry_alloc(q, FERRY_U8, FERRY_SHAPE(32 * MIB), NULL, &b), FERRY_ERROR_MEMORY,
          "32 MiB was asked for", "33 MiB is in use", "64 MiB is allowed", "FERRY_MEMORY_LIMIT");
    assert_memory_equal(&b, &(ferry_array){0}, sizeof b);
    FAILS(ferry_alloc(q, FERRY_U8, FERRY_SHAPE(65 * MIB), &pinned, &b), FERRY_ERROR_MEMORY,
          "pinned");

    b = device_bytes(31 * MIB);
    OK(ferry_zero(q, b));
    OK(ferry_free(&a));
    OK(ferry_free(&b));
    a = device_bytes(64 * MIB);
    assert_int_equal(memory_usage(q).device_cached, 0);
    OK(ferry_free(&a));
}

CASE(copies_work_with_the_pool_nearly_full) {
    enum { COLUMNS = 1024, ROWS = 63 * 256 };
    ferry_array d = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(ROWS, COLUMNS));
    ferry_array half = ferry_view_slice(d, 1, 0, COLUMNS / 2);
    int *host = calloc((size_t)ROWS * COLUMNS / 2, sizeof *host);

    OK(ferry_fill(q, d, 4));
    OK(ferry_fill(q, ferry_view_index(d, 0, ROWS - 2), 6));
    OK(ferry_copy(q, ferry_view_slice(d, 0, 1, ROWS), ferry_view_slice(d, 0, 0, ROWS - 1)));
    OK(ferry_copy(q, FERRY_OUT(host, ROWS, COLUMNS / 2), half));
    for (int64_t i = 0; i < (int64_t)ROWS * COLUMNS / 2; i++)
        assert_int_equal(host[i], i / (COLUMNS / 2) == ROWS - 1 ? 6 : 4);
    free(host);
    OK(ferry_free(&d));
}

CASE(freed_arrays_are_refused_though_their_memory_is_reused) {
    ferry_kernel *touch = compile("kernel void touch(global int *x) { x[0] = 1; }");
    ferry_array a = device_ints(q);
    ferry_array copy = a;
    ferry_array view = ferry_view_slice(a, 0, 0, 1000);

    INVALID(ferry_free(&view), "view");
    INVALID(ferry_free((ferry_array[]){FERRY_HOST((int[1]){0}, 1)}), "wrapped");
    OK(ferry_free(&a));
    OK(ferry_free(&a));
    OK(ferry_free(NULL));

    ferry_array tenant = device_ints(q);
    OK(ferry_fill(q, tenant, 5));
    INVALID(ferry_zero(q, copy), "was freed");
    INVALID(ferry_array_check(view), "was freed");
    INVALID(ferry_run(q, touch, FERRY_RANGE(1), copy), "global int *x", "was freed");
    INVALID(ferry_free(&copy), "already freed");
    expect_all(q, tenant, 5);
    OK(ferry_free(&tenant));
    ferry_kernel_release(touch);
}

/* The slow kernel would overwrite the fill if the memory were handed over too early. */
CASE(queued_work_keeps_its_memory_from_other_queues) {
    ferry_queue *other = open_sibling();

    for (int same_queue = 0; same_queue < 2; same_queue++) {
        OK(ferry_memory_trim(q));
        ferry_array a = device_ints(q);
        set_slowly(q, a, 1);
        OK(ferry_free(&a));

        ferry_array b = device_ints(same_queue ? q : other);
        OK(ferry_fill(other, b, 2));
        OK(ferry_finish(other));
        OK(ferry_finish(q));
        expect_all(other, b, 2);
        OK(ferry_free(&b));
    }
    ferry_queue_release(other);
}

CASE(queued_work_keeps_pinned_memory_from_the_host) {
    ferry_array d = device_ints(q);
    ferry_array pinned = allocate(q, FERRY_PLACE_PINNED, FERRY_I32, FERRY_SHAPE(1000));

    OK(ferry_fill(q, pinned, 3));
    set_slowly(q, d, 1);
    OK(ferry_copy(q, d, pinned));
    OK(ferry_free(&pinned));

    pinned = allocate(q, FERRY_PLACE_PINNED, FERRY_I32, FERRY_SHAPE(1000));
    memset(pinned.data, 0, 4000);
    expect_all(q, d, 3);
    OK(ferry_free(&pinned));
    OK(ferry_free(&d));
}

CASE(empty_arrays_work_everywhere) {
    ferry_kernel *is_null = compile("kernel void is_null(global float *x, global int *out) {"
                                    "    *out = x == 0;"
                                    "}");

    for (ferry_place place = FERRY_PLACE_PINNED; place <= FERRY_PLACE_DEVICE; place++) {
        ferry_array empty = allocate(q, place, FERRY_F32, FERRY_SHAPE(3, 0));
        ferry_array host = FERRY_HOST((float *)NULL, 3, 0);
        int answer = 0;

        OK(ferry_copy(q, empty, host));
        OK(ferry_copy(q, host, ferry_view_step(empty, 0, -1)));
        OK(ferry_fill(q, empty, 1));
        OK(ferry_zero(q, ferry_view_index(empty, 0, 2)));
        OK(ferry_run(q, is_null, FERRY_RANGE(0), host, FERRY_INOUT(&answer, 1)));
        assert_int_equal(answer, 0);
        OK(ferry_run(q, is_null, FERRY_RANGE(1), empty, FERRY_INOUT(&answer, 1)));
        assert_int_equal(answer, 1);
        OK(ferry_free(&empty));
    }
    ferry_kernel_release(is_null);
}

CASE(options_of_other_versions_are_understood) {
    struct {
        ferry_alloc_options known;
        uint32_t later;
    } newer = {{.struct_size = sizeof newer}, 0};
    ferry_alloc_options older = {.struct_size = 8, .place = FERRY_PLACE_PINNED, .access = 99};
    ferry_memory_usage usage = {.struct_size = 16, .device_cached = 77};
    ferry_array a;

    OK(ferry_alloc(q, FERRY_U8, FERRY_SHAPE(1), &older, &a));
    assert_int_equal(a.place, FERRY_PLACE_PINNED);
    OK(ferry_free(&a));
    OK(ferry_alloc(q, FERRY_U8, FERRY_SHAPE(1), &newer.known, &a));
    OK(ferry_memory_describe(q, &usage));
    assert_true(usage.device_in_use > 0);
    assert_int_equal(usage.device_cached, 77);
    OK(ferry_free(&a));

    newer.later = 1;
    FAILS(ferry_alloc(q, FERRY_U8, FERRY_SHAPE(1), &newer.known, &a), FERRY_ERROR_UNSUPPORTED,
          "byte 32");
    INVALID(ferry_alloc(q, FERRY_U8, FERRY_SHAPE(1), &(ferry_alloc_options){0}, &a), "FERRY_INIT");
    INVALID(
        ferry_alloc(q, FERRY_U8, FERRY_SHAPE(1), &FERRY_INIT(ferry_alloc_options, .place = 1), &a),
        "`place`");
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(the_pool_reuses_reports_and_trims),
        TEST(the_limit_holds_and_says_its_numbers),
        TEST(copies_work_with_the_pool_nearly_full),
        TEST(freed_arrays_are_refused_though_their_memory_is_reused),
        TEST(queued_work_keeps_its_memory_from_other_queues),
        TEST(queued_work_keeps_pinned_memory_from_the_host),
        TEST(empty_arrays_work_everywhere),
        TEST(options_of_other_versions_are_understood),
    };
    setenv("FERRY_MEMORY_LIMIT", "64M", 1);
    start_tests(argc, argv, false);
    return end_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
