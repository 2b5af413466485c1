#include "transfer/mapping.h"

static bool maps_in_place(const fy_block *block) {
    const fy_device *device = block->context->device;
    const fy_storage_kind *kind = &block->storage.kind;

    return kind->place == FERRY_PLACE_DEVICE &&
           (fy_is_host(device) || (kind->flags & FY_PERSISTENT_MEMORY_AMD) ||
            (device->about.unified_memory && (kind->flags & CL_MEM_ALLOC_HOST_PTR)));
}

/* The program may have mappings of its own of what was adopted, which has no pool. */
bool fy_claim_mapping(fy_block *block) {
    return maps_in_place(block) && block->pool && !atomic_exchange(&block->mapped, true);
}

ferry_array fy_host_view(const ferry_array *array, void *data, ferry_access access) {
    return ferry_wrap(data, array->type, ferry_array_shape(*array), array->strides,
                      access == FERRY_READ_ONLY ? FERRY_READ_ONLY : FERRY_READ_WRITE);
}

ferry_status fy_map(fy_timeline *timeline, const fy_operand *operand, ferry_access access,
                    ferry_array *view) {
    const fy_extent *extent = &operand->extent;
    int64_t span = extent->high - extent->low;
    cl_map_flags flags = access == FERRY_READ_ONLY ? CL_MAP_READ : CL_MAP_READ | CL_MAP_WRITE;
    cl_int error = CL_SUCCESS;

    if (!span) {
        *view = fy_host_view(&operand->array, NULL, access);
        return FERRY_OK;
    }
    if (access == FERRY_WRITE_ONLY && fy_is_dense(operand)) flags = CL_MAP_WRITE_INVALIDATE_REGION;
    char *lowest = fy_cl.EnqueueMapBuffer(timeline->handle, fy_buffer_of(operand), CL_FALSE, flags,
                                          (size_t)(operand->array.offset + extent->low),
                                          (size_t)span, 0, NULL, NULL, &error);
    if (error) atomic_store(&operand->block->mapped, false);
    if (error) return fy_check(error, "clEnqueueMapBuffer");

    *view = fy_host_view(&operand->array, lowest - extent->low, access);
    ferry_status status = fy_timeline_submitted(timeline);
    if (status) fy_unmap(timeline, operand, view);
    return status;
}

ferry_status fy_unmap(fy_timeline *timeline, const fy_operand *operand, const ferry_array *view) {
    ferry_status status = FERRY_OK;

    if (operand->extent.count)
        status = FY_SUBMIT(timeline, EnqueueUnmapMemObject, fy_buffer_of(operand),
                           (char *)view->data + operand->extent.low, 0, NULL, NULL);
    atomic_store(&operand->block->mapped, false);
    return status;
}
