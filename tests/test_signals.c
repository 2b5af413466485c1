/* Signals, and that nothing waits unasked for work that is queued behind one. A fault here shows as
 * a hang. */
#include "support.h"

#include <math.h>
#include <pthread.h>

enum { SIDE = 32, COUNT = SIDE * SIDE * 4, ROUNDS = 3 };
typedef enum kind { WRITE, BUFFER_COPY, KERNEL, MAP, RECTANGLE, IMAGE, KINDS } kind;

static ferry_kernel *assign;

static ferry_signal *signal_of(ferry_queue *producer) {
    ferry_signal *signal = NULL;
    OK(ferry_signal_create(producer, &signal));
    return signal;
}

/* One thread's means. `shared` is the producer's array, or the consumer's copy of it. */
typedef struct party {
    ferry_queue *queue;
    kind how;
    ferry_array shared;
    ferry_array buffer;
    ferry_array image;
    ferry_array pinned; /* wider than the others */
    ferry_signal *own;
    const struct party *other;
    int memory[COUNT];
    char error[300];
} party;

static ferry_status through_lock(party *self, bool produce) {
    ferry_array own = FERRY_HOST(self->memory, SIDE, SIDE, 4);
    ferry_array host;

    ferry_status status = ferry_lock(self->queue, self->shared,
                                     produce ? FERRY_WRITE_ONLY : FERRY_READ_ONLY, NULL, &host);
    if (status) return status;
    memcpy(produce ? host.data : own.data, produce ? own.data : host.data, sizeof self->memory);
    return ferry_unlock(self->queue, host);
}

/* Moves the data between the thread's own memory and the shared array. A producer's last step is
 * left queued. */
static ferry_status move(party *self, bool produce) {
    ferry_queue *queue = self->queue;
    ferry_array own = FERRY_HOST(self->memory, SIDE, SIDE, 4);
    ferry_array middle = self->how == IMAGE       ? self->image
                         : self->how == RECTANGLE ? ferry_view_slice(self->pinned, 1, 1, SIDE + 1)
                                                  : self->buffer;
    if (self->how == MAP) return through_lock(self, produce);
    if (self->how == WRITE)
        return produce ? ferry_copy(queue, self->shared, own)
                       : ferry_copy(queue, own, self->shared);

    ferry_array to = produce ? self->shared : middle;
    ferry_array from = produce ? middle : self->shared;
    ferry_status status = produce ? ferry_copy(queue, middle, own) : FERRY_OK;
    if (!status)
        status = self->how == KERNEL ? ferry_run(queue, assign, FERRY_RANGE(COUNT), from, to)
                                     : ferry_copy(queue, to, from);
    return status || produce ? status : ferry_copy(queue, own, middle);
}

static int pattern(const party *producer, const party *consumer, int round, int i) {
    return (((int)producer->how * KINDS + (int)consumer->how) * ROUNDS + round) * COUNT + i;
}

/* Releasing the queue would end the other thread's waits, but that is left to the main thread. */
static void *give_up(party *self, const char *message) {
    snprintf(self->error, sizeof self->error, "%s", message);
    ferry_signal_set(self->own, UINT64_MAX);
    return NULL;
}

static void *produce(void *argument) {
    party *self = argument;

    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < COUNT; i++)
            self->memory[i] = pattern(self, self->other, round, i);
        if (ferry_queue_wait_signal(self->queue, self->other->own, round) || move(self, true) ||
            ferry_signal_set(self->own, round + 1))
            return give_up(self, ferry_last_error());
    }
    return NULL;
}

static void *consume(void *argument) {
    party *self = argument;

    for (int round = 0; round < ROUNDS; round++) {
        if (ferry_queue_wait_signal(self->queue, self->other->own, round + 1) ||
            ferry_copy(self->queue, self->shared, self->other->shared) || move(self, false) ||
            ferry_signal_set(self->own, round + 1))
            return give_up(self, ferry_last_error());
        for (int i = 0; i < COUNT; i++) {
            if (self->memory[i] != pattern(self->other, self, round, i))
                return give_up(self, "wrong data");
        }
    }
    return NULL;
}

static void equip(party *self, ferry_queue *queue, const party *other) {
    ferry_alloc_options image =
        FERRY_INIT(ferry_alloc_options, .place = FERRY_PLACE_IMAGE, .channels = 4);
    ferry_shape shape = FERRY_SHAPE(SIDE, SIDE, 4);

    *self = (party){.queue = queue, .other = other};
    self->shared = allocate(queue, FERRY_PLACE_DEVICE, FERRY_I32, shape);
    self->buffer = allocate(queue, FERRY_PLACE_DEVICE, FERRY_I32, shape);
    self->pinned = allocate(queue, FERRY_PLACE_PINNED, FERRY_I32, FERRY_SHAPE(SIDE, SIDE + 3, 4));
    OK(ferry_alloc(queue, FERRY_I32, shape, &image, &self->image));
}

