/* FERRY_CHECK=1. Every stray write here stays inside a guard. */
#include "support.h"

#include <ferry/opencl.h>
#include <math.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#define STRAYS(call, ...) FAILS(call, FERRY_ERROR_EXECUTION, __VA_ARGS__)

enum { COUNT = 1000, ALIGNED = 1024 };

static const char source[] =
    "kernel void poke(global int *x, long first, long count) {"
    "    for (long i = first; i < first + count; i++) x[i] = 7;"
    "}"
    "kernel void pair(global int *a, long i, global int *b, long j) { a[i] = 1; b[j] = b[j] + 2; }"
    "kernel void bump(global int *x, long count) { for (long i = 0; i < count; i++) x[i]++; }"
    "kernel void add(global const float *x, global float *y, long i) { y[i] += x[i]; }"
    "kernel void move(global const uchar *x, global uchar *y, long i) { y[i] = x[i]; }"
    "kernel void wide(global int4 *x, long i) { x[i].y = 7; }"
    "kernel void rows(global int *x, long position, long length, long wrong) {"
    "    if (get_global_id(0)) return;"
    "    for (long i = 0; i < length + (position == wrong); i++) x[i] = position + i;"
    "}";

static ferry_kernel *poke, *pair, *bump, *add, *move, *wide, *rows;

static ferry_status poke_at(ferry_queue *queue, ferry_array array, int64_t first, int64_t count) {
    return ferry_run(queue, poke, FERRY_RANGE(1), array, first, count);
}

static ferry_array zeros(ferry_place place, int64_t count) {
    ferry_array array = allocate(q, place, FERRY_I32, FERRY_SHAPE(count));
    OK(ferry_zero(q, array));
    return array;
}

/* For an array of COUNT integers, which it leaves all 7. */
static void expect_both_ends_guarded(ferry_array array) {
    STRAYS(poke_at(q, array, COUNT, 1), "`poke`",
           "wrote 4 bytes (1 element) past the end of `x` (i32[1000]), at index 1000");
    STRAYS(poke_at(q, array, -1, 1),
           "wrote 4 bytes (1 element) before the start of `x` (i32[1000]), at index -1");
    STRAYS(poke_at(q, array, COUNT + 2999, 1), "12000 bytes (3000 elements) past the end",
           "at index 3999");
    STRAYS(poke_at(q, array, -3, COUNT + 27), "12 bytes (3 elements) before the start",
           "at indexes -3 to -1; and 96 bytes (24 elements) past the end", "indexes 1000 to 1023");
    expect_all(q, array, 7);

    OK(poke_at(q, array, 0, COUNT));
    OK(ferry_finish(q));
}

CASE(a_device_array_is_guarded_in_each_life_of_its_memory) {
    ferry_array array = zeros(FERRY_PLACE_DEVICE, COUNT + 20);
    OK(poke_at(q, array, 0, COUNT + 20));
    ferry_free(&array);
    uint64_t allocations = memory_usage(q).driver_allocations;

    array = zeros(FERRY_PLACE_DEVICE, COUNT);
    assert_int_equal(memory_usage(q).driver_allocations, allocations);
    assert_int_equal(memory_usage(q).device_in_use, 4096);
    expect_both_ends_guarded(array);
    ferry_free(&array);

    array = zeros(FERRY_PLACE_DEVICE, 1024);
    OK(poke_at(q, array, 0, 1024));
    STRAYS(poke_at(q, array, 0, 1025), "wrote 4 bytes (1 element) past the end");
    STRAYS(poke_at(q, array, 1024, 4096), "at least 16384 bytes (4096 elements) past the end");
    ferry_free(&array);
}

CASE(a_large_array_has_a_longer_guard) {
    ferry_array array = zeros(FERRY_PLACE_DEVICE, 100000);
    STRAYS(poke_at(q, array, 199999, 1), "wrote 400000 bytes (100000 elements) past the end");
    ferry_free(&array);
}

