/* Reduces arrays that are within reach, in as many passes as it takes. */
#include "ops/core/check.h"
#include "ops/core/lines.h"
#include "ops/core/space.h"
#include "ops/reduce/fold.h"
#include "ops/tuning/tuning.h"

#include <stdlib.h>

enum { GROUP, STEPS, ROUNDS };

const fy_op_family fy_reduce_family = {
    "reduce",
    {
        [GROUP] = {"group", {1, 64, 128, 256, 512, 1024}},
        [STEPS] = {"steps", {4, 8, 16}},
        [ROUNDS] = {"rounds", {1, 2, 4, 8, 16}},
    },
    (const fy_preset[]){
        {"default", {{[GROUP] = 256, [STEPS] = 16, [ROUNDS] = 2}}},
        {"kind cpu", {{[GROUP] = 1, [STEPS] = 16, [ROUNDS] = 16}}},
        {"vendor nvidia", {{[GROUP] = 512, [ROUNDS] = 1}}},
        {NULL, {{0}}},
    },
};

enum {
    MOST_ROUNDS = 16,  /* of reals, for accuracy */
    SHORTEST_ROW = 48, /* for a work-group of its own */
    SMALL_GROUP = 32,
    DATA_PER_SCRATCH = 64,
    FREE_SCRATCH = 1 << 19,
    ITEMS_PER_UNIT = 2048
};

extern const fy_embedded fy_folds_cl, fy_reduce_cl;

typedef struct pass {
    fy_walk walk;
    bool by_rows;
    int64_t lines;
    int64_t length;
    int64_t group;
    int64_t steps;
    int64_t rounds;
    int64_t segments;
} pass;

fy_fold fy_fold_of_totals(const fy_fold *fold) {
    fy_fold next = {.kind = fold->kind,
                    .value = fold->total,
                    .total = fold->total,
                    .combine = fold->combine,
                    .identity = fold->identity};

    if (fold->kind == FY_FOLD_DOT || fold->kind == FY_FOLD_COUNT) next.kind = FY_FOLD_SUM;
    if (fold->kind == FY_FOLD_ARGMIN || fold->kind == FY_FOLD_ARGMAX) next.kind = FY_FOLD_PAIRS;
    if (fold->kind == FY_FOLD_GIVEN) next.kind = FY_FOLD_GIVEN_TOTALS;
    return next;
}

static void define_bounds(fy_job *job, ferry_type type) {
    const char *name = fy_c_type(type);
    int bits = (int)(8 * fy_type_bytes(type));

    if (fy_is_real(type))
        fy_text_print(&job->prologue, "#define HIGHEST INFINITY\n#define LOWEST -INFINITY\n");
    else
        fy_text_print(&job->prologue,
                      "#define HIGHEST (%s)(ULONG_MAX >> %d)\n#define LOWEST (%s)~HIGHEST\n", name,
                      64 - bits + (fy_type_family(type) == FY_SIGNED), name);
}

static void define_fold(fy_job *job, const fy_fold *fold, const fy_tracks *tracks) {
    static const char *const names[] = {
        "FOLD_SUM",    "FOLD_DOT",    "FOLD_COUNT", "FOLD_MIN",   "FOLD_MAX",
        "FOLD_ARGMIN", "FOLD_ARGMAX", "FOLD_GIVEN", "FOLD_PAIRS", "FOLD_GIVEN_TOTALS",
    };

    fy_job_define(job, names[fold->kind], 1);
    fy_job_define(job, "NARROW_PAIRS", fold->total == FERRY_I64);
    fy_job_define(job, "EXACT", fy_is_integer(fold->total));
    fy_job_define(job, "REAL", fold->real);
    fy_job_define(job, "COMPLEX", fy_type_family(fold->total) == FY_COMPLEX);
    fy_job_type(job, "in", tracks->uses->operand.array.type);
    fy_job_type(job, "value", fold->value);
    fy_job_type(job, "total", fold->total);
    if (fold->kind == FY_FOLD_MIN || fold->kind == FY_FOLD_MAX) define_bounds(job, fold->total);
    if (fold->map) fy_job_formula(job, fold->map);
    if (fold->combine) fy_job_formula(job, fold->combine);
    if (fold->identity) fy_job_formula(job, fold->identity);
}

/* Whether the order of the elements cannot change the result. */
static bool is_exact(const fy_fold *fold) {
    return fy_is_integer(fold->total) || fy_type_family(fold->total) == FY_OPAQUE ||
           fold->kind == FY_FOLD_MIN || fold->kind == FY_FOLD_MAX;
}

