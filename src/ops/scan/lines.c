/* Scans arrays that are within reach: tile by tile along each line, or many lines side by side. */
#include "ops/core/lines.h"

#include "ops/core/check.h"
#include "ops/scan/tiles.h"

enum {
    SHORTEST_ROW = 48,
    FEWEST_COLUMNS = 16,
    COLUMNS_GROUP = 64,
    ITEMS_PER_UNIT = 1024,
    DATA_PER_TOTAL = 64
};

extern const fy_embedded fy_summands_cl, fy_scan_cl, fy_columns_cl;

/* NOLINTBEGIN(misc-no-recursion): the totals are far fewer than the elements */

ferry_status fy_scan_totals(fy_op *op, const fy_operand *totals, int axis) {
    fy_tracks tracks;

    tracks.inputs = 1;
    tracks.has_positions = false;
    tracks.uses[0] = (fy_use_of){*totals, FY_READS};
    fy_track_output(&tracks, totals);
    return fy_scan_lines(op, &tracks, 1U << axis, true, (fy_carry){0});
}

ferry_type fy_scan_total(ferry_type out) {
    if (fy_is_integer(out)) return fy_type_bytes(out) == 8 ? FERRY_U64 : FERRY_U32;
    return fy_computed_as(out);
}

static void define_scan(fy_job *job, fy_walk *walk, ferry_type total, bool exclusive) {
    fy_job_define(job, "EXCLUSIVE", exclusive);
    fy_job_define(job, "VECTORS",
                  fy_type_family(total) != FY_COMPLEX && !job->op->device->quirks.fragile_vectors);
    fy_job_type(job, "in", walk->tracks.uses->operand.array.type);
    fy_job_type(job, "total", total);
    fy_walk_define(walk, job, NULL, 0);
}

/* Enough segments to keep the device busy, and few enough that their totals stay small. */
static int64_t segment_length(const fy_device *device, const fy_walk *walk, ferry_type total) {
    int64_t size = fy_type_bytes(walk->tracks.uses->operand.array.type);
    int64_t items =
        (int64_t)device->about.compute_units * (fy_is_host(device) ? 2 : ITEMS_PER_UNIT);
    int64_t segments = items / fy_divide_up(walk->inner, walk->run);

    return fy_max(fy_divide_up(walk->outer, fy_max(1, segments)),
                  DATA_PER_TOTAL * fy_type_bytes(total) / size);
}

static ferry_status run_columns(fy_job *job, const fy_walk *walk, int64_t length,
                                const fy_operand *sums, bool writes, fy_carry carry) {
    int64_t items = fy_divide_up(walk->outer, length) * fy_divide_up(walk->inner, walk->run);

    fy_walk_pass(walk, job);
    fy_job_array(job, sums);
    fy_job_array(job, carry.in);
    fy_job_array(job, carry.out);
    fy_job_long(job, walk->inner);
    fy_job_long(job, walk->outer);
    fy_job_long(job, length);
    fy_job_long(job, writes);
    return fy_job_run(job, "scan", fy_divide_up(items, job->group));
}

static ferry_status scan_columns(fy_op *op, const fy_tracks *tracks, unsigned along, bool exclusive,
                                 fy_carry carry) {
    static const fy_embedded *const files[] = {&fy_summands_cl, &fy_walk_cl, &fy_columns_cl, NULL};
    ferry_type total = fy_scan_total(tracks->uses[1].operand.array.type);
    bool on_cpu = fy_is_host(op->device);
    ferry_status status = FERRY_OK;
    fy_operand sums = {0};
    fy_walk walk;
    fy_job job;

    fy_walk_plan(&walk, op->device, tracks, ~along, true);
    fy_job_begin(&job, op, files, on_cpu ? 1 : fy_fit_group(op->device, COLUMNS_GROUP));
    fy_job_define(&job, "STEPS", on_cpu ? 1 : fy_min(4, 16 / walk.run));
    define_scan(&job, &walk, total, exclusive);

    int64_t length = segment_length(op->device, &walk, total);
    if (length < walk.outer) {
        status = fy_op_scratch(op, total, FERRY_SHAPE(fy_divide_up(walk.outer, length), walk.inner),
                               &sums);
        if (!status) status = run_columns(&job, &walk, length, &sums, false, (fy_carry){0});
        if (!status) status = fy_scan_totals(op, &sums, 0);
    }
    if (!status) status = run_columns(&job, &walk, length, &sums, true, carry);
    fy_job_end(&job);
    return status;
}

static ferry_status scan_rows(fy_op *op, const fy_tracks *tracks, unsigned along, bool exclusive,
                              fy_carry carry) {
    static const fy_embedded *const files[] = {&fy_summands_cl, &fy_warp_cl, &fy_group_cl,
                                               &fy_chain_cl,    &fy_walk_cl, &fy_tiles_cl,
                                               &fy_scan_cl,     NULL};
    fy_tiling tiling;
    fy_job job;

    tiling.link = fy_scan_total(tracks->uses[1].operand.array.type);
    fy_walk_plan(&tiling.walk, op->device, tracks, along, true);
    fy_tiles_begin(&job, op, files, &tiling, fy_type_bytes(tiling.link));
    tiling.walk.streams = job.group == 1;
    define_scan(&job, &tiling.walk, tiling.link, exclusive);
    ferry_status status = fy_tiles_prepare(&job, &tiling, carry);
    if (!status) status = fy_job_run(&job, "scan", tiling.walk.outer * tiling.spans);
    fy_job_end(&job);
    return status;
}

ferry_status fy_scan_lines(fy_op *op, const fy_tracks *tracks, unsigned along, bool exclusive,
                           fy_carry carry) {
    int64_t lines = fy_tracks_length(tracks, ~along);
    bool are_short = lines > 1 && fy_tracks_length(tracks, along) < SHORTEST_ROW;
    bool are_columns = lines >= FEWEST_COLUMNS && !fy_lines_are_rows(tracks, along);
    int mark = op->held_count;

    ferry_status status =
        (are_short || are_columns ? scan_columns : scan_rows)(op, tracks, along, exclusive, carry);
    fy_op_rewind(op, mark);
    return status;
}

/* NOLINTEND(misc-no-recursion) */
