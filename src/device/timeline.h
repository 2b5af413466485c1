/* A driver's queue, and how far its work is known to have got.
 *
 * An event costs microseconds, so commands carry none. Each submission takes a ticket instead, and
 * each wait moves `completed` up to the tickets that it covered. Memory notes the ticket of its
 * last use, and so knows when it is free. A timeline outlives its ferry_queue for as long as such
 * notes or events point to it. */
#ifndef FY_DEVICE_TIMELINE_H
#define FY_DEVICE_TIMELINE_H

#include "base/thread.h"
#include "device/device.h"

typedef struct fy_failure {
    cl_int error;            /* CL_SUCCESS: none */
    bool inherited;          /* it happened on another queue, which this one waited for */
    const fy_device *device; /* NULL for an adopted event */
    fy_phrase detail;        /* what happened, if that was not a command's failure */
} fy_failure;

typedef struct fy_timeline {
    fy_references references;
    const fy_device *device;
    cl_context context;
    cl_command_queue handle;
    bool timing;
    struct fy_watched *watched; /* see watch.h */
    atomic_bool exposed; /* the program has the handle, and may queue work that takes no ticket */
    atomic_bool closed;  /* its ferry_queue was released */

    _Atomic uint64_t submitted;
    _Atomic uint64_t completed;
    _Atomic(cl_event) spent; /* the last wait's event; see wait.c */

    /* The ledger's; see ledger.h. */
    atomic_bool failed;
    fy_failure failure; /* not yet reported */
    fy_failure latest;
    _Atomic uint64_t failures;
    struct ferry_event *pending;
    _Atomic uint64_t waits_added;
    _Atomic uint64_t waits_settled;
    uint64_t first_stalled;
} fy_timeline;

ferry_status fy_timeline_create(const fy_device *device, cl_context context, bool timing,
                                fy_timeline **result);
/* With a NULL handle, it makes a queue too. */
ferry_status fy_timeline_adopt(const fy_device *device, cl_context context, bool timing,
                               cl_command_queue handle, fy_timeline **result);
fy_timeline *fy_timeline_retain(fy_timeline *timeline);
void fy_timeline_release(fy_timeline *timeline);

/* Covers everything that was submitted before this call. */
static inline uint64_t fy_timeline_ticket(const fy_timeline *timeline) {
    return atomic_load(&timeline->submitted);
}

static inline bool fy_timeline_reached(const fy_timeline *timeline, uint64_t ticket) {
    return atomic_load(&timeline->completed) >= ticket;
}

static inline bool fy_timeline_idle(const fy_timeline *timeline) {
    return !atomic_load(&timeline->exposed) &&
           fy_timeline_reached(timeline, fy_timeline_ticket(timeline));
}

void fy_timeline_advance(fy_timeline *timeline, uint64_t ticket);

/* Makes sure that queued commands start. */
static inline cl_int fy_timeline_flush(const fy_timeline *timeline) {
    return timeline->device->quirks.starts_unflushed ? CL_SUCCESS : fy_cl.Flush(timeline->handle);
}

/* Call after every enqueue that nobody waits for on the spot. It takes a ticket, and flushes. */
ferry_status fy_timeline_submitted(fy_timeline *timeline);

/* The same for an enqueue whose result is still to be checked. */
ferry_status fy_timeline_submit(fy_timeline *timeline, cl_int result, const char *function);

#define FY_SUBMIT(timeline, name, ...)                                                             \
    fy_timeline_submit((timeline), fy_cl.name((timeline)->handle, __VA_ARGS__), "cl" #name)

/* A command's state: CL_COMPLETE, above that while it is under way, or an error. */
cl_int fy_command_state(cl_event command);

/* Waits for a command, sleeping if that takes long, and gives its final state. */
cl_int fy_command_await(const fy_timeline *timeline, cl_event command);

#endif
