#include "ops/scan/tiles.h"

#include "ops/core/check.h"
#include "ops/core/lines.h"
#include "ops/tuning/tuning.h"

enum { GROUP, STEPS, ROUNDS, CHAIN, PAUSE_NS };

const fy_op_family fy_scan_family = {
    "scan",
    {
        [GROUP] = {"group", {1, 64, 128, 256, 512, 1024}},
        [STEPS] = {"steps", {1, 2, 4, 8, 12, 16, 24, 32}},
        [ROUNDS] = {"rounds", {1, 4, 16, 64, 256, 1024}},
        [CHAIN] = {"chain", {FY_OFF, FY_ON}},
        [PAUSE_NS] = {"pause_ns", {1, 500, 1000, 1500, 2000, 3000, 4000}},
    },
    (const fy_preset[]){
        {"default",
         {{[GROUP] = 256, [STEPS] = 2, [ROUNDS] = 4, [CHAIN] = FY_ON, [PAUSE_NS] = 2000}}},
        {"kind cpu", {{[GROUP] = 1, [STEPS] = 8, [ROUNDS] = 256}}},
        {"vendor nvidia", {{[STEPS] = 8}}},
        {NULL, {{0}}},
    },
};

enum {
    WARP = 32,
    CHAIN_LEVELS = 4,
    SHORTEST_SPAN = 1024, /* keeps the totals under 2% of the data */
    SHORTEST_ROW = 48,
    FEWEST_COLUMNS = 16,
    COLUMNS_GROUP = 64,
    ITEMS_PER_UNIT = 1024,
    DATA_PER_TOTAL = 64
};

extern const fy_embedded fy_summands_cl, fy_scan_cl, fy_columns_cl;

/* Steps come in batches of four. */
static int64_t fit_steps(int64_t steps) {
    return steps > 4 ? steps / 4 * 4 : fy_max(1, steps);
}

void fy_tiles_begin(fy_job *job, fy_op *op, const fy_embedded *const *files, fy_tiling *tiling,
                    int64_t staged) {
    const fy_device *device = op->device;
    const fy_walk *walk = &tiling->walk;
    fy_tuning tuning = fy_tuning_for(device, &fy_scan_family);
    int64_t group = fy_fit_group(device, tuning.values[GROUP]);
    int64_t steps = tuning.values[STEPS];

    /* The knob is for elements of 4 bytes, and long runs are of narrower ones. */
    if (!fy_is_host(device)) steps = fit_steps(fy_min(steps, steps * 4 / walk->run));
    if (walk->outer > 1 && walk->inner <= WARP * steps * walk->run) group = fy_min(group, WARP);
    while (group * (steps * walk->run * staged + fy_type_bytes(tiling->link)) >=
               fy_local_room(device) &&
           group * steps > 1) {
        if (steps > 1) steps = fit_steps(steps - 1);
        else group /= 2;
    }

    int64_t tile = group * steps * walk->run;
    int64_t tiles = fy_divide_up(walk->inner, tile);
    tiling->chained = tuning.values[CHAIN] == FY_ON && device->groups_make_progress &&
                      device->ptx && group >= WARP && tile >= SHORTEST_SPAN && tiles > 1 &&
                      tiles <= INT64_C(1) << 5 * CHAIN_LEVELS;
    tiling->rounds = fy_max(fy_divide_up(SHORTEST_SPAN, tile),
                            fy_share_rounds(device, walk->outer * tiles, tuning.values[ROUNDS]));
    if (tiling->chained) tiling->rounds = 1;
    tiling->spans = fy_divide_up(tiles, tiling->rounds);

    fy_job_begin(job, op, files, group);
    fy_job_define(job, "STEPS", steps);
    fy_job_define(job, "CHAINED", tiling->chained);
    fy_job_define(job, "LEVELS", CHAIN_LEVELS);
    fy_job_define(job, "PAUSE_NS", tuning.values[PAUSE_NS]);
}

/* The words of one line's tree. */
static int64_t tree_size(const fy_tiling *tiling) {
    int64_t nodes = 0;

    for (int64_t level = 0, count = tiling->spans; level < CHAIN_LEVELS;
         level++, count = fy_divide_up(count, WARP))
        nodes += count;
    return nodes * fy_type_bytes(tiling->link) / 4;
}

static void pass_spans(fy_job *job, const fy_tiling *tiling, const fy_operand *sums,
                       fy_carry carry) {
    fy_walk_pass(&tiling->walk, job);
    fy_job_array(job, sums);
    fy_job_array(job, carry.in);
    fy_job_array(job, carry.out);
    fy_job_long(job, tiling->walk.inner);
    fy_job_long(job, tiling->rounds);
    fy_job_long(job, tiling->spans);
    fy_job_long(job, tree_size(tiling));
}

/* NOLINTBEGIN(misc-no-recursion): the totals are far fewer than the elements */

static ferry_status scan_totals(fy_op *op, const fy_operand *totals, int axis) {
    fy_tracks tracks;

    tracks.inputs = 1;
    tracks.has_positions = false;
    tracks.uses[0] = (fy_use_of){*totals, FY_READS};
    fy_track_output(&tracks, totals);
    return fy_scan_lines(op, &tracks, 1U << axis, true, (fy_carry){0});
}

static ferry_status sum_spans(fy_job *job, const fy_tiling *tiling, fy_operand *sums) {
    int64_t lines = tiling->walk.outer;

    ferry_status status =
        fy_op_scratch(job->op, tiling->link, FERRY_SHAPE(lines, tiling->spans), sums);
    if (status) return status;
    pass_spans(job, tiling, sums, (fy_carry){0});
    status = fy_job_run(job, "total_spans", lines * tiling->spans);
    return status ? status : scan_totals(job->op, sums, 1);
}

ferry_status fy_tiles_prepare(fy_job *job, const fy_tiling *tiling, fy_carry carry) {
    ferry_status status = FERRY_OK;
    fy_operand sums = {0};

    if (tiling->chained) {
        status = fy_op_scratch(job->op, FERRY_U64,
                               FERRY_SHAPE(1 + tiling->walk.outer * tree_size(tiling)), &sums);
        if (!status) status = fy_op_zero(job->op, &sums);
    } else if (tiling->spans > 1) {
        status = sum_spans(job, tiling, &sums);
    }
    if (!status) pass_spans(job, tiling, &sums, carry);
    return status;
}

ferry_type fy_scan_total(ferry_type out) {
    if (fy_is_integer(out)) return fy_type_bytes(out) == 8 ? FERRY_U64 : FERRY_U32;
    return out == FERRY_F16 ? FERRY_F32 : out;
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
        if (!status) status = scan_totals(op, &sums, 0);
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

ferry_status fy_carriers_open(fy_op *op, ferry_type type, int64_t lines, fy_carriers *carriers) {
    carriers->pieces = 0;
    ferry_status status = fy_op_scratch(op, type, FERRY_SHAPE(lines), &carriers->arrays[0]);
    return status ? status : fy_op_scratch(op, type, FERRY_SHAPE(lines), &carriers->arrays[1]);
}

fy_carry fy_carriers_next(fy_carriers *carriers) {
    int64_t piece = carriers->pieces++;
    return (fy_carry){piece ? &carriers->arrays[(piece - 1) % 2] : NULL,
                      &carriers->arrays[piece % 2]};
}
