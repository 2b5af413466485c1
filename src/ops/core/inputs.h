/* The arrays and numbers of a user's expression, as an op holds them. */
#ifndef FY_OPS_INPUTS_H
#define FY_OPS_INPUTS_H

#include "ops/core/walk.h"
#include "ops/expression/expression.h"

/* Adds the inputs to the scope, for the op's device. */
ferry_status fy_inputs_declare(const fy_op *op, ferry_inputs inputs, fy_scope *scope);

/* Holds the scope's arrays, from variable `first` on, and adds them as inputs of the given shape.
 * None may overlap `out`, unless `in_place` and it is the very same view. */
ferry_status fy_inputs_track(fy_op *op, const fy_scope *scope, int first, ferry_shape shape,
                             const fy_operand *out, bool in_place, fy_tracks *tracks);

/* Appends a formula to the prologue. */
void fy_job_formula(fy_job *job, const fy_formula *formula);

#endif
