/* Cutting arrays of one shape into pieces that fit a buffer. */
#ifndef FY_TRANSFER_PIECES_H
#define FY_TRANSFER_PIECES_H

#include "transfer/copy.h"

typedef struct fy_pieces {
    int64_t count;
    int64_t steps[FERRY_MAX_DIMS]; /* a piece's length on each axis */
} fy_pieces;

/* Pieces of at most `bytes`, or of one element, that are as compact as can be in `lead`, which is
 * not empty. */
fy_pieces fy_pieces_of(const ferry_array *lead, int64_t bytes);

fy_operand fy_piece_at(const fy_pieces *pieces, const fy_operand *operand, int64_t index);

/* Takes a route that needs a temporary piece by piece, and in smaller pieces if memory is short. */
ferry_status fy_copy_in_pieces(ferry_queue *queue, const fy_operand *to, const fy_operand *from,
                               const fy_operand *lead, fy_route *route);

#endif
