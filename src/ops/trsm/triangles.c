/* Copies triangles from ordinary host memory to the device, and reads nothing beside them.
 *
 * A triangle is halved, and the rectangle between the halves copied as it lies. That would take a
 * transfer for each row in the end, so small diagonal blocks are gathered by the host instead. */
#include "memory/overlap.h"
#include "ops/core/sweep.h"
#include "ops/trsm/call.h"
#include "transfer/copy.h"

#include <stdlib.h>
#include <string.h>

/* What the host gathers for one transfer. */
#define MOST_GATHERED (2 * FY_MIB)

enum { MOST_GATHERED_ROWS = 256 };

typedef struct upload {
    ferry_queue *queue;
    bool upper, unit_diagonal;
    char *gathered;
} upload;

static void gather_triangle(const upload *run, char *to, const char *from, int64_t size,
                            const int64_t *strides, int64_t element) {
    for (int64_t row = 0; row < size; row++, to += size * element, from += strides[0]) {
        int64_t start = run->upper ? row + run->unit_diagonal : 0;
        int64_t stop = run->upper ? size : row + !run->unit_diagonal;
        int64_t step = strides[1] == element ? stop - start : 1;

        for (int64_t column = start; column < stop; column += step)
            memcpy(to + column * element, from + column * strides[1], (size_t)(step * element));
    }
}

static ferry_status copy_gathered(const upload *run, const fy_operand *to, const fy_operand *from) {
    const ferry_array *array = &from->array;
    int depth = array->ndim - 2;
    int64_t size = array->shape[depth];
    int64_t element = fy_type_bytes(array->type);
    int64_t index[FERRY_MAX_DIMS] = {0};
    int64_t offset = 0;

    for (int64_t done = 0; done < from->extent.bytes; done += size * size * element) {
        gather_triangle(run, run->gathered + done, (const char *)array->data + offset, size,
                        array->strides + depth, element);
        for (int axis = depth - 1; axis >= 0; axis--) {
            offset += array->strides[axis];
            if (++index[axis] < array->shape[axis]) break;
            offset -= index[axis] * array->strides[axis];
            index[axis] = 0;
        }
    }

    fy_operand gathered = fy_operand_of_host(
        ferry_wrap(run->gathered, array->type, ferry_array_shape(*array), NULL, FERRY_READ_ONLY));
    return fy_copy(run->queue, to, &gathered);
}

/* NOLINTBEGIN(misc-no-recursion): each level halves an axis */

static ferry_status copy_small(const upload *run, const fy_operand *to, const fy_operand *from) {
    ferry_status status = FERRY_OK;
    int axis = 0;
    if (from->extent.bytes <= MOST_GATHERED) return copy_gathered(run, to, from);

    while (from->array.shape[axis] == 1)
        axis++;
    const int64_t bounds[] = {0, from->array.shape[axis] / 2, from->array.shape[axis]};
    for (const int64_t *half = bounds; half < bounds + 2 && !status; half++) {
        fy_operand to_half =
            fy_operand_view(to, ferry_view_slice(to->array, axis, half[0], half[1]));
        fy_operand from_half =
            fy_operand_view(from, ferry_view_slice(from->array, axis, half[0], half[1]));
        status = copy_small(run, &to_half, &from_half);
    }
    return status;
}

static ferry_status copy_rows(const upload *run, const fy_operand *to, const fy_operand *from,
                              int64_t start, int64_t size) {
    int64_t half = size / 2;
    bool is_small = size <= MOST_GATHERED_ROWS;
    int64_t row = is_small || run->upper ? start : start + half;
    int64_t column = is_small || !run->upper ? start : start + half;
    int64_t rows = is_small ? size : run->upper ? half : size - half;
    int64_t columns = is_small ? size : size - rows;
    fy_operand to_part = fy_matrices_part(to, row, rows, column, columns);
    fy_operand from_part = fy_matrices_part(from, row, rows, column, columns);
    if (is_small) return copy_small(run, &to_part, &from_part);

    ferry_status status = fy_copy(run->queue, &to_part, &from_part);
    if (!status) status = copy_rows(run, to, from, start, half);
    return status ? status : copy_rows(run, to, from, start + half, size - half);
}

/* NOLINTEND(misc-no-recursion) */

/* The batch without its repeats. The matrices keep theirs, as a repeated row has no other triangle
 * to leave out. */
static fy_operand distinct_matrices(const fy_operand *operand) {
    ferry_array array = operand->array;

    for (int axis = 0; axis < array.ndim - 2; axis++) {
        if (!array.strides[axis]) array.shape[axis] = 1;
    }
    return fy_operand_view(operand, array);
}

ferry_status fy_trsm_bring_triangles(fy_op *op, fy_trsm *call) {
    fy_use_of given = call->uses[FY_TRIANGLE];
    fy_operand *reached = &call->uses[FY_TRIANGLE].operand;
    fy_operand from = distinct_matrices(&given.operand);
    const ferry_array *array = &from.array;
    int64_t size = array->shape[array->ndim - 1];
    bool repeats =
        size > 1 && !(array->strides[array->ndim - 2] && array->strides[array->ndim - 1]);
    if (array->place != FERRY_PLACE_HOST || repeats) return fy_op_bring(op, &given, 1, reached);

    bool turns = fy_matrices_are_column_major(&from);
    upload run = {op->queue, call->upper != turns, call->unit_diagonal,
                  calloc(1, (size_t)fy_min(from.extent.bytes, MOST_GATHERED))};
    fy_operand to;
    if (!run.gathered) return fy_no_host_memory();

    if (turns) from = fy_matrices_transposed(&from);
    ferry_status status = fy_op_scratch(op, array->type, ferry_array_shape(*array), &to);
    if (!status) status = copy_rows(&run, &to, &from, 0, size);
    free(run.gathered);
    if (status) return status;

    if (turns) to = fy_matrices_transposed(&to);
    *reached = fy_repeated_as(&to, &given.operand);
    return FERRY_OK;
}
