#include "ops/gemm/call.h"

#include "ops/matrix/product.h"

/* Whether the slower of two axes goes on where the faster ends. */
static bool continues(const ferry_array *array, int slower, int faster) {
    return array->strides[slower] == array->shape[faster] * array->strides[faster];
}

/* Makes a batch axis part of an axis of the matrices, if `shared` is the same all along it. */
static bool fold(fy_operand *c, fy_operand *own, fy_operand *shared, int axis, int into) {
    fy_operand *operands[] = {c, own, shared};
    bool is_faster = c->array.shape[into] == 1 ||
                     (continues(&c->array, into, axis) && continues(&own->array, into, axis));
    bool is_slower = continues(&c->array, axis, into) && continues(&own->array, axis, into);

    if (shared->array.strides[axis] || !(is_faster || is_slower)) return false;
    for (int i = 0; i < FY_MATRICES; i++) {
        ferry_array array = operands[i]->array;
        if (operands[i] != shared) {
            array.shape[into] *= array.shape[axis];
            if (is_faster) array.strides[into] = array.strides[axis];
        }
        *operands[i] = fy_operand_view(operands[i], ferry_view_index(array, axis, 0));
    }
    return true;
}

void fy_gemm_simplify(fy_gemm *call) {
    fy_operand *c = &call->uses[FY_C].operand;
    fy_operand *a = &call->uses[FY_A].operand;
    fy_operand *b = &call->uses[FY_B].operand;

    for (int axis = fy_batch_merge(call->uses, FY_MATRICES) - 1; axis >= 0; axis--) {
        int rows = c->array.ndim - 2;
        if (!fold(c, a, b, axis, rows)) fold(c, b, a, axis, rows + 1);
    }
}

static ferry_status multiply(fy_op *op, const fy_matrix *matrices, void *state) {
    const fy_gemm *call = *(const fy_gemm **)state;
    fy_product product = {.c = matrices[FY_C],
                          .a = matrices[FY_A],
                          .b = matrices[FY_B],
                          .alpha = call->alpha,
                          .beta = call->beta,
                          .tf32 = call->tf32};

    product.a.conjugate = call->conjugate_a;
    product.b.conjugate = call->conjugate_b;
    return fy_product_run(op, &product);
}

ferry_status fy_gemm_compute(fy_op *op, const fy_gemm *call, const fy_operand *arrays) {
    return fy_batch_each(op, arrays, FY_MATRICES, multiply, (void *)&call);
}

static ferry_status compute_piece(fy_op *op, const fy_piece *piece, void *state) {
    return fy_gemm_compute(op, state, piece->arrays);
}

ferry_status fy_gemm_run(fy_op *op, fy_gemm *call) {
    return fy_op_whole(op, call->uses, FY_MATRICES, 0, compute_piece, call);
}
