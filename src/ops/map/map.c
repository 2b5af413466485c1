/* ferry_map. */
#include "base/settings.h"
#include "ops/core/check.h"
#include "ops/core/inputs.h"
#include "ops/core/space.h"
#include "ops/tuning/tuning.h"

#include <ferry/map.h>

enum { GROUP, STEPS, ROUNDS };

const fy_op_family fy_map_family = {
    "map",
    {
        [GROUP] = {"group", {1, 64, 128, 256, 512, 1024}},
        [STEPS] = {"steps", {1, 2, 4, 8}},
        [ROUNDS] = {"rounds", {1, 2, 4, 16, 64, 256, 1024, 4096}},
    },
    (const fy_preset[]){
        {"default", {{[GROUP] = 256, [STEPS] = 2, [ROUNDS] = 1}}},
        {"kind cpu", {{[GROUP] = 1, [STEPS] = 1, [ROUNDS] = 1024}}},
        {NULL, {{0}}},
    },
};

extern const fy_embedded fy_map_cl;

typedef struct mapping {
    fy_tracks tracks;
    fy_formula formula;
} mapping;

static ferry_status map_piece(fy_op *op, const fy_piece *piece, void *state) {
    static const fy_embedded *const files[] = {&fy_walk_cl, &fy_map_cl, NULL};
    const mapping *call = state;
    fy_tuning tuning = fy_tuning_for(op->device, &fy_map_family);
    fy_tracks tracks;
    fy_walk walk;
    fy_job job;

    fy_tracks_of_piece(&call->tracks, piece, &tracks);
    fy_walk_plan(&walk, op->device, &tracks, ~0U, true);
    fy_job_begin(&job, op, files, fy_fit_group(op->device, tuning.values[GROUP]));
    walk.streams = job.group == 1;
    fy_job_define(&job, "STEPS", tuning.values[STEPS]);
    fy_job_type(&job, "value", tracks.uses[tracks.inputs].operand.array.type);
    fy_job_formula(&job, &call->formula);
    fy_walk_define(&walk, &job, call->formula.numbers, call->formula.number_count);

    int64_t tile = job.group * tuning.values[STEPS] * walk.run;
    int64_t rounds =
        fy_share_rounds(op->device, fy_divide_up(walk.inner, tile), tuning.values[ROUNDS]);
    fy_walk_pass(&walk, &job);
    fy_job_long(&job, walk.inner);
    fy_job_long(&job, rounds);
    ferry_status status = fy_job_run(&job, "map", fy_divide_up(walk.inner, tile * rounds));
    fy_job_end(&job);
    return status;
}

static ferry_status map(fy_op *op, ferry_array array, const char *expression, ferry_inputs inputs,
                        mapping *call) {
    fy_tracks *tracks = &call->tracks;
    ferry_shape shape = ferry_array_shape(array);
    fy_scope scope;
    fy_operand out;

    scope.count = 0;
    ferry_status status = fy_require(expression);
    if (!status) status = fy_op_output(op, "out", array, &out);
    if (!status) status = fy_check_numbers(op, "out", &out);
    if (!status) status = fy_inputs_declare(op, inputs, &scope);
    if (!status) status = fy_inputs_track(op, &scope, 0, shape, &out, true, tracks);
    if (!status)
        status = fy_formula_write(&call->formula, "evaluate", expression, &scope, array.type);
    if (status || !out.extent.count) return status;

    fy_track_output(tracks, &out);
    if (call->formula.uses_position) fy_track_positions(tracks, shape, ~0U);
    int count = fy_track_count(tracks);
    fy_space_follow(tracks->uses, count, tracks->inputs, 0, array.ndim);
    int depth = fy_space_merge(tracks->uses, count, 0, array.ndim);
    return fy_op_sweep(op, tracks->uses, count, depth, map_piece, call);
}

ferry_status ferry_map(ferry_queue *queue, ferry_array out, const char *expression,
                       ferry_inputs inputs, const ferry_map_options *options) {
    FY_TRACE_CALL();
    ferry_map_options known;
    mapping call = {0};
    fy_op op;

    ferry_status status = fy_op_begin(&op, queue);
    if (!status) status = fy_options_read(options, &known, sizeof known);
    if (!status) status = fy_check_reserved(known.reserved);
    if (!status) status = map(&op, out, expression, inputs, &call);
    fy_text_free(&call.formula.source);
    return fy_op_end(&op, status, __func__);
}
