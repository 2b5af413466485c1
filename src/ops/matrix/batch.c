#include "ops/matrix/batch.h"

#include "ops/core/check.h"
#include "ops/core/space.h"

ferry_status fy_check_matrix(const char *name, const fy_operand *operand) {
    return fy_check_that(operand->array.ndim >= 2, name, operand,
                         "a matrix, with two axes or more");
}

ferry_status fy_batch_broadcast(const char *name, fy_operand *in, int own_axes,
                                const char *out_name, const fy_operand *out, int out_own_axes) {
    int depth = out->array.ndim - out_own_axes;
    ferry_shape shape = ferry_array_shape(out->array);

    shape.ndim = depth + own_axes;
    for (int axis = 0; axis < own_axes; axis++)
        shape.lengths[depth + axis] = in->array.shape[in->array.ndim - own_axes + axis];
    if (fy_has_shape(in, shape)) return FERRY_OK;

    ferry_array view = ferry_view_broadcast(in->array, shape);
    if (!view.place)
        return fy_invalid("`%s` is %s, and its batch does not broadcast to the batch [%s] of `%s`, "
                          "which is %s",
                          name, fy_array_phrase(&in->array).text,
                          fy_joined(shape.lengths, depth, ", ").text, out_name,
                          fy_array_phrase(&out->array).text);
    *in = fy_operand_view(in, view);
    return FERRY_OK;
}

int fy_batch_merge(fy_use_of *uses, int count) {
    int depth = uses->operand.array.ndim - 2;

    if (!depth) return 0;
    fy_space_follow(uses, count, 0, 0, depth);
    return fy_space_merge(uses, count, 0, depth);
}

/* Whether the slower of two axes goes on where the faster ends. */
static bool continues(const ferry_array *array, int slower, int faster) {
    return array->strides[slower] == array->shape[faster] * array->strides[faster];
}

bool fy_batch_fold(fy_operand *c, fy_operand *own, fy_operand *shared, int axis, int into) {
    fy_operand *operands[] = {c, own, shared};
    bool is_faster = c->array.shape[into] == 1 ||
                     (continues(&c->array, into, axis) && continues(&own->array, into, axis));
    bool is_slower = continues(&c->array, axis, into) && continues(&own->array, axis, into);

    if (shared->array.strides[axis] || !(is_faster || is_slower)) return false;
    for (int i = 0; i < FY_MOST_MATRICES; i++) {
        ferry_array array = operands[i]->array;
        if (operands[i] != shared) {
            array.shape[into] *= array.shape[axis];
            if (is_faster) array.strides[into] = array.strides[axis];
        }
        *operands[i] = fy_operand_view(operands[i], ferry_view_index(array, axis, 0));
    }
    return true;
}

/* The matrices along one batch axis, at a position in C order over the others. */
static fy_matrix matrices_at(const fy_operand *operand, int along, int64_t position) {
    fy_operand line = *operand;
    ferry_array *array = &line.array;
    int depth = array->ndim - 2;
    const int kept[] = {along, depth, depth + 1};

    if (depth < 2) return fy_matrix_of(operand);
    for (int axis = depth - 1; axis >= 0; axis--) {
        if (axis == along) continue;
        array->offset += position % array->shape[axis] * array->strides[axis];
        position /= array->shape[axis];
    }
    array->ndim = 3;
    for (int axis = 0; axis < 3; axis++) {
        array->shape[axis] = operand->array.shape[kept[axis]];
        array->strides[axis] = operand->array.strides[kept[axis]];
    }
    return fy_matrix_of(&line);
}

ferry_status fy_batch_each(fy_op *op, const fy_operand *arrays, int count, fy_batch_work *work,
                           void *state) {
    const int64_t *lengths = arrays->array.shape;
    int64_t positions = 1;
    int longest = 0;
    ferry_status status = FERRY_OK;

    for (int axis = 1; axis < arrays->array.ndim - 2; axis++) {
        positions *= fy_min(lengths[axis], lengths[longest]);
        if (lengths[axis] > lengths[longest]) longest = axis;
    }
    for (int64_t position = 0; position < positions && !status; position++) {
        fy_matrix matrices[FY_MOST_MATRICES];
        for (int i = 0; i < count; i++)
            matrices[i] = matrices_at(&arrays[i], longest, position);
        status = work(op, matrices, state);
    }
    return status;
}
