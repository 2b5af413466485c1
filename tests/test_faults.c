/* A driver that fails, or behaves as another vendor's does. test_sweeps.c fails each call in turn.
 */
#include "support.h"

#include <dirent.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { USE_HOST_PTR = 1 << 3, ALLOC_HOST_PTR = 1 << 4, READ_ONLY = 1 << 2 };

static const char add_source[] =
    "typedef int whole; kernel void add(global const whole *x, global int *y) {"
    "    y[get_global_id(0)] += x[get_global_id(0)];"
    "}";

static ferry_event *failed_point(ferry_queue *queue, ferry_array d) {
    ferry_event *event = NULL;

    set_slowly(queue, d, 1);
    driver_set("fail_events", "1");
    OK(ferry_event_record(queue, &event));
    return event;
}

CASE(queued_work_fails_at_the_next_wait_and_once) {
    ferry_array d = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(4));
    int out[4];

    OK(ferry_fill(q, d, 1));
    driver_set("fail_events", "1");
    FAILS(ferry_finish(q), FERRY_ERROR_EXECUTION, "CL_OUT_OF_RESOURCES (-5)",
          ferry_queue_device(q)->name);
    OK(ferry_finish(q));

    OK(ferry_fill(q, d, 2));
    driver_set("fail_events", "1");
    FAILS(ferry_copy(q, FERRY_OUT(out, 4), d), FERRY_ERROR_EXECUTION, "queued work failed");
    expect_all(q, d, 2);
    ferry_free(&d);
}

CASE(a_failure_reaches_every_queue_that_waited) {
    ferry_queue *third = open_other_device();
    ferry_queue *second = open_sibling();
    ferry_queue *bystander = open_sibling();
    ferry_array d = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(4));
    ferry_event *earlier = NULL;
    ferry_event *relayed = NULL;
    bool done = false;

    OK(ferry_event_record(second, &earlier));
    ferry_event *failed = failed_point(q, d);
    OK(ferry_queue_wait(second, failed));
    OK(ferry_event_record(second, &relayed));
    OK(ferry_queue_wait(third, relayed));

    FAILS(ferry_finish(third), FERRY_ERROR_EXECUTION, "waited for", "CL_OUT_OF_RESOURCES");
    FAILS(ferry_finish(second), FERRY_ERROR_EXECUTION, "waited for");
    FAILS(ferry_finish(q), FERRY_ERROR_EXECUTION, "queued work");
    FAILS(ferry_event_poll(failed, &done), FERRY_ERROR_EXECUTION, "queued work");
    assert_true(done);
    OK(ferry_event_wait(earlier));
    OK(ferry_finish(bystander));
    OK(ferry_finish(q));
    OK(ferry_finish(third));

    OK(ferry_queue_wait(bystander, relayed));
    FAILS(ferry_finish(bystander), FERRY_ERROR_EXECUTION, "waited for");
    ferry_event_release(earlier);
    ferry_event_release(failed);
    ferry_event_release(relayed);
    ferry_queue_release(second);
    ferry_queue_release(third);
    ferry_queue_release(bystander);
    ferry_free(&d);
}

static atomic_bool watching;

static void *take_failures(void *unused) {
    while (watching)
        ferry_finish(q);
    return unused;
}

/* The queue is idle, so the other thread's waits make no event that could be the one to fail. */
CASE(a_call_hears_of_its_own_failure_whoever_else_waits) {
    ferry_array d = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(4));
    pthread_t thread;
    int out[4];
    int missed = 0;

    OK(ferry_finish(q));
    watching = true;
    assert_int_equal(pthread_create(&thread, NULL, take_failures, NULL), 0);
    for (int i = 0; i < 2000; i++) {
        driver_set("fail_events", "1");
        missed += ferry_copy(q, FERRY_OUT(out, 4), d) != FERRY_ERROR_EXECUTION;
    }
    watching = false;
    pthread_join(thread, NULL);
    assert_int_equal(missed, 0);
    ferry_free(&d);
}

enum { LARGE = 5 * MIB / 4 };
static int input[LARGE];
static int output[LARGE];

