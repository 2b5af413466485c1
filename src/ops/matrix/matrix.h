/* Matrices and products, as the linear algebra ops pass them to each other. */
#ifndef FY_OPS_MATRIX_H
#define FY_OPS_MATRIX_H

#include "ops/core/job.h"

/* A batch of matrices in a buffer of the op's device. It borrows an operand's hold. */
typedef struct fy_matrix {
    const fy_block *block;
    ferry_type type;
    bool conjugate;
    bool padded; /* zeros follow each row, or each column if it is column-major, up to a multiple of
                    16 bytes */
    int64_t offset; /* the bytes to the first element */
    int64_t batch, rows, columns;
    int64_t batch_step, row_step, column_step; /* in elements; of either sign, or zero */
} fy_matrix;

typedef struct fy_scalar {
    double real, imaginary;
} fy_scalar;

/* c = alpha * a @ b + beta * c. The three have one `batch`, and `c` shares no element with the
 * others. With beta = 0, `c` is not read. */
typedef struct fy_product {
    fy_matrix c, a, b;
    fy_scalar alpha, beta;
    bool tf32;
    bool lower; /* only the lower triangle of `c` matters, and the rest may be left as it is */
} fy_product;

/* An operand within the kernels' reach, with two axes, or with three of which the first is the
 * batch. */
fy_matrix fy_matrix_of(const fy_operand *operand);

fy_matrix fy_matrix_transposed(fy_matrix matrix);
fy_matrix fy_matrix_part(fy_matrix matrix, int64_t row, int64_t rows, int64_t column,
                         int64_t columns);

/* The same work, as c' = alpha * b' @ a' + beta * c'. It must not be `lower`. */
fy_product fy_product_transposed(fy_product product);

/* The five arguments that MATRIX() in matrix.cl declares. */
void fy_job_matrix(fy_job *job, const fy_matrix *matrix);

/* Defines what matrix.cl needs, for factors and a result of these types. */
void fy_job_matrix_types(fy_job *job, ferry_type factors, ferry_type result);

/* An argument of the type sum_t, for factors of this type. */
void fy_job_scalar(fy_job *job, ferry_type factors, fy_scalar scalar);

static inline bool fy_scalar_is(fy_scalar scalar, double real) {
    return scalar.real == real && scalar.imaginary == 0;
}

extern const fy_embedded fy_matrix_cl;

#endif
