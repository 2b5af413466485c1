/* Writes a tree as OpenCL C. Each step that the value depends on becomes
 *
 *     float t7; { float a = t5; float b = v1; t7 = (a + b); }
 *
 * so a pattern may use an operand twice, and the compiler finds no constant to warn about. A weak
 * step is written once for each real type that it is taken as. */
#include "ops/expression/known.h"
#include "ops/expression/types.h"
#include "program/argument.h"

#include <string.h>

typedef struct writer {
    fy_tree *tree;
    fy_formula *formula;
    int input_words[FERRY_MAX_INPUTS + 1][FY_FORMS]; /* as fy_node's `word` */
} writer;

static void put(writer *w, const char *text) {
    fy_text_append(&w->formula->source, text, strlen(text));
}

static void put_digits(writer *w, uint64_t value, unsigned base) {
    char digits[20];
    size_t start = sizeof digits;

    do {
        digits[--start] = "0123456789abcdef"[value % base];
        value /= base;
    } while (value);
    fy_text_append(&w->formula->source, digits + start, sizeof digits - start);
}

static void put_numbered(writer *w, const char *prefix, int64_t number) {
    put(w, prefix);
    put_digits(w, (uint64_t)number, 10);
}

static void put_bits(writer *w, uint64_t bits) {
    put(w, "0x");
    put_digits(w, bits, 16);
    put(w, "ul");
}

static void put_cast(writer *w, ferry_type type) {
    put(w, "(");
    put(w, fy_scalar_name(type));
    put(w, ")");
}

static int form_of(ferry_type type) {
    if (!fy_is_real(type)) return FY_AS_INTEGER;
    return type == FERRY_F64 ? FY_AS_F64 : FY_AS_F32;
}

static void check_type(writer *w, const fy_node *node, ferry_type type) {
    if (type != FERRY_F64 || w->tree->scope->has_f64) return;
    fy_tree_fail(w->tree, FERRY_ERROR_UNSUPPORTED, node->place,
                 "this needs f64, which the device lacks; cast the operands, as (float)x, to "
                 "compute in f32");
}

static uint64_t bits_of(writer *w, const fy_node *number, ferry_type type) {
    ferry_arg argument = fy_known_argument(number->known);
    uint64_t bits = fy_known_bits(number->known);
    uint32_t single = 0;

    if (type == FERRY_F64) fy_number_convert(&argument, type, &bits);
    if (type != FERRY_F32) return bits;
    if (fy_number_convert(&argument, type, &single))
        fy_mistake(w->tree, number->place,
                   "%s is out of range for f32; cast it, as (double)x, to compute in f64",
                   fy_arg_phrase(&argument).text);
    return single;
}

static void put_word(writer *w, fy_node *number, ferry_type type) {
    fy_formula *formula = w->formula;
    int *words = number->input ? w->input_words[number->input - 1] : number->word;
    int *word = &words[form_of(type)];

    if (!*word && formula->number_count == FY_MOST_NUMBERS) {
        fy_mistake(w->tree, number->place,
                   "too many different numbers are made of the inputs; the limit is %d",
                   FY_MOST_NUMBERS);
        return;
    }
    if (!*word) {
        formula->numbers[formula->number_count++] = bits_of(w, number, type);
        *word = formula->number_count;
    }
    put_numbered(w, "numbers[", *word - 1);
    put(w, "]");
}

static void put_number(writer *w, fy_node *number, ferry_type type) {
    if (type == FERRY_F32) put(w, "as_float((uint)");
    else if (type == FERRY_F64) put(w, "as_double(");
    else put_cast(w, type);

    if (number->varies) put_word(w, number, type);
    else put_bits(w, bits_of(w, number, type));
    if (fy_is_real(type)) put(w, ")");
}

static void put_step_name(writer *w, const fy_node *step, ferry_type type) {
    put_numbered(w, !step->type && type == FERRY_F64 ? "wide" : "t", step - w->tree->nodes);
}

static int arrays_before(const fy_scope *scope, int input) {
    int count = 0;
    for (int i = 0; i < input; i++)
        count += scope->variables[i].type != 0;
    return count;
}

static void put_value(writer *w, fy_node *node, ferry_type taken_as) {
    ferry_type type = node->type ? node->type : taken_as;

    check_type(w, node, node->type);
    if (type != taken_as) put_cast(w, taken_as);
    switch (node->kind) {
    case FY_NODE_NUMBER: put_number(w, node, type); break;
    case FY_NODE_STEP: put_step_name(w, node, type); break;
    case FY_NODE_ARRAY: put_numbered(w, "v", arrays_before(w->tree->scope, node->input - 1)); break;
    case FY_NODE_POSITION:
        put(w, "position");
        w->formula->uses_position = true;
        break;
    }
}

