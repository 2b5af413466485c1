/* Waiting for a timeline's work. */
#ifndef FY_DEVICE_WAIT_H
#define FY_DEVICE_WAIT_H

#include "device/timeline.h"

/* What a command that is queued next will come after. */
typedef struct fy_point {
    uint64_t ticket;
    uint64_t waits;
    uint64_t failures;
} fy_point;

static inline fy_point fy_timeline_point(fy_timeline *timeline) {
    if (atomic_load(&timeline->exposed)) atomic_fetch_add(&timeline->submitted, 1);
    return (fy_point){fy_timeline_ticket(timeline), atomic_load(&timeline->waits_added),
                      atomic_load(&timeline->failures)};
}

/* Waits for all submitted work. A failure is kept for the next wait that reports. */
void fy_timeline_drain(fy_timeline *timeline);

/* The same for the work up to a ticket. Later work may be waited for too, unless it is stalled. */
void fy_timeline_drain_to(fy_timeline *timeline, uint64_t ticket);

/* Waits for all submitted work, and reports a failure of it. */
ferry_status fy_timeline_wait(fy_timeline *timeline);

/* The same for a call of several steps, which took `start` before its first. */
ferry_status fy_timeline_wait_since(fy_timeline *timeline, fy_point start);

/* Ends such a call, which has come to `status`, on the caller's memory. It waits even after a
 * failure, since work that was queued before that may still be using the memory. */
ferry_status fy_timeline_conclude(fy_timeline *timeline, fy_point start, ferry_status status);

/* As fy_timeline_wait(), through the event of the last command, which it releases; that saves a
 * marker. `point` must be from before that command was queued. */
ferry_status fy_timeline_wait_for(fy_timeline *timeline, fy_point point, cl_event command);

#endif
