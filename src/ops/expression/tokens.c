#include "ops/expression/tokens.h"

#include <string.h>

static const char *skip_space(fy_tree *tree, const char *at) {
    for (;;) {
        if (fy_is_space(*at)) {
            at++;
        } else if (at[0] == '/' && at[1] == '/') {
            at += strcspn(at, "\n");
        } else if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            if (!end) {
                fy_mistake(tree, at, "this comment is never closed");
                return at;
            }
            at = end + 2;
        } else {
            return at;
        }
    }
}

/* Python's `x // 2` would pass for a comment, and silently be `x`. */
static bool is_floor_division(const fy_tree *tree, const char *at) {
    if (at == tree->text || !(fy_is_word(at[-1]) || at[-1] == ')' || at[-1] == '.')) return false;
    return !strncmp(at + strspn(at, " \t"), "//", 2);
}

static int number_size(const char *at) {
    bool is_hex = at[0] == '0' && (at[1] | 32) == 'x';
    int size = 1;

    while (fy_is_word(at[size]) || at[size] == '.' ||
           ((at[size] == '+' || at[size] == '-') && (at[size - 1] | 32) == (is_hex ? 'p' : 'e')))
        size++;
    return size;
}

static int symbol_size(const char *at) {
    if (at[1] == at[0] && strchr("<>&|*=+-", at[0])) return 2;
    return at[1] == '=' && strchr("<>!+-*/%&|^", at[0]) ? 2 : 1;
}

fy_term fy_term_read(fy_tree *tree, const char *at) {
    if (is_floor_division(tree, at))
        fy_mistake(tree, at + strspn(at, " \t"),
                   "`//` does not divide; use `/` or floor(x / y), or /* */ for a comment here");
    const char *start = skip_space(tree, at);
    unsigned char first = (unsigned char)*start;

    if (first > 127)
        fy_mistake(tree, start, "the byte 0x%02x is not ASCII; type this character again", first);
    else if (first && (first < ' ' || first == 127))
        fy_mistake(tree, start, "the byte 0x%02x is a control character", first);
    if (tree->status || !first) return (fy_term){FY_TERM_END, {tree->status ? start : at, 0}};

    if (fy_is_digit(start[0]) || (start[0] == '.' && fy_is_digit(start[1])))
        return (fy_term){FY_TERM_NUMBER, {start, number_size(start)}};
    if (!fy_is_word(*start)) return (fy_term){FY_TERM_SYMBOL, {start, symbol_size(start)}};

    int size = 1;
    while (fy_is_word(start[size]))
        size++;
    return (fy_term){FY_TERM_NAME, {start, size}};
}
