#include "ops/expression/known.h"
#include "ops/expression/names.h"

#include <float.h>
#include <math.h>

/* Each of the M_ names is also an f32, with _F after it. */
static const struct {
    const char *name;
    double value;
    ferry_type type;
} reals[] = {
    {"M_E", M_E, 0},
    {"M_LOG2E", M_LOG2E, 0},
    {"M_LOG10E", M_LOG10E, 0},
    {"M_LN2", M_LN2, 0},
    {"M_LN10", M_LN10, 0},
    {"M_PI", M_PI, 0},
    {"M_PI_2", M_PI_2, 0},
    {"M_PI_4", M_PI_4, 0},
    {"M_1_PI", M_1_PI, 0},
    {"M_2_PI", M_2_PI, 0},
    {"M_2_SQRTPI", M_2_SQRTPI, 0},
    {"M_SQRT2", M_SQRT2, 0},
    {"M_SQRT1_2", M_SQRT1_2, 0},
    {"INFINITY", INFINITY, 0},
    {"NAN", NAN, 0},
    {"HUGE_VAL", INFINITY, 0},
    {"HUGE_VALF", INFINITY, FERRY_F32},
    {"MAXFLOAT", FLT_MAX, FERRY_F32},
    {"FLT_MAX", FLT_MAX, FERRY_F32},
    {"FLT_MIN", FLT_MIN, FERRY_F32},
    {"FLT_EPSILON", FLT_EPSILON, FERRY_F32},
    {"DBL_MAX", DBL_MAX, FERRY_F64},
    {"DBL_MIN", DBL_MIN, FERRY_F64},
    {"DBL_EPSILON", DBL_EPSILON, FERRY_F64},
};

static const struct {
    const char *name;
    bool negative;
    uint64_t magnitude;
} integers[] = {
    {"false", false, 0},
    {"true", false, 1},
    {"CHAR_MIN", true, 0x80},
    {"CHAR_MAX", false, INT8_MAX},
    {"SCHAR_MIN", true, 0x80},
    {"SCHAR_MAX", false, INT8_MAX},
    {"UCHAR_MAX", false, UINT8_MAX},
    {"SHRT_MIN", true, 0x8000},
    {"SHRT_MAX", false, INT16_MAX},
    {"USHRT_MAX", false, UINT16_MAX},
    {"INT_MIN", true, 0x80000000},
    {"INT_MAX", false, INT32_MAX},
    {"UINT_MAX", false, UINT32_MAX},
    {"LONG_MIN", true, UINT64_C(1) << 63},
    {"LONG_MAX", false, INT64_MAX},
    {"ULONG_MAX", false, UINT64_MAX},
};

fy_node *fy_constant_named(fy_tree *tree, fy_word name) {
    bool single = name.size > 4 && fy_word_is((fy_word){name.at, 2}, "M_") &&
                  fy_word_is((fy_word){name.at + name.size - 2, 2}, "_F");
    fy_word stem = {name.at, name.size - (single ? 2 : 0)};

    for (size_t i = 0; i < sizeof reals / sizeof *reals; i++) {
        if (!fy_word_is(stem, reals[i].name)) continue;
        return fy_tree_number(tree, fy_known_real(single ? (float)reals[i].value : reals[i].value),
                              single ? FERRY_F32 : reals[i].type, name.at);
    }
    for (size_t i = 0; i < sizeof integers / sizeof *integers; i++) {
        if (!fy_word_is(name, integers[i].name)) continue;
        fy_known known = {.negative = integers[i].negative, .magnitude = integers[i].magnitude};
        return fy_tree_number(tree, known, 0, name.at);
    }
    return NULL;
}
