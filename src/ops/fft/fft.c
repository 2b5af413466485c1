/* Checks a transform's arguments, and brings its arrays to the device along the batch. */
#include "base/settings.h"
#include "memory/overlap.h"
#include "memory/pool.h"
#include "ops/core/check.h"
#include "ops/core/space.h"
#include "ops/fft/axes.h"

#include <ferry/fft.h>
#include <inttypes.h>

enum { OUT, IN, MOST_AXES = 3 };

static ferry_status check_types(const fy_op *op, const fy_operand *out, const fy_operand *in,
                                bool is_inverse) {
    ferry_type real = fy_type_component(in->array.type);
    ferry_type complex = real == FERRY_F64 ? FERRY_C128 : FERRY_C64;
    bool is_real = in->array.type == real;
    bool may_be_real = is_inverse && !is_real;

    ferry_status status =
        fy_check_that(real == FERRY_F32 || real == FERRY_F64, "in", in, "f32, f64, c64 or c128");
    if (!status)
        status = fy_check_that(!is_real || !is_inverse, "in", in,
                               "complex, since the option `inverse` is set");
    if (status) return status;
    if (out->array.type == complex || (may_be_real && out->array.type == real))
        return fy_check_device_type(op, "in", in->array.type);

    bool wants_real = out->array.type == real && !is_real;
    return fy_invalid("`out` is %s, and must be %s%s%s, since `in` is %s%s",
                      fy_array_phrase(&out->array).text, ferry_type_name(complex),
                      may_be_real ? " or " : "", may_be_real ? ferry_type_name(real) : "",
                      ferry_type_name(in->array.type),
                      wants_real ? "; a real output needs the option `inverse`" : "");
}

static ferry_status read_axes(uint32_t option, const fy_operand *in, fy_fft_call *call) {
    ferry_status status = fy_check_that(in->array.ndim > 0, "in", in, "an array with an axis");
    if (!status)
        status = fy_read_axes(option ? option : FERRY_AXIS(-1), in->array.ndim, &call->axes);
    if (status) return status;

    int count = __builtin_popcount(call->axes);
    if (count > MOST_AXES)
        return fy_invalid("the option `axes` names %d axes, and a transform takes at most %d",
                          count, MOST_AXES);
    while (call->axes >> call->last_axis > 1)
        call->last_axis++;
    return FERRY_OK;
}

static ferry_status check_shapes(const fy_operand *out, const fy_operand *in, int axis) {
    ferry_shape wanted = ferry_array_shape(in->array);
    int64_t length = wanted.lengths[axis];

    if (fy_is_real(in->array.type)) wanted.lengths[axis] = length / 2 + 1;
    if (fy_is_real(out->array.type)) {
        bool fits = out->array.ndim == in->array.ndim && out->array.shape[axis] / 2 + 1 == length;
        wanted.lengths[axis] = fits ? out->array.shape[axis] : 2 * length - 2;
    }
    if (fy_has_shape(out, wanted) && (in->extent.count || !out->extent.count)) return FERRY_OK;

    if (!length && in->array.type != out->array.type)
        return fy_invalid("`in` is %s, and a real transform needs a point on axis %d",
                          fy_array_phrase(&in->array).text, axis);
    fy_phrase other = {""};
    if (fy_is_real(out->array.type)) {
        wanted.lengths[axis] = 2 * length - 2;
        other = fy_phrase_of(", or %" PRId64 " on axis %d", 2 * length - 1, axis);
    }
    return fy_invalid("`out` is %s and `in` is %s, so `out` must have the shape [%s]%s",
                      fy_array_phrase(&out->array).text, fy_array_phrase(&in->array).text,
                      fy_joined(wanted.lengths, (int)wanted.ndim, ", ").text, other.text);
}

static ferry_status transform_apart(fy_op *op, const fy_piece *piece, void *call) {
    return fy_fft_over_axes(op, call, &piece->arrays[OUT], &piece->arrays[IN]);
}

static ferry_status transform_in_place(fy_op *op, const fy_piece *piece, void *call) {
    return fy_fft_over_axes(op, call, &piece->arrays[OUT], &piece->arrays[OUT]);
}

