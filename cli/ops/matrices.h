/* What the commands of linear algebra share. */
#ifndef CLI_OPS_MATRICES_H
#define CLI_OPS_MATRICES_H

#include "ops/task.h"

/* Reads an operand with at least `axes` axes, and swaps its last two if the option is given. A
 * table of one column does for a vector or a matrix. */
cli_result matrices_read(op_task *task, int index, int axes, op_option transposes,
                         ferry_array *array);

/* Replaces the type that the inputs call for with that of --type, if it is given. */
cli_result matrices_choose_type(const op_task *task, const char *choices, ferry_type *type);

/* The batch that two operands broadcast to, where `b` has `b_axes` beside its own. Lengths that do
 * not match are left for the library to report. */
ferry_shape matrices_batch(ferry_array a, ferry_array b, int b_axes);

#endif