CASE(pinned_arrays_and_mirrors_are_guarded) {
    ferry_array array = zeros(FERRY_PLACE_PINNED, COUNT);
    ferry_mirror *mirror = NULL;

    expect_both_ends_guarded(array);
    ferry_free(&array);

    OK(ferry_mirror_create(q, FERRY_I32, FERRY_SHAPE(COUNT), NULL, &mirror));
    OK(ferry_mirror_device(q, mirror, FERRY_READ_WRITE, &array));
    expect_both_ends_guarded(array);
    OK(ferry_mirror_host(q, mirror, FERRY_READ_ONLY, &array));
    assert_int_equal(((int *)array.data)[COUNT - 1], 7);
    ferry_mirror_release(mirror);
}

CASE(a_stray_write_never_reaches_the_programs_memory) {
    static int memory[6 * COUNT];
    int *x = memory + COUNT;

    STRAYS(poke_at(q, FERRY_IN(x, COUNT), 0, COUNT + 1), "(1 element) past the end of `x`");
    assert_int_equal(x[0], 0);
    STRAYS(poke_at(q, FERRY_OUT(x, COUNT), -2, 4), "(2 elements) before the start of `x`");
    expect_both_ends_guarded(FERRY_INOUT(x, COUNT));
    for (int i = 0; i < 6 * COUNT; i++)
        assert_int_equal(memory[i], i / COUNT == 1 ? 7 : 0);
}

CASE(a_slice_is_guarded_within_its_parent) {
    static const int64_t starts[] = {0, 3, ALIGNED, 2 * ALIGNED};
    enum { TOTAL = 2 * ALIGNED + COUNT };

    for (size_t i = 0; i < LENGTH(starts); i++) {
        ferry_array parent = zeros(FERRY_PLACE_DEVICE, TOTAL);
        int64_t start = starts[i];

        expect_both_ends_guarded(ferry_view_slice(parent, 0, start, start + COUNT));
        expect_all(q, ferry_view_slice(parent, 0, 0, start), 0);
        expect_all(q, ferry_view_slice(parent, 0, start + COUNT, TOTAL), 0);
        ferry_free(&parent);
    }
}

CASE(a_strided_array_is_guarded_outside_its_span) {
    static int host[8][10];
    ferry_array pitched;

    OK(ferry_alloc(q, FERRY_I32, FERRY_SHAPE(5, 3), &FERRY_INIT(ferry_alloc_options, .pitched = 1),
                   &pitched));
    int64_t pitch = pitched.strides[0] / 4;
    OK(ferry_run(q, poke, FERRY_RANGE(1), FERRY_STRIDED(pitched), 0, 5 * pitch));
    STRAYS(ferry_run(q, poke, FERRY_RANGE(1), FERRY_STRIDED(pitched), 5 * pitch, 1),
           "past the end of `x` (i32[5, 3])");
    ferry_free(&pitched);

    ferry_array columns = ferry_view_slice(FERRY_INOUT(&host[0][0], 4, 10), 1, 0, 6);
    OK(ferry_run(q, poke, FERRY_RANGE(1), FERRY_STRIDED(columns), 30, 6));
    STRAYS(ferry_run(q, poke, FERRY_RANGE(1), FERRY_STRIDED(columns), 40, 1),
           "20 bytes (5 elements) past the end of `x` (i32[4, 6]), at index 40");
    assert_int_equal(host[3][5], 7);
    assert_int_equal(host[4][0], 0);
}

CASE(the_distance_counts_what_the_parameter_points_to) {
    ferry_array array = zeros(FERRY_PLACE_DEVICE, COUNT);

    OK(ferry_run(q, wide, FERRY_RANGE(1), array, 249));
    STRAYS(ferry_run(q, wide, FERRY_RANGE(1), array, 251), "32 bytes (2 elements) past the end",
           "at index 251");
    ferry_free(&array);
}

