/* The host's side of blocks/walk.cl: several arrays of one shape, which a kernel reads and writes
 * side by side whatever their types and strides. */
#ifndef FY_OPS_WALK_H
#define FY_OPS_WALK_H

#include "ops/core/job.h"
#include "ops/core/reach.h"

/* The tracks are the inputs, then the output, then the positions. */
typedef struct fy_tracks {
    int inputs;
    bool has_output;
    bool has_positions;
    fy_use_of uses[FY_MOST_PORTS];
} fy_tracks;

static inline int fy_track_count(const fy_tracks *tracks) {
    return tracks->inputs + tracks->has_output + tracks->has_positions;
}

/* Adds the next track. An array is broadcast to `shape`; `name` is for the message if it cannot be.
 */
ferry_status fy_track_input(fy_tracks *tracks, const char *name, const fy_operand *operand,
                            ferry_shape shape);
void fy_track_output(fy_tracks *tracks, const fy_operand *operand);
void fy_track_positions(fy_tracks *tracks, ferry_shape shape, unsigned axes);

/* The same tracks with a piece's arrays. */
void fy_tracks_of_piece(const fy_tracks *model, const fy_piece *piece, fy_tracks *tracks);

/* The product of the lengths of a set of axes. */
int64_t fy_tracks_length(const fy_tracks *tracks, unsigned axes);

enum { FY_MOST_WALK_NUMBERS = 64 };

typedef struct fy_walk {
    fy_tracks tracks;
    int outer_axes;
    int inner_axes;
    int64_t outer; /* how many positions each has */
    int64_t inner;
    int64_t run; /* the inner elements that a work-item takes at once */
    bool writes_runs;
    bool streams; /* set it if each work-item writes run after run */
    int word_count;
    int64_t
        words[(FERRY_MAX_DIMS + 1) * (FY_MOST_PORTS + 1) + FY_MOST_PORTS + FY_MOST_WALK_NUMBERS];
} fy_walk;

/* Splits the axes into the set `inner` and the rest, each in C order. With `writes_runs`, the
 * output has a say in the run's length. */
void fy_walk_plan(fy_walk *walk, const fy_device *device, const fy_tracks *tracks, unsigned inner,
                  bool writes_runs);

/* Writes what walk.cl needs into the prologue. The numbers go to `evaluate`. */
void fy_walk_define(fy_walk *walk, fy_job *job, const uint64_t *numbers, int count);

/* Adds the arguments that WALK declares. */
void fy_walk_pass(const fy_walk *walk, fy_job *job);

#endif
