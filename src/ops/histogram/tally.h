/* Chooses and launches the histogram's kernels. */
#ifndef FY_OPS_HISTOGRAM_TALLY_H
#define FY_OPS_HISTOGRAM_TALLY_H

#include "ops/histogram/edges.h"

/* Where elements are counted. The arrays are contiguous, and within kernels' reach. */
typedef struct fy_bins {
    fy_operand counts;
    const fy_operand *starts; /* NULL where there is one bin for each value */
    fy_binning rule;
} fy_bins;

/* Adds an array's elements to the counts. It is contiguous and not empty. Elements of one or two
 * bytes need a bin for each value, and the others need `starts`. */
ferry_status fy_tally(fy_op *op, const fy_bins *bins, const fy_operand *in);

/* Adds counts of each bit pattern of `in`'s type to even bins. */
ferry_status fy_fold_values(fy_op *op, const fy_bins *bins, const fy_operand *values,
                            const fy_operand *in);

#endif