static void put_field(writer *w, char field, const fy_node *step, ferry_type first) {
    static const char *const arguments[] = {"()", "(a)", "(a, b)", "(a, b, c)"};
    ferry_type type = step->type;

    switch (field) {
    case 'T': put(w, fy_scalar_name(first)); break;
    case 'U': put(w, fy_scalar_name(fy_integer_type(FY_UNSIGNED, fy_type_bytes(first)))); break;
    case 'W': put_numbered(w, "", 8 * fy_type_bytes(first)); break;
    case 'R': put(w, fy_scalar_name(type)); break;
    case 'E':
        put_numbered(w, "0x1p", 8 * fy_type_bytes(type) - (fy_type_family(type) == FY_SIGNED));
        put(w, "f");
        break;
    case 'F':
        fy_text_append(&w->formula->source, step->function.at, (size_t)step->function.size);
        put(w, arguments[step->count]);
        break;
    default:
        put_cast(w, type);
        put_bits(w, fy_known_bits(field == 'L' ? fy_known_lowest(type) : fy_known_highest(type)));
    }
}

static void put_pattern(writer *w, const fy_node *step, ferry_type first) {
    const char *at = step->pattern;

    for (const char *field = strchr(at, '$'); field; field = strchr(at, '$')) {
        fy_text_append(&w->formula->source, at, (size_t)(field - at));
        put_field(w, field[1], step, first);
        at = field + 2;
    }
    put(w, at);
}

static ferry_type operand_type(const fy_node *step, int operand, ferry_type type) {
    return step->taken_as[operand] ? step->taken_as[operand] : type;
}

static void put_step(writer *w, const fy_node *step, ferry_type type) {
    static const char *const names[] = {" a = ", " b = ", " c = "};

    check_type(w, step, type);
    put(w, fy_scalar_name(type));
    put(w, " ");
    put_step_name(w, step, type);
    put(w, "; { ");
    for (int i = 0; i < step->count && i < FY_MOST_OPERANDS; i++) {
        check_type(w, step, operand_type(step, i, type));
        put(w, fy_scalar_name(operand_type(step, i, type)));
        put(w, names[i]);
        put_value(w, step->operands[i], operand_type(step, i, type));
        put(w, "; ");
    }
    put_step_name(w, step, type);
    put(w, " = (");
    put_pattern(w, step, operand_type(step, 0, type));
    put(w, "); }\n");
}

static ferry_type type_in_form(const fy_node *node, int form) {
    if (node->type) return node->type;
    return form == FY_AS_F64 ? FERRY_F64 : FERRY_F32;
}

static void need(fy_node *node, ferry_type taken_as) {
    if (node->kind == FY_NODE_STEP)
        node->needed[form_of(node->type ? node->type : taken_as)] = true;
}

static void mark_needs(fy_tree *tree, fy_node *value) {
    need(value, value->type);
    for (fy_node *node = value; node > tree->nodes; node--) {
        for (int form = 0; form < FY_FORMS; form++) {
            for (int i = 0; node->needed[form] && i < node->count; i++)
                need(node->operands[i], operand_type(node, i, type_in_form(node, form)));
        }
    }
}

static void put_head(writer *w, ferry_type returned, const char *function) {
    const fy_scope *scope = w->tree->scope;

    put(w, "INLINE ");
    put(w, fy_scalar_name(returned));
    put(w, " ");
    put(w, function);
    put(w, "(const ulong *numbers, long position");
    for (int i = 0, arrays = 0; i < scope->count; i++) {
        if (!scope->variables[i].type) continue;
        put(w, ", ");
        put(w, fy_scalar_name(scope->variables[i].type));
        put_numbered(w, " v", arrays++);
    }
    put(w, ") {\n#pragma OPENCL FP_CONTRACT OFF\n");
}

void fy_tree_write(fy_tree *tree, fy_node *value, ferry_type returned, const char *function,
                   fy_formula *formula) {
    writer w = {.tree = tree, .formula = formula};

    mark_needs(tree, value);
    put_head(&w, returned, function);
    for (const fy_node *node = tree->nodes; node <= value; node++) {
        for (int form = 0; form < FY_FORMS; form++) {
            if (node->needed[form]) put_step(&w, node, type_in_form(node, form));
        }
    }
    put(&w, "return ");
    put_value(&w, value, returned);
    put(&w, ";\n}\n");
}
