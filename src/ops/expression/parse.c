/* Recursive descent, which types each node as it makes it. */
#include "ops/expression/tokens.h"
#include "ops/expression/types.h"

#include <string.h>

enum { DEEPEST = 100, MOST_TEMPORARIES = 256 };

typedef struct binding {
    fy_word name;
    fy_node *node;
} binding;

typedef struct parser {
    fy_tree *tree;
    fy_term next;
    int depth;
    int temporary_count;
    binding temporaries[MOST_TEMPORARIES];
} parser;

static fy_node *expression(parser *p);

static fy_term advance(parser *p) {
    fy_term taken = p->next;
    p->next = fy_term_after(p->tree, taken);
    return taken;
}

static bool sees(const parser *p, const char *text) {
    return fy_word_is(p->next.word, text);
}

static bool accept(parser *p, const char *text) {
    if (!sees(p, text)) return false;
    advance(p);
    return true;
}

static fy_node *unexpected(parser *p, const char *wanted) {
    static const char *const hints[][2] = {
        {"**", "use pow(x, y)"},
        {"[", "a name already stands for one element, so pass a view of the array"},
        {"=", "use `==` to compare, or `;` to start another statement"},
        {"++", "nothing can be changed in place"},
        {"--", "nothing can be changed in place"},
        {"and", "use `&&`"},
        {"or", "use `||`"},
        {"if", "use `condition ? x : y`"}};
    fy_word found = p->next.word;

    if (p->next.kind == FY_TERM_END)
        return fy_mistake(p->tree, found.at, "expected %s, and the text ends", wanted);
    for (size_t i = 0; i < sizeof hints / sizeof *hints; i++) {
        if (sees(p, hints[i][0]))
            return fy_mistake(p->tree, found.at, "`%s` cannot be used here; %s", hints[i][0],
                              hints[i][1]);
    }
    return fy_mistake(p->tree, found.at, "expected %s, and found `%.*s`", wanted, found.size,
                      found.at);
}

static void close_bracket(parser *p, const char *opening) {
    if (accept(p, ")")) return;
    if (p->next.kind == FY_TERM_END || sees(p, ";"))
        fy_mistake(p->tree, opening, "this `(` is never closed");
    else unexpected(p, "an operator or `)`");
}

static bool sees_type(const parser *p) {
    return p->next.kind == FY_TERM_NAME && fy_starts_type(p->next.word);
}

static ferry_type type_name(parser *p) {
    accept(p, "const");
    bool is_unsigned = accept(p, "unsigned");
    ferry_type type = fy_scalar_named(p->next.word);

    if (is_unsigned && fy_type_family(type) != FY_SIGNED) return FERRY_U32;
    if (!type) {
        unexpected(p, "a type");
        return FERRY_I32;
    }
    advance(p);
    return is_unsigned ? fy_integer_type(FY_UNSIGNED, fy_type_bytes(type)) : type;
}

static fy_node *unknown_name(parser *p, fy_word name) {
    const fy_scope *scope = p->tree->scope;
    bool has_position = scope->has_position;
    fy_text known = {0};

    if (fy_function_named(name))
        return fy_mistake(p->tree, name.at, "`%.*s` is a function, and needs arguments", name.size,
                          name.at);
    for (int i = 0; i < scope->count; i++) {
        if (*scope->variables[i].name) fy_text_print(&known, ", %s", scope->variables[i].name);
        has_position &= strcmp(scope->variables[i].name, "i") != 0;
    }
    for (int i = 0; i < p->temporary_count; i++)
        fy_text_print(&known, ", %.*s", p->temporaries[i].name.size, p->temporaries[i].name.at);
    if (has_position) fy_text_print(&known, ", i");

    fy_node *node = fy_mistake(p->tree, name.at, "unknown name `%.*s`; %s%s", name.size, name.at,
                               known.size ? "the known ones are" : "there are no inputs",
                               known.size ? known.data + 1 : "");
    fy_text_free(&known);
    return node;
}

static fy_node *unknown_function(parser *p, fy_word name) {
    const char *twin = fy_function_like_numpys(name);

    return fy_mistake(p->tree, name.at, "unknown function `%.*s`%s%s", name.size, name.at,
                      twin ? "; use " : "", twin ? twin : "");
}

static fy_node *variable(parser *p, fy_word name) {
    for (int i = p->temporary_count - 1; i >= 0; i--) {
        fy_word bound = p->temporaries[i].name;
        if (bound.size == name.size && !memcmp(bound.at, name.at, (size_t)name.size))
            return p->temporaries[i].node;
    }
    fy_node *node = fy_input_named(p->tree, name);
    if (!node) node = fy_constant_named(p->tree, name);
    return node ? node : unknown_name(p, name);
}

/* NOLINTBEGIN(misc-no-recursion): nested() limits the depth. */

static fy_node *nested(parser *p, fy_node *(*part)(parser *)) {
    if (p->depth == DEEPEST)
        return fy_mistake(p->tree, p->next.word.at, "this is nested too deeply; the limit is %d",
                          DEEPEST);
    p->depth++;
    fy_node *node = part(p);
    p->depth--;
    return node;
}

