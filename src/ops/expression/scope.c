#include "ops/expression/known.h"
#include "ops/expression/tokens.h"
#include "ops/expression/types.h"
#include "program/argument.h"

#include <string.h>

/* Takes the next name from a list, without the space around it. */
static fy_word next_name(const char **list) {
    const char *start = *list;
    const char *end = start + strcspn(start, ",");

    *list = end + (*end == ',');
    while (start < end && fy_is_space(*start))
        start++;
    while (end > start && fy_is_space(end[-1]))
        end--;
    return (fy_word){start, end - start > 1000 ? 1000 : (int)(end - start)};
}

static size_t count_names(const char *list) {
    size_t commas = 0;
    bool is_blank = true;

    for (; *list; list++) {
        commas += *list == ',';
        is_blank &= fy_is_space(*list);
    }
    return is_blank ? 0 : commas + 1;
}

static ferry_status check_name(const fy_scope *scope, fy_word name) {
    bool is_valid = name.size && !fy_is_digit(name.at[0]);

    for (int i = 0; i < name.size; i++)
        is_valid &= fy_is_word(name.at[i]);
    if (!is_valid)
        return fy_invalid("`%.*s` cannot name an input: a name has letters, digits and `_`, and "
                          "starts with no digit",
                          name.size, name.at);
    if (name.size >= FY_NAME_ROOM)
        return fy_invalid("the name `%.*s` is too long; the limit is %d characters", name.size,
                          name.at, FY_NAME_ROOM - 1);
    if (fy_starts_type(name))
        return fy_invalid("`%.*s` cannot name an input, as it names a type", name.size, name.at);
    for (int i = 0; i < scope->count; i++) {
        if (fy_word_is(name, scope->variables[i].name))
            return fy_invalid("two inputs are named `%.*s`", name.size, name.at);
    }
    return FERRY_OK;
}

static ferry_status take_value(fy_variable *variable, const ferry_arg *value) {
    fy_extent extent;

    ferry_status status = fy_arg_check(value);
    if (!status && value->kind == FY_ARG_ARRAY)
        status = fy_array_validate(value->as.array, &extent);
    if (status) return status;

    variable->value = fy_arg_unwrap_scalar(*value);
    variable->type = value->kind == FY_ARG_ARRAY ? value->as.array->type : 0;
    if (fy_arg_is_number(&variable->value) || fy_is_integer(variable->type) ||
        fy_is_real(variable->type))
        return FERRY_OK;
    return fy_invalid("it is %s, and must be a number or an array of integers or reals",
                      fy_arg_phrase(value).text);
}

ferry_status fy_scope_add_inputs(fy_scope *scope, ferry_inputs inputs) {
    const char *names = inputs.names ? inputs.names : "";
    size_t name_count = count_names(names);
    size_t room = FERRY_MAX_INPUTS - (size_t)(scope->count ? scope->count - 1 : 0);

    if (inputs.count > room)
        return fy_invalid("there are %zu inputs, and the limit is %zu", inputs.count, room);
    if (name_count != inputs.count)
        return fy_invalid("the inputs have %zu name%s (\"%s\") and %zu value%s", name_count,
                          name_count == 1 ? "" : "s", names, inputs.count,
                          inputs.count == 1 ? "" : "s");
    if (inputs.count && !inputs.values) return fy_invalid("`inputs.values` is NULL");

    for (size_t i = 0; i < inputs.count; i++) {
        fy_variable *variable = &scope->variables[scope->count];
        fy_word name = next_name(&names);

        ferry_status status = check_name(scope, name);
        if (status) return status;
        memcpy(variable->name, name.at, (size_t)name.size);
        variable->name[name.size] = '\0';

        status = take_value(variable, &inputs.values[i]);
        if (status) return fy_within(status, fy_phrase_of("`%s`", variable->name).text);
        scope->count++;
    }
    return FERRY_OK;
}

static ferry_status refuse_shapes(const fy_variable *a, const fy_variable *b) {
    return fy_invalid("`%s` is %s and `%s` is %s, which cannot be broadcast together", a->name,
                      fy_array_phrase(a->value.as.array).text, b->name,
                      fy_array_phrase(b->value.as.array).text);
}

ferry_status fy_scope_shape(const fy_scope *scope, ferry_shape *shape) {
    /* By axis from the last, the variable that made it other than 1 long. */
    const fy_variable *owners[FERRY_MAX_DIMS] = {0};
    int64_t lengths[FERRY_MAX_DIMS];
    int ndim = 0;

    for (int i = 0; i < scope->count; i++) {
        const fy_variable *variable = &scope->variables[i];
        if (variable->value.kind != FY_ARG_ARRAY) continue;

        const ferry_array *array = variable->value.as.array;
        if (array->ndim > ndim) ndim = array->ndim;
        for (int back = 0; back < array->ndim; back++) {
            int64_t length = array->shape[array->ndim - 1 - back];
            if (length == 1) continue;
            if (owners[back] && lengths[back] != length)
                return refuse_shapes(owners[back], variable);
            owners[back] = variable;
            lengths[back] = length;
        }
    }

    *shape = (ferry_shape){.ndim = ndim};
    for (int back = 0; back < ndim; back++)
        shape->lengths[ndim - 1 - back] = owners[back] ? lengths[back] : 1;
    return FERRY_OK;
}

fy_node *fy_input_named(fy_tree *tree, fy_word name) {
    const fy_scope *scope = tree->scope;

    for (int i = 0; i < scope->count; i++) {
        const fy_variable *variable = &scope->variables[i];
        if (!fy_word_is(name, variable->name)) continue;

        ferry_type type = variable->type == FERRY_F16 ? FERRY_F32 : variable->type;
        fy_node *node = type ? fy_tree_add(tree, FY_NODE_ARRAY, type, name.at)
                             : fy_tree_number(tree, fy_known_of(&variable->value), 0, name.at);
        node->varies = true;
        node->input = i + 1;
        return node;
    }
    if (!scope->has_position || !fy_word_is(name, "i")) return NULL;

    fy_node *position = fy_tree_add(tree, FY_NODE_POSITION, FERRY_I64, name.at);
    position->never_negative = true;
    return position;
}