static void exchange_in_every_way(ferry_queue *from, ferry_queue *to) {
    static party parties[2];

    equip(&parties[0], from, &parties[1]);
    equip(&parties[1], to, &parties[0]);
    ferry_array owned[] = {parties[0].shared, parties[1].shared};
    if (ferry_queue_device(from) == ferry_queue_device(to)) parties[1].shared = owned[0];

    for (int pair = 0; pair < KINDS * KINDS * 2; pair++) {
        pthread_t threads[2];

        for (int i = 0; i < 2; i++) {
            parties[i].how = (kind)(i ? pair % KINDS : pair / KINDS % KINDS);
            parties[i].own = signal_of(parties[i].queue);
        }
        for (int n = 0; n < 2; n++) {
            int i = n ^ (pair / KINDS / KINDS);
            assert_int_equal(pthread_create(&threads[i], NULL, i ? consume : produce, &parties[i]),
                             0);
        }
        for (int i = 0; i < 2; i++)
            pthread_join(threads[i], NULL);
        for (int i = 0; i < 2; i++) {
            assert_string_equal(parties[i].error, "");
            OK(ferry_finish(parties[i].queue));
            ferry_signal_release(parties[i].own);
        }
    }
    for (int i = 0; i < 2; i++) {
        ferry_free(&owned[i]);
        ferry_free(&parties[i].buffer);
        ferry_free(&parties[i].pinned);
        ferry_free(&parties[i].image);
    }
}

CASE(six_kinds_of_producer_feed_six_kinds_of_consumer) {
    ferry_queue *other = open_other_device();
    ferry_queue *sibling = open_sibling();

    exchange_in_every_way(q, other);
    exchange_in_every_way(other, q);
    exchange_in_every_way(q, sibling);
    ferry_queue_release(other);
    ferry_queue_release(sibling);
}

CASE(a_consumer_may_queue_everything_first) {
    typedef struct triple {
        int a, b, c;
    } triple;
    ferry_queue *producer = open_other_device();
    ferry_signal *signal = signal_of(producer);
    ferry_array made = allocate(producer, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(3000));
    ferry_array d = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(3000));
    ferry_array first = allocate(q, FERRY_PLACE_PINNED, FERRY_I32, FERRY_SHAPE(6000));
    ferry_array second = allocate(q, FERRY_PLACE_PINNED, FERRY_I32, FERRY_SHAPE(6001));
    ferry_array backward = ferry_view_step(first, 0, -2);
    triple fill = {1, 2, 3};
    ferry_event *ready = NULL;
    ferry_array host;
    bool done = true;

    OK(ferry_queue_wait_signal(q, signal, 2));
    OK(ferry_fill(q, ferry_view_as(d, FERRY_OPAQUE(12)), FERRY_VALUE(fill)));
    OK(ferry_fill(q, first, 7));
    OK(ferry_copy(q, d, made));
    OK(ferry_copy(q, backward, d));
    OK(ferry_copy(q, ferry_view_slice(second, 0, 0, 6000), first));
    OK(ferry_copy(q, ferry_view_slice(second, 0, 1, 6001), ferry_view_slice(second, 0, 0, 6000)));
    OK(ferry_lock(q, d, FERRY_READ_ONLY, &ready, &host));

    OK(ferry_fill(producer, made, 6));
    OK(ferry_signal_set(signal, 1));
    OK(ferry_signal_wait(signal, 1, INFINITY));
    OK(ferry_event_poll(ready, &done));
    assert_false(done);
    set_slowly(producer, made, 8);
    OK(ferry_signal_set(signal, 5));
    ferry_signal_release(signal);
    ferry_free(&made);

    OK(ferry_event_wait(ready));
    expect_all(q, host, 8);
    for (int i = 1; i <= 6000; i++)
        assert_int_equal(((int *)second.data)[i], i % 2 ? 7 : 8);
    OK(ferry_unlock(q, host));
    ferry_event_release(ready);
    ferry_queue_release(producer);
    ferry_free(&d);
    ferry_free(&first);
    ferry_free(&second);
}

