/* The kernels that apply weights to a band.
 *
 * Integer results are the same on every device, and a band's the same as the whole image's, because
 * every kernel sums with fma() from +0, in one order:
 *
 *     a mask of up to 7 x 7   row by row
 *     a larger one            column by column
 *     a separable one         down each column, and then those sums across
 *
 * A long sum would drift by many units of a u16. So it is made in batches of up to FY_BATCH terms,
 * each from +0, and those are added with Kahan's compensation. A batch takes as many whole columns
 * as fit. A longer column, or side of a separable mask, is first cut after every FY_BATCH terms. */
#ifndef FY_OPS_FILTER_MASKS_H
#define FY_OPS_FILTER_MASKS_H

#include "ops/filter/filter.h"

enum { FY_LONGEST_STENCIL = 7, FY_BATCH = 256 };

/* The band's weights are `rows` x `columns` in C order or, for a separable mask, those down and
 * then those across. The weight [top][left] lies on the pixel that is being made. */
typedef struct fy_mask {
    int32_t rows;
    int32_t columns;
    int32_t top;
    int32_t left;
} fy_mask;

static inline fy_mask fy_centred_mask(int64_t rows, int64_t columns) {
    return (fy_mask){(int32_t)rows, (int32_t)columns, (int32_t)(rows / 2), (int32_t)(columns / 2)};
}

/* A small mask. If the band has no weights they are here, which saves a launch and registers. */
typedef struct fy_stencil {
    fy_mask mask;
    float weights[FY_LONGEST_STENCIL * FY_LONGEST_STENCIL];
} fy_stencil;

/* Each is a fy_band_work. The state is a fy_stencil for the first, and a fy_mask for the others. */
ferry_status fy_apply_stencil(fy_op *op, const fy_band *band, const void *state);
ferry_status fy_apply_mask(fy_op *op, const fy_band *band, const void *state);
ferry_status fy_apply_separable(fy_op *op, const fy_band *band, const void *state);

/* This has no state. The band's results are the magnitude; dx and dy; or those and the magnitude.
 */
ferry_status fy_apply_sobel(fy_op *op, const fy_band *band, const void *state);

#endif
