/* Gathers the means and co-moments of a table's columns, from pieces of its rows.
 *
 * Each piece is centred on a shift, which is the mean of a sample of its rows. Its sums of products
 * are then corrected by the mean of what was left, and merged with those before by Chan's formula.
 * So nothing of the size of the mean is ever squared, and each piece is needed once. */
#ifndef FY_OPS_COV_MOMENTS_H
#define FY_OPS_COV_MOMENTS_H

#include "ops/matrix/matrix.h"
#include "ops/matrix/teams.h"

enum {
    FY_COV_NOTES = 6,
    FY_COV_WIDEST_BAND = 256,
    FY_COV_COLUMN_STEPS = 8,
    FY_COV_FEWEST_ROWS = 32
};

typedef struct fy_moments {
    fy_job job;
    fy_matrix out;
    fy_operand notes; /* FY_COV_NOTES numbers for each column */
    fy_operand lows;  /* as large as `out`; it has no block where there is just one piece */
    int64_t tile;
    int64_t rows; /* so far */
} fy_moments;

/* What a piece has for merging. */
typedef struct fy_cov_sums {
    fy_operand columns; /* by segment and column */
    fy_operand parts;   /* triangles of sums of products; no block if they went straight in */
} fy_cov_sums;

/* `out` has rows that lie in runs, if either of its axes does. Call fy_moments_end() whether or not
 * this fails. */
ferry_status fy_moments_begin(fy_moments *moments, fy_op *op, fy_matrix out, bool several_pieces);
ferry_status fy_moments_add(fy_moments *moments, const fy_matrix *piece);

/* Turns `out` into the covariances, or with `correlates` into the coefficients. */
ferry_status fy_moments_finish(fy_moments *moments, bool correlates, int64_t divisor);
void fy_moments_end(fy_moments *moments);

/* The two steps of a piece that read it. The first leaves a sample's distances from the first row
 * in `sums->columns`, and counts the sample's rows. */
ferry_status fy_cov_sample(fy_moments *moments, const fy_matrix *piece, fy_cov_sums *sums,
                           int64_t *rows);
ferry_status fy_cov_multiply(fy_moments *moments, const fy_matrix *piece, fy_cov_sums *sums);

/* The most rows of a piece whose scratch is about `bytes` at most. It stops cutting at
 * FY_COV_FEWEST_ROWS. */
int64_t fy_cov_rows_within(const fy_device *device, ferry_type type, int64_t rows, int64_t columns,
                           int64_t bytes);

extern const fy_embedded fy_cov_notes_cl;

#endif
