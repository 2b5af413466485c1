/* A plugin that has work for each kind of Ferry's threads, and releases all that it made. */
#include "guest.h"

static int numbers[LARGE];

/* Gives `value` plus 2. */
int plugin_run(int value) {
    ferry_alloc_options pin = FERRY_INIT(ferry_alloc_options, .place = FERRY_PLACE_PINNED);
    ferry_queue *queue = NULL;
    ferry_kernel *add = NULL;
    ferry_array large;
    ferry_array pinned[2];

    numbers[0] = value;
    must(ferry_open(NULL, &queue));
    must(ferry_compile(queue, add_source, NULL, NULL, &add));
    must(ferry_alloc(queue, FERRY_I32, FERRY_SHAPE(LARGE), NULL, &large));
    for (int i = 0; i < 2; i++)
        must(ferry_alloc(queue, FERRY_I32, FERRY_SHAPE(LARGE), &pin, &pinned[i]));

    must(ferry_copy(queue, large, FERRY_IN(numbers, LARGE)));
    must(ferry_run(queue, add, FERRY_RANGE(64), large, 2));
    must(ferry_copy(queue, pinned[0], large));
    must(ferry_copy(queue, pinned[1], pinned[0]));
    must(ferry_finish(queue));
    value = *(int *)pinned[1].data;

    ferry_free(&large);
    ferry_free(&pinned[0]);
    ferry_free(&pinned[1]);
    ferry_kernel_release(add);
    ferry_queue_release(queue);
    return value;
}
