/* Errands: work of the host's that takes its turn in a queue, so that the caller need not wait.
 *
 * The queue is held behind a promise while its courier, a thread of its own, runs the errand. So an
 * errand that needs a device must borrow another queue. */
#ifndef FY_DEVICE_ERRAND_H
#define FY_DEVICE_ERRAND_H

#include "device/queue.h"

typedef struct fy_errand {
    /* Not called if the queue's earlier work failed. */
    ferry_status (*run)(struct fy_errand *errand);
    /* Always called, once, and before the queue goes on. It may free the errand. */
    void (*dispose)(struct fy_errand *errand);

    /* The courier's own. */
    ferry_event *start;
    ferry_event *promise;
    struct fy_errand *next;
} fy_errand;

/* Takes the errand over, even on failure. */
ferry_status fy_errand_submit(ferry_queue *queue, fy_errand *errand);

/* Ends the courier of a queue that has been drained. */
void fy_courier_dismiss(ferry_queue *queue);

#endif
