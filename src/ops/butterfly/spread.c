/* Brings a transform's arrays to the device: whole, in a sweep of slabs, in stretches of the lines,
 * or half of the lines at a time. */
#include "ops/butterfly/transform.h"

/* A sweep has eight pieces under way, and leaves half of the room to the work. */
enum { SLABS_IN_ROOM = 16 };

static ferry_status run_piece(fy_op *op, const fy_piece *piece, void *state) {
    const fy_transform *transform = state;
    return fy_transform_run(op, *transform, &piece->arrays[FY_RESULT], &piece->arrays[FY_SOURCE]);
}

/* The slowest axis that has several lines, or else the number of axes. */
static int batch_axis(const ferry_array *array, int along) {
    int axis = 0;

    while (axis < array->ndim && (axis == along || array->shape[axis] == 1))
        axis++;
    return axis;
}

static int64_t slab_bytes(const fy_operand *operand, int along) {
    int64_t bytes = operand->extent.bytes;

    for (int axis = 0; axis < along; axis++)
        bytes /= operand->array.shape[axis];
    return bytes;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static ferry_status spread_halves(fy_op *op, fy_transform transform, const fy_operand *out,
                                  const fy_operand *in, int axis) {
    enum { ROUND = 16 };
    int64_t length = in->array.shape[axis];
    int64_t cuts[] = {0, length > 2 * ROUND ? length / 2 / ROUND * ROUND : length / 2, length};
    ferry_status status = FERRY_OK;

    for (int half = 0; half < 2 && !status; half++) {
        fy_operand to = fy_stretch(out, axis, cuts[half], cuts[half + 1]);
        fy_operand from = fy_stretch(in, axis, cuts[half], cuts[half + 1]);
        status = fy_transform_spread(op, transform, &to, &from);
    }
    return status;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
ferry_status fy_transform_spread(fy_op *op, fy_transform transform, const fy_operand *out,
                                 const fy_operand *in) {
    fy_use_of uses[] = {[FY_SOURCE] = {*in, FY_READS}, [FY_RESULT] = {*out, FY_WRITES}};
    int64_t copied = fy_op_bytes_to_copy(op, uses, 2);
    int64_t scratch = fy_transform_scratch(op, transform, out, in);
    int across = batch_axis(&in->array, transform.axis);
    bool in_place = fy_operands_overlap(out, in);
    int64_t piece_bytes = 0;
    int64_t room = 0;

    ferry_status status = copied || scratch ? fy_op_room(op, &room) : FERRY_OK;
    if (!status && (copied || scratch > room)) status = fy_op_piece_bytes(op, &piece_bytes);
    if (status) return status;

    /* Pieces are cut by what is copied, so they bound the scratch only if that is everything. */
    bool is_moved = copied >= in->extent.bytes && copied > piece_bytes;
    if (is_moved && across < transform.axis &&
        slab_bytes(in, transform.axis) <= room / SLABS_IN_ROOM / 2)
        return fy_op_sweep(op, uses, 2, transform.axis, run_piece, &transform);
    if (is_moved && !in_place && fy_haar_can_stream(transform, in, piece_bytes))
        return fy_haar_stream(op, transform, out, in);

    if (copied + scratch > room && across < in->array.ndim)
        return spread_halves(op, transform, out, in, across);
    if (copied + scratch > room && transform.is_haar && in_place && !fy_on_device(in))
        return fy_haar_through_copy(op, transform, out);
    if (copied + scratch > room && !in_place &&
        !(in->extent.contiguous && out->extent.contiguous) &&
        fy_haar_can_stream(transform, in, piece_bytes))
        return fy_haar_stream(op, transform, out, in);

    status = fy_op_check_room(op, copied + scratch, "a line");
    return status ? status : fy_op_whole(op, uses, 2, 0, run_piece, &transform);
}
