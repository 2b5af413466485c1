#include "bench/ops/table.h"

#include "bench/ops/timing.h"
#include "progress.h"

#include <stdio.h>
#include <string.h>

static const workload copy_case = {.benchmark = "copy", .name = "copy"};
static const ferry_place places[] = {FERRY_PLACE_DEVICE, FERRY_PLACE_HOST};

typedef struct table {
    bench *session;
    const op_request *request;
    stock store;
    double ceiling; /* bytes a second */
} table;

static bool is_called(const workload *work, const char *name) {
    return !strcmp(name, "ops") || !strcmp(name, work->benchmark) || !strcmp(name, work->name);
}

static bool is_chosen(const op_request *request, const workload *work) {
    for (int i = 0; i < request->name_count; i++) {
        if (is_called(work, request->names[i])) return true;
    }
    return !request->name_count;
}

bool bench_ops_knows(const char *name) {
    for (const suite *const *family = suites; *family; family++) {
        for (const workload *work = (*family)->cases; work->name; work++) {
            if (is_called(work, name)) return true;
        }
    }
    return is_called(&copy_case, name);
}

static const char *name_of(ferry_place place) {
    return place == FERRY_PLACE_HOST ? "host" : "device";
}

static void print_heading(void) {
    progress_hide();
    printf("\n%-21s%-7s%12s%13s%9s%14s%10s\n", "op", "place", "elements", "time", "spread", "rate",
           "of copy");
    progress_show();
}

static void report(const table *rows, const workload *work, ferry_place place, const timing *time) {
    double rate = (double)time->bytes / time->seconds;

    if (!rows->session->results) {
        progress_hide();
        printf("%-21s%-7s%12lld%10.3f ms%8.1f%%%9.1f GB/s%9.1f%%\n", work->name, name_of(place),
               (long long)time->elements, time->seconds * 1e3, time->spread * 100, rate / 1e9,
               rate / rows->ceiling * 100);
        progress_show();
        return;
    }
    cJSON *object = json_append_object(rows->session->results);
    cJSON_AddStringToObject(object, "benchmark", work->benchmark);
    cJSON_AddStringToObject(object, "case", work->name);
    cJSON_AddStringToObject(object, "way", "ferry");
    cJSON_AddStringToObject(object, "place", name_of(place));
    json_add_count(object, "elements", (uint64_t)time->elements);
    json_add_count(object, "bytes", (uint64_t)time->bytes);
    json_add_count(object, "runs", (uint64_t)time->runs);
    cJSON_AddNumberToObject(object, "seconds", time->seconds);
    cJSON_AddNumberToObject(object, "spread", time->spread);
    cJSON_AddNumberToObject(object, "bytes_per_second", rate);
    cJSON_AddNumberToObject(object, "share_of_copy", rate / rows->ceiling);
}

static cli_result run_row(table *rows, const suite *family, const workload *work,
                          ferry_place place) {
    int64_t size = rows->request->size;
    timing time;

    cli_result result = size ? CLI_OK : workload_usual_size(rows->store.queue, family, &size);
    if (result) return result;
    ferry_status status = family ? timing_take(&rows->store, work, size, place, &time)
                                 : timing_of_copy(&rows->store, size, place, &time);
    if (status) return cli_fail("%s, %s: %s", work->name, name_of(place), ferry_last_error());

    if (!family && place == FERRY_PLACE_DEVICE) rows->ceiling = (double)time.bytes / time.seconds;
    report(rows, work, place, &time);
    return CLI_OK;
}

/* A case that fails does not stop the others, so one run shows them all. */
static cli_result run_suite(table *rows, const suite *family) {
    cli_result result = CLI_OK;

    for (const workload *work = family->cases; work->name; work++) {
        if (!is_chosen(rows->request, work)) continue;
        cli_stage(work->name);
        for (size_t i = 0; i < FY_LENGTH(places); i++) {
            if (rows->request->place && rows->request->place != places[i]) continue;
            if (run_row(rows, family, work, places[i])) result = CLI_FAILED;
        }
    }
    return result;
}

static cli_result run_copies(table *rows) {
    bool on_host = rows->request->place != FERRY_PLACE_DEVICE;

    cli_stage(copy_case.name);
    cli_result result = run_row(rows, NULL, &copy_case, FERRY_PLACE_DEVICE);
    if (!result && on_host && is_chosen(rows->request, &copy_case))
        result = run_row(rows, NULL, &copy_case, FERRY_PLACE_HOST);
    return result;
}

cli_result bench_ops(bench *session, const op_request *request) {
    table rows = {session, request, {.queue = session->queue}, 0};

    if (ferry_tuning_reload()) cli_say("warning: %s", ferry_last_error());
    if (!session->results) print_heading();

    cli_result result = run_copies(&rows);
    for (const suite *const *family = suites; *family && rows.ceiling > 0; family++) {
        if (run_suite(&rows, *family)) result = CLI_FAILED;
    }
    stock_free(&rows.store);
    return result;
}
