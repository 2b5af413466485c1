/* The cache and saved programs. */
#include "support.h"

#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

static const char source[] = "#include \"outer.h\"\n"
                             "typedef int whole;\n"
                             "kernel void k(whole a, global whole *out) { *out = a + VALUE; }\n";

/* Runs and releases the program, and says whether it came from a binary. */
static bool check(ferry_program *program, int value) {
    bool from_binary = ferry_program_describe(program)->from_binary;
    ferry_kernel *kernel = NULL;
    int out = 0;

    OK(ferry_program_kernel(program, "k", &kernel));
    ferry_program_release(program);
    INVALID(ferry_run(q, kernel, FERRY_RANGE(1), 0.5, FERRY_OUT(&out, 1)), "whole a",
            "whole number");
    OK(ferry_run(q, kernel, FERRY_RANGE(1), 100.0, FERRY_OUT(&out, 1)));
    assert_int_equal(out, 100 + value);
    ferry_kernel_release(kernel);
    return from_binary;
}

static bool cached(const ferry_build_options *options, int value) {
    ferry_program *program = NULL;
    OK(ferry_program_build(q, source, options, &program));
    return check(program, value);
}

static bool loaded(const char *path, int value) {
    ferry_program *program = NULL;
    OK(ferry_program_load(q, path, &program));
    return check(program, value);
}

static int start_afresh(void **state) {
    (void)state;
    write_file("outer.h", "#include \"inner.h\"\n");
    write_file("inner.h", "#define VALUE 1\n");
    return (int)ferry_cache_clear();
}

