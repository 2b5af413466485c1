/* Each round times both sides back to back, in alternating order, so a drift in the machine's speed
 * favours neither. Counting the rounds won needs no model of the noise: equals win 10 of 11 once in
 * 170 duels. */
#include "tune/duel.h"

#include <math.h>

enum { ROUNDS = 11 };
#define LEAST_SPEEDUP 1.02

typedef double rounds[ROUNDS][MOST_WORKLOADS];

static double median(double *values, int count) {
    for (int i = 1; i < count; i++) {
        double value = values[i];
        int at = i;
        for (; at > 0 && values[at - 1] > value; at--)
            values[at] = values[at - 1];
        values[at] = value;
    }
    return (values[count / 2] + values[(count - 1) / 2]) / 2;
}

static void take_medians(rounds times, int count, int workloads, double *medians) {
    for (int work = 0; work < workloads; work++) {
        double values[ROUNDS];
        for (int round = 0; round < count; round++)
            values[round] = times[round][work];
        medians[work] = median(values, count);
    }
}

static double speedup_of(const double *seconds, const double *rival_seconds, int workloads,
                         workload_set reach) {
    double product = 1;
    int count = 0;

    for (int work = 0; work < workloads; work++) {
        if (!(reach >> work & 1)) continue;
        product *= rival_seconds[work] / seconds[work];
        count++;
    }
    return count ? pow(product, 1.0 / count) : 1;
}

bool duel_run(const judge *rules, const fy_tuning *rival, int losses_allowed, comparison *result) {
    rounds own, others;
    double speedups[ROUNDS];
    int count = 0, losses = 0;
    workload_set reach = result->reach;

    result->verdict = VERDICT_REJECTED;
    do {
        bool rival_first = count % 2;
        if (rival_first && !rules->measure(rules->state, rival, reach, others[count])) return false;
        if (!rules->measure(rules->state, &result->tuning, reach, own[count])) return true;
        if (!rival_first && !rules->measure(rules->state, rival, reach, others[count]))
            return false;
        speedups[count] = speedup_of(own[count], others[count], rules->workloads, reach);
        losses += speedups[count++] <= 1;
    } while (count < ROUNDS && losses <= losses_allowed);

    take_medians(own, count, rules->workloads, result->seconds);
    take_medians(others, count, rules->workloads, result->rival_seconds);
    result->speedup = median(speedups, count);
    bool faster = losses <= losses_allowed && result->speedup >= LEAST_SPEEDUP;
    result->verdict = faster ? VERDICT_FASTER : VERDICT_NO_GAIN;
    return true;
}
