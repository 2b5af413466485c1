/* Picks the kernels for a copy between two layouts. */
#ifndef FY_OPS_TRANSPOSE_ROUTE_H
#define FY_OPS_TRANSPOSE_ROUTE_H

#include "ops/core/op.h"

/* Queues a copy between arrays of one shape and type, which are within kernels' reach, not empty
 * and apart. */
ferry_status fy_reorder(fy_op *op, const fy_operand *out, const fy_operand *in);

#endif
