/* Converts inputs to the type that an op on reals or complex numbers computes in. */
#ifndef CLI_OPS_PROMOTE_H
#define CLI_OPS_PROMOTE_H

#include "element.h"
#include "ops/task.h"

/* NumPy's result_type(), except that two integer types give f64. For one input, give its type
 * twice. For an op that does not take f16, promote the result with f32. */
ferry_type promoted_type(ferry_type a, ferry_type b);

/* Replaces a host array with a copy in C order of a real or complex `type`. One that is complex
 * must stay so. */
cli_result task_copy_as(op_task *task, ferry_type type, ferry_array *array);

/* The same, unless it has the type already. */
cli_result task_promote(op_task *task, ferry_type type, ferry_array *array);

#endif
