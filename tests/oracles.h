/* Runs a reduction, a scan or a selection on specimens, and checks it against a plain loop. `axes`
 * is a set in which bit n stands for axis n, or 0 for the whole array. */
#ifndef TESTS_ORACLES_H
#define TESTS_ORACLES_H

#include "harness.h"

typedef enum reduction_kind { SUM, DOT, MIN, MAX, ARGMIN, ARGMAX, COUNT } reduction_kind;

/* What a reduction gives when nothing else is asked for. */
ferry_type result_type(reduction_kind kind, ferry_type in);
ferry_shape reduced_shape(ferry_shape shape, unsigned axes, bool keep_axes);

uint32_t axes_option(unsigned axes);

/* The most that a pairwise sum of `count` terms in `type` may be off, if their sizes add up to
 * `size`. As in NumPy, the tree's leaves may be sums of up to 16 terms in a row. */
long double pairwise_bound(ferry_type type, int64_t count, long double size);

/* `other` is the second factor of a DOT, broadcast to `in`, and for COUNT its first element is the
 * value. It is NULL for the rest. */
void check_reduction(reduction_kind kind, specimen *out, const specimen *in, const specimen *other,
                     unsigned axes);

/* `out` may be `in`. */
void check_scan(specimen *out, specimen *in, unsigned axes, bool exclusive);

/* Selects where `mask`, which is broadcast to `in`, is not zero. */
void check_masked_selection(specimen *out, specimen *count, const specimen *in,
                            const specimen *mask);

/* Puts the elements that `kept` marks in the models of `out` and `count`. */
void model_selection(specimen *out, specimen *count, const specimen *in, const bool *kept);

#endif
