/* ferry run --stream: turns each streamed array into a source, a sink or both. */
#include "flow.h"
#include "job.h"
#include "progress.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* An output's header needs the length, so it is settled before the stream starts. */
static cli_result settle_rows(flow *flows, size_t count) {
    const flow *first = NULL;

    for (const flow *array = flows; array < flows + count; array++) {
        if (!array->value || array->shape.lengths[0] < 0) continue;
        if (first && array->shape.lengths[0] != first->shape.lengths[0])
            return cli_fail("%s=%s has %" PRId64 " rows, and %s=%s has %" PRId64
                            "; write whole: before an array that is not streamed",
                            first->value->parameter->name, first->value->text,
                            first->shape.lengths[0], array->value->parameter->name,
                            array->value->text, array->shape.lengths[0]);
        first = array;
    }
    if (!first)
        return cli_misuse("nothing gives the stream its length; stream a file without whole:, or "
                          "zeros:SHAPE with a first length other than -1");

    cli_result result = CLI_OK;
    for (flow *array = flows; array < flows + count && !result; array++) {
        if (array->value) result = flow_set_rows(array, first->shape.lengths[0]);
    }
    return result;
}

/* The default range follows the first array that is saved, and must not change with what -o names.
 */
static cli_result check_default_range(const flow *flows, size_t count) {
    const flow *model = NULL;

    for (const flow *array = flows; array < flows + count; array++) {
        if (array->value && (!model || (array->to && !model->to))) model = array;
    }
    for (const flow *array = flows; model && array < flows + count; array++) {
        if (!array->value || array->value->parameter->is_const ||
            flow_row_items(array) == flow_row_items(model))
            continue;
        return cli_misuse(
            "the rows of `%s` and `%s` differ in length, so give --global for one row",
            model->value->parameter->name, array->value->parameter->name);
    }
    return CLI_OK;
}

static bool show_progress(void *state, int64_t done, int64_t total) {
    (void)state;
    progress_update("run", (double)done / (double)total);
    return true;
}

/* Gives the library's message in the command's words. */
static cli_result report_failure(void) {
    static const char *const words[][2] = {
        {"FERRY_HALO_BEFORE", "halo:before"},
        {"FERRY_HALO_AFTER", "halo:after"},
        {"FERRY_CHUNK_LENGTH", "chunk:length"},
        {"ferry_range_round_up", "--round-up"},
        {"the range for one row", "--global for one row"},
        {"the range is for one row", "--global is for one row"},
        {", and say which is which with FERRY_IN and FERRY_OUT, or ferry_view_access",
         ", given as zeros:"},
    };
    const char *rest = ferry_last_error();
    char *message = cli_allocate(strlen(rest) + 1, 1);

    /* No replacement is longer than what it replaces. */
    for (char *end = message; *rest;) {
        size_t i = 0;
        while (i < sizeof words / sizeof *words &&
               strncmp(rest, words[i][0], strlen(words[i][0])) != 0)
            i++;
        if (i == sizeof words / sizeof *words) {
            *end++ = *rest++;
            continue;
        }
        end = stpcpy(end, words[i][1]);
        rest += strlen(words[i][0]);
    }
    cli_result result = cli_fail("%s", message);
    free(message);
    return result;
}

static cli_result run_chunks(const request *asked, const job *work, const flow *flows) {
    ferry_arg *arguments = cli_allocate(work->count, sizeof *arguments);
    ferry_stream_options options =
        FERRY_INIT(ferry_stream_options, .chunk_length = asked->chunk, .halo_before = asked->halo,
                   .halo_after = asked->halo, .range = request_range(asked, asked->global),
                   .other_queues = work->queues + 1,
                   .other_queue_count = cli.device_count ? cli.device_count - 1 : 0,
                   .progress = show_progress);

    for (size_t i = 0; i < work->count; i++)
        arguments[i] = flows[i].value ? flow_argument(&flows[i]) : work->values[i].argument;

    /* A reader that goes away then shows as a failed write. */
    signal(SIGPIPE, SIG_IGN);
    cli_stage("run");
    ferry_status status =
        ferry_stream_with(work->queues[0], work->kernel, &options, arguments, work->count);
    free(arguments);
    for (size_t i = 0; i < work->count; i++) {
        if (flows[i].failed) return CLI_FAILED;
    }
    return status ? report_failure() : CLI_OK;
}

cli_result job_stream(const request *asked, job *work) {
    flow *flows = cli_allocate(work->count, sizeof *flows);
    cli_result result = CLI_OK;

    for (size_t i = 0; i < work->count && !result; i++) {
        if (work->values[i].role == VALUE_STREAMED)
            result = flow_open(&flows[i], &work->values[i], work->queues[0], &work->files[i]);
    }
    if (!result) result = settle_rows(flows, work->count);
    if (!result && !asked->global.ndim) result = check_default_range(flows, work->count);
    if (!result) result = run_chunks(asked, work, flows);

    for (size_t i = 0; i < work->count; i++) {
        if (!result) result = flow_finish(&flows[i]);
        flow_close(&flows[i]);
    }
    free(flows);
    return result;
}
