/* The public calls on streams. */
#include "run/stream/stream.h"

#include "base/settings.h"
#include "base/trace.h"
#include "device/ledger.h"
#include "program/argument.h"
#include "program/kernel.h"
#include "run/launch.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_QUEUES = 1024 };
#define MOST_ROWS (INT64_C(1) << 48)

ferry_arg ferry_arg_source(const ferry_source *source) {
    return (ferry_arg){.kind = FY_ARG_SOURCE, .as.bytes = source};
}

ferry_arg ferry_arg_sink(const ferry_sink *sink) {
    return (ferry_arg){.kind = FY_ARG_SINK, .as.bytes = sink};
}

ferry_arg ferry_arg_update(const ferry_source *source, const ferry_sink *sink) {
    ferry_arg update = {.kind = FY_ARG_UPDATE, .as.bytes = source};
    memcpy(&update.size, &sink, sizeof(const ferry_sink *));
    return update;
}

ferry_arg ferry_arg_records(const ferry_array *data, const ferry_array *offsets) {
    ferry_arg records = {.kind = FY_ARG_RECORDS, .as.array = data};
    memcpy(&records.size, &offsets, sizeof(const ferry_array *));
    return records;
}

ferry_arg ferry_arg_whole(ferry_arg array) {
    array.flags |= FY_ARG_WHOLE;
    return array;
}

ferry_arg ferry_arg_chunk(ferry_chunk_fact fact) {
    return (ferry_arg){.kind = FY_ARG_CHUNK, .as.natural = fact};
}

static ferry_status check_rows(const char *name, int64_t rows) {
    if (rows >= 0 && rows <= MOST_ROWS) return FERRY_OK;
    return fy_invalid("the option `%s` is %" PRId64 "; it takes 0 to 2^48", name, rows);
}

static ferry_status read_options(const ferry_stream_options *given, ferry_stream_options *options) {
    ferry_status status = fy_options_read(given, options, sizeof *options);
    if (!status && options->reserved) status = fy_invalid("the option `reserved` must be zero");
    if (!status) status = check_rows("chunk_length", options->chunk_length);
    if (!status) status = check_rows("halo_before", options->halo_before);
    if (!status) status = check_rows("halo_after", options->halo_after);
    if (!status && options->other_queue_count) status = fy_require(options->other_queues);
    if (!status && options->other_queue_count >= MOST_QUEUES)
        status = fy_invalid("a stream takes at most %d queues", MOST_QUEUES);
    return status;
}

static ferry_status list_lanes(fy_stream *stream, ferry_queue *queue) {
    const ferry_stream_options *options = &stream->options;
    fy_instance *instance = NULL;

    stream->lanes = calloc(options->other_queue_count + 1, sizeof *stream->lanes);
    if (!stream->lanes) return fy_no_host_memory();
    for (size_t i = 0; i <= options->other_queue_count; i++) {
        ferry_queue *next = i ? options->other_queues[i - 1] : queue;
        if (!next) return fy_invalid("`other_queues[%zu]` is NULL; did ferry_open fail?", i - 1);
        for (size_t j = 0; j < i; j++) {
            if (stream->lanes[j].queue == next)
                return fy_invalid("`other_queues[%zu]` is a queue that the stream has already",
                                  i - 1);
        }

        fy_lane *lane = &stream->lanes[stream->lane_count++];
        lane->queue = next;
        lane->start = fy_timeline_point(next->timeline);
        if (!stream->kernel || !fy_is_host(next->context->device)) continue;

        ferry_status status = fy_kernel_instance(stream->kernel, next->context, &instance);
        if (status) return status;
        lane->in_place = instance->build;
    }
    return FERRY_OK;
}

static ferry_status wait_for_lanes(const fy_stream *stream) {
    ferry_status status = FERRY_OK;

    for (size_t i = 0; i < stream->lane_count && !status; i++)
        status = fy_timeline_wait_since(stream->lanes[i].queue->timeline, stream->lanes[i].start);
    return status;
}

/* Nothing is read from a source, or written anywhere, until all of this has passed. */
static ferry_status prepare(fy_stream *stream, const ferry_arg *arguments) {
    ferry_status status = fy_ports_open(stream, arguments);
    if (!status) status = fy_stream_check_rules(stream);
    if (!status && stream->kernel) status = fy_stream_choose_range(stream);
    if (!status) status = wait_for_lanes(stream);
    if (!status && stream->records)
        status = fy_port_blame(stream, stream->records, fy_records_check(stream->records));
    for (size_t i = 0; i < stream->lane_count && !status; i++)
        status = fy_lane_bring_wholes(stream, &stream->lanes[i]);
    if (!status) status = fy_stream_cut(stream);
    for (size_t i = 0; i < stream->lane_count && !status; i++) {
        status = fy_lane_open(stream, &stream->lanes[i]);
        if (!status) status = fy_work_check(stream, &stream->lanes[i]);
    }

    /* Another thread may have left work on a lane's queue in the memory that its slots were given.
     */
    if (!status) status = wait_for_lanes(stream);
    return status ? status : fy_haul_start(false, &stream->haul);
}

static ferry_status run(fy_stream *stream, ferry_queue *queue, const ferry_stream_options *options,
                        const ferry_arg *arguments) {
    ferry_status status = fy_queue_check(queue);
    if (!status && stream->port_count) status = fy_require(arguments);
    if (!status) status = read_options(options, &stream->options);
    if (!status) status = list_lanes(stream, queue);
    if (!status) status = prepare(stream, arguments);

    bool started = !status;
    if (started) status = fy_stream_drive(stream);
    if (!status) status = wait_for_lanes(stream);

    fy_haul_stop(stream->haul);
    for (size_t i = 0; i < stream->lane_count; i++) {
        fy_lane_close(stream, &stream->lanes[i]);
        if (started && status == FERRY_ERROR_EXECUTION)
            fy_ledger_forget(stream->lanes[i].queue->timeline);
    }
    fy_ports_close(stream);
    free(stream->lanes);
    free(stream->cut_short_message);
    return status;
}

ferry_status ferry_stream_with(ferry_queue *queue, ferry_kernel *kernel,
                               const ferry_stream_options *options, const ferry_arg *arguments,
                               size_t count) {
    FY_TRACE_AS("ferry_stream");
    fy_stream stream = {.kernel = kernel, .port_count = count};
    if (!kernel) return fy_within(fy_require(kernel), "ferry_stream");

    ferry_status status = fy_check_argument_count(&kernel->signature->about, count);
    if (!status) status = run(&stream, queue, options, arguments);
    if (status) fy_prefix_message("ferry_stream of `%s`", kernel->signature->about.name);
    return status;
}

ferry_status fy_for_chunks(ferry_queue *queue, ferry_chunk_function *function, void *state,
                           const ferry_stream_options *options, const ferry_arg *arguments,
                           size_t count) {
    fy_stream stream = {.function = function, .state = state, .port_count = count};
    return run(&stream, queue, options, arguments);
}

ferry_status ferry_for_chunks_with(ferry_queue *queue, ferry_chunk_function *function, void *state,
                                   const ferry_stream_options *options, const ferry_arg *arguments,
                                   size_t count) {
    FY_TRACE_AS("ferry_for_chunks");
    ferry_status status = fy_require(function);
    if (!status) status = fy_for_chunks(queue, function, state, options, arguments, count);
    return fy_within(status, "ferry_for_chunks");
}
