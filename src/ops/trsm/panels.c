/* Solves for a panel of right sides at a time, while the next is on its way to the device and the
 * last on its way back. */
#include "memory/overlap.h"
#include "ops/core/space.h"
#include "ops/core/sweep.h"
#include "ops/gemm/shuttle.h"
#include "ops/trsm/call.h"

/* Each panel goes through the whole chain of diagonal blocks, so it is wide if there is room. */
enum { SLOTS = 3, GOOD_WIDTH = 1024, ROUND_WIDTH = 128, CARRIED_ARRAYS = FY_TRIANGLE };

#define MOST_PANEL_BYTES (256 * FY_MIB)

typedef struct slot {
    fy_operand rooms[CARRIED_ARRAYS]; /* with no block for an array that needs none */
    fy_trip trips[CARRIED_ARRAYS];
} slot;

typedef struct panels {
    fy_op *op;
    bool in_place;
    int64_t width;
    fy_shuttle shuttle;
    slot slots[SLOTS];
} panels;

static fy_trsm columns_of(fy_trsm member, int64_t start, int64_t width) {
    int64_t stop = fy_min(start + width, member.uses->operand.array.shape[1]);

    fy_space_slice(member.uses, CARRIED_ARRAYS, 1, start, stop);
    return member;
}

/* Half of the room is left to the products. */
static ferry_status choose_width(panels *run, const fy_trsm *member) {
    fy_trsm column = columns_of(*member, 0, 1);
    int64_t bytes = (run->in_place ? 1 : CARRIED_ARRAYS) * column.uses->operand.extent.bytes;
    int64_t piece_bytes = 0;
    int64_t room = 0;

    ferry_status status = fy_pool_room(run->op->queue, &room);
    if (!status) status = fy_op_piece_bytes(run->op, &piece_bytes);
    if (!status) status = fy_op_check_room(run->op, SLOTS * bytes, "one right side");

    int64_t largest = fy_min(MOST_PANEL_BYTES, (int64_t)run->op->device->about.max_allocation);
    int64_t width =
        fy_min(fy_max(GOOD_WIDTH, piece_bytes / bytes), fy_min(room / 2 / SLOTS, largest) / bytes);
    run->width = width > ROUND_WIDTH ? width / ROUND_WIDTH * ROUND_WIDTH : fy_max(1, width);
    return status;
}

/* A slot's first transfer follows the queue's earlier work, which may be filling the arrays. */
static ferry_status make_slot(panels *run, const fy_trsm *member, slot *own) {
    fy_trsm panel = columns_of(*member, 0, run->width);
    ferry_status status = FERRY_OK;

    for (int i = 0; i < (run->in_place ? 1 : CARRIED_ARRAYS) && !status; i++) {
        if (!fy_op_bytes_to_copy(run->op, &member->uses[i], 1)) continue;
        int64_t bytes = fy_without_repeats(&panel.uses[i].operand).extent.bytes;
        status = fy_op_scratch(run->op, FERRY_U8, FERRY_SHAPE(bytes), &own->rooms[i]);
        if (!status) status = fy_shuttle_mark(&run->shuttle, &own->trips[i]);
    }
    return status;
}

/* Replaces an array of the panel with its place in the slot. */
static ferry_status enter(panels *run, slot *own, int index, fy_operand *operand) {
    fy_trip *trip = &own->trips[index];

    ferry_status status = fy_shuttle_reclaim(&run->shuttle, trip);
    if (status) return status;
    trip->home = fy_without_repeats(operand);
    trip->device = fy_laid_in(&own->rooms[index], trip->home.array, trip->home.array.type);
    *operand = fy_repeated_as(&trip->device, operand);
    return index == FY_SIDES || run->in_place ? fy_shuttle_upload(&run->shuttle, trip) : FERRY_OK;
}

static ferry_status solve_panel(panels *run, slot *own, fy_trsm panel) {
    ferry_status status = FERRY_OK;

    for (int i = CARRIED_ARRAYS - 1; i >= 0 && !status; i--) {
        if (own->rooms[i].block) status = enter(run, own, i, &panel.uses[i].operand);
    }
    if (run->in_place) panel.uses[FY_SIDES].operand = panel.uses[FY_SOLUTION].operand;
    if (!status) status = fy_trsm_whole(run->op, &panel);
    for (int i = 0; i < CARRIED_ARRAYS && !status; i++) {
        if (own->rooms[i].block) status = fy_shuttle_mark(&run->shuttle, &own->trips[i]);
    }
    if (status || !own->rooms[FY_SOLUTION].block) return status;
    return fy_shuttle_download(&run->shuttle, &own->trips[FY_SOLUTION]);
}

static ferry_status close_slots(panels *run, ferry_status status) {
    status = fy_shuttle_close(&run->shuttle, status);
    for (slot *own = run->slots; own < run->slots + SLOTS; own++) {
        for (fy_trip *trip = own->trips; trip < own->trips + CARRIED_ARRAYS; trip++) {
            ferry_status reclaimed = fy_shuttle_reclaim(&run->shuttle, trip);
            if (!status) status = reclaimed;
            if (trip->event) fy_cl.ReleaseEvent(trip->event);
        }
    }
    return status;
}

ferry_status fy_trsm_by_panels(fy_op *op, const fy_trsm *call) {
    const fy_operand *x = &call->uses[FY_SOLUTION].operand;
    panels run = {.op = op,
                  .in_place = fy_same_view(&x->array, &call->uses[FY_SIDES].operand.array)};
    fy_trsm member = fy_trsm_member(call, 0);
    int mark = op->held_count;

    ferry_status status = choose_width(&run, &member);
    int64_t per_member = fy_divide_up(member.uses->operand.array.shape[1], run.width);
    int64_t count = x->extent.count / member.uses->operand.extent.count * per_member;

    fy_shuttle_open(&run.shuttle, op);
    for (int64_t i = 0; i < fy_min(SLOTS, count) && !status; i++)
        status = make_slot(&run, &member, &run.slots[i]);
    for (int64_t i = 0; i < count && !status; i++) {
        member = fy_trsm_member(call, i / per_member);
        status = solve_panel(&run, &run.slots[i % SLOTS],
                             columns_of(member, i % per_member * run.width, run.width));
    }
    status = close_slots(&run, status);
    fy_op_rewind(op, mark);
    return status;
}
