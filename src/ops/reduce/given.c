/* ferry_reduce: a fold that is made of a user's expressions. */
#include "ops/core/check.h"
#include "ops/reduce/call.h"

static ferry_status write_formula(fy_formula *formula, const char *function, const char *field,
                                  const char *text, const fy_scope *scope, ferry_type type) {
    return fy_within(text ? fy_formula_write(formula, function, text, scope, type)
                          : fy_invalid("it is NULL"),
                     field);
}

static ferry_status reduce_given(fy_reducing *call, ferry_reduction reduction, ferry_inputs inputs,
                                 fy_formula *formulas) {
    ferry_type type = fy_computed_as(call->out.array.type);
    fy_scope pair = {{{.name = "a", .type = type}, {.name = "b", .type = type}},
                     2,
                     false,
                     call->op.device->about.has_f64};
    fy_scope scope = {0};

    ferry_status status = fy_check_numbers(&call->op, "out", &call->out);
    if (!status) status = fy_inputs_declare(&call->op, inputs, &scope);
    if (!status) status = fy_scope_shape(&scope, &call->shape);
    if (!status)
        status =
            fy_inputs_track(&call->op, &scope, 0, call->shape, &call->out, false, &call->tracks);
    if (!status && !call->tracks.inputs) status = fy_invalid("there is no array among the inputs");
    if (!status)
        status = write_formula(&formulas[0], "evaluate", "`map`", reduction.map, &scope, type);
    if (!status)
        status = write_formula(&formulas[1], "given_combine", "`combine`", reduction.combine, &pair,
                               type);
    pair.count = 0;
    if (!status)
        status = write_formula(&formulas[2], "given_identity", "`identity`", reduction.identity,
                               &pair, type);
    if (status) return status;

    call->fold.value = call->fold.total = type;
    call->fold.numbers = formulas[0].numbers;
    call->fold.number_count = formulas[0].number_count;
    call->fold.map = &formulas[0];
    call->fold.combine = &formulas[1];
    call->fold.identity = &formulas[2];
    return fy_reducing_run(call);
}

ferry_status ferry_reduce(ferry_queue *queue, ferry_array out, ferry_reduction reduction,
                          ferry_inputs inputs, const ferry_reduce_options *options) {
    FY_TRACE_CALL();
    fy_formula formulas[3] = {0};
    fy_reducing call;

    ferry_status status = fy_reducing_begin(&call, queue, FY_FOLD_GIVEN, out, options);
    if (!status) status = reduce_given(&call, reduction, inputs, formulas);
    for (size_t i = 0; i < FY_LENGTH(formulas); i++)
        fy_text_free(&formulas[i].source);
    return fy_op_end(&call.op, status, __func__);
}
