/* ferry_select. */
#include "base/settings.h"
#include "ops/core/check.h"
#include "ops/core/inputs.h"
#include "ops/core/lines.h"
#include "ops/core/space.h"
#include "ops/scan/tiles.h"
#include "transfer/copy.h"

#include <ferry/scan.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

extern const fy_embedded fy_choices_cl, fy_select_cl;

typedef struct selecting {
    fy_tracks tracks;
    fy_formula formula;
    fy_operand out;
    fy_operand count;
    fy_carriers carriers;

    /* All of the output or, if the host fills that, room for what the latest pieces keep. */
    fy_operand reached;
    int64_t pending; /* the elements of those pieces */
    int64_t found;   /* before them */
} selecting;

static ferry_status select_on_device(fy_op *op, const fy_piece *piece, void *state) {
    static const fy_embedded *const files[] = {&fy_choices_cl, &fy_warp_cl, &fy_group_cl,
                                               &fy_chain_cl,   &fy_walk_cl, &fy_tiles_cl,
                                               &fy_select_cl,  NULL};
    selecting *call = state;
    const fy_operand *out = &call->reached;
    ferry_type type = out->array.type;
    fy_tracks tracks;
    fy_tiling tiling;
    fy_job job;

    fy_tracks_of_piece(&call->tracks, piece, &tracks);
    tiling.link = FERRY_U64;
    fy_walk_plan(&tiling.walk, op->device, &tracks, ~0U, false);
    fy_tiles_begin(&job, op, files, &tiling, fy_type_bytes(type));
    fy_job_type(&job, "element", type == FERRY_F16 ? FERRY_U16 : type);
    fy_job_formula(&job, &call->formula);
    fy_walk_define(&tiling.walk, &job, call->formula.numbers, call->formula.number_count);

    ferry_status status = fy_tiles_prepare(&job, &tiling, fy_carriers_next(&call->carriers));
    fy_job_array(&job, out);
    fy_job_long(&job, out->array.strides[0] / fy_type_bytes(type));
    fy_job_long(&job, out->extent.count);
    if (!status) status = fy_job_run(&job, "select_kept", tiling.spans);
    fy_job_end(&job);
    return status;
}

static fy_operand number_at(int64_t *number) {
    return fy_operand_of_host(
        ferry_wrap(number, FERRY_U64, FERRY_SHAPE(1), NULL, FERRY_READ_WRITE));
}

static fy_operand stretch(const fy_operand *operand, int64_t start, int64_t length) {
    return fy_operand_view(operand, ferry_view_slice(operand->array, 0, start, start + length));
}

/* The host learns how many the latest pieces kept, so that only those cross the bus. */
static ferry_status hand_over(fy_op *op, selecting *call) {
    int64_t start = fy_min(call->found, call->out.extent.count);
    int64_t found = 0;
    fy_operand told = number_at(&found);

    ferry_status status = fy_copy(op->queue, &told, fy_carriers_next(&call->carriers).in);
    if (status) return status;
    call->found += found;
    call->pending = call->carriers.pieces = 0;

    fy_operand to = stretch(&call->out, start, fy_min(found, call->out.extent.count - start));
    fy_operand from = stretch(&call->reached, 0, to.extent.count);
    return fy_copy(op->queue, &to, &from);
}

/* A sweep bounds only what it copies, so a piece that is within reach may keep more than fits. */
/* NOLINTNEXTLINE(misc-no-recursion): each level halves the piece */
static ferry_status select_for_host(fy_op *op, const fy_piece *piece, void *state) {
    selecting *call = state;
    int64_t room = call->reached.extent.count;
    int64_t count = piece->arrays->extent.count;
    bool takes_the_rest = room >= call->out.extent.count - call->found;
    ferry_status status = FERRY_OK;

    if (takes_the_rest || count <= room) {
        if (!takes_the_rest && call->pending + count > room) status = hand_over(op, call);
        call->pending += count;
        return status ? status : select_on_device(op, piece, call);
    }

    struct {
        fy_tracks whole;
        fy_tracks half;
        fy_piece piece;
    } *parts = malloc(sizeof *parts);
    if (!parts) return fy_no_host_memory();
    fy_tracks_of_piece(&call->tracks, piece, &parts->whole);
    for (int side = 0; side < 2 && !status; side++) {
        fy_lines_halve(&parts->whole, 0, side, &parts->half);
        for (int i = 0; i < fy_track_count(&parts->half); i++)
            parts->piece.arrays[i] = parts->half.uses[i].operand;
        status = select_for_host(op, &parts->piece, call);
    }
    free(parts);
    return status;
}

static ferry_status sweep_for_host(fy_op *op, selecting *call, int depth) {
    enum { PIECES_AT_ONCE = 4 };
    ferry_type type = call->out.array.type;
    int64_t most = 0;

    ferry_status status = fy_op_piece_bytes(op, &most);
    most = fy_min(PIECES_AT_ONCE * most / fy_type_bytes(type), call->out.extent.count);
    if (!status) status = fy_op_scratch(op, type, FERRY_SHAPE(fy_max(1, most)), &call->reached);
    if (!status)
        status = fy_op_sweep(op, call->tracks.uses, fy_track_count(&call->tracks), depth,
                             select_for_host, call);
    return status ? status : hand_over(op, call);
}

