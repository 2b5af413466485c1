/* Haar transforms of long lines that have to be moved or packed. The finest levels work on each
 * short block of positions alone, so blocks are swept, with an array for each level's details. What
 * is left is a transform of the blocks' approximations, which is spread in its turn. */
#include "ops/butterfly/transform.h"
#include "ops/transpose/route.h"
#include "transfer/copy.h"

#include <stdlib.h>
#include <string.h>

/* Each further level would add a transfer of half the size to every piece. */
enum { SWEPT_LEVELS = 6 };

/* The arrays of the sweep. The details follow, from the coarsest to the finest. */
enum { SIGNAL, APPROXIMATION, DETAILS };

static int swept_levels(fy_transform transform) {
    return (int)fy_min(transform.levels, SWEPT_LEVELS);
}

bool fy_haar_can_stream(fy_transform transform, const fy_operand *in, int64_t piece_bytes) {
    int64_t blocks = in->array.shape[transform.axis] >> swept_levels(transform);

    for (int axis = 0; axis < transform.axis; axis++) {
        if (in->array.shape[axis] > 1) return false;
    }
    return transform.is_haar && !fy_is_image(in) &&
           in->array.ndim - transform.axis < FERRY_MAX_DIMS &&
           2 * (in->extent.bytes / blocks) <= piece_bytes;
}

/* Drops the axes before the line's, and splits that one in two. */
static fy_operand in_blocks(const fy_operand *operand, int along, int64_t blocks) {
    const ferry_array *whole = &operand->array;
    size_t kept = (size_t)(whole->ndim - along);
    ferry_array array = *whole;

    memset(array.shape, 0, sizeof array.shape);
    memset(array.strides, 0, sizeof array.strides);
    memcpy(array.shape + 1, whole->shape + along, kept * sizeof *array.shape);
    memcpy(array.strides + 1, whole->strides + along, kept * sizeof *array.strides);
    array.ndim = (uint8_t)(kept + 1);
    array.shape[0] = blocks;
    array.shape[1] /= blocks;
    array.strides[0] = array.shape[1] * array.strides[1];
    return fy_operand_view(operand, array);
}

static ferry_status transform_blocks(fy_op *op, const fy_piece *piece, void *state) {
    const fy_transform *transform = state;
    const fy_operand *signal = &piece->arrays[SIGNAL];
    int64_t start = 0;
    fy_operand joined;

    ferry_status status =
        fy_op_scratch(op, signal->array.type, ferry_array_shape(signal->array), &joined);
    if (!status && !transform->inverse) status = fy_transform_run(op, *transform, &joined, signal);
    for (int i = APPROXIMATION; i < DETAILS + transform->levels && !status; i++) {
        const fy_operand *band = &piece->arrays[i];
        fy_operand part = fy_stretch(&joined, 1, start, start + band->array.shape[1]);

        status = transform->inverse ? fy_reorder(op, &part, band) : fy_reorder(op, band, &part);
        start += band->array.shape[1];
    }
    if (!status && transform->inverse) status = fy_transform_run(op, *transform, signal, &joined);
    return status;
}

static ferry_status sweep_blocks(fy_op *op, fy_transform transform, const fy_operand *signal,
                                 const fy_operand *approximation, const fy_operand *coefficients) {
    fy_transform of_blocks = {true, transform.inverse, swept_levels(transform), 1};
    int axis = transform.axis;
    int64_t blocks = approximation->array.shape[axis];
    unsigned use = transform.inverse ? FY_READS : FY_WRITES;
    fy_use_of uses[DETAILS + SWEPT_LEVELS] = {
        [SIGNAL] = {in_blocks(signal, axis, blocks), transform.inverse ? FY_WRITES : FY_READS},
        [APPROXIMATION] = {in_blocks(approximation, axis, blocks), use}};

    for (int i = 0; i < of_blocks.levels; i++) {
        fy_operand details = fy_stretch(coefficients, axis, blocks << i, 2 * blocks << i);
        uses[DETAILS + i] = (fy_use_of){in_blocks(&details, axis, blocks), use};
    }
    for (int i = 0; i < DETAILS + of_blocks.levels; i++)
        uses[i].use |= FY_PACKED;
    return fy_op_sweep(op, uses, DETAILS + of_blocks.levels, 1, transform_blocks, &of_blocks);
}

/* An array like `model` in ordinary host memory. */
static ferry_status borrow_host(const fy_operand *model, void **memory, fy_operand *operand) {
    *memory = malloc((size_t)model->extent.bytes);
    if (!*memory) return fy_no_host_memory();

    *operand = fy_operand_of_host(ferry_wrap(
        *memory, model->array.type, ferry_array_shape(model->array), NULL, FERRY_READ_WRITE));
    return FERRY_OK;
}

/* Queued work may still use the memory, even after a failure. */
static ferry_status return_host(fy_op *op, void *memory, ferry_status status) {
    ferry_status waited = memory ? ferry_finish(op->queue) : FERRY_OK;

    free(memory);
    return status ? status : waited;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
ferry_status fy_haar_stream(fy_op *op, fy_transform transform, const fy_operand *out,
                            const fy_operand *in) {
    enum { SHARE_OF_ROOM = 4 };
    const fy_operand *signal = transform.inverse ? out : in;
    const fy_operand *coefficients = transform.inverse ? in : out;
    int64_t blocks = in->array.shape[transform.axis] >> swept_levels(transform);
    fy_operand head = fy_stretch(coefficients, transform.axis, 0, blocks);
    fy_transform rest = transform;

    rest.levels -= swept_levels(transform);
    if (!rest.levels) return sweep_blocks(op, transform, signal, &head, coefficients);

    int mark = op->held_count;
    int64_t room = 0;
    void *memory = NULL;
    fy_operand coarse;

    ferry_status status = fy_op_room(op, &room);
    if (!status)
        status = head.extent.bytes <= room / SHARE_OF_ROOM
                     ? fy_op_scratch(op, head.array.type, ferry_array_shape(head.array), &coarse)
                     : borrow_host(&head, &memory, &coarse);
    if (!status && transform.inverse) status = fy_transform_spread(op, rest, &coarse, &head);
    if (!status) status = sweep_blocks(op, transform, signal, &coarse, coefficients);
    if (!status && !transform.inverse) status = fy_transform_spread(op, rest, &head, &coarse);
    fy_op_rewind(op, mark);
    return return_host(op, memory, status);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
ferry_status fy_haar_through_copy(fy_op *op, fy_transform transform, const fy_operand *both) {
    void *memory = NULL;
    fy_operand copy;

    ferry_status status = borrow_host(both, &memory, &copy);
    if (!status) status = fy_copy(op->queue, &copy, both);
    if (!status) status = fy_transform_spread(op, transform, both, &copy);
    return return_host(op, memory, status);
}
