/* Scan (running sums) and select (stream compaction). */
#ifndef FERRY_SCAN_H
#define FERRY_SCAN_H

#include <ferry/op.h>

FERRY_BEGIN_

typedef struct ferry_scan_options {
    uint32_t struct_size;
    uint32_t exclusive; /* 1: each sum leaves its own element out, so the first is zero */
    uint32_t axes;      /* one axis to run along; by default all elements, in C order */
    uint32_t reserved;
} ferry_scan_options;

/* NumPy's cumsum. `out` has the shape of `in` or, without `axes`, one axis for all its elements,
 * and may be the very same view. Its type must hold every value of `in`, or be f64. Sums are taken
 * in that type, or in f32 if it is f16: integers wrap, and reals are added in an order that is the
 * same on every run. */
ferry_status ferry_scan(ferry_queue *queue, ferry_array out, ferry_array in,
                        const ferry_scan_options *options);

typedef struct ferry_select_options {
    uint32_t struct_size;
    /* 1: `out` may be shorter than `in`. What does not fit is dropped, and `count` still has it. */
    uint32_t truncate;
} ferry_select_options;

/* Puts the elements of `in` for which the predicate is not zero at the start of `out`, in C order,
 * and their number in `count`, which is one i64 or u64. The rest of `out` is left as it was.
 *
 *     ferry_select(q, out, FERRY_OUT(&count, 1), x, "x > limit", FERRY_INPUTS("limit", 0.5), NULL);
 *
 * The predicate calls the element `x`, unless an input has that name. Arrays among the inputs are
 * broadcast to the shape of `in`. `out` has one axis, and the type of `in`, which has integers or
 * reals. */
ferry_status ferry_select(ferry_queue *queue, ferry_array out, ferry_array count, ferry_array in,
                          const char *predicate, ferry_inputs inputs,
                          const ferry_select_options *options);

FERRY_END_

#endif
