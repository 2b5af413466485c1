/* Events, forks and lifetimes. */
#include "support.h"

#include <sys/wait.h>
#include <unistd.h>

enum { COUNT = 256 };

static ferry_array ints(ferry_queue *queue, ferry_place place) {
    return allocate(queue, place, FERRY_I32, FERRY_SHAPE(COUNT));
}

CASE(work_runs_without_a_flush_and_can_be_polled) {
    ferry_array d = ints(q, FERRY_PLACE_DEVICE);
    ferry_array pinned = ints(q, FERRY_PLACE_PINNED);
    ferry_event *event = NULL;
    bool done = false;

    set_slowly(q, d, 3);
    OK(ferry_copy(q, pinned, d));
    OK(ferry_event_record(q, &event));
    while (!done) {
        usleep(1000);
        OK(ferry_event_poll(event, &done));
    }
    assert_int_equal(((int *)pinned.data)[COUNT - 1], 3);
    OK(ferry_event_wait(event));
    ferry_event_release(event);
    ferry_free(&d);
    ferry_free(&pinned);
}

CASE(a_finish_covers_a_long_transfer) {
    const int64_t count = 16 * MIB;
    ferry_array d = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(count));
    ferry_array pinned = allocate(q, FERRY_PLACE_PINNED, FERRY_I32, FERRY_SHAPE(count));

    for (int round = 1; round <= 3; round++) {
        OK(ferry_fill(q, d, round));
        OK(ferry_copy(q, pinned, d));
        OK(ferry_finish(q));
        assert_int_equal(((int *)pinned.data)[count - 1], round);
    }
    ferry_free(&d);
    ferry_free(&pinned);
}

CASE(a_queue_waits_for_another) {
    ferry_queue *consumer = open_sibling();
    ferry_array d = ints(q, FERRY_PLACE_DEVICE);

    for (int round = 1; round <= 3; round++) {
        ferry_event *event = NULL;
        set_slowly(q, d, round);
        OK(ferry_event_record(q, &event));
        if (round == 3) OK(ferry_event_wait(event));
        OK(ferry_queue_wait(consumer, event));
        ferry_event_release(event);
        expect_all(consumer, d, round);
    }
    ferry_queue_release(consumer);
    ferry_free(&d);
}

/* When the consumer's event is reached, the producer's must have been. */
CASE(a_queue_waits_for_another_device) {
    ferry_queue *queues[] = {q, open_other_device()};

    for (int i = 0; i < 2; i++) {
        ferry_queue *producer = queues[i];
        ferry_queue *consumer = queues[1 - i];
        ferry_array d = ints(producer, FERRY_PLACE_DEVICE);
        ferry_array result = ints(producer, FERRY_PLACE_PINNED);
        ferry_event *made = NULL;
        ferry_event *passed = NULL;

        OK(ferry_zero(producer, result));
        set_slowly(producer, d, 8);
        OK(ferry_copy(producer, result, d));
        OK(ferry_event_record(producer, &made));
        OK(ferry_queue_wait(consumer, made));
        ferry_event_release(made);
        OK(ferry_event_record(consumer, &passed));
        OK(ferry_event_wait(passed));
        assert_int_equal(((int *)result.data)[COUNT - 1], 8);
        ferry_event_release(passed);
        ferry_free(&d);
        ferry_free(&result);
    }
    ferry_queue_release(queues[1]);
}

CASE(events_carry_the_devices_clock) {
    ferry_queue *timed = NULL;
    ferry_event *events[4] = {NULL};
    ferry_array d = ints(q, FERRY_PLACE_DEVICE);
    double first = 0;
    double both = 0;

    OK(ferry_queue_create(ferry_queue_device(q), &FERRY_INIT(ferry_queue_options, .timing = 1),
                          &timed));
    for (int i = 0; i < 3; i++) {
        if (i) set_slowly(timed, d, i);
        OK(ferry_event_record(timed, &events[i]));
    }
    OK(ferry_event_elapsed(events[0], events[1], &first));
    OK(ferry_event_elapsed(events[0], events[2], &both));
    assert_true(0 < first && first < both);

    OK(ferry_event_record(q, &events[3]));
    INVALID(ferry_event_elapsed(events[0], events[3], &both), "timing");
    ferry_queue_release(timed);
    for (int i = 0; i < 4; i++)
        ferry_event_release(events[i]);
    ferry_free(&d);
}

