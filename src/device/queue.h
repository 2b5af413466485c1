/* A program's queue. */
#ifndef FY_DEVICE_QUEUE_H
#define FY_DEVICE_QUEUE_H

#include "device/context.h"
#include "device/wait.h"

#include <ferry/queue.h>

struct ferry_queue {
    fy_context *context;
    fy_timeline *timeline;
};

/* The first step of every call that takes a queue. */
static inline ferry_status fy_queue_check(const ferry_queue *queue) {
    if (!queue) return fy_invalid("`queue` is NULL; did ferry_open fail?");
    return fy_check_process();
}

#endif
