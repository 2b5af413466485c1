/* Data that is larger than FERRY_MEMORY_LIMIT. FERRY_TEST_LARGE=1 makes it 1 GiB, and 10 GiB for
 * the check of flat memory. */
#include "tape.h"

#include <unistd.h>

static const char source[] = "kernel void stencil(global const uint *in, global uint *out, int "
                             "before, int length, int after) {"
                             "    int i = get_global_id(0);"
                             "    uint left = i + before >= 2 ? in[before + i - 2] : 0;"
                             "    uint right = i + 1 < length + after ? in[before + i + 1] : 0;"
                             "    out[i] = left * 3 ^ (in[before + i] + right * 7);"
                             "}";

static int64_t count;
static uint32_t *input;
static uint32_t *unstreamed;
static ferry_kernel *stencil;

static uint32_t value_at(int64_t i, int64_t length) {
    return i < 0 || i >= length ? 0 : (uint32_t)(i ^ i >> 13) * 2654435761u;
}

static uint32_t result_at(int64_t i, int64_t length) {
    return value_at(i - 2, length) * 3 ^ (value_at(i, length) + value_at(i + 1, length) * 7);
}

/* The limit is read when a device is opened, so the run without one comes first. */
static int run_whole_then_limit(void **state) {
    (void)state;
    count = (getenv("FERRY_TEST_LARGE") ? 1024 : 96) * MIB / 4;
    input = malloc((size_t)count * 4);
    unstreamed = malloc((size_t)count * 4);
    for (int64_t i = 0; i < count; i++)
        input[i] = value_at(i, count);

    stencil = compile(source);
    OK(ferry_run(q, stencil, FERRY_RANGE(count), FERRY_IN(input, count),
                 FERRY_OUT(unstreamed, count), 0, count, 0));
    ferry_kernel_release(stencil);
    ferry_queue_release(q);
    setenv("FERRY_MEMORY_LIMIT", "64M", 1);
    OK(ferry_open(NULL, &q));
    stencil = compile(source);
    return 0;
}

static int release_all(void **state) {
    (void)state;
    ferry_kernel_release(stencil);
    free(input);
    free(unstreamed);
    return 0;
}

static ferry_status stream(ferry_queue *other, ferry_arg in, ferry_arg out) {
    return ferry_stream(q, stencil,
                        OPTIONS(.halo_before = 2, .halo_after = 1, .other_queues = &other,
                                .other_queue_count = other != NULL),
                        in, out, FERRY_HALO_BEFORE, FERRY_CHUNK_LENGTH, FERRY_HALO_AFTER);
}

CASE(a_streamed_stencil_equals_the_unstreamed_one) {
    ferry_queue *other = open_other_device();
    uint32_t *output = malloc((size_t)count * 4);
    ferry_array whole;

    FAILS(ferry_alloc(q, FERRY_U32, FERRY_SHAPE(count), NULL, &whole), FERRY_ERROR_MEMORY,
          "FERRY_MEMORY_LIMIT");
    for (int devices = 1; devices <= 2; devices++) {
        memset(output, 0, (size_t)count * 4);
        OK(stream(devices == 2 ? other : NULL, FERRY_ARG(FERRY_IN(input, count)),
                  FERRY_ARG(FERRY_OUT(output, count))));
        assert_true(!memcmp(output, unstreamed, (size_t)count * 4));
    }
    ferry_queue_release(other);
    free(output);
}

typedef struct flow {
    int64_t length;
    int64_t read;
    int64_t written;
    int64_t wrong;
    int64_t peak; /* resident bytes */
} flow;

static int64_t resident_bytes(void) {
    FILE *file = fopen("/proc/self/statm", "r");
    char line[200] = "";

    assert_non_null(fgets(line, sizeof line, file));
    fclose(file);
    return strtoll(strchr(line, ' '), NULL, 10) * sysconf(_SC_PAGESIZE);
}

static ferry_status generate(void *state, void *buffer, size_t size, size_t *got) {
    flow *self = state;
    int64_t n = (int64_t)size / 4 < self->length - self->read ? (int64_t)size / 4
                                                              : self->length - self->read;

    for (int64_t i = 0, first = self->read, length = self->length; i < n; i++)
        ((uint32_t *)buffer)[i] = value_at(first + i, length);
    self->read += n;
    *got = (size_t)n * 4;
    return FERRY_OK;
}

static ferry_status verify(void *state, const void *buffer, size_t size) {
    flow *self = state;
    int64_t resident = resident_bytes();
    int64_t wrong = 0;

    for (int64_t i = 0; i < (int64_t)size / 4; i++)
        wrong += ((const uint32_t *)buffer)[i] != result_at(self->written + i, self->length);
    self->wrong += wrong;
    self->written += (int64_t)size / 4;
    if (resident > self->peak) self->peak = resident;
    return FERRY_OK;
}

static int64_t peak_for(ferry_queue *other, int64_t length) {
    flow data = {.length = length};

    OK(stream(
        other,
        FERRY_SOURCE(
            &FERRY_INIT(ferry_source, .type = FERRY_U32, .read = generate, .state = &data)),
        FERRY_SINK(&FERRY_INIT(ferry_sink, .type = FERRY_U32, .write = verify, .state = &data))));
    assert_int_equal(data.written, length);
    assert_int_equal(data.wrong, 0);
    return data.peak;
}

