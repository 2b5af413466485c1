/* One call of ferry_gemm() or ferry_gemv(), once its arguments are checked. */
#ifndef FY_OPS_GEMM_CALL_H
#define FY_OPS_GEMM_CALL_H

#include "ops/matrix/batch.h"

enum { FY_C, FY_A, FY_B, FY_MATRICES };

/* The three arrays have one batch, and may be anywhere. */
typedef struct fy_gemm {
    fy_use_of uses[FY_MATRICES];
    fy_scalar alpha, beta;
    bool conjugate_a, conjugate_b, tf32;
} fy_gemm;

/* Merges the batch, and makes what it can of it into more rows or columns. `c` is not empty. */
void fy_gemm_simplify(fy_gemm *call);

/* Queues the call's arithmetic on arrays that are within the kernels' reach. */
ferry_status fy_gemm_compute(fy_op *op, const fy_gemm *call, const fy_operand *arrays);

/* Queues c = alpha * sums + beta * c, for an f16 `c` and f32 sums of its shape. */
ferry_status fy_gemm_round(fy_op *op, const fy_gemm *call, const fy_operand *c,
                           const fy_operand *sums);

/* Brings the arrays to the device, computes, and delivers. */
ferry_status fy_gemm_run(fy_op *op, fy_gemm *call);

#endif
