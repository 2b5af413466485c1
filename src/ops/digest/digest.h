/* What the parts of the digest op share. */
#ifndef FY_OPS_DIGEST_H
#define FY_OPS_DIGEST_H

#include "ops/core/job.h"
#include "ops/core/reach.h"
#include "ops/tuning/tuning.h"

#include <ferry/digest.h>

extern const fy_op_family fy_digest_family;

/* A call that has passed its checks. */
typedef struct fy_digest {
    ferry_digest_kind kind;
    fy_operand out;
    fy_operand bytes; /* or the rows */
    fy_operand offsets;
} fy_digest;

/* Queues the digests of arrays that are within reach. `bytes` starts at the offset `base`. Without
 * `offsets`, the messages are the rows of `bytes`, which have no gaps inside them. */
ferry_status fy_digest_launch(fy_op *op, ferry_digest_kind kind, const fy_operand *out,
                              const fy_operand *bytes, const fy_operand *offsets, int64_t base);

/* The work of ferry_digest(), with the check of the offsets, and of ferry_digest_rows(). */
ferry_status fy_digest_messages(fy_op *op, fy_digest *call);
ferry_status fy_digest_rows(fy_op *op, fy_digest *call);

/* Refuses offsets that fall or are not from 0 to `limit`, and a message of more than `longest`
 * bytes. It waits for the work that may write them. */
ferry_status fy_offsets_check(fy_op *op, const fy_operand *offsets, int64_t limit, int64_t longest);

/* One offset, from any place, after that check. */
ferry_status fy_offsets_read(fy_op *op, const fy_operand *offsets, int64_t index, int64_t *value);

/* A view of part of the first axis. */
static inline fy_operand fy_digest_slice(const fy_operand *operand, int64_t start, int64_t stop) {
    return fy_operand_view(operand, ferry_view_slice(operand->array, 0, start, stop));
}

#endif
