/* A fold: how a reduction turns elements into results. See folds.cl. */
#ifndef FY_OPS_FOLD_H
#define FY_OPS_FOLD_H

#include "ops/core/inputs.h"

typedef enum fy_fold_kind {
    FY_FOLD_SUM,
    FY_FOLD_DOT,
    FY_FOLD_COUNT,
    FY_FOLD_MIN,
    FY_FOLD_MAX,
    FY_FOLD_ARGMIN,
    FY_FOLD_ARGMAX,
    FY_FOLD_GIVEN,

    /* These combine the partial totals of the three before. */
    FY_FOLD_PAIRS,
    FY_FOLD_GIVEN_TOTALS
} fy_fold_kind;

typedef struct fy_fold {
    fy_fold_kind kind;
    ferry_type value;
    ferry_type total;
    bool is_empty; /* the lines have no elements, whatever the tracks say */
    bool real;     /* it matters that the elements are reals, though the tracks give their bits */
    int number_count;
    const uint64_t *numbers;
    const fy_formula *map; /* of a user's reduction */
    const fy_formula *combine;
    const fy_formula *identity;
} fy_fold;

/* The fold for this one's partial totals. */
fy_fold fy_fold_of_totals(const fy_fold *fold);

/* Reduces arrays that are within reach, along a set of axes on which the output does not move. With
 * `totals`, each line's total goes there, in C order, and the output is left alone. */
ferry_status fy_fold_lines(fy_op *op, const fy_fold *fold, const fy_tracks *tracks, unsigned along,
                           const fy_operand *totals);

/* Reduces contiguous partial totals, of which `segments` belong to each of the output's elements,
 * as fy_fold_lines() does. They lie line by line if `by_rows`, and else segment by segment. */
ferry_status fy_fold_totals(fy_op *op, const fy_fold *fold, const fy_operand *partials,
                            int64_t segments, bool by_rows, const fy_operand *out,
                            const fy_operand *totals);

/* Reduces arrays in any place. The output is not empty, though the lines may be. */
ferry_status fy_fold_arrays(fy_op *op, const fy_fold *fold, fy_tracks *tracks, unsigned along);

#endif
