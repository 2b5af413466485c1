/* Wrapping, views, and overlap. */
#include "model.h"

#include <complex.h>

static int numbers[MODEL_ELEMENTS];

static int element(ferry_array array, int64_t index) {
    return *(int *)((char *)array.data + model_offset(&array, index));
}

static void expect_elements(ferry_array array, const int *expected, size_t count) {
    OK(ferry_array_check(array));
    assert_int_equal(ferry_array_elements(array), count);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(element(array, (int64_t)i), expected[i]);
}

#define HOLDS(array, ...)                                                                          \
    expect_elements(array, (int[]){__VA_ARGS__}, LENGTH(((int[]){__VA_ARGS__})))

CASE(wrapping_takes_type_and_access_from_the_pointer) {
    struct point {
        float x, y, z;
    } points[2];
    const double constant[6] = {0};
    float complex waves[1];
    unsigned short pixels[1];

    ferry_array matrix = FERRY_HOST(constant, 2, 3);
    assert_int_equal(matrix.type, FERRY_F64);
    assert_int_equal(matrix.access, FERRY_READ_ONLY);
    assert_memory_equal(matrix.strides, ((int64_t[]){24, 8}), 16);
    assert_int_equal(FERRY_HOST(points, 2).type, FERRY_OPAQUE(12));
    assert_int_equal(FERRY_HOST(points, 2).access, FERRY_READ_WRITE);
    assert_int_equal(FERRY_OUT(waves, 1).type, FERRY_C64);
    assert_int_equal(FERRY_OUT(pixels, 1).type, FERRY_U16);
    assert_int_equal(ferry_type_size(FERRY_C128), 16);
    assert_int_equal(ferry_type_size(0x1234), 0);
    assert_int_equal(FERRY_OPAQUE(1 << 24), 0);
}

/* The expected elements are NumPy's for arange(24).reshape(2, 3, 4). */
CASE(views_match_numpy) {
    ferry_array a = FERRY_HOST(numbers, 2, 3, 4);
    ferry_array row = ferry_view_index(ferry_view_index(a, 0, 1), 0, 2);

    HOLDS(row, 20, 21, 22, 23);
    HOLDS(ferry_view_step(row, 0, -1), 23, 22, 21, 20);
    HOLDS(ferry_view_step(row, 0, -3), 23, 20);
    HOLDS(ferry_view_step(row, 0, INT64_MIN), 23);
    HOLDS(ferry_view_slice(ferry_view_index(a, 2, 3), 1, 1, 3), 7, 11, 19, 23);
    HOLDS(ferry_view_index(ferry_view_transpose(a), 0, 1), 1, 13, 5, 17, 9, 21);
    HOLDS(ferry_view_index(ferry_view_permute(a, FERRY_SHAPE(2, 0, 1)), 0, 1), 1, 5, 9, 13, 17, 21);
    HOLDS(ferry_view_index(ferry_view_reshape(a, FERRY_SHAPE(-1, 8)), 1, 2), 2, 10, 18);
    HOLDS(ferry_view_broadcast(FERRY_HOST(numbers, 2, 1), FERRY_SHAPE(2, 2, 2)), 0, 0, 1, 1, 0, 0,
          1, 1);
    HOLDS(ferry_view_as(ferry_view_slice(ferry_view_as(row, FERRY_U8), 0, 4, 12), FERRY_I32), 21,
          22);
    assert_int_equal(ferry_array_elements(FERRY_HOST(numbers, 1, 2, 1, 2, 1, 2, 1, 2)), 16);
}

CASE(a_failed_view_reports_its_reason_when_used) {
    ferry_array a = FERRY_HOST(numbers, 4, 6);
    ferry_array bad = ferry_view_slice(a, 1, 2, 7);

    INVALID(ferry_array_check(bad), "slice 2:7", "axis 1", "length 6");
    INVALID(ferry_copy(q, a, ferry_view_transpose(bad)), "ferry_copy", "source", "slice 2:7");
    INVALID(ferry_array_check(ferry_view_index(a, 2, 0)), "axis 2 of 2");
    INVALID(ferry_array_check(ferry_view_index(a, 0, -1)), "index -1");
    INVALID(ferry_array_check(ferry_view_step(a, 0, 0)), "step of 0");
    INVALID(ferry_array_check(ferry_view_permute(a, FERRY_SHAPE(1, 1))), "each of the 2 axes");
    INVALID(ferry_array_check(ferry_view_reshape(a, FERRY_SHAPE(5, -1))), "24 elements", "(5, -1)");
    INVALID(ferry_array_check(ferry_view_reshape(ferry_view_transpose(a), FERRY_SHAPE(24))),
            "copy");
    INVALID(ferry_array_check(ferry_view_broadcast(a, FERRY_SHAPE(4, 5))), "length 6", "(4, 5)");
    INVALID(ferry_array_check(ferry_view_as(a, FERRY_C128)), "4-byte", "16-byte");
    INVALID(ferry_array_check((ferry_array){0}), "all zeros");
    INVALID(ferry_array_check(FERRY_HOST((int *)NULL, 3)), "NULL");
    INVALID(ferry_array_check(FERRY_HOST(numbers, 2, -3)), "negative length -3");
    INVALID(ferry_array_check(ferry_wrap(numbers, 7, FERRY_SHAPE(1), NULL, 0)),
            "not an element type");
    INVALID(ferry_array_check(ferry_wrap(numbers, FERRY_U8, (ferry_shape){.ndim = 9}, NULL, 0)),
            "9 axes");
    OK(ferry_array_check(FERRY_HOST((int *)NULL, 0)));
}

