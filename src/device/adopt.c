/* <ferry/opencl.h>: contexts, queues and events. */
#include "base/census.h"
#include "base/trace.h"
#include "device/event.h"
#include "device/queue.h"
#include "device/stall.h"

#include <ferry/opencl.h>
#include <stdlib.h>

/* Also loads OpenCL, which the program's own use of it has not done for Ferry. */
static ferry_status check_drivers(void) {
    fy_device *devices = NULL;
    size_t count = 0;

    ferry_status status = fy_check_process();
    if (!status) status = fy_checking_start();
    return status ? status : fy_devices(&devices, &count);
}

static ferry_status find_device(cl_device_id id, const ferry_device **device) {
    fy_device *devices = NULL;
    size_t count = 0;

    ferry_status status = fy_devices(&devices, &count);
    if (status) return status;
    for (size_t i = 0; i < count; i++) {
        *device = &devices[i].about;
        if (devices[i].id == id) return FERRY_OK;
    }
    return fy_fail(FERRY_ERROR_UNSUPPORTED,
                   "the device is not one that `ferry devices` lists; it may be a sub-device, or "
                   "from another driver than FERRY_OPENCL_LIBRARY");
}

static ferry_status check_member(cl_context context, cl_device_id device) {
    size_t size = 0;
    bool found = false;

    ferry_status status = FY_CALL(GetContextInfo, context, CL_CONTEXT_DEVICES, 0, NULL, &size);
    if (status) return status;
    cl_device_id *members = malloc(size);
    if (!members) return fy_no_host_memory();

    status = FY_CALL(GetContextInfo, context, CL_CONTEXT_DEVICES, size, members, NULL);
    for (size_t i = 0; i < size / sizeof(cl_device_id) && !status; i++)
        found |= members[i] == device;
    free(members);
    return status || found ? status : fy_invalid("the device is not in the context");
}

ferry_status ferry_cl_adopt_context(cl_context context, cl_device_id device, ferry_queue **queue) {
    FY_TRACE_CALL();
    const ferry_device *listed = NULL;

    if (queue) *queue = NULL;
    ferry_status status = fy_require(queue);
    if (!status) status = fy_require(context);
    if (!status) status = fy_require(device);
    if (!status) status = check_drivers();
    if (!status) status = find_device(device, &listed);
    if (!status) status = check_member(context, device);
    if (!status) status = fy_queue_create(listed, context, NULL, false, queue);
    return fy_within(status, __func__);
}

static ferry_status ask_queue(cl_command_queue handle, cl_uint what, size_t size, void *value) {
    return FY_CALL(GetCommandQueueInfo, handle, what, size, value, NULL);
}

ferry_status ferry_cl_adopt_queue(cl_command_queue handle, ferry_queue **queue) {
    FY_TRACE_CALL();
    const ferry_device *listed = NULL;
    cl_command_queue_properties flags = 0;
    cl_context context = NULL;
    cl_device_id device = NULL;

    if (queue) *queue = NULL;
    ferry_status status = fy_require(queue);
    if (!status) status = fy_require(handle);
    if (!status) status = check_drivers();
    if (!status) status = ask_queue(handle, CL_QUEUE_PROPERTIES, sizeof flags, &flags);
    if (!status) status = ask_queue(handle, CL_QUEUE_CONTEXT, sizeof(cl_context), &context);
    if (!status) status = ask_queue(handle, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device);
    if (!status && (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
        status = fy_fail(FERRY_ERROR_UNSUPPORTED,
                         "the queue runs out of order; use ferry_cl_adopt_context to open one that "
                         "runs in order");
    if (!status) status = find_device(device, &listed);
    if (!status)
        status = fy_queue_create(listed, context, handle, flags & CL_QUEUE_PROFILING_ENABLE, queue);
    if (!status) fy_note_foreign_work();
    return fy_within(status, __func__);
}

/* Ferry will only poll the event, which does not start a command that was never flushed. */
static ferry_status adopt_event(cl_event handle, ferry_event **result) {
    cl_command_queue origin = NULL;

    ferry_status status = FY_CALL(GetEventInfo, handle, CL_EVENT_COMMAND_QUEUE,
                                  sizeof(cl_command_queue), &origin, NULL);
    if (!status && origin && fy_command_state(handle) == CL_QUEUED) status = FY_CALL(Flush, origin);
    if (status) return status;

    ferry_event *event = calloc(1, sizeof *event);
    status = event ? FY_CALL(RetainEvent, handle) : fy_no_host_memory();
    if (status) {
        free(event);
        return status;
    }
    fy_retain(&event->references);
    event->marker = handle;
    event->by_program = !origin;
    if (origin) fy_note_foreign_work();
    FY_CENSUS_ENTER(event, "adopted event");
    *result = event;
    return FERRY_OK;
}

ferry_status ferry_cl_adopt_event(cl_event handle, ferry_event **event) {
    if (event) *event = NULL;
    ferry_status status = fy_require(event);
    if (!status) status = fy_require(handle);
    if (!status) status = check_drivers();
    if (!status) status = adopt_event(handle, event);
    return fy_within(status, __func__);
}

cl_device_id ferry_cl_device(const ferry_queue *queue) {
    return queue ? queue->context->device->id : NULL;
}

cl_context ferry_cl_context(const ferry_queue *queue) {
    return queue ? queue->context->handle : NULL;
}

cl_command_queue ferry_cl_queue(ferry_queue *queue) {
    if (!queue) return NULL;
    atomic_store(&queue->timeline->exposed, true);
    fy_note_foreign_work();
    return queue->timeline->handle;
}

cl_event ferry_cl_event(const ferry_event *event) {
    return event ? event->marker : NULL;
}
