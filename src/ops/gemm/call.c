#include "ops/gemm/call.h"

#include "ops/gemm/plan.h"
#include "ops/matrix/product.h"

void fy_gemm_simplify(fy_gemm *call) {
    fy_operand *c = &call->uses[FY_C].operand;
    fy_operand *a = &call->uses[FY_A].operand;
    fy_operand *b = &call->uses[FY_B].operand;

    for (int axis = fy_batch_merge(call->uses, FY_MATRICES) - 1; axis >= 0; axis--) {
        int rows = c->array.ndim - 2;
        if (!fy_batch_fold(c, a, b, axis, rows)) fy_batch_fold(c, b, a, axis, rows + 1);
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
    fy_block_plan plan;

    if (fy_op_bytes_to_copy(op, call->uses, FY_MATRICES)) {
        ferry_status status = fy_plan_blocks(op, call, &plan);
        if (status) return status;
        if (fy_plan_steps(&plan) > 1) return fy_gemm_by_blocks(op, call, &plan);
    }
    return fy_op_whole(op, call->uses, FY_MATRICES, 0, compute_piece, call);
}
