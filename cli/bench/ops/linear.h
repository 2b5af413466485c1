/* Checks linear algebra by Freivalds' method: two sides of an equation are applied to a vector of
 * random signs, in double precision, which costs one pass over each matrix. */
#ifndef CLI_BENCH_LINEAR_H
#define CLI_BENCH_LINEAR_H

#include "bench/ops/workload.h"

#include <complex.h>

/* One after another for the matrices of a batch. The caller frees them. */
typedef double complex *vectors;

vectors linear_signs(int64_t count);

/* `matrix` is in host memory, with two axes, or three for a batch. */
vectors linear_apply(ferry_array matrix, const double complex *x);

/* Takes the upper triangle as zeros. */
vectors linear_apply_lower(ferry_array matrix, const double complex *x);

/* The most that rounding moves a sum of `terms` terms, as a share of its partial sums' size. */
double linear_rounding(ferry_type type, int64_t terms);

/* `row_error` bounds the 2-norm of the errors in a row of the result. Under random signs they add
 * up to over 7 times that once in 10^10 rows, by Hoeffding's inequality. */
bool linear_agree(const double complex *x, const double complex *y, int64_t count,
                  double row_error);

/* Whether c = a @ b, for factors with the content of linear_content(). `coarseness` is the share of
 * each term that may be lost besides the rounding of sums. */
bool linear_is_product(ferry_array c, ferry_array a, ferry_array b, double coarseness);

/* Reals from -1 to 1 for elements of this type. */
content linear_content(ferry_type type);

/* The side of a square for an op of cubic cost: 4096 for 1 GiB, and 1024 for 64 MiB. */
static inline int64_t linear_side(int64_t size) {
    return (int64_t)sqrt((double)size / 64);
}

#endif
