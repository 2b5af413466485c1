/* Gives nodes their types. */
#ifndef FY_OPS_EXPRESSION_TYPES_H
#define FY_OPS_EXPRESSION_TYPES_H

#include "ops/core/check.h"
#include "ops/expression/names.h"

/* types.c */

/* OpenCL C's name for an integer or real type; "float" for f16. */
const char *fy_scalar_name(ferry_type type);

/* The type of such a name, or 0. */
ferry_type fy_scalar_named(fy_word name);

/* Whether the name is one that starts a type. */
bool fy_starts_type(fy_word name);

static inline ferry_type fy_integer_type(fy_family family, int64_t bytes) {
    return (ferry_type)(bytes << 8 | family);
}

/* The node's type, or what a weak one comes to alone. */
ferry_type fy_own_type(const fy_tree *tree, const fy_node *node);

/* The type in which nodes meet as reals; 0 if all are weak. */
ferry_type fy_common_real(const fy_tree *tree, fy_node *const *nodes, int count);

/* The type that holds all of some integers; 0 if there is none. */
ferry_type fy_common_integer(const fy_tree *tree, fy_node *const *nodes, int count);

/* apply.c */

/* A step whose operands are all taken as one type. */
fy_node *fy_step(fy_tree *tree, const char *pattern, ferry_type type, fy_node *const *operands,
                 int count, ferry_type taken_as, const char *place);

fy_node *fy_apply(fy_tree *tree, const fy_rule *rule, fy_node *const *operands, const char *place);

/* Whether the node is not zero. */
fy_node *fy_truth(fy_tree *tree, fy_node *node);

/* convert.c */

fy_node *fy_convert(fy_tree *tree, fy_node *node, ferry_type type, const char *place);

/* What a name such as convert_int_sat or as_float asks for. */
typedef struct fy_conversion {
    fy_word name;
    ferry_type type;
    bool keeps_bits;
    bool saturates;
    const char *rounding; /* the pattern that rounds a real to a whole one that way, or NULL */
} fy_conversion;

bool fy_conversion_named(fy_word name, fy_conversion *conversion);
fy_node *fy_conversion_apply(fy_tree *tree, const fy_conversion *conversion, fy_node *node);

#endif