static const char *only_entry(void) {
    static char path[256];
    glob_t found;

    assert_int_equal(glob("cache/programs/*", 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    snprintf(path, sizeof path, "%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

static struct stat about(const char *path) {
    struct stat result;
    assert_int_equal(stat(path, &result), 0);
    return result;
}

static void flip_byte(const char *path, long offset) {
    FILE *file = fopen(path, "r+b");
    fseek(file, offset, SEEK_SET);
    int byte = fgetc(file);
    fseek(file, offset, SEEK_SET);
    fputc(byte ^ 1, file);
    fclose(file);
}

CASE(a_hit_skips_the_compiler_and_still_checks_arguments) {
    driver_set("arg_info", "source");
    assert_false(cached(NULL, 1));
    long compiles = driver_get("clCreateProgramWithSource");
    assert_true(cached(NULL, 1));
    assert_int_equal(driver_get("clCreateProgramWithSource"), compiles);
    assert_int_equal(about(only_entry()).st_mode & 0777, 0600);
    assert_int_equal(about("cache/programs").st_mode & 0777, 0700);
    driver_set("arg_info", "");
}

CASE(the_key_covers_nested_includes_and_options) {
    assert_false(cached(NULL, 1));
    write_file("inner.h", "#ifndef VALUE\n#define VALUE 2\n#endif\n");
    assert_false(cached(NULL, 2));
    assert_false(cached(&FERRY_INIT(ferry_build_options, .flags = "-DVALUE=3"), 3));
    assert_false(cached(&FERRY_INIT(ferry_build_options, .no_cache = 1), 2));
    assert_true(cached(NULL, 2));
}

/* Some drivers crash on a damaged binary, so none may see one. */
CASE(a_damaged_entry_is_rebuilt) {
    assert_false(cached(NULL, 1));
    for (int damage = 0; damage < 4; damage++) {
        long size = about(only_entry()).st_size;
        long loads = driver_get("clCreateProgramWithBinary");

        if (damage == 3) flip_byte(only_entry(), size - 100);
        else assert_int_equal(truncate(only_entry(), (long[]){0, 20, size - 1}[damage]), 0);
        assert_false(cached(NULL, 1));
        assert_int_equal(driver_get("clCreateProgramWithBinary"), loads);
    }
    driver_set("fail", "clCreateProgramWithBinary 1 -42");
    assert_false(cached(NULL, 1));
    assert_true(cached(NULL, 1));
}

CASE(a_folder_that_others_can_write_is_not_trusted) {
    ferry_cache_usage usage = FERRY_INIT(ferry_cache_usage);

    assert_false(cached(NULL, 1));
    chmod("cache/programs", 0777);
    assert_false(cached(NULL, 1));
    FAILS(ferry_cache_describe(&usage), FERRY_ERROR_FILE, "another user");
    chmod("cache/programs", 0700);
}

CASE(the_least_recently_used_entries_go) {
    ferry_cache_usage usage = FERRY_INIT(ferry_cache_usage);
    ferry_build_options second = FERRY_INIT(ferry_build_options, .flags = "-DSECOND");
    char limit[32];

    assert_false(cached(NULL, 1));
    snprintf(limit, sizeof limit, "%ld", (long)about(only_entry()).st_size * 5 / 2);
    setenv("FERRY_CACHE_LIMIT", limit, 1);
    assert_false(cached(&second, 1));
    usleep(20000); /* file times are coarse */
    assert_true(cached(NULL, 1));
    assert_false(cached(&FERRY_INIT(ferry_build_options, .flags = "-DTHIRD"), 1));

    OK(ferry_cache_describe(&usage));
    assert_int_equal(usage.entries, 2);
    assert_true(usage.bytes <= usage.limit);
    assert_true(cached(NULL, 1));
    assert_false(cached(&second, 1));
    unsetenv("FERRY_CACHE_LIMIT");
}

CASE(a_saved_program_needs_nothing_else) {
    ferry_program *program = NULL;

    OK(ferry_program_build(q, source, NULL, &program));
    OK(ferry_program_save(program, "saved"));
    FAILS(ferry_program_save(program, "absent/saved"), FERRY_ERROR_FILE, "absent/saved", "No such");
    ferry_program_release(program);
    OK(ferry_cache_clear());
    remove("inner.h");
    assert_true(loaded("saved", 1));

    /* One of the things that tell a compiler from another. */
    setenv("AMD_OCL_BUILD_OPTIONS", "-O1", 1);
    assert_false(loaded("saved", 1));
    unsetenv("AMD_OCL_BUILD_OPTIONS");

    flip_byte("saved", about("saved").st_size / 2);
    FAILS(ferry_program_load(q, "saved", &program), FERRY_ERROR_FILE, "saved is damaged");
    FAILS(ferry_program_load(q, "outer.h", &program), FERRY_ERROR_FILE,
          "outer.h is not a file that");
    assert_null(program);
}

/* The first was saved in format 1 for a device that no machine has, with its binary cut down. The
 * second has a later format's number, and a right checksum. */
CASE(saved_files_of_other_versions) {
    ferry_program *program = NULL;

    assert_false(loaded(built_path("data/format-1.ferry"), 7));
    FAILS(ferry_program_load(q, built_path("data/format-999.ferry"), &program),
          FERRY_ERROR_UNSUPPORTED, "newer Ferry");
}

CASE(a_failed_build_is_retried_unoptimized_on_request) {
    ferry_build_options retry = FERRY_INIT(ferry_build_options, .retry_unoptimized = 1);
    ferry_program *program = NULL;

    driver_set("optimizer", "broken");
    FAILS(ferry_program_build(q, source, NULL, &program), FERRY_ERROR_BUILD, "does not build");
    FAILS(ferry_program_build(q, "nonsense", &retry, &program), FERRY_ERROR_BUILD, "nonsense");
    OK(ferry_program_build(q, source, &retry, &program));
    assert_true(ferry_program_describe(program)->unoptimized);
    assert_non_null(strstr(ferry_program_describe(program)->log, "-cl-opt-disable"));
    check(program, 1);

    driver_set("optimizer", "");
    OK(ferry_program_build(q, source, &retry, &program));
    assert_false(ferry_program_describe(program)->unoptimized);
    check(program, 1);
}

#define FRESH(name) cmocka_unit_test_setup(name, start_afresh)

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        FRESH(a_hit_skips_the_compiler_and_still_checks_arguments),
        FRESH(the_key_covers_nested_includes_and_options),
        FRESH(a_damaged_entry_is_rebuilt),
        FRESH(a_folder_that_others_can_write_is_not_trusted),
        FRESH(the_least_recently_used_entries_go),
        FRESH(a_saved_program_needs_nothing_else),
        FRESH(saved_files_of_other_versions),
        FRESH(a_failed_build_is_retried_unoptimized_on_request),
    };
    start_tests(argc, argv, true);
    return end_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
