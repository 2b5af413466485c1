/* What the Haar and Walsh-Hadamard transforms share: how their arrays reach the kernels. */
#ifndef FY_OPS_BUTTERFLY_TRANSFORM_H
#define FY_OPS_BUTTERFLY_TRANSFORM_H

#include "ops/core/reach.h"

typedef struct fy_transform {
    bool is_haar;
    bool inverse;
    int levels; /* at least one; Walsh-Hadamard always has them all */
    int axis;
} fy_transform;

/* The order of a transform's two uses. */
enum { FY_SOURCE, FY_RESULT };

/* Queues a transform of arrays that lie anywhere, and are not empty. */
ferry_status fy_transform_spread(fy_op *op, fy_transform transform, const fy_operand *out,
                                 const fy_operand *in);

/* Whether fy_haar_stream() takes such an array, in pieces of this size. */
bool fy_haar_can_stream(fy_transform transform, const fy_operand *in, int64_t piece_bytes);

/* The same as spreading, with each piece a stretch of every line. The arrays are apart. */
ferry_status fy_haar_stream(fy_op *op, fy_transform transform, const fy_operand *out,
                            const fy_operand *in);

/* Transforms host memory in place by way of a copy on the host, and waits. */
ferry_status fy_haar_through_copy(fy_op *op, fy_transform transform, const fy_operand *both);

/* Queues a transform of arrays that are within kernels' reach, and says what scratch that takes. */
ferry_status fy_transform_run(fy_op *op, fy_transform transform, const fy_operand *out,
                              const fy_operand *in);
int64_t fy_transform_scratch(const fy_op *op, fy_transform transform, const fy_operand *out,
                             const fy_operand *in);

/* Kernels take slabs: arrays with these three axes, whose lines run along the middle one. Columns
 * are neighbours in memory. With only one column the lines are rows, and positions are. */
enum { FY_SLABS, FY_POSITIONS, FY_COLUMNS };

ferry_status fy_haar_slabs(fy_op *op, fy_transform transform, const fy_operand *out,
                           const fy_operand *in);
ferry_status fy_wht_slabs(fy_op *op, fy_transform transform, const fy_operand *out,
                          const fy_operand *in);

/* The scratch of fy_haar_slabs(), for slabs of this shape and type. */
int64_t fy_haar_scratch(const fy_device *device, const fy_operand *slabs, bool in_place);

/* The positions from `start` up to `stop` of one axis. */
static inline fy_operand fy_stretch(const fy_operand *operand, int axis, int64_t start,
                                    int64_t stop) {
    ferry_array array = operand->array;

    fy_array_shift(&array, start * array.strides[axis]);
    array.shape[axis] = stop - start;
    return fy_operand_view(operand, array);
}

/* The least n for which 2^n is `count` or more. */
static inline int fy_bits_for(int64_t count) {
    return count > 1 ? 64 - __builtin_clzll((uint64_t)count - 1) : 0;
}

#endif
