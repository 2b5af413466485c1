/* Carries failures from queue to queue, and completion from device to device.
 *
 * Drivers cannot be trusted with either: some hang or run on after a failed event, none waits for
 * another driver's event, and NVIDIA's callbacks spin a core. So Ferry keeps a list of which queue
 * waits for which event, and settles it by polling. A queue on another device waits for a user
 * event, which is only ever set to CL_COMPLETE. */
#ifndef FY_DEVICE_LEDGER_H
#define FY_DEVICE_LEDGER_H

#include "device/timeline.h"

#include <ferry/queue.h>

struct ferry_event {
    fy_references references;
    fy_timeline *timeline;
    cl_event marker;
    uint64_t ticket;
    uint64_t waits_before; /* its outcome depends on this many of its timeline's waits */

    /* Guarded by the ledger's lock. */
    bool settled;
    fy_failure failure;
    struct ferry_event *next;
    struct ferry_event **link; /* what points to it in its timeline's `pending` list */
};

/* Enters a new event. It inherits a failure that its timeline has not reported yet. */
void fy_ledger_add_event(ferry_event *event);
void fy_ledger_release_event(ferry_event *event);

/* Whether the event's outcome is known, and if so what it is. */
bool fy_ledger_poll(ferry_event *event, fy_failure *failure);

/* Makes a timeline wait for an event. */
ferry_status fy_ledger_add_wait(fy_timeline *timeline, ferry_event *event);

/* Returns once the timeline's first `count` waits have passed on their outcomes. */
void fy_ledger_settle(fy_timeline *timeline, uint64_t count);

/* Notes that some work after the timeline's `completed` ticket failed. */
void fy_ledger_fail(fy_timeline *timeline, cl_int error);

/* Takes the timeline's failure, if it has one, and turns it into a status and a message. One that
 * came after the first `failures_before` is reported even if another thread has taken it. */
ferry_status fy_ledger_report(fy_timeline *timeline, uint64_t failures_before);

ferry_status fy_failure_status(fy_failure failure);

#endif
