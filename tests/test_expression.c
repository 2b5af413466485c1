/* What expressions compute. To save builds, many share one kernel, and each fills a row. */
#include "harness.h"

#include <float.h>
#include <limits.h>
#include <locale.h>

__extension__ typedef __int128 wide;

enum { MOST_ROWS = 128, MOST_EDGES = 24, PAIRS = MOST_EDGES * MOST_EDGES };

/* Gives `count` rows of `length` elements, each from one text, wrapped in a function or cast. */
static const void *evaluate(const char *const *texts, int count, const char *wrapper,
                            ferry_type type, int64_t length, ferry_inputs inputs) {
    char *program = trial_memory(16384, 1);
    char *names = trial_memory(256, 1);
    void *out = trial_memory(count * length, 8);
    ferry_arg values[FERRY_MAX_INPUTS];
    int32_t rows[MOST_ROWS];
    int size = sprintf(program, "r = 0;");

    for (int row = 0; row < count; row++) {
        rows[row] = row;
        size += sprintf(program + size, "r = row == %d ? %s(%s) : r;\n", row, wrapper, texts[row]);
    }
    sprintf(names, "%s, row", inputs.names);
    memcpy(values, inputs.values, inputs.count * sizeof *values);
    values[inputs.count] = FERRY_ARG(FERRY_IN(rows, count, 1));
    OK(ferry_map(q, ferry_wrap(out, type, FERRY_SHAPE(count, length), NULL, FERRY_READ_WRITE),
                 program, (ferry_inputs){names, values, inputs.count + 1}, NULL));
    return out;
}

static ferry_array row_of(ferry_type type, const void *elements, int64_t length) {
    return ferry_wrap(elements, type, FERRY_SHAPE(length), NULL, FERRY_READ_ONLY);
}

static int width_of(ferry_type type) {
    return 8 * (int)ferry_type_size(type);
}

static wide highest(ferry_type type) {
    return ((wide)1 << (width_of(type) - is_signed(type))) - 1;
}

static wide lowest(ferry_type type) {
    return is_signed(type) ? -highest(type) - 1 : 0;
}

static wide wrapped(wide value, ferry_type type) {
    wide span = (wide)1 << width_of(type);
    wide low = (uint64_t)value % span;
    return low > highest(type) ? low - span : low;
}

static wide saturated(wide value, ferry_type type) {
    return value < lowest(type) ? lowest(type) : value > highest(type) ? highest(type) : value;
}

static wide edge(ferry_type type, int which) {
    static const int small[] = {0, 1, 2, 3, 7, 8, 15, 16, 31, 32, 33, 63, 64, 100, -1, -2, -7, -32};
    wide top = highest(type);
    wide large[] = {top, top - 1, top / 2 + 1, top / 3, lowest(type), lowest(type) + 1};

    return wrapped(which < 18 ? small[which] : large[which - 18], type);
}

/* Every pair of edges: the first of each if `pace` is MOST_EDGES, and the second if it is 1. */
static ferry_array edges(ferry_type type, int pace) {
    void *elements = trial_memory(PAIRS, 8);

    for (int i = 0; i < PAIRS; i++)
        set_bits(type, elements, i, (uint64_t)edge(type, i / pace % MOST_EDGES));
    return row_of(type, elements, PAIRS);
}

static const char *const integer_texts[] = {"x + y",
                                            "x - y",
                                            "x * y",
                                            "x / y",
                                            "x % (y ^ zero)",
                                            "x << y",
                                            "x >> y",
                                            "x & y",
                                            "x | y",
                                            "x ^ y",
                                            "-x",
                                            "~x",
                                            "abs(x)",
                                            "x < y",
                                            "x >= y",
                                            "x == y",
                                            "x && y",
                                            "!x || y",
                                            "min(x, y)",
                                            "max(x, y)",
                                            "clamp(x, 2, y)",
                                            "sign(x)",
                                            "add_sat(x, y)",
                                            "sub_sat(x, y)",
                                            "hadd(x, y)",
                                            "rhadd(x, y)",
                                            "abs_diff(x, y)",
                                            "popcount(x)",
                                            "clz(x)",
                                            "rotate(x, y)",
                                            "mul_hi(x, y)",
                                            "(char)x",
                                            "(ushort)x",
                                            "convert_uchar_sat(x)",
                                            "convert_int_sat(x)",
                                            "x + 1 > x",
                                            "floor(x)",
                                            "mad24(x, y, 1)"};

