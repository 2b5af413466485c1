/* A program's queue. */
#ifndef FY_DEVICE_QUEUE_H
#define FY_DEVICE_QUEUE_H

#include "device/context.h"
#include "device/wait.h"

#include <ferry/queue.h>

struct ferry_queue {
    fy_context *context;
    fy_timeline *timeline;
    bool borrowed;                        /* see spare.h */
    _Atomic(struct fy_courier *) courier; /* see errand.h */
    _Atomic(fy_timeline *) escorts[2];    /* see spare.h */
    ferry_queue *next_parked;
};

/* Opens a queue in a context, as fy_context_open() takes it. `handle` is a driver's queue to adopt,
 * or NULL for a new one. */
ferry_status fy_queue_create(const ferry_device *device, cl_context context,
                             cl_command_queue handle, bool timing, ferry_queue **result);

/* A queue that is released while it is stalled cannot be waited for, and is parked. This closes
 * those that are stalled no longer. Call it after anything that ends a signal. */
void fy_close_parked_queues(void);

/* The first step of every call that takes a queue. */
static inline ferry_status fy_queue_check(const ferry_queue *queue) {
    if (!queue) return fy_invalid("`queue` is NULL; did ferry_open fail?");
    return fy_check_process();
}

#endif
