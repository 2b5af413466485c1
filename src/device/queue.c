#include "device/queue.h"

#include "base/settings.h"

#include <stdlib.h>

static ferry_status create_queue(const ferry_device *device, const ferry_queue_options *given,
                                 ferry_queue **result) {
    ferry_queue_options options;

    ferry_status status = fy_check_process();
    if (!status) status = fy_options_read(given, &options, sizeof options);
    if (!status) status = fy_option_switch("timing", options.timing);
    if (status) return status;

    ferry_queue *queue = calloc(1, sizeof *queue);
    if (!queue) return fy_no_host_memory();
    status = fy_context_open(device, &queue->context);
    if (!status)
        status = fy_timeline_create(queue->context->device, queue->context->handle, options.timing,
                                    &queue->timeline);
    if (status) ferry_queue_release(queue);
    else *result = queue;
    return status;
}

ferry_status ferry_queue_create(const ferry_device *device, const ferry_queue_options *options,
                                ferry_queue **queue) {
    if (queue) *queue = NULL;
    ferry_status status = fy_require(queue);
    if (!status) status = fy_require(device);
    if (!status) status = create_queue(device, options, queue);
    return fy_within(status, __func__);
}

ferry_status ferry_open(const char *selector, ferry_queue **queue) {
    const ferry_device *device = NULL;

    if (queue) *queue = NULL;
    ferry_status status = fy_require(queue);
    if (!status) status = ferry_device_find(selector, &device);
    if (!status) status = fy_within(create_queue(device, NULL, queue), device->name);
    return fy_within(status, __func__);
}

const ferry_device *ferry_queue_device(const ferry_queue *queue) {
    return queue ? &queue->context->device->about : NULL;
}

ferry_status ferry_finish(ferry_queue *queue) {
    ferry_status status = fy_queue_check(queue);
    if (!status) status = fy_timeline_wait(queue->timeline);
    return fy_within(status, __func__);
}

void ferry_queue_release(ferry_queue *queue) {
    if (!queue || fy_forked()) return;
    if (queue->timeline) fy_timeline_drain(queue->timeline);
    fy_timeline_release(queue->timeline);
    fy_context_release(queue->context);
    free(queue);
}