/* The pool would like to wait for a freed array's work, or to put other queues behind it. */
CASE(memory_comes_and_goes_around_a_waiting_queue) {
    ferry_queue *consumer = open_sibling();
    ferry_signal *signal = signal_of(q);
    ferry_array before = allocate(consumer, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(100));
    ferry_array out = allocate(consumer, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(200));
    int memory[100] = {0};
    ferry_array pinned;

    OK(ferry_pin(consumer, FERRY_HOST(memory, 100), &pinned));
    set_slowly(consumer, before, 1);
    OK(ferry_copy(consumer, pinned, before));
    OK(ferry_free(&before));
    ferry_array reused = allocate(consumer, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(100));
    OK(ferry_queue_wait_signal(consumer, signal, 1));
    OK(ferry_fill(q, reused, 2));
    OK(ferry_free(&pinned));
    assert_int_equal(memory[99], 1);

    ferry_array behind = allocate(consumer, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(100));
    OK(ferry_fill(consumer, behind, 3));
    OK(ferry_free(&behind));
    ferry_array fresh = allocate(consumer, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(100));
    OK(ferry_memory_trim(q));
    OK(ferry_fill(q, fresh, 2));
    OK(ferry_copy(consumer, ferry_view_slice(out, 0, 0, 100), reused));
    OK(ferry_copy(consumer, ferry_view_slice(out, 0, 100, 200), fresh));
    OK(ferry_signal_set(signal, 1));
    expect_all(consumer, out, 2);

    ferry_signal_release(signal);
    ferry_queue_release(consumer);
    ferry_free(&reused);
    ferry_free(&fresh);
    ferry_free(&out);
}

CASE(a_host_wait_times_out_and_can_be_made_again) {
    ferry_array d = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(4));
    ferry_queue *sibling = open_sibling();
    ferry_signal *signal = signal_of(q);

    OK(ferry_signal_wait(signal, 0, 0));
    FAILS(ferry_signal_wait(signal, 3, 0.02), FERRY_ERROR_TIMEOUT, "reach 3 in 0.02 s", "at 0");
    set_slowly(q, d, 5);
    OK(ferry_signal_set(signal, 4));
    OK(ferry_signal_wait(signal, 3, INFINITY));
    expect_all(sibling, d, 5);
    FAILS(ferry_signal_wait(signal, 5, -1), FERRY_ERROR_TIMEOUT, "at 4");

    INVALID(ferry_signal_set(signal, 4), "above the last one, 4");
    INVALID(ferry_signal_wait(signal, 1, NAN), "not a number");
    INVALID(ferry_queue_wait_signal(q, signal, 5), "own producer");
    INVALID(ferry_signal_set(NULL, 1), "`signal` is NULL");
    OK(ferry_finish(q));
    ferry_signal_release(signal);
    ferry_signal_release(NULL);
    ferry_queue_release(sibling);
    ferry_free(&d);
}

static void *wait_for_two(void *signal) {
    return ferry_signal_wait(signal, 2, INFINITY) == FERRY_ERROR_EXECUTION ? signal : NULL;
}

CASE(waits_end_when_the_producer_or_signal_is_released) {
    ferry_queue *producer = open_other_device();
    ferry_signal *signal = signal_of(producer);
    pthread_t thread;
    void *outcome = NULL;

    assert_int_equal(pthread_create(&thread, NULL, wait_for_two, signal), 0);
    OK(ferry_queue_wait_signal(q, signal, 2));
    OK(ferry_signal_set(signal, 1));
    ferry_queue_release(producer);
    FAILS(ferry_finish(q), FERRY_ERROR_EXECUTION, "producer was released");
    pthread_join(thread, &outcome);
    assert_ptr_equal(outcome, signal);
    OK(ferry_signal_wait(signal, 1, 0));
    INVALID(ferry_signal_set(signal, 2), "released");
    OK(ferry_queue_wait_signal(q, signal, 9));
    FAILS(ferry_finish(q), FERRY_ERROR_EXECUTION, "producer was released");
    ferry_signal_release(signal);

    producer = open_sibling();
    signal = signal_of(producer);
    OK(ferry_queue_wait_signal(q, signal, 1));
    ferry_signal_release(signal);
    FAILS(ferry_finish(q), FERRY_ERROR_EXECUTION, "signal was released");
    OK(ferry_finish(q));
    ferry_queue_release(producer);
}

