/* Cuts an expression's text into names, numbers and symbols. */
#ifndef FY_OPS_EXPRESSION_TOKENS_H
#define FY_OPS_EXPRESSION_TOKENS_H

#include "ops/expression/tree.h"

typedef enum fy_term_kind {
    FY_TERM_END,
    FY_TERM_NAME,
    FY_TERM_NUMBER,
    FY_TERM_SYMBOL
} fy_term_kind;

typedef struct fy_term {
    fy_term_kind kind;
    fy_word word;
} fy_term;

/* The first token at or after `at`. It is the end once the tree has failed. */
fy_term fy_term_read(fy_tree *tree, const char *at);

static inline fy_term fy_term_after(fy_tree *tree, fy_term term) {
    return fy_term_read(tree, term.word.at + term.word.size);
}

/* literal.c: the node for a number token. */
fy_node *fy_literal_read(fy_tree *tree, fy_word word);

static inline bool fy_is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

#endif
