/* The batch of a linear algebra op: the axes before its matrices' two.
 *
 *     fy_batch_broadcast("a", &uses[1].operand, 2, "c", &uses[0].operand, 2);
 *     fy_batch_merge(uses, count);
 *     fy_op_whole(op, uses, count, 0, work, state);
 *
 * and in the work, fy_batch_each(op, piece->arrays, count, solve, state). The output is first. */
#ifndef FY_OPS_BATCH_H
#define FY_OPS_BATCH_H

#include "ops/core/reach.h"
#include "ops/matrix/matrix.h"

enum { FY_MOST_MATRICES = 3 };

/* Refuses an array with fewer than two axes. */
ferry_status fy_check_matrix(const char *name, const fy_operand *operand);

/* Gives an input the output's batch, by NumPy's rules. The last `own_axes` of each are no part of
 * it: 2 for a matrix, and 1 for a vector. The result must have at most FERRY_MAX_DIMS axes. */
ferry_status fy_batch_broadcast(const char *name, fy_operand *in, int own_axes,
                                const char *out_name, const fy_operand *out, int out_own_axes);

/* Leaves the fewest batch axes, in the order in which the output lies in memory, and returns how
 * many. There may be none. The output is not empty. */
int fy_batch_merge(fy_use_of *uses, int count);

/* Makes a batch axis part of the axis `into` of two arrays' matrices, if their strides allow it and
 * `shared` is the same all along it. All three then lose that axis. */
bool fy_batch_fold(fy_operand *c, fy_operand *own, fy_operand *shared, int axis, int into);

typedef ferry_status fy_batch_work(fy_op *op, const fy_matrix *matrices, void *state);

/* Covers the batch of arrays that are within the kernels' reach. Each call of the work gets the
 * longest batch axis, for one position on the others. */
ferry_status fy_batch_each(fy_op *op, const fy_operand *arrays, int count, fy_batch_work *work,
                           void *state);

#endif
