/* One call of an op: the arrays that it holds, its scratch memory, and how it ends.
 *
 *     fy_op op;
 *     ferry_status status = fy_op_begin(&op, queue);
 *     if (!status) status = the_work(&op, ...);
 *     return fy_op_end(&op, status, __func__);
 *
 * The op owns every operand that these functions give, so the work has nothing to close. */
#ifndef FY_OPS_OP_H
#define FY_OPS_OP_H

#include "base/checked.h"
#include "base/trace.h"
#include "memory/operand.h"

#include <ferry/op.h>

enum { FY_MOST_HELD = 96 };

typedef struct fy_op {
    ferry_queue *queue;
    const fy_device *device;
    fy_point start;
    bool names_host;
    int held_count;
    fy_block *held[FY_MOST_HELD];
} fy_op;

ferry_status fy_op_begin(fy_op *op, ferry_queue *queue);

/* Lets go of everything, waits if the call named ordinary host memory, and puts `function` before
 * the message of a failure. */
ferry_status fy_op_end(fy_op *op, ferry_status status, const char *function);

/* Checks and holds an argument. `name` is what messages call it. */
ferry_status fy_op_input(fy_op *op, const char *name, ferry_array array, fy_operand *operand);
ferry_status fy_op_output(fy_op *op, const char *name, ferry_array array, fy_operand *operand);

/* The memory to plan pieces and scratch by: what is left, but no more than one buffer can have. */
ferry_status fy_op_room(const fy_op *op, int64_t *bytes);

/* A contiguous device array with unspecified contents. */
ferry_status fy_op_scratch(fy_op *op, ferry_type type, ferry_shape shape, fy_operand *operand);

/* Queues the zeroing of a contiguous device array that kernels may write. */
ferry_status fy_op_zero(fy_op *op, const fy_operand *operand);

/* Takes over an open operand. On failure it is closed. */
ferry_status fy_op_keep(fy_op *op, fy_operand *operand);

/* Lets go of what was taken since `held_count` was `mark`. Work that is queued keeps its memory. */
void fy_op_rewind(fy_op *op, int mark);

#endif