CASE(a_forked_child_gets_an_error_at_once) {
    ferry_kernel *k = compile("kernel void k(global int *x) { *x = 1; }");
    ferry_array d = ints(q, FERRY_PLACE_DEVICE);
    int outcome = 0;

    pid_t child = fork();
    if (!child) {
        ferry_queue *queue = NULL;
        alarm(20);
        bool refused = ferry_run(q, k, FERRY_RANGE(1), d) == FERRY_ERROR_FORKED &&
                       ferry_open(NULL, &queue) == FERRY_ERROR_FORKED &&
                       ferry_finish(q) == FERRY_ERROR_FORKED &&
                       ferry_free(&d) == FERRY_ERROR_FORKED && strstr(ferry_last_error(), "forked");
        ferry_kernel_release(k);
        ferry_queue_release(q);
        _exit(!refused);
    }
    assert_int_equal(waitpid(child, &outcome, 0), child);
    assert_int_equal(outcome, 0);
    OK(ferry_run(q, k, FERRY_RANGE(1), d));
    expect_all(q, ferry_view_slice(d, 0, 0, 1), 1);
    ferry_free(&d);
    ferry_kernel_release(k);
}

/* Whichever goes last closes the device. With the test driver, the count of objects shows a leak.
 */
CASE(objects_are_released_in_any_order) {
    for (int first = 0; first < 4; first++) {
        ferry_queue *queue = open_other_device();
        ferry_array d = ints(queue, FERRY_PLACE_DEVICE);
        ferry_kernel *k = NULL;
        ferry_event *event = NULL;

        OK(ferry_compile(queue, "kernel void k(global int *x) { *x = 1; }", NULL, NULL, &k));
        OK(ferry_run(queue, k, FERRY_RANGE(1), d));
        OK(ferry_event_record(queue, &event));
        for (int step = first; step < first + 4; step++) {
            if (step % 4 == 0) ferry_queue_release(queue);
            if (step % 4 == 1) OK(ferry_free(&d));
            if (step % 4 == 2) ferry_kernel_release(k);
            if (step % 4 == 3) OK(ferry_event_wait(event));
            if (step % 4 == 3) ferry_event_release(event);
        }
    }
    ferry_queue_release(NULL);
    ferry_kernel_release(NULL);
    ferry_program_release(NULL);
    ferry_event_release(NULL);
}

CASE(devices_answer_questions) {
    const ferry_device *device = ferry_queue_device(q);
    ferry_device copy = *device;
    ferry_queue *queue = q;

    assert_true(ferry_device_has_extension(device, "cl_khr_byte_addressable_store"));
    assert_false(ferry_device_has_extension(device, "cl_khr_byte"));
    INVALID(ferry_queue_create(&copy, NULL, &queue), "ferry_device_find");
    assert_null(queue);
    FAILS(ferry_device_at(99, &device), FERRY_ERROR_NO_DEVICE, "index 99", copy.name);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(work_runs_without_a_flush_and_can_be_polled),
        TEST(a_finish_covers_a_long_transfer),
        TEST(a_queue_waits_for_another),
        TEST(a_queue_waits_for_another_device),
        TEST(events_carry_the_devices_clock),
        TEST(a_forked_child_gets_an_error_at_once),
        TEST(objects_are_released_in_any_order),
        TEST(devices_answer_questions),
    };
    start_tests(argc, argv, false);
    return end_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
