/* Casts, convert_T and as_T. */
#include "ops/expression/known.h"
#include "ops/expression/types.h"

#include <string.h>

/* Drivers' own saturating conversions disagree on NaN and on the top edge. */
static const char saturate[] = "a >= $E ? $H : a > ($T)$L ? ($R)a : a != a ? 0 : $L";

/* An inexact result gets an odd last bit, so that rounding it again to f16 gives the nearest. */
static const char round_to_odd[] =
    "as_float(as_uint(convert_float_rtz(a)) | (uint)(convert_float_rtz(a) != a))";

fy_node *fy_convert(fy_tree *tree, fy_node *node, ferry_type type, const char *place) {
    if (type == FERRY_F16 && node->type == FERRY_F64)
        return fy_step(tree, round_to_odd, FERRY_F32, &node, 1, FERRY_F64, place);
    if (type == FERRY_F16) type = FERRY_F32;

    if (fy_is_real(type) && node->type == type) return node;
    if (fy_is_real(type) || !fy_node_is_real(node))
        return fy_step(tree, "a", type, &node, 1, type, place);
    if (node->kind != FY_NODE_NUMBER)
        return fy_step(tree, saturate, type, &node, 1, fy_own_type(tree, node), place);

    fy_node *whole = fy_tree_number(tree, fy_known_truncate(node->known.real, type), type, place);
    whole->varies = node->varies;
    return whole;
}

static bool take_prefix(fy_word *word, const char *prefix) {
    int size = (int)strlen(prefix);

    if (word->size < size || !fy_word_is((fy_word){word->at, size}, prefix)) return false;
    *word = (fy_word){word->at + size, word->size - size};
    return true;
}

static bool take_suffix(fy_word *word, const char *suffix) {
    int size = (int)strlen(suffix);

    if (word->size < size || !fy_word_is((fy_word){word->at + word->size - size, size}, suffix))
        return false;
    word->size -= size;
    return true;
}

bool fy_conversion_named(fy_word name, fy_conversion *conversion) {
    static const char *const roundings[][2] = {
        {"_rte", "rint(a)"}, {"_rtz", "a"}, {"_rtp", "ceil(a)"}, {"_rtn", "floor(a)"}};

    *conversion = (fy_conversion){.name = name};
    if (take_prefix(&name, "as_")) {
        conversion->keeps_bits = true;
    } else if (take_prefix(&name, "convert_")) {
        for (size_t i = 0; i < sizeof roundings / sizeof *roundings && !conversion->rounding; i++) {
            if (take_suffix(&name, roundings[i][0])) conversion->rounding = roundings[i][1];
        }
        conversion->saturates = take_suffix(&name, "_sat");
    } else {
        return false;
    }
    conversion->type = fy_scalar_named(name);
    return conversion->saturates ? fy_is_integer(conversion->type) : conversion->type != 0;
}

/* Leaves the conversion to OpenCL's function of that name. */
static fy_node *call(fy_tree *tree, const fy_conversion *conversion, fy_node *node,
                     ferry_type from) {
    fy_node *step = fy_step(tree, "$F", conversion->type, &node, 1, from, conversion->name.at);
    step->function = conversion->name;
    return step;
}

static fy_node *reinterpret(fy_tree *tree, const fy_conversion *conversion, fy_node *node) {
    int64_t bytes = fy_type_bytes(conversion->type);
    ferry_type from = fy_own_type(tree, node);

    if (!node->type && fy_is_real(from)) {
        from = bytes == 8 ? FERRY_F64 : FERRY_F32;
    } else if (!node->type) {
        ferry_type sized = fy_integer_type(node->known.negative ? FY_SIGNED : FY_UNSIGNED, bytes);
        if (fy_known_fits(node->known, sized)) from = fy_integer_type(FY_UNSIGNED, bytes);
    }
    if (fy_type_bytes(from) != bytes)
        return fy_mistake(tree, conversion->name.at, "`%.*s` takes a value of %d bytes, and got %s",
                          conversion->name.size, conversion->name.at, (int)bytes,
                          ferry_type_name(from));
    return call(tree, conversion, node, from);
}

fy_node *fy_conversion_apply(fy_tree *tree, const fy_conversion *conversion, fy_node *node) {
    const char *place = conversion->name.at;
    ferry_type from = fy_own_type(tree, node);

    if (conversion->keeps_bits) return reinterpret(tree, conversion, node);
    if (fy_is_real(from) && fy_is_integer(conversion->type)) {
        if (conversion->rounding)
            node = fy_step(tree, conversion->rounding, from, &node, 1, from, place);
    } else if (conversion->saturates || (conversion->rounding && fy_is_real(conversion->type))) {
        return call(tree, conversion, node, from);
    }
    return fy_convert(tree, node, conversion->type, place);
}
