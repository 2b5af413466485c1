/* What `ferry tune` prints. */
#include "progress.h"
#include "tune/bout.h"

#include <stdio.h>

static const char *const verdicts[] = {
    [VERDICT_REJECTED] = "rejected",
    [VERDICT_NO_GAIN] = "no gain",
    [VERDICT_LOPSIDED] = "lopsided",
    [VERDICT_FASTER] = "faster",
};

static void print_values(const bout *round, const fy_tuning *tuning) {
    const fy_knob *knobs = round->family->knobs;

    for (int i = 0; knobs[i].name; i++)
        printf(" %s=%s", knobs[i].name, fy_knob_value(&knobs[i], tuning->values[i]).text);
}

static void add_values(cJSON *object, const char *name, const bout *round,
                       const fy_tuning *tuning) {
    const fy_knob *knobs = round->family->knobs;
    cJSON *values = cJSON_AddObjectToObject(object, name);

    for (int i = 0; knobs[i].name; i++)
        cJSON_AddNumberToObject(values, knobs[i].name, tuning->values[i]);
}

static void add_times(cJSON *object, const char *name, const bout *round, const double *seconds) {
    cJSON *times = cJSON_AddObjectToObject(object, name);

    for (int i = 0; i < round->scored_count; i++)
        cJSON_AddNumberToObject(times, round->scored[i]->name, seconds[i]);
}

static void add_comparison(cJSON *object, const bout *round, const comparison *candidate) {
    add_values(object, "values", round, &candidate->tuning);
    cJSON_AddStringToObject(object, "verdict", verdicts[candidate->verdict]);
    if (candidate->verdict == VERDICT_REJECTED) {
        cJSON_AddStringToObject(object, "reason", ferry_last_error());
        return;
    }
    cJSON_AddNumberToObject(object, "speedup", candidate->speedup);
    add_times(object, "seconds", round, candidate->seconds);
    add_times(object, "rival_seconds", round, candidate->rival_seconds);
}

static void add_choices(const bout *round) {
    cJSON *choices = cJSON_AddObjectToObject(round->report, "choices");

    for (const fy_knob *knob = round->family->knobs; knob->name; knob++)
        cJSON_AddItemToObject(choices, knob->name,
                              cJSON_CreateIntArray(knob->choices, fy_knob_count(knob)));
}

void report_start(const bout *round) {
    const fy_knob *knobs = round->family->knobs;

    if (round->report) {
        cJSON_AddStringToObject(round->report, "family", round->family->name);
        json_add_count(round->report, "size", (uint64_t)round->size);
        add_choices(round);
        add_values(round->report, "start", round, &round->start);
        if (round->verbose) cJSON_AddArrayToObject(round->report, "candidates");
        return;
    }
    progress_hide();
    printf("\n%s, on %s, from", round->family->name, fy_bytes((uint64_t)round->size).text);
    print_values(round, &round->start);
    putchar('\n');
    if (round->verbose) {
        for (int i = 0; knobs[i].name; i++)
            printf("  %s: %s\n", knobs[i].name, fy_knob_choices(&knobs[i]).text);
        printf("  %-9s%8s", "times, ms", "speedup");
        for (int i = 0; i < round->scored_count; i++)
            printf(" %19s", round->scored[i]->name);
        putchar('\n');
    }
    progress_show();
}

void report_candidate(const bout *round, const comparison *candidate) {
    bool rejected = candidate->verdict == VERDICT_REJECTED;

    if (round->report && round->verbose)
        add_comparison(json_append_object(cJSON_GetObjectItem(round->report, "candidates")), round,
                       candidate);
    if (round->report || (!round->verbose && !rejected)) return;

    progress_hide();
    printf("  %-9s", verdicts[candidate->verdict]);
    if (!rejected) printf("%8.3f", candidate->speedup);
    for (int i = 0; i < round->scored_count && !rejected; i++)
        printf(" %19.4f", candidate->seconds[i] * 1e3);
    putchar(' ');
    print_values(round, &candidate->tuning);
    if (rejected) printf(": %s", ferry_last_error());
    putchar('\n');
    progress_show();
}

void report_finding(const bout *round, const finding *result, bool saved) {
    const comparison *best = &result->best;

    if (round->report) {
        add_comparison(round->report, round, best);
        json_add_count(round->report, "tried", (uint64_t)result->candidates);
        json_add_count(round->report, "rejected", (uint64_t)result->rejected);
        cJSON_AddBoolToObject(round->report, "exhausted", result->exhausted);
        cJSON_AddBoolToObject(round->report, "saved", saved);
        return;
    }
    progress_hide();
    for (int i = 0; i < round->scored_count; i++) {
        printf("  %-21s%10.4f ms", round->scored[i]->name, best->seconds[i] * 1e3);
        if (best->verdict == VERDICT_FASTER) printf(", from %.4f ms", best->rival_seconds[i] * 1e3);
        putchar('\n');
    }
    printf("  %d tried%s: ", result->candidates, result->exhausted ? "" : " before time ran out");
    if (best->verdict == VERDICT_FASTER) {
        printf("%.1f%% faster with", (best->speedup - 1) * 100);
        print_values(round, &best->tuning);
        puts(saved ? "; saved" : "; not saved");
    } else {
        puts("no gain beyond the noise, so nothing changes");
    }
    progress_show();
}
