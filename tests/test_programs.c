/* Sources, includes, defines and build errors. */
#include "support.h"

#include <locale.h>
#include <sys/stat.h>

#define ANSWER(expression) "kernel void k(global int *out) { *out = " expression "; }\n"

static int answer_of(ferry_kernel *kernel) {
    int answer = 0;
    OK(ferry_run(q, kernel, FERRY_RANGE(1), FERRY_OUT(&answer, 1)));
    ferry_kernel_release(kernel);
    return answer;
}

static int answer_from(const char *path, const ferry_build_options *options) {
    ferry_kernel *kernel = NULL;
    OK(ferry_compile_file(q, path, NULL, options, &kernel));
    return answer_of(kernel);
}

CASE(a_program_has_several_kernels) {
    ferry_program *program = NULL;
    ferry_kernel *kernel = NULL;

    OK(ferry_program_build(
        q, "kernel void z(float4 v, local uint *t, constant char *c) {}" ANSWER("4"), NULL,
        &program));
    const ferry_program_info *about = ferry_program_describe(program);
    assert_int_equal(about->kernel_count, 2);
    assert_string_equal(about->kernels[0]->declaration, "k(global int *out)");
    assert_string_equal(about->kernels[1]->declaration,
                        "z(float4 v, local uint *t, constant char *c)");

    INVALID(ferry_program_kernel(program, NULL, &kernel), "2 kernels", "k, z");
    INVALID(ferry_program_kernel(program, "y", &kernel), "no kernel \"y\"", "k, z");
    assert_null(kernel);
    OK(ferry_program_kernel(program, "k", &kernel));
    assert_ptr_equal(ferry_kernel_program(kernel), program);
    ferry_program_release(program);
    assert_int_equal(answer_of(kernel), 4);
    INVALID(ferry_compile(q, "int f(void) { return 1; }", NULL, NULL, &kernel), "no kernel");
}

/* PoCL renames these with macros. */
CASE(names_of_built_in_functions_stay_as_written) {
    ferry_kernel *kernel = NULL;

    OK(ferry_compile(q, "kernel void normalize(global int *length) { *length = 3; }", "normalize",
                     NULL, &kernel));
    assert_string_equal(ferry_kernel_signature(kernel)->declaration,
                        "normalize(global int *length)");
    assert_int_equal(answer_of(kernel), 3);
}

CASE(includes_resolve_beside_the_file_then_in_the_paths) {
    const char *paths[] = {"with space"};

    mkdir("project", 0700);
    mkdir("project/parts", 0700);
    mkdir("with space", 0700);
    write_file("project/main.cl", "\xef\xbb\xbf#include \"parts/a.h\"\r\n"
                                  "  #  include /* aside */ <b.h> // why\r\n"
                                  "/*\n#include \"ruin.h\"\n*/\n"
                                  "#if 0\n#include \"absent.h\"\n#endif\n" ANSWER("A + B + C"));
    write_file("project/ruin.h", "*/ ruin");
    write_file("project/b.h", "#error angle brackets do not look here\n");
    write_file("project/parts/a.h", "#include \"c.h\"\n#define A 1");
    write_file("project/parts/c.h", "#define C 300 // no newline \\");
    write_file("with space/b.h", "#define B 20\n");
    write_file("with space/c.h", "#error the one beside comes first\n");

    assert_int_equal(
        answer_from("project/main.cl", &FERRY_INIT(ferry_build_options, .include_paths = paths,
                                                   .include_path_count = 1)),
        321);
    assert_int_equal(answer_from("project/main.cl",
                                 &FERRY_INIT(ferry_build_options, .flags = "-I \"with space\" -w")),
                     321);
}

