/* Signals: counters that one queue raises, and that other queues and threads wait for.
 *
 * Unlike an event, a value can be waited for before it is set, so a producer and a consumer need
 * not agree on who queues first. They may be on any devices.
 *
 * If the producer's work fails, or it or the signal is released, the values that it had not yet set
 * never come. Each wait for one then ends with FERRY_ERROR_EXECUTION. A queue goes on with its
 * work, whose results are unreliable, and reports that at its own next wait. */
#ifndef FERRY_SIGNAL_H
#define FERRY_SIGNAL_H

#include <ferry/queue.h>

FERRY_BEGIN_

typedef struct ferry_signal ferry_signal;

/* A counter at zero, which `producer` sets. */
ferry_status ferry_signal_create(ferry_queue *producer, ferry_signal **signal);

/* Raises the counter to `value` once the work now in the producer is done. Returns at once. Each
 * value must be above the one before. */
ferry_status ferry_signal_set(ferry_signal *signal, uint64_t value);

/* Makes the calling thread wait until the counter is at least `value`. After `seconds`, which may
 * be 0 or INFINITY, it gives up with FERRY_ERROR_TIMEOUT. */
ferry_status ferry_signal_wait(ferry_signal *signal, uint64_t value, double seconds);

/* Makes the queue's later work wait until the counter is at least `value`. Returns at once. */
ferry_status ferry_queue_wait_signal(ferry_queue *queue, ferry_signal *signal, uint64_t value);

/* Values that were set still come. */
void ferry_signal_release(ferry_signal *signal);

FERRY_END_

#endif