CASE(waits_end_when_the_producer_fails) {
    ferry_array d = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(4));

    for (int sets = 0; sets < 2; sets++) {
        ferry_queue *consumer = open_other_device();
        ferry_signal *signal = signal_of(q);

        OK(ferry_queue_wait_signal(consumer, signal, 2));
        OK(ferry_fill(q, d, 1));
        driver_set("fail_events", "1");
        if (sets) OK(ferry_signal_set(signal, 1));
        else FAILS(ferry_finish(q), FERRY_ERROR_EXECUTION, "CL_OUT_OF_RESOURCES");

        /* Nothing but the consumer looks at the producer, and it waits for a later value. */
        FAILS(ferry_finish(consumer), FERRY_ERROR_EXECUTION, "waited for", "CL_OUT_OF_RESOURCES");
        FAILS(ferry_signal_wait(signal, 1, INFINITY), FERRY_ERROR_EXECUTION, "CL_OUT_OF_RESOURCES");
        FAILS(ferry_signal_set(signal, 2), FERRY_ERROR_EXECUTION, "ended at a failure");
        assert_int_equal(ferry_finish(q), sets ? FERRY_ERROR_EXECUTION : FERRY_OK);
        ferry_signal_release(signal);
        ferry_queue_release(consumer);
    }
    ferry_free(&d);
}

CASE(a_waiting_queue_may_be_released_first) {
    ferry_array d = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(4));
    ferry_array out = allocate(q, FERRY_PLACE_PINNED, FERRY_I32, FERRY_SHAPE(4));

    for (int sets = 0; sets < 2; sets++) {
        ferry_queue *first = open_other_device();
        ferry_queue *second = open_other_device();
        ferry_signal *signal = signal_of(q);
        ferry_event *relayed = NULL;
        ferry_event *end = NULL;

        OK(ferry_queue_wait_signal(first, signal, 1));
        OK(ferry_event_record(first, &relayed));
        OK(ferry_queue_wait(second, relayed));
        OK(ferry_copy(second, out, d));
        OK(ferry_event_record(second, &end));
        ferry_queue_release(second);
        ferry_queue_release(first);

        set_slowly(q, d, 6);
        if (sets) OK(ferry_signal_set(signal, 1));
        ferry_signal_release(signal);
        assert_int_equal(ferry_event_wait(end), sets ? FERRY_OK : FERRY_ERROR_EXECUTION);
        if (sets) expect_all(q, out, 6);
        ferry_event_release(relayed);
        ferry_event_release(end);
    }
    ferry_free(&d);
    ferry_free(&out);
}

CASE(a_release_waits_for_the_work_before_the_signal) {
    ferry_array d = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(4));
    ferry_array out = allocate(q, FERRY_PLACE_PINNED, FERRY_I32, FERRY_SHAPE(4));
    ferry_queue *consumer = open_sibling();
    ferry_signal *signal = signal_of(q);

    set_slowly(consumer, d, 71);
    OK(ferry_copy(consumer, out, d));
    OK(ferry_queue_wait_signal(consumer, signal, 1));
    ferry_queue_release(consumer);
    assert_int_equal(((int *)out.data)[3], 71);
    ferry_signal_release(signal);
    ferry_free(&d);
    ferry_free(&out);
}

CASE(a_circle_of_waits_is_refused) {
    ferry_queue *queues[] = {q, open_sibling()};
    ferry_signal *signals[] = {signal_of(queues[0]), signal_of(queues[1])};

    for (int i = 0; i < 2; i++)
        OK(ferry_queue_wait_signal(queues[i], signals[!i], 1));
    OK(ferry_signal_set(signals[0], 1));
    INVALID(ferry_signal_set(signals[1], 1), "for ever");
    for (int i = 0; i < 2; i++)
        ferry_signal_release(signals[i]);
    FAILS(ferry_finish(q), FERRY_ERROR_EXECUTION, "released");
    ferry_queue_release(queues[1]);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(six_kinds_of_producer_feed_six_kinds_of_consumer),
        TEST(a_consumer_may_queue_everything_first),
        TEST(memory_comes_and_goes_around_a_waiting_queue),
        TEST(a_host_wait_times_out_and_can_be_made_again),
        TEST(waits_end_when_the_producer_or_signal_is_released),
        TEST(waits_end_when_the_producer_fails),
        TEST(a_waiting_queue_may_be_released_first),
        TEST(a_release_waits_for_the_work_before_the_signal),
        TEST(a_circle_of_waits_is_refused),
    };
    start_tests(argc, argv, true);
    assign = compile("kernel void assign(global const int *from, global int *to) {"
                     "    to[get_global_id(0)] = from[get_global_id(0)];"
                     "}");
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    ferry_kernel_release(assign);
    return end_tests(failures);
}
