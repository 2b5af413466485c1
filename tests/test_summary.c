/* The summary. test_trace.py runs these cases too, and holds their trace against it. */
#include "support.h"

#include <pthread.h>
#include <time.h>

enum { COUNT = 4096, THREADS = 4 };

static ferry_kernel *add;
static int numbers[COUNT];

static size_t row_count(void) {
    size_t count = 0;
    OK(ferry_summary_count(&count));
    return count;
}

/* The rows of that name added up, with the last one's route. */
static ferry_summary_row total(ferry_activity activity, const char *name) {
    ferry_summary_row sum = {.route = "none"};

    for (size_t i = 0, count = row_count(); i < count; i++) {
        ferry_summary_row row = FERRY_INIT(ferry_summary_row);
        OK(ferry_summary_at(i, &row));
        if (row.activity != activity || strcmp(row.name, name) != 0) continue;
        sum.route = row.route;
        sum.count += row.count;
        sum.bytes += row.bytes;
        sum.items += row.items;
        sum.seconds += row.seconds;
        sum.untimed += row.untimed;
    }
    return sum;
}

static void expect(ferry_activity activity, const char *name, const char *route, int64_t count,
                   int64_t bytes) {
    ferry_summary_row row = total(activity, name);

    if (route) assert_string_equal(row.route, route);
    if (count) assert_int_equal(row.count, count);
    assert_int_equal(row.bytes, bytes);
    assert_int_equal(row.untimed, 0);
}

static ferry_array named(ferry_place place, int64_t count, const char *name) {
    return ferry_array_named(allocate(q, place, FERRY_I32, FERRY_SHAPE(count)), name);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void run_add(ferry_queue *queue, ferry_array to, ferry_array from) {
    OK(ferry_run(queue, add, FERRY_RANGE(COUNT), to, from));
}

static int start_counting(void **state) {
    (void)state;
    if (!getenv("FERRY_TRACE")) {
        INVALID(ferry_summary_print(), "call ferry_summary_start before ferry_open");
        INVALID(ferry_summary_start(), "make the first call before ferry_open");
    }
    ferry_queue_release(q);
    OK(ferry_summary_start());
    OK(ferry_open(NULL, &q));
    add = compile("kernel void add(global int *to, global const int *from) {"
                  "    to[get_global_id(0)] += from[get_global_id(0)];"
                  "}");
    return 0;
}

static int release_kernel(void **state) {
    (void)state;
    ferry_kernel_release(add);
    return 0;
}

CASE(a_kernel_has_its_launches_bytes_and_items) {
    ferry_array a = named(FERRY_PLACE_DEVICE, COUNT, "a");
    ferry_array b = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(2, COUNT));

    OK(ferry_fill(q, a, 1));
    OK(ferry_fill(q, b, 10));
    OK(ferry_finish(q));
    OK(ferry_summary_start());
    assert_int_equal(row_count(), 0);
    run_add(q, a, b);
    run_add(q, a, ferry_view_index(b, 0, 0));
    expect_all(q, a, 21);

    expect(FERRY_ACTIVITY_KERNEL, "add", "", 2, 5 * sizeof numbers);
    assert_int_equal(total(FERRY_ACTIVITY_KERNEL, "add").items, 2 * COUNT);
    OK(ferry_free(&a));
    OK(ferry_free(&b));
}

/* The bounds hold on any machine under any load: the work lies within the calls around it. */
CASE(seconds_are_the_devices_own) {
    ferry_array a = named(FERRY_PLACE_DEVICE, 1, "a");

    OK(ferry_summary_start());
    double start = now();
    set_slowly(q, a, 1);
    OK(ferry_finish(q));
    double waited = now() - start;

    ferry_summary_row row = total(FERRY_ACTIVITY_KERNEL, "slow");
    assert_true(row.seconds > 0.005 && row.seconds < waited);
    assert_int_equal(row.untimed, 0);
    ferry_free(&a);
}

