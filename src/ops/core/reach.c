/* Brings whole arrays within reach. */
#include "ops/core/reach.h"

#include "memory/overlap.h"
#include "ops/core/sweep.h"
#include "ops/core/wrap.h"
#include "transfer/copy.h"

fy_operand fy_without_repeats(const fy_operand *operand) {
    ferry_array array = operand->array;
    if (operand->extent.contiguous) return *operand;

    for (int axis = 0; axis < array.ndim; axis++) {
        if (!array.strides[axis]) array.shape[axis] = fy_min(1, array.shape[axis]);
    }
    return fy_operand_view(operand, array);
}

static bool is_aligned(const fy_operand *operand) {
    const ferry_array *array = &operand->array;
    uint64_t bits = fy_on_device(operand) ? (uint64_t)array->offset : (uintptr_t)array->data;

    for (int axis = 0; axis < array->ndim; axis++)
        bits |= array->shape[axis] > 1 ? (uint64_t)array->strides[axis] : 0;
    return fy_type_family(array->type) == FY_OPAQUE ||
           bits % (uint64_t)fy_type_bytes(array->type) == 0;
}

static bool needs_copy(const fy_op *op, const fy_use_of *use) {
    const fy_operand *operand = &use->operand;

    if (!use->use || !operand->extent.count) return false;
    if (fy_is_foreign(op->queue, operand) || fy_is_image(operand) || !is_aligned(operand))
        return true;
    if ((use->use & FY_PACKED) && !operand->extent.contiguous) return true;
    if (!fy_on_device(operand)) return !fy_can_wrap(op->device, operand);

    return operand->block->storage.skew ||
           (!(use->use & FY_NEVER_READS) && fy_buffer_has_flag(operand, CL_MEM_WRITE_ONLY)) ||
           ((use->use & FY_WRITES) && fy_buffer_has_flag(operand, CL_MEM_READ_ONLY));
}

fy_operand fy_cargo_of(const fy_use_of *use) {
    return use->use & FY_PACKED ? use->operand : fy_without_repeats(&use->operand);
}

/* The first use that shares this one's copy. */
static int leader_of(const fy_use_of *uses, int index) {
    int leader = 0;

    while (leader < index &&
           (!uses[leader].use || ((uses[leader].use ^ uses[index].use) & FY_PACKED) ||
            !fy_same_view(&uses[leader].operand.array, &uses[index].operand.array)))
        leader++;
    return leader;
}

int64_t fy_op_bytes_to_copy(const fy_op *op, const fy_use_of *uses, int count) {
    int64_t bytes = 0;

    for (int i = 0; i < count; i++) {
        if (!needs_copy(op, &uses[i])) continue;
        int leader = leader_of(uses, i);
        if (leader == i || !needs_copy(op, &uses[leader]))
            bytes += fy_min(fy_cargo_of(&uses[i]).extent.bytes, INT64_MAX / 64);
    }
    return bytes;
}

/* A copy keeps the array's order in memory where it may, so that the transfer is a plain one. */
static ferry_status make_room(fy_op *op, const fy_use_of *use, fy_operand *reached) {
    ferry_array cargo = fy_cargo_of(use).array;
    ferry_array layout =
        use->use & FY_PACKED
            ? fy_array_layout(cargo.type, ferry_array_shape(cargo), FERRY_PLACE_DEVICE)
            : fy_array_packed(cargo);

    ferry_status status = fy_operand_temporary_like(op->queue, layout, reached);
    if (!status) status = fy_op_keep(op, reached);
    if (!status) *reached = fy_repeated_as(reached, &use->operand);
    return status;
}

fy_operand fy_repeated_as(const fy_operand *operand, const fy_operand *model) {
    if (operand->extent.count == model->extent.count && operand->array.ndim == model->array.ndim)
        return *operand;
    return fy_operand_view(operand,
                           ferry_view_broadcast(operand->array, ferry_array_shape(model->array)));
}

static ferry_status carry(fy_op *op, const fy_use_of *use, const fy_operand *reached, bool inward) {
    fy_operand own = fy_cargo_of(use);
    fy_operand copy = fy_without_repeats(reached);
    return inward ? fy_copy(op->queue, &copy, &own) : fy_copy(op->queue, &own, &copy);
}

ferry_status fy_op_bring(fy_op *op, const fy_use_of *uses, int count, fy_operand *reached) {
    bool copied[FY_MOST_PORTS];
    bool filled[FY_MOST_PORTS] = {0};
    int holders[FY_MOST_PORTS];
    ferry_status status = FERRY_OK;

    /* All memory first, so that a shortage shows before anything has moved. */
    for (int i = 0; i < count && !status; i++) {
        reached[i] = uses[i].operand;
        if (!reached[i].extent.count) reached[i].block = NULL;
        copied[i] = needs_copy(op, &uses[i]);
        if (!copied[i]) continue;

        holders[i] = copied[leader_of(uses, i)] ? leader_of(uses, i) : i;
        if (holders[i] == i) status = make_room(op, &uses[i], &reached[i]);
        else reached[i] = reached[holders[i]];
    }
    if (!status) status = fy_wrap_host(op, uses, count, reached);
    for (int i = 0; i < count && !status; i++) {
        if (!copied[i] || !(uses[i].use & FY_READS) || filled[holders[i]]) continue;
        filled[holders[i]] = true;
        status = carry(op, &uses[i], &reached[i], true);
    }
    return status;
}

ferry_status fy_op_deliver(fy_op *op, const fy_use_of *uses, int count, const fy_operand *reached) {
    ferry_status status = FERRY_OK;

    for (int i = 0; i < count && !status; i++) {
        if (!(uses[i].use & FY_WRITES) || !uses[i].operand.extent.count) continue;
        if (needs_copy(op, &uses[i])) status = carry(op, &uses[i], &reached[i], false);
        else if (!fy_on_device(&uses[i].operand)) status = fy_publish(op, &reached[i]);
    }
    return status;
}

ferry_status fy_op_visit(fy_op *op, const fy_use_of *uses, int count, fy_piece *piece,
                         fy_work *work, void *state) {
    int mark = op->held_count;

    ferry_status status = fy_op_bring(op, uses, count, piece->arrays);
    if (!status) status = work(op, piece, state);
    if (!status) status = fy_op_deliver(op, uses, count, piece->arrays);
    fy_op_rewind(op, mark);
    return status;
}

ferry_status fy_op_check_room(const fy_op *op, int64_t bytes, const char *what) {
    int64_t room = 0;

    ferry_status status = bytes ? fy_pool_room(op->queue, &room) : FERRY_OK;
    if (status || bytes <= room) return status;
    return fy_fail(
        FERRY_ERROR_MEMORY,
        "%s cannot be split, and needs %s of device memory beside the arrays that are "
        "there; %s is left on %s. Free arrays, raise FERRY_MEMORY_LIMIT if it is set, or "
        "use another device",
        what, fy_bytes((uint64_t)bytes).text, fy_bytes((uint64_t)room).text,
        op->device->about.name);
}

ferry_status fy_op_whole(fy_op *op, const fy_use_of *uses, int count, int64_t scratch,
                         fy_work *work, void *state) {
    fy_piece piece;

    piece.first = 0;
    ferry_status status =
        fy_op_check_room(op, scratch + fy_op_bytes_to_copy(op, uses, count), "this op");
    return status ? status : fy_op_visit(op, uses, count, &piece, work, state);
}
