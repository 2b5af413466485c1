/* Arrays past 2^31 and 2^32 elements. It takes about 9 GiB, so it runs only with
 * FERRY_TEST_LARGE=1. */
#include "support.h"

static const int64_t count = (INT64_C(1) << 32) + 4096;

static uint8_t pattern(int64_t i) {
    return (uint8_t)(i + (i >> 12) * 3 + (i >> 31) * 101);
}

CASE(every_byte_is_moved_and_reached) {
    if (!getenv("FERRY_TEST_LARGE") || ferry_queue_device(q)->max_allocation < (uint64_t)count)
        skip();
    ferry_kernel *k = compile("kernel void k(global uchar *x, global ulong *size) {"
                              "    size_t i = get_global_id(0);"
                              "    x[i] ^= i >> 24;"
                              "    if (i == get_global_size(0) - 1) *size = i + 1;"
                              "}");
    uint8_t *host = malloc((size_t)count);
    ferry_array d = allocate(q, FERRY_PLACE_DEVICE, FERRY_U8, FERRY_SHAPE(count));
    uint64_t size = 0;
    int64_t wrong = 0;

    for (int64_t i = 0; i < count; i++)
        host[i] = pattern(i);
    OK(ferry_copy(q, d, FERRY_IN(host, count)));
    OK(ferry_run(q, k, FERRY_RANGE(count), d, FERRY_INOUT(&size, 1)));
    OK(ferry_copy(q, FERRY_OUT(host, count), d));
    for (int64_t i = 0; i < count; i++)
        wrong += host[i] != (uint8_t)(pattern(i) ^ i >> 24);
    assert_int_equal(wrong, 0);
    assert_int_equal(size, count);

    uint8_t ends[2][4];
    OK(ferry_fill(q, d, 7));
    OK(ferry_fill(q, ferry_view_step(d, 0, -2), 9));
    OK(ferry_copy(q, FERRY_OUT(ends[0], 4), ferry_view_slice(d, 0, 0, 4)));
    OK(ferry_copy(q, FERRY_OUT(ends[1], 4), ferry_view_slice(d, 0, count - 4, count)));
    assert_memory_equal(ends, ((uint8_t[]){7, 9, 7, 9, 7, 9, 7, 9}), sizeof ends);
    free(host);
    ferry_free(&d);
    ferry_kernel_release(k);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {TEST(every_byte_is_moved_and_reached)};
    start_tests(argc, argv, false);
    return end_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
