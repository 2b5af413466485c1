#include "ops/gemm/shuttle.h"

#include "device/spare.h"
#include "transfer/copy.h"
#include "transfer/crossing.h"

typedef enum route { IN_QUEUE, DIRECT, ON_BELT } route;

fy_operand fy_laid_in(const fy_operand *room, ferry_array model, ferry_type type) {
    ferry_array array = room->array;

    model.type = array.type = type;
    model = fy_array_packed(model);
    array.ndim = model.ndim;
    array.offset += model.offset;
    for (int axis = 0; axis < model.ndim; axis++) {
        array.shape[axis] = model.shape[axis];
        array.strides[axis] = model.strides[axis];
    }
    return fy_operand_view(room, array);
}

void fy_shuttle_open(fy_shuttle *shuttle, fy_op *op) {
    *shuttle = (fy_shuttle){.op = op};
}

void fy_shuttle_expect(fy_shuttle *shuttle, int64_t bytes) {
    shuttle->belts.brief = bytes <= FY_RING_SIZE;
}

ferry_status fy_shuttle_close(fy_shuttle *shuttle, ferry_status status) {
    if (!status) status = fy_belts_run(&shuttle->belts, NULL);
    fy_belts_stop(&shuttle->belts, status != FERRY_OK);
    return status;
}

ferry_status fy_shuttle_mark(const fy_shuttle *shuttle, fy_trip *trip) {
    if (trip->event) fy_cl.ReleaseEvent(trip->event);
    trip->event = NULL;
    return FY_SUBMIT(shuttle->op->queue->timeline, EnqueueMarkerWithWaitList, 0, NULL,
                     &trip->event);
}

ferry_status fy_shuttle_reclaim(fy_shuttle *shuttle, fy_trip *trip) {
    ferry_status status = fy_belts_run(&shuttle->belts, trip);
    if (status || !trip->escorted) return status;

    trip->escorted = false;
    status =
        FY_SUBMIT(shuttle->op->queue->timeline, EnqueueBarrierWithWaitList, 1, &trip->event, NULL);

    /* The memory is about to be let go, so the transfer has to end first. */
    if (status) fy_cl.WaitForEvents(1, &trip->event);
    return status;
}

static route route_for(const fy_op *op, const fy_trip *trip) {
    fy_crossing crossing;

    if (fy_is_host(op->device) || fy_on_device(&trip->home)) return IN_QUEUE;
    if (fy_is_pinned_for(op->queue, &trip->home)) {
        fy_crossing_plan(op->queue, &trip->device, &trip->home, &crossing);
        if (fy_crossing_is_direct(&crossing)) return DIRECT;
    }
    return trip->home.block ? IN_QUEUE : ON_BELT;
}

static ferry_status send(fy_shuttle *shuttle, fy_trip *trip, bool upload) {
    ferry_queue *queue = shuttle->op->queue;
    ferry_queue *escort = &shuttle->escorts[upload];
    const fy_operand *to = upload ? &trip->device : &trip->home;
    const fy_operand *from = upload ? &trip->home : &trip->device;
    route way = route_for(shuttle->op, trip);

    if (way == IN_QUEUE) {
        ferry_status status = fy_copy(queue, to, from);
        return status ? status : fy_shuttle_mark(shuttle, trip);
    }
    ferry_status status = fy_queue_escort(queue, upload, escort);
    if (status) return status;
    return way == DIRECT ? fy_trip_cross(trip, escort, to, from)
                         : fy_belts_add(&shuttle->belts, escort, upload, trip);
}

ferry_status fy_shuttle_fetch(fy_shuttle *shuttle, fy_trip *trip) {
    return send(shuttle, trip, true);
}

ferry_status fy_shuttle_upload(fy_shuttle *shuttle, fy_trip *trip) {
    ferry_status status = fy_shuttle_fetch(shuttle, trip);
    return status ? status : fy_shuttle_reclaim(shuttle, trip);
}

ferry_status fy_shuttle_download(fy_shuttle *shuttle, fy_trip *trip) {
    return send(shuttle, trip, false);
}
