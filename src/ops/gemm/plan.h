/* How a product is cut into blocks, when some of its arrays have to be copied to the device.
 *
 * The steps go, from the slowest loop to the fastest, through the batch, the groups of `b`'s
 * columns, the rows, the columns of the group, and the depth. With the depth whole, a group's
 * panels of `b` stay on the device while `a` passes by; with it cut, a block of `c` does. */
#ifndef FY_OPS_GEMM_PLAN_H
#define FY_OPS_GEMM_PLAN_H

#include "ops/gemm/call.h"

/* The axes of a product. Those of the batch come first, and have length 1 if it lacks them. */
enum { FY_ROWS = FERRY_MAX_DIMS - 2, FY_COLUMNS, FY_DEPTH, FY_PRODUCT_AXES };

enum { FY_MOST_PANELS = 32 };

typedef struct fy_block_plan {
    int64_t lengths[FY_PRODUCT_AXES];
    int64_t steps[FY_PRODUCT_AXES]; /* the lengths of a block */
    int64_t group;                  /* in panels */

    /* For each array. One that is used where it lies has no slots. */
    int64_t slots[FY_MATRICES];
    int64_t slot_bytes[FY_MATRICES];
    int64_t sum_bytes; /* for f32 sums between the steps of an f16 block; otherwise 0 */
} fy_block_plan;

/* The axis of the product that an axis of one of its arrays is. */
int fy_product_axis(int role, int ndim, int axis);

static inline int64_t fy_plan_parts(const fy_block_plan *plan, int axis) {
    return fy_max(1, fy_divide_up(plan->lengths[axis], plan->steps[axis]));
}

double fy_plan_steps(const fy_block_plan *plan);

/* Moves `at`, which is where a step starts on each axis, to the next step. False after the last. */
bool fy_plan_advance(const fy_block_plan *plan, int64_t *at);

/* It may transpose the call, so that `b` is the factor with less to copy. */
ferry_status fy_plan_blocks(const fy_op *op, fy_gemm *call, fy_block_plan *plan);

ferry_status fy_gemm_by_blocks(fy_op *op, const fy_gemm *call, const fy_block_plan *plan);

#endif
