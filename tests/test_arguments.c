/* How arrays reach a kernel: places, offsets, strides, aliasing, and memory that must not change.
 */
#include "support.h"

enum { SIZE = 1024 };
static const ferry_range one = {.ndim = 1, .size = {1}};
static _Alignas(4096) int host[2][SIZE];

static ferry_array counting(ferry_place place, int which) {
    for (int i = 0; i < SIZE; i++)
        host[which][i] = i;
    if (place == FERRY_PLACE_HOST) return FERRY_HOST(host[which], SIZE);

    ferry_array array = allocate(q, place, FERRY_I32, FERRY_SHAPE(SIZE));
    OK(ferry_copy(q, array, FERRY_IN(host[which], SIZE)));
    return array;
}

/* Leaves the array's contents in host[which]. */
static void finish_with(ferry_array *array, int which) {
    OK(ferry_copy(q, FERRY_HOST(host[which], SIZE), *array));
    if (array->place != FERRY_PLACE_HOST) OK(ferry_free(array));
}

static void add_slices(ferry_kernel *add, ferry_place from, int from_start, ferry_place to,
                       int to_start) {
    ferry_array x = counting(from, 0);
    ferry_array y = counting(to, 1);

    OK(ferry_run(q, add, FERRY_RANGE(16), ferry_view_slice(x, 0, from_start, from_start + 64),
                 ferry_view_slice(y, 0, to_start, to_start + 64)));
    finish_with(&x, 0);
    finish_with(&y, 1);
    for (int i = 0; i < SIZE; i++) {
        bool inside = i >= to_start && i < to_start + 64;
        assert_int_equal(host[0][i], i);
        assert_int_equal(host[1][i], inside ? 2 * i - to_start + from_start : i);
    }
}

/* The later kernels read their pointers as a wider type than they declare. */
CASE(slices_work_at_any_offset_in_any_place) {
    static const int starts[] = {0, 1, 4, 32, 128, 513};
    ferry_kernel *kernels[] = {
        compile("kernel void add(global const int4 *x, global int4 *y) {"
                "    y[get_global_id(0)] += x[get_global_id(0)];"
                "}"),
        compile("kernel void add(global const int *x, global int *y) {"
                "    ((global int4 *)y)[get_global_id(0)] += ((global const int4 "
                "*)x)[get_global_id(0)];"
                "}"),
        compile(
            "void sum(global const void *x, global void *y, size_t i) {"
            "    global const int4 *from = x; global int4 *to = y; to[i] += from[i];"
            "}"
            "kernel void add(global const int *x, global int *y) { sum(x, y, get_global_id(0)); }"),
    };

    for (size_t k = 0; k < LENGTH(kernels); k++) {
        for (int places = 0; places < 9; places++) {
            for (size_t i = 0; i < LENGTH(starts) * LENGTH(starts); i++)
                add_slices(kernels[k], 1 + places / 3, starts[i / LENGTH(starts)], 1 + places % 3,
                           starts[i % LENGTH(starts)]);
        }
        ferry_kernel_release(kernels[k]);
    }
}

/* Slices come and go while their array is in use, which crashes PoCL 7 if they are sub-buffers. */
CASE(many_slices_are_in_flight_at_once) {
    enum { ROWS = 16, COLUMNS = 256, ROUNDS = 100 };
    ferry_kernel *k = compile("kernel void next(global int *x) { x[get_global_id(0)]++; }");
    ferry_array d = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(ROWS, COLUMNS));

    OK(ferry_zero(q, d));
    for (int round = 1; round <= ROUNDS; round++) {
        for (int row = 0; row < ROWS; row++)
            OK(ferry_run(q, k, FERRY_RANGE(COLUMNS), ferry_view_index(d, 0, row)));
        OK(ferry_run(q, k, FERRY_RANGE(ROWS * COLUMNS), d));
        if (round % 10 == 0) expect_all(q, ferry_view_reshape(d, FERRY_SHAPE(-1)), 2 * round);
    }
    ferry_free(&d);
    ferry_kernel_release(k);
}

