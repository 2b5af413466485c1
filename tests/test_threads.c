/* Eight threads on shared kernels, queues and pools. They start together, so that they also race
 * to make what Ferry makes on first use. scripts/sanitize runs this under the thread sanitizer. */
#include "support.h"

#include <pthread.h>

enum { THREADS = 8, COUNT = 256, LARGE = 5 * MIB / 4 };

typedef struct worker {
    pthread_t thread;
    ferry_queue *queue;
    int id;
    int round;
    int *host;
    char problem[400];
} worker;

typedef ferry_status round_function(worker *self);

static pthread_barrier_t start;
static round_function *play;
static int rounds;
static ferry_program *program;
static ferry_kernel *add;

static int value_of(const worker *self) {
    return self->id * 1000 + self->round;
}

static void count_up(worker *self, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        self->host[i] = (int)i;
}

static void expect(worker *self, bool holds, const char *what) {
    if (!holds && !*self->problem) snprintf(self->problem, sizeof self->problem, "%s", what);
}

static void expect_added(worker *self, int64_t count, int added) {
    int64_t i = 0;

    while (i < count && self->host[i] == i + added)
        i++;
    expect(self, i == count, "a wrong element");
}

static void *work(void *argument) {
    worker *self = argument;

    pthread_barrier_wait(&start);
    for (; self->round < rounds && !*self->problem; self->round++) {
        if (play(self)) snprintf(self->problem, sizeof self->problem, "%s", ferry_last_error());
    }
    return NULL;
}

/* Three threads share `q`, and two share `last`. The others have a queue each. */
static void race(round_function *function, int round_count, ferry_queue *last) {
    worker workers[THREADS];

    play = function;
    rounds = round_count;
    pthread_barrier_init(&start, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        workers[i] =
            (worker){.queue = i < 3 ? q : last, .id = i, .host = malloc(sizeof(int[LARGE]))};
        if (i >= 3 && i < THREADS - 2) workers[i].queue = open_sibling();
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(workers[i].thread, NULL);
        if (i >= 3 && i < THREADS - 2) ferry_queue_release(workers[i].queue);
        free(workers[i].host);
    }
    pthread_barrier_destroy(&start);
    for (int i = 0; i < THREADS; i++)
        assert_string_equal(workers[i].problem, "");
    assert_int_equal(memory_usage(q).device_in_use, 0);
    ferry_queue_release(last);
}

/* Some rounds are large enough for the helper threads, and some empty the pool under the others. */
static ferry_status launch_and_copy(worker *self) {
    int64_t count = (self->round + self->id / 2) % 16 ? COUNT : LARGE;
    ferry_queue *queue = self->queue;
    ferry_array d = {0};
    char own[32];

    count_up(self, count);
    ferry_status status = ferry_alloc(queue, FERRY_I32, FERRY_SHAPE(count), NULL, &d);
    if (!status) status = ferry_copy(queue, d, FERRY_IN(self->host, count));
    if (!status) status = ferry_run(queue, add, FERRY_RANGE(count), d, value_of(self));
    if (!status) status = ferry_copy(queue, FERRY_OUT(self->host, count), d);
    if (!status)
        status = ferry_run(queue, add, FERRY_RANGE(count), FERRY_INOUT(self->host, count), 1);
    if (!status && self->round % THREADS == self->id) status = ferry_memory_trim(queue);
    if (!status) {
        expect_added(self, count, value_of(self) + 1);
        snprintf(own, sizeof own, "%d.5", value_of(self));
        expect(self, ferry_fill(queue, d, value_of(self) + 0.5) && strstr(ferry_last_error(), own),
               "another thread's message");
    }
    ferry_free(&d);
    return status;
}

CASE(threads_share_a_kernel_queues_and_the_pool) {
    race(launch_and_copy, 48, open_sibling());
}

