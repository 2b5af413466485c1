/* PoCL's two devices, posing as AMD's and NVIDIA's, so that their special cases run anywhere. */
#include "support.h"

CASE(amd_gets_its_persistent_flag) {
    enum { READ_WRITE = 1, PERSISTENT = 1 << 6 };
    ferry_queue *amd = NULL;
    ferry_array d;

    if (ferry_open("posing as AMD", &amd) == FERRY_ERROR_NO_DEVICE) skip();
    OK(ferry_alloc(amd, FERRY_I32, FERRY_SHAPE(9),
                   &FERRY_INIT(ferry_alloc_options, .host_visible = 1), &d));
    assert_int_equal(driver_get("flags"), READ_WRITE | PERSISTENT);
    OK(ferry_fill(amd, d, 2));
    expect_all(amd, d, 2);
    ferry_free(&d);
    ferry_queue_release(amd);
}

CASE(nvidia_is_spared_ids_that_it_would_wrap) {
    ferry_kernel *k = compile("kernel void k(global ulong *size) { *size = get_global_size(1); }");
    ferry_array d = allocate(q, FERRY_PLACE_DEVICE, FERRY_U64, FERRY_SHAPE(1));
    int64_t past = INT64_C(1) << 31;
    uint64_t size = 0;

    long flushes = driver_get("clFlush");
    OK(ferry_run(q, k, FERRY_RANGE(2, 12), d));
    assert_int_equal(driver_get("clFlush"), flushes);
    OK(ferry_copy(q, FERRY_OUT(&size, 1), d));
    assert_int_equal(size, 12);

    FAILS(ferry_run(q, k, ferry_range_offset(FERRY_RANGE(1), FERRY_RANGE(past)), d),
          FERRY_ERROR_UNSUPPORTED, "2^31");
    FAILS(ferry_run(q, k, FERRY_RANGE(1, past), d), FERRY_ERROR_UNSUPPORTED, "dimension 1");
    FAILS(ferry_run(q, k, ferry_range_local(FERRY_RANGE(past), FERRY_RANGE(1)), d),
          FERRY_ERROR_UNSUPPORTED, "groups");
    ferry_free(&d);
    ferry_kernel_release(k);
}

/* The pool's nearest block for the temporary is larger than the device's constant memory. */
CASE(a_constant_argument_never_gets_an_oversized_buffer) {
    ferry_kernel *k = compile("kernel void k(constant uchar *table) {}");
    int64_t most = (int64_t)ferry_queue_device(q)->constant_memory;
    ferry_array larger = allocate(q, FERRY_PLACE_DEVICE, FERRY_U8, FERRY_SHAPE(most + 256));
    uint8_t *table = calloc((size_t)most, 1);
    long parts = driver_get("clCreateSubBuffer");

    ferry_free(&larger);
    OK(ferry_run(q, k, FERRY_RANGE(1), FERRY_IN(table, most)));
    assert_int_equal(driver_get("clCreateSubBuffer"), parts + 1);
    free(table);
    ferry_kernel_release(k);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(amd_gets_its_persistent_flag),
        TEST(nvidia_is_spared_ids_that_it_would_wrap),
        TEST(a_constant_argument_never_gets_an_oversized_buffer),
    };
    setenv("TEST_DRIVER",
           "kind=gpu;0.name=PoCL posing as "
           "NVIDIA;0.vendor=0x10de;0.driver=1;0.extensions=cl_nv_compiler_options;"
           "1.name=PoCL posing as AMD;1.extensions=cl_amd_device_memory_flags",
           1);
    setenv("FERRY_DEVICE", "0", 1);
    start_tests(argc, argv, true);
    return end_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
