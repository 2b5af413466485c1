/* Views a transform's arrays as slabs, and packs those that cannot be viewed so. */
#include "ops/butterfly/transform.h"
#include "ops/core/space.h"
#include "ops/transpose/route.h"

#include <string.h>

/* False if the array's strides do not allow it, and then only the shape is right. */
static bool view_as_slabs(const fy_operand *operand, int along, fy_operand *slabs) {
    fy_use_of use = {.operand = *operand};
    const ferry_array *merged = &use.operand.array;
    int64_t size = fy_type_bytes(merged->type);
    int after = fy_space_merge(&use, 1, along + 1, merged->ndim);
    int before = fy_space_merge(&use, 1, 0, along);
    int64_t shape[FERRY_MAX_DIMS] = {1, merged->shape[before], 1};
    int64_t strides[FERRY_MAX_DIMS] = {before ? merged->strides[0] : 0, merged->strides[before],
                                       size};
    bool is_viewed = before <= 1 && after <= 1 && merged->strides[merged->ndim - 1] == size;
    ferry_array array = *merged;

    for (int axis = 0; axis < merged->ndim; axis++) {
        if (axis != before) shape[axis < before ? FY_SLABS : FY_COLUMNS] *= merged->shape[axis];
    }
    array.ndim = 3;
    memcpy(array.shape, shape, sizeof shape);
    memcpy(array.strides, strides, sizeof strides);
    *slabs = *operand;
    slabs->array = array;
    if (is_viewed) *slabs = fy_operand_view(operand, array);
    return is_viewed;
}

/* An array that is copied to the device arrives packed. */
static bool needs_packing(const fy_op *op, const fy_operand *operand, int along,
                          fy_operand *slabs) {
    fy_use_of use = {*operand, FY_READS};
    const ferry_array *array = &operand->array;

    if (view_as_slabs(operand, along, slabs)) return false;
    if (!fy_op_bytes_to_copy(op, &use, 1)) return true;
    use.operand.array = fy_array_packed(*array);
    use.operand.array.offset = 0;
    return !view_as_slabs(&use.operand, along, slabs);
}

int64_t fy_transform_scratch(const fy_op *op, fy_transform transform, const fy_operand *out,
                             const fy_operand *in) {
    fy_operand slabs;
    bool packs_in = needs_packing(op, in, transform.axis, &slabs) && transform.is_haar;
    bool packs_out = needs_packing(op, out, transform.axis, &slabs);
    int64_t packed = (packs_in + packs_out) * out->extent.bytes;

    if (!transform.is_haar) return packed;
    return packed + fy_haar_scratch(op->device, &slabs, !packed && fy_operands_overlap(out, in));
}

static ferry_status pack_like(fy_op *op, const fy_operand *model, fy_operand *packed) {
    return fy_op_scratch(op, model->array.type, ferry_array_shape(model->array), packed);
}

/* `out` can be viewed as slabs. Walsh-Hadamard is as fast in place, so it packs `in` there. */
static ferry_status run_into(fy_op *op, fy_transform transform, const fy_operand *out,
                             const fy_operand *in) {
    fy_operand packed = *out;
    fy_operand to;
    fy_operand from;

    if (!view_as_slabs(in, transform.axis, &from)) {
        ferry_status status = transform.is_haar ? pack_like(op, in, &packed) : FERRY_OK;
        if (!status) status = fy_reorder(op, &packed, in);
        if (status) return status;
        view_as_slabs(&packed, transform.axis, &from);
    }
    view_as_slabs(out, transform.axis, &to);
    return (transform.is_haar ? fy_haar_slabs : fy_wht_slabs)(op, transform, &to, &from);
}

ferry_status fy_transform_run(fy_op *op, fy_transform transform, const fy_operand *out,
                              const fy_operand *in) {
    fy_operand packed;

    if (view_as_slabs(out, transform.axis, &packed)) return run_into(op, transform, out, in);

    ferry_status status = pack_like(op, out, &packed);
    if (!status) status = run_into(op, transform, &packed, in);
    return status ? status : fy_reorder(op, out, &packed);
}