CASE(a_lazy_driver_runs_out_of_memory_at_allocation) {
    ferry_array d;

    if (on_cpu()) skip();
    driver_set("memory", "1000000");
    FAILS(ferry_alloc(q, FERRY_U8, FERRY_SHAPE(3 * MIB), NULL, &d), FERRY_ERROR_MEMORY,
          "3 MiB was asked for", "CL_MEM_OBJECT_ALLOCATION_FAILURE");
    driver_set("memory", "");
    FAILS(ferry_alloc(q, FERRY_U8, FERRY_SHAPE(INT64_C(1) << 50), NULL, &d), FERRY_ERROR_MEMORY,
          "in one array");
    assert_int_equal(memory_usage(q).device_in_use, 0);
}

CASE(hints_reach_the_driver) {
    ferry_alloc_options options =
        FERRY_INIT(ferry_alloc_options, .access = FERRY_READ_ONLY, .host_visible = 1);
    ferry_array d;

    OK(ferry_alloc(q, FERRY_U8, FERRY_SHAPE(100), &options, &d));
    assert_int_equal(driver_get("flags"), READ_ONLY | ALLOC_HOST_PTR);
    ferry_free(&d);
}

CASE(only_what_is_needed_is_moved) {
    ferry_kernel *add = compile(add_source);
    long written = driver_get("written");
    long read = driver_get("read");

    OK(ferry_run(q, add, FERRY_RANGE(64), FERRY_HOST(input, 100), FERRY_OUT(output, 64)));
    assert_int_equal(driver_get("written") - written, on_cpu() ? 0 : 400);
    assert_int_equal(driver_get("read") - read, on_cpu() ? 0 : 256);
    if (on_cpu()) assert_true(driver_get("flags") & USE_HOST_PTR);
    ferry_kernel_release(add);
}

CASE(without_argument_information_calls_must_opt_out) {
    int value = 6;
    int out = 0;

    driver_set("arg_info", "none");
    ferry_kernel *k = compile("kernel void blind(int a, global int *out) { *out = a; }");
    driver_set("arg_info", "");
    INVALID(ferry_run(q, k, FERRY_RANGE(1), 6, FERRY_OUT(&out, 1)), "arg0", "FERRY_UNCHECKED");
    OK(ferry_run(q, k, FERRY_RANGE(1), FERRY_UNCHECKED(FERRY_VALUE(value)),
                 FERRY_UNCHECKED(FERRY_OUT(&out, 1))));
    assert_int_equal(out, 6);
    ferry_kernel_release(k);
}

static int thread_count(void) {
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;

    while (readdir(tasks))
        count++;
    closedir(tasks);
    return count;
}

/* The threads that one copy starts, on a queue that is the only one in the process. */
static int threads_for(int64_t count) {
    ferry_queue_release(q);
    OK(ferry_open("0", &q));
    ferry_array d = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(count));

    OK(ferry_zero(q, d));
    OK(ferry_finish(q));
    int before = thread_count();
    OK(ferry_copy(q, d, FERRY_IN(input, count)));
    int started = thread_count() - before;
    ferry_free(&d);
    return started;
}

CASE(threads_start_lazily_and_keep_to_their_number) {
    cpu_set_t allowed;
    cpu_set_t one;
    char index[16];

    snprintf(index, sizeof index, "%zu", ferry_queue_device(q)->index);
    setenv("FERRY_THREADS", "3", 1);
    assert_int_equal(threads_for(1000), 0);
    assert_int_equal(threads_for(LARGE), 2);

    unsetenv("FERRY_THREADS");
    sched_getaffinity(0, sizeof allowed, &allowed);
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    assert_int_equal(threads_for(LARGE), 0);
    sched_setaffinity(0, sizeof allowed, &allowed);

    setenv("FERRY_THREADS", "many", 1);
    ferry_queue_release(q);
    OK(ferry_open(index, &q));
    INVALID(ferry_copy(q, FERRY_OUT(output, 1), FERRY_IN(input, 1)), "FERRY_THREADS", "many");
    setenv("FERRY_THREADS", "4", 1);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(threads_start_lazily_and_keep_to_their_number),
        TEST(queued_work_fails_at_the_next_wait_and_once),
        TEST(a_call_hears_of_its_own_failure_whoever_else_waits),
        TEST(a_lazy_driver_runs_out_of_memory_at_allocation),
        TEST(hints_reach_the_driver),
        TEST(only_what_is_needed_is_moved),
        TEST(without_argument_information_calls_must_opt_out),
        TEST(a_failure_reaches_every_queue_that_waited),
    };
    start_tests(argc, argv, true);
    return end_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
