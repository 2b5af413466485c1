#include "ops/expression/types.h"

#include <ferry/map.h>

static ferry_status check_device(const fy_scope *scope, ferry_type result) {
    if (scope->has_f64) return FERRY_OK;
    for (int i = 0; i < scope->count; i++) {
        if (scope->variables[i].type == FERRY_F64)
            return fy_fail(FERRY_ERROR_UNSUPPORTED, "`%s` is f64, which the device lacks",
                           *scope->variables[i].name ? scope->variables[i].name : "in");
    }
    if (result != FERRY_F64) return FERRY_OK;
    return fy_fail(FERRY_ERROR_UNSUPPORTED, "the result is f64, which the device lacks");
}

static ferry_status translate(fy_tree *tree, fy_formula *formula, const char *function,
                              ferry_type result) {
    fy_node *value = fy_tree_parse(tree);
    if (tree->status) return tree->status;

    formula->type = fy_own_type(tree, value);
    value = result ? fy_convert(tree, value, result, value->place) : fy_truth(tree, value);
    if (!tree->status)
        fy_tree_write(tree, value, result ? value->type : FERRY_I32, function, formula);
    if (!tree->status && formula->source.failed) return fy_no_host_memory();
    return tree->status;
}

ferry_status fy_formula_write(fy_formula *formula, const char *function, const char *text,
                              const fy_scope *scope, ferry_type result) {
    fy_tree tree;

    if (!text) return fy_invalid("the expression is NULL");
    if (result && !fy_is_integer(result) && !fy_is_real(result))
        return fy_invalid("an expression gives integers or reals, not %s",
                          fy_type_phrase(result).text);

    ferry_status status = check_device(scope, result);
    if (!status) status = fy_tree_begin(&tree, text, scope, result);
    if (status) return status;

    status = translate(&tree, formula, function, result);
    fy_tree_end(&tree);
    return status;
}

ferry_status ferry_expression_describe(const char *expression, ferry_inputs inputs,
                                       ferry_type *type, ferry_shape *shape) {
    fy_scope scope = {.has_position = true, .has_f64 = true};
    fy_formula formula = {0};
    ferry_shape common;

    ferry_status status = fy_scope_add_inputs(&scope, inputs);
    if (!status) status = fy_formula_write(&formula, "described", expression, &scope, 0);
    if (!status) status = fy_scope_shape(&scope, &common);
    if (!status && type) *type = formula.type;
    if (!status && shape) *shape = common;
    fy_text_free(&formula.source);
    return fy_within(status, __func__);
}
