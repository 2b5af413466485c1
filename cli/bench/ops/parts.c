#include "bench/ops/parts.h"

#include "internal.h"

typedef struct worker {
    part_function *function;
    const void *state;
    part range;
    uint64_t result;
    fy_thread thread;
    bool started;
} worker;

static void *work(void *argument) {
    worker *self = argument;
    self->result = self->function(self->state, self->range);
    return NULL;
}

uint64_t parts_sum(int64_t count, part_function *function, const void *state) {
    static int parts;
    worker workers[MOST_PARTS];
    uint64_t sum = 0;

    if (!parts) parts = (int)fy_min(fy_processor_count(), MOST_PARTS);
    for (int i = 0; i < parts; i++) {
        part range = {i, count * i / parts, count * (i + 1) / parts};
        workers[i] = (worker){.function = function, .state = state, .range = range};
        workers[i].started = i && fy_thread_start(&workers[i].thread, work, &workers[i]);
    }
    for (int i = 0; i < parts; i++) {
        if (workers[i].started) fy_thread_join(workers[i].thread);
        else work(&workers[i]);
        sum += workers[i].result;
    }
    return sum;
}
