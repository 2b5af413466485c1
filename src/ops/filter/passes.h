/* For filters that take one axis after the other, through scratch memory. */
#ifndef FY_OPS_FILTER_PASSES_H
#define FY_OPS_FILTER_PASSES_H

#include "ops/filter/filter.h"

/* Calls the work for parts of a band, so that each needs a bounded amount of scratch memory. */
ferry_status fy_band_divide(fy_op *op, const fy_band *band, int64_t scratch_per_row,
                            fy_band_work *work, const void *state);

/* Scratch memory for the transpose of an image. */
ferry_status fy_scratch_transposed(fy_op *op, const fy_operand *image, fy_operand *scratch);

ferry_status fy_transpose_image(fy_op *op, const fy_operand *out, const fy_operand *in);

#endif
