/* Carries failures from queue to queue, and completion from device to device.
 *
 * Drivers cannot be trusted with either: some hang or run on after a failed event, none waits for
 * another driver's event, and NVIDIA's callbacks spin a core. So Ferry keeps a list of which queue
 * waits for which event, and settles it by polling. A queue on another device waits for a user
 * event, its gate, which is only ever set to CL_COMPLETE.
 *
 * A promise is an event that the host settles. */
#ifndef FY_DEVICE_LEDGER_H
#define FY_DEVICE_LEDGER_H

#include "device/timeline.h"

#include <ferry/queue.h>

struct ferry_event {
    fy_references references;
    fy_timeline *timeline; /* NULL if it was adopted; a promise's producer, if it has one */
    cl_event marker;       /* NULL for a promise */
    uint64_t ticket;
    uint64_t waits_before; /* its outcome depends on this many of its timeline's waits */

    bool by_program;          /* an adopted user event */
    uint64_t failures_before; /* a promise is broken by any further failure of its producer */

    /* Guarded by the ledger's lock. */
    struct ferry_event *target; /* a promise shares the outcome of this */
    bool settled;
    fy_failure failure;
    struct ferry_event *next;
    struct ferry_event **link; /* what points to it in its timeline's `pending` list */
};

/* Enters a new event. It inherits a failure that its timeline has not reported yet. */
void fy_ledger_add_event(ferry_event *event);
void fy_ledger_release_event(ferry_event *event);

/* A promise that Ferry itself will keep or, with a `producer`, one that the program is to keep.
 * That is broken once the producer is closed, or has failed more than `failures_before` times. */
ferry_status fy_ledger_promise(fy_timeline *producer, uint64_t failures_before,
                               ferry_event **promise);

/* Settles a promise now, or along with a recorded event. */
void fy_ledger_keep(ferry_event *promise, fy_failure failure);
void fy_ledger_forward(ferry_event *promise, ferry_event *target);

/* What has broken such a promise, if anything. */
fy_failure fy_ledger_breach(fy_timeline *producer, uint64_t failures_before);

/* Notes that the timeline's queue was released. */
void fy_ledger_close(fy_timeline *timeline);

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

/* Drops the timeline's failure, which the caller has reported some other way. */
void fy_ledger_forget(fy_timeline *timeline);

/* A failure that is not a command's. */
static inline fy_failure fy_failure_of(const fy_device *device, const char *detail) {
    return (fy_failure){CL_INVALID_OPERATION, false, device, fy_phrase_of("%s", detail)};
}

ferry_status fy_failure_status(fy_failure failure);

#endif
