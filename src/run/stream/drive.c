/* The loop that moves every slot along. Within a lane, chunks pass each stage in order. */
#include "base/clock.h"
#include "device/ledger.h"
#include "run/stream/stream.h"

#include <inttypes.h>

/* Each step says in `moved` whether it found something to do. */

static ferry_status start_chunk(fy_stream *stream, bool *moved) {
    fy_lane *lane = stream->ended ? NULL : fy_share_choose(stream);
    if (!lane) return FERRY_OK;

    fy_chunk_slot *slot = fy_lane_slot(lane, lane->filling);
    slot->most = fy_share_length(stream, lane);
    fy_feed(stream, slot);
    *moved = true;
    stream->ended = !slot->chunk.length || stream->cut_short;
    if (!slot->chunk.length) return stream->failure;

    fy_slot_fill(stream, slot);
    lane->filling++;
    return FERRY_OK;
}

static ferry_status run_chunk(fy_stream *stream, fy_lane *lane, bool *moved) {
    fy_chunk_slot *slot = fy_lane_slot(lane, lane->running);
    if (lane->running == lane->filling || !fy_slot_is_hauled(stream, slot)) return FERRY_OK;

    *moved = true;
    lane->running++;
    slot->submitted_at = fy_now();
    return fy_slot_run(stream, lane, slot);
}

static ferry_status drain_chunk(const fy_stream *stream, fy_lane *lane, bool *moved) {
    fy_chunk_slot *slot = fy_lane_slot(lane, lane->draining);
    bool landed = false;

    if (lane->draining == lane->running) return FERRY_OK;
    ferry_status status = fy_slot_poll(stream, lane, slot, &landed);
    if (status) fy_prefix_message("the chunk at row %" PRId64, slot->chunk.position);
    if (status || !landed) return status;

    *moved = true;
    lane->draining++;
    fy_share_note(stream, &lane->speed, slot);
    return fy_slot_drain(stream, lane, slot);
}

static ferry_status report_progress(fy_stream *stream) {
    const ferry_stream_options *options = &stream->options;
    int64_t done = stream->fed;

    for (fy_lane *lane = stream->lanes; lane < stream->lanes + stream->lane_count; lane++) {
        if (lane->retired < lane->filling)
            done = fy_min(done, fy_lane_slot(lane, lane->retired)->chunk.position);
    }
    if (done == stream->done) return FERRY_OK;
    stream->done = done;
    if (!options->progress || options->progress(options->progress_state, done, stream->total))
        return FERRY_OK;
    return fy_fail(FERRY_ERROR_CANCELLED, "it was cancelled after %" PRId64 " rows", done);
}

static ferry_status retire_chunk(fy_stream *stream, fy_lane *lane, bool *moved) {
    const fy_chunk_slot *slot = fy_lane_slot(lane, lane->retired);

    if (lane->retired == lane->draining || !fy_slot_is_hauled(stream, slot)) return FERRY_OK;
    if (stream->has_sink && slot->chunk.position != stream->done) return FERRY_OK;

    *moved = true;
    lane->retired++;
    ferry_status status = fy_slot_retire(stream, slot);
    return status ? status : report_progress(stream);
}

/* Where kernels run on the host's processors, polling would take one of those from them. */
static void rest(const fy_stream *stream, fy_pacer *pacer) {
    fy_lane *lane = stream->lanes;
    bool sleeps = stream->lane_count == 1 && !lane->queue->context->device->quirks.waits_spin;

    if (sleeps && lane->draining < lane->running && !pacer->start)
        fy_cl.WaitForEvents(1, &fy_lane_slot(lane, lane->draining)->computed->marker);
    fy_pace(pacer);
}

static ferry_status step(fy_stream *stream, bool *moved) {
    ferry_status status = FERRY_OK;

    for (fy_lane *lane = stream->lanes; lane < stream->lanes + stream->lane_count && !status;
         lane++) {
        status = run_chunk(stream, lane, moved);
        if (!status) status = drain_chunk(stream, lane, moved);
        if (!status) status = retire_chunk(stream, lane, moved);
    }
    return status;
}

ferry_status fy_stream_pump(fy_stream *stream, fy_pacer *pacer) {
    bool moved = true;
    ferry_status status = FERRY_OK;

    while (moved && !status) {
        moved = false;
        status = step(stream, &moved);
        moved = moved || fy_haul_help(stream->haul);
        if (moved) pacer->start = 0;
    }
    if (!status) fy_pace(pacer);
    return status;
}

ferry_status fy_stream_drive(fy_stream *stream) {
    ferry_status status = FERRY_OK;
    fy_pacer pacer = {0};

    while (!status && (!stream->ended || stream->done < stream->fed)) {
        bool moved = false;
        status = step(stream, &moved);

        /* A source may block, so it is read only when nothing else can move. */
        if (!status && !moved) status = start_chunk(stream, &moved);
        if (status || moved || fy_haul_help(stream->haul)) pacer.start = 0;
        else rest(stream, &pacer);
    }
    if (!stream->cut_short || status == FERRY_ERROR_EXECUTION) return status;
    return fy_fail(stream->cut_short, "%s",
                   stream->cut_short_message ? stream->cut_short_message : "a source failed");
}
