#include "transfer/pieces.h"

#include "base/checked.h"

#define LARGEST_PIECE (64 * FY_MIB)
#define SMALLEST_PIECE (4 * FY_KIB)

fy_pieces fy_pieces_of(const ferry_array *lead, int64_t bytes) {
    int64_t room = fy_max(1, bytes / fy_type_bytes(lead->type));
    fy_pieces pieces = {.count = 1};

    for (int taken = 0; taken < lead->ndim; taken++) {
        int next = -1;
        for (int axis = lead->ndim - 1; axis >= 0; axis--) {
            if (pieces.steps[axis]) continue;
            if (next < 0 || fy_abs(lead->strides[axis]) < fy_abs(lead->strides[next])) next = axis;
        }
        pieces.steps[next] = fy_min(room, lead->shape[next]);
        pieces.count *= fy_divide_up(lead->shape[next], pieces.steps[next]);
        room /= pieces.steps[next];
    }
    return pieces;
}

fy_operand fy_piece_at(const fy_pieces *pieces, const fy_operand *operand, int64_t index) {
    ferry_array view = operand->array;

    for (int axis = view.ndim - 1; axis >= 0; axis--) {
        int64_t step = fy_max(1, pieces->steps[axis]);
        int64_t across = fy_divide_up(view.shape[axis], step);
        int64_t start = index % across * step;
        view = ferry_view_slice(view, axis, start, fy_min(start + step, view.shape[axis]));
        index /= across;
    }
    return fy_operand_view(operand, view);
}

/* NOLINTNEXTLINE(misc-no-recursion): each level's pieces are a quarter of the size */
static ferry_status in_pieces_of(ferry_queue *queue, const fy_operand *to, const fy_operand *from,
                                 bool to_leads, fy_route *route, int64_t bytes) {
    fy_pieces pieces = fy_pieces_of(&(to_leads ? to : from)->array, bytes);
    ferry_status status = FERRY_OK;

    for (int64_t i = 0; i < pieces.count && !status; i++) {
        fy_operand to_part = fy_piece_at(&pieces, to, i);
        fy_operand from_part = fy_piece_at(&pieces, from, i);
        const fy_extent *part = to_leads ? &to_part.extent : &from_part.extent;

        status = route(queue, &to_part, &from_part);
        if (status == FERRY_ERROR_MEMORY && part->high - part->low > SMALLEST_PIECE &&
            part->count > 1)
            status = in_pieces_of(queue, &to_part, &from_part, to_leads, route, part->bytes / 4);
    }
    return status;
}

ferry_status fy_copy_in_pieces(ferry_queue *queue, const fy_operand *to, const fy_operand *from,
                               const fy_operand *lead, fy_route *route) {
    return in_pieces_of(queue, to, from, lead == to, route, LARGEST_PIECE);
}
