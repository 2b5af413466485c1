/* Queues that Ferry borrows for work beside a program's own. A context keeps a few for reuse. */
#ifndef FY_DEVICE_SPARE_H
#define FY_DEVICE_SPARE_H

#include "device/queue.h"

/* Fills in an idle queue. Its calls may wait where a program's queue would send an errand. */
ferry_status fy_queue_borrow(fy_context *context, ferry_queue *queue);

/* Waits for its work, without a report. Harmless on a queue that is all zeros or failed to open. */
void fy_queue_return(ferry_queue *queue);

/* Fills in one of a program's queue's two escorts, which last as long as it does and are never
 * waited for. So the queue's own work must come after all that is put in them. */
ferry_status fy_queue_escort(ferry_queue *queue, bool uploads, ferry_queue *escort);

#endif