static void integer_answers(wide x, wide y, ferry_type type, wide *answers) {
    ferry_type sum = width_of(type) < 32 ? FERRY_I32 : type;
    int width = width_of(type);
    bool shifts = y >= 0 && y < width_of(sum);
    uint64_t bits = (uint64_t)x & UINT64_MAX >> (64 - width);
    int turn = (int)(y & (width - 1));
    wide product = (wide)((__uint128_t)x * (__uint128_t)y);
    wide raised = x > 2 ? x : 2;
    /* clang-format off */
    const wide all[LENGTH(integer_texts)] = {
        wrapped(x + y, sum), wrapped(x - y, sum), wrapped(product, sum),
        y ? wrapped(x / y, sum) : 0, y ? x % y : 0,
        shifts ? wrapped((uint64_t)x << y, sum) : 0, shifts ? x >> y : -(x < 0),
        x & y, x | y, x ^ y,
        wrapped(-x, sum), wrapped(~x, sum), wrapped(x < 0 ? -x : x, sum), x < y, x >= y,
        x == y, x && y, !x || y, x < y ? x : y, x > y ? x : y,
        raised < y ? raised : y, (x > 0) - (x < 0), saturated(x + y, type), saturated(x - y, type),
        (x + y) >> 1, (x + y + 1) >> 1, x > y ? x - y : y - x, __builtin_popcountll(bits),
        bits ? __builtin_clzll(bits) - 64 + width : width,
        wrapped((wide)bits << turn | (wide)bits >> (width - turn), type),
        wrapped(product >> width, type), wrapped(x, FERRY_I8), wrapped(x, FERRY_U16),
        saturated(x, FERRY_U8), saturated(x, FERRY_I32), wrapped(x + 1, sum) > x, x,
        wrapped((wide)(uint64_t)product + 1, sum)};
    /* clang-format on */
    memcpy(answers, all, sizeof all);
}

CASE(integers_have_one_answer_at_every_edge) {
    for (int t = 0; t < INTEGER_TYPES; t++) {
        ferry_type type = number_types[t];
        wide answers[LENGTH(integer_texts)];
        if (!sampled(t, 3)) continue;

        begin_trial("%s", ferry_type_name(type));
        int64_t count = by_effort(3 * MOST_EDGES, PAIRS, PAIRS, PAIRS);
        int64_t first = PAIRS - count;
        ferry_array x = ferry_view_slice(edges(type, MOST_EDGES), 0, first, PAIRS);
        ferry_array y = ferry_view_slice(edges(type, 1), 0, first, PAIRS);
        /* `zero` keeps the remainder from being paired with the division, which Oclgrind cannot
         * run. */
        const int64_t *found = evaluate(integer_texts, LENGTH(answers), "(long)", FERRY_I64, count,
                                        FERRY_INPUTS("x, y, zero", x, y, 0));
        for (int i = 0; i < count; i++) {
            wide a = edge(type, (int)(first + i) / MOST_EDGES);
            wide b = edge(type, i % MOST_EDGES);
            integer_answers(a, b, type, answers);
            for (size_t row = 0; row < LENGTH(answers); row++) {
                /* Oclgrind's own saturating functions overflow in 64 bits. */
                if (simulated && type == FERRY_I64 && strstr(integer_texts[row], "_sat(x, y)"))
                    continue;
                REQUIRE(found[row * count + i] == (int64_t)answers[row],
                        "%s of %" PRId64 " and %" PRId64 " is %" PRId64 ", not %" PRId64,
                        integer_texts[row], (int64_t)a, (int64_t)b, found[row * count + i],
                        (int64_t)answers[row]);
            }
        }
        end_trial();
    }
}

