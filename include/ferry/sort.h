/* Stable sorting. */
#ifndef FERRY_SORT_H
#define FERRY_SORT_H

#include <ferry/op.h>

FERRY_BEGIN_

typedef struct ferry_sort_options {
    uint32_t struct_size;
    /* 1: the largest first, after any NaNs. Equal keys still keep their order. */
    uint32_t descending;
} ferry_sort_options;

/* Sorts along the last axis, as NumPy's sort(kind="stable"). Keys are 32- or 64-bit integers or
 * reals. NaNs come last, -0 equals +0, and every key keeps its bits. `out` has the type and shape
 * of `in`, and may be the very same view. */
ferry_status ferry_sort(ferry_queue *queue, ferry_array out, ferry_array in,
                        const ferry_sort_options *options);

/* The same, and each key takes its value along. Values have the keys' shape, and any type of 1, 2,
 * 4, 8 or 16 bytes. Each output may be the very same view as its input. */
ferry_status ferry_sort_pairs(ferry_queue *queue, ferry_array out_keys, ferry_array out_values,
                              ferry_array keys, ferry_array values,
                              const ferry_sort_options *options);

FERRY_END_

#endif
