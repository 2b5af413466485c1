/* Bounds a transform's scratch memory, by taking its batch a slice at a time. */
#include "ops/core/reach.h"
#include "ops/fft/task.h"

typedef struct slicing {
    unsigned along;
    int64_t most_transforms;
    fy_fft_work *work;
    const void *state;
} slicing;

static void narrow(fy_fft_side *side, int axis, int64_t start, int64_t length) {
    ferry_array view = side->operand.array;

    fy_array_shift(&view, start * view.strides[axis]);
    view.shape[axis] = length;
    side->operand = fy_operand_view(&side->operand, view);
}

/* NOLINTNEXTLINE(misc-no-recursion): each level takes the slowest axis that is left */
static ferry_status cut(fy_op *op, const fy_fft_task *task, const slicing *plan) {
    const ferry_array *to = &task->to.operand.array;
    int64_t transforms = 1;
    int slowest = -1;

    for (int axis = 0; axis < to->ndim; axis++) {
        if (plan->along >> axis & 1 || to->shape[axis] == 1) continue;
        transforms *= to->shape[axis];
        if (slowest < 0 || fy_abs(to->strides[axis]) > fy_abs(to->strides[slowest])) slowest = axis;
    }
    if (slowest < 0 || transforms <= plan->most_transforms) {
        int mark = op->held_count;
        ferry_status status = plan->work(op, task, plan->state);
        fy_op_rewind(op, mark);
        return status;
    }

    int64_t length = to->shape[slowest];
    int64_t step = fy_max(1, plan->most_transforms / (transforms / length));
    for (int64_t start = 0; start < length; start += step) {
        fy_fft_task slice = *task;
        narrow(&slice.from, slowest, start, fy_min(step, length - start));
        narrow(&slice.to, slowest, start, fy_min(step, length - start));
        ferry_status status = cut(op, &slice, plan);
        if (status) return status;
    }
    return FERRY_OK;
}

/* Half of the room is left to the pool's rounding, and to scratch that the work slices again. */
ferry_status fy_fft_slice(fy_op *op, const fy_fft_task *task, unsigned along, int64_t points,
                          int copies, fy_fft_work *work, const void *state) {
    int64_t bytes = points * task->limits->point_bytes;
    int64_t most_bytes = task->limits->slice_bytes;
    int64_t room = 0;

    if (copies) {
        ferry_status status = fy_op_check_room(op, copies * bytes, "one transform");
        if (!status) status = fy_op_room(op, &room);
        if (status) return status;
        most_bytes = fy_min(most_bytes, room / 2 / copies);
    }
    return cut(op, task, &(slicing){along, fy_max(1, most_bytes / bytes), work, state});
}

ferry_status fy_fft_scratch(fy_op *op, const fy_fft_task *task, int64_t points, fy_fft_side *side) {
    const ferry_array *model = &task->to.operand.array;
    ferry_shape shape = ferry_array_shape(*model);

    *side = (fy_fft_side){.points = points};
    shape.lengths[task->axis] = points;
    ferry_status status =
        fy_op_scratch(op, task->limits->is_double ? FERRY_C128 : FERRY_C64, shape, &side->operand);
    if (status) return status;

    ferry_array view = side->operand.array;
    for (int axis = 0; axis < view.ndim; axis++) {
        view.strides[axis] = task->limits->point_bytes;
        for (int other = 0; other < view.ndim; other++) {
            int64_t lead = fy_abs(model->strides[axis]) - fy_abs(model->strides[other]);
            if (lead > 0 || (!lead && other > axis)) view.strides[axis] *= view.shape[other];
        }
    }
    side->operand = fy_operand_view(&side->operand, view);
    return FERRY_OK;
}
