/* A candidate costs a compile, so the likeliest come first: one knob one step from the best values,
 * then one knob further off, then two knobs one step each. After a gain it starts over. A
 * candidate that changes no workload's launches is passed over. */
#include "tune/duel.h"

#include <string.h>

enum { MOST_CANDIDATES = 2048, LOSSES_IN_SEARCH = 1, LOSSES_IN_CONFIRMATION = 2 };
#define MOST_SLOWDOWN 1.05

typedef struct search {
    const fy_knob *knobs;
    int knob_count;
    const judge *rules;
    finding *result;

    fy_tuning best;
    double slowdown[MOST_WORKLOADS];   /* of the best against the start */
    workload_set reach[FY_MOST_KNOBS]; /* what turning each knob alone has changed */
    int gains;
    bool out_of_time, failed;
    int seen_count;
    fy_tuning seen[MOST_CANDIDATES];
} search;

static bool is_over(const search *hunt) {
    return hunt->out_of_time || hunt->failed;
}

static bool was_seen(const search *hunt, const fy_tuning *tuning) {
    for (int i = 0; i < hunt->seen_count; i++) {
        if (!memcmp(&hunt->seen[i], tuning, sizeof *tuning)) return true;
    }
    return false;
}

/* False if that leads off the knob's choices. */
static bool turn(const search *hunt, fy_tuning *tuning, int index, int steps) {
    const fy_knob *knob = &hunt->knobs[index];
    int position = fy_knob_position(knob, tuning->values[index]) + steps;

    if (position < 0 || position >= fy_knob_count(knob)) return false;
    tuning->values[index] = knob->choices[position];
    return true;
}

static double slowdown_with(const search *hunt, const comparison *candidate, int work) {
    if (!(candidate->reach >> work & 1)) return hunt->slowdown[work];
    return hunt->slowdown[work] * candidate->seconds[work] / candidate->rival_seconds[work];
}

static void weigh(search *hunt, comparison *candidate) {
    const judge *rules = hunt->rules;

    if (!rules->verify(rules->state, &candidate->tuning, false)) return;
    hunt->failed = !duel_run(rules, &hunt->best, LOSSES_IN_SEARCH, candidate);
    for (int work = 0; work < rules->workloads && candidate->verdict == VERDICT_FASTER; work++) {
        if (slowdown_with(hunt, candidate, work) > MOST_SLOWDOWN)
            candidate->verdict = VERDICT_LOPSIDED;
    }
    if (candidate->verdict == VERDICT_FASTER &&
        !rules->verify(rules->state, &candidate->tuning, true))
        candidate->verdict = VERDICT_REJECTED;
}

/* True if it is the new best. What it changes is added to `reach`. */
static bool consider(search *hunt, fy_tuning tuning, workload_set *reach) {
    const judge *rules = hunt->rules;
    comparison candidate = {.tuning = tuning, .verdict = VERDICT_REJECTED};

    if (is_over(hunt) || was_seen(hunt, &tuning)) return false;
    hunt->out_of_time = hunt->seen_count == MOST_CANDIDATES || !rules->has_time(rules->state);
    if (hunt->out_of_time) return false;
    hunt->seen[hunt->seen_count++] = tuning;

    candidate.reach = rules->reach(rules->state, &tuning, &hunt->best);
    *reach |= candidate.reach;
    if (!candidate.reach) return false;
    weigh(hunt, &candidate);
    if (hunt->failed) return false;
    hunt->result->candidates++;
    hunt->result->rejected += candidate.verdict == VERDICT_REJECTED;
    rules->tell(rules->state, &candidate);
    if (candidate.verdict != VERDICT_FASTER) return false;

    for (int work = 0; work < rules->workloads; work++)
        hunt->slowdown[work] = slowdown_with(hunt, &candidate, work);
    hunt->best = tuning;
    hunt->gains++;
    return true;
}

/* Goes on in one direction for as long as that gains. A knob that has changed nothing so far gets
 * only its nearest and its furthest choices. */
static void walk(search *hunt, int index, int steps) {
    fy_tuning tuning = hunt->best, beyond = tuning;
    int step = steps > 0 ? 1 : -1;

    if (!hunt->reach[index] && steps != step && turn(hunt, &beyond, index, steps + step)) return;
    while (turn(hunt, &tuning, index, steps) && consider(hunt, tuning, &hunt->reach[index]))
        steps = step;
}

static bool try_singles(search *hunt) {
    int gains = hunt->gains;

    for (int distance = 1; distance < FY_MOST_CHOICES && hunt->gains == gains; distance++) {
        for (int index = 0; index < hunt->knob_count; index++) {
            walk(hunt, index, distance);
            walk(hunt, index, -distance);
        }
    }
    return hunt->gains > gains;
}

/* Opposite directions come first: they trade one size for another, and keep the product. */
static bool try_pairs(search *hunt) {
    static const int steps[][2] = {{1, -1}, {-1, 1}, {1, 1}, {-1, -1}};

    for (size_t way = 0; way < FY_LENGTH(steps); way++) {
        for (int first = 0; first < hunt->knob_count; first++) {
            for (int second = first + 1; second < hunt->knob_count; second++) {
                fy_tuning tuning = hunt->best;
                workload_set shared = hunt->reach[first] & hunt->reach[second];
                if (shared && turn(hunt, &tuning, first, steps[way][0]) &&
                    turn(hunt, &tuning, second, steps[way][1]) && consider(hunt, tuning, &shared))
                    return true;
            }
        }
    }
    return false;
}

/* The winner of many duels may owe it to luck, so it has to beat the start once more. */
static bool confirm(const search *hunt, fy_tuning start, comparison *best) {
    *best = (comparison){.tuning = hunt->best, .verdict = VERDICT_NO_GAIN};
    if (hunt->gains) best->reach = hunt->rules->reach(hunt->rules->state, &hunt->best, &start);
    if (hunt->gains && !duel_run(hunt->rules, &start, LOSSES_IN_CONFIRMATION, best)) return false;
    if (best->verdict == VERDICT_FASTER) return true;
    if (best->verdict == VERDICT_REJECTED) return false;

    *best = (comparison){.tuning = start, .verdict = VERDICT_NO_GAIN, .speedup = 1};
    if (!hunt->rules->measure(hunt->rules->state, &start, ALL_WORKLOADS, best->seconds))
        return false;
    memcpy(best->rival_seconds, best->seconds, sizeof best->seconds);
    return true;
}

bool search_run(const fy_op_family *family, fy_tuning start, const judge *rules, finding *result) {
    search hunt = {.knobs = family->knobs, .rules = rules, .result = result, .best = start};

    *result = (finding){0};
    while (family->knobs[hunt.knob_count].name)
        hunt.knob_count++;
    for (int work = 0; work < rules->workloads; work++)
        hunt.slowdown[work] = 1;
    hunt.seen[hunt.seen_count++] = start;

    if (!rules->verify(rules->state, &start, false)) return false;
    for (bool gained = true; gained;)
        gained = try_singles(&hunt) || try_pairs(&hunt);
    result->exhausted = !is_over(&hunt);
    return !hunt.failed && confirm(&hunt, start, &result->best);
}