/* A few tiles are not worth another pass. */
static void cut_rows(const fy_device *device, const fy_tuning *tuning, pass *plan) {
    enum { FEW_TILES = 4 };

    if (plan->length <= SMALL_GROUP * plan->steps * plan->walk.run)
        plan->group = fy_min(plan->group, SMALL_GROUP);

    int64_t tile = plan->group * plan->steps * plan->walk.run;
    int64_t tiles = fy_max(1, fy_divide_up(plan->length, tile));
    plan->rounds = fy_share_rounds(device, plan->lines * tiles, tuning->values[ROUNDS]);
    if (tiles <= FEW_TILES) plan->rounds = tiles;
    plan->segments = fy_divide_up(tiles, plan->rounds);
}

/* Enough segments to keep the device busy, and few enough that their totals stay small. */
static void cut_columns(const fy_device *device, const fy_fold *fold, pass *plan) {
    int64_t size = fy_type_bytes(plan->walk.tracks.uses->operand.array.type);
    int64_t total_size = fy_type_bytes(fold->total);
    int64_t tiles = fy_max(1, fy_divide_up(plan->length, plan->steps));
    int64_t items = device->about.compute_units * (fy_is_host(device) ? 4 : ITEMS_PER_UNIT);
    int64_t wanted = fy_divide_up(items, fy_divide_up(plan->lines, plan->walk.run));
    int64_t allowed = fy_max(FREE_SCRATCH / total_size / plan->lines,
                             plan->length * size / DATA_PER_SCRATCH / total_size);

    plan->rounds = fy_divide_up(tiles, fy_max(1, fy_min(wanted, allowed)));
    if (!is_exact(fold)) plan->rounds = fy_min(plan->rounds, MOST_ROUNDS);
    plan->segments = fy_divide_up(tiles, plan->rounds);
}

static void plan_pass(const fy_op *op, const fy_fold *fold, const fy_tracks *tracks, unsigned along,
                      pass *plan) {
    fy_tuning tuning = fy_tuning_for(op->device, &fy_reduce_family);

    plan->lines = fy_tracks_length(tracks, ~along);
    plan->length = fold->is_empty ? 0 : fy_tracks_length(tracks, along);
    plan->by_rows =
        plan->lines == 1 || (fy_lines_are_rows(tracks, along) && plan->length >= SHORTEST_ROW);
    plan->group = fy_fit_group(op->device, tuning.values[GROUP]);
    plan->steps = plan->by_rows ? tuning.values[STEPS] : MOST_ROUNDS;
    while (plan->group > 1 && plan->group * fy_type_bytes(fold->total) > fy_local_room(op->device))
        plan->group /= 2;

    fy_walk_plan(&plan->walk, op->device, tracks, plan->by_rows ? along : ~along, false);
    if (plan->by_rows) cut_rows(op->device, &tuning, plan);
    else cut_columns(op->device, fold, plan);
}

static ferry_status run_pass(fy_op *op, const fy_fold *fold, pass *plan, const fy_operand *totals) {
    static const fy_embedded *const files[] = {&fy_folds_cl, &fy_warp_cl,   &fy_group_cl,
                                               &fy_walk_cl,  &fy_reduce_cl, NULL};
    int64_t items = plan->segments * fy_divide_up(plan->lines, plan->walk.run);
    fy_job job;

    fy_job_begin(&job, op, files, plan->group);
    fy_job_define(&job, "BY_ROWS", plan->by_rows);
    fy_job_define(&job, "STEPS", plan->steps);
    define_fold(&job, fold, &plan->walk.tracks);
    fy_walk_define(&plan->walk, &job, fold->numbers, fold->number_count);

    fy_walk_pass(&plan->walk, &job);
    fy_job_array(&job, totals);
    fy_job_long(&job, plan->lines);
    fy_job_long(&job, plan->length);
    fy_job_long(&job, plan->rounds);
    fy_job_long(&job, plan->segments);
    ferry_status status =
        fy_job_run(&job, "reduce",
                   plan->by_rows ? plan->lines * plan->segments : fy_divide_up(items, plan->group));
    fy_job_end(&job);
    return status;
}

/* NOLINTBEGIN(misc-no-recursion): each step leaves at most half */

