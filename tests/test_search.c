/* The search of `ferry tune`, on made-up measurements. */
#include "support.h"
#include "tune/search.h"

#include <math.h>

static const fy_op_family toy = {
    "toy", {{"a", {1, 2, 3, 4, 5, 6, 7, 8}}, {"b", {1, 2, 3, 4, 5, 6, 7, 8}}}, NULL};

typedef struct world {
    double (*cost)(int a, int b, int work);
    double noise;  /* each time is up to this share longer */
    double drift;  /* each measurement changes the machine's speed by this share */
    int wrong_a;   /* this value fails every check */
    int subtle_a;  /* this one only the thorough check */
    int failing_a; /* this one cannot be measured */
    int budget;    /* candidates; 0 for no end */
    workload_set reach_of_a, reach_of_b; /* with neither, each knob reaches all */
    int probes, measurements, told;
    bool tried[9][9];
} world;

static bool verify(void *state, const fy_tuning *tuning, bool thorough) {
    const world *made = state;
    return tuning->values[0] != made->wrong_a && !(thorough && tuning->values[0] == made->subtle_a);
}

static workload_set reach(void *state, const fy_tuning *tuning, const fy_tuning *rival) {
    world *made = state;

    made->probes++;
    if (!made->reach_of_a && !made->reach_of_b) return ALL_WORKLOADS;
    return (tuning->values[0] != rival->values[0] ? made->reach_of_a : 0) |
           (tuning->values[1] != rival->values[1] ? made->reach_of_b : 0);
}

static bool measure(void *state, const fy_tuning *tuning, workload_set wanted, double *seconds) {
    world *made = state;

    assert_true(wanted);
    assert_int_not_equal(tuning->values[0], made->wrong_a);
    made->measurements++;
    for (int work = 0; work < 2; work++) {
        seconds[work] = made->cost(tuning->values[0], tuning->values[1], work) *
                        (1 + made->noise * (double)random_below(1000) / 1000) *
                        pow(1 + made->drift, made->measurements);
    }
    return tuning->values[0] != made->failing_a;
}

static bool has_time(void *state) {
    const world *made = state;
    return !made->budget || made->told < made->budget;
}

static void tell(void *state, const comparison *candidate) {
    world *made = state;
    bool *tried = &made->tried[candidate->tuning.values[0]][candidate->tuning.values[1]];

    assert_false(*tried);
    *tried = true;
    made->told++;
}

static bool try_search(world made, finding *found) {
    judge rules = {&made, 2, verify, reach, measure, has_time, tell};
    return search_run(&toy, (fy_tuning){{4, 4}}, &rules, found);
}

static finding expect_best(world made, int a, int b) {
    finding found;

    assert_true(try_search(made, &found));
    assert_int_equal(found.best.tuning.values[0], a);
    assert_int_equal(found.best.tuning.values[1], b);
    assert_int_equal(found.best.verdict == VERDICT_FASTER, a != 4 || b != 4);
    return found;
}

#define COST(name, expression)                                                                     \
    static double name(int a, int b, int work) {                                                   \
        (void)a, (void)b, (void)work;                                                              \
        return (expression);                                                                       \
    }

COST(bowl, 1 + 0.2 * abs(a - 7) + 0.3 * abs(b - 2))
COST(falling, 1 - 0.1 * a + 0.1 * abs(b - 4))
COST(flat, 1)
COST(slight, a == 5 ? 0.99 : 1)
COST(far_off, a == 8 && b == 4 ? 0.5 : 1)
COST(valley, a + b == 8 ? 1 - 0.1 * a : 2)
COST(lopsided, a != 5 ? 1 : work ? 1.2 : 0.5)
COST(one_sided, a == 5 && work ? 0.97 : 1)
COST(creeping, work ? pow(1.03, a) : pow(0.7, a))

CASE(the_best_values_are_found_through_noise) {
    finding found = expect_best((world){.cost = bowl, .noise = 0.05}, 7, 2);

    assert_true(found.exhausted);
    assert_true(fabs(found.best.speedup - 2.2) < 0.1);
    expect_best((world){.cost = far_off}, 8, 4);
    expect_best((world){.cost = valley}, 7, 1);
}

CASE(a_wrong_candidate_never_wins) {
    assert_true(expect_best((world){.cost = falling, .wrong_a = 8}, 7, 4).rejected);
    assert_true(expect_best((world){.cost = falling, .subtle_a = 8}, 7, 4).rejected);
    assert_true(expect_best((world){.cost = falling, .failing_a = 8}, 7, 4).rejected);
    expect_best((world){.cost = falling, .wrong_a = 5}, 8, 4);
}

CASE(a_start_that_fails_ends_the_search) {
    finding found;

    assert_false(try_search((world){.cost = bowl, .wrong_a = 4}, &found));
    assert_false(try_search((world){.cost = bowl, .failing_a = 4}, &found));
}

/* Chance alone should change about 1 search in 300. */
CASE(noise_is_not_a_gain) {
    int changed = 0;

    seed_random(1);
    for (int i = 0; i < 300; i++) {
        finding found;
        assert_true(try_search((world){.cost = flat, .noise = 0.5}, &found));
        changed += found.best.verdict == VERDICT_FASTER;
    }
    assert_in_range(changed, 0, 4);
}

CASE(drift_and_slight_gains_change_nothing) {
    expect_best((world){.cost = flat, .drift = 0.05}, 4, 4);
    expect_best((world){.cost = flat, .drift = -0.05}, 4, 4);
    expect_best((world){.cost = slight}, 4, 4);
}

CASE(no_workload_gets_much_slower) {
    expect_best((world){.cost = lopsided}, 4, 4);
    expect_best((world){.cost = creeping}, 5, 4);
}

CASE(the_best_so_far_is_kept_when_time_runs_out) {
    finding found = expect_best((world){.cost = bowl, .budget = 2}, 6, 4);

    assert_false(found.exhausted);
    assert_int_equal(found.candidates, 2);
}

CASE(knobs_are_tried_only_for_what_they_change) {
    world made = {.cost = flat, .reach_of_a = 1};
    judge rules = {&made, 2, verify, reach, measure, has_time, tell};
    finding found;

    assert_true(search_run(&toy, (fy_tuning){{4, 4}}, &rules, &found));
    assert_int_equal(found.candidates, 7);
    assert_int_equal(made.probes, 7 + 4);
    found = expect_best((world){.cost = flat, .reach_of_a = 1, .reach_of_b = 2}, 4, 4);
    assert_int_equal(found.candidates, 7 + 7);
    expect_best((world){.cost = one_sided, .reach_of_a = 2}, 5, 4);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(the_best_values_are_found_through_noise),
        TEST(a_wrong_candidate_never_wins),
        TEST(a_start_that_fails_ends_the_search),
        TEST(noise_is_not_a_gain),
        TEST(drift_and_slight_gains_change_nothing),
        TEST(no_workload_gets_much_slower),
        TEST(the_best_so_far_is_kept_when_time_runs_out),
        TEST(knobs_are_tried_only_for_what_they_change),
    };
    start_tests(argc, argv, false);
    return end_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
