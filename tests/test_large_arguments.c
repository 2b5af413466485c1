/* Arguments past the size that a device promises to take. */
#include "support.h"

static const char source[] = "typedef struct { int values[5000]; } table;\n"
                             "kernel void last(global int *found, table given) {\n"
                             "    *found = given.values[4999];\n"
                             "}";

/* A GPU's compiler refuses the kernel itself, and PoCL runs it. */
CASE(a_refusal_names_the_size_and_the_limit) {
    static struct { int values[5000]; } table = {.values[4999] = 7};
    static const char *const refusals[] = {"clSetKernelArg 1 -51", "clEnqueueNDRangeKernel 1 -5"};
    int found = 0;

    if (!strstr(ferry_queue_device(q)->platform, "Portable")) skip();
    ferry_kernel *last = compile(source);
    for (size_t i = 0; i < LENGTH(refusals); i++) {
        driver_set("fail", refusals[i]);
        assert_true(ferry_run(q, last, FERRY_RANGE(1), FERRY_OUT(&found, 1), FERRY_VALUE(table)));
        assert_non_null(strstr(ferry_last_error(), "arguments take 20008 bytes"));
        assert_non_null(strstr(ferry_last_error(), "room for only 1024"));
    }
    OK(ferry_run(q, last, FERRY_RANGE(1), FERRY_OUT(&found, 1), FERRY_VALUE(table)));
    assert_int_equal(found, 7);
    ferry_kernel_release(last);
}

CASE(small_arguments_are_not_blamed) {
    ferry_kernel *nothing = compile("kernel void nothing(int n, local int *room) {}");

    driver_set("fail", "clEnqueueNDRangeKernel 1 -5");
    assert_true(ferry_run(q, nothing, FERRY_RANGE(1), 1, FERRY_LOCAL(2048)));
    assert_non_null(strstr(ferry_last_error(), "CL_OUT_OF_RESOURCES"));
    assert_null(strstr(ferry_last_error(), "arguments take"));
    ferry_kernel_release(nothing);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(a_refusal_names_the_size_and_the_limit),
        TEST(small_arguments_are_not_blamed),
    };

    start_tests(argc, argv, true);
    return end_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
