/* Signed arithmetic is done in unsigned types, where it wraps. Nothing that could trap is guarded
 * by a branch: a divisor of 0 or -1 is replaced by 1, and then multiplies the quotient. */
#include "ops/expression/names.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

#define ARITHMETIC (FY_RULE_PROMOTES | FY_RULE_FOLDS)
#define COMPARISON (FY_RULE_TESTS | FY_RULE_COMPARES | FY_RULE_FOLDS)
#define SAFE_DIVISOR "(($U)b + 1 > 1 ? b : 1)"

/* clang-format off */
static const fy_rule operators[] = {
    {"+", 2, ARITHMETIC, "a + b", "($U)a + ($U)b", NULL},
    {"-", 2, ARITHMETIC, "a - b", "($U)a - ($U)b", NULL},
    {"*", 2, ARITHMETIC, "a * b", "($U)a * ($U)b", NULL},
    {"/", 2, ARITHMETIC, "a / b", "($U)(a / " SAFE_DIVISOR ") * (($U)b + 1 > 1 ? 1 : ($U)b)",
                                  "a / (b ? b : 1) * (b != 0)"},
    {"%", 2, ARITHMETIC, NULL, "a % " SAFE_DIVISOR, "a % (b ? b : 1)"},
    {"&", 2, ARITHMETIC, NULL, "a & b", NULL},
    {"|", 2, ARITHMETIC, NULL, "a | b", NULL},
    {"^", 2, ARITHMETIC, NULL, "a ^ b", NULL},
    {"<<", 2, ARITHMETIC | FY_RULE_SHIFTS, NULL, "b < $W ? ($U)a << b : 0", NULL},
    {">>", 2, ARITHMETIC | FY_RULE_SHIFTS, NULL, "a >> (b < $W ? b : $W - 1)",
                                                 "b < $W ? a >> b : 0"},
    {"<", 2, COMPARISON, "a < b", "a < b", NULL},
    {"<=", 2, COMPARISON, "a <= b", "a <= b", NULL},
    {">", 2, COMPARISON, "a > b", "a > b", NULL},
    {">=", 2, COMPARISON, "a >= b", "a >= b", NULL},
    {"==", 2, COMPARISON, "a == b", "a == b", NULL},
    {"!=", 2, COMPARISON, "a != b", "a != b", NULL},
    {"&&", 2, FY_RULE_TESTS | FY_RULE_JOINS, NULL, "a & b", NULL},
    {"||", 2, FY_RULE_TESTS | FY_RULE_JOINS, NULL, "a | b", NULL},
    {"!", 1, FY_RULE_TESTS | FY_RULE_JOINS, NULL, "a ^ 1", NULL},
    {"+", 1, ARITHMETIC, "a", "a", NULL},
    {"-", 1, ARITHMETIC, "-a", "0 - ($U)a", NULL},
    {"~", 1, ARITHMETIC, NULL, "~a", NULL},
};

#define LESSER(x, y) "((" #x " < " #y ") | (" #x " != " #x ")) ? " #x " : " #y
#define GREATER(x, y) "((" #x " > " #y ") | (" #x " != " #x ")) ? " #x " : " #y

