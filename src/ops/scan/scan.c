/* ferry_scan. */
#include "base/settings.h"
#include "ops/core/check.h"
#include "ops/core/lines.h"
#include "ops/core/space.h"
#include "ops/scan/tiles.h"

#include <ferry/scan.h>

typedef struct scanning {
    fy_tracks tracks;
    unsigned along;
    bool exclusive;
    bool cuts_lines;
    fy_carriers carriers;
} scanning;

static ferry_status scan_piece(fy_op *op, const fy_piece *piece, void *state) {
    scanning *call = state;
    fy_carry carry = call->cuts_lines ? fy_carriers_next(&call->carriers) : (fy_carry){0};
    fy_tracks tracks;

    fy_tracks_of_piece(&call->tracks, piece, &tracks);
    return fy_scan_lines(op, &tracks, call->along, call->exclusive, carry);
}

static ferry_status sweep_lines(fy_op *op, const fy_tracks *tracks, int depth, bool cuts_lines,
                                void *state) {
    scanning *call = state;
    ferry_type total = fy_scan_total(tracks->uses[1].operand.array.type);
    int mark = op->held_count;
    ferry_status status = FERRY_OK;

    call->cuts_lines = cuts_lines;
    if (cuts_lines)
        status =
            fy_carriers_open(op, total, fy_tracks_length(tracks, ~call->along), &call->carriers);
    if (!status) status = fy_op_sweep(op, tracks->uses, 2, depth, scan_piece, call);
    fy_op_rewind(op, mark);
    return status;
}

static ferry_status check_types(const fy_op *op, const fy_operand *out, const fy_operand *in) {
    ferry_type from = in->array.type;
    ferry_type to = out->array.type;

    ferry_status status = fy_check_that(fy_type_family(from) != FY_OPAQUE, "in", in, "of numbers");
    if (!status && !fy_type_holds(to, from) && !(fy_is_integer(from) && to == FERRY_F64))
        status = fy_invalid("`out` is %s, which does not hold every value of `in`, which is %s",
                            fy_type_phrase(to).text, ferry_type_name(from));
    if (!status) status = fy_check_device_type(op, "in", from);
    return status ? status : fy_check_device_type(op, "out", to);
}

/* Gives a flat output the input's shape. */
static ferry_status check_shapes(fy_operand *out, const fy_operand *in, bool flattens) {
    ferry_shape shape = ferry_array_shape(in->array);

    if (flattens && out->array.ndim == 1 && out->extent.count == in->extent.count)
        *out = fy_operand_view(out, ferry_view_reshape(out->array, shape));
    ferry_status status = fy_check_shape("out", out, shape);
    return status ? status : fy_check_apart("out", out, "in", in, true);
}

static ferry_status scan(fy_op *op, fy_operand out, fy_operand in,
                         const ferry_scan_options *options) {
    scanning call = {.exclusive = options->exclusive};
    fy_use_of *uses = call.tracks.uses;
    int ndim = in.array.ndim;

    ferry_status status = fy_read_axes(options->axes, ndim, &call.along);
    if (!status && (call.along & (call.along - 1)))
        status = fy_invalid("the option `axes` names several axes, and a scan takes one");
    if (!status) status = check_types(op, &out, &in);
    if (!status) status = check_shapes(&out, &in, !call.along);
    if (status || !in.extent.count) return status;

    /* Signed and unsigned sums have the same bits, and so share their programs. */
    if (fy_is_integer(out.array.type)) {
        if (in.array.type == out.array.type)
            in.array.type = fy_bits_type(fy_type_bytes(in.array.type));
        out.array.type = fy_bits_type(fy_type_bytes(out.array.type));
    }
    uses[call.tracks.inputs++] = (fy_use_of){in, FY_READS};
    fy_track_output(&call.tracks, &out);

    if (call.along) {
        fy_space_face(uses, 2, 0, ~call.along);
        call.along = fy_space_order(uses, 2, 0, 0, ndim, call.along);
    } else {
        fy_space_merge(uses, 2, 0, ndim);
        call.along = ~0U;
    }
    return fy_lines_divide(op, &call.tracks, call.along, sweep_lines, &call);
}

ferry_status ferry_scan(ferry_queue *queue, ferry_array out, ferry_array in,
                        const ferry_scan_options *options) {
    FY_TRACE_CALL();
    ferry_scan_options known;
    fy_operand to;
    fy_operand from;
    fy_op op;

    ferry_status status = fy_op_begin(&op, queue);
    if (!status) status = fy_options_read(options, &known, sizeof known);
    if (!status) status = fy_option_switch("exclusive", known.exclusive);
    if (!status) status = fy_check_reserved(known.reserved);
    if (!status) status = fy_op_output(&op, "out", out, &to);
    if (!status) status = fy_op_input(&op, "in", in, &from);
    if (!status) status = scan(&op, to, from, &known);
    return fy_op_end(&op, status, __func__);
}
