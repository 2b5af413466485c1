/* Expressions' types, shapes and mistakes, which need no device. */
#include "support.h"

static double memory[24];

static ferry_array array_of(ferry_type type, ferry_shape shape) {
    return ferry_wrap(memory, type, shape, NULL, FERRY_READ_ONLY);
}

#define ONE(type) array_of(FERRY_##type, FERRY_SHAPE(1))

/* Each array is named after its type. */
static ferry_status describe(const char *text, ferry_type *type) {
    return ferry_expression_describe(
        text,
        FERRY_INPUTS("i8, u8, u16, i32, u32, i64, u64, f16, f32, f64, a, n", ONE(I8), ONE(U8),
                     ONE(U16), ONE(I32), ONE(U32), ONE(I64), ONE(U64), ONE(F16), ONE(F32), ONE(F64),
                     0.5, 3),
        type, NULL);
}

#define REFUSED(text, ...) INVALID(describe(text, NULL), __VA_ARGS__)
#define REFUSED_INPUTS(inputs, ...)                                                                \
    INVALID(ferry_expression_describe("1", inputs, NULL, NULL), __VA_ARGS__)

CASE(types_follow_the_manual) {
    /* clang-format off */
    static const char *const claims[][2] = {
        {"u8", "u8"}, {"u8 + u8", "i32"}, {"-u16", "i32"}, {"max(u8, 3)", "u8"},
        {"min(u8, i8)", "i16"}, {"u32 + i32", "i64"}, {"u32 + u8", "u32"}, {"u32 + n", "u32"},
        {"u32 + -n", "i64"}, {"i32 * 3000000000", "i64"}, {"u64 + i", "u64"}, {"u64 * u8", "u64"},
        {"u64 + (f32 ? 1 : 2)", "u64"}, {"u32 << i64", "u32"}, {"1 << u64", "u64"}, {"i", "i64"},
        {"n", "i32"}, {"1 << 31", "i64"}, {"1 << 63", "u64"}, {"1u", "u32"}, {"1l", "i64"},
        {"f32 > 0", "u8"}, {"isnan(f64) || i8", "u8"}, {"abs_diff(i32, 1)", "u32"},
        {"a", "f64"}, {"sqrt(2)", "f64"}, {"1.5f", "f32"}, {"f16", "f32"}, {"f32 * a + 0.1", "f32"},
        {"f32 * sqrt(a)", "f32"}, {"f32 + f64", "f64"}, {"f32 * (u8 + u16)", "f32"},
        {"f32 * i32", "f64"}, {"i64 * 0.5", "f64"}, {"f32 * (f64 > 0 ? 1 : -1)", "f32"},
        {"floor(i64)", "i64"}, {"pow(i32, 2)", "f64"}, {"ldexp(f32, i64)", "f32"},
        {"native_sin(f64)", "f32"}, {"float z = f64", "f32"}, {"f32 = i8; f32", "i8"},
        {"f32; // the rest is a comment", "f32"}, {"i32\n// n", "i32"}, {"~u8", "i32"},
        {"(0 < f32) < 1", "u8"}};
    /* clang-format on */
    ferry_type type = 0;

    for (size_t i = 0; i < LENGTH(claims); i++) {
        OK(describe(claims[i][0], &type));
        if (strcmp(ferry_type_name(type), claims[i][1]) != 0)
            fail_msg("%s is %s, not %s", claims[i][0], ferry_type_name(type), claims[i][1]);
    }
    OK(ferry_expression_describe("sqrt(x * x) * 0.5", FERRY_INPUTS("x", ONE(U8)), &type, NULL));
    assert_int_equal(type, FERRY_F32);
}