CASE(guards_and_cycles_work_as_in_c) {
    write_file("a.h", "#ifndef A_H\n#define A_H\n#include \"b.h\"\nconstant int a = 1;\n#endif\n");
    write_file("b.h", "#pragma once\n#include \"a.h\"\n#include \"./b.h\"\nconstant int b = 20;\n");
    write_file("term.h", "+ 100\n");
    write_file("guards.cl",
               "#ifdef NEVER\n#include \"b.h\"\n#endif\n#include \"b.h\"\n#include \"a.h\"\n"
               "#include \"b.h\"\n" ANSWER("a + b\n#include \"term.h\"\n#include \"term.h\"\n"));
    assert_int_equal(answer_from("guards.cl", NULL), 221);

    ferry_kernel *kernel = NULL;
    write_file("loop.cl", "#include \"loop.cl\"\n");
    FAILS(ferry_compile_file(q, "loop.cl", NULL, NULL, &kernel), FERRY_ERROR_BUILD,
          "include itself");
}

CASE(a_default_that_looks_like_a_guard_hides_no_header) {
    write_file("scale.h", "#ifndef SCALE_H\n#define SCALE_H\n#define SCALE 10\n#endif\n");
    write_file("fast.h", "#ifndef FAST\n#define FAST 0\n#include \"scale.h\"\n#endif\n");
    write_file("fast.cl", "#include \"fast.h\"\n#include \"scale.h\"\n" ANSWER("SCALE + FAST"));
    assert_int_equal(answer_from("fast.cl", NULL), 10);
    assert_int_equal(answer_from("fast.cl", &FERRY_INIT(ferry_build_options, .flags = "-DFAST=1")),
                     11);
}

/* Each header includes all the ones before it. Pasted naively, that is 2^24 copies. */
CASE(a_web_of_headers_builds) {
    char includes[1024] = "";
    char text[2048];
    char name[32];

    for (int i = 0; i < 24; i++) {
        snprintf(name, sizeof name, "web%d.h", i);
        snprintf(
            text, sizeof text,
            "#ifndef WEB%d_H\n#define WEB%d_H\n%sconstant int v%d = %d;\n#undef OTHER\n#endif\n", i,
            i, includes, i, i);
        write_file(name, text);
        sprintf(includes + strlen(includes), "#include \"%s\"\n", name);
    }
    write_file("web.cl", "#include \"web23.h\"\n" ANSWER("v1 + v23"));
    write_file("maybe.cl", "#if 1\n#include \"web23.h\"\n#endif\n" ANSWER("v2 + v23"));
    assert_int_equal(answer_from("web.cl", NULL), 24);
    assert_int_equal(answer_from("maybe.cl", NULL), 25);

    ferry_program *program = NULL;
    OK(ferry_program_build_file(q, "web.cl", NULL, &program));
    assert_true(ferry_program_describe(program)->from_binary);
    ferry_program_release(program);
}

CASE(an_include_through_a_macro_is_never_stale) {
    ferry_program *program = NULL;

    mkdir("picked", 0700);
    mkdir("picked/deep", 0700);
    write_file("picked/main.cl",
               "#include \"deep/once.h\"\n#include \"deep/pick.h\"\n" ANSWER("VALUE * unit"));
    write_file("picked/deep/once.h", "#pragma once\nconstant int unit = 1;\n");
    write_file("picked/deep/pick.h", "#define WHICH \"value.h\"\n#include WHICH\n");
    write_file("picked/deep/value.h", "#include \"once.h\"\n#define VALUE 1\n");
    assert_int_equal(answer_from("picked/main.cl", NULL), 1);
    write_file("picked/deep/value.h", "#include \"once.h\"\n#define VALUE 2\n");
    assert_int_equal(answer_from("picked/main.cl", NULL), 2);

    OK(ferry_program_build_file(q, "picked/main.cl", NULL, &program));
    FAILS(ferry_program_save(program, "saved"), FERRY_ERROR_UNSUPPORTED, "macro");
    ferry_program_release(program);
}

