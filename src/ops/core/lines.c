#include "ops/core/lines.h"

#include "ops/core/space.h"

#include <stdlib.h>

enum { BYTES_PER_LINE = 16 * 64, PIECES_FOR_LINES = 4 };

typedef struct division {
    fy_op *op;
    unsigned along;
    fy_lines_sweep *sweep;
    void *state;
    int64_t piece_bytes;
} division;

bool fy_lines_are_rows(const fy_tracks *tracks, unsigned along) {
    const ferry_array *array = &tracks->uses->operand.array;

    for (int axis = array->ndim - 1; axis >= 0; axis--) {
        if (array->shape[axis] > 1) return along >> axis & 1;
    }
    return true;
}

/* The first axis from the set that is longer than 1, or else the number of axes. */
static int first_of(const ferry_array *array, unsigned axes) {
    int axis = 0;

    while (axis < array->ndim && (array->shape[axis] == 1 || !(axes >> axis & 1)))
        axis++;
    return axis;
}

void fy_lines_halve(const fy_tracks *tracks, unsigned along, bool second, fy_tracks *half) {
    enum { ROUND = 256 };
    int axis = first_of(&tracks->uses->operand.array, ~along);
    int64_t length = tracks->uses->operand.array.shape[axis];
    int64_t middle = length > 2 * ROUND ? length / 2 / ROUND * ROUND : length / 2;

    *half = *tracks;
    fy_space_slice(half->uses, fy_track_count(half), axis, second ? middle : 0,
                   second ? length : middle);
}

__attribute__((noinline)) static int64_t row_bytes(const division *work, const fy_tracks *tracks,
                                                   int depth) {
    fy_tracks row = *tracks;

    for (int axis = 0; axis < depth; axis++)
        fy_space_slice(row.uses, fy_track_count(&row), axis, 0, 1);
    return fy_op_bytes_to_copy(work->op, row.uses, fy_track_count(&row));
}

/* The slowest axes are either all along the lines or all across them, and only those can be swept
 * in the order of memory. Where what lies under them is too much, the lines are halved. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static ferry_status divide(const division *work, const fy_tracks *tracks) {
    const ferry_array *array = &tracks->uses->operand.array;
    int across = first_of(array, ~work->along);
    int along = first_of(array, work->along);
    int depth = across > along ? across : along;
    bool cuts_lines = along < across;
    int64_t most_lines = PIECES_FOR_LINES * work->piece_bytes / BYTES_PER_LINE;

    bool fits = row_bytes(work, tracks, depth) <= work->piece_bytes &&
                (!cuts_lines || fy_tracks_length(tracks, ~work->along) <= most_lines);
    if (fits || across == array->ndim)
        return work->sweep(work->op, tracks, depth, cuts_lines, work->state);

    fy_tracks *half = malloc(sizeof *half);
    ferry_status status = half ? FERRY_OK : fy_no_host_memory();
    for (int side = 0; side < 2 && !status; side++) {
        fy_lines_halve(tracks, work->along, side, half);
        bool is_one_piece =
            fy_op_bytes_to_copy(work->op, half->uses, fy_track_count(half)) <= work->piece_bytes;
        status =
            is_one_piece ? work->sweep(work->op, half, 0, false, work->state) : divide(work, half);
    }
    free(half);
    return status;
}

ferry_status fy_lines_divide(fy_op *op, const fy_tracks *tracks, unsigned along,
                             fy_lines_sweep *sweep, void *state) {
    division work = {op, along, sweep, state, 0};
    bool small = false;

    ferry_status status = fy_op_is_small(op, tracks->uses, fy_track_count(tracks), &small);
    if (!status && small) return sweep(op, tracks, 0, false, state);
    if (!status) status = fy_op_piece_bytes(op, &work.piece_bytes);
    return status ? status : divide(&work, tracks);
}
