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

static inline fy_point fy_timeline_point(const fy_timeline *timeline) {
    return (fy_point){fy_timeline_ticket(timeline), atomic_load(&timeline->waits_added),
                      atomic_load(&timeline->failures)};
}

/* Waits for all submitted work. A failure is kept for the next wait that reports. */
void fy_timeline_drain(fy_timeline *timeline);

/* Waits for all submitted work, and reports a failure of it. */
ferry_status fy_timeline_wait(fy_timeline *timeline);

/* The same for a call of several steps, which took `start` before its first. */
ferry_status fy_timeline_wait_since(fy_timeline *timeline, fy_point start);

/* The same, through the event of the last command, which it releases; that saves a marker. `point`
 * must be from before that command was queued. */
ferry_status fy_timeline_wait_for(fy_timeline *timeline, fy_point point, cl_event command);

#endif