CASE(a_write_of_what_was_read_out_of_bounds_is_seen) {
    for (int64_t length = 1; length <= 4; length++) {
        ferry_array x = allocate(q, FERRY_PLACE_DEVICE, FERRY_U8, FERRY_SHAPE(4 * length));
        ferry_array y = allocate(q, FERRY_PLACE_DEVICE, FERRY_U8, FERRY_SHAPE(4 * length));
        ferry_array bytes = allocate(q, FERRY_PLACE_DEVICE, FERRY_U8, FERRY_SHAPE(length));

        STRAYS(ferry_run(q, move, FERRY_RANGE(1), x, y, 4 * length), "1 byte (1 element) past");
        STRAYS(ferry_run(q, move, FERRY_RANGE(1), x, bytes, length), "1 byte (1 element) past");
        STRAYS(ferry_run(q, add, FERRY_RANGE(1), ferry_view_as(x, FERRY_F32),
                         ferry_view_as(y, FERRY_F32), length),
               "4 bytes (1 element) past the end of `y`");
        ferry_free(&x);
        ferry_free(&y);
        ferry_free(&bytes);
    }
}

CASE(the_report_names_each_parameter_that_strayed) {
    ferry_array a = zeros(FERRY_PLACE_DEVICE, 10);
    ferry_array b = zeros(FERRY_PLACE_DEVICE, 20);

    STRAYS(ferry_run(q, pair, FERRY_RANGE(1), a, 9, b, 20), "`pair`", "end of `b` (i32[20])");
    assert_null(strstr(ferry_last_error(), "`a`"));
    STRAYS(ferry_run(q, pair, FERRY_RANGE(1), a, -1, b, 21), "before the start of `a` (i32[10])",
           "(2 elements) past the end of `b`");
    ferry_free(&a);
    ferry_free(&b);
}

CASE(views_of_one_array_still_see_each_others_writes) {
    ferry_array whole = zeros(FERRY_PLACE_DEVICE, ALIGNED);
    ferry_array most = ferry_view_slice(whole, 0, 0, COUNT);
    ferry_array one = ferry_view_slice(whole, 0, 5, 6);
    int host[4] = {0};

    OK(ferry_run(q, pair, FERRY_RANGE(1), most, 5, whole, 5));
    expect_all(q, one, 3);
    OK(ferry_zero(q, whole));
    OK(ferry_run(q, pair, FERRY_RANGE(1), most, 5, most, 5));
    expect_all(q, one, 3);
    STRAYS(ferry_run(q, pair, FERRY_RANGE(1), most, 0, whole, ALIGNED),
           "wrote 4 bytes (1 element) past the end of `b`");

    OK(ferry_run(q, pair, FERRY_RANGE(1), FERRY_INOUT(host, 4), 1, FERRY_INOUT(host, 4), 1));
    assert_int_equal(host[1], 3);
    ferry_free(&whole);
}

CASE(a_guarded_array_is_copied_to_and_from_an_image) {
    ferry_array image = allocate(q, FERRY_PLACE_IMAGE, FERRY_I32, FERRY_SHAPE(10, 100));
    ferry_array from = zeros(FERRY_PLACE_DEVICE, COUNT);
    ferry_array to = zeros(FERRY_PLACE_DEVICE, COUNT);

    OK(poke_at(q, from, 0, COUNT));
    OK(ferry_copy(q, image, ferry_view_reshape(from, FERRY_SHAPE(10, 100))));
    OK(ferry_copy(q, ferry_view_reshape(to, FERRY_SHAPE(10, 100)), image));
    expect_all(q, to, 7);
    ferry_free(&image);
    ferry_free(&from);
    ferry_free(&to);
}

