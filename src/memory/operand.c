#include "memory/operand.h"

#include "memory/handle.h"
#include "memory/overlap.h"

#include <inttypes.h>

/* Needs the lock. */
static ferry_status find_block(const ferry_array *array, const fy_extent *extent,
                               fy_block **found) {
    fy_block *block = fy_handle_find(array->handle);
    if (!block)
        return fy_invalid("the array %s was freed; its copies and views cannot be used after that",
                          fy_array_phrase(array).text);

    const fy_storage *storage = &block->storage;
    if (storage->kind.place != array->place ||
        array->data != (storage->host ? storage->host + array->offset : NULL))
        return fy_invalid("the array's `place`, `data` or `offset` was overwritten; use the "
                          "ferry_view_* functions to take part of an array");
    if (array->offset + extent->low < 0 || array->offset + extent->high > storage->size)
        return fy_invalid("the array %s reaches outside its allocation of %" PRId64 " bytes",
                          fy_array_phrase(array).text, storage->size);
    *found = block;
    return FERRY_OK;
}

ferry_status fy_operand_open(ferry_queue *queue, const ferry_array *array, fy_operand *operand) {
    fy_block *block = NULL;

    operand->array = *array;
    operand->block = NULL;
    ferry_status status = fy_array_validate(array, &operand->extent);
    if (status || array->place == FERRY_PLACE_HOST) return status;

    fy_lock(&fy_memory_lock);
    status = find_block(array, &operand->extent, &block);
    if (!status && block->context == queue->context)
        status = fy_block_begin_use(block, queue->timeline);
    if (!status) block->holders++;
    fy_unlock(&fy_memory_lock);

    if (!status) operand->block = block;
    return status;
}

ferry_status fy_operand_temporary(ferry_queue *queue, ferry_type type, ferry_shape shape,
                                  fy_operand *operand) {
    static const fy_storage_kind plain = {FERRY_PLACE_DEVICE, CL_MEM_READ_WRITE};

    *operand = (fy_operand){.array = fy_array_layout(type, shape, FERRY_PLACE_DEVICE)};
    operand->array.handle = UINT64_MAX;
    ferry_status status = fy_array_validate(&operand->array, &operand->extent);
    if (!status) status = fy_pool_take(queue, plain, operand->extent.bytes, &operand->block);
    if (status) return status;

    /* It has no slot. A serial is below every real handle, and tells temporaries apart. */
    operand->array.handle = operand->block->serial;
    status = fy_block_begin_use(operand->block, queue->timeline);
    if (status) fy_operand_close(queue, operand);
    return status;
}

ferry_status fy_operand_twin(ferry_queue *queue, const fy_operand *model, fy_operand *operand) {
    const fy_extent *extent = &model->extent;
    ferry_status status =
        fy_operand_temporary(queue, FERRY_U8, FERRY_SHAPE(extent->high - extent->low), operand);
    if (status) return status;

    ferry_array twin = model->array;
    twin.data = NULL;
    twin.handle = operand->array.handle;
    twin.offset = -extent->low;
    twin.place = FERRY_PLACE_DEVICE;
    twin.access = FERRY_READ_WRITE;
    *operand = fy_operand_view(operand, twin);
    return FERRY_OK;
}

void fy_operand_close(ferry_queue *queue, fy_operand *operand) {
    if (operand->block) fy_pool_let_go(&operand->block, 1, queue->timeline);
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

ferry_status fy_operand_check_writable(const fy_operand *operand) {
    const ferry_array *array = &operand->array;

    if (array->place == FERRY_PLACE_HOST && array->access == FERRY_READ_ONLY)
        return fy_invalid("it is read-only host memory (FERRY_IN, or a pointer to const)");
    if (!operand->extent.contiguous && fy_array_overlaps_itself(array))
        return fy_invalid("its elements overlap each other (strides %s), so it cannot be written",
                          fy_joined(array->strides, array->ndim, ", ").text);
    return FERRY_OK;
}

ferry_status ferry_array_check(ferry_array array) {
    fy_extent extent;
    fy_block *block = NULL;

    ferry_status status = fy_array_validate(&array, &extent);
    if (status || array.place == FERRY_PLACE_HOST) return status;
    status = fy_check_process();
    if (status) return status;

    fy_lock(&fy_memory_lock);
    status = find_block(&array, &extent, &block);
    fy_unlock(&fy_memory_lock);
    return status;
}
