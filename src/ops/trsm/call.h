/* One call of ferry_trsm(), once its arguments are checked. */
#ifndef FY_OPS_TRSM_CALL_H
#define FY_OPS_TRSM_CALL_H

#include "ops/matrix/batch.h"

enum { FY_SOLUTION, FY_SIDES, FY_TRIANGLE, FY_SYSTEM_ARRAYS };

/* a @ x = alpha * b, with alpha not zero. The arrays have one batch, are not empty, and may be
 * anywhere. */
typedef struct fy_trsm {
    fy_use_of uses[FY_SYSTEM_ARRAYS];
    fy_scalar alpha;
    bool upper, unit_diagonal, conjugate;
} fy_trsm;

/* Does the whole call. */
ferry_status fy_trsm_run(fy_op *op, const fy_trsm *call);

/* The same for triangles that are within the kernels' reach. */
ferry_status fy_trsm_sweep(fy_op *op, const fy_trsm *call);

/* Its ways: with all right sides at once, and with a panel of one member's columns at a time. */
ferry_status fy_trsm_whole(fy_op *op, const fy_trsm *call);
ferry_status fy_trsm_by_panels(fy_op *op, const fy_trsm *call);

/* The system at a position in C order over the batch. */
fy_trsm fy_trsm_member(const fy_trsm *call, int64_t position);

/* Brings the triangles within the kernels' reach. Of ordinary host memory it reads nothing else. */
ferry_status fy_trsm_bring_triangles(fy_op *op, fy_trsm *call);

/* A view with the last two axes swapped. */
fy_operand fy_matrices_transposed(const fy_operand *operand);

/* A view of some rows and columns of each matrix. */
fy_operand fy_matrices_part(const fy_operand *operand, int64_t row, int64_t rows, int64_t column,
                            int64_t columns);

bool fy_matrices_are_column_major(const fy_operand *operand);

#endif