#define REAL(name, count) {#name, count, 0, "$F", NULL, NULL}
#define ROUNDING(name) {#name, 1, 0, "$F", "a", NULL}
#define SCALING(name) {#name, 2, FY_RULE_SCALES, "$F", NULL, NULL}
#define INTEGER(name, count) {#name, count, 0, NULL, "$F", NULL}
#define TEST(name, count, integer) {#name, count, FY_RULE_TESTS, "$F", integer, NULL}
#define RELATION(name, integer) {#name, 2, FY_RULE_TESTS | FY_RULE_COMPARES, "$F", integer, NULL}
#define ROUGH(name, count) {"native_" #name, count, FY_RULE_SINGLE, "$F", NULL, NULL}, \
                           {"half_" #name, count, FY_RULE_SINGLE, "$F", NULL, NULL}

static const fy_rule functions[] = {
    {"min", 2, FY_RULE_PICKS, LESSER(a, b), "a < b ? a : b", NULL},
    {"max", 2, FY_RULE_PICKS, GREATER(a, b), "a > b ? a : b", NULL},
    {"clamp", 3, FY_RULE_PICKS, "a = " GREATER(a, b) ", " LESSER(a, c),
                                "a = a > b ? a : b, a < c ? a : c", NULL},
    {"select", 3, FY_RULE_PICKS | FY_RULE_CHOOSES, "c ? b : a", "c ? b : a", NULL},
    {"abs", 1, FY_RULE_PROMOTES, "fabs(a)", "$F", "a"},
    {"sign", 1, 0, "a > 0 ? 1 : a < 0 ? -1 : a", "(a > 0) - (a < 0)", "a != 0"},
    {"mad", 3, FY_RULE_PROMOTES, "a * b + c", "($U)a * ($U)b + ($U)c", NULL},

    REAL(sqrt, 1), REAL(rsqrt, 1), REAL(cbrt, 1), REAL(hypot, 2), REAL(pow, 2), REAL(powr, 2),
    REAL(exp, 1), REAL(exp2, 1), REAL(exp10, 1), REAL(expm1, 1),
    REAL(log, 1), REAL(log2, 1), REAL(log10, 1), REAL(log1p, 1), REAL(logb, 1),
    REAL(fabs, 1), REAL(fmin, 2), REAL(fmax, 2), REAL(fmod, 2), REAL(fdim, 2), REAL(fma, 3),
    REAL(sin, 1), REAL(cos, 1), REAL(tan, 1), REAL(asin, 1), REAL(acos, 1), REAL(atan, 1),
    REAL(sinh, 1), REAL(cosh, 1), REAL(tanh, 1), REAL(asinh, 1), REAL(acosh, 1), REAL(atanh, 1),
    REAL(sinpi, 1), REAL(cospi, 1), REAL(tanpi, 1),
    REAL(asinpi, 1), REAL(acospi, 1), REAL(atanpi, 1), REAL(atan2, 2), REAL(atan2pi, 2),
    REAL(erf, 1), REAL(erfc, 1), REAL(tgamma, 1), REAL(lgamma, 1),
    REAL(copysign, 2), REAL(nextafter, 2), REAL(remainder, 2), REAL(maxmag, 2), REAL(minmag, 2),
    REAL(degrees, 1), REAL(radians, 1), REAL(mix, 3), REAL(step, 2), REAL(smoothstep, 3),
    ROUNDING(floor), ROUNDING(ceil), ROUNDING(trunc), ROUNDING(rint), ROUNDING(round),
    SCALING(ldexp), SCALING(pown), SCALING(rootn),
    {"ilogb", 1, FY_RULE_GIVES_I32, "a == 0 ? INT_MIN : a != a ? INT_MAX : $F", NULL, NULL},

    TEST(isnan, 1, "0"), TEST(isinf, 1, "0"), TEST(isfinite, 1, "1"), TEST(isnormal, 1, "a != 0"),
    {"signbit", 1, FY_RULE_TESTS, "$F != 0", "a < 0", "0"},
    RELATION(isequal, "a == b"), RELATION(isnotequal, "a != b"), RELATION(islessgreater, "a != b"),
    RELATION(isless, "a < b"), RELATION(islessequal, "a <= b"),
    RELATION(isgreater, "a > b"), RELATION(isgreaterequal, "a >= b"),
    RELATION(isordered, "1"), RELATION(isunordered, "0"),

    INTEGER(clz, 1), INTEGER(popcount, 1), INTEGER(rotate, 2),
    INTEGER(add_sat, 2), INTEGER(sub_sat, 2), INTEGER(mad_sat, 3), INTEGER(mul_hi, 2),
    {"hadd", 2, 0, NULL, "(a >> 1) + (b >> 1) + (a & b & 1)", NULL},
    {"rhadd", 2, 0, NULL, "(a >> 1) + (b >> 1) + ((a | b) & 1)", NULL},
    {"mad_hi", 3, 0, NULL, "($U)mul_hi(a, b) + ($U)c", NULL},
    {"abs_diff", 2, FY_RULE_GIVES_UNSIGNED, NULL, "a > b ? ($U)a - ($U)b : ($U)b - ($U)a", NULL},
    {"mul24", 2, FY_RULE_PROMOTES, NULL, "($U)a * ($U)b", NULL},
    {"mad24", 3, FY_RULE_PROMOTES, NULL, "($U)a * ($U)b + ($U)c", NULL},
    {"bitselect", 3, 0, "$F", "$F", NULL},

    ROUGH(sin, 1), ROUGH(cos, 1), ROUGH(tan, 1), ROUGH(exp, 1), ROUGH(exp2, 1), ROUGH(exp10, 1),
    ROUGH(log, 1), ROUGH(log2, 1), ROUGH(log10, 1), ROUGH(sqrt, 1), ROUGH(rsqrt, 1),
    ROUGH(recip, 1), ROUGH(divide, 2), ROUGH(powr, 2),
};
/* clang-format on */

const fy_rule *fy_operator_named(fy_word symbol, int count) {
    for (size_t i = 0; i < COUNT(operators); i++) {
        if (operators[i].count == count && fy_word_is(symbol, operators[i].name))
            return &operators[i];
    }
    return NULL;
}

const fy_rule *fy_function_named(fy_word name) {
    for (size_t i = 0; i < COUNT(functions); i++) {
        if (fy_word_is(name, functions[i].name)) return &functions[i];
    }
    return NULL;
}

const char *fy_function_like_numpys(fy_word name) {
    static const char *const twins[][2] = {{"where", "`condition ? x : y`"},
                                           {"clip", "`clamp`"},
                                           {"minimum", "`min`"},
                                           {"maximum", "`max`"},
                                           {"power", "`pow`"},
                                           {"absolute", "`abs`"},
                                           {"arcsin", "`asin`"},
                                           {"arccos", "`acos`"},
                                           {"arctan", "`atan`"},
                                           {"arctan2", "`atan2`"}};

    for (size_t i = 0; i < COUNT(twins); i++) {
        if (fy_word_is(name, twins[i][0])) return twins[i][1];
    }
    return NULL;
}
