#include "ops/scan/tiles.h"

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
    SHORTEST_SPAN = 1024 /* keeps the totals under 2% of the data */
};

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

static ferry_status sum_spans(fy_job *job, const fy_tiling *tiling, fy_operand *sums) {
    int64_t lines = tiling->walk.outer;

    ferry_status status =
        fy_op_scratch(job->op, tiling->link, FERRY_SHAPE(lines, tiling->spans), sums);
    if (status) return status;
    pass_spans(job, tiling, sums, (fy_carry){0});
    status = fy_job_run(job, "total_spans", lines * tiling->spans);
    return status ? status : fy_scan_totals(job->op, sums, 1);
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
