/* Sweeps without the host's help, so that the call need not wait.
 *
 * Pinned arrays cross the bus on the queue's two escorts, through a few slots of device memory.
 * An upload follows the work that last used its slot, the work follows its upload and that slot's
 * last download, and a download follows its work. Other arrays are copied in the queue itself. */
#include "device/spare.h"
#include "ops/core/space.h"
#include "ops/core/sweep.h"
#include "transfer/crossing.h"

enum { SLOTS = 4 };

typedef struct slot {
    cl_event computed;
    cl_event downloaded;
} slot;

typedef struct relay {
    const fy_leg *leg;
    int64_t length;
    ferry_queue escorts[2];
    bool escorted;
    fy_operand rooms[FY_MOST_PORTS]; /* of all the slots, end to end on the leg's axis */
    slot slots[SLOTS];
} relay;

static void replace(cl_event *kept, cl_event event) {
    if (*kept) fy_cl.ReleaseEvent(*kept);
    *kept = event;
}

static ferry_status follow(const relay *run, cl_event *event) {
    ferry_status status = FERRY_OK;

    if (*event)
        status =
            FY_SUBMIT(run->leg->op->queue->timeline, EnqueueBarrierWithWaitList, 1, event, NULL);

    /* The memory is about to be let go, so the transfer has to end first. */
    if (status) fy_cl.WaitForEvents(1, event);
    replace(event, NULL);
    return status;
}

static ferry_status mark(const relay *run, cl_event *event) {
    replace(event, NULL);
    return FY_SUBMIT(run->leg->op->queue->timeline, EnqueueMarkerWithWaitList, 0, NULL, event);
}

static fy_operand part_of(const fy_operand *operand, int axis, int64_t position, int64_t length) {
    return fy_operand_view(operand,
                           ferry_view_slice(operand->array, axis, position, position + length));
}

static ferry_status make_room(relay *run, int index) {
    const fy_leg *leg = run->leg;
    const fy_use_of *use = &leg->uses[index];
    fy_operand cargo = fy_cargo_of(use);
    ferry_shape shape = ferry_array_shape(cargo.array);

    /* An array that goes both ways would need each upload to follow a download. */
    if (!(use->use & FY_READS) == !(use->use & FY_WRITES)) return FERRY_OK;
    if (fy_is_host(leg->op->device) || !fy_is_pinned_for(leg->op->queue, &cargo) ||
        !cargo.extent.contiguous || !cargo.extent.count || shape.lengths[leg->axis] <= run->length)
        return FERRY_OK;
    shape.lengths[leg->axis] = fy_min(shape.lengths[leg->axis], SLOTS * run->length);
    run->escorted = true;
    return fy_op_scratch(leg->op, cargo.array.type, shape, &run->rooms[index]);
}

/* Leaves the last transfer's event in `*done`. */
static ferry_status cross(relay *run, const fy_operand *fetched, int64_t position, bool upload,
                          cl_event after, cl_event *done) {
    const fy_leg *leg = run->leg;
    ferry_status status = FERRY_OK;

    for (int i = 0; i < leg->count && !status; i++) {
        if (!fetched[i].block || !(leg->uses[i].use & (upload ? FY_READS : FY_WRITES))) continue;
        fy_operand cargo = fy_cargo_of(&leg->uses[i]);
        fy_operand host = part_of(&cargo, leg->axis, position, fetched[i].array.shape[leg->axis]);
        fy_crossing crossing;
        cl_event event = NULL;

        fy_crossing_plan(&run->escorts[upload], upload ? &fetched[i] : &host,
                         upload ? &host : &fetched[i], &crossing);
        status = fy_crossing_submit(&crossing, after, &event);
        if (event) replace(done, event);
    }
    return status;
}

static ferry_status relay_piece(relay *run, int64_t number, int64_t length) {
    const fy_leg *leg = run->leg;
    slot *own = &run->slots[number % SLOTS];
    int64_t position = number * run->length;
    fy_operand fetched[FY_MOST_PORTS];
    cl_event uploaded = NULL;

    for (int i = 0; i < leg->count; i++) {
        fetched[i].block = NULL;
        if (run->rooms[i].block)
            fetched[i] = part_of(&run->rooms[i], leg->axis, number % SLOTS * run->length, length);
    }
    if (!run->escorted) return fy_leg_visit(leg, position, length, fetched);

    ferry_status status = cross(run, fetched, position, true, own->computed, &uploaded);
    ferry_status followed = follow(run, &uploaded);
    if (!status) status = followed;
    if (!status) status = follow(run, &own->downloaded);
    if (!status) status = fy_leg_visit(leg, position, length, fetched);
    if (!status) status = mark(run, &own->computed);
    return status ? status : cross(run, fetched, position, false, own->computed, &own->downloaded);
}

ferry_status fy_leg_relay(const fy_leg *leg, int64_t length) {
    relay run = {.leg = leg, .length = length};
    int64_t total = leg->lengths[leg->axis];
    ferry_status status = FERRY_OK;

    for (int i = 0; i < leg->count && !status; i++)
        status = make_room(&run, i);
    for (int i = 0; i < 2 && run.escorted && !status; i++)
        status = fy_queue_escort(leg->op->queue, i, &run.escorts[i]);

    /* The first uploads follow the queue's earlier work, which may be filling the arrays. */
    for (int i = 0; i < SLOTS && run.escorted && !status; i++)
        status = mark(&run, &run.slots[i].computed);
    for (int64_t number = 0; number * length < total && !status; number++)
        status = relay_piece(&run, number, fy_min(length, total - number * length));

    for (int i = 0; i < SLOTS; i++) {
        ferry_status followed = follow(&run, &run.slots[i].downloaded);
        if (!status) status = followed;
        replace(&run.slots[i].computed, NULL);
    }
    return status;
}
