/* <ferry/opencl.h>: buffers and images. */
#include "base/trace.h"
#include "memory/alloc.h"
#include "memory/handle.h"
#include "memory/pool.h"

#include <ferry/opencl.h>
#include <inttypes.h>
#include <string.h>

static ferry_status ask(cl_mem memory, cl_uint what, size_t size, void *value) {
    return FY_CALL(GetMemObjectInfo, memory, what, size, value, NULL);
}

static ferry_status describe_buffer(cl_mem buffer, fy_storage *storage) {
    cl_mem_object_type type = 0;
    size_t size = 0;
    size_t origin = 0;

    ferry_status status = ask(buffer, CL_MEM_TYPE, sizeof type, &type);
    if (!status && type != CL_MEM_OBJECT_BUFFER)
        return fy_invalid("it is an image; use ferry_cl_adopt_image");
    if (!status) status = ask(buffer, CL_MEM_SIZE, sizeof size, &size);
    if (!status)
        status = ask(buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &storage->parent);
    if (!status && storage->parent) status = ask(buffer, CL_MEM_OFFSET, sizeof origin, &origin);
    storage->size = (int64_t)size;
    storage->origin = (int64_t)origin;
    return status;
}

static ferry_status adopt(ferry_queue *queue, fy_storage storage, ferry_array array,
                          ferry_array *result) {
    cl_mem_flags *flags = &storage.kind.flags;
    cl_context context = NULL;
    fy_block *block = NULL;

    ferry_status status = ask(storage.buffer, CL_MEM_CONTEXT, sizeof(cl_context), &context);
    if (!status && context != queue->context->handle)
        return fy_invalid("it belongs to another context than the queue; open a queue in its own "
                          "with ferry_cl_adopt_context");
    if (!status) status = ask(storage.buffer, CL_MEM_FLAGS, sizeof *flags, flags);
    if (!status) status = FY_CALL(RetainMemObject, storage.buffer);
    if (!status) status = fy_pool_adopt(queue->context, storage, &block);
    if (status) return status;

    if (*flags & CL_MEM_READ_ONLY) array.access = FERRY_READ_ONLY;
    if (*flags & CL_MEM_WRITE_ONLY) array.access = FERRY_WRITE_ONLY;
    return fy_array_publish(block, array, result);
}

static ferry_status find_skew(fy_storage *storage) {
    void *memory = NULL;

    ferry_status status = ask(storage->buffer, CL_MEM_HOST_PTR, sizeof memory, &memory);
    storage->skew = (int64_t)((uintptr_t)memory % sizeof(cl_long16));
    return status;
}

ferry_status ferry_cl_adopt_buffer(ferry_queue *queue, cl_mem buffer, ferry_type type,
                                   ferry_shape shape, const int64_t *strides, int64_t offset,
                                   ferry_array *array) {
    FY_TRACE_CALL();
    fy_storage storage = {.kind.place = FERRY_PLACE_DEVICE, .buffer = buffer};
    ferry_array layout = fy_array_layout(type, shape, FERRY_PLACE_DEVICE);
    fy_extent extent = {0};

    if (array) *array = (ferry_array){0};
    if (layout.place && strides) memcpy(layout.strides, strides, layout.ndim * sizeof *strides);
    layout.handle = UINT64_MAX;

    ferry_status status = fy_require(array);
    if (!status) status = fy_queue_check(queue);
    if (!status) status = fy_require(buffer);
    if (!status) status = fy_array_validate(&layout, &extent);
    if (!status) status = describe_buffer(buffer, &storage);
    if (!status) status = find_skew(&storage);
    if (!status && (offset < -extent.low || offset > storage.size - extent.high))
        status =
            fy_invalid("%s at offset %" PRId64 " reaches outside the buffer's %" PRId64 " bytes",
                       fy_array_phrase(&layout).text, offset, storage.size);
    layout.offset = offset;
    if (!status) status = adopt(queue, storage, layout, array);
    return fy_within(status, __func__);
}

ferry_status ferry_cl_adopt_image(ferry_queue *queue, cl_mem image, ferry_array *array) {
    FY_TRACE_CALL();
    fy_storage storage = {.kind.place = FERRY_PLACE_IMAGE, .buffer = image};
    ferry_array layout = {0};

    if (array) *array = (ferry_array){0};
    ferry_status status = fy_require(array);
    if (!status) status = fy_queue_check(queue);
    if (!status) status = fy_require(image);
    if (!status) status = fy_image_describe(image, &storage.kind.image, &layout);
    storage.size = layout.shape[0] * layout.strides[0];
    if (!status) status = adopt(queue, storage, layout, array);
    return fy_within(status, __func__);
}

/* The program may use the memory on any queue, so the work of its previous life has to end first.
 * The event for that lasts as long as the array. */
static ferry_status hand_out(const ferry_array *array, cl_mem *memory) {
    fy_block *block = NULL;
    fy_extent extent;

    ferry_status status = fy_array_validate(array, &extent);
    if (status) return status;
    if (fy_place_is_host(array->place))
        return fy_invalid("the array %s is in host memory, at `data`, and has no buffer",
                          fy_array_phrase(array).text);

    fy_lock(&fy_memory_lock);
    status = fy_handle_resolve(array, &extent, &block);
    bool first = !status && block->tenure == FY_POOLED;
    if (first) block->tenure = FY_HANDED_OUT;
    fy_unlock(&fy_memory_lock);

    if (first && block->handover) status = FY_CALL(WaitForEvents, 1, &block->handover);
    if (!status) *memory = block->storage.buffer;
    return status;
}

ferry_status ferry_cl_memory(ferry_array array, cl_mem *memory) {
    if (memory) *memory = NULL;
    ferry_status status = fy_require(memory);
    if (!status) status = fy_check_process();
    if (!status) status = hand_out(&array, memory);
    return fy_within(status, __func__);
}