CASE(transfers_stand_under_their_arrays_and_routes) {
    int64_t large = 2 * MIB;
    int *ordinary = calloc((size_t)large, sizeof *ordinary);
    ferry_array big = named(FERRY_PLACE_DEVICE, large, "big");
    ferry_array small = named(FERRY_PLACE_DEVICE, COUNT, "small");
    ferry_array pinned = named(FERRY_PLACE_PINNED, COUNT, "pinned");
    ferry_array plain = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(COUNT));

    OK(ferry_summary_start());
    OK(ferry_copy(q, big, FERRY_IN(ordinary, large)));
    OK(ferry_copy(q, big, FERRY_IN(ordinary, large)));
    OK(ferry_copy(q, small, ferry_view_slice(big, 0, 64, 64 + COUNT)));
    OK(ferry_copy(q, pinned, small));
    OK(ferry_copy(q, plain, pinned));
    OK(ferry_copy(q, FERRY_OUT(numbers, COUNT), plain));
    OK(ferry_copy(q, FERRY_OUT(numbers, COUNT), pinned));
    OK(ferry_copy(q, ferry_view_slice(small, 0, 0, 0), FERRY_IN(numbers, 0)));

    expect(FERRY_ACTIVITY_UPLOAD, "big", on_cpu() ? "mapped" : "staged", 2, 2 * large * 4);
    expect(FERRY_ACTIVITY_COPY, "small", "device", 1, sizeof numbers);
    expect(FERRY_ACTIVITY_DOWNLOAD, "small", "pinned", 1, sizeof numbers);
    expect(FERRY_ACTIVITY_UPLOAD, "pinned", "pinned", 1, sizeof numbers);
    expect(FERRY_ACTIVITY_DOWNLOAD, "(unnamed)", on_cpu() ? "driver" : "bounced", 1,
           sizeof numbers);
    expect(FERRY_ACTIVITY_COPY, "pinned", "host", 1, sizeof numbers);
    assert_int_equal(row_count(), 6);
    assert_true(total(FERRY_ACTIVITY_UPLOAD, "big").seconds > 0);

    ferry_free(&big);
    ferry_free(&small);
    ferry_free(&pinned);
    ferry_free(&plain);
    free(ordinary);
}

CASE(a_queued_copy_between_devices_counts_once) {
    ferry_queue *other = open_other_device();
    ferry_array far = allocate(other, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(MIB));
    char name[] = "near";
    ferry_array near = named(FERRY_PLACE_DEVICE, MIB, name);

    name[0] = 'g';
    OK(ferry_zero(q, near));
    OK(ferry_summary_start());
    OK(ferry_copy(q, far, near));
    OK(ferry_finish(q));
    expect(FERRY_ACTIVITY_COPY, "near", "bridged", 1, 4 * MIB);

    ferry_free(&near);
    ferry_free(&far);
    ferry_queue_release(other);
}

/* A CPU device works on host memory where it lies. */
CASE(arguments_without_a_name_take_their_parameters) {
    int64_t moved = on_cpu() ? 0 : sizeof numbers;
    _Alignas(4096) static int sums[COUNT];
    _Alignas(4096) static int terms[COUNT];
    int64_t sum = 0;

    OK(ferry_summary_start());
    run_add(q, FERRY_INOUT(sums, COUNT), ferry_array_named(FERRY_IN(terms, COUNT), "terms"));
    expect(FERRY_ACTIVITY_UPLOAD, "add/to", NULL, 0, moved);
    expect(FERRY_ACTIVITY_DOWNLOAD, "add/to", NULL, 0, moved);
    expect(FERRY_ACTIVITY_UPLOAD, "terms", NULL, 0, moved);
    expect(FERRY_ACTIVITY_DOWNLOAD, "terms", NULL, 0, 0);

    OK(ferry_sum(q, FERRY_OUT(&sum, 1), FERRY_IN(terms, COUNT), NULL));
    expect(FERRY_ACTIVITY_UPLOAD, "ferry_sum/in", NULL, 0, moved);

    /* The terms, and partial sums, which are far fewer. */
    assert_in_range(total(FERRY_ACTIVITY_KERNEL, "ferry_sum/reduce").bytes, sizeof terms,
                    sizeof terms * 5 / 4);
}

