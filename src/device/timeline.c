#include "device/timeline.h"

#include "base/clock.h"
#include "device/watch.h"

#include <stdlib.h>

static void destroy(fy_timeline *timeline) {
    fy_watch_leave(timeline->watched);
    if (timeline->spent) fy_cl.ReleaseEvent(timeline->spent);
    if (timeline->handle) fy_cl.ReleaseCommandQueue(timeline->handle);
    free(timeline);
}

static ferry_status take_handle(fy_timeline *timeline, cl_command_queue adopted, bool profiles) {
    cl_int error = CL_SUCCESS;

    if (adopted) {
        ferry_status status = FY_CALL(RetainCommandQueue, adopted);
        if (!status) timeline->handle = adopted;
        return status;
    }
    timeline->handle = fy_cl.CreateCommandQueue(timeline->context, timeline->device->id,
                                                profiles ? CL_QUEUE_PROFILING_ENABLE : 0, &error);
    return fy_check(error, "clCreateCommandQueue");
}

ferry_status fy_timeline_adopt(const fy_device *device, cl_context context, bool timing,
                               cl_command_queue handle, fy_timeline **result) {
    fy_timeline *timeline = calloc(1, sizeof *timeline);
    if (!timeline) return fy_no_host_memory();
    timeline->device = device;
    timeline->context = context;
    timeline->timing = timing;
    timeline->exposed = handle != NULL;

    bool watched = fy_watch_enter();
    ferry_status status = take_handle(timeline, handle, timing || watched);
    if (!status && watched) status = fy_watch_queue(device, timeline->handle, &timeline->watched);
    if (status) destroy(timeline);
    else *result = fy_timeline_retain(timeline);
    return status;
}

ferry_status fy_timeline_create(const fy_device *device, cl_context context, bool timing,
                                fy_timeline **result) {
    return fy_timeline_adopt(device, context, timing, NULL, result);
}

fy_timeline *fy_timeline_retain(fy_timeline *timeline) {
    fy_retain(&timeline->references);
    return timeline;
}

void fy_timeline_release(fy_timeline *timeline) {
    if (timeline && fy_drop(&timeline->references)) destroy(timeline);
}

void fy_timeline_advance(fy_timeline *timeline, uint64_t ticket) {
    uint64_t seen = atomic_load(&timeline->completed);
    while (seen < ticket && !atomic_compare_exchange_weak(&timeline->completed, &seen, ticket)) {}
}

ferry_status fy_timeline_submitted(fy_timeline *timeline) {
    atomic_fetch_add(&timeline->submitted, 1);
    return fy_check(fy_timeline_flush(timeline), "clFlush");
}

ferry_status fy_timeline_submit(fy_timeline *timeline, cl_int result, const char *function) {
    return result ? fy_check(result, function) : fy_timeline_submitted(timeline);
}

cl_int fy_command_state(cl_event command) {
    cl_int state = CL_COMPLETE;
    cl_int error =
        fy_cl.GetEventInfo(command, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return error ? error : state;
}

cl_int fy_command_await(const fy_timeline *timeline, cl_event command) {
    cl_int state = CL_SUCCESS;

    if (!timeline->device->quirks.waits_spin) {
        cl_int error = fy_cl.WaitForEvents(1, &command);
        state = fy_command_state(command);
        if (state >= 0) state = error;
    } else {
        fy_pacer pacer = {0};
        state = fy_timeline_flush(timeline);
        while (state >= 0 && (state = fy_command_state(command)) > 0)
            fy_pace(&pacer);
    }

    /* The error may be the question's and not the command's, which could then still be running on
     * memory that the caller is about to reuse. */
    if (state < 0) fy_cl.Finish(timeline->handle);
    return state;
}
