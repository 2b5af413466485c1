#include "ops/fft/axes.h"

#include "ops/core/check.h"
#include "ops/fft/task.h"

#include <ferry/fft.h>
#include <math.h>

static fy_fft_task task_for(const fy_fft_call *call, int axis, const fy_operand *to,
                            const fy_operand *from) {
    int64_t length = fy_max(to->array.shape[axis], from->array.shape[axis]);
    bool divides = call->is_inverse == (call->norm == FERRY_NORM_BACKWARD);
    double divisor = call->norm == FERRY_NORM_ORTHO ? sqrt((double)length)
                     : divides                      ? (double)length
                                                    : 1;

    return (fy_fft_task){
        .limits = &call->limits,
        .axis = axis,
        .length = length,
        .scale = 1 / divisor,
        .from = {.operand = *from, .points = length, .conjugates = call->is_inverse},
        .to = {.operand = *to, .points = length, .conjugates = call->is_inverse},
    };
}

static ferry_status run(fy_op *op, const fy_fft_task *task) {
    return fy_fft_is_smooth(task->length) ? fy_fft_by_factors(op, task) : fy_fft_by_chirp(op, task);
}

/* Takes a real side's elements two by two as complex ones, if they lie as those would. */
static bool pair_up(fy_fft_side *side, int axis) {
    ferry_array view = side->operand.array;
    int64_t size = fy_type_bytes(view.type);
    int64_t bits = view.offset;

    for (int other = 0; other < view.ndim; other++)
        bits |= other != axis && view.shape[other] > 1 ? view.strides[other] : 0;
    if (view.shape[axis] % 2 || view.strides[axis] != size || bits % (2 * size)) return false;

    view.type = view.type == FERRY_F64 ? FERRY_C128 : FERRY_C64;
    view.shape[axis] /= 2;
    view.strides[axis] *= 2;
    side->operand = fy_operand_view(&side->operand, view);
    return true;
}

static ferry_status run_real(fy_op *op, const fy_fft_call *call, const fy_operand *to,
                             const fy_operand *from) {
    fy_fft_task task = task_for(call, call->last_axis, to, from);
    fy_fft_side *real = call->is_inverse ? &task.to : &task.from;
    fy_fft_side *half = call->is_inverse ? &task.from : &task.to;

    if (pair_up(real, task.axis)) {
        task.length = real->points = half->points = task.length / 2;
        half->form = FY_FFT_HALVED;
    } else {
        real->form = FY_FFT_REAL;
        if (call->is_inverse) half->form = FY_FFT_HERMITIAN;
        else half->points = task.length / 2 + 1;
    }
    return run(op, &task);
}

/* The first of a set of axes reads `from`, and the others work in place. */
static ferry_status run_complex(fy_op *op, const fy_fft_call *call, unsigned axes,
                                const fy_operand *to, const fy_operand *from) {
    ferry_status status = FERRY_OK;

    for (int axis = to->array.ndim - 1; axis >= 0 && !status; axis--) {
        if (!(axes >> axis & 1)) continue;
        fy_fft_task task = task_for(call, axis, to, from);
        status = run(op, &task);
        from = to;
    }
    return status;
}

/* The transformed axes other than the last one, where there is anything to do. */
static unsigned leading_axes(const fy_fft_call *call, const ferry_array *array) {
    unsigned axes = call->axes & ~(1U << call->last_axis);

    for (int axis = 0; axis < array->ndim; axis++) {
        if (array->shape[axis] == 1) axes &= ~(1U << axis);
    }
    return axes;
}

/* The input must stay as it is, and the output cannot hold what lies between the two. */
static ferry_status invert_to_real(fy_op *op, const fy_fft_task *slice, const void *state) {
    const fy_fft_call *call = state;
    const fy_operand *in = &slice->from.operand;
    fy_fft_side between;

    ferry_status status = fy_fft_scratch(op, slice, in->array.shape[slice->axis], &between);
    if (!status)
        status = run_complex(op, call, leading_axes(call, &in->array), &between.operand, in);
    return status ? status : run_real(op, call, &slice->to.operand, &between.operand);
}

ferry_status fy_fft_over_axes(fy_op *op, const fy_fft_call *call, const fy_operand *out,
                              const fy_operand *in) {
    unsigned leading = leading_axes(call, &in->array);

    if (fy_is_real(in->array.type)) {
        ferry_status status = run_real(op, call, out, in);
        return status ? status : run_complex(op, call, leading, out, out);
    }
    if (!fy_is_real(out->array.type)) {
        bool needs_last = !leading || in->array.shape[call->last_axis] > 1;
        return run_complex(op, call, leading | (unsigned)needs_last << call->last_axis, out, in);
    }
    if (!leading) return run_real(op, call, out, in);

    fy_fft_task whole = task_for(call, call->last_axis, out, in);
    int64_t points = 1;
    for (int axis = 0; axis < in->array.ndim; axis++)
        points *= call->axes >> axis & 1 ? in->array.shape[axis] : 1;
    return fy_fft_slice(op, &whole, call->axes, points, 1, invert_to_real, call);
}
