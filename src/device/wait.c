#include "device/wait.h"

#include "base/clock.h"
#include "device/stall.h"

static void arrive(fy_timeline *timeline, fy_point point, cl_int state) {
    fy_ledger_settle(timeline, point.waits);
    if (state < 0) fy_ledger_fail(timeline, state);
    fy_timeline_advance(timeline, point.ticket);
}

static void retire(fy_timeline *timeline, cl_event event) {
    cl_event before = atomic_exchange(&timeline->spent, event);
    if (before) fy_cl.ReleaseEvent(before);
}

/* An event is released at the start of the next wait, while the device is busy anyway, and not at
 * the end of its own, where the time would add to the caller's. */
static cl_int await_and_release(fy_timeline *timeline, cl_event command) {
    retire(timeline, NULL);
    cl_int state = fy_command_await(timeline, command);
    retire(timeline, command);
    return state;
}

void fy_timeline_drain(fy_timeline *timeline) {
    fy_point point = fy_timeline_point(timeline);
    cl_int state = CL_COMPLETE;

    if (!fy_timeline_reached(timeline, point.ticket)) {
        /* In an in-order queue a barrier is a marker, and on NVIDIA a microsecond cheaper. */
        cl_event marker = NULL;
        bool marked = !fy_cl.EnqueueBarrierWithWaitList(timeline->handle, 0, NULL, &marker);
        state = marked ? await_and_release(timeline, marker) : fy_cl.Finish(timeline->handle);
    }
    arrive(timeline, point, state);
}

void fy_timeline_drain_to(fy_timeline *timeline, uint64_t ticket) {
    fy_pacer pacer = {0};

    while (!fy_timeline_reached(timeline, ticket)) {
        fy_point point = fy_timeline_point(timeline);
        cl_event marker = NULL;
        if (!fy_ledger_mark(timeline, &marker)) fy_pace(&pacer);
        else if (marker) arrive(timeline, point, await_and_release(timeline, marker));
        else arrive(timeline, point, fy_cl.Finish(timeline->handle));
    }
}

ferry_status fy_timeline_wait_since(fy_timeline *timeline, fy_point start) {
    fy_timeline_drain(timeline);
    return fy_ledger_report(timeline, start.failures);
}

ferry_status fy_timeline_conclude(fy_timeline *timeline, fy_point start, ferry_status status) {
    fy_timeline_drain(timeline);
    return status ? status : fy_ledger_report(timeline, start.failures);
}

ferry_status fy_timeline_wait(fy_timeline *timeline) {
    return fy_timeline_wait_since(timeline, fy_timeline_point(timeline));
}

ferry_status fy_timeline_wait_for(fy_timeline *timeline, fy_point point, cl_event command) {
    arrive(timeline, point, await_and_release(timeline, command));
    return fy_ledger_report(timeline, point.failures);
}