/* The data is in read-only pages, so a write in place would crash. */
CASE(ferry_in_never_changes) {
    static const _Alignas(4096) int fixed[4] = {1, 2, 3, 4};
    static const char *const sources[] = {
        "kernel void k(global int *x, global int *y) { x[0] = 9; *y = x[0] + x[1]; }",
        "kernel void k(global const int *x, global int *y) { *(global int *)x = 9; *y = 9 + x[1]; "
        "}",
        "kernel void k(global const int *x, global int *y) { global int *p = x; *p = 9; *y = 9 + "
        "x[1]; }",
        "typedef global int *loose;"
        "kernel void k(global const int *x, global int *y) { *(loose)(size_t)x = 9; *y = 9 + x[1]; "
        "}",
        "#define LOOSE(T) global T *\n"
        "kernel void k(global const int *x, global int *y) { *(LOOSE(int))x = 9; *y = 9 + x[1]; }",
        "#define ALONE restrict\n#define ONLY ALONE\n"
        "kernel void k(global const int *x, global int *y) { *(global int *ONLY)x = 9; *y = 9 + "
        "x[1]; }",
        "kernel void k(global const int *x, global int *y) {"
        "    union { global const int *a; global int *b; } u; u.a = x; *u.b = 9; *y = 9 + x[1]; }",
    };

    /* The second round comes from the cache. */
    for (size_t i = 0; i < 2 * LENGTH(sources); i++) {
        ferry_kernel *k = compile(sources[i % LENGTH(sources)]);
        int result = 0;
        OK(ferry_run(q, k, one, FERRY_IN(fixed, 4), FERRY_OUT(&result, 1)));
        assert_int_equal(result, 11);
        assert_int_equal(*(const volatile int *)fixed, 1);
        ferry_kernel_release(k);
    }
}

CASE(a_cpu_device_uses_host_arrays_in_place) {
    ferry_kernel *k = compile("/* not a cast: (global int *) */\n"
                              "#define ONE 1\n void nothing(void) {}"
                              "kernel void k(global const int *restrict x, global int *y) { *y = 2 "
                              "* (*x * ONE) *\n *&x[0] / *(x); }");

    OK(ferry_memory_trim(q));
    uint64_t before = memory_usage(q).driver_allocations;
    host[0][1] = 21;
    OK(ferry_run(q, k, one, FERRY_IN(host[0] + 1, 9), FERRY_OUT(host[1] + 1, 9)));
    assert_int_equal(host[1][1], 42);
    assert_int_equal(memory_usage(q).driver_allocations - before, on_cpu() ? 0 : 2);

    OK(ferry_run(q, k, one, FERRY_IN(host[0] + 1, 9), FERRY_OUT(host[1] + 1, 9)));
    assert_int_equal(memory_usage(q).driver_allocations - before, on_cpu() ? 0 : 2);
    ferry_kernel_release(k);
}

CASE(the_same_view_twice_is_one_buffer) {
    ferry_kernel *k = compile("kernel void k(global const int *x, global int *y) {"
                              "    y[0] = x[1] + 100; y[1] = x[0] + (x == y);"
                              "}");

    for (ferry_place place = FERRY_PLACE_HOST; place <= FERRY_PLACE_DEVICE; place++) {
        ferry_array all = counting(place, 0);
        ferry_array part = ferry_view_slice(all, 0, 5, 9);
        OK(ferry_run(q, k, one, part, part));
        INVALID(ferry_run(q, k, one, part, ferry_view_slice(all, 0, 8, 12)), "`x` and `y` overlap");
        finish_with(&all, 0);
        assert_memory_equal(host[0] + 4, ((int[]){4, 106, 107, 7}), 16);
    }
    OK(ferry_run(q, k, one, FERRY_IN(host[0], 2), FERRY_OUT(host[0], 2)));
    assert_memory_equal(host[0], ((int[]){101, 102}), 8);
    ferry_kernel_release(k);
}

CASE(inputs_may_overlap) {
    ferry_kernel *k =
        compile("kernel void k(global const int *a, global const int *b, global int *out) {"
                "    *out = a[2] * 100 + b[2];"
                "}");

    for (ferry_place place = FERRY_PLACE_HOST; place <= FERRY_PLACE_DEVICE; place++) {
        ferry_array all = counting(place, 0);
        ferry_array source = place == FERRY_PLACE_HOST ? FERRY_IN(host[0], SIZE) : all;
        int out = 0;
        OK(ferry_run(q, k, one, source, ferry_view_slice(source, 0, 1, 9), FERRY_OUT(&out, 1)));
        assert_int_equal(out, 203);
        finish_with(&all, 0);
    }
    ferry_kernel_release(k);
}

