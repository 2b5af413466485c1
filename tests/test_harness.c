/* The harness itself, with ferry_copy() standing in for an op. */
#include "harness.h"

CASE(specimens_hold_their_models_at_every_site) {
    const ferry_shape shapes[] = {FERRY_SHAPE(37), FERRY_SHAPE(5, 7), FERRY_SHAPE(3, 0), {0}};

    for (int turn = 0; turn < SITES * (int)LENGTH(shapes); turn++) {
        ferry_shape shape = shapes[turn / SITES];

        begin_trial("copy");
        specimen *in = new_input(FERRY_F32, shape, input_site(turn), ANY_BITS);
        specimen *out = new_output(FERRY_F32, shape, output_site(turn));
        OK(ferry_copy(q, out->array, in->array));
        memcpy(out->model, in->model, (size_t)in->count * sizeof(float));
        end_trial();
    }
}

CASE(every_half_survives_a_round_trip) {
    for (uint32_t bits = 0; bits <= UINT16_MAX; bits++) {
        uint16_t half = (uint16_t)bits;
        long double value = value_of(FERRY_F16, &half, 0);

        set_value(FERRY_F16, &half, 0, value * (1 + 0x1p-13L));
        assert_true(half == bits || isnan(value));
    }
}

CASE(a_launch_above_the_group_limit_is_refused) {
    if (!flags.group_limit) return;

    ferry_kernel *kernel = compile("kernel void k(int unused) {}");
    ferry_range group = FERRY_RANGE(2 * flags.group_limit);
    assert_int_equal(ferry_queue_device(q)->max_group_size, flags.group_limit);
    assert_int_not_equal(ferry_run(q, kernel, ferry_range_local(group, group), 0), FERRY_OK);
    ferry_kernel_release(kernel);
}

CASE(a_memory_limit_holds) {
    ferry_array array;

    limit_memory("1M");
    FAILS(ferry_alloc(q, FERRY_U8, FERRY_SHAPE(2 * MIB), NULL, &array), FERRY_ERROR_MEMORY,
          "FERRY_MEMORY_LIMIT");
}

CASE(a_device_without_f64_refuses_double) {
    ferry_kernel *kernel = NULL;

    WITHOUT_F64();
    assert_false(device_has(FERRY_C128));
    FAILS(ferry_compile(q, "kernel void k(global double *x) {}", NULL, NULL, &kernel),
          FERRY_ERROR_BUILD, "no_f64");
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(specimens_hold_their_models_at_every_site), TEST(every_half_survives_a_round_trip),
        TEST(a_launch_above_the_group_limit_is_refused), TEST(a_memory_limit_holds),
        TEST(a_device_without_f64_refuses_double),
    };
    start_op_tests(argc, argv);
    return end_op_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
