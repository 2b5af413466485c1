/* Brings an op's arrays within its kernels' reach, whole or piece by piece.
 *
 * The work is always given arrays in buffers of the queue's device, aligned to their elements,
 * unless those are opaque. A device array is given as it is, and so is
 * host memory on a CPU device. Anything else is copied, and stays broadcast where it was. */
#ifndef FY_OPS_REACH_H
#define FY_OPS_REACH_H

#include "ops/core/op.h"

enum { FY_MOST_PORTS = FERRY_MAX_INPUTS + 4 };

/* What the work does with an array. */
enum {
    FY_READS = 1,
    FY_WRITES = 2,     /* every element, unless it also reads */
    FY_PACKED = 4,     /* it needs C order with no gaps, and gets a copy of anything else */
    FY_NEVER_READS = 8 /* not even what it wrote */
};

typedef struct fy_use_of {
    fy_operand operand;
    unsigned use; /* 0: it has no memory, and is only cut as the others are */
} fy_use_of;

/* What one call of the work gets. */
typedef struct fy_piece {
    fy_operand arrays[FY_MOST_PORTS]; /* each with all its axes */
    int64_t first;                    /* its position, in C order over the axes that may be cut */
} fy_piece;

/* Queues the work of a piece. What it takes from the op is let go when it returns. */
typedef ferry_status fy_work(fy_op *op, const fy_piece *piece, void *state);

/* Calls the work once. `scratch` is the device memory that the work will take, so that a shortage
 * is refused at the start, with the whole need. */
ferry_status fy_op_whole(fy_op *op, const fy_use_of *uses, int count, int64_t scratch,
                         fy_work *work, void *state);

/* Calls the work once if little or nothing has to be copied, and otherwise for pieces of a few MiB,
 * in order, with their transfers overlapped. The arrays' first `depth` axes have the same lengths,
 * and may be cut. Each piece is a run in C order over those. The arrays are not empty. */
ferry_status fy_op_sweep(fy_op *op, const fy_use_of *uses, int count, int depth, fy_work *work,
                         void *state);

/* The two halves of fy_op_whole(), for an array that outlasts a sweep. */
ferry_status fy_op_bring(fy_op *op, const fy_use_of *uses, int count, fy_operand *reached);
ferry_status fy_op_deliver(fy_op *op, const fy_use_of *uses, int count, const fy_operand *reached);

/* The view with length 1 on each axis that it is broadcast along. */
fy_operand fy_without_repeats(const fy_operand *operand);

/* The bytes that fy_op_bring() would have to copy. */
int64_t fy_op_bytes_to_copy(const fy_op *op, const fy_use_of *uses, int count);

/* Refuses work that needs more device memory than is left: "WHAT cannot be split, and needs". */
ferry_status fy_op_check_room(const fy_op *op, int64_t bytes, const char *what);

/* Whether so little has to be copied that a sweep would not cut the arrays. */
ferry_status fy_op_is_small(const fy_op *op, const fy_use_of *uses, int count, bool *small);

/* About the most bytes that a piece of a sweep has. */
ferry_status fy_op_piece_bytes(const fy_op *op, int64_t *bytes);

#endif