CASE(shapes_broadcast) {
    ferry_array column = array_of(FERRY_U8, FERRY_SHAPE(2, 3, 1));
    ferry_array row = array_of(FERRY_U8, FERRY_SHAPE(4));
    ferry_array none = array_of(FERRY_U8, FERRY_SHAPE(0));
    ferry_shape shape;

    OK(ferry_expression_describe("x", FERRY_INPUTS("x, y", row, column), NULL, &shape));
    assert_memory_equal(&shape, &FERRY_SHAPE(2, 3, 4), sizeof shape);
    OK(ferry_expression_describe("x", FERRY_INPUTS("x, y", column, none), NULL, &shape));
    assert_memory_equal(&shape, &FERRY_SHAPE(2, 3, 0), sizeof shape);
    OK(ferry_expression_describe("1", FERRY_NO_INPUTS, NULL, &shape));
    assert_int_equal(shape.ndim, 0);
    REFUSED_INPUTS(FERRY_INPUTS("x, y", row, none), "`x` is u8[4] and `y` is u8[0]");
}

CASE(mistakes_are_shown_in_the_text) {
    REFUSED("a * b", "unknown name `b`", "f64, a, n, i\n    a * b\n        ^ column 5");
    REFUSED("t = a;\r\n\tt + sine(a)\r\n", "function `sine`",
            "\n     t + sine(a)\n         ^ line 2");
    REFUSED("sin + 1", "`sin` is a function");
    REFUSED("pow(a)", "`pow` takes 2 arguments, and got 1");
    REFUSED("convert_int(a, a, a, a)", "takes 1 argument, and got 4");
    REFUSED("f32 % 2", "fmod", "column 5");
    REFUSED("f32 ^ 2", "pow(x, y)");
    REFUSED("f32 ** 2", "pow(x, y)");
    REFUSED("i32 << a", "takes integers");
    REFUSED("popcount(f32)", "takes integers");
    REFUSED("ldexp(f32, 0.5)", "must be an integer");
    REFUSED("i32 // 2", "does not divide");
    REFUSED("t = 2; i32 // t", "does not divide");
    REFUSED("i32 // max(u8, 1)", "does not divide");
    REFUSED("0 < f32 <= 1", "chained", "column 9");
    REFUSED("i8 == u8 == 0", "chained");
    REFUSED("~isnan(f32)", "use `!`");
    REFUSED("m = (f32 > 0) & (f32 < 1); ~m", "use `!`");
    REFUSED("where(u8, 1, 2)", "use `condition ? x : y`");
    REFUSED("(i32 // n) + 1", "does not divide");
    REFUSED("f32[i]", "one element", "column 4");
    REFUSED("2 * (a + (n)", "never closed", "column 5");
    REFUSED("a + n)", "closes nothing");
    REFUSED("a /* b", "never closed");
    REFUSED("a ? 1", "`:`");
    REFUSED("a +", "expected a value");
    REFUSED("", "expected a value");
    REFUSED("a n", "expected an operator");
    REFUSED("a + 1 = 2", "`==`");
    REFUSED("a; n", "never used");
    REFUSED("float(n)", "(float)x");
    REFUSED("u64 + i32", "no integer type holds both");
    REFUSED("as_long(f32)", "8 bytes", "f32");
    REFUSED("/* \xc3\xa9 */ a \xc3\x97 2", "0xc3 is not ASCII", "column 11");
    INVALID(describe(NULL, NULL), "NULL");
}

CASE(bad_numbers_are_refused) {
    static const char *const malformed[] = {"1x", "0x",  "1e",    "1.2.3",
                                            "08", "1uu", "0x1.8", "1.0u"};

    for (size_t i = 0; i < LENGTH(malformed); i++)
        REFUSED(malformed[i], "is not a number");
    REFUSED("18446744073709551616", "out of range");
    REFUSED("1e999999999999", "out of range for f64");
    REFUSED("1e39f", "out of range for f32");
    REFUSED("f32 < 1e39", "out of range for f32", "column 7");
    REFUSED("n << 63", "out of range");
    REFUSED("LONG_MIN - 1", "out of range");
    REFUSED("ULONG_MAX + 1", "out of range");
}

