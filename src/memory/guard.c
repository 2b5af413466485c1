#include "memory/guard.h"

#include "base/checked.h"

#include <string.h>

#define SMALLEST_GUARD (16 * FY_KIB)
#define LARGEST_GUARD FY_MIB

/* With all bits set, a float of any width is NaN. The longest pattern keeps a fill within NVIDIA's
 * count of 2^31. */
enum { POISON = 0xff, POISON_PATTERN = 128 };

/* As long as the array where that is affordable, so that twice its length is still harmless. */
int64_t fy_guard_size(const fy_device *device, int64_t size) {
    int64_t unit = fy_max(SMALLEST_GUARD, (int64_t)device->about.alignment);
    int64_t guard = fy_divide_up(fy_min(size, LARGEST_GUARD), unit) * unit;

    return (uint64_t)size + 2 * (uint64_t)guard <= device->about.max_allocation ? guard : 0;
}

/* A write shows only if it changes the guard. So the pattern reads as a modest negative number in
 * every float type, where NaN would swallow `y[i] += x[i]`, and it differs from block to block, for
 * the sake of `y[i] = x[i]`. One block always has the same, since two queues may write its guards.
 */
void fy_guard_pattern(const fy_block *block, unsigned char pattern[8]) {
    for (uint64_t i = 0; i < 8; i++) {
        uint64_t byte =
            i % 4 == 3 ? 0xbe + block->serial % 3 : 0x81 + (block->serial * 37 + i * 11) % 113;
        pattern[i] = (unsigned char)byte;
    }
}

static cl_int fill_with_poison(cl_command_queue queue, const fy_storage *storage) {
    unsigned char pattern[POISON_PATTERN];

    memset(pattern, POISON, sizeof pattern);
    return fy_cl.EnqueueFillBuffer(queue, fy_whole_buffer(storage), pattern, sizeof pattern,
                                   (size_t)storage->origin, (size_t)storage->size, 0, NULL, NULL);
}

ferry_status fy_block_poison(fy_block *block, fy_timeline *timeline) {
    const fy_storage *storage = &block->storage;

    if (!storage->size || storage->kind.place == FERRY_PLACE_IMAGE) return FERRY_OK;
    if (storage->host) {
        memset(storage->host, POISON, (size_t)storage->size);
        return FERRY_OK;
    }

    /* It becomes the last work of the block's previous life, which every later use comes after. */
    if (!fy_block_is_quiet(block, NULL)) {
        cl_int error = fill_with_poison(timeline->handle, storage);
        ferry_status status = fy_timeline_submit(timeline, error, "clEnqueueFillBuffer");
        fy_block_end_use(block, timeline);
        return status;
    }

    cl_command_queue service = block->context->service->handle;
    ferry_status status = fy_check(fill_with_poison(service, storage), "clEnqueueFillBuffer");
    cl_int finished = fy_cl.Finish(service);
    return status ? status : fy_check(finished, "clFinish");
}

ferry_status fy_operand_isolate(ferry_queue *queue, const fy_operand *model, fy_operand *twin) {
    fy_storage_kind kind = {.place = FERRY_PLACE_DEVICE, .flags = CL_MEM_READ_WRITE};
    int64_t length = model->extent.high;
    fy_storage storage;

    *twin = (fy_operand){.array = model->array, .extent = model->extent};
    cl_int error = fy_storage_create(
        queue->context, kind, fy_divide_up(length, POISON_PATTERN) * POISON_PATTERN, &storage);
    if (error)
        return fy_fail(FERRY_ERROR_MEMORY,
                       "FERRY_CHECK needs %s on the device for a copy, and the driver answered %s",
                       fy_bytes((uint64_t)length).text, fy_error_name(error).text);
    ferry_status status = fy_pool_adopt(queue->context, storage, &twin->block);
    if (status) return status;

    twin->block->length = length;
    twin->array.place = FERRY_PLACE_DEVICE;
    twin->array.access = FERRY_READ_WRITE;
    twin->array.handle = twin->block->serial;
    twin->array.data = NULL;
    twin->array.offset = 0;
    twin->array.state = 0;
    twin->array.loan = 0;
    status = fy_block_poison(twin->block, queue->timeline);
    if (!status) status = fy_block_begin_use(twin->block, queue->timeline);
    if (status) fy_operand_close(queue, twin);
    return status;
}