/* A sanitizer's own memory is not flat, and its checks gain nothing from the length. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
enum { SANITIZED = 1 };
#else
enum { SANITIZED = 0 };
#endif

/* 10 GiB take a CPU long, so there the plain run has one device, and --discrete has two. */
CASE(memory_is_flat_at_ten_times_the_length) {
    bool shares_the_turns = getenv("FERRY_TEST_LARGE") && (on_cpu() || flags.discrete);
    ferry_queue *other = open_other_device();

    for (int devices = 1; devices <= 2; devices++) {
        if (shares_the_turns && devices != 1 + flags.discrete) continue;

        int64_t once = peak_for(devices == 2 ? other : NULL, count);
        if (SANITIZED) continue;

        uint64_t allocations = memory_usage(q).driver_allocations;
        int64_t tenfold = peak_for(devices == 2 ? other : NULL, 10 * count);
        print_message("peak on %d: %lld MiB, then %lld MiB\n", devices, (long long)(once / MIB),
                      (long long)(tenfold / MIB));
        assert_int_equal(memory_usage(q).driver_allocations, allocations);
        /* A slot of the slower device may go untouched in the shorter run. */
        assert_true(tenfold < once + 48 * MIB);
    }
    ferry_queue_release(other);
}

CASE(chunks_shrink_to_fit_beside_a_table_and_to_a_row_of_many_groups) {
    enum { WIDTH = 131072 };
    ferry_kernel *k =
        compile("kernel void k(global const uint *table, global const uint *x, global uint *y) {"
                "    y[get_global_id(0)] = x[get_global_id(0)] + table[5];"
                "}");
    uint32_t *output = calloc(40 * WIDTH, sizeof *output);

    OK(ferry_stream(q, k, OPTIONS(.range = ferry_range_local(FERRY_RANGE(WIDTH), FERRY_RANGE(256))),
                    FERRY_WHOLE(FERRY_IN(input, 61 * MIB / 4)), FERRY_IN(input, 40, WIDTH),
                    FERRY_OUT(output, 40, WIDTH)));
    for (int i = 0; i < 40 * WIDTH; i++)
        assert_true(output[i] == input[i] + input[5]);
    free(output);
    ferry_kernel_release(k);
}

CASE(a_chunk_that_cannot_fit_says_so) {
    if (on_cpu()) skip();
    FAILS(ferry_stream(q, stencil, OPTIONS(.chunk_length = 20 * MIB), FERRY_IN(input, count),
                       FERRY_OUT(unstreamed, count), 0, FERRY_CHUNK_LENGTH, 0),
          FERRY_ERROR_MEMORY, "room for a chunk", "FERRY_MEMORY_LIMIT");
    assert_int_equal(memory_usage(q).device_in_use, 0);
}

CASE(a_copy_takes_smaller_pieces_when_memory_is_short) {
    ferry_array d = allocate(q, FERRY_PLACE_DEVICE, FERRY_U32, FERRY_SHAPE(15 * MIB));
    ferry_array odd = ferry_view_step(d, 0, -2);
    int64_t length = odd.shape[0];
    uint32_t *back = malloc((size_t)length * 4);

    OK(ferry_copy(q, odd, FERRY_IN(input, length)));
    OK(ferry_copy(q, FERRY_OUT(back, length), odd));
    assert_true(!memcmp(back, input, (size_t)length * 4));
    ferry_free(&d);
    free(back);
}

static ferry_array megabytes(ferry_queue *queue, int64_t size) {
    return allocate(queue, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(size * MIB / 4));
}

/* The copies need temporaries, and the blocks that would make room are in use behind them. */
CASE(arrays_come_and_go_around_queued_copies_between_devices) {
    ferry_queue *other = open_other_device();
    ferry_array there = megabytes(other, 10);
    ferry_array delay = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(1));

    OK(ferry_fill(other, there, 3));
    OK(ferry_finish(other));
    for (int round = 0; round < 6; round++) {
        ferry_array here = megabytes(q, 20);
        set_slowly(q, delay, 0);
        OK(ferry_copy(q, ferry_view_step(here, 0, -2), there));
        if (round == 0 || round == 5) {
            ferry_array behind = megabytes(q, 40);
            OK(ferry_zero(q, behind));
            OK(ferry_free(&behind));
            expect_all(q, ferry_view_step(here, 0, -2), 3);
        }
        OK(ferry_free(&here));
    }
    ferry_queue_release(other);
    ferry_free(&there);
    ferry_free(&delay);
}

CASE(the_limit_holds_behind_a_signal) {
    ferry_queue *producer = open_sibling();
    ferry_signal *signal = NULL;

    OK(ferry_signal_create(producer, &signal));
    OK(ferry_queue_wait_signal(q, signal, 1));
    ferry_array d = megabytes(q, 40);
    OK(ferry_zero(q, d));
    OK(ferry_free(&d));
    FAILS(ferry_alloc(q, FERRY_U8, FERRY_SHAPE(40 * MIB), NULL, &d), FERRY_ERROR_MEMORY,
          "waits for a signal");
    OK(ferry_signal_set(signal, 1));
    d = megabytes(q, 40);
    ferry_free(&d);
    ferry_signal_release(signal);
    ferry_queue_release(producer);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(a_streamed_stencil_equals_the_unstreamed_one),
        TEST(memory_is_flat_at_ten_times_the_length),
        TEST(chunks_shrink_to_fit_beside_a_table_and_to_a_row_of_many_groups),
        TEST(a_chunk_that_cannot_fit_says_so),
        TEST(a_copy_takes_smaller_pieces_when_memory_is_short),
        TEST(arrays_come_and_go_around_queued_copies_between_devices),
        TEST(the_limit_holds_behind_a_signal),
    };
    start_tests(argc, argv, false);
    return end_tests(cmocka_run_group_tests(tests, run_whole_then_limit, release_all));
}
