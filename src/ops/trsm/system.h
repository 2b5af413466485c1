/* Triangular systems whose matrices are within the kernels' reach. */
#ifndef FY_OPS_TRSM_SYSTEM_H
#define FY_OPS_TRSM_SYSTEM_H

#include "ops/matrix/matrix.h"

/* a @ x = alpha * b. The three have one `batch`. `x` is the same as `b`, or shares no element with
 * it. */
typedef struct fy_system {
    fy_matrix x, a, b;
    fy_scalar alpha;
    bool upper;
    bool unit_diagonal;
} fy_system;

/* Queues the solving of a system that is not empty. */
ferry_status fy_system_solve(fy_op *op, const fy_system *system);

/* How the diagonal blocks are solved. */
typedef struct fy_leaf_plan {
    enum { FY_BY_COLUMNS, FY_BY_STRIPS, FY_BY_LANES } way;
    int64_t rows; /* the most that a block may have */
    int64_t group;
    int64_t strip;
} fy_leaf_plan;

fy_leaf_plan fy_leaf_plan_for(const fy_device *device, const fy_matrix *x);

/* Queues the solving of a diagonal block. `x` and `b` may have more rows than `a`: below it for a
 * lower triangle, and above it for an upper one. Those are copied from `b` to `x`. */
ferry_status fy_leaf_solve(fy_op *op, const fy_leaf_plan *plan, const fy_system *system);

#endif