static fy_node *call(parser *p, fy_word name) {
    const fy_rule *rule = fy_function_named(name);
    fy_conversion conversion;
    fy_node *arguments[FY_MOST_OPERANDS] = {0};
    int count = 0;

    if (!rule && !fy_conversion_named(name, &conversion)) return unknown_function(p, name);

    const char *opening = advance(p).word.at;
    for (bool more = !sees(p, ")"); more; more = accept(p, ",")) {
        fy_node *argument = nested(p, expression);
        if (count < FY_MOST_OPERANDS) arguments[count] = argument;
        count++;
    }
    close_bracket(p, opening);

    int wanted = rule ? rule->count : 1;
    if (count != wanted)
        return fy_mistake(p->tree, name.at, "`%.*s` takes %d argument%s, and got %d", name.size,
                          name.at, wanted, wanted == 1 ? "" : "s", count);
    return rule ? fy_apply(p->tree, rule, arguments, name.at)
                : fy_conversion_apply(p->tree, &conversion, arguments[0]);
}

static fy_node *operand(parser *p) {
    const char *place = p->next.word.at;

    if (p->next.kind == FY_TERM_NUMBER) return fy_literal_read(p->tree, advance(p).word);
    if (sees_type(p))
        return fy_mistake(p->tree, place, "`%.*s` is a type; a cast is written (%.*s)x",
                          p->next.word.size, place, p->next.word.size, place);
    if (p->next.kind == FY_TERM_NAME) {
        fy_word name = advance(p).word;
        return sees(p, "(") ? call(p, name) : variable(p, name);
    }

    const fy_rule *rule = fy_operator_named(p->next.word, 1);
    if (!rule && !sees(p, "(")) return unexpected(p, "a value");
    advance(p);
    if (rule) return fy_apply(p->tree, rule, (fy_node *[]){nested(p, operand)}, place);

    if (sees_type(p)) {
        ferry_type type = type_name(p);
        close_bracket(p, place);
        return fy_convert(p->tree, nested(p, operand), type, place);
    }
    fy_node *inner = nested(p, expression);
    close_bracket(p, place);
    return inner;
}

/* How tightly a binary operator binds; 0 for anything else. */
static int precedence(fy_term term) {
    static const char *const levels[][4] = {{"||"},
                                            {"&&"},
                                            {"|"},
                                            {"^"},
                                            {"&"},
                                            {"==", "!="},
                                            {"<", "<=", ">", ">="},
                                            {"<<", ">>"},
                                            {"+", "-"},
                                            {"*", "/", "%"}};

    if (term.kind != FY_TERM_SYMBOL) return 0;
    for (int level = sizeof levels / sizeof *levels; level > 0; level--) {
        for (int i = 0; i < 4 && levels[level - 1][i]; i++) {
            if (fy_word_is(term.word, levels[level - 1][i])) return level;
        }
    }
    return 0;
}

static fy_node *binary(parser *p, int above) {
    fy_node *left = operand(p);

    for (int level = precedence(p->next); level > above; level = precedence(p->next)) {
        fy_word symbol = advance(p).word;
        fy_node *pair[] = {left, binary(p, level)};
        const fy_rule *rule = fy_operator_named(symbol, 2);

        left = fy_apply(p->tree, rule, pair, symbol.at);
        if ((rule->traits & FY_RULE_COMPARES) && precedence(p->next) == level)
            return fy_mistake(p->tree, p->next.word.at,
                              "comparisons cannot be chained; write a < b && b < c");
    }
    return left;
}

static fy_node *expression(parser *p) {
    fy_node *condition = binary(p, 0);
    if (!sees(p, "?")) return condition;

    const char *place = advance(p).word.at;
    fy_node *chosen = nested(p, expression);
    if (!accept(p, ":")) return unexpected(p, "the `:` of `?`");
    fy_node *operands[] = {nested(p, expression), chosen, condition};
    return fy_apply(p->tree, fy_function_named((fy_word){"select", 6}), operands, place);
}

/* NOLINTEND(misc-no-recursion) */

static bool sees_assignment(parser *p) {
    if (p->next.kind != FY_TERM_NAME) return false;
    fy_word after = fy_term_after(p->tree, p->next).word;
    return fy_word_is(after, "=") || (sees_type(p) && !fy_word_is(after, "("));
}

static fy_node *assignment(parser *p) {
    const char *place = p->next.word.at;
    ferry_type type = sees_type(p) ? type_name(p) : 0;

    if (p->next.kind != FY_TERM_NAME || sees_type(p)) return unexpected(p, "a name");
    fy_word name = advance(p).word;
    if (!accept(p, "=")) return unexpected(p, "`=`");

    fy_node *node = expression(p);
    if (type) node = fy_convert(p->tree, node, type, place);
    if (p->temporary_count == MOST_TEMPORARIES)
        return fy_mistake(p->tree, name.at, "there are too many assignments; the limit is %d",
                          MOST_TEMPORARIES);
    p->temporaries[p->temporary_count++] = (binding){name, node};
    return node;
}

fy_node *fy_tree_parse(fy_tree *tree) {
    parser state;
    parser *p = &state;

    p->tree = tree;
    p->next = fy_term_read(tree, tree->text);
    p->depth = p->temporary_count = 0;
    for (;;) {
        const char *place = p->next.word.at;
        bool assigns = sees_assignment(p);
        fy_node *value = assigns ? assignment(p) : expression(p);

        if (sees(p, ")")) return fy_mistake(tree, p->next.word.at, "this `)` closes nothing");
        if (p->next.kind != FY_TERM_END && !sees(p, ";")) return unexpected(p, "an operator");
        while (sees(p, ";"))
            advance(p);
        if (p->next.kind == FY_TERM_END) return value;
        if (!assigns)
            return fy_mistake(tree, place,
                              "this value is never used; only the last statement may be without "
                              "`name =`");
    }
}
