/* The checks that `ferry bench` and `ferry tune` rely on do notice wrong results. */
#include "support.h"
#include "tune/bout.h"
#include "tune/footprint.h"

CASE(every_family_has_cases_to_be_tuned_for) {
    const fy_op_family *const *family = fy_op_families;

    for (const suite *const *each = suites; *each && *family; each++) {
        int scored = 0;
        if (strcmp((*each)->family, (*family)->name) != 0) continue;
        for (const workload *work = (*each)->cases; work->name; work++)
            scored += work->scored;
        assert_in_range(scored, 1, MOST_WORKLOADS);
        family++;
    }
    if (*family) fail_msg("%s has no suite, or has it out of order", (*family)->name);
}

/* It flips the top bit of the first element, and then of one further in. */
static void expect_flips_noticed(const call *job, ferry_array out) {
    int64_t size = (int64_t)ferry_type_size(out.type);

    for (int64_t fifth = 0; fifth <= 2; fifth += 2) {
        uint8_t *top = (uint8_t *)out.data + (ferry_array_elements(out) * fifth / 5 + 1) * size - 1;
        uint8_t flip = out.type == FERRY_F32 || out.type == FERRY_C64 ? 0x7F : 0x80;

        *top ^= flip;
        if (job->work->check(job)) fail_msg("%s takes a wrong result", job->work->name);
        *top ^= flip;
    }
}

CASE(one_wrong_element_fails_every_check) {
    stock store = {.queue = q};

    for (const suite *const *family = suites; *family; family++) {
        for (const workload *work = (*family)->cases; work->name; work++) {
            double seconds = 0;
            trial ready;

            OK(trial_prepare(&store, work, 256 * FY_KIB, FERRY_PLACE_DEVICE, &ready));
            OK(fy_within(trial_verify(&ready, &seconds), work->name));
            for (int i = 0; i < PORTS && ready.on_host.out[i].place; i++)
                expect_flips_noticed(&ready.on_host, ready.on_host.out[i]);
        }
    }
    stock_free(&store);
}

enum { RIGHT = 1, IDLE, WRONG_AT_ODD_SIZES, FAILING };

static const fy_preset presets[] = {{"default", {{RIGHT}}}, {0}};
static const fy_op_family toy = {
    "toy", {{"way", {RIGHT, IDLE, WRONG_AT_ODD_SIZES, FAILING}}}, presets};

static ferry_status run_toy(const call *job) {
    int32_t way = fy_tuning_for(q->context->device, &toy).values[0];
    int64_t count = way == WRONG_AT_ODD_SIZES ? job->elements / 2 * 2 : job->elements;

    if (way == IDLE) return FERRY_OK;
    if (way == FAILING) return fy_invalid("the toy broke");
    return ferry_copy(q, ferry_view_slice(job->out[0], 0, 0, count),
                      ferry_view_slice(job->in[0], 0, 0, count));
}

static bool check_toy(const call *job) {
    return !memcmp(job->out[0].data, job->in[0].data, (size_t)job->elements * sizeof(uint32_t));
}

CASE(candidates_that_skip_work_or_fail_are_rejected) {
    static const workload cases[] = {{"toy", "toy", workload_plan_row, run_toy, check_toy,
                                      FERRY_U32, CONTENT_BITS, .scored = true},
                                     {0}};
    static const atomic_bool never;
    stock store = {.queue = q};
    bout round = {.store = &store,
                  .suite = &(suite){"toy", cases, false},
                  .family = &toy,
                  .size = SMALLEST_SIZE,
                  .seconds = 1e9,
                  .interrupted = &never};
    finding found;

    assert_true(bout_run(&round, &found));
    assert_int_equal(found.rejected, 3);
    assert_int_equal(found.best.tuning.values[0], RIGHT);
    assert_int_equal(fy_tuning_for(q->context->device, &toy).values[0], RIGHT);
    stock_free(&store);
}

static uint64_t footprint_after(const trial *before, const trial *ready) {
    uint64_t footprint = 0;

    OK(footprint_take(before, &footprint));
    OK(footprint_take(ready, &footprint));
    return footprint;
}

CASE(a_footprint_changes_with_the_launches_alone) {
    stock store = {.queue = q};
    trial longer, shorter;

    OK(trial_prepare(&store, map_suite.cases, 256 * FY_KIB, FERRY_PLACE_DEVICE, &longer));
    OK(trial_prepare(&store, map_suite.cases, 256 * FY_KIB - 16, FERRY_PLACE_DEVICE, &shorter));
    uint64_t footprint = footprint_after(&longer, &longer);
    assert_int_not_equal(footprint, 0);
    assert_int_equal(footprint_after(&longer, &longer), footprint);
    assert_int_not_equal(footprint_after(&longer, &shorter), footprint);
    stock_free(&store);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(every_family_has_cases_to_be_tuned_for),
        TEST(one_wrong_element_fails_every_check),
        TEST(candidates_that_skip_work_or_fail_are_rejected),
        TEST(a_footprint_changes_with_the_launches_alone),
    };
    start_tests(argc, argv, false);
    return end_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
