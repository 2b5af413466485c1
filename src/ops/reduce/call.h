/* What the public reductions share: their output, their axes, and lines with no elements. */
#ifndef FY_OPS_REDUCE_CALL_H
#define FY_OPS_REDUCE_CALL_H

#include "ops/reduce/fold.h"

#include <ferry/reduce.h>

typedef struct fy_reducing {
    fy_op op;
    fy_fold fold;
    ferry_reduce_options options;
    fy_operand out;
    ferry_shape shape; /* of the inputs */
    fy_tracks tracks;
    uint64_t numbers[3];
} fy_reducing;

/* Begins the op, which the caller ends. */
ferry_status fy_reducing_begin(fy_reducing *call, ferry_queue *queue, fy_fold_kind kind,
                               ferry_array out, const ferry_reduce_options *options);

/* Adds an input, once `shape` is set. */
ferry_status fy_reducing_add(fy_reducing *call, const char *name, const fy_operand *in);

/* Checks the output's shape and reduces, once the fold's types are set. */
ferry_status fy_reducing_run(fy_reducing *call);

#endif
