#include "device/queue.h"

#include "base/census.h"
#include "base/settings.h"
#include "base/trace.h"
#include "device/errand.h"
#include "device/stall.h"

#include <stdlib.h>

static fy_mutex parking_lock = FY_MUTEX_INIT;
static ferry_queue *parked;

static void close_queue(ferry_queue *queue) {
    if (queue->timeline) fy_timeline_drain(queue->timeline);
    fy_courier_dismiss(queue);
    for (int i = 0; i < 2; i++)
        fy_timeline_release(atomic_load(&queue->escorts[i]));
    fy_timeline_release(queue->timeline);
    fy_context_release(queue->context);
    free(queue);
}

ferry_status fy_queue_create(const ferry_device *device, cl_context context,
                             cl_command_queue handle, bool timing, ferry_queue **result) {
    ferry_queue *queue = calloc(1, sizeof *queue);
    if (!queue) return fy_no_host_memory();

    ferry_status status = fy_context_open(device, context, &queue->context);
    if (!status) {
        const fy_context *open = queue->context;
        status = fy_timeline_adopt(open->device, open->handle, timing, handle, &queue->timeline);
    }
    if (status) {
        close_queue(queue);
        return status;
    }
    FY_CENSUS_ENTER(queue, "queue on %s", device->name);
    *result = queue;
    return FERRY_OK;
}

static ferry_status create_queue(const ferry_device *device, const ferry_queue_options *given,
                                 ferry_queue **result) {
    ferry_queue_options options;

    ferry_status status = fy_check_process();
    if (!status) status = fy_checking_start();
    if (!status) status = fy_options_read(given, &options, sizeof options);
    if (!status) status = fy_option_switch("timing", options.timing);
    return status ? status : fy_queue_create(device, NULL, NULL, options.timing, result);
}

ferry_status ferry_queue_create(const ferry_device *device, const ferry_queue_options *options,
                                ferry_queue **queue) {
    FY_TRACE_CALL();
    if (queue) *queue = NULL;
    ferry_status status = fy_require(queue);
    if (!status) status = fy_require(device);
    if (!status) status = create_queue(device, options, queue);
    return fy_within(status, __func__);
}

ferry_status ferry_open(const char *selector, ferry_queue **queue) {
    FY_TRACE_CALL();
    const ferry_device *device = NULL;

    if (queue) *queue = NULL;
    ferry_status status = fy_require(queue);
    if (!status) status = fy_checking_start();
    if (!status) status = ferry_device_find(selector, &device);
    if (!status) status = fy_within(create_queue(device, NULL, queue), device->name);
    return fy_within(status, __func__);
}

const ferry_device *ferry_queue_device(const ferry_queue *queue) {
    return queue ? &queue->context->device->about : NULL;
}

ferry_status ferry_finish(ferry_queue *queue) {
    FY_TRACE_CALL();
    ferry_status status = fy_queue_check(queue);
    if (!status) status = fy_timeline_wait(queue->timeline);
    return fy_within(status, __func__);
}

static ferry_queue *unpark(void) {
    uint64_t unused = 0;

    fy_lock(&parking_lock);
    ferry_queue **link = &parked;
    while (*link && fy_ledger_awaits_promise((*link)->timeline, &unused))
        link = &(*link)->next_parked;
    ferry_queue *queue = *link;
    if (queue) *link = queue->next_parked;
    fy_unlock(&parking_lock);
    return queue;
}

void fy_close_parked_queues(void) {
    for (ferry_queue *queue = unpark(); queue; queue = unpark())
        close_queue(queue);
}

void ferry_queue_release(ferry_queue *queue) {
    FY_TRACE_CALL();
    uint64_t ticket = 0;
    if (!queue || fy_forked()) return;

    fy_census_leave(queue);
    fy_ledger_close(queue->timeline);
    if (fy_ledger_awaits_promise(queue->timeline, &ticket)) {
        fy_timeline_drain_to(queue->timeline, ticket);
        fy_lock(&parking_lock);
        queue->next_parked = parked;
        parked = queue;
        fy_unlock(&parking_lock);
    } else {
        close_queue(queue);
    }
    fy_close_parked_queues();
}
