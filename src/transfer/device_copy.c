#include "transfer/device_copy.h"

#include "program/builtin.h"
#include "transfer/layout.h"

extern const fy_embedded fy_strided_cl;

static ferry_status copy_bytes(ferry_queue *queue, const fy_operand *to, const fy_operand *from) {
    return FY_SUBMIT(queue->timeline, EnqueueCopyBuffer, fy_buffer_of(from), fy_buffer_of(to),
                     (size_t)(from->array.offset + from->extent.low),
                     (size_t)(to->array.offset + to->extent.low),
                     (size_t)(from->extent.high - from->extent.low), 0, NULL, NULL);
}

static const char *unit_flag(int64_t unit) {
    switch (unit) {
    case 1: return "-DUNIT=uchar";
    case 2: return "-DUNIT=ushort";
    case 4: return "-DUNIT=uint";
    case 8: return "-DUNIT=uint2";
    default: return "-DUNIT=uint4";
    }
}

static ferry_status copy_by_kernel(ferry_queue *queue, const fy_operand *to, const fy_operand *from,
                                   const fy_layout *layout) {
    int64_t to_start = to->array.offset + layout->start[FY_TO];
    int64_t from_start = from->array.offset + layout->start[FY_FROM];

    /* The lowest bit that is set in any of them. */
    int64_t unit = 16 | to_start | from_start | layout->run;
    for (int i = 0; i < layout->ndim; i++)
        unit |= layout->strides[FY_TO][i] | layout->strides[FY_FROM][i];
    unit &= -unit;

    cl_mem buffers[] = {fy_buffer_of(to), fy_buffer_of(from)};
    cl_long numbers[] = {to_start / unit, from_start / unit, layout->bytes / unit,
                         layout->run / unit};
    cl_long8 shape;
    cl_long8 strides[2];
    for (int i = 0; i < FERRY_MAX_DIMS; i++) {
        shape.s[i] = i < layout->ndim ? layout->shape[i] : 1;
        strides[FY_TO].s[i] = layout->strides[FY_TO][i] / unit;
        strides[FY_FROM].s[i] = layout->strides[FY_FROM][i] / unit;
    }
    fy_setting settings[] = {
        FY_BUFFER_SETTING(buffers[0]),
        FY_BUFFER_SETTING(buffers[1]),
        FY_SETTING(numbers[0]),
        FY_SETTING(numbers[1]),
        FY_SETTING(numbers[2]),
        FY_SETTING(numbers[3]),
        FY_SETTING(shape),
        FY_SETTING(strides[FY_TO]),
        FY_SETTING(strides[FY_FROM]),
    };
    return fy_builtin_submit(queue, &fy_strided_cl, unit_flag(unit), layout->bytes / unit,
                             settings);
}

/* A kernel may not touch a buffer against its access flag, so it gets a twin of that array. */
static ferry_status stand_in(ferry_queue *queue, const fy_operand *operand, cl_mem_flags forbidden,
                             fy_operand *twin) {
    if (!(operand->block->storage.kind.flags & forbidden)) return FERRY_OK;
    ferry_status status = fy_operand_twin(queue, operand, twin);
    return status ? status : copy_bytes(queue, twin, operand);
}

ferry_status fy_device_copy(ferry_queue *queue, const fy_operand *to, const fy_operand *from) {
    fy_layout layout = fy_layout_of(&to->array, &from->array, FY_TO);
    if (layout.ndim == 0) return copy_bytes(queue, to, from);

    fy_operand to_twin = {0};
    fy_operand from_twin = {0};
    ferry_status status = stand_in(queue, to, CL_MEM_READ_ONLY, &to_twin);
    if (!status) status = stand_in(queue, from, CL_MEM_WRITE_ONLY, &from_twin);
    if (!status)
        status = copy_by_kernel(queue, to_twin.block ? &to_twin : to,
                                from_twin.block ? &from_twin : from, &layout);
    if (!status && to_twin.block) status = copy_bytes(queue, to, &to_twin);
    fy_operand_close(queue, &to_twin);
    fy_operand_close(queue, &from_twin);
    return status;
}
