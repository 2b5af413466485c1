/* Checks a transpose's arguments, and brings the arrays to the device whole or block by block. */
#include "base/settings.h"
#include "ops/core/check.h"
#include "ops/core/space.h"
#include "ops/transpose/route.h"

#include <ferry/transpose.h>

/* Larger blocks would take more device memory, and go no faster. */
#define MOST_BLOCK_BYTES (256 * FY_MIB)
#define LEAST_BLOCK_BYTES (64 * FY_KIB)

static ferry_status reorder_piece(fy_op *op, const fy_piece *piece, void *state) {
    (void)state;
    return fy_reorder(op, &piece->arrays[0], &piece->arrays[1]);
}

/* Halves the longest axis until a block fits, which keeps runs long in both arrays.
 * NOLINTNEXTLINE(misc-no-recursion) */
static ferry_status move_blocks(fy_op *op, const fy_use_of *uses, int64_t most_bytes) {
    const ferry_array *out = &uses[0].operand.array;

    if (fy_op_bytes_to_copy(op, uses, 2) <= most_bytes || uses[0].operand.extent.count == 1)
        return fy_op_whole(op, uses, 2, 0, reorder_piece, NULL);

    int longest = 0;
    for (int axis = 1; axis < out->ndim; axis++) {
        if (out->shape[axis] > out->shape[longest]) longest = axis;
    }
    int64_t length = out->shape[longest];
    int64_t middle = length < 128 ? length / 2 : length / 128 * 64;
    fy_use_of first[] = {uses[0], uses[1]};
    fy_use_of second[] = {uses[0], uses[1]};
    fy_space_slice(first, 2, longest, 0, middle);
    fy_space_slice(second, 2, longest, middle, length);
    ferry_status status = move_blocks(op, first, most_bytes);
    return status ? status : move_blocks(op, second, most_bytes);
}

static ferry_status permute(fy_operand *in, ferry_shape order) {
    ferry_array view =
        order.ndim ? ferry_view_permute(in->array, order) : ferry_view_transpose(in->array);
    fy_extent extent;

    ferry_status status = fy_within(fy_array_validate(&view, &extent), "the option `order`");
    if (!status) *in = fy_operand_view(in, view);
    return status;
}

static ferry_status transpose(fy_op *op, ferry_array out_array, ferry_array in_array,
                              const ferry_transpose_options *given) {
    ferry_transpose_options options;
    fy_use_of uses[] = {{.use = FY_WRITES}, {.use = FY_READS}};
    fy_operand *out = &uses[0].operand;
    fy_operand *in = &uses[1].operand;
    int64_t room = 0;

    ferry_status status = fy_options_read(given, &options, sizeof options);
    if (!status) status = fy_check_reserved(options.reserved);
    if (!status) status = fy_op_output(op, "out", out_array, out);
    if (!status) status = fy_op_input(op, "in", in_array, in);
    if (!status) status = fy_check_same_type("out", out, "in", in->array.type);
    if (!status) status = permute(in, options.order);
    if (!status) status = fy_check_shape("out", out, ferry_array_shape(in->array));
    if (!status) status = fy_check_apart("out", out, "in", in, false);
    if (!status) status = fy_op_room(op, &room);
    if (status || !out->extent.count) return status;
    return move_blocks(op, uses, fy_max(LEAST_BLOCK_BYTES, fy_min(MOST_BLOCK_BYTES, room / 2)));
}

ferry_status ferry_transpose(ferry_queue *queue, ferry_array out, ferry_array in,
                             const ferry_transpose_options *options) {
    FY_TRACE_CALL();
    fy_op op;

    ferry_status status = fy_op_begin(&op, queue);
    if (!status) status = transpose(&op, out, in, options);
    return fy_op_end(&op, status, __func__);
}
