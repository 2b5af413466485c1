/* Reduces arrays in any place, piece by piece.
 *
 * Where pieces cut the lines, each gives a row of totals. A full level of rows is folded into one
 * row of the next level, so that the sum stays pairwise in memory that hardly grows. */
#include "ops/core/lines.h"
#include "ops/core/space.h"
#include "ops/reduce/fold.h"

#include <string.h>

/* The last level folds into its own first row. That is safe, as so few rows take one work-item or
 * one work-group for each line. */
enum { ROWS_PER_LEVEL = 16, LEVELS = 4 };

typedef struct folding {
    const fy_fold *fold;
    unsigned along;
    fy_tracks tracks;

    fy_operand out; /* within reach, while pieces cut the lines */
    int64_t lines;
    fy_operand totals; /* each level's rows */
    int64_t rows[LEVELS];
} folding;

static ferry_status fold_whole_lines(fy_op *op, const fy_piece *piece, void *state) {
    const folding *work = state;
    fy_tracks tracks;

    fy_tracks_of_piece(&work->tracks, piece, &tracks);
    return fy_fold_lines(op, work->fold, &tracks, work->along, NULL);
}

static fy_operand rows_from(const folding *work, int64_t row) {
    const fy_operand *all = &work->totals;
    return fy_operand_view(all,
                           ferry_view_slice(all->array, 0, row * work->lines, all->extent.count));
}

static fy_operand next_row(folding *work, int level) {
    return rows_from(work, (int64_t)level * ROWS_PER_LEVEL + work->rows[level]++);
}

/* Into `row`, or into the output if that is NULL. */
static ferry_status fold_level(fy_op *op, folding *work, int level, const fy_operand *row) {
    fy_operand rows = rows_from(work, (int64_t)level * ROWS_PER_LEVEL);
    int64_t count = work->rows[level];

    work->rows[level] = 0;
    return fy_fold_totals(op, work->fold, &rows, count, false, &work->out, row);
}

/* Folds a level into the next, having made room there. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static ferry_status promote(fy_op *op, folding *work, int level) {
    bool is_last = level + 1 == LEVELS;

    ferry_status status =
        is_last || work->rows[level + 1] < ROWS_PER_LEVEL ? FERRY_OK : promote(op, work, level + 1);
    if (status) return status;

    fy_operand row =
        is_last ? rows_from(work, (int64_t)level * ROWS_PER_LEVEL) : next_row(work, level + 1);
    status = fold_level(op, work, level, &row);
    work->rows[level] = is_last;
    return status;
}

static ferry_status fold_stretches(fy_op *op, const fy_piece *piece, void *state) {
    folding *work = state;
    fy_tracks tracks;

    fy_tracks_of_piece(&work->tracks, piece, &tracks);
    ferry_status status = work->rows[0] < ROWS_PER_LEVEL ? FERRY_OK : promote(op, work, 0);
    if (status) return status;

    fy_operand row = next_row(work, 0);
    return fy_fold_lines(op, work->fold, &tracks, work->along, &row);
}

static ferry_status sweep_cut_lines(fy_op *op, folding *work, int depth) {
    fy_use_of *out = &work->tracks.uses[work->tracks.inputs];
    fy_use_of given = *out;

    work->lines = fy_tracks_length(&work->tracks, ~work->along);
    memset(work->rows, 0, sizeof work->rows);
    ferry_status status = fy_op_bring(op, &given, 1, &work->out);
    if (!status)
        status = fy_op_scratch(op, work->fold->total,
                               FERRY_SHAPE(work->lines * ROWS_PER_LEVEL * LEVELS), &work->totals);
    if (status) return status;

    out->operand = work->out;
    status = fy_op_sweep(op, work->tracks.uses, fy_track_count(&work->tracks), depth,
                         fold_stretches, work);
    int level = 0;
    for (; !status && level + 1 < LEVELS && work->rows[level + 1]; level++)
        status = promote(op, work, level);
    if (!status) status = fold_level(op, work, level, NULL);
    return status ? status : fy_op_deliver(op, &given, 1, &work->out);
}

static ferry_status sweep_lines(fy_op *op, const fy_tracks *tracks, int depth, bool cuts_lines,
                                void *state) {
    folding *work = state;
    int mark = op->held_count;

    work->tracks = *tracks;
    ferry_status status = cuts_lines ? sweep_cut_lines(op, work, depth)
                                     : fy_op_sweep(op, tracks->uses, fy_track_count(tracks), depth,
                                                   fold_whole_lines, work);
    fy_op_rewind(op, mark);
    return status;
}

/* Axes of one kind that continue each other become one, so that pieces are as plain as can be. */
static unsigned merge_axes(fy_tracks *tracks, unsigned along) {
    unsigned merged = 0;

    for (int to = tracks->uses->operand.array.ndim, from = to; to > 0; to = from) {
        unsigned kind = along >> (to - 1) & 1;
        while (from > 0 && (along >> (from - 1) & 1) == kind)
            from--;
        int left = fy_space_merge(tracks->uses, fy_track_count(tracks), from, to);
        merged = merged << left | kind * ((1U << left) - 1);
    }
    return merged;
}

ferry_status fy_fold_arrays(fy_op *op, const fy_fold *fold, fy_tracks *tracks, unsigned along) {
    int count = fy_track_count(tracks);
    int lead = fy_space_lead(tracks->uses, tracks->inputs);
    folding work;

    fy_space_face(tracks->uses, count, lead, ~0U);
    along = fy_space_order(tracks->uses, count, lead, 0, tracks->uses->operand.array.ndim, along);
    work.fold = fold;
    work.along = merge_axes(tracks, along);
    return fy_lines_divide(op, tracks, work.along, sweep_lines, &work);
}