CASE(strided_arrays_need_asking_and_keep_their_gaps) {
    ferry_kernel *k = compile("kernel void swap(global int *a, global int *b, int step) {"
                              "    size_t i = get_global_id(0) * step;"
                              "    int kept = a[i]; a[i] = b[i]; b[i] = kept;"
                              "}");

    for (ferry_place place = FERRY_PLACE_HOST; place < FERRY_PLACE_DEVICE + 1; place++) {
        ferry_array all = counting(place, 0);
        ferry_array table = ferry_view_reshape(all, FERRY_SHAPE(-1, 4));
        ferry_array a = ferry_view_index(table, 1, 0);
        ferry_array b = ferry_view_index(table, 1, 3);

        INVALID(ferry_run(q, k, one, a, b, 4), "*a", "not C-contiguous", "FERRY_STRIDED");
        INVALID(ferry_run(q, k, one, FERRY_STRIDED(ferry_view_step(a, 0, -1)), b, 4), "negative");
        OK(ferry_run(q, k, FERRY_RANGE(SIZE / 4), FERRY_STRIDED(a), FERRY_STRIDED(b), 4));
        finish_with(&all, 0);
        for (int i = 0; i < SIZE; i++)
            assert_int_equal(host[0][i], i % 4 == 0 || i % 4 == 3 ? i ^ 3 : i);
    }
    ferry_kernel_release(k);
}

/* The pinned array is filled by work that is still queued when the kernel is submitted. */
CASE(pinned_arguments_follow_the_queue) {
    ferry_kernel *k = compile("kernel void next(global int *x) { x[get_global_id(0)]++; }");
    ferry_array d = counting(FERRY_PLACE_DEVICE, 0);
    ferry_array pinned = counting(FERRY_PLACE_PINNED, 0);

    set_slowly(q, d, 7);
    OK(ferry_copy(q, pinned, d));
    OK(ferry_run(q, k, FERRY_RANGE(SIZE - 1), ferry_view_slice(pinned, 0, 1, SIZE)));
    OK(ferry_run(q, k, FERRY_RANGE(1), ferry_view_slice(pinned, 0, 0, 1)));
    OK(ferry_run(q, k, FERRY_RANGE(SIZE), pinned));
    OK(ferry_finish(q));
    for (int i = 0; i < SIZE; i++)
        assert_int_equal(((int *)pinned.data)[i], 9);
    ferry_free(&d);
    ferry_free(&pinned);
    ferry_kernel_release(k);
}

CASE(constant_memory_takes_a_slice_of_a_large_array) {
    ferry_kernel *k =
        compile("kernel void k(constant int *table, global int *out) { *out = table[3]; }");
    int64_t count = (int64_t)ferry_queue_device(q)->constant_memory / 4 + 1;
    ferry_array large = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(count));
    int out = 0;

    OK(ferry_fill(q, large, 6));
    OK(ferry_run(q, k, one, ferry_view_slice(large, 0, 0, 4), FERRY_OUT(&out, 1)));
    assert_int_equal(out, 6);
    INVALID(ferry_run(q, k, one, large, FERRY_OUT(&out, 1)), "constant memory", "global const");
    ferry_free(&large);
    ferry_kernel_release(k);
}

/* Arguments that did not change are not set again, which must not outlive the buffer. */
CASE(a_new_array_is_never_taken_for_the_last_one) {
    ferry_kernel *k =
        compile("kernel void set(global int *x, int value) { x[get_global_id(0)] = value; }");

    for (int round = 0; round < 12; round++) {
        ferry_array d = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(64));
        OK(ferry_zero(q, d));
        OK(ferry_run(q, k, FERRY_RANGE(64), d, 1 + round / 4));
        expect_all(q, d, 1 + round / 4);
        OK(ferry_free(&d));
        if (round % 2) OK(ferry_memory_trim(q));
    }
    ferry_kernel_release(k);
}

CASE(a_kernel_follows_to_another_device_and_arrays_do_not) {
    ferry_queue *other = open_other_device();
    ferry_kernel *k = compile("typedef int whole; kernel void set(global whole *x) { *x = 5; }");
    ferry_array here = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(1));
    ferry_array there = allocate(other, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(1));

    OK(ferry_run(other, k, one, there));
    expect_all(other, there, 5);
    INVALID(ferry_run(other, k, one, here), "belongs to device", "ferry_copy");
    INVALID(ferry_zero(other, here), "another device");
    ferry_queue_release(other);
    ferry_free(&here);
    ferry_kernel_release(k);
    ferry_free(&there);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(slices_work_at_any_offset_in_any_place),
        TEST(many_slices_are_in_flight_at_once),
        TEST(ferry_in_never_changes),
        TEST(a_cpu_device_uses_host_arrays_in_place),
        TEST(the_same_view_twice_is_one_buffer),
        TEST(inputs_may_overlap),
        TEST(strided_arrays_need_asking_and_keep_their_gaps),
        TEST(pinned_arguments_follow_the_queue),
        TEST(constant_memory_takes_a_slice_of_a_large_array),
        TEST(a_new_array_is_never_taken_for_the_last_one),
        TEST(a_kernel_follows_to_another_device_and_arrays_do_not),
    };
    start_tests(argc, argv, false);
    return end_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
