/* Takes right sides to the device and solutions back: whole members of the batch where they are
 * small, and otherwise panels of columns. */
#include "ops/trsm/call.h"
#include "ops/trsm/system.h"

/* A sweep's pieces are in C order. A column-major array is swept transposed, so that the host
 * copies runs. */
typedef struct sweep {
    const fy_trsm *call;
    bool turned[FY_SYSTEM_ARRAYS];
} sweep;

static ferry_status solve_matrices(fy_op *op, const fy_matrix *given, void *state) {
    const sweep *run = state;
    fy_matrix matrices[FY_SYSTEM_ARRAYS];

    for (int i = 0; i < FY_SYSTEM_ARRAYS; i++)
        matrices[i] = run->turned[i] ? fy_matrix_transposed(given[i]) : given[i];
    matrices[FY_TRIANGLE].conjugate = run->call->conjugate;
    return fy_system_solve(op, &(fy_system){.x = matrices[FY_SOLUTION],
                                            .a = matrices[FY_TRIANGLE],
                                            .b = matrices[FY_SIDES],
                                            .alpha = run->call->alpha,
                                            .upper = run->call->upper,
                                            .unit_diagonal = run->call->unit_diagonal});
}

static ferry_status solve_piece(fy_op *op, const fy_piece *piece, void *state) {
    return fy_batch_each(op, piece->arrays, FY_SYSTEM_ARRAYS, solve_matrices, state);
}

ferry_status fy_trsm_whole(fy_op *op, const fy_trsm *call) {
    return fy_op_whole(op, call->uses, FY_SYSTEM_ARRAYS, 0, solve_piece, &(sweep){.call = call});
}

static ferry_status sweep_batch(fy_op *op, fy_trsm call) {
    sweep run = {.call = &call};

    for (int i = 0; i < FY_TRIANGLE; i++) {
        fy_operand *operand = &call.uses[i].operand;
        run.turned[i] = fy_matrices_are_column_major(operand);
        if (run.turned[i]) *operand = fy_matrices_transposed(operand);
    }
    return fy_op_sweep(op, call.uses, FY_SYSTEM_ARRAYS, call.uses->operand.array.ndim - 2,
                       solve_piece, &run);
}

fy_trsm fy_trsm_member(const fy_trsm *call, int64_t position) {
    fy_trsm member = *call;

    for (int axis = call->uses->operand.array.ndim - 3; axis >= 0; axis--) {
        int64_t length = call->uses->operand.array.shape[axis];
        for (fy_use_of *use = member.uses; use < member.uses + FY_SYSTEM_ARRAYS; use++)
            use->operand = fy_operand_view(
                &use->operand, ferry_view_index(use->operand.array, axis, position % length));
        position /= length;
    }
    return member;
}

ferry_status fy_trsm_sweep(fy_op *op, const fy_trsm *call) {
    int64_t piece_bytes = 0;
    bool small = false;

    ferry_status status = fy_op_is_small(op, call->uses, FY_SYSTEM_ARRAYS, &small);
    if (!status && !small) status = fy_op_piece_bytes(op, &piece_bytes);
    if (status || small) return status ? status : fy_trsm_whole(op, call);

    fy_trsm member = fy_trsm_member(call, 0);
    if (fy_op_bytes_to_copy(op, member.uses, FY_TRIANGLE) <= piece_bytes)
        return sweep_batch(op, *call);
    return fy_trsm_by_panels(op, call);
}
