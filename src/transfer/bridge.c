#include "transfer/bridge.h"

#include "device/event.h"
#include "transfer/copy.h"
#include "transfer/depot.h"
#include "transfer/host_copy.h"
#include "transfer/mapping.h"
#include "transfer/pieces.h"

/* A CPU device's buffer is ordinary host memory once it is mapped, and the other device's usual
 * crossing takes it from there. Mapping for writing claims the gaps too, so there must be none. */

static bool claim_host_buffer(const fy_bank *bank) {
    return fy_is_host(bank->queue.context->device) && fy_claim_mapping(bank->operand.block);
}

static bool serves_from_host(const fy_bank *to, const fy_bank *from) {
    (void)to;
    return claim_host_buffer(from);
}

static bool serves_to_host(const fy_bank *to, const fy_bank *from) {
    (void)from;
    return fy_is_dense(&to->operand) && claim_host_buffer(to);
}

static ferry_status through_mapping(fy_bank *mapped, fy_bank *other, ferry_access access) {
    ferry_array view;

    ferry_status status = fy_map(mapped->queue.timeline, &mapped->operand, access, &view);
    if (status) return status;

    fy_operand host = fy_operand_of_host(view);
    status = fy_timeline_wait(mapped->queue.timeline);
    if (!status)
        status = access == FERRY_READ_ONLY ? fy_copy(&other->queue, &other->operand, &host)
                                           : fy_copy(&other->queue, &host, &other->operand);
    ferry_status unmapped = fy_unmap(mapped->queue.timeline, &mapped->operand, &view);
    return unmapped ? unmapped : status;
}

static ferry_status copy_from_host(fy_bank *to, fy_bank *from) {
    return through_mapping(from, to, FERRY_READ_ONLY);
}

static ferry_status copy_to_host(fy_bank *to, fy_bank *from) {
    return through_mapping(to, from, FERRY_WRITE_ONLY);
}

/* Memory is pinned for one context only. So the general route has three stages, which overlap: a
 * download to the source's ring, a copy by the host's threads, and an upload from the other ring.
 */

enum { SLOTS = 4 };
#define SLOT_SIZE (FY_RING_SIZE / SLOTS)

typedef struct side {
    fy_bank *bank;
    fy_depot *depot;
    fy_stage ring;
    ferry_event *moved[SLOTS];
} side;

typedef struct relay {
    fy_pieces pieces;
    side to;
    side from;
} relay;

static ferry_status open_side(side *own) {
    ferry_status status = fy_depot_of(own->bank->queue.context, &own->depot);
    return status ? status : fy_depot_lend(own->depot, FY_RING, &own->ring);
}

static void close_side(side *own) {
    fy_timeline_drain(own->bank->queue.timeline);
    for (int i = 0; i < SLOTS; i++)
        ferry_event_release(own->moved[i]);
    fy_depot_return(own->ring);
}

static fy_operand slot_for(const relay *job, const side *own, int64_t index) {
    fy_operand piece = fy_piece_at(&job->pieces, &job->from.bank->operand, index);
    return fy_stage_operand(own->ring, index % SLOTS * SLOT_SIZE, fy_array_packed(piece.array));
}

static ferry_status start_move(const relay *job, side *own, int64_t index) {
    ferry_queue *queue = &own->bank->queue;
    fy_operand piece = fy_piece_at(&job->pieces, &own->bank->operand, index);
    fy_operand slot = slot_for(job, own, index);

    ferry_status status =
        own == &job->to ? fy_copy(queue, &piece, &slot) : fy_copy(queue, &slot, &piece);
    return status ? status : fy_event_record(queue->timeline, &own->moved[index % SLOTS]);
}

static ferry_status end_move(side *own, int64_t index) {
    ferry_event *moved = own->moved[index % SLOTS];

    ferry_status status = moved ? fy_event_await(moved) : FERRY_OK;
    ferry_event_release(moved);
    own->moved[index % SLOTS] = NULL;
    return status;
}

static ferry_status pass_on(relay *job, int64_t index) {
    ferry_status status = end_move(&job->from, index);
    if (!status) status = end_move(&job->to, index);
    if (status) return status;

    fy_operand to = slot_for(job, &job->to, index);
    fy_operand from = slot_for(job, &job->from, index);
    fy_layout layout = fy_layout_of(&to.array, &from.array, FY_TO);
    fy_host_copy(fy_depot_team(job->to.depot), &layout, to.array.data, from.array.data);
    return start_move(job, &job->to, index);
}

static bool serves_all(const fy_bank *to, const fy_bank *from) {
    (void)to, (void)from;
    return true;
}

static ferry_status copy_by_rings(fy_bank *to, fy_bank *from) {
    const fy_operand *lead = fy_is_image(&to->operand) ? &to->operand : &from->operand;
    int64_t piece = fy_min(SLOT_SIZE, fy_max(2 * FY_MIB, lead->extent.bytes / 8));
    relay job = {fy_pieces_of(&lead->array, piece), {.bank = to}, {.bank = from}};

    ferry_status status = open_side(&job.from);
    if (!status) status = open_side(&job.to);
    for (int64_t i = -SLOTS; i < job.pieces.count && !status; i++) {
        if (i >= 0) status = pass_on(&job, i);
        if (!status && i + SLOTS < job.pieces.count)
            status = start_move(&job, &job.from, i + SLOTS);
    }
    close_side(&job.from);
    close_side(&job.to);
    return status;
}

ferry_status fy_bridge(fy_bank *to, fy_bank *from) {
    static const fy_bridge_route routes[] = {
        {serves_from_host, copy_from_host},
        {serves_to_host, copy_to_host},
        {serves_all, copy_by_rings},
    };
    const fy_bridge_route *route = routes;
    FY_SUBJECT(subject);

    if (fy_tracing()) fy_introduce_copy(&to->operand, &from->operand, &subject);
    fy_trace_route("bridged");
    while (!route->serves(to, from))
        route++;
    return route->copy(to, from);
}
