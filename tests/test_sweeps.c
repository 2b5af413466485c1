/* Every OpenCL call and every allocation fails in turn, in each public workflow. sweeps/sweep.h
 * says what must hold then. */
#include "sweeps/sweep.h"

enum { MOST_WORKFLOWS = 128 };

static size_t workflow_count;
static size_t begun_count;

static void sweep_case(void **state) {
    begun_count++;
    sweep(*state);
}

/* On a GPU's routes some workflows may be left out. */
CASE(every_function_that_can_fail_was_swept) {
    static const char *const functions[] = {
#include "fallible.inc"
    };
    int missing = 0;

    if (begun_count < workflow_count || main_device->kind != FERRY_DEVICE_CPU) skip();
    assert_true(LENGTH(functions) > 80);
    for (size_t i = 0; i < LENGTH(functions); i++) {
        if (was_swept(functions[i])) continue;
        print_error("no workflow in tests/sweeps/ has a step that calls %s\n", functions[i]);
        missing++;
    }
    assert_int_equal(missing, 0);
    print_message("public functions: %zu\n", LENGTH(functions));
}

int main(int argc, char **argv) {
    const workflow *const lists[] = {opening_workflows, program_workflows, transfer_workflows,
                                     stream_workflows,  op_workflows,      summary_workflows};
    static struct CMUnitTest tests[MOST_WORKFLOWS];

    for (size_t i = 0; i < LENGTH(lists); i++) {
        for (const workflow *work = lists[i]; work->name; work++)
            tests[workflow_count++] = (struct CMUnitTest){
                .name = work->name, .test_func = sweep_case, .initial_state = (void *)work};
    }
    tests[workflow_count] = (struct CMUnitTest)TEST(every_function_that_can_fail_was_swept);

    start_tests(argc, argv, true);
    start_sweeps();
    int failures = _cmocka_run_group_tests("sweeps", tests, workflow_count + 1, NULL, NULL);
    print_sweep_totals();
    return end_tests(failures);
}
