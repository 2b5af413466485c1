#include "device/event.h"

#include "base/census.h"
#include "base/clock.h"
#include "base/trace.h"
#include "device/queue.h"

#include <stdlib.h>

static ferry_status check_event(const ferry_event *event) {
    ferry_status status = fy_require(event);
    return status ? status : fy_check_process();
}

ferry_status fy_event_record(fy_timeline *timeline, ferry_event **result) {
    ferry_event *event = calloc(1, sizeof *event);
    if (!event) return fy_no_host_memory();

    fy_point point = fy_timeline_point(timeline);
    ferry_status status =
        FY_CALL(EnqueueMarkerWithWaitList, timeline->handle, 0, NULL, &event->marker);
    if (status) {
        free(event);
        return status;
    }
    fy_retain(&event->references);
    event->timeline = fy_timeline_retain(timeline);
    event->ticket = point.ticket;
    event->waits_before = point.waits;
    fy_ledger_add_event(event);

    status = fy_timeline_submitted(timeline);
    if (status) fy_ledger_release_event(event);
    else *result = event;
    return status;
}

ferry_status ferry_event_record(ferry_queue *queue, ferry_event **event) {
    FY_TRACE_CALL();
    if (event) *event = NULL;
    ferry_status status = fy_require(event);
    if (!status) status = fy_queue_check(queue);
    if (!status) status = fy_event_record(queue->timeline, event);
    if (!status) FY_CENSUS_ENTER(*event, "event");
    return fy_within(status, __func__);
}

ferry_status ferry_event_poll(ferry_event *event, bool *done) {
    fy_failure failure = {0};

    if (done) *done = false;
    ferry_status status = fy_require(done);
    if (!status) status = check_event(event);
    if (!status) *done = fy_ledger_poll(event, &failure);
    if (!status && *done) status = fy_failure_status(failure);
    return fy_within(status, __func__);
}

ferry_status fy_event_await(ferry_event *event) {
    fy_failure failure = {0};
    fy_pacer pacer = {0};

    /* Where the driver's own wait sleeps, it leaves the processors to the kernels. */
    if (event->timeline && !event->timeline->device->quirks.waits_spin)
        fy_cl.WaitForEvents(1, &event->marker);
    while (!fy_ledger_poll(event, &failure))
        fy_pace(&pacer);
    return fy_failure_status(failure);
}

ferry_status ferry_event_wait(ferry_event *event) {
    FY_TRACE_CALL();
    ferry_status status = check_event(event);
    return fy_within(status ? status : fy_event_await(event), __func__);
}

ferry_status ferry_queue_wait(ferry_queue *queue, ferry_event *event) {
    FY_TRACE_CALL();
    ferry_status status = fy_queue_check(queue);
    if (!status) status = fy_require(event);
    if (!status) status = fy_ledger_add_wait(queue->timeline, event);
    return fy_within(status, __func__);
}

static ferry_status device_time(ferry_event *event, cl_ulong *nanoseconds) {
    ferry_status status = fy_event_await(event);
    if (status) return status;
    return FY_CALL(GetEventProfilingInfo, event->marker, CL_PROFILING_COMMAND_END,
                   sizeof *nanoseconds, nanoseconds, NULL);
}

static ferry_status check_comparable(const fy_timeline *start, const fy_timeline *end) {
    if (!start || !end || !start->timing || !end->timing)
        return fy_invalid("an event is from a queue without timing; make the queue with "
                          "ferry_queue_create and the option `.timing = 1`");
    if (start->device != end->device)
        return fy_invalid("the events are from two devices, %s and %s, whose clocks differ",
                          start->device->about.name, end->device->about.name);
    return FERRY_OK;
}

ferry_status ferry_event_elapsed(ferry_event *start, ferry_event *end, double *seconds) {
    FY_TRACE_CALL();
    cl_ulong from = 0;
    cl_ulong to = 0;

    ferry_status status = fy_require(start);
    if (!status) status = fy_require(end);
    if (!status) status = fy_check_process();
    if (!status) status = fy_require(seconds);
    if (!status) status = check_comparable(start->timeline, end->timeline);
    if (!status) status = device_time(start, &from);
    if (!status) status = device_time(end, &to);
    if (!status) *seconds = (double)(int64_t)(to - from) * 1e-9;
    return fy_within(status, __func__);
}

void ferry_event_release(ferry_event *event) {
    if (!event || fy_forked()) return;
    fy_census_leave(event);
    fy_ledger_release_event(event);
}
