/* Divides a call until its triangles fit on the device: first the batch, and then a triangle. */
#include "ops/trsm/call.h"

#include "memory/overlap.h"
#include "ops/core/space.h"
#include "ops/gemm/call.h"
#include "transfer/copy.h"

#include <stdlib.h>

/* More triangles at once would take more device memory, and go no faster. */
#define MOST_BATCH_BYTES (64 * FY_MIB)

enum { FEWEST_ROWS = 64 };

fy_operand fy_matrices_transposed(const fy_operand *operand) {
    ferry_array array = operand->array;
    int row = array.ndim - 2;

    for (int axis = 0; axis < 2; axis++) {
        array.shape[row + axis] = operand->array.shape[row + 1 - axis];
        array.strides[row + axis] = operand->array.strides[row + 1 - axis];
    }
    return fy_operand_view(operand, array);
}

fy_operand fy_matrices_part(const fy_operand *operand, int64_t row, int64_t rows, int64_t column,
                            int64_t columns) {
    int axis = operand->array.ndim - 2;
    ferry_array band = ferry_view_slice(operand->array, axis, row, row + rows);

    return fy_operand_view(operand, ferry_view_slice(band, axis + 1, column, column + columns));
}

bool fy_matrices_are_column_major(const fy_operand *operand) {
    const int64_t *shape = operand->array.shape + operand->array.ndim - 2;
    const int64_t *strides = operand->array.strides + operand->array.ndim - 2;

    return shape[0] > 1 && shape[1] > 1 && llabs(strides[0]) < llabs(strides[1]);
}

/* NOLINTBEGIN(misc-no-recursion): each level halves an axis */

static ferry_status halve_batch(fy_op *op, const fy_trsm *call, int axis) {
    int64_t length = call->uses->operand.array.shape[axis];
    fy_trsm first = *call;
    fy_trsm second = *call;

    fy_space_slice(first.uses, FY_SYSTEM_ARRAYS, axis, 0, length / 2);
    fy_space_slice(second.uses, FY_SYSTEM_ARRAYS, axis, length / 2, length);
    ferry_status status = fy_trsm_run(op, &first);
    return status ? status : fy_trsm_run(op, &second);
}

/* The system of some rows and as many unknowns. */
static fy_trsm part_of(const fy_trsm *call, int64_t start, int64_t count) {
    const fy_operand *a = &call->uses[FY_TRIANGLE].operand;
    fy_trsm part = *call;

    fy_space_slice(part.uses, FY_SYSTEM_ARRAYS, a->array.ndim - 2, start, start + count);
    part.uses[FY_TRIANGLE].operand = fy_matrices_part(a, start, count, start, count);
    return part;
}

/* The block between the halves goes through GEMM, which takes matrices of any size. */
static ferry_status halve_triangle(fy_op *op, const fy_trsm *call, int64_t size) {
    const int64_t starts[] = {0, fy_divide_up(size / 2, FEWEST_ROWS) * FEWEST_ROWS};
    const int64_t counts[] = {starts[1], size - starts[1]};
    int early = call->upper;
    int late = !early;
    fy_trsm first = part_of(call, starts[early], counts[early]);
    fy_trsm second = part_of(call, starts[late], counts[late]);
    const fy_operand *x = &second.uses[FY_SOLUTION].operand;
    fy_operand *b = &second.uses[FY_SIDES].operand;
    fy_operand between = fy_matrices_part(&call->uses[FY_TRIANGLE].operand, starts[late],
                                          counts[late], starts[early], counts[early]);
    fy_gemm update = {.uses = {[FY_C] = {*x, FY_READS | FY_WRITES},
                               [FY_A] = {between, FY_READS},
                               [FY_B] = {first.uses[FY_SOLUTION].operand, FY_READS}},
                      .alpha = {.real = -1},
                      .beta = call->alpha,
                      .conjugate_a = call->conjugate};

    ferry_status status = fy_trsm_run(op, &first);
    if (!status && !fy_same_view(&x->array, &b->array)) status = fy_copy(op->queue, x, b);
    if (!status) status = fy_gemm_run(op, &update);
    *b = *x;
    second.alpha = (fy_scalar){.real = 1};
    return status ? status : fy_trsm_run(op, &second);
}

ferry_status fy_trsm_run(fy_op *op, const fy_trsm *call) {
    const ferry_array *a = &call->uses[FY_TRIANGLE].operand.array;
    int64_t size = a->shape[a->ndim - 1];
    int64_t bytes = fy_op_bytes_to_copy(op, &call->uses[FY_TRIANGLE], 1);
    int64_t room = 0;
    if (!bytes) return fy_trsm_sweep(op, call);

    ferry_status status = fy_pool_room(op->queue, &room);
    if (status) return status;
    room = fy_min(room / 2, (int64_t)op->device->about.max_allocation);
    for (int axis = 0; axis < a->ndim - 2 && bytes > fy_min(room, MOST_BATCH_BYTES); axis++) {
        if (a->shape[axis] > 1 && a->strides[axis]) return halve_batch(op, call, axis);
    }
    if (bytes > room && size > FEWEST_ROWS) return halve_triangle(op, call, size);

    int mark = op->held_count;
    fy_trsm reached = *call;
    status = fy_op_check_room(op, bytes, "a block of `a`");
    if (!status) status = fy_trsm_bring_triangles(op, &reached);
    if (!status) status = fy_trsm_sweep(op, &reached);
    fy_op_rewind(op, mark);
    return status;
}

/* NOLINTEND(misc-no-recursion) */