/* Takes a kernel of its own from the shared program, and hands the data from `q` to its queue. */
static ferry_status cross_and_stream(worker *self) {
    ferry_alloc_options pin = FERRY_INIT(ferry_alloc_options, .place = FERRY_PLACE_PINNED);
    ferry_stream_options chunks = FERRY_INIT(ferry_stream_options, .chunk_length = COUNT);
    ferry_queue *queue = self->queue;
    ferry_kernel *own = NULL;
    ferry_event *ready = NULL;
    ferry_array d = {0};
    ferry_array pinned = {0};

    count_up(self, COUNT);
    ferry_status status = ferry_program_kernel(program, NULL, &own);
    if (!status) status = ferry_stream(queue, add, &chunks, FERRY_INOUT(self->host, COUNT), 1);
    if (!status) status = ferry_alloc(q, FERRY_I32, FERRY_SHAPE(COUNT), NULL, &d);
    if (!status) status = ferry_alloc(queue, FERRY_I32, FERRY_SHAPE(COUNT), &pin, &pinned);
    if (!status) status = ferry_copy(q, d, FERRY_IN(self->host, COUNT));
    if (!status) status = ferry_run(q, own, FERRY_RANGE(COUNT), d, value_of(self));
    if (!status) status = ferry_event_record(q, &ready);
    if (!status) status = ferry_queue_wait(queue, ready);
    if (!status) status = ferry_copy(queue, pinned, d);
    ferry_event_release(ready);
    ferry_kernel_release(own);
    ferry_free(&d);
    if (!status) status = ferry_copy(queue, FERRY_OUT(self->host, COUNT), pinned);
    if (!status) expect_added(self, COUNT, value_of(self) + 1);
    ferry_free(&pinned);
    return status;
}

CASE(threads_share_a_program_between_devices) {
    race(cross_and_stream, 24, open_other_device());
}

/* Each op's first use builds its program, and every op reads the tuning that a thread reloads. */
static ferry_status use_ops(worker *self) {
    float *values = (float *)self->host;
    float total = 0;

    for (int i = 0; i < COUNT; i++)
        values[i] = (float)value_of(self);
    ferry_status status =
        ferry_sum(self->queue, FERRY_OUT(&total, 1), FERRY_IN(values, COUNT), NULL);
    if (!status) expect(self, total == (float)(COUNT * value_of(self)), "a wrong sum");
    if (!status && self->round % THREADS == self->id) status = ferry_tuning_reload();
    return status;
}

CASE(threads_share_an_op) {
    race(use_ops, 40, open_sibling());
}

/* The device is opened by whichever thread comes first, and closed by whichever is last. */
static ferry_status open_and_close(worker *self) {
    ferry_queue *queue = NULL;
    ferry_array d = {0};

    count_up(self, COUNT);
    ferry_status status = ferry_open(ferry_queue_device(q)->index ? "0" : "1", &queue);
    if (!status) status = ferry_alloc(queue, FERRY_I32, FERRY_SHAPE(COUNT), NULL, &d);
    if (!status) status = ferry_copy(queue, d, FERRY_IN(self->host, COUNT));
    memset(self->host, 0, sizeof(int[COUNT]));
    if (!status) status = ferry_copy(queue, FERRY_OUT(self->host, COUNT), d);
    if (!status) expect_added(self, COUNT, 0);
    ferry_queue_release(queue);
    ferry_free(&d);
    return status;
}

CASE(threads_open_and_close_a_device) {
    ferry_queue_release(open_other_device());
    race(open_and_close, 8, open_sibling());
}

static int build_add(void **state) {
    (void)state;
    add = compile("kernel void add(global int *x, int n) { x[get_global_id(0)] += n; }");
    program = ferry_kernel_program(add);
    return 0;
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(threads_open_and_close_a_device),
        TEST(threads_share_a_kernel_queues_and_the_pool),
        TEST(threads_share_a_program_between_devices),
        TEST(threads_share_an_op),
    };
    start_tests(argc, argv, false);
    int failures = cmocka_run_group_tests(tests, build_add, NULL);
    ferry_kernel_release(add);
    return end_tests(failures);
}
