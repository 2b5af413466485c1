#include "transfer/copy.h"

#include "base/pages.h"
#include "base/trace.h"
#include "memory/overlap.h"
#include "transfer/aside.h"
#include "transfer/crossing.h"
#include "transfer/device_copy.h"
#include "transfer/host_copy.h"
#include "transfer/image_copy.h"
#include "transfer/pieces.h"

#include <ferry/copy.h>
#include <string.h>

/* NOLINTBEGIN(misc-no-recursion): each route hands on a smaller or plainer copy */

static bool names_host(const fy_operand *to, const fy_operand *from) {
    return !to->block || !from->block;
}

/* Closes `middle`. */
static ferry_status copy_through(ferry_queue *queue, const fy_operand *to, fy_operand *middle,
                                 const fy_operand *from) {
    ferry_status status = fy_copy(queue, middle, from);
    if (!status) status = fy_copy(queue, to, middle);
    fy_operand_close(queue, middle);
    return status;
}

/* The temporary is in the host array's order, so the device does all reordering. */
static ferry_status via_device(ferry_queue *queue, const fy_operand *to, const fy_operand *from) {
    const fy_operand *host = fy_on_device(to) ? from : to;
    fy_operand middle;

    ferry_status status = fy_operand_temporary_like(queue, fy_array_packed(host->array), &middle);
    return status ? status : copy_through(queue, to, &middle, from);
}

static ferry_status via_host(ferry_queue *queue, const fy_operand *to, const fy_operand *from) {
    void *memory = fy_pages_allocate((size_t)to->extent.bytes);
    if (!memory) return fy_no_host_memory();

    ferry_array array =
        ferry_wrap(memory, to->array.type, ferry_array_shape(to->array), NULL, FERRY_READ_WRITE);
    fy_operand middle = fy_operand_of_host(array);
    ferry_status status = copy_through(queue, to, &middle, from);
    fy_pages_free(memory);
    return status;
}

static ferry_status within_host(ferry_queue *queue, const fy_operand *to, const fy_operand *from) {
    fy_depot *depot = NULL;

    if (!names_host(to, from) && !queue->borrowed) return fy_copy_aside(queue, to, from, fy_copy);
    ferry_status status = fy_depot_of(queue->context, &depot);
    if (!status) status = fy_timeline_wait(queue->timeline);
    if (status) return status;

    fy_trace_route("host");
    fy_layout layout = fy_layout_of(&to->array, &from->array, FY_TO);
    fy_host_copy(fy_depot_team(depot), &layout, to->array.data, from->array.data);
    return FERRY_OK;
}

static ferry_status pack_on_device(ferry_queue *queue, const fy_operand *to,
                                   const fy_operand *from) {
    const fy_operand *host = fy_on_device(to) ? from : to;
    fy_point start = fy_timeline_point(queue->timeline);

    fy_trace_route("packed");
    ferry_status status = fy_copy_in_pieces(queue, to, from, host, via_device);
    return names_host(to, from) ? fy_timeline_conclude(queue->timeline, start, status) : status;
}

static ferry_status with_image(ferry_queue *queue, const fy_operand *to, const fy_operand *from) {
    const fy_operand *image = fy_is_image(to) ? to : from;
    fy_point start = fy_timeline_point(queue->timeline);

    fy_trace_route("image");
    ferry_status status = fy_image_copy_is_direct(queue, to, from)
                              ? fy_image_copy(queue, to, from)
                              : fy_copy_in_pieces(queue, to, from, image, fy_image_copy_via_buffer);
    return names_host(to, from) ? fy_timeline_conclude(queue->timeline, start, status) : status;
}

static ferry_status across_bus(ferry_queue *queue, const fy_operand *to, const fy_operand *from) {
    const fy_operand *host = fy_on_device(to) ? from : to;
    fy_crossing crossing;

    fy_crossing_plan(queue, to, from, &crossing);
    if (fy_is_pinned_for(queue, host)) {
        if (fy_crossing_is_direct(&crossing)) return fy_crossing_submit(&crossing, NULL, NULL);
        ferry_array packed = fy_array_packed(host->array);
        if (fy_same_strides(&host->array, &packed)) return pack_on_device(queue, to, from);
    }
    if (host->block && !queue->borrowed) return fy_copy_aside(queue, to, from, fy_copy);
    if (fy_can_cross(&crossing)) return fy_cross(queue, &crossing);
    return pack_on_device(queue, to, from);
}

