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

typedef struct row {
    const suite *family; /* NULL for the copy */
    const workload *work;
    ferry_place place;
    int64_t own_size; /* 0 for the request's */
} row;

static bool is_chosen(const op_request *request, const workload *work) {
    for (int i = 0; i < request->name_count; i++) {
        if (workload_is_called(work, request->names[i])) return true;
    }
    return !request->name_count;
}

/* What follows "CASE=" in the name, or NULL. */
static const char *own_size(const workload *work, const char *name) {
    size_t length = strlen(work->name);
    return !strncmp(name, work->name, length) && name[length] == '=' ? name + length + 1 : NULL;
}

cli_result bench_ops_knows(const char *name, bool *known) {
    int64_t size = 0;

    *known = true;
    for (const suite *const *family = suites; *family; family++) {
        for (const workload *work = (*family)->cases; work->name; work++) {
            const char *text = own_size(work, name);
            if (text) return workload_parse_size(work->name, text, &size);
            if (workload_is_called(work, name)) return CLI_OK;
        }
    }
    *known = workload_is_called(&copy_case, name);
    return CLI_OK;
}

static const char *name_of(ferry_place place) {
    return place == FERRY_PLACE_HOST ? "host" : "device";
}

static void print_heading(void) {
    progress_hide();
    printf("\n%-21s%-7s%12s%13s%9s%14s%10s%10s\n", "op", "place", "elements", "time", "spread",
           "rate", "of copy", "GFLOP/s");
    progress_show();
}

static void add_shape(cJSON *object, ferry_shape shape) {
    cJSON *lengths = cJSON_AddArrayToObject(object, "shape");

    for (int i = 0; i < shape.ndim; i++)
        cJSON_AddItemToArray(lengths, cJSON_CreateNumber((double)shape.lengths[i]));
}

static void report(const table *rows, const row *wanted, const timing *time) {
    const workload *work = wanted->work;
    ferry_place place = wanted->place;
    double flops = (double)time->operations / time->seconds;
    double rate = (double)time->bytes / time->seconds;

    if (!rows->session->results) {
        progress_hide();
        printf("%-21s%-7s%12lld%10.3f ms%8.1f%%%9.1f GB/s%9.1f%%", work->name, name_of(place),
               (long long)time->elements, time->seconds * 1e3, time->spread * 100, rate / 1e9,
               rate / rows->ceiling * 100);
        if (time->operations) printf("%10.1f", flops / 1e9);
        putchar('\n');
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
    if (time->problem.ndim) add_shape(object, time->problem);
    if (wanted->own_size) json_add_count(object, "own_size", (uint64_t)wanted->own_size);
    if (!time->operations) return;
    json_add_count(object, "operations", (uint64_t)time->operations);
    cJSON_AddNumberToObject(object, "operations_per_second", flops);
}

static cli_result run_row(table *rows, row wanted) {
    const suite *family = wanted.family;
    const workload *work = wanted.work;
    ferry_place place = wanted.place;
    int64_t size = wanted.own_size ? wanted.own_size : rows->request->size;
    timing time;

    cli_result result = size ? CLI_OK : workload_usual_size(rows->store.queue, family, &size);
    if (result) return result;
    ferry_status status = family ? timing_take(&rows->store, work, size, place, &time)
                                 : timing_of_copy(&rows->store, size, place, &time);
    if (status) return cli_fail("%s, %s: %s", work->name, name_of(place), ferry_last_error());

    if (!family && place == FERRY_PLACE_DEVICE) rows->ceiling = (double)time.bytes / time.seconds;
    report(rows, &wanted, &time);
    return CLI_OK;
}

static cli_result run_own_sizes(table *rows, const suite *family, const workload *work) {
    const op_request *request = rows->request;
    row wanted = {family, work, request->place ? request->place : FERRY_PLACE_DEVICE, 0};
    cli_result result = CLI_OK;

    for (int i = 0; i < request->name_count; i++) {
        const char *text = own_size(work, request->names[i]);
        if (!text) continue;
        cli_stage(request->names[i]);
        if (workload_parse_size(work->name, text, &wanted.own_size) || run_row(rows, wanted))
            result = CLI_FAILED;
    }
    return result;
}

/* A case that fails does not stop the others, so one run shows them all. */
static cli_result run_suite(table *rows, const suite *family) {
    cli_result result = CLI_OK;

    for (const workload *work = family->cases; work->name; work++) {
        if (run_own_sizes(rows, family, work)) result = CLI_FAILED;
        if (!is_chosen(rows->request, work)) continue;
        cli_stage(work->name);
        for (size_t i = 0; i < FY_LENGTH(places); i++) {
            if (rows->request->place && rows->request->place != places[i]) continue;
            if (run_row(rows, (row){family, work, places[i], 0})) result = CLI_FAILED;
        }
    }
    return result;
}

static cli_result run_copies(table *rows) {
    bool on_host = rows->request->place != FERRY_PLACE_DEVICE;

    cli_stage(copy_case.name);
    cli_result result = run_row(rows, (row){NULL, &copy_case, FERRY_PLACE_DEVICE, 0});
    if (!result && on_host && is_chosen(rows->request, &copy_case))
        result = run_row(rows, (row){NULL, &copy_case, FERRY_PLACE_HOST, 0});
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
