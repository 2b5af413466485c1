#include "ops/core/inputs.h"

#include "ops/core/check.h"

ferry_status fy_inputs_declare(const fy_op *op, ferry_inputs inputs, fy_scope *scope) {
    scope->has_f64 = op->device->about.has_f64;
    scope->has_position = true;
    return fy_scope_add_inputs(scope, inputs);
}

ferry_status fy_inputs_track(fy_op *op, const fy_scope *scope, int first, ferry_shape shape,
                             const fy_operand *out, bool in_place, fy_tracks *tracks) {
    ferry_status status = FERRY_OK;

    for (const fy_variable *each = scope->variables + first;
         each < scope->variables + scope->count && !status; each++) {
        fy_operand in;
        if (!each->type) continue;

        status = fy_op_input(op, each->name, *each->value.as.array, &in);
        if (!status) status = fy_check_numbers(op, each->name, &in);
        if (!status) status = fy_track_input(tracks, each->name, &in, shape);
        if (!status) status = fy_check_apart("out", out, each->name, &in, in_place);
    }
    return status;
}

void fy_job_formula(fy_job *job, const fy_formula *formula) {
    job->has_formula = true;
    fy_text_append(&job->prologue, fy_text_string(&formula->source), formula->source.size);
}