static bool on_other_device(const ferry_queue *queue, const fy_operand *operand) {
    return fy_on_device(operand) && fy_is_foreign(queue, operand);
}

void fy_introduce_copy(const fy_operand *to, const fy_operand *from, fy_subject *subject) {
    subject->activity = fy_on_device(to) ? FERRY_ACTIVITY_UPLOAD : FERRY_ACTIVITY_DOWNLOAD;
    if (fy_on_device(to) == fy_on_device(from)) subject->activity = FERRY_ACTIVITY_COPY;
    subject->name = fy_name_of_copy(to, from);
    subject->bytes = (uint64_t)to->extent.bytes;
    fy_subject_begin(subject);
}

ferry_status fy_copy(ferry_queue *queue, const fy_operand *to, const fy_operand *from) {
    FY_SUBJECT(subject);

    if (!to->extent.count) return FERRY_OK;
    if (fy_tracing()) fy_introduce_copy(to, from, &subject);
    if (!fy_on_device(to) && !fy_on_device(from)) return within_host(queue, to, from);
    if (on_other_device(queue, to) || on_other_device(queue, from))
        return fy_copy_aside(queue, to, from, fy_copy);
    if (fy_is_image(to) || fy_is_image(from)) return with_image(queue, to, from);
    if (!fy_on_device(to) || !fy_on_device(from)) return across_bus(queue, to, from);
    fy_trace_route("device");
    return fy_device_copy(queue, to, from);
}

/* All of the source is read before any of it is overwritten: on the device if there is room. */
static ferry_status copy_overlapping(ferry_queue *queue, const fy_operand *to,
                                     const fy_operand *from) {
    bool own = fy_on_device(to) && !fy_is_foreign(queue, to) && !fy_is_foreign(queue, from);
    fy_operand middle;

    if (own && !fy_operand_temporary(queue, to->array.type, ferry_array_shape(to->array), &middle))
        return copy_through(queue, to, &middle, from);
    if (names_host(to, from) || queue->borrowed) return via_host(queue, to, from);
    return fy_copy_aside(queue, to, from, copy_overlapping);
}

static ferry_status copy_checked(ferry_queue *queue, const fy_operand *to, const fy_operand *from) {
    const ferry_array *a = &to->array;
    const ferry_array *b = &from->array;

    if (a->type != b->type || a->ndim != b->ndim ||
        memcmp(a->shape, b->shape, a->ndim * sizeof *a->shape) != 0)
        return fy_invalid("the destination is %s and the source is %s; their shapes and types must "
                          "be the same",
                          fy_array_phrase(a).text, fy_array_phrase(b).text);

    ferry_status status = fy_within(fy_operand_check_writable(to), "the destination");
    if (status) return status;
    if (!to->extent.count || fy_same_view(a, b))
        return names_host(to, from) ? fy_timeline_wait(queue->timeline) : FERRY_OK;

    /* Some routes read ordinary memory early, and a lock's may have yet to be fetched. */
    if (b->loan) status = fy_timeline_wait(queue->timeline);
    if (status) return status;
    return (fy_operands_overlap(to, from) ? copy_overlapping : fy_copy)(queue, to, from);
}

ferry_status ferry_copy(ferry_queue *queue, ferry_array destination, ferry_array source) {
    FY_TRACE_CALL();
    fy_operand to;
    fy_operand from;

    ferry_status status = fy_queue_check(queue);
    if (!status) status = fy_within(fy_operand_open(queue, &destination, &to), "the destination");
    if (status) return fy_within(status, __func__);

    status = fy_within(fy_operand_open(queue, &source, &from), "the source");
    if (!status) status = copy_checked(queue, &to, &from);
    fy_operand_close(queue, &from);
    fy_operand_close(queue, &to);
    return fy_within(status, __func__);
}

/* NOLINTEND(misc-no-recursion) */
