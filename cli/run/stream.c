/* ferry run --stream.
 *
 * A sink's rows start with unspecified contents, and a saved array must start as its file or as
 * zeros. So each chunk goes to a function, which fills the outputs on the device and then launches
 * the kernel. The stream's arguments are the kernel's, then the source of each file that is saved,
 * then an array of empty rows that tells the library the length. */
#include "plan.h"
#include "progress.h"

#include <signal.h>
#include <stdlib.h>

static bool is_rewritten(const flow *array) {
    return array->file && array->from_file;
}

static ferry_status run_chunk(void *state, const ferry_chunk *chunk) {
    const stream_plan *plan = state;
    const job *work = plan->work;
    const ferry_array *original = chunk->arrays + work->count;
    ferry_status status = FERRY_OK;

    for (size_t i = 0; i < work->count && !status; i++) {
        if (is_rewritten(&plan->flows[i]))
            status = ferry_copy(chunk->queue, chunk->arrays[i], *original++);
        else if (plan->flows[i].file) status = ferry_zero(chunk->queue, chunk->arrays[i]);
    }
    if (status) return status;
    return ferry_launch(chunk->queue, work->kernel, plan_range(plan, chunk->length),
                        chunk->arguments, work->count);
}

static bool show_progress(void *state, int64_t done, int64_t total) {
    (void)state;
    progress_update("run", (double)done / (double)total);
    return true;
}

static ferry_arg trial_argument(const stream_plan *plan, size_t index) {
    const cli_value *value = &plan->work->values[index];
    ferry_arg table = ferry_arg_array(&value->device);

    switch (value->role) {
    case VALUE_PLAIN: return value->argument;
    case VALUE_STREAMED: return flow_hollow(&plan->flows[index]);
    case VALUE_WHOLE: return value->parameter->type ? table : ferry_arg_unchecked(table);
    case VALUE_POSITION: return ferry_arg_int(plan->rows ? plan->rows - 1 : 0);
    default: return ferry_arg_int(0);
    }
}

/* A launch over no rows checks the arguments before any data moves, even if there is none. */
static cli_result check_arguments(const stream_plan *plan, ferry_arg *arguments) {
    const job *work = plan->work;

    for (size_t i = 0; i < work->count; i++)
        arguments[i] = trial_argument(plan, i);
    return cli_check(
        ferry_launch(work->queues[0], work->kernel, plan_range(plan, 0), arguments, work->count));
}

static cli_result run_chunks(stream_plan *plan, ferry_arg *arguments) {
    const job *work = plan->work;
    ferry_array ruler =
        ferry_wrap(plan, FERRY_U8, FERRY_SHAPE(plan->rows, 0), NULL, FERRY_READ_ONLY);
    ferry_stream_options options = FERRY_INIT(
        ferry_stream_options, .chunk_length = plan->chunk_length, .halo_before = plan->asked->halo,
        .halo_after = plan->asked->halo, .other_queues = work->queues + 1,
        .other_queue_count = cli.device_count ? cli.device_count - 1 : 0,
        .progress = show_progress);
    size_t count = work->count;

    for (size_t i = 0; i < work->count; i++) {
        const flow *array = &plan->flows[i];
        if (!array->value) arguments[i] = work->values[i].argument;
        else arguments[i] = array->file ? flow_sink(array) : flow_source(array);
        if (is_rewritten(array)) arguments[count++] = flow_source(array);
    }
    arguments[count++] = ferry_arg_array(&ruler);

    /* A reader that goes away then shows as a failed write. */
    signal(SIGPIPE, SIG_IGN);
    cli_stage("run");
    ferry_status status =
        ferry_for_chunks_with(work->queues[0], run_chunk, plan, &options, arguments, count);
    for (size_t i = 0; i < work->count; i++) {
        if (plan->flows[i].failed) return CLI_FAILED;
    }
    return cli_check(status);
}

cli_result job_stream(const request *asked, job *work) {
    flow *flows = cli_allocate(work->count, sizeof *flows);
    ferry_arg *arguments = cli_allocate(2 * work->count + 1, sizeof *arguments);
    stream_plan plan = {.asked = asked, .work = work, .flows = flows};
    cli_result result = CLI_OK;

    for (size_t i = 0; i < work->count && !result; i++) {
        if (work->values[i].role == VALUE_STREAMED)
            result = flow_open(&flows[i], &work->values[i], work->queues[0], &work->files[i]);
    }
    if (!result) result = plan_settle(&plan);
    if (!result) result = check_arguments(&plan, arguments);
    if (!result) result = run_chunks(&plan, arguments);

    for (size_t i = 0; i < work->count; i++) {
        if (!result) result = flow_finish(&flows[i]);
        flow_close(&flows[i]);
    }
    free(arguments);
    free(flows);
    return result;
}