CASE(a_stream_counts_each_chunk) {
    int64_t count = 10 * COUNT;
    int64_t moved = on_cpu() ? 0 : count * 4;
    int *memory = aligned_alloc(4096, 2 * (size_t)count * sizeof *memory);
    ferry_stream_options options = FERRY_INIT(ferry_stream_options, .chunk_length = COUNT);

    memset(memory, 0, 2 * (size_t)count * sizeof *memory);
    OK(ferry_summary_start());
    OK(ferry_stream(q, add, &options, ferry_array_named(FERRY_INOUT(memory, count), "flow"),
                    FERRY_IN(memory + count, count)));
    expect(FERRY_ACTIVITY_KERNEL, "add", "", 10, 2 * count * 4);
    expect(FERRY_ACTIVITY_UPLOAD, "flow", moved ? "staged" : NULL, moved ? 10 : 0, moved);
    expect(FERRY_ACTIVITY_DOWNLOAD, "flow", moved ? "staged" : NULL, moved ? 10 : 0, moved);
    expect(FERRY_ACTIVITY_UPLOAD, "add/from", NULL, 0, moved);
    free(memory);
}

CASE(work_that_has_not_ended_is_untimed) {
    ferry_array a = named(FERRY_PLACE_DEVICE, COUNT, "a");
    ferry_queue *producer = open_sibling();
    ferry_signal *signal = NULL;

    OK(ferry_signal_create(producer, &signal));
    OK(ferry_queue_wait_signal(q, signal, 1));
    run_add(q, a, a);
    OK(ferry_summary_start());
    run_add(q, a, a);
    ferry_summary_row early = total(FERRY_ACTIVITY_KERNEL, "add");
    OK(ferry_signal_set(signal, 1));
    OK(ferry_finish(q));

    assert_true(early.count == 1 && early.untimed == 1 && early.seconds == 0);
    expect(FERRY_ACTIVITY_KERNEL, "add", "", 1, 2 * sizeof numbers);
    ferry_signal_release(signal);
    ferry_queue_release(producer);
    ferry_free(&a);
}

/* A GPU's driver would make the host wait long before. */
CASE(a_host_that_runs_far_ahead_is_not_held_back) {
    enum { TIMED = 65536, LAUNCHES = TIMED + 100 };
    if (!on_cpu() || getenv("FERRY_TRACE") || getenv("FERRY_CHECK")) skip();

    ferry_array a = named(FERRY_PLACE_DEVICE, 1, "a");
    ferry_queue *producer = open_sibling();
    ferry_signal *signal = NULL;

    OK(ferry_summary_start());
    OK(ferry_signal_create(producer, &signal));
    OK(ferry_queue_wait_signal(q, signal, 1));
    for (int i = 0; i < LAUNCHES; i++)
        OK(ferry_run(q, add, FERRY_RANGE(1), a, a));
    OK(ferry_signal_set(signal, 1));
    OK(ferry_finish(q));

    ferry_summary_row row = total(FERRY_ACTIVITY_KERNEL, "add");
    assert_int_equal(row.count, LAUNCHES);
    assert_int_equal(row.untimed, LAUNCHES - TIMED);
    ferry_signal_release(signal);
    ferry_queue_release(producer);
    ferry_free(&a);
}

CASE(a_clock_that_cannot_be_read_costs_only_the_time) {
    static const char *const faults[] = {"clGetEventProfilingInfo 0 -7", "clRetainEvent 0 -6"};
    ferry_array a = named(FERRY_PLACE_DEVICE, 1, "a");
    int value = 7;

    OK(ferry_fill(q, a, 42));
    expect_all(q, a, 42);
    for (size_t i = 0; i < LENGTH(faults); i++) {
        long live = driver_get("live");
        OK(ferry_summary_start());
        driver_set("fail", faults[i]);
        OK(ferry_copy(q, FERRY_OUT(&value, 1), a));
        driver_set("fail", "");

        ferry_summary_row row = total(FERRY_ACTIVITY_DOWNLOAD, "a");
        assert_true(value == 42 && row.count == 1 && row.untimed == 1 && row.seconds == 0);
        assert_int_equal(driver_get("live"), live);
    }
    ferry_free(&a);
}

static void *launch_many(void *failed) {
    ferry_queue *queue = NULL;
    ferry_array own = {0};

    ferry_status status = ferry_open(NULL, &queue);
    if (!status) status = ferry_alloc(queue, FERRY_I32, FERRY_SHAPE(COUNT), NULL, &own);
    own = ferry_array_named(own, "shared name");
    for (int i = 0; i < 200 && !status; i++) {
        status = ferry_copy(queue, own, FERRY_IN(numbers, COUNT));
        if (!status) status = ferry_run(queue, add, FERRY_RANGE(COUNT), own, own);
    }
    ferry_free(&own);
    ferry_queue_release(queue);
    return status ? failed : NULL;
}

