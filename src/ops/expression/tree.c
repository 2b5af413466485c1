#include "ops/expression/tree.h"

#include "ops/expression/types.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* No character of the text makes more nodes than this. */
enum { NODES_PER_CHARACTER = 4, SPARE_NODES = 8 };

/* How much of a long line is shown on either side of the caret. */
enum { SHOWN = 60 };

static bool has_f64_array(const fy_scope *scope) {
    for (int i = 0; i < scope->count; i++) {
        if (scope->variables[i].type == FERRY_F64) return true;
    }
    return false;
}

/* Whether an array has integers that f32 would round. */
static bool has_wide_integers(const fy_scope *scope) {
    for (int i = 0; i < scope->count; i++) {
        ferry_type type = scope->variables[i].type;
        if (fy_is_integer(type) && fy_type_bytes(type) > 2) return true;
    }
    return false;
}

ferry_status fy_tree_begin(fy_tree *tree, const char *text, const fy_scope *scope,
                           ferry_type result) {
    size_t size = strlen(text);
    bool is_double = result == FERRY_F64 || has_f64_array(scope);
    bool is_single = !is_double && fy_type_family(result) == FY_FLOAT &&
                     !(scope->has_f64 && has_wide_integers(scope));

    *tree = (fy_tree){.text = text,
                      .scope = scope,
                      .small_real = is_double ? FERRY_F64 : FERRY_F32,
                      .wide_real = is_single ? FERRY_F32 : FERRY_F64};
    if (size > FY_LONGEST_EXPRESSION)
        return fy_invalid("the expression has %zu bytes, and the limit is %d", size,
                          FY_LONGEST_EXPRESSION);

    tree->capacity = NODES_PER_CHARACTER * (int)size + SPARE_NODES;
    tree->nodes = malloc((size_t)tree->capacity * sizeof *tree->nodes);
    if (!tree->nodes) return fy_no_host_memory();

    /* The node that failures give. */
    fy_tree_add(tree, FY_NODE_POSITION, FERRY_I64, text);
    return FERRY_OK;
}

void fy_tree_end(fy_tree *tree) {
    free(tree->nodes);
}

fy_node *fy_tree_add(fy_tree *tree, fy_node_kind kind, ferry_type type, const char *place) {
    if (tree->count == tree->capacity) return fy_mistake(tree, place, "there are too many steps");

    fy_node *node = &tree->nodes[tree->count++];
    *node = (fy_node){.kind = kind,
                      .type = type,
                      .place = place,
                      .is_small = fy_is_integer(type) && fy_type_bytes(type) <= 2,
                      .never_negative = fy_type_family(type) == FY_UNSIGNED};
    return node;
}

fy_node *fy_tree_number(fy_tree *tree, fy_known known, ferry_type type, const char *place) {
    fy_node *node = fy_tree_add(tree, FY_NODE_NUMBER, type, place);

    node->known = known;
    if (!type) {
        node->is_small = true;
        node->never_negative = !known.negative;
    }
    return node;
}

static bool continues_character(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

static int characters(const char *from, const char *to) {
    int count = 0;
    for (; from < to; from++)
        count += !continues_character(*from);
    return count;
}

static fy_phrase where(const char *text, const char *line, const char *place) {
    int number = 1;
    int column = characters(line, place) + 1;

    for (const char *at = text; at < line; at++)
        number += *at == '\n';
    if (!strchr(text, '\n')) return fy_phrase_of("column %d", column);
    return fy_phrase_of("line %d, column %d", number, column);
}

static void show(const char *cause, const char *text, const char *place) {
    const char *line = place;
    while (line > text && line[-1] != '\n')
        line--;
    const char *end = place + strcspn(place, "\r\n");

    const char *from = place - line > SHOWN ? place - SHOWN : line;
    const char *to = end - place > SHOWN ? place + SHOWN : end;
    while (from < place && continues_character(*from))
        from++;
    while (to > place && continues_character(*to))
        to--;

    fy_phrase shown = fy_phrase_of("%s%.*s%s", from > line ? "..." : "", (int)(to - from), from,
                                   to < end ? "..." : "");
    for (char *at = shown.text; *at; at++) {
        if ((unsigned char)*at < ' ') *at = ' ';
    }
    fy_set_message("%s\n    %s\n    %*s^ %s", cause, shown.text,
                   characters(from, place) + (from > line ? 3 : 0), "",
                   where(text, line, place).text);
}

fy_node *fy_tree_fail(fy_tree *tree, ferry_status status, const char *place, const char *format,
                      ...) {
    char cause[2048];
    va_list arguments;

    if (tree->status) return tree->nodes;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    show(cause, tree->text, place);
    tree->status = status;
    return tree->nodes;
}
