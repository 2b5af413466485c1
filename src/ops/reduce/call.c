#include "ops/reduce/call.h"

#include "base/settings.h"
#include "ops/core/check.h"

ferry_status fy_reducing_begin(fy_reducing *call, ferry_queue *queue, fy_fold_kind kind,
                               ferry_array out, const ferry_reduce_options *options) {
    call->fold = (fy_fold){.kind = kind, .numbers = call->numbers};
    call->tracks.inputs = 0;
    call->tracks.has_output = call->tracks.has_positions = false;

    ferry_status status = fy_op_begin(&call->op, queue);
    if (!status) status = fy_options_read(options, &call->options, sizeof call->options);
    return status ? status : fy_op_output(&call->op, "out", out, &call->out);
}

ferry_status fy_reducing_add(fy_reducing *call, const char *name, const fy_operand *in) {
    ferry_status status = fy_check_apart("out", &call->out, name, in, false);
    return status ? status : fy_track_input(&call->tracks, name, in, call->shape);
}

/* The output with the inputs' shape, in which it does not move along the reduced axes. */
static ferry_status spread_output(const fy_reducing *call, unsigned along, ferry_array *spread) {
    const ferry_array *out = &call->out.array;
    ferry_shape dropped = {0};
    ferry_shape kept = call->shape;

    for (int axis = 0; axis < kept.ndim; axis++) {
        if (along >> axis & 1) kept.lengths[axis] = 1;
        else dropped.lengths[dropped.ndim++] = kept.lengths[axis];
    }
    bool keeps_axes = fy_has_shape(&call->out, kept);
    if (!keeps_axes && !dropped.ndim) {
        ferry_status status =
            fy_check_that(call->out.extent.count == 1, "out", &call->out,
                          "one element, as all axes are reduced; the option `axes` picks some");
        if (status) return status;
    } else if (!keeps_axes && !fy_has_shape(&call->out, dropped)) {
        return fy_check_shape("out", &call->out, dropped);
    }

    *spread = *out;
    spread->ndim = (uint8_t)kept.ndim;
    for (int axis = 0, own = 0; axis < kept.ndim; axis++) {
        bool reduced = along >> axis & 1;
        spread->shape[axis] = reduced ? fy_max(1, call->shape.lengths[axis]) : kept.lengths[axis];
        spread->strides[axis] = reduced ? 0 : out->strides[own];
        own += keeps_axes || !reduced;
    }
    return FERRY_OK;
}

/* Lines with no elements are walked over one that is never read. */
static ferry_status stand_in(fy_reducing *call, ferry_shape shape) {
    fy_operand one;

    call->fold = fy_fold_of_totals(&call->fold);
    call->fold.is_empty = true;
    call->tracks.inputs = 0;
    ferry_status status = fy_op_scratch(&call->op, call->fold.total, FERRY_SHAPE(1), &one);
    return status ? status : fy_track_input(&call->tracks, "in", &one, shape);
}

ferry_status fy_reducing_run(fy_reducing *call) {
    fy_fold_kind kind = call->fold.kind;
    bool finds = kind == FY_FOLD_ARGMIN || kind == FY_FOLD_ARGMAX;
    bool is_empty = false;
    unsigned along = 0;
    ferry_array spread = {0};

    ferry_status status = fy_read_axes(call->options.axes, (int)call->shape.ndim, &along);
    if (!along) along = ~0U;
    if (!status) status = spread_output(call, along, &spread);
    if (status) return status;

    for (int axis = 0; axis < call->shape.ndim; axis++)
        is_empty |= (along >> axis & 1) && !call->shape.lengths[axis];
    if (is_empty && (finds || kind == FY_FOLD_MIN || kind == FY_FOLD_MAX))
        return fy_invalid("`in` has the shape [%s], so there are no elements to pick from",
                          fy_joined(call->shape.lengths, (int)call->shape.ndim, ", ").text);
    if (!call->out.extent.count) return FERRY_OK;
    if (is_empty) status = stand_in(call, ferry_array_shape(spread));
    if (status) return status;

    /* Signed and unsigned results have the same bits, and so share their programs. */
    if (fy_is_integer(spread.type)) spread.type = fy_bits_type(fy_type_bytes(spread.type));
    fy_operand out = fy_operand_view(&call->out, spread);
    fy_track_output(&call->tracks, &out);
    if (finds) fy_track_positions(&call->tracks, call->shape, along);
    if (call->fold.map && call->fold.map->uses_position)
        fy_track_positions(&call->tracks, call->shape, ~0U);
    return fy_fold_arrays(&call->op, &call->fold, &call->tracks, along);
}
