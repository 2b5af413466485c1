/* Runs a product block by block. Each array that is copied has a ring of slots on the device, and a
 * block of a factor is not sent again while a slot still holds it. */
#include "memory/overlap.h"
#include "ops/core/space.h"
#include "ops/core/sweep.h"
#include "ops/gemm/plan.h"
#include "ops/gemm/shuttle.h"

#include <stdlib.h>

extern const fy_embedded fy_gemm_round_cl;

typedef struct slot {
    fy_operand room;
    fy_trip trip;
} slot;

typedef struct ring {
    int64_t filled;
    slot *current; /* NULL for an array that is used where it lies */
    slot slots[FY_MOST_PANELS];
} ring;

typedef struct blocks {
    fy_op *op;
    const fy_gemm *call;
    const fy_block_plan *plan;
    fy_operand arrays[FY_MATRICES];
    fy_operand sums;
    fy_shuttle shuttle;
    ring rings[FY_MATRICES];
    int64_t at[FY_PRODUCT_AXES]; /* where the current block starts */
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

/* Gives the current block of an array, within the kernels' reach. */
static ferry_status reach(blocks *run, int role, fy_operand *reached) {
    ring *own = &run->rings[role];
    int64_t count = run->plan->slots[role];
    ferry_status status = FERRY_OK;

    *reached = block_of(run, role);
    if (!count) return FERRY_OK;

    fy_operand home = fy_without_repeats(reached);
    own->current = slot_holding(own, count, &home);
    if (!own->current) {
        own->current = &own->slots[own->filled++ % count];
        fy_trip *trip = &own->current->trip;

        status = fy_shuttle_reclaim(&run->shuttle, trip);
        if (status) return status;
        trip->home = home;
        trip->device = fy_laid_in(&own->current->room, home.array, home.array.type);
        if (run->call->uses[role].use & FY_READS) status = fy_shuttle_upload(&run->shuttle, trip);
    }
    *reached = fy_repeated_as(&own->current->trip.device, reached);
    return status;
}

static ferry_status round_sums(fy_op *op, const fy_matrix *matrices, void *state) {
    enum { GROUP = 256, RUN = 2048 };
    static const fy_embedded *const files[] = {&fy_matrix_cl, &fy_gemm_round_cl, NULL};
    const fy_gemm *call = ((const blocks *)state)->call;
    int64_t count = matrices->batch * matrices->rows * matrices->columns;
    fy_job job;

    fy_job_begin(&job, op, files, fy_is_host(op->device) ? 1 : fy_fit_group(op->device, GROUP));
    fy_job_matrix_types(&job, FERRY_F16, FERRY_F16);
    fy_job_define(&job, "RUN", RUN);
    fy_job_matrix(&job, &matrices[0]);
    fy_job_matrix(&job, &matrices[1]);
    fy_job_long(&job, count);
    fy_job_long(&job, matrices->rows);
    fy_job_long(&job, matrices->columns);
    fy_job_scalar(&job, FERRY_F16, call->alpha);
    fy_job_scalar(&job, FERRY_F16, call->beta);
    ferry_status status = fy_job_run(&job, "round_sums", fy_divide_up(count, RUN));
    fy_job_end(&job);
    return status;
}

static ferry_status compute(blocks *run, const fy_operand *arrays, bool is_last) {
    bool is_first = !run->at[FY_DEPTH];
    fy_gemm step = *run->call;

    if (!is_first) step.beta = (fy_scalar){.real = 1};
    if (!run->plan->sum_bytes) return fy_gemm_compute(run->op, &step, arrays);

    fy_operand sums = fy_laid_in(&run->sums, arrays[FY_C].array, FERRY_F32);
    step.alpha = (fy_scalar){.real = 1};
    step.beta = (fy_scalar){.real = !is_first};
    ferry_status status =
        fy_gemm_compute(run->op, &step, (fy_operand[]){sums, arrays[FY_A], arrays[FY_B]});
    if (status || !is_last) return status;
    return fy_batch_each(run->op, (fy_operand[]){arrays[FY_C], sums}, 2, round_sums, run);
}

static ferry_status take_step(blocks *run) {
    const fy_block_plan *plan = run->plan;
    bool is_last = run->at[FY_DEPTH] + plan->steps[FY_DEPTH] >= plan->lengths[FY_DEPTH];
    fy_operand arrays[FY_MATRICES];
    ferry_status status = FERRY_OK;

    for (int role = FY_MATRICES - 1; role >= 0 && !status; role--)
        status = reach(run, role, &arrays[role]);
    if (!status) status = compute(run, arrays, is_last);
    for (int role = is_last ? FY_C : FY_A; role < FY_MATRICES && !status; role++) {
        slot *used = run->rings[role].current;
        if (used) status = fy_shuttle_mark(&run->shuttle, &used->trip);
        if (used && role == FY_C && !status)
            status = fy_shuttle_download(&run->shuttle, &used->trip);
    }
    return status;
}

/* Moves one step along an axis, or back to `start` if that would reach `stop`. */
static bool moves_on(blocks *run, int axis, int64_t start, int64_t stop) {
    run->at[axis] += run->plan->steps[axis];
    if (run->at[axis] < fy_min(stop, run->plan->lengths[axis])) return true;
    run->at[axis] = start;
    return false;
}

static bool finds_next_step(blocks *run) {
    int64_t width = run->plan->group * run->plan->steps[FY_COLUMNS];
    int64_t left = run->at[FY_COLUMNS] / width * width;

    if (moves_on(run, FY_DEPTH, 0, INT64_MAX) || moves_on(run, FY_COLUMNS, left, left + width) ||
        moves_on(run, FY_ROWS, 0, INT64_MAX))
        return true;

    run->at[FY_COLUMNS] = left + width;
    if (left + width < run->plan->lengths[FY_COLUMNS]) return true;
    run->at[FY_COLUMNS] = 0;
    for (int axis = FY_ROWS - 1; axis >= 0; axis--) {
        if (moves_on(run, axis, 0, INT64_MAX)) return true;
    }
    return false;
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
    for (int role = 0; role < FY_MATRICES; role++)
        in_place[role] =
            (fy_use_of){call->uses[role].operand, plan->slots[role] ? 0 : call->uses[role].use};

    ferry_status status = fy_op_bring(op, in_place, FY_MATRICES, run->arrays);
    if (!status) status = make_slots(run);

    for (bool more = true; more && !status; more = finds_next_step(run))
        status = take_step(run);
    status = close_slots(run, status);
    if (!status) status = fy_op_deliver(op, in_place, FY_MATRICES, run->arrays);
    free(run);
    return status;
}