CASE(build_errors_name_the_users_file_and_line) {
    ferry_define define = FERRY_DEFINE("UNUSED", 1);
    ferry_build_options options =
        FERRY_INIT(ferry_build_options, .defines = &define, .define_count = 1, .name = "mine");
    ferry_kernel *kernel = NULL;

    write_file("fine.h", "\n\n\n\n\n\n");
    write_file("broken.h", "\nconstant int y = unknown_in_header;\n");
    write_file("broken.cl", "#include \"fine.h\"\n#if 0\n#include \"fine.h\"\n#else\n/*\n*/\n"
                            "constant int x = unknown_in_main;\n#endif\n#include \"broken.h\"\n");
    FAILS(ferry_compile_file(q, "broken.cl", NULL, &options, &kernel), FERRY_ERROR_BUILD,
          "broken.cl:7:", "unknown_in_main", "broken.h:2:", "unknown_in_header");
    FAILS(ferry_compile(q, "\n#include \"absent.h\"", NULL, &options, &kernel), FERRY_ERROR_BUILD,
          "mine:2:", "absent.h");
    FAILS(ferry_compile(q, ANSWER("1"), NULL,
                        &FERRY_INIT(ferry_build_options, .flags = "-nonsense"), &kernel),
          FERRY_ERROR_BUILD, "-nonsense");
    FAILS(ferry_compile_file(q, "absent.cl", NULL, NULL, &kernel), FERRY_ERROR_FILE, "absent.cl",
          "No such");
    FAILS(ferry_compile_file(q, "/dev/zero", NULL, NULL, &kernel), FERRY_ERROR_FILE, "64 MiB");
    define = FERRY_DEFINE("two words", 1);
    INVALID(ferry_compile(q, ANSWER("1"), NULL, &options, &kernel), "two words");
    assert_null(kernel);
}

CASE(defines_keep_their_values_in_a_german_locale) {
    setenv("LOCPATH", built_path("locale"), 1);
    assert_non_null(setlocale(LC_NUMERIC, "de_DE"));
    assert_string_equal(localeconv()->decimal_point, ",");

    ferry_define defines[] = {
        FERRY_DEFINE("TENTH", 0.1f),       FERRY_DEFINE("THIRD", 1.0 / 3),
        FERRY_DEFINE("WHOLE", 2.0f),       FERRY_DEFINE("LOW", INT64_MIN),
        FERRY_DEFINE("HIGH", UINT64_MAX),  FERRY_DEFINE("BELOW", -3),
        FERRY_DEFINE("T", "unsigned int"), FERRY_DEFINE("WIDE", INT64_C(100000)),
        FERRY_DEFINE("BIT", 1u),           FERRY_DEFINE("TWICE(x)", "((x) * 2)"),
    };
    ferry_build_options options = FERRY_INIT(ferry_build_options, .defines = defines,
                                             .define_count = LENGTH(defines), .flags = "-DFLAG=1");
    ferry_kernel *kernel = NULL;
    double out[9];

    OK(ferry_compile(q,
                     "kernel void k(global double *out, int n) {"
                     "    out[0] = TENTH; out[1] = THIRD; out[2] = 1 / WHOLE; out[3] = LOW;"
                     "    out[4] = HIGH; out[5] = 1-BELOW; out[6] = TWICE((T)FLAG);"
                     "    out[7] = 50000 * WIDE; out[8] = BIT << 31 >> 31;"
                     "}",
                     NULL, &options, &kernel));
    OK(ferry_run(q, kernel, FERRY_RANGE(1), FERRY_OUT(out, 9), 0));
    assert_memory_equal(out, ((double[]){0.1f, 1.0 / 3, 0.5, -0x1p63, 0x1p64, 4, 2, 5e9, 1}),
                        sizeof out);
    INVALID(ferry_run(q, kernel, FERRY_RANGE(1), FERRY_OUT(out, 9), 2.5), "2.5");
    assert_string_equal(localeconv()->decimal_point, ",");
    setlocale(LC_NUMERIC, "C");
    ferry_kernel_release(kernel);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(a_program_has_several_kernels),
        TEST(names_of_built_in_functions_stay_as_written),
        TEST(includes_resolve_beside_the_file_then_in_the_paths),
        TEST(guards_and_cycles_work_as_in_c),
        TEST(a_default_that_looks_like_a_guard_hides_no_header),
        TEST(a_web_of_headers_builds),
        TEST(an_include_through_a_macro_is_never_stale),
        TEST(build_errors_name_the_users_file_and_line),
        TEST(defines_keep_their_values_in_a_german_locale),
    };
    start_tests(argc, argv, false);
    return end_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
