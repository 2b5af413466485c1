/* Runs a product block by block. Each array that is copied has a ring of slots on the device, and a
 * block of a factor is not sent again while a slot still holds it.
 *
 * A step is prepared, which starts its uploads, a few steps before it is taken. So the helper
 * threads go on staging while the calling thread is busy with the driver. */
#include "memory/overlap.h"
#include "ops/core/space.h"
#include "ops/core/sweep.h"
#include "ops/gemm/plan.h"
#include "ops/gemm/shuttle.h"

#include <stdlib.h>

enum { MOST_PREPARED = 4 };

typedef struct slot {
    fy_operand room;
    fy_trip trip;
    int64_t last_step; /* of the prepared ones that use it */
} slot;

typedef struct ring {
    int64_t filled;
    slot slots[FY_MOST_PANELS];
} ring;

typedef struct step {
    fy_operand arrays[FY_MATRICES]; /* within the kernels' reach */
    slot *slots[FY_MATRICES];       /* NULL for an array that is used where it lies */
    bool is_first, is_last;         /* in depth */
} step;

typedef struct blocks {
    fy_op *op;
    const fy_gemm *call;
    const fy_block_plan *plan;
    fy_operand arrays[FY_MATRICES];
    fy_operand sums;
    fy_shuttle shuttle;
    ring rings[FY_MATRICES];
    int64_t at[FY_PRODUCT_AXES]; /* where the next step to prepare starts */
    step steps[MOST_PREPARED];
    int64_t prepared, taken;
} blocks;

static fy_operand block_of(const blocks *run, int role) {
    fy_use_of part = {.operand = run->arrays[role]};
    int ndim = part.operand.array.ndim;

    for (int own = 0; own < ndim; own++) {
        int axis = fy_product_axis(role, ndim, own);
        fy_space_slice(&part, 1, own, run->at[axis],
                       fy_min(run->at[axis] + run->plan->steps[axis], run->plan->lengths[axis]));
    }
    return part.operand;
}

static slot *slot_holding(ring *own, int64_t count, const fy_operand *home) {
    for (slot *each = own->slots; each < own->slots + fy_min(count, own->filled); each++) {
        if (fy_same_view(&each->trip.home.array, &home->array)) return each;
    }
    return NULL;
}

/* Whether the next step's blocks have slots that no waiting step needs. Refilling a slot of `c`
 * holds up the queue until its download ends, so the latest one is left to overlap. */
static bool can_prepare(blocks *run) {
    if (run->prepared == run->taken) return true;
    if (run->prepared - run->taken == MOST_PREPARED) return false;

    for (int role = 0; role < FY_MATRICES; role++) {
        ring *own = &run->rings[role];
        int64_t count = run->plan->slots[role];
        if (!count || own->filled < count) continue;

        fy_operand block = block_of(run, role);
        fy_operand home = fy_without_repeats(&block);
        if (own->slots[own->filled % count].last_step >= run->taken - (role == FY_C) &&
            !slot_holding(own, count, &home))
            return false;
    }
    return true;
}

static ferry_status prepare_block(blocks *run, int role, step *next) {
    ring *own = &run->rings[role];
    int64_t count = run->plan->slots[role];
    fy_operand block = block_of(run, role);
    ferry_status status = FERRY_OK;

    next->arrays[role] = block;
    next->slots[role] = NULL;
    if (!count) return FERRY_OK;

    fy_operand home = fy_without_repeats(&block);
    slot *holder = slot_holding(own, count, &home);
    if (!holder) {
        holder = &own->slots[own->filled++ % count];
        fy_trip *trip = &holder->trip;

        status = fy_shuttle_reclaim(&run->shuttle, trip);
        if (status) return status;
        trip->home = home;
        trip->device = fy_laid_in(&holder->room, home.array, home.array.type);
        if (run->call->uses[role].use & FY_READS) status = fy_shuttle_fetch(&run->shuttle, trip);
    }
    holder->last_step = run->prepared;
    next->slots[role] = holder;
    next->arrays[role] = fy_repeated_as(&holder->trip.device, &block);
    return status;
}

static ferry_status prepare_step(blocks *run) {
    const fy_block_plan *plan = run->plan;
    step *next = &run->steps[run->prepared % MOST_PREPARED];
    ferry_status status = FERRY_OK;

    next->is_first = !run->at[FY_DEPTH];
    next->is_last = run->at[FY_DEPTH] + plan->steps[FY_DEPTH] >= plan->lengths[FY_DEPTH];
    for (int role = FY_MATRICES - 1; role >= 0 && !status; role--)
        status = prepare_block(run, role, next);
    run->prepared++;
    return status;
}