CASE(fresh_memory_is_poisoned) {
    static const ferry_place places[] = {FERRY_PLACE_DEVICE, FERRY_PLACE_PINNED};
    double doubles[COUNT / 2] = {0};
    int host[4] = {0};

    for (int round = 0; round < 4; round++) {
        ferry_array array = allocate(q, places[round / 2], FERRY_I32, FERRY_SHAPE(COUNT));
        expect_all(q, array, -1);
        OK(ferry_copy(q, FERRY_OUT(doubles, COUNT / 2), ferry_view_as(array, FERRY_F64)));
        assert_true(isnan(doubles[0]) && isnan(doubles[COUNT / 2 - 1]));
        OK(ferry_zero(q, array));
        ferry_free(&array);
    }

    OK(poke_at(q, FERRY_OUT(host, 4), 1, 2));
    assert_memory_equal(host, ((int[]){-1, 7, 7, -1}), sizeof host);
}

/* The pool hands out memory that one queue is still filling, and another queue uses it at once. */
CASE(poison_follows_earlier_work_and_precedes_later) {
    ferry_queue *other = open_sibling();

    for (int round = 0; round < 20; round++) {
        ferry_array before = zeros(FERRY_PLACE_DEVICE, MIB);
        ferry_free(&before);
        ferry_array after = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(MIB));
        ferry_array tail = ferry_view_slice(after, 0, MIB - 8, MIB);

        OK(ferry_fill(other, tail, 5));
        expect_all(other, ferry_view_slice(after, 0, MIB - 16, MIB - 8), -1);
        OK(ferry_finish(q));
        expect_all(q, tail, 5);
        ferry_free(&after);
    }
    ferry_queue_release(other);
}

CASE(a_stream_names_the_chunk) {
    static int x[2 * COUNT];
    ferry_stream_options options = FERRY_INIT(ferry_stream_options, .chunk_length = 256);

    STRAYS(ferry_stream(q, rows, &options, FERRY_OUT(x, COUNT), FERRY_CHUNK_POSITION,
                        FERRY_CHUNK_LENGTH, 256),
           "`rows`", "the chunk at row 256", "(1 element) past the end of `x` (i32[256])");
    STRAYS(ferry_stream(q, rows, &options, FERRY_OUT(x, COUNT), FERRY_CHUNK_POSITION,
                        FERRY_CHUNK_LENGTH, 768),
           "the chunk at row 768", "(1 element) past the end of `x` (i32[232])");
    OK(ferry_stream(q, rows, &options, FERRY_OUT(x, COUNT), FERRY_CHUNK_POSITION,
                    FERRY_CHUNK_LENGTH, -1));
    for (int i = 0; i < 2 * COUNT; i++)
        assert_int_equal(x[i], i < COUNT ? i : 0);
}

CASE(behind_a_signal_the_next_wait_reports) {
    ferry_queue *waiter = open_sibling();
    ferry_array device = zeros(FERRY_PLACE_DEVICE, COUNT);
    ferry_array pinned = zeros(FERRY_PLACE_PINNED, COUNT);
    ferry_signal *signal = NULL;

    OK(ferry_finish(q));
    OK(ferry_signal_create(q, &signal));
    for (uint64_t value = 1; value <= 3; value++) {
        OK(ferry_queue_wait_signal(waiter, signal, value));
        OK(ferry_run(waiter, bump, FERRY_RANGE(1), device, COUNT + (value == 1)));
        OK(ferry_run(waiter, bump, FERRY_RANGE(1), pinned, COUNT + (value == 2)));
        OK(poke_at(q, device, 0, COUNT));
        OK(ferry_signal_set(signal, value));
        if (value == 3) OK(ferry_finish(waiter));
        else
            STRAYS(ferry_finish(waiter), "`bump`",
                   "4 bytes (1 element) past the end of `x` (i32[1000]), at index 1000");
        OK(ferry_finish(waiter));
        expect_all(q, device, 8);
    }
    expect_all(q, pinned, 3);

    ferry_signal_release(signal);
    ferry_free(&device);
    ferry_free(&pinned);
    ferry_queue_release(waiter);
}

enum { THREADS = 4, ROUNDS = 25 };

