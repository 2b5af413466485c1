/* Messages of one length. */
#include "ops/digest/digest.h"

enum { OUT, ROWS };

static ferry_status digest_piece(fy_op *op, const fy_piece *piece, void *state) {
    const fy_digest *call = state;
    const fy_operand *rows = call->bytes.extent.count ? &piece->arrays[ROWS] : &call->bytes;
    return fy_digest_launch(op, call->kind, &piece->arrays[OUT], rows, NULL, 0);
}

ferry_status fy_digest_rows(fy_op *op, fy_digest *call) {
    fy_use_of uses[] = {
        [OUT] = {call->out, FY_WRITES | FY_PACKED}, [ROWS] = {call->bytes, FY_READS}};
    const ferry_array *rows = &call->bytes.array;
    bool has_gaps = rows->shape[1] > 1 && rows->strides[1] != fy_type_bytes(rows->type);

    if (!call->bytes.extent.count) return fy_op_sweep(op, uses, 1, 1, digest_piece, call);

    /* A copy that was not asked to be packed might put its axes in another order. */
    if (has_gaps || fy_op_bytes_to_copy(op, &uses[ROWS], 1)) uses[ROWS].use |= FY_PACKED;
    return fy_op_sweep(op, uses, 2, 1, digest_piece, call);
}
