#include "ops/expression/types.h"

#include "ops/expression/known.h"

static const struct {
    const char *name;
    ferry_type type;
} scalars[] = {{"float", FERRY_F32}, {"double", FERRY_F64}, {"int", FERRY_I32}, {"uint", FERRY_U32},
               {"long", FERRY_I64},  {"ulong", FERRY_U64},  {"char", FERRY_I8}, {"uchar", FERRY_U8},
               {"short", FERRY_I16}, {"ushort", FERRY_U16}};

const char *fy_scalar_name(ferry_type type) {
    for (size_t i = 0; i < sizeof scalars / sizeof *scalars; i++) {
        if (scalars[i].type == type) return scalars[i].name;
    }
    return "float";
}

ferry_type fy_scalar_named(fy_word name) {
    for (size_t i = 0; i < sizeof scalars / sizeof *scalars; i++) {
        if (fy_word_is(name, scalars[i].name)) return scalars[i].type;
    }
    return 0;
}

bool fy_starts_type(fy_word name) {
    return fy_scalar_named(name) || fy_word_is(name, "unsigned") || fy_word_is(name, "const");
}

ferry_type fy_own_type(const fy_tree *tree, const fy_node *node) {
    if (node->type) return node->type;
    if (fy_node_is_real(node)) return tree->wide_real;
    if (fy_known_fits(node->known, FERRY_I32)) return FERRY_I32;
    return fy_known_fits(node->known, FERRY_I64) ? FERRY_I64 : FERRY_U64;
}

ferry_type fy_common_real(const fy_tree *tree, fy_node *const *nodes, int count) {
    ferry_type type = 0;
    bool has_small = false;

    for (int i = 0; i < count; i++) {
        ferry_type asked = nodes[i]->type;
        if (fy_is_integer(asked)) {
            has_small |= nodes[i]->is_small;
            asked = nodes[i]->is_small ? 0 : tree->wide_real;
        }
        if (fy_type_bytes(asked) > fy_type_bytes(type)) type = asked;
    }
    return !type && has_small ? tree->small_real : type;
}

/* The widest of some integers. */
typedef struct widths {
    int64_t of_signed;
    int64_t of_unsigned;
    bool may_be_negative;
} widths;

static void widen(widths *seen, const fy_node *node, ferry_type type) {
    int64_t *width = fy_type_family(type) == FY_SIGNED ? &seen->of_signed : &seen->of_unsigned;

    if (fy_type_bytes(type) > *width) *width = fy_type_bytes(type);
    seen->may_be_negative |= !node->never_negative;
}

static ferry_type holder(widths seen) {
    if (seen.of_signed > seen.of_unsigned) return fy_integer_type(FY_SIGNED, seen.of_signed);
    if (!seen.of_unsigned) return 0;
    if (!seen.may_be_negative) return fy_integer_type(FY_UNSIGNED, seen.of_unsigned);
    return seen.of_unsigned < 8 ? fy_integer_type(FY_SIGNED, 2 * seen.of_unsigned) : 0;
}

ferry_type fy_common_integer(const fy_tree *tree, fy_node *const *nodes, int count) {
    widths seen = {0};

    for (int i = 0; i < count; i++) {
        if (nodes[i]->type) widen(&seen, nodes[i], nodes[i]->type);
    }
    ferry_type strong = holder(seen);
    for (int i = 0; i < count; i++) {
        if (!nodes[i]->type && !(strong && fy_known_fits(nodes[i]->known, strong)))
            widen(&seen, nodes[i], fy_own_type(tree, nodes[i]));
    }
    return holder(seen);
}
