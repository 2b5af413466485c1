/* Ops where memory is short in ways that the arrays' sizes do not show. */
#include "support.h"

static const ferry_reduce_options along_rows = {sizeof along_rows, FERRY_AXIS(1)};

CASE(neighbouring_host_arrays_may_together_exceed_one_buffer) {
    uint64_t largest = ferry_queue_device(q)->max_allocation;
    if (!on_cpu() || largest > 256 * MIB) skip();

    int64_t half = (int64_t)largest / 7 + 1;
    int32_t *memory = calloc((size_t)half, 8);

    for (int64_t i = 0; i < half; i++)
        memory[i] = (int32_t)i;
    OK(ferry_map(q, FERRY_OUT(memory + half, half), "-x", FERRY_INPUTS("x", FERRY_IN(memory, half)),
                 NULL));
    for (int64_t i = 0; i < half; i++) {
        if (memory[half + i] != -i) fail_msg("element %ld", (long)i);
    }
    free(memory);
}

CASE(an_array_that_is_copied_beside_a_small_host_one_goes_in_pieces) {
    enum { SIDE = 2048 };
    static float rows[SIDE];
    ferry_alloc_options options = FERRY_INIT(ferry_alloc_options, .access = FERRY_WRITE_ONLY);
    ferry_array table;

    for (int i = 0; i < SIDE; i++)
        rows[i] = (float)i;
    OK(ferry_alloc(q, FERRY_F32, FERRY_SHAPE(SIDE, SIDE), &options, &table));
    OK(ferry_map(q, table, "x", FERRY_INPUTS("x", FERRY_IN(rows, SIDE, 1)), NULL));
    OK(ferry_sum(q, FERRY_OUT(rows, SIDE), table, &along_rows));
    for (int i = 0; i < SIDE; i++)
        assert_true(rows[i] == (float)i * SIDE);
    ferry_free(&table);
}

CASE(broadcast_inputs_take_little_scratch) {
    enum { COUNT = 20011 };
    static float x[COUNT], found[COUNT];
    ferry_reduction apart = {"fabs(x - y) < 2", "a + b", "0"};
    ferry_array column = FERRY_IN(x, COUNT, 1);
    ferry_array row = FERRY_IN(x, COUNT);

    for (int i = 0; i < COUNT; i++)
        x[i] = (float)i;
    for (int axis = 0; axis < 2; axis++) {
        OK(ferry_memory_trim(q));
        OK(ferry_reduce(q, FERRY_OUT(found, COUNT), apart, FERRY_INPUTS("x, y", column, row),
                        &FERRY_INIT(ferry_reduce_options, .axes = FERRY_AXIS(axis))));
        assert_true(memory_usage(q).device_cached < 4 * MIB);
        for (int i = 0; i < COUNT; i++)
            assert_true(found[i] == (i && i < COUNT - 1 ? 3 : 2));
    }
}

CASE(a_few_long_host_rows_are_summed_and_scanned_down) {
    int64_t width = 3 * MIB + 5;
    int32_t *table = malloc((size_t)width * 12);
    int64_t *sums = malloc((size_t)width * 8);

    for (int64_t i = 0; i < 3 * width; i++)
        table[i] = (int32_t)i;
    ferry_array rows = FERRY_INOUT(table, 3, width);
    OK(ferry_sum(q, FERRY_OUT(sums, width), rows,
                 &FERRY_INIT(ferry_reduce_options, .axes = FERRY_AXIS(0))));
    OK(ferry_scan(q, rows, rows, &FERRY_INIT(ferry_scan_options, .axes = FERRY_AXIS(0))));
    for (int64_t i = 0; i < width; i++) {
        if (sums[i] != 3 * (i + width) || table[i] != i || table[2 * width + i] != sums[i])
            fail_msg("column %ld", (long)i);
    }
    free(sums);
    free(table);
}

CASE(a_count_takes_more_host_data_than_the_limit) {
    int64_t count = 16 * MIB + 3;
    int32_t *values = malloc((size_t)count * sizeof *values);
    int64_t wanted = 0;
    int64_t found = -1;

    seed_random(4);
    for (int64_t i = 0; i < count; i++) {
        values[i] = i == count - 1 ? 7 : (int32_t)random_below(11);
        wanted += values[i] == 7;
    }
    OK(ferry_count(q, FERRY_OUT(&found, 1), FERRY_IN(values, count), 7, NULL));
    assert_int_equal(found, wanted);
    free(values);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(neighbouring_host_arrays_may_together_exceed_one_buffer),
        TEST(an_array_that_is_copied_beside_a_small_host_one_goes_in_pieces),
        TEST(a_count_takes_more_host_data_than_the_limit),
        TEST(broadcast_inputs_take_little_scratch),
        TEST(a_few_long_host_rows_are_summed_and_scanned_down),
    };

    setenv("FERRY_MEMORY_LIMIT", "24M", 1);
    setenv("POCL_MEMORY_LIMIT", "1", 1);
    start_tests(argc, argv, false);
    return end_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
