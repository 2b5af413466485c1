/* An expression as typed nodes. Operands come before the nodes that use them, and a temporary is a
 * node with several users. */
#ifndef FY_OPS_EXPRESSION_TREE_H
#define FY_OPS_EXPRESSION_TREE_H

#include "memory/type.h"
#include "ops/expression/expression.h"

enum { FY_MOST_OPERANDS = 3, FY_LONGEST_EXPRESSION = 16384 };

/* What a weak node can be written as. */
enum { FY_AS_INTEGER, FY_AS_F32, FY_AS_F64, FY_FORMS };

/* A run of the user's text. */
typedef struct fy_word {
    const char *at;
    int size;
} fy_word;

/* A number that the host knows: a real, or an integer from -2^63 to 2^64 - 1. */
typedef struct fy_known {
    bool is_real;
    bool negative;
    uint64_t magnitude;
    double real;
} fy_known;

typedef enum fy_node_kind {
    FY_NODE_NUMBER,
    FY_NODE_ARRAY,
    FY_NODE_POSITION,
    FY_NODE_STEP
} fy_node_kind;

/* A weak node has no type, and takes one from each of its users. It is a number, or a step that
 * makes a real out of weak operands. */
typedef struct fy_node {
    fy_node_kind kind;
    ferry_type type;
    const char *place;
    bool is_small;       /* an integer made of nothing wider than 16 bits, which goes with f32 */
    bool never_negative; /* an integer that goes with unsigned ones */
    bool is_truth;       /* 0 or 1 */

    fy_known known; /* of a number */
    bool varies;    /* the number depends on an input, so the source may not */
    int input;      /* 1 + which of the scope's variables it is, or 0 */

    /* A step's OpenCL C, of the operands `a`, `b` and `c`. $T is the type of `a`, $U its unsigned
     * twin, and $W its width. $R is the step's type, $L and $H its lowest and highest values, and
     * $E the real that is one above the highest. $F is `function` with the operands. */
    const char *pattern;
    fy_word function;
    int count;
    struct fy_node *operands[FY_MOST_OPERANDS];
    ferry_type taken_as[FY_MOST_OPERANDS]; /* 0: as whatever this weak node is */

    /* The writer's notes. */
    bool needed[FY_FORMS];
    int word[FY_FORMS]; /* 1 + the index in `numbers` */
} fy_node;

/* The first failure sticks. After it every function still gives a node, which means nothing. */
typedef struct fy_tree {
    const char *text;
    const fy_scope *scope;
    ferry_status status;
    ferry_type small_real; /* what a small integer makes with a weak real */
    ferry_type wide_real;  /* what any other makes with a real, and what weak reals come to alone */
    fy_node *nodes;
    int count;
    int capacity;
} fy_tree;

/* tree.c */

ferry_status fy_tree_begin(fy_tree *tree, const char *text, const fy_scope *scope,
                           ferry_type result);
void fy_tree_end(fy_tree *tree);

fy_node *fy_tree_add(fy_tree *tree, fy_node_kind kind, ferry_type type, const char *place);
fy_node *fy_tree_number(fy_tree *tree, fy_known known, ferry_type type, const char *place);

/* Sets the status, and a message that ends with the user's line and a caret under `place`. */
fy_node *fy_tree_fail(fy_tree *tree, ferry_status status, const char *place, const char *format,
                      ...) FY_PRINTF(4);

#define fy_mistake(tree, ...) fy_tree_fail(tree, FERRY_ERROR_INVALID, __VA_ARGS__)

/* parse.c: the node that is the text's value. */
fy_node *fy_tree_parse(fy_tree *tree);

/* write.c: the function that returns `value`, which is not weak. */
void fy_tree_write(fy_tree *tree, fy_node *value, ferry_type returned, const char *function,
                   fy_formula *formula);

static inline bool fy_word_is(fy_word word, const char *text) {
    int same = 0;
    while (same < word.size && word.at[same] == text[same])
        same++;
    return same == word.size && !text[same];
}

static inline bool fy_node_is_weak_number(const fy_node *node) {
    return node->kind == FY_NODE_NUMBER && !node->type;
}

static inline bool fy_node_is_real(const fy_node *node) {
    if (node->type) return fy_type_family(node->type) == FY_FLOAT;
    return node->kind == FY_NODE_STEP || node->known.is_real;
}

#endif
