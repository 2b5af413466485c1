#include "transfer/copy.h"

#include "base/pages.h"
#include "memory/overlap.h"
#include "transfer/crossing.h"
#include "transfer/device_copy.h"
#include "transfer/host_copy.h"

#include <ferry/copy.h>
#include <string.h>

/* A route through a temporary takes this much at a time, or less if memory is short. */
#define LARGEST_PIECE (16 * FY_MIB)
#define SMALLEST_PIECE (4 * FY_KIB)

typedef ferry_status route(ferry_queue *queue, const fy_operand *to, const fy_operand *from);

/* NOLINTBEGIN(misc-no-recursion): each route hands on a smaller or plainer copy */

static ferry_status in_pieces(ferry_queue *queue, const fy_operand *to, const fy_operand *from,
                              route *copy) {
    int64_t piece = LARGEST_PIECE;
    if (to->extent.bytes <= piece || to->extent.count == 1) {
        ferry_status status = copy(queue, to, from);
        if (status != FERRY_ERROR_MEMORY || to->extent.bytes <= SMALLEST_PIECE ||
            to->extent.count == 1)
            return status;
        piece = to->extent.bytes / 4;
    }

    int axis = 0;
    while (to->array.shape[axis] == 1)
        axis++;
    int64_t length = to->array.shape[axis];
    int64_t step = fy_max(1, piece / (to->extent.bytes / length));

    ferry_status status = FERRY_OK;
    for (int64_t start = 0; start < length && !status; start += step) {
        int64_t stop = fy_min(start + step, length);
        fy_operand to_part = fy_operand_view(to, ferry_view_slice(to->array, axis, start, stop));
        fy_operand from_part =
            fy_operand_view(from, ferry_view_slice(from->array, axis, start, stop));
        status = in_pieces(queue, &to_part, &from_part, copy);
    }
    return status;
}

/* Closes `middle`. */
static ferry_status copy_through(ferry_queue *queue, const fy_operand *to, fy_operand *middle,
                                 const fy_operand *from) {
    ferry_status status = fy_copy(queue, middle, from);
    if (!status) status = fy_copy(queue, to, middle);
    fy_operand_close(queue, middle);
    return status;
}

static ferry_status via_device(ferry_queue *queue, const fy_operand *to, const fy_operand *from) {
    fy_operand middle;

    ferry_status status =
        fy_operand_temporary(queue, to->array.type, ferry_array_shape(to->array), &middle);
    return status ? status : copy_through(queue, to, &middle, from);
}

static ferry_status via_host(ferry_queue *queue, const fy_operand *to, const fy_operand *from) {
    void *memory = fy_pages_allocate((size_t)to->extent.bytes);
    if (!memory) return fy_no_host_memory();

    ferry_array array =
        ferry_wrap(memory, to->array.type, ferry_array_shape(to->array), NULL, FERRY_READ_WRITE);
    fy_operand middle = fy_operand_view(&(fy_operand){0}, array);
    ferry_status status = copy_through(queue, to, &middle, from);
    fy_pages_free(memory);
    return status;
}

/* For a copy in which only another device's memory and host memory take part. */
static ferry_status on_other_device(ferry_queue *queue, const fy_operand *to,
                                    const fy_operand *from) {
    const fy_device *owner = (fy_on_device(to) ? to : from)->block->context->device;
    ferry_queue *visitor = NULL;

    ferry_status status = fy_timeline_wait(queue->timeline);
    if (!status) status = ferry_queue_create(&owner->about, NULL, &visitor);
    if (!status) status = ferry_copy(visitor, to->array, from->array);
    if (!status) status = fy_timeline_wait(visitor->timeline);
    ferry_queue_release(visitor);
    return status;
}

static ferry_status within_host(ferry_queue *queue, const fy_operand *to, const fy_operand *from) {
    fy_depot *depot = NULL;

    ferry_status status = fy_depot_of(queue->context, &depot);
    if (!status) status = fy_timeline_wait(queue->timeline);
    if (status) return status;

    fy_layout layout = fy_layout_of(&to->array, &from->array, FY_TO);
    fy_host_copy(fy_depot_team(depot), &layout, to->array.data, from->array.data);
    return FERRY_OK;
}

static ferry_status across_bus(ferry_queue *queue, const fy_operand *to, const fy_operand *from) {
    bool upload = fy_on_device(to);
    const fy_operand *device = upload ? to : from;
    const fy_operand *host = upload ? from : to;
    fy_side side = upload ? FY_TO : FY_FROM;

    fy_crossing crossing = {
        .timeline = queue->timeline,
        .layout = fy_layout_of(&to->array, &from->array, side),
        .upload = upload,
        .host = host->array.data,
        .buffer = fy_buffer_of(device),
    };
    crossing.offset = device->array.offset + crossing.layout.start[side];

    /* A contiguous pinned array must not make the caller wait, so the device does its reordering.
     */
    bool pinned = host->block && !fy_is_foreign(queue, host);
    bool reordered = pinned && host->extent.contiguous && crossing.layout.ndim > 0;
    if (fy_layout_is_dense(&crossing.layout, side) && !reordered)
        return fy_cross(queue, &crossing, pinned);

    fy_point start = fy_timeline_point(queue->timeline);
    ferry_status status = in_pieces(queue, to, from, via_device);
    return status || pinned ? status : fy_timeline_wait_since(queue->timeline, start);
}

ferry_status fy_copy(ferry_queue *queue, const fy_operand *to, const fy_operand *from) {
    if (!to->extent.count) return FERRY_OK;
    if (!fy_on_device(to) && !fy_on_device(from)) return within_host(queue, to, from);

    bool both = fy_on_device(to) && fy_on_device(from);
    if (both && to->block->context != from->block->context)
        return in_pieces(queue, to, from, via_host);
    if (fy_is_foreign(queue, fy_on_device(to) ? to : from)) return on_other_device(queue, to, from);
    return both ? fy_device_copy(queue, to, from) : across_bus(queue, to, from);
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
        return to->block && from->block ? FERRY_OK : fy_timeline_wait(queue->timeline);
    if (!fy_arrays_overlap(a, b)) return fy_copy(queue, to, from);
    if (!fy_on_device(to)) return via_host(queue, to, from);
    if (fy_is_foreign(queue, to)) return on_other_device(queue, to, from);

    /* All of the source is read before any of it is overwritten: on the device if there is room. */
    fy_operand middle;
    if (fy_operand_temporary(queue, a->type, ferry_array_shape(*a), &middle))
        return via_host(queue, to, from);
    return copy_through(queue, to, &middle, from);
}

ferry_status ferry_copy(ferry_queue *queue, ferry_array destination, ferry_array source) {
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
