/* Messages of any lengths.
 *
 * A sweep cuts the output, and downloads each piece while the next one's messages go up. Those go
 * in batches of as many as memory allows, and not in small chunks: each message is serial work, and
 * a few MiB of long ones would leave most of a GPU idle. */
#include "ops/digest/digest.h"

enum { OFFSETS, BYTES };

#define LARGEST_BATCH (512 * FY_MIB)
#define SPARE_BYTES (16 * FY_KIB)

/* A batch's bytes, and also its offsets, take at most this part of the room. */
enum { BATCHES_IN_ROOM = 6 };

typedef struct batching {
    const fy_digest *call;
    bool copies_bytes;
    int64_t most_bytes;
    int64_t most_messages;
} batching;

/* Messages from `first` up to `stop`, and the part of the bytes that they need. */
typedef struct batch {
    int64_t first;
    int64_t stop;
    int64_t low;
    int64_t high;
} batch;

static bool is_copied(const fy_op *op, const fy_operand *operand, unsigned use) {
    fy_use_of packed = {*operand, use | FY_PACKED};
    return operand->extent.count && fy_op_bytes_to_copy(op, &packed, 1);
}

/* Shortens a batch to the messages whose bytes fit, but keeps one. */
static ferry_status fit_bytes(fy_op *op, const batching *plan, batch *next) {
    const fy_operand *offsets = &plan->call->offsets;
    int64_t fits = next->first + 1;

    ferry_status status = fy_offsets_read(op, offsets, next->first, &next->low);
    if (!status) status = fy_offsets_read(op, offsets, next->stop, &next->high);
    if (status || next->high - next->low <= plan->most_bytes) return status;

    while (!status && next->stop - fits > 1) {
        int64_t middle = fits + (next->stop - fits) / 2;
        status = fy_offsets_read(op, offsets, middle, &next->high);
        if (next->high - next->low <= plan->most_bytes) fits = middle;
        else next->stop = middle;
    }
    next->stop = fits;
    return status ? status : fy_offsets_read(op, offsets, fits, &next->high);
}

static ferry_status digest_batch(fy_op *op, const fy_digest *call, const fy_operand *out,
                                 const batch *next) {
    fy_use_of uses[] = {
        [OFFSETS] = {fy_digest_slice(&call->offsets, next->first, next->stop + 1),
                     FY_READS | FY_PACKED},
        [BYTES] = {fy_digest_slice(&call->bytes, next->low, next->high), FY_READS | FY_PACKED},
    };
    fy_operand reached[2] = {0};
    int mark = op->held_count;

    ferry_status status = fy_op_bring(op, uses, next->high > next->low ? 2 : 1, reached);
    if (!status)
        status =
            fy_digest_launch(op, call->kind, out, &reached[BYTES], &reached[OFFSETS], next->low);
    fy_op_rewind(op, mark);
    return status;
}

static ferry_status digest_piece(fy_op *op, const fy_piece *piece, void *state) {
    const batching *plan = state;
    int64_t end = piece->first + piece->arrays[0].array.shape[0];

    for (int64_t first = piece->first; first < end;) {
        batch next = {.first = first,
                      .stop = first + fy_min(end - first, plan->most_messages),
                      .high = plan->call->bytes.extent.count};
        ferry_status status = plan->copies_bytes ? fit_bytes(op, plan, &next) : FERRY_OK;
        if (status) return status;

        fy_operand out =
            fy_digest_slice(&piece->arrays[0], first - piece->first, next.stop - piece->first);
        status = digest_batch(op, plan->call, &out, &next);
        if (status) return status;
        first = next.stop;
    }
    return FERRY_OK;
}

ferry_status fy_digest_messages(fy_op *op, fy_digest *call) {
    fy_use_of out = {call->out, FY_WRITES | FY_PACKED};
    batching plan = {call, is_copied(op, &call->bytes, FY_READS), .most_messages = INT64_MAX};
    int64_t largest = (int64_t)op->device->about.max_allocation;
    int64_t longest = INT64_MAX;
    int64_t room = 0;

    ferry_status status = fy_pool_room(op->queue, &room);
    if (status) return status;

    /* The sweep may take half of the room. */
    if (is_copied(op, &call->out, FY_WRITES)) room -= fy_min(room / 2, 2 * call->out.extent.bytes);
    plan.most_bytes = fy_min(fy_min(LARGEST_BATCH, largest), room / BATCHES_IN_ROOM);
    if (is_copied(op, &call->offsets, FY_READS))
        plan.most_messages = fy_max(1, plan.most_bytes / (int64_t)sizeof(int64_t));
    if (plan.copies_bytes) longest = fy_min(largest, fy_max(0, room - SPARE_BYTES));

    status = fy_offsets_check(op, &call->offsets, call->bytes.extent.count, longest);
    if (status || !call->out.extent.count) return status;
    return fy_op_sweep(op, &out, 1, 1, digest_piece, &plan);
}
