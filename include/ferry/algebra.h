/* Linear algebra.
 *
 *     ferry_gemm(q, c, 1, a, ferry_view_transpose(b), 0, NULL);
 *
 * A matrix is an array's last two axes, and a vector its last. Strides say the rest, so row-major,
 * column-major, transposed and partial matrices need no flags. Any axes before those are a batch,
 * and the inputs' are broadcast to the output's, as in NumPy's matmul.
 *
 * `alpha` and `beta` are numbers, or for complex arrays also a FERRY_VALUE of two floats or
 * doubles, such as a C complex number. As in BLAS, with alpha = 0 the inputs are not read, and with
 * beta = 0 the output is not, so a NaN in them does no harm. */
#ifndef FERRY_ALGEBRA_H
#define FERRY_ALGEBRA_H

#include <ferry/op.h>

FERRY_BEGIN_

typedef struct ferry_gemm_options {
    uint32_t struct_size;
    uint32_t conjugate_a; /* 1: take the complex conjugate of each element */
    uint32_t conjugate_b;
    uint32_t tf32; /* 1: f32 factors may be rounded to 11 significant bits, for speed */
} ferry_gemm_options;

/* c = alpha * a @ b + beta * c. All three are f32, f64, c64 or c128; or `a` and `b` are f16, the
 * sums are taken in f32, and `c` is f16 or f32. Host arrays go block by block, and may be larger
 * than the device's memory. */
ferry_status ferry_gemm_with(ferry_queue *queue, ferry_array c, ferry_arg alpha, ferry_array a,
                             ferry_array b, ferry_arg beta, const ferry_gemm_options *options);

typedef struct ferry_gemv_options {
    uint32_t struct_size;
    uint32_t conjugate_a;
} ferry_gemv_options;

/* y = alpha * a @ x + beta * y, with the types of ferry_gemm(). */
ferry_status ferry_gemv_with(ferry_queue *queue, ferry_array y, ferry_arg alpha, ferry_array a,
                             ferry_array x, ferry_arg beta, const ferry_gemv_options *options);

typedef struct ferry_trsm_options {
    uint32_t struct_size;
    uint32_t upper;         /* 1: `a` is upper triangular, and not lower */
    uint32_t right;         /* 1: solve x @ a = alpha * b */
    uint32_t unit_diagonal; /* 1: the diagonal counts as ones, and is not read */
    uint32_t conjugate_a;
    uint32_t reserved;
} ferry_trsm_options;

/* Solves a @ x = alpha * b for a triangular `a`, by substitution, so the residual is small however
 * ill-conditioned `a` is. All three are f32, f64, c64 or c128, and `x` may be the very same view as
 * `b`. As in BLAS, a zero on the diagonal is no error, and gives infinities or NaN. Host arrays go
 * block by block, and may be larger than the device's memory.
 *
 * The other triangle of `a`, and a unit diagonal, never affect the result. In ordinary host memory
 * or a buffer of the queue's device, they are not read at all. An `a` that is anywhere else, or in
 * a buffer that kernels cannot read as it lies, may be copied whole. */
ferry_status ferry_trsm_with(ferry_queue *queue, ferry_array x, ferry_arg alpha, ferry_array a,
                             ferry_array b, const ferry_trsm_options *options);

FERRY_END_

#ifndef __cplusplus

#define ferry_gemm(queue, c, alpha, a, b, beta, options)                                           \
    ferry_gemm_with((queue), (c), FERRY_ARG(alpha), (a), (b), FERRY_ARG(beta), (options))
#define ferry_gemv(queue, y, alpha, a, x, beta, options)                                           \
    ferry_gemv_with((queue), (y), FERRY_ARG(alpha), (a), (x), FERRY_ARG(beta), (options))
#define ferry_trsm(queue, x, alpha, a, b, options)                                                 \
    ferry_trsm_with((queue), (x), FERRY_ARG(alpha), (a), (b), (options))

#endif

#endif