CASE(signed_and_unsigned_compare_by_value) {
    static const char *const texts[] = {"x < y",  "y < x",         "x == y",      "y >= x",
                                        "y > -1", "x < ULONG_MAX", "isless(x, y)"};
    static const ferry_type pairs[][2] = {{FERRY_I64, FERRY_U64}, {FERRY_I32, FERRY_U32}};

    for (size_t p = 0; p < LENGTH(pairs); p++) {
        begin_trial("%s", ferry_type_name(pairs[p][0]));
        const uint8_t *found =
            evaluate(texts, LENGTH(texts), "", FERRY_U8, PAIRS,
                     FERRY_INPUTS("x, y", edges(pairs[p][0], MOST_EDGES), edges(pairs[p][1], 1)));
        for (int i = 0; i < PAIRS; i++) {
            wide x = edge(pairs[p][0], i / MOST_EDGES);
            wide y = edge(pairs[p][1], i % MOST_EDGES);
            bool answers[] = {x < y, y < x, x == y, y >= x, true, true, x < y};
            for (size_t row = 0; row < LENGTH(texts); row++)
                REQUIRE(found[row * PAIRS + i] == answers[row], "%s at %d", texts[row], i);
        }
        end_trial();
    }
}

static wide truncated(long double real, ferry_type type) {
    return isnan(real) ? 0 : saturated((wide)fmaxl(fminl(real, 0x1p100L), -0x1p100L), type);
}

static int64_t fill_conversion_edges(ferry_type type, void *elements) {
    static const double plain[] = {0, 0.5, 1.5, 2.5, 0.99, 1e30, INFINITY, NAN};
    static const int powers[] = {7, 8, 15, 16, 31, 32, 63, 64};
    int64_t count = 0;

    for (int sign = -1; sign <= 1; sign += 2) {
        for (size_t i = 0; i < LENGTH(plain); i++) {
            long double power = sign * ldexpl(1, powers[i]);
            set_value(type, elements, count++, sign * plain[i]);
            set_value(type, elements, count++, power);
            set_value(type, elements, count++, power * (1 - epsilon_of(type) / 2));
            set_value(type, elements, count++, power * (1 + epsilon_of(type)));
        }
    }
    return count;
}

CASE(reals_truncate_and_saturate) {
    static const char *const texts[] = {"(char)x",
                                        "(short)x",
                                        "(int)x",
                                        "(long)x",
                                        "(uchar)x",
                                        "(unsigned short)x",
                                        "convert_uint(x)",
                                        "convert_ulong_sat(x)",
                                        "convert_int_rte(x)",
                                        "convert_int_sat_rtp(x)",
                                        "convert_int_rtn(x)"};
    long double (*const roundings[])(long double) = {rintl, ceill, floorl};

    for (ferry_type type = FERRY_F32; type <= FERRY_F64 && device_has(type); type += 0x400) {
        double reals[64];
        int16_t direct[64] = {0};
        int64_t count = fill_conversion_edges(type, reals);
        ferry_inputs inputs = FERRY_INPUTS("x", row_of(type, reals, count));

        begin_trial("%s", ferry_type_name(type));
        const int64_t *found = evaluate(texts, LENGTH(texts), "(long)", FERRY_I64, count, inputs);
        OK(ferry_map(q, FERRY_OUT(direct, count), "x", inputs, NULL));
        for (int64_t i = 0; i < count; i++) {
            long double x = value_of(type, reals, i);
            REQUIRE(direct[i] == truncated(x, FERRY_I16), "%Lg is stored as %d", x, direct[i]);
            for (size_t row = 0; row < LENGTH(texts); row++) {
                wide wanted = row < INTEGER_TYPES
                                  ? truncated(x, number_types[row])
                                  : truncated(roundings[row - INTEGER_TYPES](x), FERRY_I32);
                REQUIRE(found[row * count + i] == (int64_t)wanted, "%s of %Lg is %" PRId64,
                        texts[row], x, found[row * count + i]);
            }
        }
        end_trial();
    }
}

