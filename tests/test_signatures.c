/* Arguments against signatures: numbers, types, typedefs and structs. */
#include "support.h"

#include <float.h>
#include <math.h>

static const ferry_range one = {.ndim = 1, .size = {1}};

CASE(numbers_are_converted_to_the_parameter) {
    ferry_kernel *k = compile("kernel void k(char c, ushort s, int i, ulong u, float f, double d,"
                              "              global long *whole, global double *real) {"
                              "    whole[0] = c; whole[1] = s; whole[2] = i; whole[3] = u;"
                              "    real[0] = f; real[1] = d;"
                              "}");
    int64_t whole[4];
    double real[2] = {0};
    int boxed = 7;
#define CALL(...) ferry_run(q, k, one, __VA_ARGS__, FERRY_OUT(whole, 4), FERRY_OUT(real, 2))

    OK(CALL(-128, 65535.0, -2.0f, UINT64_MAX, 2, 0.1));
    assert_memory_equal(whole, ((int64_t[]){-128, 65535, -2, -1}), sizeof whole);
    assert_true(real[0] == 2 && real[1] == 0.1);
    OK(CALL('a', true, INT32_MIN, 0x1p63, FERRY_VALUE(boxed), INT64_MIN));
    assert_memory_equal(whole, ((int64_t[]){97, 1, INT32_MIN, INT64_MIN}), sizeof whole);
    assert_true(real[0] == 7 && real[1] == -0x1p63);

    INVALID(CALL(128, 0, 0, 0, 0, 0), "ferry_run of `k`", "argument 1 (char c)", "-128 to 127");
    INVALID(CALL(0, -1, 0, 0, 0, 0), "ushort s", "-1", "0 to 65535");
    INVALID(CALL(0, 0, 2.5, 0, 0, 0), "int i", "2.5", "not a whole number");
    INVALID(CALL(0, 0, NAN, 0, 0, 0), "int i", "not a whole number");
    INVALID(CALL(0, 0, 1u << 31, 0, 0, 0), "int i", "2147483648");
    INVALID(CALL(0, 0, 0, 0x1p64, 0, 0), "ulong u", "outside the range");
    INVALID(CALL(0, 0, 0, 0, 1e39, 0), "float f", "overflows");
    INVALID(CALL(0, 0, 0, 0, FERRY_IN(real, 2), 0), "float f", "takes a number", "f64[2]");
    INVALID(CALL(0, 0, 0, 0, 0), "argument 8 (global double *real) is missing");
    INVALID(CALL(0, 0, 0, 0, 0, 0, 0), "9 arguments", "takes 8");
    INVALID(ferry_run(q, k, one, 0, 0, 0, 0, 0, 0, 0, FERRY_NULL), "*whole", "takes an array");
    INVALID(CALL(0, 0, 0, 0, 0, (ferry_arg){0}), "ferry_arg_");
    ferry_kernel_release(k);
}

static float as_float(ferry_arg number) {
    float value = 0;
    OK(ferry_fill(q, FERRY_OUT(&value, 1), number));
    return value;
}

CASE(floats_take_the_nearest_value) {
    float unused = 0;

    /* Just over a tie, by a bit that a double cannot hold. */
    assert_true(as_float(ferry_arg_int((INT64_C(1) << 60) + (INT64_C(1) << 36) + 1)) ==
                0x1.000002p60f);
    assert_true(as_float(ferry_arg_float(nextafter(0x1.ffffffp127, 0))) == FLT_MAX);
    assert_true(as_float(ferry_arg_float(-INFINITY)) == -INFINITY);
    assert_true(isnan(as_float(ferry_arg_float(NAN))));
    assert_true(as_float(ferry_arg_float(1e-60)) == 0);
    INVALID(ferry_fill(q, FERRY_OUT(&unused, 1), 0x1.ffffffp127), "overflows");
}

static double half_value(int bits) {
    int exponent = bits >> 10;
    return exponent ? ldexp(1024 + (bits & 1023), exponent - 25) : ldexp(bits, -24);
}

static int as_half(double number) {
    uint16_t bits = 0;
    OK(ferry_fill(q, ferry_view_as(FERRY_OUT(&bits, 1), FERRY_F16), number));
    return bits;
}

