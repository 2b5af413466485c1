#include "memory/operand.h"

#include "memory/handle.h"
#include "memory/lease.h"
#include "memory/overlap.h"

static ferry_status check_loan(const ferry_array *array) {
    if (!array->loan) return FERRY_OK;

    fy_lock(&fy_memory_lock);
    bool current = fy_handle_find(array->loan) != NULL;
    fy_unlock(&fy_memory_lock);
    if (current) return FERRY_OK;
    return fy_invalid("the array %s was unlocked, or is the host side of a mirror that has since "
                      "been released or asked for its device side",
                      fy_array_phrase(array).text);
}

ferry_status fy_operand_open_for(ferry_queue *queue, const ferry_array *array, fy_lease *lease,
                                 fy_operand *operand) {
    fy_block *block = NULL;

    operand->array = *array;
    operand->block = NULL;
    ferry_status status = fy_array_validate(array, &operand->extent);
    if (status) return status;
    if (array->place == FERRY_PLACE_HOST) return check_loan(array);

    fy_lock(&fy_memory_lock);
    status = fy_handle_resolve(array, &operand->extent, &block);
    if (!status && block->context == queue->context)
        status = fy_block_begin_use(block, queue->timeline);
    if (!status && (lease || block->leases))
        status = fy_lease_admit(block, queue->timeline, operand, lease);
    if (!status) block->holders++;
    fy_unlock(&fy_memory_lock);

    if (!status) operand->block = block;
    return status;
}

void fy_operand_hold(const fy_operand *operand) {
    if (!operand->block) return;
    fy_lock(&fy_memory_lock);
    operand->block->holders++;
    fy_unlock(&fy_memory_lock);
}

ferry_status fy_operand_enlist(ferry_queue *queue, const fy_operand *held, fy_operand *operand) {
    ferry_status status = FERRY_OK;

    *operand = *held;
    if (!held->block) return FERRY_OK;
    fy_lock(&fy_memory_lock);
    if (!fy_is_foreign(queue, held)) status = fy_block_begin_use(held->block, queue->timeline);
    if (!status) held->block->holders++;
    fy_unlock(&fy_memory_lock);
    if (status) operand->block = NULL;
    return status;
}

ferry_status fy_operand_allocate(ferry_queue *queue, ferry_array layout, fy_operand *operand) {
    fy_storage_kind kind = {.place = layout.place, .flags = CL_MEM_READ_WRITE};

    *operand = (fy_operand){.array = layout};
    operand->array.handle = UINT64_MAX;
    ferry_status status = fy_array_validate(&operand->array, &operand->extent);
    if (!status)
        status = fy_pool_take(queue, &kind, layout.offset + operand->extent.high, false,
                              &operand->block);
    if (status) return status;

    /* It has no slot. A serial is below every real handle, and tells such operands apart. */
    char *host = operand->block->storage.host;
    operand->array.handle = operand->block->serial;
    operand->array.data = host ? host + layout.offset : NULL;
    status = fy_block_begin_use(operand->block, queue->timeline);
    if (status) fy_operand_close(queue, operand);
    return status;
}

ferry_status fy_operand_temporary(ferry_queue *queue, ferry_type type, ferry_shape shape,
                                  fy_operand *operand) {
    return fy_operand_allocate(queue, fy_array_layout(type, shape, FERRY_PLACE_DEVICE), operand);
}

ferry_status fy_operand_temporary_like(ferry_queue *queue, ferry_array layout,
                                       fy_operand *operand) {
    layout.place = FERRY_PLACE_DEVICE;
    layout.access = FERRY_READ_WRITE;
    layout.state = 0;
    layout.loan = 0;
    return fy_operand_allocate(queue, layout, operand);
}

ferry_status fy_operand_twin(ferry_queue *queue, const fy_operand *model, fy_operand *operand) {
    ferry_array layout = model->array;

    layout.offset = -model->extent.low;
    return fy_operand_temporary_like(queue, layout, operand);
}

void fy_operand_close(ferry_queue *queue, fy_operand *operand) {
    if (operand->block) fy_pool_let_go(&operand->block, 1, queue ? queue->timeline : NULL);
    operand->block = NULL;
}

fy_operand fy_operand_view(const fy_operand *operand, ferry_array view) {
    fy_operand result = {.array = view, .block = operand->block};
    fy_array_measure(&view, &result.extent, &view);
    return result;
}

fy_operand fy_operand_span(const fy_operand *operand) {
    ferry_array span = operand->array;

    fy_array_shift(&span, operand->extent.low);
    span.type = FERRY_U8;
    span.ndim = 1;
    span.shape[0] = operand->extent.high - operand->extent.low;
    span.strides[0] = 1;
    return fy_operand_view(operand, span);
}

/* The array as part of the driver's memory object. */
static ferry_array located(const fy_operand *operand) {
    ferry_array array = operand->array;
    if (!fy_on_device(operand)) return array;

    const fy_storage *storage = &operand->block->storage;
    array.handle = (uintptr_t)fy_whole_buffer(storage) | 1;
    array.offset += storage->origin;
    return array;
}

bool fy_operands_overlap(const fy_operand *a, const fy_operand *b) {
    ferry_array first = located(a);
    ferry_array second = located(b);
    return fy_arrays_overlap(&first, &second);
}

ferry_status fy_operand_check_writable(const fy_operand *operand) {
    const ferry_array *array = &operand->array;

    if (array->place == FERRY_PLACE_HOST && array->access == FERRY_READ_ONLY)
        return fy_invalid("it is read-only host memory (FERRY_IN, or a pointer to const)");
    if (array->state & FY_FROZEN)
        return fy_invalid(
            "it is for reading only: it was pinned from read-only memory, or a mirror "
            "lent it as FERRY_READ_ONLY");
    if (!operand->extent.contiguous && fy_array_overlaps_itself(array))
        return fy_invalid("its elements overlap each other (strides %s), so it cannot be written",
                          fy_joined(array->strides, array->ndim, ", ").text);
    return FERRY_OK;
}

ferry_status ferry_array_check(ferry_array array) {
    fy_extent extent;
    fy_block *block = NULL;

    ferry_status status = fy_array_validate(&array, &extent);
    if (status || (array.place == FERRY_PLACE_HOST && !array.loan)) return status;
    status = fy_check_process();
    if (status) return status;
    if (array.loan) return check_loan(&array);

    fy_lock(&fy_memory_lock);
    status = fy_handle_resolve(&array, &extent, &block);
    fy_unlock(&fy_memory_lock);
    return status;
}