typedef struct claim {
    const char *text;
    long double value;
} claim;

#define AS_IN_C(...)                                                                               \
    { #__VA_ARGS__, (__VA_ARGS__) }

static void expect_claims(const claim *claims, int count, ferry_type type, long double tolerance,
                          ferry_inputs inputs) {
    const char *texts[MOST_ROWS];
    const char *cast = is_integer(type) ? "(long)" : type == FERRY_F32 ? "(float)" : "(double)";

    begin_trial("claims in %s", ferry_type_name(type));
    for (int row = 0; row < count; row++)
        texts[row] = claims[row].text;
    const void *found = evaluate(texts, count, cast, type, 1, inputs);
    for (int row = 0; row < count; row++) {
        long double value = value_of(type, found, row);
        long double wanted = claims[row].value;
        REQUIRE(isnan(wanted)
                    ? isnan(value)
                    : value == wanted || fabsl(value - wanted) <= tolerance * fabsl(wanted),
                "%s is %.20Lg, not %.20Lg", texts[row], value, wanted);
    }
    end_trial();
}

#pragma GCC diagnostic ignored "-Wparentheses"

CASE(the_grammar_is_that_of_c) {
    int32_t x = 13, y = -5, n = 7;
    uint8_t u = 200;
    uint64_t h = UINT64_MAX - 9;
    /* NOLINTBEGIN(bugprone-integer-division,clang-diagnostic-literal-conversion): C is the oracle
     */
    /* clang-format off */
    const claim claims[] = {
        AS_IN_C(x + y * n), AS_IN_C(x - y - n), AS_IN_C(x * n / y % 4), AS_IN_C(x << 1 + 2),
        AS_IN_C(x < y == y < n), AS_IN_C(x & n == 7), AS_IN_C(x | y ^ n & 3), AS_IN_C(x >> 1 < n),
        AS_IN_C(x || y && 0), AS_IN_C(0 ? x : y ? n : 2), AS_IN_C(x ? 0 ? 1 : 2 : 3),
        AS_IN_C(-x * -y), AS_IN_C(- -x), AS_IN_C(!x + !!y), AS_IN_C(~x + +y), AS_IN_C((char)x * 20),
        AS_IN_C((unsigned char)y + 1), AS_IN_C((unsigned)y / 2), AS_IN_C(u + u), AS_IN_C(-u),
        AS_IN_C(010 + 0x1F + 0XaBu + 6ull + 5u), AS_IN_C(0u - 1), AS_IN_C(h / 3), AS_IN_C(h % u),
        AS_IN_C(-n / 2), AS_IN_C(-n % 4), AS_IN_C(n % -4), AS_IN_C(-n >> 1), AS_IN_C(~n & 0xff),
        AS_IN_C(-n | 2), AS_IN_C(-n ^ -2), AS_IN_C(n - 9), AS_IN_C(-n * -n), AS_IN_C(n && 2),
        AS_IN_C((n < 7) + 2 * (n <= 7) + 4 * (-n > -8) + 8 * (n != 7) + 16 * (n >= 7.5)),
        AS_IN_C((int)-2.9), AS_IN_C(!0.5), AS_IN_C(INT_MIN), AS_IN_C(LONG_MIN), AS_IN_C(UINT_MAX),
        {"1 << 40", 0x1p40L}, {"n << 60", 0x7p60L}, {"x * 4000000000", 52e9L}, {"1 << (long)u/5", 0x1p40L},
        {"n / 0 + n % 0", 0}, {"-n >> 64", -1}, {"n << -1", 0}, {"(uint)x + y*3", -2},
        {"-9223372036854775808", -0x1p63L}, {"(int)1e30", INT_MAX}, {"(uchar)NAN", 0},
        {"add_sat(u, 100)", 255}, {"max(u, 300)", 300}, {"select(x, y, 0.25f)", -5},
        {"as_int(1.0)", 0x3f800000}, {"as_uint(y)", 4294967291}, {"h + i - h == row", 1},
        {"bitselect(x, y, 6)", 11}, {"mad_sat(u, 2, 1)", 255}, {"mad_hi(u, u, 1)", 157},
        {"ilogb(9.0f)", 3}, {"ilogb(0.0f)", INT_MIN}, {"isnan(x) + isfinite(x) + signbit(y)", 2},
        {"x /* a ) comment */ + // another;\n y\n// and the last\n", 8}};
    /* clang-format on */
    /* NOLINTEND(bugprone-integer-division,clang-diagnostic-literal-conversion) */

    expect_claims(claims, LENGTH(claims), FERRY_I64, 0,
                  FERRY_INPUTS("x, y, n, u, h", FERRY_IN(&x, 1), FERRY_IN(&y, 1), FERRY_VALUE(n),
                               FERRY_IN(&u, 1), FERRY_IN(&h, 1)));
}

CASE(weak_reals_take_the_other_type_in_any_locale) {
    float x = 0.1f, nan = NAN, near = 1 + 0x1p-12f;
    double a = 0.99999999;
    uint8_t u = 200;
    int32_t k = 9;
    /* NOLINTBEGIN(bugprone-integer-division,clang-diagnostic-literal-conversion): C is the oracle
     */
    /* clang-format off */
    const claim claims[] = {
        {"x == 0.1", 1}, {"0.3 * x", 0.3f * x}, {"(1 - a) * x", (float)(1 - a) * x},
        {"1e39 / 1e30 * x", 1e9f * x}, {"u * 0.1", 200 * 0.1f},
        {"k * 0.1", device_has(FERRY_F64) ? (float)(9 * 0.1) : 9 * 0.1f},
        AS_IN_C(1.5e-3f), AS_IN_C(.5), AS_IN_C(5.), AS_IN_C(0x1.8p-2), AS_IN_C(0x.4P+3f),
        AS_IN_C(1E2), AS_IN_C(FLT_MAX), AS_IN_C(-INFINITY), AS_IN_C(1 / 2), AS_IN_C(1 / 2.),
        {"M_PI", (float)M_PI}, {"M_SQRT1_2_F", (float)M_SQRT1_2}, {"signbit(-0.0)", 1},
        {"min(nan, x)", NAN}, {"min(x, nan)", NAN}, {"max(nan, x)", NAN}, {"max(x, nan)", NAN},
        {"clamp(nan, 0, 1)", NAN}, {"clamp(x, nan, 1)", NAN}, {"clamp(x, 0, nan)", NAN},
        {"fmin(nan, x)", x}, {"fmax(x, nan)", x}, {"clamp(x, 1, 2)", 1}, {"max(-x, 0)", 0},
        {"abs(-x)", x}, {"sign(-x)", -1}, {"sign(nan)", NAN}, {"nan ? 1 : 2", 1},
        {"nan != nan", 1}, {"pow(-x, 2)", x * x}, {"(x > 0 ? 0.7 : a) * x", 0.7f * x},
        {"near * near - 1", 0x1p-11}, {"fma(near, near, -1)", 0x1p-11 + 0x1p-24},
        {"as_float(0x40000000)", 2}, {"convert_float_rtz(16777219)", 16777218},
        {"ldexp(x, k)", x * 512}, {"ldexp(x, -(1 << 40))", 0}, {"x ? x : 3", x}};
    /* clang-format on */
    /* NOLINTEND(bugprone-integer-division,clang-diagnostic-literal-conversion) */

    setenv("LOCPATH", built_path("locale"), 1);
    assert_non_null(setlocale(LC_NUMERIC, "de_DE"));
    expect_claims(claims, LENGTH(claims), FERRY_F32, 0,
                  FERRY_INPUTS("x, nan, near, a, u, k", FERRY_IN(&x, 1), FERRY_IN(&nan, 1),
                               FERRY_IN(&near, 1), a, FERRY_IN(&u, 1), FERRY_IN(&k, 1)));
    setlocale(LC_NUMERIC, "C");
}

/* OpenCL allows its full-precision functions up to 16 ulp. */
static void expect_functions(ferry_type type) {
    const double x = 0.375, y = 2.25;
    double room[2];
    /* NOLINTBEGIN(bugprone-integer-division,clang-diagnostic-literal-conversion): C is the oracle
     */
    /* clang-format off */
    const claim claims[] = {
        AS_IN_C(sqrt(x)), AS_IN_C(cbrt(x)), AS_IN_C(hypot(x, y)), AS_IN_C(pow(x, y)),
        AS_IN_C(pow(y, 3)), AS_IN_C(exp(x)), AS_IN_C(exp2(x)), AS_IN_C(exp10(x)), AS_IN_C(expm1(x)),
        AS_IN_C(log(x)), AS_IN_C(log2(x)), AS_IN_C(log10(x)), AS_IN_C(log1p(x)), AS_IN_C(logb(x)),
        AS_IN_C(fabs(-x)), AS_IN_C(fmod(y, 1)), AS_IN_C(fdim(y, x)), AS_IN_C(remainder(y, 2)),
        AS_IN_C(sin(x)), AS_IN_C(cos(x)), AS_IN_C(tan(x)), AS_IN_C(asin(x)), AS_IN_C(acos(x)),
        AS_IN_C(atan(x)), AS_IN_C(atan2(x, y)), AS_IN_C(sinh(x)), AS_IN_C(cosh(x)),
        AS_IN_C(tanh(x)), AS_IN_C(asinh(x)), AS_IN_C(acosh(y)), AS_IN_C(atanh(x)), AS_IN_C(erf(x)),
        AS_IN_C(erfc(x)), AS_IN_C(tgamma(y)), AS_IN_C(lgamma(x)), AS_IN_C(copysign(x, -1)),
        AS_IN_C(floor(-y)), AS_IN_C(ceil(y)), AS_IN_C(trunc(-y)), AS_IN_C(rint(2 * y)),
        AS_IN_C(round(2 * y)), AS_IN_C(sqrt(2) * x), AS_IN_C(x / y),
        {"rsqrt(y)", 1 / 1.5L}, {"powr(y, 0.5)", 1.5}, {"pown(y, -2)", 1 / (y * y)},
        {"rootn(y, 2)", 1.5}, {"sinpi(x)", sin(M_PI * x)}, {"cospi(x)", cos(M_PI * x)},
        {"tanpi(x)", tan(M_PI * x)}, {"asinpi(x)", asin(x) / M_PI}, {"acospi(x)", acos(x) / M_PI},
        {"atanpi(x)", atan(x) / M_PI}, {"atan2pi(x, y)", atan2(x, y) / M_PI},
        {"nextafter(x, 1) > x", 1}, {"maxmag(x, -y)", -y}, {"minmag(x, -y)", x},
        {"degrees(x)", x * 180 / M_PI}, {"radians(x)", x * M_PI / 180}, {"mix(2, 10, x)", 5},
        {"step(x, y)", 1}, {"smoothstep(0, 0.75, x)", 0.5}, {"mad(x, y, 1)", x * y + 1},
        {"isinf(x / 0) + isnormal(x) + isordered(x, y) + isgreater(y, x) + isnan(x)", 4},
        {"abs(native_sqrt(y) + half_recip(x) - 4.17) < 0.1", 1}};
    /* clang-format on */
    /* NOLINTEND(bugprone-integer-division,clang-diagnostic-literal-conversion) */

    set_value(type, room, 0, x);
    set_value(type, room, 1, y);
    ferry_array both = row_of(type, room, 2);
    expect_claims(claims, LENGTH(claims), type, 20 * epsilon_of(type),
                  FERRY_INPUTS("x, y", ferry_view_index(both, 0, 0), ferry_view_index(both, 0, 1)));
}

CASE(functions_agree_with_the_c_library) {
    if (effort == REDUCED) skip();
    expect_functions(FERRY_F32);
    if (device_has(FERRY_F64)) expect_functions(FERRY_F64);
}

CASE(statements_shadow_and_one_build_serves_all_numbers) {
    const char *text = "t = a; x = x + n; const short s = x * 1000; t = t * s;\n z = t + i;;";
    int32_t x[] = {1, 40};
    float z[2] = {0};
    long builds = 0;

    for (int n = -1; n <= 2; n++) {
        OK(ferry_map(q, FERRY_OUT(z, 2), text,
                     FERRY_INPUTS("a, unused, n, x", n * 0.5, 1, n, FERRY_IN(x, 2)), NULL));
        for (int i = 0; i < 2; i++)
            assert_true(z[i] == n * 0.5 * (int16_t)((x[i] + n) * 1000) + i);
        if (n == -1) builds = driver_get("clBuildProgram");
    }
    assert_int_equal(driver_get("clBuildProgram"), builds);
}

CASE(f64_is_rounded_to_f16_once) {
    const double x[] = {1 + 0x1p-11 + 0x1p-40, 1 + 0x1p-11, 1 + 0x3p-11 - 0x1p-40, 1e300, -1e-300};
    const uint16_t wanted[] = {0x3c01, 0x3c00, 0x3c01, 0x7c00, 0x8000};
    uint16_t found[LENGTH(x)];

    if (!device_has(FERRY_F64)) skip();
    OK(ferry_map(q, ferry_view_as(FERRY_OUT(found, LENGTH(x)), FERRY_F16), "x",
                 FERRY_INPUTS("x", FERRY_IN(x, LENGTH(x))), NULL));
    assert_memory_equal(found, wanted, sizeof wanted);
}

CASE(a_device_without_f64_is_told_apart) {
    WITHOUT_F64();
    int32_t k = 6;
    int32_t whole = 0;
    float real = 0;
    ferry_inputs inputs = FERRY_INPUTS("k, a", FERRY_IN(&k, 1), 0.25);

    OK(ferry_map(q, FERRY_OUT(&real, 1), "k * a + 0.5 * floor(M_PI) + i", inputs, NULL));
    assert_true(real == 3);
    FAILS(ferry_map(q, FERRY_OUT(&whole, 1), "k * a", inputs, NULL), FERRY_ERROR_UNSUPPORTED,
          "needs f64", "(float)", "column 3");
    FAILS(ferry_map(q, FERRY_OUT(&real, 1), "1 + (double)k", inputs, NULL), FERRY_ERROR_UNSUPPORTED,
          "column 5");
    OK(ferry_map(q, FERRY_OUT(&whole, 1), "(int)((float)k * a) + (int)(a * 8)", inputs, NULL));
    assert_int_equal(whole, 3);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(integers_have_one_answer_at_every_edge),
        TEST(signed_and_unsigned_compare_by_value),
        TEST(reals_truncate_and_saturate),
        TEST(the_grammar_is_that_of_c),
        TEST(weak_reals_take_the_other_type_in_any_locale),
        TEST(functions_agree_with_the_c_library),
        TEST(statements_shadow_and_one_build_serves_all_numbers),
        TEST(f64_is_rounded_to_f16_once),
        TEST(a_device_without_f64_is_told_apart),
    };

    start_op_tests(argc, argv);
    return end_op_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
