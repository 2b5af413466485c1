#include "ops/transpose/route.h"

#include "ops/core/space.h"
#include "ops/transpose/launch.h"
#include "transfer/copy.h"

enum {
    NO_AXIS = -1,
    LEAST_MATRIX = 256, /* elements; a smaller one would leave most of a work-group idle */
    LEAST_TO_CUT = 4096 /* elements; fewer are not worth more launches for ragged edges */
};

/* Kernels number their work-groups in 32 bits. */
#define MOST_ELEMENTS (INT64_C(1) << 36)

static const ferry_array *array_of(const fy_matrices *batch, int which) {
    return &batch->uses[which].operand.array;
}

static bool is_unit(int64_t bytes) {
    return bytes <= FY_WIDEST_UNIT && !(bytes & (bytes - 1));
}

/* Takes a short last axis that has no gaps in either array, as an RGBA pixel's, for the element. */
static void widen_elements(fy_matrices *batch) {
    const ferry_array *out = array_of(batch, FY_OUT);
    int last = out->ndim - 1;
    int64_t size = fy_type_bytes(out->type);
    int64_t run = size * out->shape[last];

    if (out->strides[last] != size || array_of(batch, FY_IN)->strides[last] != size) return;
    if (!is_unit(run)) return;
    for (int i = 0; i < 2; i++) {
        ferry_array view = *array_of(batch, i);
        view.type = FERRY_OPAQUE(run);
        view.ndim--;
        batch->uses[i].operand = fy_operand_view(&batch->uses[i].operand, view);
    }
}

/* Arranges the axes as fy_matrices wants them. False if both arrays have the same fastest one. */
static bool find_matrices(fy_matrices *batch) {
    const ferry_array *in = array_of(batch, FY_IN);
    int order[FERRY_MAX_DIMS];

    fy_space_follow(batch->uses, 2, FY_OUT, 0, in->ndim);
    if (fy_space_merge(batch->uses, 2, 0, in->ndim) < 2) return false;
    widen_elements(batch);

    int last = in->ndim - 1;
    int fastest = last;
    for (int axis = 0; axis < last; axis++) {
        int64_t stride = fy_abs(in->strides[axis]);
        if (stride && stride < fy_abs(in->strides[fastest])) fastest = axis;
    }
    if (fastest == last) return false;

    for (int axis = 0; axis <= last; axis++)
        order[axis] = axis < fastest || axis == last ? axis : axis + 1;
    order[last - 1] = fastest;
    fy_space_permute(batch->uses, 2, order);
    return true;
}

/* Whether kernels can reach a unit at each position of an array's axes, but for up to two. */
static bool is_aligned(const fy_op *op, const ferry_array *array, int64_t unit, int except,
                       int also) {
    int64_t bits = array->offset;

    for (int axis = 0; axis < array->ndim; axis++) {
        if (axis != except && axis != also) bits |= array->strides[axis];
    }
    return fy_is_host(op->device) || bits % unit == 0;
}

/* Whether an array can be moved in units along an axis. */
static bool has_units(const fy_op *op, const ferry_array *array, int axis, int64_t unit) {
    int64_t size = fy_type_bytes(array->type);
    return array->strides[axis] == size && array->shape[axis] * size >= unit &&
           is_aligned(op, array, unit, axis, NO_AXIS);
}

static bool has_planes(const fy_op *op, const fy_matrices *batch, bool splits) {
    const ferry_array *woven = array_of(batch, splits ? FY_IN : FY_OUT);
    const ferry_array *planar = array_of(batch, splits ? FY_OUT : FY_IN);
    int few = splits ? fy_column_axis(batch) : fy_row_axis(batch);
    int many = splits ? fy_row_axis(batch) : fy_column_axis(batch);
    int64_t size = fy_type_bytes(woven->type);

    return size < FY_WIDEST_UNIT && woven->shape[few] <= FY_MOST_PLANES &&
           woven->strides[few] == size && woven->strides[many] == size * woven->shape[few] &&
           is_aligned(op, woven, FY_WIDEST_UNIT, few, many) &&
           has_units(op, planar, many, FY_WIDEST_UNIT);
}

static int64_t widest_unit(const fy_op *op, const fy_matrices *batch) {
    int64_t size = fy_type_bytes(array_of(batch, FY_IN)->type);

    for (int64_t unit = FY_WIDEST_UNIT; unit > size; unit /= 4) {
        if (has_units(op, array_of(batch, FY_IN), fy_column_axis(batch), unit) &&
            has_units(op, array_of(batch, FY_OUT), fy_row_axis(batch), unit))
            return unit;
    }
    return size;
}

/* Cuts an axis down to whole units, and moves the rest element by element. */
static ferry_status trim(fy_op *op, fy_matrices *batch, int axis, int64_t unit) {
    int64_t size = fy_type_bytes(array_of(batch, FY_IN)->type);
    int64_t length = array_of(batch, FY_IN)->shape[axis];
    int64_t kept = length - length % (unit / size);
    fy_matrices rest = *batch;

    if (kept == length) return FERRY_OK;
    fy_space_slice(batch->uses, 2, axis, 0, kept);
    fy_space_slice(rest.uses, 2, axis, kept, length);
    return fy_transpose_tiles(op, &rest, size);
}

static ferry_status transpose_matrices(fy_op *op, fy_matrices *batch) {
    int row = fy_row_axis(batch);
    int column = fy_column_axis(batch);
    bool splits = has_planes(op, batch, true);

    if (batch->uses[FY_IN].operand.extent.count < LEAST_TO_CUT)
        return fy_transpose_tiles(op, batch, fy_type_bytes(array_of(batch, FY_IN)->type));
    if (splits || has_planes(op, batch, false)) {
        ferry_status status = trim(op, batch, splits ? row : column, FY_WIDEST_UNIT);
        return status ? status : fy_transpose_planes(op, batch, splits);
    }
    int64_t unit = widest_unit(op, batch);
    ferry_status status = trim(op, batch, row, unit);
    if (!status) status = trim(op, batch, column, unit);
    return status ? status : fy_transpose_tiles(op, batch, unit);
}

static bool suits_tiles(const fy_op *op, const fy_matrices *batch) {
    const ferry_array *in = array_of(batch, FY_IN);
    int64_t size = fy_type_bytes(in->type);

    return is_unit(size) && is_aligned(op, in, size, NO_AXIS, NO_AXIS) &&
           is_aligned(op, array_of(batch, FY_OUT), size, NO_AXIS, NO_AXIS) &&
           in->shape[fy_row_axis(batch)] * in->shape[fy_column_axis(batch)] >= LEAST_MATRIX &&
           batch->uses[FY_IN].operand.extent.count <= MOST_ELEMENTS;
}

ferry_status fy_reorder(fy_op *op, const fy_operand *out, const fy_operand *in) {
    fy_matrices batch = {{[FY_OUT] = {*out, FY_WRITES}, [FY_IN] = {*in, FY_READS}}};

    if (find_matrices(&batch) && suits_tiles(op, &batch)) return transpose_matrices(op, &batch);
    return fy_copy(op->queue, out, in);
}
