/* Cuts an op's arrays into pieces, and streams those that are in ordinary host memory. */
#include "ops/core/sweep.h"

#include "ops/core/space.h"
#include "run/launch.h"

#include <stdlib.h>
#include <string.h>

#define LARGEST_PIECE (8 * FY_MIB)

/* A stream has eight pieces under way, and leaves half of the room to the work. Under a quarter of
 * a piece, overlap gains nothing. */
enum { PIECES_IN_ROOM = 16, SMALL_PER_PIECE = 4, ROUND_LENGTH = 256 };

ferry_status fy_op_piece_bytes(const fy_op *op, int64_t *bytes) {
    ferry_status status = fy_op_room(op, bytes);
    *bytes = fy_max(1, fy_min(LARGEST_PIECE, *bytes / PIECES_IN_ROOM));
    return status;
}

ferry_status fy_leg_visit(const fy_leg *leg, int64_t position, int64_t length,
                          const fy_operand *fetched) {
    fy_use_of uses[FY_MOST_PORTS];
    fy_piece piece;

    memcpy(uses, leg->uses, (size_t)leg->count * sizeof *uses);
    fy_space_slice(uses, leg->count, leg->axis, position, position + length);
    for (int i = 0; i < leg->count; i++) {
        if (fetched[i].block) uses[i].operand = fy_repeated_as(&fetched[i], &uses[i].operand);
    }

    piece.first = 0;
    for (int axis = 0; axis < leg->depth; axis++) {
        int64_t start = leg->start[axis] + (axis == leg->axis ? position : 0);
        piece.first = piece.first * leg->lengths[axis] + start;
    }
    return fy_op_visit(leg->op, uses, leg->count, &piece, leg->work, leg->state);
}

static bool is_streamed(const fy_use_of *use) {
    return use->use && use->operand.extent.count && !fy_on_device(&use->operand);
}

typedef struct streaming {
    const fy_leg *leg;
    char *message; /* of the work's failure, without the stream's words around it */
} streaming;

/* A chunk lacks the axes before the leg's, and gets them back by broadcasting. */
static ferry_status visit_chunk(void *state, const ferry_chunk *chunk) {
    streaming *stream = state;
    const fy_leg *leg = stream->leg;
    const ferry_array *next = chunk->arrays;
    int mark = leg->op->held_count;
    fy_operand fetched[FY_MOST_PORTS];
    ferry_status status = FERRY_OK;

    for (int i = 0; i < leg->count && !status; i++) {
        fetched[i].block = NULL;
        if (is_streamed(&leg->uses[i]))
            status = fy_op_input(leg->op, "chunk", *next++, &fetched[i]);
    }
    if (!status) status = fy_leg_visit(leg, chunk->position, chunk->length, fetched);
    if (status) stream->message = fy_string_duplicate(ferry_last_error());
    fy_op_rewind(leg->op, mark);
    return status;
}

/* The stream knows best how to cut its own arrays, but not of others that are copied. */
static ferry_status stream_leg(const fy_leg *leg, int64_t length) {
    ferry_stream_options options = FERRY_INIT(ferry_stream_options);
    streaming stream = {leg, NULL};
    ferry_array arrays[FY_MOST_PORTS];
    ferry_arg arguments[FY_MOST_PORTS];
    int count = 0;

    for (const fy_use_of *use = leg->uses; use < leg->uses + leg->count; use++) {
        if (!is_streamed(use) && fy_op_bytes_to_copy(leg->op, use, 1))
            options.chunk_length = length;
        if (!is_streamed(use)) continue;
        ferry_array array = fy_cargo_of(use).array;
        for (int axis = 0; axis < leg->axis; axis++)
            array = ferry_view_index(array, 0, 0);
        array.access = use->use & FY_READS ? FERRY_READ_ONLY : FERRY_WRITE_ONLY;
        if ((use->use & FY_READS) && (use->use & FY_WRITES)) array.access = FERRY_READ_WRITE;

        arrays[count] = array;
        arguments[count] = ferry_arg_array(&arrays[count]);
        count++;
    }

    ferry_status status =
        fy_for_chunks(leg->op->queue, visit_chunk, &stream, &options, arguments, (size_t)count);
    if (stream.message) fy_set_message("%s", stream.message);
    free(stream.message);
    return status;
}

