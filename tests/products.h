/* Runs and checks one ferry_gemm() or ferry_gemv().
 *
 *     product_case product = product_of(FERRY_F32, 65, 7, 1000);
 *     product.by_columns = FOR_A;
 *     product.beta = 2;
 *     check_product(product);
 *
 * Whatever must not be read holds NaN: the gaps and margins of `a` and `b`, `c` where beta is 0,
 * and the factors where alpha is 0. */
#ifndef TESTS_PRODUCTS_H
#define TESTS_PRODUCTS_H

#include "harness.h"

#include <complex.h>

/* All but REAL_FACTORS must give the exact result, so alpha and beta are then small whole numbers,
 * halves or quarters. WHOLE_FACTORS has every element checked at any size, by Freivalds' method.
 * A large product of REAL_FACTORS has a sample checked. */
typedef enum product_data {
    WHOLE_FACTORS,
    WIDE_A, /* whole numbers with more bits than the next narrower arithmetic has; k up to 4097 */
    WIDE_B,
    SPECIAL_FACTORS, /* whole numbers, and a few NaNs and infinities; for small products */
    REAL_FACTORS
} product_data;

enum { FOR_A = 1, FOR_B = 2, FOR_C = 4 };

/* `c` is m by n, and `a` is m by k. */
typedef struct product_case {
    ferry_type type, result_type;
    int64_t m, n, k;
    ferry_shape batch;
    unsigned shared_a, shared_b; /* bit i: the factor has length 1 on axis i of the batch */
    site c, a, b;
    unsigned by_columns; /* those that are stored transposed, with the site's layout */
    double complex alpha, beta;
    bool conjugate_a, conjugate_b, tf32;
    bool by_gemv; /* n is 1, and `b` and `c` lack that axis */
    product_data data;
} product_case;

/* Plain device arrays of whole numbers in one type, with alpha = 1 and beta = 0. */
product_case product_of(ferry_type type, int64_t m, int64_t n, int64_t k);

/* On some turns, gives a complex product imaginary scalars or conjugated factors. */
product_case vary_complex(product_case product, int turn);

/* Whether a CPU runtime builds a GPU's kernels, which have a variant for each tile, order and
 * alignment, at a second or so each. */
bool programs_are_dear(void);

/* Where they are, leaves two tiles to choose from, to the end of the case. */
void ration_tiles(void);

/* A whole trial. It does nothing if the device lacks the type. */
void check_product(product_case product);

/* ---- Its three steps, for a test that watches the call ---- */

typedef struct product_matrix {
    specimen *stored;
    ferry_array array; /* as the op gets it */
    ferry_shape batch;
    int64_t rows, columns, row_step, column_step; /* the steps are through the model */
    double *parts;                                /* the model's, as it was before the call */
} product_matrix;

typedef struct product_trial {
    product_case given;
    product_matrix c, a, b;
} product_trial;

product_trial begin_product(product_case product);
ferry_status run_product(const product_trial *trial);
void end_product(const product_trial *trial);

/* Runs it with all the memory that is left taken, in arrays of at most `bytes`. */
ferry_status run_product_without_room(const product_trial *trial, int64_t bytes);

/* As upload(), with NaN in place of the sentinels. */
void upload_amid_nans(specimen *subject);

#endif
