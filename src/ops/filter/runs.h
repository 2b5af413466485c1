/* The filters' kernels for CPUs. They keep the order of sums that masks.h gives. */
#ifndef FY_OPS_FILTER_RUNS_H
#define FY_OPS_FILTER_RUNS_H

#include "ops/filter/masks.h"

/* Whether the device is a CPU with the local memory for this mask, whole or separable. */
bool fy_runs_take_mask(const fy_op *op, const fy_band *band, const fy_mask *mask);
ferry_status fy_mask_in_runs(fy_op *op, const fy_band *band, const fy_mask *mask, bool separable);

/* For a CPU that takes a mask of 3 x 3. */
ferry_status fy_sobel_in_runs(fy_op *op, const fy_band *band);

/* The same for a box, whose pixels must be integers and whose sums must fit 32 bits. */
bool fy_runs_take_box(const fy_op *op, const fy_band *band, const fy_mask *box);
ferry_status fy_box_in_runs(fy_op *op, const fy_band *band, const fy_mask *box);

#endif