/* An input that is the same all along the axis is brought once. */
static ferry_status bring_constants(fy_leg *leg) {
    ferry_status status = FERRY_OK;

    for (fy_use_of *use = leg->uses; use < leg->uses + leg->count && !status; use++) {
        const ferry_array *array = &use->operand.array;
        fy_use_of plain = {use->operand, FY_READS};
        if (!use->use || array->strides[leg->axis] || array->shape[leg->axis] == 1) continue;
        if (fy_op_bytes_to_copy(leg->op, &plain, 1))
            status = fy_op_bring(leg->op, &plain, 1, &use->operand);
    }
    return status;
}

static ferry_status sweep_axis(const fy_leg *given, int64_t length) {
    fy_leg leg = *given;
    int mark = leg.op->held_count;
    bool streams = false;

    /* Pieces then start where vectors do. */
    if (length > ROUND_LENGTH) length -= length % ROUND_LENGTH;

    ferry_status status = bring_constants(&leg);
    for (int i = 0; i < leg.count; i++)
        streams |= is_streamed(&leg.uses[i]) && !leg.uses[i].operand.block;
    if (!status)
        status = streams && !fy_is_host(leg.op->device) ? stream_leg(&leg, length)
                                                        : fy_leg_relay(&leg, length);
    fy_op_rewind(leg.op, mark);
    return status;
}

/* NOLINTNEXTLINE(misc-no-recursion): each level takes one axis */
static ferry_status sweep_leg(const fy_leg *leg, int64_t piece_bytes) {
    int64_t length = leg->lengths[leg->axis];
    fy_leg row = *leg;

    fy_space_slice(row.uses, row.count, leg->axis, 0, 1);

    /* One row alone may need no packing where several do. */
    int64_t row_bytes = fy_max(fy_op_bytes_to_copy(leg->op, row.uses, row.count),
                               fy_op_bytes_to_copy(leg->op, leg->uses, leg->count) / length);
    if (leg->axis + 1 == leg->depth || (row_bytes <= piece_bytes && length > 1)) {
        ferry_status status = fy_op_check_room(leg->op, row_bytes, "one row");
        return status ? status : sweep_axis(leg, fy_max(1, piece_bytes / fy_max(1, row_bytes)));
    }

    for (int64_t i = 0; i < length; i++) {
        row = *leg;
        fy_space_slice(row.uses, row.count, leg->axis, i, i + 1);
        row.start[row.axis++] = i;
        ferry_status status = sweep_leg(&row, piece_bytes);
        if (status) return status;
    }
    return FERRY_OK;
}

ferry_status fy_op_is_small(const fy_op *op, const fy_use_of *uses, int count, bool *small) {
    int64_t bytes = fy_op_bytes_to_copy(op, uses, count);
    int64_t piece_bytes = 0;

    ferry_status status = bytes ? fy_op_piece_bytes(op, &piece_bytes) : FERRY_OK;
    *small = bytes <= piece_bytes / SMALL_PER_PIECE;
    return status;
}

ferry_status fy_op_sweep(fy_op *op, const fy_use_of *uses, int count, int depth, fy_work *work,
                         void *state) {
    int64_t piece_bytes = 0;
    bool small = false;

    ferry_status status = fy_op_is_small(op, uses, count, &small);
    if (status) return status;
    if (small || !depth) return fy_op_whole(op, uses, count, 0, work, state);

    fy_leg leg = {.op = op, .work = work, .state = state, .depth = depth, .count = count};
    memcpy(leg.lengths, uses->operand.array.shape, sizeof leg.lengths);
    memcpy(leg.uses, uses, (size_t)count * sizeof *uses);
    status = fy_op_piece_bytes(op, &piece_bytes);
    return status ? status : sweep_leg(&leg, piece_bytes);
}
