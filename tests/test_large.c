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
    OK(ferry_zero(q, ferry_view_slice(d, 0, count - 3, count - 1)));
    OK(ferry_copy(q, FERRY_OUT(ends[0], 4), ferry_view_slice(d, 0, 0, 4)));
    OK(ferry_copy(q, FERRY_OUT(ends[1], 4), ferry_view_slice(d, 0, count - 4, count)));
    assert_memory_equal(ends, ((uint8_t[]){7, 9, 7, 9, 7, 0, 0, 9}), sizeof ends);
    free(host);
    ferry_free(&d);
    ferry_kernel_release(k);
}

static int64_t wrong_bytes(const uint8_t *host) {
    int64_t wrong = 0;
    for (int64_t i = 0; i < count; i++)
        wrong += host[i] != pattern(i);
    return wrong;
}

/* Up in staged rectangles, over to another device and back, and down to memory pinned in place. */
CASE(pitched_rows_go_round_to_the_last_byte) {
    ferry_shape shape = FERRY_SHAPE(count / 272, 272);
    ferry_array pitched;
    ferry_array pinned;

    if (!getenv("FERRY_TEST_LARGE") || on_cpu()) skip();
    ferry_queue *other = open_other_device();
    ferry_array there = allocate(other, FERRY_PLACE_DEVICE, FERRY_U8, shape);
    uint8_t *host = malloc((size_t)count);
    ferry_array rows = ferry_view_reshape(FERRY_HOST(host, count), shape);

    for (int64_t i = 0; i < count; i++)
        host[i] = pattern(i);
    OK(ferry_alloc(q, FERRY_U8, shape, &FERRY_INIT(ferry_alloc_options, .pitched = 1), &pitched));
    OK(ferry_copy(q, pitched, rows));
    OK(ferry_copy(q, there, pitched));
    OK(ferry_zero(q, pitched));
    OK(ferry_copy(q, pitched, there));
    memset(host, 0, (size_t)count);
    OK(ferry_pin(q, rows, &pinned));
    OK(ferry_copy(q, pinned, pitched));
    OK(ferry_finish(q));
    assert_int_equal(wrong_bytes(host), 0);

    ferry_free(&pinned);
    ferry_free(&pitched);
    ferry_free(&there);
    ferry_queue_release(other);
    free(host);
}

/* Every other byte, rows, or slices of rows. */
static ferry_array part_of(ferry_array bytes, int axes) {
    if (!axes) return ferry_view_step(bytes, 0, 2);
    ferry_array box =
        ferry_view_slice(ferry_view_reshape(bytes, FERRY_SHAPE(4, 8, -1)), 2, 10, 110);
    return axes == 1 ? box : ferry_view_slice(box, 1, 2, 7);
}

/* Each of these gives the driver an offset or a size that does not fit 32 bits. */
CASE(the_far_end_of_a_buffer_is_reached) {
    enum { TAIL = 4096 };
    const int64_t size = 2 * count;
    static uint8_t wanted[TAIL], given[TAIL], got[TAIL];
    ferry_array d;
    ferry_array image;

    if (!getenv("FERRY_TEST_LARGE") || on_cpu()) skip();
    OK(ferry_alloc(q, FERRY_U8, FERRY_SHAPE(size),
                   &FERRY_INIT(ferry_alloc_options, .access = FERRY_READ_ONLY), &d));
    OK(ferry_alloc(q, FERRY_U8, FERRY_SHAPE(4, 16, 4),
                   &FERRY_INIT(ferry_alloc_options, .place = FERRY_PLACE_IMAGE, .channels = 4),
                   &image));
    ferry_array pinned = allocate(q, FERRY_PLACE_PINNED, FERRY_U8, FERRY_SHAPE(TAIL));
    ferry_array near = allocate(q, FERRY_PLACE_DEVICE, FERRY_U8, FERRY_SHAPE(TAIL));
    ferry_array tail = ferry_view_slice(d, 0, size - TAIL, size);
    ferry_array sources[] = {FERRY_IN(given, TAIL), pinned, near};

    OK(ferry_fill(q, d, 7));
    memset(wanted, 7, TAIL);
    for (int trial = 0; trial < 9; trial++) {
        random_bytes(given, TAIL);
        OK(ferry_copy(q, sources[1 + trial % 3 / 2], sources[0]));
        OK(ferry_copy(q, part_of(tail, trial / 3), part_of(sources[trial % 3], trial / 3)));
        OK(ferry_copy(q, part_of(FERRY_HOST(wanted, TAIL), trial / 3),
                      part_of(sources[0], trial / 3)));
        OK(ferry_copy(q, FERRY_OUT(got, TAIL), tail));
        assert_memory_equal(got, wanted, TAIL);
    }

    ferry_array pixels = ferry_view_reshape(tail, FERRY_SHAPE(-1, 4, 16, 4));
    OK(ferry_copy(q, image, ferry_view_index(pixels, 0, 3)));
    OK(ferry_copy(q, ferry_view_index(pixels, 0, 0), image));
    OK(ferry_copy(q, FERRY_OUT(got, TAIL), tail));
    assert_memory_equal(got, wanted + 3 * 256, 256);
    ferry_free(&d);
    ferry_free(&image);
    ferry_free(&pinned);
    ferry_free(&near);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {TEST(every_byte_is_moved_and_reached),
                                       TEST(pitched_rows_go_round_to_the_last_byte),
                                       TEST(the_far_end_of_a_buffer_is_reached)};
    start_tests(argc, argv, false);
    return end_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