CASE(every_half_is_rounded_to_nearest_even) {
    for (int bits = 0; bits < 0x7bff; bits++) {
        double tie = (half_value(bits) + half_value(bits + 1)) / 2;
        assert_int_equal(as_half(-half_value(bits)), bits | 0x8000);
        assert_int_equal(as_half(nextafter(tie, 0)), bits);
        assert_int_equal(as_half(tie), bits + (bits & 1));
        assert_int_equal(as_half(nextafter(tie, 1e9)), bits + 1);
    }
    assert_int_equal(as_half(65519), 0x7bff);
    assert_int_equal(as_half(INFINITY), 0x7c00);
    INVALID(ferry_fill(q, ferry_view_as(FERRY_OUT((uint16_t[1]){0}, 1), FERRY_F16), 65520), "f16");
}

CASE(arrays_must_match_the_pointer) {
    ferry_kernel *k = compile("kernel void k(global const float4 *v, global float *sum) {"
                              "    *sum = v[1].x + v[1].w;"
                              "}");
    struct {
        float lanes[4];
    } vectors[2] = {{{0}}, {{1, 0, 0, 2}}};
    float x[8] = {0, 0, 0, 0, 10, 0, 0, 20};
    double wide[8] = {0};
    float sum = 0;
    ferry_array out = FERRY_OUT(&sum, 1);
    ferry_array whole[] = {allocate(q, FERRY_PLACE_DEVICE, FERRY_F32, FERRY_SHAPE(7)),
                           allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(8))};

    OK(ferry_run(q, k, one, FERRY_IN(x, 8), out));
    assert_true(sum == 30);
    OK(ferry_run(q, k, one, FERRY_IN(vectors, 2), out));
    assert_true(sum == 3);
    OK(ferry_run(q, k, one, ferry_view_as(FERRY_IN(x, 8), FERRY_C64), out));
    assert_true(sum == 30);
    OK(ferry_run(q, k, one, FERRY_UNCHECKED(ferry_view_as(FERRY_IN(vectors, 2), FERRY_U8)), out));
    assert_true(sum == 3);

    INVALID(ferry_run(q, k, one, FERRY_IN(wide, 8), out), "global const float4 *v", "f64[8]");
    INVALID(ferry_run(q, k, one, whole[0], whole[0]), "f32[7]", "not a whole number");
    INVALID(ferry_run(q, k, one, whole[1], whole[0]), "*v", "i32[8]");
    INVALID(ferry_run(q, k, one, FERRY_OUT(x, 8), out), "*v", "only reads", "FERRY_IN");
    INVALID(ferry_run(q, k, one, FERRY_LOCAL(4), out), "*v", "local memory");
    ferry_free(&whole[0]);
    ferry_free(&whole[1]);
    ferry_kernel_release(k);
}

CASE(vectors_of_three_need_their_padding) {
    ferry_kernel *k = compile("kernel void k(global float3 *v) { v[1].z = 5; }");
    ferry_array packed = allocate(q, FERRY_PLACE_DEVICE, FERRY_F32, FERRY_SHAPE(4, 3));
    float padded[3][4] = {{0}};

    INVALID(ferry_run(q, k, one, packed), "f32[4, 3]", "vload3");
    OK(ferry_run(q, k, one, FERRY_INOUT(&padded[0][0], 3, 4)));
    assert_true(padded[1][2] == 5);
    ferry_free(&packed);
    ferry_kernel_release(k);
}

