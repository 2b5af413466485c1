/* guest save|load FILE      saves a program, or loads one and prints what its kernel makes of 40
 * guest idle|busy|waiting   returns from main with one of each object alive, and the queues so
 * guest streaming           calls exit in a stream's callback
 * guest handler             releases its objects in an atexit handler that is older than the driver
 *
 * The last five end with status 7. */
#include "guest.h"

#include <string.h>

enum { COUNT = 64, CHOSEN_STATUS = 7 };

static int numbers[LARGE];
static ferry_queue *queue, *consumer;
static ferry_kernel *add;
static ferry_array large, pinned[2];

/* They are left for the exit, and kept here so that a leak checker finds them. */
static ferry_signal *never_set;
static ferry_mirror *mirror;
static ferry_event *event;

static void load(const char *path) {
    ferry_program *program = NULL;
    int value = 40;

    must(ferry_program_load(queue, path, &program));
    must(ferry_program_kernel(program, NULL, &add));
    ferry_program_release(program);
    must(ferry_run(queue, add, FERRY_RANGE(1), FERRY_INOUT(&value, 1), 2));
    printf("%d\n", value);
}

static void release(void) {
    ferry_free(&large);
    ferry_free(&pinned[0]);
    ferry_free(&pinned[1]);
    ferry_mirror_release(mirror);
    ferry_event_release(event);
    ferry_signal_release(never_set);
    ferry_kernel_release(add);
    ferry_queue_release(consumer);
    ferry_queue_release(queue);
}

static void make_objects(void) {
    ferry_alloc_options pin = FERRY_INIT(ferry_alloc_options, .place = FERRY_PLACE_PINNED);

    must(ferry_queue_create(ferry_queue_device(queue), NULL, &consumer));
    must(ferry_signal_create(queue, &never_set));
    must(ferry_mirror_create(queue, FERRY_I32, FERRY_SHAPE(COUNT), NULL, &mirror));
    must(ferry_alloc(queue, FERRY_I32, FERRY_SHAPE(LARGE), NULL, &large));
    for (int i = 0; i < 2; i++)
        must(ferry_alloc(queue, FERRY_I32, FERRY_SHAPE(LARGE), &pin, &pinned[i]));
    must(ferry_copy(queue, large, FERRY_IN(numbers, LARGE)));
    must(ferry_run(queue, add, FERRY_RANGE(COUNT), large, 1));
    must(ferry_copy(queue, pinned[0], large));
    must(ferry_event_record(queue, &event));
    must(ferry_finish(queue));
}

/* A copy between pinned arrays is work for one of Ferry's threads. */
static void queue_work(ferry_queue *on) {
    for (int i = 0; i < 50; i++) {
        must(ferry_run(on, add, FERRY_RANGE(COUNT), large, 1));
        must(ferry_copy(on, pinned[1], pinned[0]));
        must(ferry_copy(on, large, pinned[1]));
    }
}

static bool leave(void *state, int64_t done, int64_t total) {
    (void)state, (void)total;
    if (done) exit(CHOSEN_STATUS);
    return true;
}

int main(int argc, char **argv) {
    const char *mode = argc > 1 ? argv[1] : "";

    if (!strcmp(mode, "handler")) atexit(release);
    must(ferry_open(NULL, &queue));
    if (argc > 2 && !strcmp(mode, "load")) load(argv[2]);
    else must(ferry_compile(queue, add_source, NULL, NULL, &add));
    if (argc > 2) {
        if (!strcmp(mode, "save")) must(ferry_program_save(ferry_kernel_program(add), argv[2]));
        release();
        return 0;
    }

    make_objects();
    if (!strcmp(mode, "waiting")) must(ferry_queue_wait_signal(consumer, never_set, 1));
    if (strcmp(mode, "idle") != 0) queue_work(consumer);
    if (strcmp(mode, "streaming") != 0) return CHOSEN_STATUS;

    must(ferry_stream(queue, add,
                      &FERRY_INIT(ferry_stream_options, .chunk_length = COUNT, .progress = leave),
                      FERRY_INOUT(numbers, LARGE), 1));
    return 0;
}
