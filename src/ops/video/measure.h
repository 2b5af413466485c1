/* Queues the kernels that measure frames which are within the device's reach.
 *
 * Frames that are too large to bring whole are measured region by region, and their sums wait in
 * `totals` until the last. */
#ifndef FY_OPS_VIDEO_MEASURE_H
#define FY_OPS_VIDEO_MEASURE_H

#include "ops/core/op.h"

/* The sums of a frame, as in video_sums.cl; and the side of a block. */
enum { FY_FRAME_SUMS = 6, FY_BLOCK_SIDE = 8 };

/* What is the same for all of a call. */
typedef struct fy_footage {
    int64_t height, width;
    int64_t black_level, tolerance;
} fy_footage;

/* The same rectangle of some frames in a row. It starts where a block does. */
typedef struct fy_region {
    fy_operand frames;   /* count, height, width */
    fy_operand previous; /* 1, height, width; not read without `has_previous` */
    fy_operand figures;  /* count, 5; contiguous */
    fy_operand totals;   /* count, FY_FRAME_SUMS; only if the frames have other regions */
    bool has_previous;
    bool has_above, has_left; /* the pixels next to the rectangle exist, and can be read */
    bool is_last;
} fy_region;

/* About the scratch memory that fy_measure() takes for each of these frames. */
int64_t fy_measure_scratch(const fy_op *op, const fy_operand *frames);

ferry_status fy_measure(fy_op *op, const fy_footage *footage, const fy_region *region);

#endif