/* Puts the batch's axes first, from the slowest in memory, and gives their number. */
static int lead_with_batch(fy_use_of *uses, fy_fft_call *call) {
    int ndim = uses->operand.array.ndim;
    int depth = ndim - __builtin_popcount(call->axes);
    int order[FERRY_MAX_DIMS];

    for (int axis = 0, batch = 0, along = depth; axis < ndim; axis++)
        order[call->axes >> axis & 1 ? along++ : batch++] = axis;
    fy_space_permute(uses, 2, order);
    fy_space_follow(uses, 2, OUT, 0, depth);
    int merged = fy_space_merge(uses, 2, 0, depth);

    call->last_axis = uses->operand.array.ndim - 1;
    call->axes = (2U << call->last_axis) - (1U << merged);
    return merged;
}

/* Pieces of an axis that is faster than a transformed one are scattered, and slow to move. So such
 * axes are cut only if there would be too little room otherwise. */
static ferry_status choose_depth(const fy_op *op, const fy_use_of *uses, int count, int *depth) {
    enum { PIECES_IN_ROOM = 4 };
    const ferry_array *out = &uses->operand.array;
    int64_t bytes = fy_op_bytes_to_copy(op, uses, count);
    int64_t widest = 0;
    int64_t room = 0;
    int outer = 0;

    if (!bytes) return FERRY_OK;
    for (int axis = *depth; axis < out->ndim; axis++)
        widest = fy_max(widest, out->shape[axis] > 1 ? fy_abs(out->strides[axis]) : 0);
    for (; outer < *depth && out->strides[outer] > widest; outer++)
        bytes /= out->shape[outer];

    ferry_status status = fy_op_room(op, &room);
    if (bytes <= room / PIECES_IN_ROOM) *depth = outer;
    return status;
}

static ferry_status sweep(fy_op *op, fy_use_of *uses, fy_fft_call *call) {
    bool in_place = fy_same_view(&uses[OUT].operand.array, &uses[IN].operand.array);
    int depth = lead_with_batch(uses, call);
    int count = in_place ? 1 : 2;

    if (in_place) uses[OUT].use |= FY_READS;
    ferry_status status = choose_depth(op, uses, count, &depth);
    if (status) return status;
    return fy_op_sweep(op, uses, count, depth, in_place ? transform_in_place : transform_apart,
                       call);
}

static ferry_status fft(fy_op *op, ferry_array out_array, ferry_array in_array,
                        const ferry_fft_options *given) {
    ferry_fft_options options;
    fy_use_of uses[] = {[OUT] = {.use = FY_WRITES}, [IN] = {.use = FY_READS}};
    fy_operand *out = &uses[OUT].operand;
    fy_operand *in = &uses[IN].operand;

    ferry_status status = fy_options_read(given, &options, sizeof options);
    if (!status) status = fy_option_switch("inverse", options.inverse);
    if (status) return status;
    if (options.norm > FERRY_NORM_FORWARD)
        return fy_invalid("the option `norm` is %" PRIu32 ", and must be FERRY_NORM_BACKWARD, "
                          "FERRY_NORM_ORTHO or FERRY_NORM_FORWARD",
                          options.norm);

    fy_fft_call call = {.is_inverse = options.inverse, .norm = options.norm};
    status = fy_op_output(op, "out", out_array, out);
    if (!status) status = fy_op_input(op, "in", in_array, in);
    if (!status) status = check_types(op, out, in, call.is_inverse);
    if (!status) status = read_axes(options.axes, in, &call);
    if (!status) status = check_shapes(out, in, call.last_axis);
    if (!status) status = fy_check_apart("out", out, "in", in, out->array.type == in->array.type);
    if (status || !out->extent.count) return status;

    call.limits = fy_fft_limits_for(op->device, fy_type_component(in->array.type) == FERRY_F64);
    return sweep(op, uses, &call);
}

ferry_status ferry_fft(ferry_queue *queue, ferry_array out, ferry_array in,
                       const ferry_fft_options *options) {
    FY_TRACE_CALL();
    fy_op op;

    ferry_status status = fy_op_begin(&op, queue);
    if (!status) status = fft(&op, out, in, options);
    return fy_op_end(&op, status, __func__);
}
