/* The summary's public functions, and its tables. */
#include "base/settings.h"
#include "base/thread.h"
#include "device/watch.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static ferry_status bring_up_to_date(void) {
    ferry_status status = fy_check_process();
    if (status) return status;
    if (!fy_trace_is_enabled())
        return fy_invalid("nothing was counted; call ferry_summary_start before ferry_open");
    fy_watch_collect();
    return FERRY_OK;
}

ferry_status ferry_summary_start(void) {
    ferry_status status = fy_check_process();
    if (!status) status = fy_watch_start();
    if (!status) fy_tally_clear();
    return fy_within(status, __func__);
}

ferry_status ferry_summary_count(size_t *count) {
    if (count) *count = 0;
    ferry_status status = fy_require(count);
    if (!status) status = bring_up_to_date();
    if (!status) *count = fy_tally_size();
    return fy_within(status, __func__);
}

ferry_status ferry_summary_at(size_t index, ferry_summary_row *row) {
    ferry_summary_row known;

    ferry_status status = fy_require(row);
    if (!status) status = bring_up_to_date();
    if (!status && !fy_tally_read(index, &known))
        status = fy_invalid("there is no row %zu; the summary has %zu", index, fy_tally_size());
    if (!status) status = fy_report_write(row, &known, sizeof known);
    return fy_within(status, __func__);
}

static int slowest_first(const void *a, const void *b) {
    double first = ((const ferry_summary_row *)a)->seconds;
    double second = ((const ferry_summary_row *)b)->seconds;
    return (first < second) - (first > second);
}

/* By hand, because "%f" follows the locale. */
static fy_phrase decimal(double value) {
    uint64_t thousandths = (uint64_t)(value * 1e3 + 0.5);
    return fy_phrase_of("%" PRIu64 ".%03d", thousandths / 1000, (int)(thousandths % 1000));
}

static fy_phrase billions_per_second(const ferry_summary_row *row, uint64_t amount) {
    bool known = amount && row->seconds > 0 && !row->untimed;
    return known ? decimal((double)amount / row->seconds * 1e-9) : fy_phrase_of("-");
}

static void print_line(fy_text *text, const char *const cells[6]) {
    fy_text_print(text, "%9s %11s %11s %10s  %-17s  %s\n", cells[0], cells[1], cells[2], cells[3],
                  cells[4], cells[5]);
}

static void print_row(fy_text *text, const ferry_summary_row *row) {
    ferry_activity activity = (ferry_activity)row->activity;
    fy_phrase detail = activity == FERRY_ACTIVITY_KERNEL
                           ? billions_per_second(row, row->items)
                           : fy_phrase_of("%s %s", fy_activity_name(activity), row->route);
    fy_phrase count = fy_phrase_of("%" PRIu64, row->count);
    fy_phrase bytes = fy_bytes(row->bytes);
    fy_phrase time =
        fy_phrase_of("%s%s", row->untimed ? ">" : "", decimal(row->seconds * 1e3).text);
    fy_phrase rate = billions_per_second(row, row->bytes);
    fy_escaped name = fy_escape(row->name);

    print_line(text, (const char *[]){count.text, bytes.text, time.text, rate.text, detail.text,
                                      name.text});
}

static void print_table(fy_text *text, const ferry_summary_row *rows, size_t count, bool kernels) {
    static const char *const headings[2][6] = {
        {"transfers", "bytes", "ms", "GB/s", "route", "array"},
        {"launches", "bytes", "ms", "GB/s", "G items/s", "kernel"}};
    bool started = false;

    for (const ferry_summary_row *row = rows; row < rows + count; row++) {
        if ((row->activity == FERRY_ACTIVITY_KERNEL) != kernels) continue;
        if (!started) print_line(text, headings[kernels]);
        started = true;
        print_row(text, row);
    }
}

static ferry_status print_tables(void) {
    size_t room = fy_tally_size();
    size_t count = 0;
    fy_text text = {0};

    ferry_summary_row *rows = calloc(room + 1, sizeof *rows);
    if (!rows) return fy_no_host_memory();
    while (count < room && fy_tally_read(count, &rows[count]))
        count++;
    qsort(rows, count, sizeof *rows, slowest_first);
    print_table(&text, rows, count, true);
    print_table(&text, rows, count, false);
    free(rows);

    ferry_status status = text.failed ? fy_no_host_memory() : FERRY_OK;
    if (!status && fputs(fy_text_string(&text), stderr) == EOF)
        status = fy_fail(FERRY_ERROR_FILE, "standard error cannot be written");
    fy_text_free(&text);
    return status;
}

ferry_status ferry_summary_print(void) {
    ferry_status status = bring_up_to_date();
    return fy_within(status ? status : print_tables(), __func__);
}