static ferry_status write_count(fy_op *op, const selecting *call, const fy_operand *from) {
    ferry_array view = ferry_view_reshape(call->count.array, FERRY_SHAPE(1));

    view.type = FERRY_U64;
    fy_operand to = fy_operand_view(&call->count, view);
    return fy_copy(op->queue, &to, from);
}

static ferry_status run(fy_op *op, selecting *call) {
    fy_tracks *tracks = &call->tracks;
    int count = fy_track_count(tracks);
    fy_use_of out = {call->out, FY_READS | FY_WRITES};
    int64_t bytes = fy_op_bytes_to_copy(op, &out, 1);
    fy_operand found = number_at(&call->found);

    ferry_status status = fy_carriers_open(op, FERRY_U64, 1, &call->carriers);
    if (!status && !tracks->uses->operand.extent.count) {
        status = fy_op_zero(op, call->carriers.arrays);
        return status ? status : write_count(op, call, call->carriers.arrays);
    }
    if (status) return status;

    int depth = fy_space_merge(tracks->uses, count, 0, tracks->uses->operand.array.ndim);
    if (bytes && op->names_host) {
        status = sweep_for_host(op, call, depth);
        return status ? status : write_count(op, call, &found);
    }

    status = fy_op_check_room(op, bytes, "`out`");
    if (!status) status = fy_op_bring(op, &out, 1, &call->reached);
    if (!status) status = fy_op_sweep(op, tracks->uses, count, depth, select_on_device, call);
    if (!status) status = fy_op_deliver(op, &out, 1, &call->reached);
    return status ? status : write_count(op, call, fy_carriers_next(&call->carriers).in);
}

static ferry_status check_outputs(const fy_op *op, const selecting *call, const fy_operand *in,
                                  bool truncates) {
    const fy_operand *out = &call->out;

    ferry_status status = fy_check_numbers(op, "in", in);
    if (!status && (out->array.ndim != 1 || out->array.type != in->array.type))
        status = fy_invalid("`out` is %s, and must be %s with one axis",
                            fy_array_phrase(&out->array).text, ferry_type_name(in->array.type));
    if (!status && !truncates && out->extent.count < in->extent.count)
        status = fy_invalid("`out` has %" PRId64 " elements, and all %" PRId64 " of `in` might be "
                            "kept; make it that long, or set the option `truncate`",
                            out->extent.count, in->extent.count);
    if (!status) status = fy_check_counter("count", &call->count);
    if (!status)
        status = fy_check_that(call->count.extent.count == 1, "count", &call->count, "one element");
    if (!status) status = fy_check_apart("out", out, "in", in, false);
    return status ? status : fy_check_apart("count", &call->count, "out", out, false);
}

/* The element is the scope's first variable, and gives way to an input of its name. */
static ferry_status declare(const fy_op *op, const ferry_array *in, ferry_inputs inputs,
                            fy_scope *scope) {
    scope->variables[0] = (fy_variable){"", in->type, ferry_arg_array(in)};
    scope->count = 1;

    ferry_status status = fy_inputs_declare(op, inputs, scope);
    for (int i = 1; i < scope->count; i++) {
        if (!strcmp(scope->variables[i].name, "x")) return status;
    }
    scope->variables[0].name[0] = 'x';
    return status;
}

static ferry_status prepare(fy_op *op, selecting *call, const fy_operand *in, const char *predicate,
                            ferry_inputs inputs) {
    ferry_shape shape = ferry_array_shape(in->array);
    fy_tracks *tracks = &call->tracks;
    fy_scope scope;

    ferry_status status = fy_require(predicate);
    if (!status) status = declare(op, &in->array, inputs, &scope);
    if (!status) status = fy_track_input(tracks, "in", in, shape);
    if (!status) status = fy_inputs_track(op, &scope, 1, shape, &call->out, false, tracks);
    for (int i = 0; i < tracks->inputs && !status; i++)
        status = fy_check_apart("count", &call->count, i ? "inputs" : "in",
                                &tracks->uses[i].operand, false);
    if (!status) status = fy_formula_write(&call->formula, "evaluate", predicate, &scope, 0);
    if (!status && call->formula.uses_position) fy_track_positions(tracks, shape, ~0U);
    return status;
}

ferry_status ferry_select(ferry_queue *queue, ferry_array out, ferry_array count, ferry_array in,
                          const char *predicate, ferry_inputs inputs,
                          const ferry_select_options *options) {
    FY_TRACE_CALL();
    ferry_select_options known;
    selecting call = {0};
    fy_operand from;
    fy_op op;

    ferry_status status = fy_op_begin(&op, queue);
    if (!status) status = fy_options_read(options, &known, sizeof known);
    if (!status) status = fy_option_switch("truncate", known.truncate);
    if (!status) status = fy_op_output(&op, "out", out, &call.out);
    if (!status) status = fy_op_output(&op, "count", count, &call.count);
    if (!status) status = fy_op_input(&op, "in", in, &from);
    if (!status) status = check_outputs(&op, &call, &from, known.truncate);
    if (!status) status = prepare(&op, &call, &from, predicate, inputs);
    if (!status) status = run(&op, &call);
    fy_text_free(&call.formula.source);
    return fy_op_end(&op, status, __func__);
}
