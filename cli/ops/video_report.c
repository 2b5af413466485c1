#include "ops/video_report.h"

#include "element.h"
#include "progress.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char *const frame_fields[] = {"frame",      "time",       "black",      "unchanged",
                                           "brightness", "difference", "blockiness", NULL};
static const char *const interval_fields[] = {"kind", "first_frame", "last_frame", "start",
                                              "end",  "duration",    NULL};

double report_time(const video_report *report, int64_t frames) {
    return (double)frames * (double)report->clip.seconds / (double)report->clip.frames;
}

/* Follows progress_hide(). */
static cli_result send(void) {
    static bool has_failed;
    int error = fflush(stdout) || ferror(stdout) ? errno : 0;

    progress_show();
    if (error && !has_failed) cli_say("cannot write to standard output: %s", strerror(error));
    has_failed |= error != 0;
    return has_failed ? CLI_FAILED : CLI_OK;
}

/* JSON has no number for infinity, and `null` is for a figure without a value. None is negative. */
static void print_number(double number) {
    if (cli.json && !isfinite(number)) fputs(isnan(number) ? "null" : "\"Infinity\"", stdout);
    else if (!isnan(number)) fputs(element_format(&number, FERRY_F64).text, stdout);
}

/* `text`, unless it is NULL, is the first field. `position` counts the records of a list. */
static void print_record(const char *const *fields, const char *text, const double *numbers,
                         int64_t position) {
    if (cli.json) fputs(position ? ",\n  {" : "\n  {", stdout);
    for (int i = 0; fields[i]; i++) {
        if (i) fputs(cli.json ? ", " : ",", stdout);
        if (cli.json) printf("\"%s\": ", fields[i]);
        if (i || !text) print_number(*numbers++);
        else printf(cli.json ? "\"%s\"" : "%s", text);
    }
    putchar(cli.json ? '}' : '\n');
}

cli_result report_begin(video_report *report, const ferry_frame_options *thresholds) {
    const char *const *fields = report->only_intervals ? interval_fields : frame_fields;
    const y4m_header *clip = &report->clip;

    progress_hide();
    if (cli.json) {
        printf("{\"width\": %" PRId64 ", \"height\": %" PRId64
               ", \"depth\": %d, \"range\": \"%s\", "
               "\"rate\": ",
               clip->width, clip->height, clip->depth, clip->full_range ? "full" : "limited");
        print_number((double)clip->frames / (double)clip->seconds);
        printf(", \"black_level\": %" PRIu32 ", \"tolerance\": %" PRIu32 ",\n \"%s\": [",
               thresholds->black_level, thresholds->tolerance,
               report->only_intervals ? "intervals" : "frames");
    }
    for (int i = 0; !cli.json && fields[i]; i++)
        printf("%s%c", fields[i], fields[i + 1] ? ',' : '\n');
    return send();
}

cli_result report_frames(video_report *report, const double *figures, int64_t count) {
    progress_hide();
    for (int64_t i = 0; i < count && !report->only_intervals; i++) {
        int64_t frame = report->count + i;
        double numbers[2 + FERRY_FRAME_FIGURES] = {(double)frame, report_time(report, frame)};

        memcpy(numbers + 2, figures + i * FERRY_FRAME_FIGURES,
               FERRY_FRAME_FIGURES * sizeof *figures);
        print_record(frame_fields, NULL, numbers, frame);
    }
    report->count += count;
    return send();
}

static void print_interval(video_report *report, interval found) {
    double numbers[] = {(double)found.first, (double)(found.stop - 1),
                        report_time(report, found.first), report_time(report, found.stop),
                        report_time(report, found.stop - found.first)};

    print_record(interval_fields, found.kind, numbers, report->intervals_printed++);
}

static cli_result overflow_failed(void) {
    return cli_fail("cannot keep the intervals in a temporary file: %s; --intervals needs none",
                    strerror(errno));
}

static cli_result hold(video_report *report, interval found) {
    if (report->held_count == INTERVALS_HELD) {
        if (!report->overflow) report->overflow = tmpfile();
        if (!report->overflow || !fwrite(report->held, sizeof report->held, 1, report->overflow) ||
            fflush(report->overflow))
            return overflow_failed();
        report->held_count = 0;
    }
    report->held[report->held_count++] = found;
    return CLI_OK;
}

cli_result report_interval(video_report *report, interval found) {
    if (report->only_intervals) {
        progress_hide();
        print_interval(report, found);
        return send();
    }
    if (cli.json) return hold(report, found);
    cli_say("%s from %.3f to %.3f s, frames %" PRId64 " to %" PRId64, found.kind,
            report_time(report, found.first), report_time(report, found.stop), found.first,
            found.stop - 1);
    return CLI_OK;
}

/* False if some could not be read back. */
static bool print_held(video_report *report) {
    interval older[INTERVALS_HELD];
    bool whole = true;

    if (report->overflow) {
        whole = !fseek(report->overflow, 0, SEEK_SET);
        while (whole && fread(older, sizeof older, 1, report->overflow)) {
            for (size_t i = 0; i < INTERVALS_HELD; i++)
                print_interval(report, older[i]);
        }
        whole = whole && feof(report->overflow);
        fclose(report->overflow);
    }
    for (size_t i = 0; i < report->held_count; i++)
        print_interval(report, report->held[i]);
    return whole;
}

cli_result report_end(video_report *report, bool complete) {
    if (!cli.json) return CLI_OK;

    progress_hide();
    if (!report->only_intervals) fputs("],\n \"intervals\": [", stdout);
    bool whole = print_held(report);
    printf("],\n \"frame_count\": %" PRId64 ", \"complete\": %s}\n", report->count,
           complete && whole ? "true" : "false");
    cli_result result = send();
    return whole ? result : overflow_failed();
}
