/* Histograms of all of an array's elements. `counts` is i64 or u64, with one axis. */
#ifndef FERRY_HISTOGRAM_H
#define FERRY_HISTOGRAM_H

#include <ferry/op.h>

FERRY_BEGIN_

typedef struct ferry_histogram_options {
    uint32_t struct_size;
    uint32_t accumulate; /* 1: add to what `counts` holds, instead of starting from zero */
} ferry_histogram_options;

/* One bin for each value of an 8- or 16-bit integer, from the lowest up. So `counts` has 256 or
 * 65536 elements. */
ferry_status ferry_histogram(ferry_queue *queue, ferry_array counts, ferry_array in,
                             const ferry_histogram_options *options);

/* Even bins from `low` to `high`, one for each element of `counts`, over integers or reals. As in
 * NumPy, the edges are linspace(low, high, bins + 1) in f64, a bin includes its lower edge, and the
 * last its upper one too. Elements outside the range, and NaNs, are not counted.
 * Each element is compared as an f64, on any device. There may be up to 2^24 bins, and the range
 * must be finite, with low < high. */
ferry_status ferry_histogram_range(ferry_queue *queue, ferry_array counts, ferry_array in,
                                   double low, double high, const ferry_histogram_options *options);

FERRY_END_

#endif
