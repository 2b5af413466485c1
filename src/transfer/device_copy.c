#include "transfer/device_copy.h"

#include "base/checked.h"
#include "program/builtin.h"
#include "transfer/rectangle.h"

extern const fy_embedded fy_strided_cl;

static ferry_status copy_bytes(ferry_queue *queue, const fy_operand *to, const fy_operand *from) {
    return FY_SUBMIT(queue->timeline, EnqueueCopyBuffer, fy_buffer_of(from), fy_buffer_of(to),
                     (size_t)(from->array.offset + from->extent.low),
                     (size_t)(to->array.offset + to->extent.low),
                     (size_t)(from->extent.high - from->extent.low), 0, NULL, NULL);
}

static const char *unit_define(int64_t unit) {
    switch (unit) {
    case 1: return "#define UNIT uchar";
    case 2: return "#define UNIT ushort";
    case 4: return "#define UNIT uint";
    case 8: return "#define UNIT uint2";
    default: return "#define UNIT uint4";
    }
}

static ferry_status copy_by_kernel(ferry_queue *queue, const fy_operand *to, const fy_operand *from,
                                   const fy_layout *layout) {
    int64_t to_start = to->array.offset + layout->start[FY_TO];
    int64_t from_start = from->array.offset + layout->start[FY_FROM];

    /* The lowest bit that is set in any of them. */
    int64_t unit = 16 | to_start | from_start | layout->run | to->block->storage.skew |
                   from->block->storage.skew;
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
    return fy_builtin_submit(queue, &fy_strided_cl, unit_define(unit), layout->bytes / unit,
                             settings);
}

/* Rows that start `at` bytes from both first elements. NVIDIA wants a rectangle's last row to have
 * its whole pitch inside the buffer, so that row goes alone. */
static ferry_status copy_rectangle(ferry_queue *queue, const fy_operand *to, const fy_operand *from,
                                   int64_t at, int64_t width, int64_t rows, int64_t pitch) {
    size_t region[] = {(size_t)width, (size_t)rows - 1, 1};
    int64_t last = at + (rows - 1) * pitch;
    ferry_status status = FERRY_OK;
    size_t from_origin[3];
    size_t to_origin[3];

    fy_set_origin(from_origin, fy_offset_in_parent(from) + at, pitch);
    fy_set_origin(to_origin, fy_offset_in_parent(to) + at, pitch);
    if (rows > 1)
        status = FY_SUBMIT(queue->timeline, EnqueueCopyBufferRect, fy_parent_of(from),
                           fy_parent_of(to), from_origin, to_origin, region, (size_t)pitch, 0,
                           (size_t)pitch, 0, 0, NULL, NULL);
    if (status) return status;
    return FY_SUBMIT(queue->timeline, EnqueueCopyBuffer, fy_buffer_of(from), fy_buffer_of(to),
                     (size_t)(from->array.offset + last), (size_t)(to->array.offset + last),
                     region[0], 0, NULL, NULL);
}

/* Where the pitch is too short to reach that far, a few rectangles take turns at the rows. A pitch
 * that is too long for drivers leaves few rows, which go one by one. */
static ferry_status copy_rows(ferry_queue *queue, const fy_operand *to, const fy_operand *from,
                              int64_t at, int64_t width, int64_t rows, int64_t pitch) {
    int64_t turns = (fy_offset_in_parent(to) + to->extent.high) / pitch / FY_MOST_ORIGIN_ROWS + 1;
    ferry_status status = FERRY_OK;

    if (pitch > INT32_MAX) turns = rows;
    for (int64_t turn = 0; turn < fy_min(turns, rows) && !status; turn++)
        status = copy_rectangle(queue, to, from, at + turn * pitch, width,
                                fy_divide_up(rows - turn, turns), pitch * turns);
    return status;
}

/* Copies an array's elements from its twin, and leaves its gaps alone: a rectangle along the
 * longest axis for each position of the others. */
static ferry_status copy_rectangles(ferry_queue *queue, const fy_operand *to,
                                    const fy_operand *twin) {
    fy_layout layout = fy_layout_of(&to->array, &twin->array, FY_TO);
    const int64_t *strides = layout.strides[FY_TO];
    if (layout.ndim == 0) return copy_bytes(queue, to, twin);

    int along = 0;
    for (int i = 1; i < layout.ndim; i++) {
        if (layout.shape[i] > layout.shape[along]) along = i;
    }

    ferry_status status = FERRY_OK;
    for (int64_t n = 0; n < layout.bytes / layout.run / layout.shape[along] && !status; n++) {
        int64_t at = layout.start[FY_TO];
        for (int64_t i = 0, rest = n; i < layout.ndim; i++) {
            if (i == along) continue;
            at += rest % layout.shape[i] * strides[i];
            rest /= layout.shape[i];
        }
        status = copy_rows(queue, to, twin, at, layout.run, layout.shape[along], strides[along]);
    }
    return status;
}

ferry_status fy_device_copy(ferry_queue *queue, const fy_operand *to, const fy_operand *from) {
    fy_layout layout = fy_layout_of(&to->array, &from->array, FY_TO);
    if (layout.ndim == 0) return copy_bytes(queue, to, from);

    /* A kernel may not touch a buffer against its access flag, so it gets a twin of that array. */
    fy_operand to_twin = {0};
    fy_operand from_twin = {0};
    ferry_status status =
        fy_buffer_has_flag(to, CL_MEM_READ_ONLY) ? fy_operand_twin(queue, to, &to_twin) : FERRY_OK;
    if (!status && fy_buffer_has_flag(from, CL_MEM_WRITE_ONLY))
        status = fy_operand_twin(queue, from, &from_twin);
    if (!status && from_twin.block) status = copy_bytes(queue, &from_twin, from);
    if (!status)
        status = copy_by_kernel(queue, to_twin.block ? &to_twin : to,
                                from_twin.block ? &from_twin : from, &layout);
    if (!status && to_twin.block) status = copy_rectangles(queue, to, &to_twin);
    fy_operand_close(queue, &to_twin);
    fy_operand_close(queue, &from_twin);
    return status;
}
