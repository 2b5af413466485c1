/* The language's operators, functions, inputs and constants. */
#ifndef FY_OPS_EXPRESSION_NAMES_H
#define FY_OPS_EXPRESSION_NAMES_H

#include "ops/expression/tree.h"

/* How a rule's types differ from the usual, where the operands and the value share one. */
enum {
    FY_RULE_PROMOTES = 1,    /* small integers become i32 */
    FY_RULE_TESTS = 2,       /* the value is 0 or 1 */
    FY_RULE_COMPARES = 4,    /* and any two integers will do */
    FY_RULE_SHIFTS = 8,      /* the last operand is a count, with a type of its own */
    FY_RULE_SCALES = 16,     /* the last operand is an i32 */
    FY_RULE_CHOOSES = 32,    /* the last operand is a condition */
    FY_RULE_JOINS = 64,      /* all operands are conditions */
    FY_RULE_SINGLE = 128,    /* it exists only for f32 */
    FY_RULE_GIVES_I32 = 256, /* whatever the operands are */
    FY_RULE_GIVES_UNSIGNED = 512,
    FY_RULE_PICKS = 1024, /* the value is one of the operands */
    FY_RULE_FOLDS = 2048  /* fy_known_apply() takes it */
};

/* An operator or a function. The patterns are those of fy_node. Integers are taken as reals if they
 * have no pattern, and reals are refused if they have none. */
typedef struct fy_rule {
    const char *name;
    int count;
    unsigned traits;
    const char *real;
    const char *integer;
    const char *natural; /* for unsigned integers, where it differs */
} fy_rule;

/* The conditional operator is the function `select`. NULL if there is none. */
const fy_rule *fy_operator_named(fy_word symbol, int count);
const fy_rule *fy_function_named(fy_word name);

/* What to write for a function that NumPy names differently; else NULL. */
const char *fy_function_like_numpys(fy_word name);

/* A new node, or NULL. The position counts as an input. */
fy_node *fy_input_named(fy_tree *tree, fy_word name);
fy_node *fy_constant_named(fy_tree *tree, fy_word name);

#endif
