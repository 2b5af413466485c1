/* Puts a filter's weights on the device, as f32. */
#ifndef FY_OPS_FILTER_WEIGHTS_H
#define FY_OPS_FILTER_WEIGHTS_H

#include "ops/filter/filter.h"

/* Gives the filter room for so many weights. Maps and streams take no scratch, so this is a real
 * array, which fy_weights_end() must free, even after a failure. That returns `status`. */
ferry_status fy_weights_allocate(fy_op *op, fy_filter *filter, int64_t count);
ferry_status fy_weights_end(fy_filter *filter, ferry_status status);

/* Sets some of them, from `start` on, and only submits. */
ferry_status fy_weights_set(fy_op *op, const fy_filter *filter, int64_t start, const float *values,
                            int64_t count);

/* Sets some from an array of integers or reals in any place, in C order, or else in its reverse. */
ferry_status fy_weights_take(fy_op *op, const fy_filter *filter, int64_t start,
                             const fy_operand *mask, bool reversed);

/* Only converts them, from ordinary host memory. */
ferry_status fy_weights_read(const fy_operand *mask, bool reversed, float *values);

#endif
