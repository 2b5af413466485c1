/* Launches the transposing kernels. */
#ifndef FY_OPS_TRANSPOSE_LAUNCH_H
#define FY_OPS_TRANSPOSE_LAUNCH_H

#include "ops/core/reach.h"

enum { FY_OUT, FY_IN };

enum { FY_WIDEST_UNIT = 16, FY_MOST_PLANES = 8 };

/* A batch of matrices, as two arrays of one shape within kernels' reach. The last axis is the
 * output's fastest, and numbers the input's rows. The one before it is the input's fastest, and
 * numbers its columns. Elements have 1, 2, 4, 8 or 16 bytes. */
typedef struct fy_matrices {
    fy_use_of uses[2];
} fy_matrices;

static inline int fy_row_axis(const fy_matrices *batch) {
    return batch->uses[FY_OUT].operand.array.ndim - 1;
}

static inline int fy_column_axis(const fy_matrices *batch) {
    return fy_row_axis(batch) - 1;
}

/* Moves `unit` bytes at a time. Where that is several elements, they are adjacent along each
 * array's fastest axis, and both lengths are multiples of their number. */
ferry_status fy_transpose_tiles(fy_op *op, const fy_matrices *batch, int64_t unit);

/* For a few columns that the input interleaves (`splits`), or a few rows that the output does. The
 * other length is a whole number of the widest units. */
ferry_status fy_transpose_planes(fy_op *op, const fy_matrices *batch, bool splits);

#endif
