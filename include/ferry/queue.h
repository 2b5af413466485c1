/* Queues, events and waiting.
 *
 * A queue runs its work in order. A call that names ordinary host memory returns when it is done.
 * Other work is only submitted, and needs no flush. Queues on one device share its arrays and run
 * side by side; order them with events. Long waits sleep. */
#ifndef FERRY_QUEUE_H
#define FERRY_QUEUE_H

#include <ferry/device.h>

FERRY_BEGIN_

typedef struct ferry_queue ferry_queue;
typedef struct ferry_event ferry_event;

typedef struct ferry_queue_options {
    uint32_t struct_size;
    uint32_t timing; /* 1: events carry the device's clock, which slows each wait by microseconds */
} ferry_queue_options;

/* Opens a queue on the device that ferry_device_find() gives for the selector; NULL for the
 * default. */
ferry_status ferry_open(const char *selector, ferry_queue **queue);

/* Opens a queue on a known device. */
ferry_status ferry_queue_create(const ferry_device *device, const ferry_queue_options *options,
                                ferry_queue **queue);

const ferry_device *ferry_queue_device(const ferry_queue *queue);

/* Waits for all work in the queue, and reports a failure of it, once. */
ferry_status ferry_finish(ferry_queue *queue);

/* Waits for all work in the queue, then closes it. Call ferry_finish() first to hear of a failure.
 * It does not wait for a signal's value that has yet to be set: the work behind that stays queued.
 */
void ferry_queue_release(ferry_queue *queue);

/* Marks the point that the queue's work has been submitted up to. */
ferry_status ferry_event_record(ferry_queue *queue, ferry_event **event);

/* Says, without waiting, whether the point was reached. If the work before it failed, `done` is
 * true and the status is that failure. */
ferry_status ferry_event_poll(ferry_event *event, bool *done);

/* Makes the calling thread wait for the event. */
ferry_status ferry_event_wait(ferry_event *event);

/* Makes the queue's later work wait for an event from any queue on any device. Returns at once. */
ferry_status ferry_queue_wait(ferry_queue *queue, ferry_event *event);

/* Waits for both events and gives the time between them on the device's clock. They must come from
 * queues on one device that have the `timing` option. */
ferry_status ferry_event_elapsed(ferry_event *start, ferry_event *end, double *seconds);

void ferry_event_release(ferry_event *event);

FERRY_END_

#endif
