/* The covariance and correlation of a table's columns. */
#ifndef FERRY_COVARIANCE_H
#define FERRY_COVARIANCE_H

#include <ferry/op.h>

FERRY_BEGIN_

typedef struct ferry_cov_options {
    uint32_t struct_size;
    uint32_t biased;      /* 1: divide by the number of rows, and not by one less */
    uint32_t correlation; /* 1: Pearson's coefficients, as NumPy's corrcoef */
    uint32_t reserved;
} ferry_cov_options;

/* NumPy's cov with rowvar=False: each row of `table` is an observation. `out` has a row and a
 * column for each of its columns, and is exactly symmetric. Both are f32, or both f64.
 *
 * Sums are kept in that type. A column whose squared deviations add up to more than it holds gives
 * infinities or NaN, as one with an infinity or a NaN does. */
ferry_status ferry_cov(ferry_queue *queue, ferry_array out, ferry_array table,
                       const ferry_cov_options *options);

FERRY_END_

#endif