CASE(typedefs_and_structs_are_resolved) {
    ferry_kernel *k = compile(
        "typedef float real; typedef real amount; typedef uint2 pair; typedef half small;"
        "typedef struct { int id; float weight; short flag; } item;"
        "struct hidden; enum mode { OFF, ON };"
        "kernel void k(amount a, pair p, item one, global const item *items, global real *out,"
        "              enum mode m, global struct hidden *h, global small *s, global void *any) {"
        "    *out = a + p.y + one.weight + items[1].flag + m + vload_half(0, s);"
        "}\n#define real int\n#define amount int\n");
    struct item {
        int id;
        float weight;
        short flag;
    } items[2] = {{1, 300, 0}, {2, 0, 4000}};
    unsigned pair[2] = {0, 20};
    float floats[2] = {0};
    float out = 0;
    ferry_array half = ferry_view_as(FERRY_IN((uint16_t[]){0x3800}, 1), FERRY_F16);
    ferry_arg good[] = {FERRY_ARG(1),
                        FERRY_VALUE(pair),
                        FERRY_VALUE(items[0]),
                        FERRY_ARG(FERRY_IN(items, 2)),
                        FERRY_ARG(FERRY_OUT(&out, 1)),
                        FERRY_ARG(1.0),
                        FERRY_UNCHECKED(FERRY_IN(floats, 2)),
                        FERRY_ARG(half),
                        FERRY_ARG(FERRY_IN(pair, 2))};
    const struct {
        size_t index;
        ferry_arg argument;
        const char *message;
    } wrong[] = {
        {0, FERRY_ARG(1e300), "overflows f32"},
        {1, FERRY_VALUE(floats), "2 x u32"},
        {1, FERRY_ARG(3), "FERRY_VALUE"},
        {2, FERRY_VALUE(pair), "a struct of 12 bytes"},
        {3, FERRY_ARG(FERRY_IN(floats, 2)), "a struct of 12 bytes"},
        {4, FERRY_ARG(FERRY_OUT(pair, 2)), "points to f32"},
        {5, FERRY_ARG(0.5), "whole number"},
        {6, FERRY_ARG(FERRY_IN(floats, 2)), "FERRY_UNCHECKED"},
        {7, FERRY_ARG(FERRY_IN(floats, 2)), "points to f16"},
    };

    OK(ferry_launch(q, k, one, good, LENGTH(good)));
    assert_true(out == 4322.5f);
    for (size_t i = 0; i < LENGTH(wrong); i++) {
        ferry_arg arguments[LENGTH(good)];
        memcpy(arguments, good, sizeof good);
        arguments[wrong[i].index] = wrong[i].argument;
        INVALID(ferry_launch(q, k, one, arguments, LENGTH(good)), wrong[i].message,
                ferry_kernel_signature(k)->parameters[wrong[i].index]->declaration);
    }
    ferry_kernel_release(k);
}

CASE(zero_to_many_arguments_are_evaluated_once) {
    char source[2048] = "kernel void k(global int *out";
    char *end = source + strlen(source);
    int out = 0;
    int evaluated = 0;

    for (int i = 1; i < 32; i++)
        end += sprintf(end, ", int a%d", i);
    sprintf(end, ") { *out = a1 + a16 * 100 + a31 * 10000; }");
    ferry_kernel *many = compile(source);
    ferry_kernel *none = compile("kernel void none(void) {}");
    ferry_kernel *fixed =
        compile("__attribute__((reqd_work_group_size(2, 1, 1))) kernel void fixed() {}");

    OK(ferry_run(q, none, one));
    assert_int_equal(ferry_kernel_signature(fixed)->required_local_size[0], 2);
    ferry_kernel_release(fixed);
    OK(ferry_run(q, many, one, FERRY_OUT(&out, 1), ++evaluated, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12,
                 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31));
    assert_int_equal(out, 311601);
    assert_int_equal(evaluated, 1);
    ferry_kernel_release(many);
    ferry_kernel_release(none);
}

CASE(access_hints_are_held_against_const) {
    ferry_kernel *k =
        compile("kernel void k(global const int *in, global int *out) { *out = *in + 1; }");
    ferry_array in;
    ferry_array out;

    OK(ferry_alloc(q, FERRY_I32, FERRY_SHAPE(1),
                   &FERRY_INIT(ferry_alloc_options, .access = FERRY_READ_ONLY, .host_visible = 1),
                   &in));
    OK(ferry_alloc(q, FERRY_I32, FERRY_SHAPE(1),
                   &FERRY_INIT(ferry_alloc_options, .access = FERRY_WRITE_ONLY), &out));
    OK(ferry_fill(q, in, 41));
    OK(ferry_run(q, k, one, in, out));
    expect_all(q, out, 42);
    INVALID(ferry_run(q, k, one, in, in), "*out", "read-only");
    INVALID(ferry_run(q, k, one, out, out), "*in", "write-only");
    ferry_free(&in);
    ferry_free(&out);
    ferry_kernel_release(k);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(numbers_are_converted_to_the_parameter),    TEST(floats_take_the_nearest_value),
        TEST(every_half_is_rounded_to_nearest_even),     TEST(arrays_must_match_the_pointer),
        TEST(vectors_of_three_need_their_padding),       TEST(typedefs_and_structs_are_resolved),
        TEST(zero_to_many_arguments_are_evaluated_once), TEST(access_hints_are_held_against_const),
    };
    start_tests(argc, argv, false);
    return end_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
