/* Shares chunks between lanes by their speed.
 *
 * A lane with a free slot takes the next chunk, so a faster one takes more by itself. What is left
 * to decide is when a slow lane had better take none: when the others would finish, or run out of
 * slots behind a sink, before it is done with that chunk. */
#include "base/clock.h"
#include "run/stream/stream.h"

#include <math.h>

/* A lane that has been passed over for this many of its own chunks' times is measured again. */
enum { RETRY_AFTER = 16 };

/* The first trial's time includes one-off costs, as a driver's last stage of compiling. It only
 * decides whether there is time for the second. */
enum { TRIALS = 2 };

int64_t fy_share_length(const fy_stream *stream, const fy_lane *lane) {
    return lane->filling < TRIALS ? stream->trial_length : stream->options.chunk_length;
}

void fy_share_note(const fy_stream *stream, fy_speed *speed, const fy_chunk_slot *slot) {
    int64_t now = fy_now();
    double time = (double)fy_max(1, now - fy_max(slot->submitted_at, speed->last_landing));
    bool afresh = speed->samples <= TRIALS ||
                  (double)(slot->submitted_at - speed->last_landing) > speed->per_chunk;

    if (speed->samples) time *= (double)stream->options.chunk_length / (double)slot->most;
    speed->per_chunk = afresh ? time : speed->per_chunk + (time - speed->per_chunk) / 4;
    speed->samples++;
    speed->last_landing = now;
}

static int64_t backlog(const fy_lane *lane) {
    return lane->filling - lane->draining;
}

/* When it would be done with one more chunk. */
static double finish_time(const fy_lane *lane) {
    return (double)(backlog(lane) + 1) * lane->speed.per_chunk;
}

/* How long the other lanes could go on without this one. */
static double others_time(const fy_stream *stream, const fy_lane *lane, bool in_order) {
    int64_t rows = stream->total - stream->fed;
    double chunks =
        stream->total < 0 ? INFINITY : (double)rows / (double)stream->options.chunk_length;
    double soonest = INFINITY;
    double rate = 0;
    double slots = 0;
    double waiting = 0;

    for (const fy_lane *other = stream->lanes; other < stream->lanes + stream->lane_count;
         other++) {
        if (other == lane || !other->speed.samples) continue;
        if (finish_time(other) < soonest) soonest = finish_time(other);
        rate += 1 / other->speed.per_chunk;
        slots += (double)other->depth;
        waiting += (double)backlog(other);
    }
    if (in_order && slots < chunks) chunks = slots;
    return rate > 0 && (waiting + chunks) / rate > soonest ? (waiting + chunks) / rate : soonest;
}

static bool should_take(const fy_stream *stream, const fy_lane *lane) {
    const fy_speed *speed = &lane->speed;
    bool idle = !backlog(lane);

    if (lane->filling - lane->retired == lane->depth) return false;
    if (stream->lane_count == 1) return true;
    if (speed->samples <= TRIALS && !idle) return false;

    bool due = idle && (speed->samples <= TRIALS ||
                        (double)(fy_now() - speed->last_landing) > RETRY_AFTER * speed->per_chunk);
    return finish_time(lane) <= others_time(stream, lane, stream->has_sink && !due);
}

fy_lane *fy_share_choose(const fy_stream *stream) {
    fy_lane *best = NULL;

    for (fy_lane *lane = stream->lanes; lane < stream->lanes + stream->lane_count; lane++) {
        if (should_take(stream, lane) && (!best || finish_time(lane) < finish_time(best)))
            best = lane;
    }
    return best;
}