CASE(sizes_that_overflow_are_refused) {
    int64_t big = INT64_C(1) << 32;
    ferry_array array;

    INVALID(ferry_array_check(FERRY_HOST(numbers, big, big)), "overflows");
    INVALID(ferry_array_check(FERRY_HOST(numbers, INT64_MAX)), "overflows");
    INVALID(
        ferry_array_check(ferry_wrap(numbers, FERRY_U8, FERRY_SHAPE(3), (int64_t[]){INT64_MIN}, 0)),
        "overflows");
    INVALID(ferry_alloc(q, FERRY_F64, FERRY_SHAPE(big, big, big), NULL, &array), "overflows");
    assert_int_equal(ferry_array_elements(FERRY_HOST(numbers, big, 5)), 5 * big);
}

/* A reshape may succeed exactly when the elements, in C order, fall on a grid of the new shape. */
CASE(reshapes_keep_the_order_or_refuse) {
    int refused = 0;

    seed_random(1);
    for (int trial = 0; trial < 3000; trial++) {
        ferry_array view = random_view(FERRY_HOST(numbers, MODEL_ELEMENTS), random_shape());
        int64_t count = ferry_array_elements(view);
        if (!count) continue;

        int64_t rows = 1 + random_below(count);
        while (count % rows)
            rows--;
        int64_t columns = count / rows;
        bool possible = true;
        for (int64_t i = 0; i < count; i++)
            possible &=
                model_offset(&view, i) == i / columns * model_offset(&view, columns % count) +
                                              i % columns * model_offset(&view, 1 % count);

        ferry_array reshaped = ferry_view_reshape(view, FERRY_SHAPE(rows, 1, columns));
        assert_int_equal(ferry_array_check(reshaped) == FERRY_OK, possible);
        refused += !possible;
        for (int64_t i = 0; i < count && possible; i++)
            assert_int_equal(element(reshaped, i), element(view, i));
    }
    assert_true(refused > 100);
}

/* Marks an array's bytes, and counts those that were marked already. */
static int mark(const ferry_array *array, char *bytes) {
    int repeats = 0;

    for (int64_t i = 0; i < ferry_array_elements(*array); i++) {
        char *at = bytes + ((char *)array->data - (char *)numbers) + model_offset(array, i);
        for (size_t byte = 0; byte < ferry_type_size(array->type); byte++)
            repeats += at[byte]++ != 0;
    }
    return repeats;
}

static ferry_array tangled_view(ferry_type type) {
    ferry_shape shape = FERRY_SHAPE(1 + random_below(4), 1 + random_below(4), 1 + random_below(3));
    int64_t strides[] = {random_below(60), random_below(30), random_below(12)};
    return ferry_wrap((char *)numbers + random_below(40), type, shape, strides, FERRY_READ_WRITE);
}

/* An empty range checks a call and runs nothing. */
CASE(overlap_is_judged_exactly) {
    ferry_kernel *pair = compile("kernel void pair(global uchar *a, global ushort *b) {}");
    int seen[3] = {0};

    seed_random(2);
    for (int trial = 0; trial < 5000; trial++) {
        ferry_array a = tangled_view(FERRY_U8);
        ferry_array b = tangled_view(FERRY_U16);
        char a_bytes[512] = {0};
        char b_bytes[512] = {0};
        bool folded = mark(&a, a_bytes) + mark(&b, b_bytes);
        bool shared = mark(&b, a_bytes);

        ferry_status status =
            ferry_run(q, pair, FERRY_RANGE(0), FERRY_STRIDED(a), FERRY_STRIDED(b));
        if (folded) INVALID(status, "overlap each other");
        else if (shared) INVALID(status, "`a` and `b` overlap");
        else OK(status);
        seen[folded ? 0 : 1 + shared]++;
    }
    assert_true(seen[0] > 100 && seen[1] > 100 && seen[2] > 100);
    ferry_kernel_release(pair);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(wrapping_takes_type_and_access_from_the_pointer),
        TEST(views_match_numpy),
        TEST(a_failed_view_reports_its_reason_when_used),
        TEST(sizes_that_overflow_are_refused),
        TEST(reshapes_keep_the_order_or_refuse),
        TEST(overlap_is_judged_exactly),
    };
    for (int i = 0; i < MODEL_ELEMENTS; i++)
        numbers[i] = i;
    start_tests(argc, argv, false);
    return end_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
