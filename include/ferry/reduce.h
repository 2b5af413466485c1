/* Reductions, over a whole array or along some of its axes.
 *
 *     double total;
 *     ferry_sum(q, FERRY_OUT(&total, 1), x, NULL);
 *
 * `out` has the input's shape, without the reduced axes or with 1 in their place. When all are
 * reduced it is any array of one element. */
#ifndef FERRY_REDUCE_H
#define FERRY_REDUCE_H

#include <ferry/op.h>

FERRY_BEGIN_

typedef struct ferry_reduce_options {
    uint32_t struct_size;
    uint32_t axes; /* those to reduce, as FERRY_AXIS(0); all by default */
} ferry_reduce_options;

/* The sum is taken in the type of `out`, or in f32 if that is f16. For integers it is a 64-bit
 * integer that holds them, in which they wrap, or f64. For reals and complex numbers it is at least
 * as wide as they are, and the sum is pairwise, in an order that is the same on every run. */
ferry_status ferry_sum(ferry_queue *queue, ferry_array out, ferry_array in,
                       const ferry_reduce_options *options);

/* The sum of x * y, under the rules of ferry_sum(). The two have one type, and are broadcast
 * against each other. Neither is conjugated. */
ferry_status ferry_dot(ferry_queue *queue, ferry_array out, ferry_array x, ferry_array y,
                       const ferry_reduce_options *options);

/* These and the rest take integers and reals. `out` has the type of `in`. With a NaN among the
 * elements, the result is NaN. Reducing no elements is an error. */
ferry_status ferry_min(ferry_queue *queue, ferry_array out, ferry_array in,
                       const ferry_reduce_options *options);
ferry_status ferry_max(ferry_queue *queue, ferry_array out, ferry_array in,
                       const ferry_reduce_options *options);

/* The position of the first NaN, or else of the first extreme, in C order over the reduced axes.
 * `out` is i64 or u64. */
ferry_status ferry_argmin(ferry_queue *queue, ferry_array out, ferry_array in,
                          const ferry_reduce_options *options);
ferry_status ferry_argmax(ferry_queue *queue, ferry_array out, ferry_array in,
                          const ferry_reduce_options *options);

/* The function under ferry_count(). */
ferry_status ferry_count_with(ferry_queue *queue, ferry_array out, ferry_array in, ferry_arg value,
                              const ferry_reduce_options *options);

/* A reduction of your own, in three expressions. Each is converted to the type of `out`, or to f32
 * if that is f16. It is passed by value, and never gains a field; the options do. */
typedef struct ferry_reduction {
    const char *map;      /* of the inputs, as "fabs(x - y)" */
    const char *combine;  /* of `a` and `b`, as "max(a, b)"; it is applied in any order */
    const char *identity; /* the result for no elements, which `combine` must ignore, as "0" */
} ferry_reduction;

/* The arrays among the inputs are broadcast against each other. In `map`, `i` is the position in C
 * order over all their axes. */
ferry_status ferry_reduce(ferry_queue *queue, ferry_array out, ferry_reduction reduction,
                          ferry_inputs inputs, const ferry_reduce_options *options);

FERRY_END_

#ifndef __cplusplus

/* Counts the elements that equal a number, into an i64 or u64. The number is converted as for
 * ferry_fill(), so one that the type cannot hold is an error. NaN counts the NaNs. */
#define ferry_count(queue, out, in, value, options)                                                \
    ferry_count_with((queue), (out), (in), FERRY_ARG(value), (options))

#endif

#endif