typedef struct worker {
    pthread_t thread;
    ferry_queue *queue;
    ferry_array whole;
    bool strays;
    int failures;
} worker;

static void *work(void *argument) {
    worker *own = argument;
    ferry_array slice = ferry_view_slice(own->whole, 0, 0, COUNT);

    for (int i = 0; i < ROUNDS; i++) {
        own->failures += !!ferry_run(own->queue, bump, FERRY_RANGE(1), slice, COUNT);
        own->failures += !!poke_at(own->queue, own->whole, ALIGNED - 1, 1 + own->strays);
    }
    return NULL;
}

CASE(threads_lose_no_write_and_get_only_their_own_reports) {
    ferry_array whole = zeros(FERRY_PLACE_DEVICE, ALIGNED);
    worker workers[THREADS];

    for (int i = 0; i < THREADS; i++) {
        workers[i] = (worker){.queue = q, .whole = whole, .strays = i == 0};
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(workers[i].failures, i == 0 ? ROUNDS : 0);
    expect_all(q, ferry_view_slice(whole, 0, 0, COUNT), THREADS * ROUNDS);
    ferry_free(&whole);
}

/* From here on the program could hold any queue back unseen, so this case comes last. */
CASE(with_the_drivers_queue_in_the_programs_hands_the_next_wait_reports) {
    ferry_array array = zeros(FERRY_PLACE_DEVICE, COUNT);
    int host[4] = {0};

    assert_non_null(ferry_cl_queue(q));
    OK(poke_at(q, array, -1, 1));
    STRAYS(ferry_finish(q), "`poke`", "(1 element) before the start of `x`");
    OK(poke_at(q, array, 0, COUNT));
    OK(ferry_finish(q));
    STRAYS(poke_at(q, FERRY_INOUT(host, 4), 4, 1), "past the end of `x` (i32[4])");
    ferry_free(&array);
}

/* The cases for the list at exit run this program again, with --leak. */

static ferry_array freed_at_exit;

static void free_at_exit(void) {
    ferry_free(&freed_at_exit);
}

static int leak(void) {
    ferry_program *program = NULL;
    ferry_kernel *kernel = NULL;
    ferry_signal *signal = NULL;
    ferry_mirror *mirror = NULL;
    ferry_event *event = NULL;
    ferry_array locked;

    if (atexit(free_at_exit)) return 1;
    OK(ferry_open(NULL, &q));
    OK(ferry_program_build(q, source, NULL, &program));
    OK(ferry_program_kernel(program, "bump", &kernel));
    ferry_kernel_release(kernel);
    OK(ferry_program_kernel(program, "poke", &kernel));
    OK(ferry_signal_create(q, &signal));
    OK(ferry_signal_set(signal, 1));
    OK(ferry_event_record(q, &event));
    OK(ferry_mirror_create(q, FERRY_F64, FERRY_SHAPE(6), NULL, &mirror));
    freed_at_exit = allocate(q, FERRY_PLACE_DEVICE, FERRY_U8, FERRY_SHAPE(1));

    ferry_array array = allocate(q, FERRY_PLACE_DEVICE, FERRY_F32, FERRY_SHAPE(3, 4));
    OK(ferry_lock(q, array, FERRY_READ_ONLY, &event, &locked));
    OK(ferry_unlock(q, locked));
    OK(ferry_lock(q, ferry_view_index(array, 0, 1), FERRY_READ_ONLY, NULL, &locked));
    for (int i = 0; i < 3; i++)
        allocate(q, FERRY_PLACE_PINNED, FERRY_U8, FERRY_SHAPE(5));
    for (int i = 0; i < 100; i++)
        allocate(q, FERRY_PLACE_DEVICE, FERRY_U8, FERRY_SHAPE(0, i));

    /* A driver's own exit handlers need not survive a fork. */
    if (on_cpu() && !fork()) {
        alarm(2);
        exit(0);
    }
    wait(NULL);
    return 0;
}

/* What such a run writes to standard error. */
static const char *messages_of_leak(const char *setting) {
    static char messages[16384];

    pid_t child = fork();
    if (!child) {
        setenv("FERRY_CHECK", setting, 1);
        setenv("ASAN_OPTIONS", "detect_leaks=0", 1);
        if (freopen("messages", "w", stderr)) execl(own_path(), own_path(), "--leak", NULL);
        _exit(1);
    }
    int outcome = -1;
    assert_int_equal(waitpid(child, &outcome, 0), child);

    FILE *file = fopen("messages", "r");
    assert_non_null(file);
    messages[fread(messages, 1, sizeof messages - 1, file)] = '\0';
    fclose(file);
    if (outcome) fail_msg("the child ended with %d: %s", outcome, messages);
    return messages;
}

CASE(objects_that_were_never_released_are_listed_once) {
    const char *list = strstr(messages_of_leak("1"), "FERRY_CHECK");
    char expected[1024];

    snprintf(expected, sizeof expected,
             "FERRY_CHECK: 112 objects were never released:\n"
             "  queue on %s\n"
             "  program <source>\n"
             "  kernel `poke`\n"
             "  signal\n"
             "  event\n"
             "  mirror f64[6]\n"
             "  device array f32[3, 4]\n"
             "  event of a lock on f32[3, 4]\n"
             "  lock on f32[4]\n"
             "  pinned array u8[5] (3 of these)\n"
             "  device array u8[0, 0]\n",
             ferry_queue_device(q)->name);
    assert_non_null(list);
    if (strncmp(list, expected, strlen(expected)) != 0) fail_msg("the list is:\n%s", list);
    assert_non_null(strstr(list, "  device array u8[0, 89]\n  and 10 more\n"));
    assert_null(strstr(list + 1, "FERRY_CHECK"));
    assert_null(strstr(messages_of_leak("0"), "FERRY_CHECK"));
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(a_device_array_is_guarded_in_each_life_of_its_memory),
        TEST(a_large_array_has_a_longer_guard),
        TEST(pinned_arrays_and_mirrors_are_guarded),
        TEST(a_stray_write_never_reaches_the_programs_memory),
        TEST(a_slice_is_guarded_within_its_parent),
        TEST(a_strided_array_is_guarded_outside_its_span),
        TEST(the_distance_counts_what_the_parameter_points_to),
        TEST(a_write_of_what_was_read_out_of_bounds_is_seen),
        TEST(the_report_names_each_parameter_that_strayed),
        TEST(views_of_one_array_still_see_each_others_writes),
        TEST(a_guarded_array_is_copied_to_and_from_an_image),
        TEST(fresh_memory_is_poisoned),
        TEST(poison_follows_earlier_work_and_precedes_later),
        TEST(a_stream_names_the_chunk),
        TEST(behind_a_signal_the_next_wait_reports),
        TEST(threads_lose_no_write_and_get_only_their_own_reports),
        TEST(objects_that_were_never_released_are_listed_once),
        TEST(with_the_drivers_queue_in_the_programs_hands_the_next_wait_reports),
    };
    ferry_kernel **kernels[] = {&poke, &pair, &bump, &add, &move, &wide, &rows};
    const char *names[] = {"poke", "pair", "bump", "add", "move", "wide", "rows"};
    ferry_program *program = NULL;

    if (argc == 2 && !strcmp(argv[1], "--leak")) return leak();
    setenv("FERRY_CHECK", "1", 1);
    start_tests(argc, argv, false);
    OK(ferry_program_build(q, source, NULL, &program));
    for (size_t i = 0; i < LENGTH(kernels); i++)
        OK(ferry_program_kernel(program, names[i], kernels[i]));
    ferry_program_release(program);

    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    for (size_t i = 0; i < LENGTH(kernels); i++)
        ferry_kernel_release(*kernels[i]);
    return end_tests(failures);
}