ferry_status fy_fold_totals(fy_op *op, const fy_fold *fold, const fy_operand *partials,
                            int64_t segments, bool by_rows, const fy_operand *out,
                            const fy_operand *totals) {
    fy_fold next = fy_fold_of_totals(fold);
    fy_use_of result = {fy_without_repeats(out), FY_WRITES};
    ferry_array *array = &result.operand.array;
    fy_tracks tracks;

    /* At least one axis was reduced, and is gone now, so there is room for the segments'. */
    int ndim = fy_space_merge(&result, 1, 0, array->ndim);
    int axis = by_rows ? ndim : 0;
    for (int i = array->ndim++; i > axis; i--) {
        array->shape[i] = array->shape[i - 1];
        array->strides[i] = array->strides[i - 1];
    }
    array->shape[axis] = segments;
    array->strides[axis] = 0;
    result.operand = fy_operand_view(out, *array);

    ferry_array flat = ferry_view_slice(partials->array, 0, 0, result.operand.extent.count);
    tracks.inputs = 1;
    tracks.has_output = true;
    tracks.has_positions = false;
    tracks.uses[0] = (fy_use_of){
        fy_operand_view(partials, ferry_view_reshape(flat, ferry_array_shape(*array))), FY_READS};
    tracks.uses[1] = result;
    return fy_fold_lines(op, &next, &tracks, 1U << axis, totals);
}

/* Broadcast inputs can make far more partial totals than they have bytes. */
static bool needs_too_much(const fy_fold *fold, const fy_tracks *tracks, const pass *plan) {
    int64_t allowed = 0;

    for (int i = 0; i < tracks->inputs; i++)
        allowed += fy_without_repeats(&tracks->uses[i].operand).extent.bytes /
                   (DATA_PER_SCRATCH - DATA_PER_SCRATCH / 8);
    allowed += FREE_SCRATCH + FREE_SCRATCH / 2;
    return plan->lines > 1 && plan->segments > allowed / fy_type_bytes(fold->total) / plan->lines;
}

static ferry_status fold_halves(fy_op *op, const fy_fold *fold, const fy_tracks *tracks,
                                unsigned along, const fy_operand *totals) {
    fy_tracks *half = malloc(sizeof *half);
    ferry_status status = half ? FERRY_OK : fy_no_host_memory();
    fy_operand rest = totals ? *totals : (fy_operand){0};

    for (int side = 0; side < 2 && !status; side++) {
        fy_lines_halve(tracks, along, side, half);
        status = fy_fold_lines(op, fold, half, along, totals ? &rest : NULL);
        if (totals)
            rest = fy_operand_view(
                totals,
                ferry_view_slice(rest.array, 0, fy_tracks_length(half, ~along), rest.extent.count));
    }
    free(half);
    return status;
}

/* Leaves `*segments` 0 if the lines are too many for one pass, and 1 if no other pass is needed.
 * Its plan is large, and stays off the stack of the passes that follow. */
__attribute__((noinline)) static ferry_status
first_pass(fy_op *op, const fy_fold *fold, const fy_tracks *tracks, unsigned along,
           const fy_operand *totals, fy_operand *partials, int64_t *segments, bool *by_rows) {
    pass plan;

    plan_pass(op, fold, tracks, along, &plan);
    *segments = plan.segments > 1 && needs_too_much(fold, tracks, &plan) ? 0 : plan.segments;
    *by_rows = plan.by_rows;
    if (*segments < 2) return *segments ? run_pass(op, fold, &plan, totals) : FERRY_OK;

    ferry_status status =
        fy_op_scratch(op, fold->total, FERRY_SHAPE(plan.lines * plan.segments), partials);
    return status ? status : run_pass(op, fold, &plan, partials);
}

ferry_status fy_fold_lines(fy_op *op, const fy_fold *fold, const fy_tracks *tracks, unsigned along,
                           const fy_operand *totals) {
    int mark = op->held_count;
    int64_t segments = 0;
    bool by_rows = false;
    fy_operand partials;

    ferry_status status =
        first_pass(op, fold, tracks, along, totals, &partials, &segments, &by_rows);
    if (!status && !segments) status = fold_halves(op, fold, tracks, along, totals);
    if (!status && segments > 1)
        status = fy_fold_totals(op, fold, &partials, segments, by_rows,
                                &tracks->uses[tracks->inputs].operand, totals);
    fy_op_rewind(op, mark);
    return status;
}

/* NOLINTEND(misc-no-recursion) */