static const char *repeated(const char *part, int times, const char *end) {
    static char text[40000];
    char *at = text;

    for (int i = 0; i < times; i++)
        at += sprintf(at, part, i);
    sprintf(at, "%s", end);
    return text;
}

CASE(limits_are_stated) {
    static const char *const nestings[] = {"(", "~", "sin(", "(int)", "a?a:"};

    for (size_t i = 0; i < LENGTH(nestings); i++)
        REFUSED(repeated(nestings[i], 3000, "n"), "nested too deeply", "100", "...");
    OK(describe(repeated("i+", 8191, "i"), NULL));
    OK(describe(repeated("!i||", 4000, "i"), NULL));
    REFUSED(repeated("i+", 8192, "i"), "16384");
    REFUSED(repeated("t=1;", 257, "t"), "256");
    REFUSED(repeated("1", 200, ".0"), "120");
    OK(describe(repeated("f32*a + ", 40, "0"), NULL));
    REFUSED(repeated("f32*(a+%d) + ", 33, "0"), "32");
}

CASE(bad_inputs_are_refused) {
    ferry_arg many[FERRY_MAX_INPUTS + 1] = {0};

    REFUSED_INPUTS(FERRY_INPUTS("x, y", 1), "2 names", "1 value");
    REFUSED_INPUTS(FERRY_INPUTS(NULL, 1), "0 names");
    REFUSED_INPUTS(FERRY_INPUTS("x, x", 1, 2), "two inputs are named `x`");
    REFUSED_INPUTS(FERRY_INPUTS("x,", 1, 2), "cannot name");
    REFUSED_INPUTS(FERRY_INPUTS("x y", 1), "`x y` cannot name");
    REFUSED_INPUTS(FERRY_INPUTS("2x", 1), "cannot name");
    REFUSED_INPUTS(FERRY_INPUTS("int", 1), "names a type");
    REFUSED_INPUTS(FERRY_INPUTS(repeated("x", 64, ""), 1), "too long");
    REFUSED_INPUTS(FERRY_INPUTS("x", ONE(C64)), "`x`", "c64[1]");
    REFUSED_INPUTS(FERRY_INPUTS("x", FERRY_NULL), "`x`", "null pointer");
    REFUSED_INPUTS(FERRY_INPUTS("x", ferry_view_index(ONE(U8), 0, 5)), "`x`");
    REFUSED_INPUTS(((ferry_inputs){"x", NULL, 1}), "NULL");
    REFUSED_INPUTS(((ferry_inputs){"x", many, 1}), "ferry_arg_");
    REFUSED_INPUTS(((ferry_inputs){"x", many, LENGTH(many)}), "limit is 16");
}

CASE(any_text_is_taken_or_shown_its_mistake) {
    static const char *const parts[] = {
        "a",  "n",  "u64",  "i8",   "f32",   "t",     "1",       "0.5",       "0x",
        "(",  ")",  "+",    "-",    "*",     "/",     "%",       "<<",        "<",
        "&&", "!",  "?",    ":",    ",",     ";",     "t=",      "\n",        "//",
        "/*", "*/", "\x80", "min(", "pown(", "(int)", "as_int(", "unsigned ", " "};
    char text[256];

    seed_random(1);
    for (int turn = 0; turn < 50000; turn++) {
        char *at = text;
        for (int64_t count = 1 + random_below(9); count; count--)
            at += sprintf(at, "%s", parts[random_below(LENGTH(parts))]);
        if (describe(text, NULL)) REFUSED(text, "^ ", "column ");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(types_follow_the_manual),
        TEST(shapes_broadcast),
        TEST(mistakes_are_shown_in_the_text),
        TEST(bad_numbers_are_refused),
        TEST(limits_are_stated),
        TEST(bad_inputs_are_refused),
        TEST(any_text_is_taken_or_shown_its_mistake),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