CASE(threads_lose_no_count) {
    pthread_t threads[THREADS];

    OK(ferry_summary_start());
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, launch_many, threads);
    for (int i = 0; i < THREADS; i++) {
        void *failed = NULL;
        pthread_join(threads[i], &failed);
        assert_null(failed);
    }
    expect(FERRY_ACTIVITY_KERNEL, "add", "", THREADS * 200, THREADS * 400 * sizeof numbers);
    expect(FERRY_ACTIVITY_UPLOAD, "shared name", NULL, THREADS * 200,
           THREADS * 200 * sizeof numbers);
}

CASE(bad_requests_are_refused) {
    ferry_summary_row row = FERRY_INIT(ferry_summary_row);
    ferry_array invalid = ferry_view_index(FERRY_IN(numbers, 2), 0, 2);

    OK(ferry_summary_start());
    INVALID(ferry_summary_at(0, &row), "there is no row 0");
    INVALID(ferry_summary_at(0, NULL), "`row` is NULL");
    INVALID(ferry_summary_count(NULL), "`count` is NULL");
    INVALID(ferry_array_check(ferry_array_named(invalid, "x")), "index 2 is outside");
}

static void copy_under(const char *name) {
    OK(ferry_copy(q, ferry_array_named(FERRY_OUT(numbers, 1), name), FERRY_IN(numbers + 1, 1)));
}

CASE(odd_names_come_back_as_given) {
    static const char *const names[] = {"\"quoted\\\"", "line\nbreak\x1b[2J", "caf\xc3\xa9",
                                        "bad\xff\xc3", "\xed\xa0\x80\xc0\xaf%s%n"};
    char long_name[300] = "";

    OK(ferry_summary_start());
    for (size_t i = 0; i < LENGTH(names); i++) {
        copy_under(names[i]);
        expect(FERRY_ACTIVITY_COPY, names[i], "host", 1, 4);
    }
    copy_under(NULL);
    copy_under("");
    expect(FERRY_ACTIVITY_COPY, "(unnamed)", "host", 2, 8);

    /* The 127th byte is in the middle of a character. */
    for (size_t i = 0; i < 99; i++)
        memcpy(long_name + 3 * i, "\xe2\x82\xac", 4);
    copy_under(long_name);
    long_name[126] = '\0';
    expect(FERRY_ACTIVITY_COPY, long_name, "host", 1, 4);
    OK(ferry_summary_print());
}

/* It uses up the names, so it comes last. */
CASE(rows_and_names_are_bounded_and_nothing_is_lost) {
    enum { NAMES = 5000, ROWS = 1024 };

    OK(ferry_summary_start());
    for (int i = 0; i < NAMES; i++) {
        char name[20];
        snprintf(name, sizeof name, "array %d", i);
        copy_under(name);
    }
    assert_int_equal(row_count(), ROWS + 1);
    expect(FERRY_ACTIVITY_COPY, "array 1023", "host", 1, 4);
    expect(FERRY_ACTIVITY_COPY, "(others)", "", NAMES - ROWS, (int64_t)(NAMES - ROWS) * 4);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(a_kernel_has_its_launches_bytes_and_items),
        TEST(seconds_are_the_devices_own),
        TEST(transfers_stand_under_their_arrays_and_routes),
        TEST(a_queued_copy_between_devices_counts_once),
        TEST(arguments_without_a_name_take_their_parameters),
        TEST(a_stream_counts_each_chunk),
        TEST(work_that_has_not_ended_is_untimed),
        TEST(a_host_that_runs_far_ahead_is_not_held_back),
        TEST(a_clock_that_cannot_be_read_costs_only_the_time),
        TEST(threads_lose_no_count),
        TEST(bad_requests_are_refused),
        TEST(odd_names_come_back_as_given),
        TEST(rows_and_names_are_bounded_and_nothing_is_lost),
    };
    setenv("FERRY_THREADS", "2", 0);
    start_tests(argc, argv, true);
    return end_tests(cmocka_run_group_tests(tests, start_counting, release_kernel));
}
