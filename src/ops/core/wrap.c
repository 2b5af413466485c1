#include "ops/core/wrap.h"

#include "run/launch.h"

enum { PAGE = 4096 };

typedef struct stretch {
    char *low;
    char *high;
    bool written;
} stretch;

bool fy_can_wrap(const fy_device *device, const fy_operand *host) {
    uint64_t span = (uint64_t)(host->extent.high - host->extent.low);
    return fy_is_host(device) && span + PAGE <= device->about.max_allocation;
}

static bool awaits_wrapping(const fy_use_of *use, const fy_operand *reached) {
    return use->use && reached->extent.count && !fy_on_device(reached);
}

/* Drivers copy memory that is not aligned for them, so a stretch starts a little early. */
static stretch stretch_of(const fy_op *op, const fy_use_of *use) {
    char *low = (char *)use->operand.array.data + use->operand.extent.low;
    uintptr_t alignment = (uintptr_t)fy_min((int64_t)op->device->about.alignment, PAGE);

    return (stretch){low - (uintptr_t)low % alignment,
                     (char *)use->operand.array.data + use->operand.extent.high,
                     use->use & FY_WRITES};
}

/* OpenCL leaves it undefined what two wrappers of the same memory do, so those that meet are one,
 * if a buffer can be that large. Gives a bit for each use in the stretch. */
static unsigned gather(const fy_op *op, const fy_use_of *uses, int count, const fy_operand *reached,
                       int first, stretch *all) {
    unsigned members = 1U << first;

    *all = stretch_of(op, &uses[first]);
    for (int i = first + 1; i < count; i++) {
        if ((members >> i & 1) || !awaits_wrapping(&uses[i], &reached[i])) continue;
        stretch next = stretch_of(op, &uses[i]);
        if ((uintptr_t)next.high <= (uintptr_t)all->low ||
            (uintptr_t)all->high <= (uintptr_t)next.low)
            continue;

        stretch both = {next.low < all->low ? next.low : all->low,
                        next.high > all->high ? next.high : all->high,
                        next.written || all->written};
        if ((uint64_t)(both.high - both.low) > op->device->about.max_allocation) continue;
        *all = both;
        members |= 1U << i;
        i = first;
    }
    return members;
}

static ferry_status wrap(fy_op *op, stretch memory, fy_operand *wrapper) {
    fy_context *context = op->queue->context;
    cl_mem_flags access = memory.written ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY;
    fy_storage storage = {.kind = {.place = FERRY_PLACE_DEVICE, .flags = access},
                          .size = memory.high - memory.low};
    cl_int error = CL_SUCCESS;

    storage.buffer = fy_cl.CreateBuffer(context->handle, CL_MEM_USE_HOST_PTR | access,
                                        (size_t)storage.size, memory.low, &error);
    ferry_status status = fy_check(error, "clCreateBuffer");
    if (!status) status = fy_pool_adopt(context, storage, &wrapper->block);
    if (!status) status = fy_op_keep(op, wrapper);
    return status ? status : fy_block_begin_use(wrapper->block, op->queue->timeline);
}

ferry_status fy_wrap_host(fy_op *op, const fy_use_of *uses, int count, fy_operand *reached) {
    for (int first = 0; first < count; first++) {
        if (!awaits_wrapping(&uses[first], &reached[first])) continue;
        fy_operand wrapper = {0};
        stretch memory;
        unsigned members = gather(op, uses, count, reached, first, &memory);

        ferry_status status = wrap(op, memory, &wrapper);
        if (status) return status;
        for (int i = first; i < count; i++) {
            ferry_array *array = &reached[i].array;
            if (!(members >> i & 1)) continue;
            array->offset = (char *)array->data - memory.low;
            array->data = NULL;
            array->handle = wrapper.block->serial;
            array->place = FERRY_PLACE_DEVICE;
            array->loan = 0;
            reached[i].block = wrapper.block;
        }
    }
    return FERRY_OK;
}

ferry_status fy_publish(fy_op *op, const fy_operand *wrapped) {
    const fy_extent *extent = &wrapped->extent;
    return fy_publish_bytes(op->queue->timeline, fy_buffer_of(wrapped),
                            (size_t)(wrapped->array.offset + extent->low),
                            (size_t)(extent->high - extent->low));
}