static ferry_status compute(blocks *run, const step *now) {
    const fy_operand *arrays = now->arrays;
    fy_gemm part = *run->call;

    if (!now->is_first) part.beta = (fy_scalar){.real = 1};
    if (!run->plan->sum_bytes) return fy_gemm_compute(run->op, &part, arrays);

    fy_operand sums = fy_laid_in(&run->sums, arrays[FY_C].array, FERRY_F32);
    part.alpha = (fy_scalar){.real = 1};
    part.beta = (fy_scalar){.real = !now->is_first};
    ferry_status status =
        fy_gemm_compute(run->op, &part, (fy_operand[]){sums, arrays[FY_A], arrays[FY_B]});
    if (status || !now->is_last) return status;
    return fy_gemm_round(run->op, run->call, &arrays[FY_C], &sums);
}

static ferry_status take_step(blocks *run) {
    const step *now = &run->steps[run->taken++ % MOST_PREPARED];
    ferry_status status = FERRY_OK;

    for (int role = FY_MATRICES - 1; role >= 0 && !status; role--) {
        if (now->slots[role]) status = fy_shuttle_reclaim(&run->shuttle, &now->slots[role]->trip);
    }
    if (!status) status = compute(run, now);
    for (int role = now->is_last ? FY_C : FY_A; role < FY_MATRICES && !status; role++) {
        slot *used = now->slots[role];
        if (used) status = fy_shuttle_mark(&run->shuttle, &used->trip);
        if (used && role == FY_C && !status)
            status = fy_shuttle_download(&run->shuttle, &used->trip);
    }
    return status;
}

static ferry_status take_all_steps(blocks *run) {
    ferry_status status = FERRY_OK;

    for (bool more = true; !status && (more || run->taken < run->prepared);) {
        if (more && can_prepare(run)) {
            status = prepare_step(run);
            more = fy_plan_advance(run->plan, run->at);
        } else {
            status = take_step(run);
        }
    }
    return status;
}

/* All memory comes first, so that a shortage shows before anything is written. A slot's first
 * transfer follows the queue's earlier work, which may be using its memory or filling the arrays.
 */
static ferry_status make_slots(blocks *run) {
    const fy_block_plan *plan = run->plan;
    ferry_status status = FERRY_OK;

    if (plan->sum_bytes)
        status = fy_op_scratch(run->op, FERRY_U8, FERRY_SHAPE(plan->sum_bytes), &run->sums);
    for (int role = 0; role < FY_MATRICES; role++) {
        slot *slots = run->rings[role].slots;
        for (slot *each = slots; each < slots + plan->slots[role] && !status; each++) {
            status =
                fy_op_scratch(run->op, FERRY_U8, FERRY_SHAPE(plan->slot_bytes[role]), &each->room);
            if (!status) status = fy_shuttle_mark(&run->shuttle, &each->trip);
        }
    }
    return status;
}

static ferry_status close_slots(blocks *run, ferry_status status) {
    status = fy_shuttle_close(&run->shuttle, status);
    for (int role = 0; role < FY_MATRICES; role++) {
        slot *slots = run->rings[role].slots;
        for (slot *each = slots; each < slots + run->plan->slots[role]; each++) {
            ferry_status reclaimed = fy_shuttle_reclaim(&run->shuttle, &each->trip);
            if (!status) status = reclaimed;
            if (each->trip.event) fy_cl.ReleaseEvent(each->trip.event);
        }
    }
    return status;
}

ferry_status fy_gemm_by_blocks(fy_op *op, const fy_gemm *call, const fy_block_plan *plan) {
    fy_use_of in_place[FY_MATRICES];
    blocks *run = calloc(1, sizeof *run);
    if (!run) return fy_no_host_memory();

    run->op = op;
    run->call = call;
    run->plan = plan;
    fy_shuttle_open(&run->shuttle, op);
    fy_shuttle_expect(&run->shuttle, fy_op_bytes_to_copy(op, call->uses, FY_MATRICES));
    for (int role = 0; role < FY_MATRICES; role++)
        in_place[role] =
            (fy_use_of){call->uses[role].operand, plan->slots[role] ? 0 : call->uses[role].use};

    ferry_status status = fy_op_bring(op, in_place, FY_MATRICES, run->arrays);
    if (!status) status = make_slots(run);
    if (!status) status = take_all_steps(run);
    status = close_slots(run, status);
    if (!status) status = fy_op_deliver(op, in_place, FY_MATRICES, run->arrays);
    free(run);
    return status;
}
