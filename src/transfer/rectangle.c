#include "transfer/rectangle.h"

/* The bus takes 2 ns for a row, however short. Past these, packing first is faster. */
enum { NARROWEST_ROW = 64, MOST_NARROW_ROWS = 16384 };

bool fy_layout_is_rectangle(const fy_layout *layout, fy_side side) {
    const int64_t *strides = layout->strides[side];

    if (layout->ndim == 0) return true;
    if (layout->ndim > 2 || strides[0] < layout->run || strides[layout->ndim - 1] > INT32_MAX)
        return false;
    if (layout->ndim == 2 &&
        (strides[1] % strides[0] || strides[1] / strides[0] < layout->shape[0]))
        return false;
    return layout->run >= NARROWEST_ROW || layout->bytes / layout->run <= MOST_NARROW_ROWS;
}

static ferry_status enqueue(fy_commands *commands, const fy_rectangle *part) {
    cl_command_queue queue = commands->timeline->handle;
    cl_mem buffer = commands->buffer;
    cl_bool blocking = commands->blocking;
    cl_event after = commands->after;
    cl_uint wait_count = after != NULL;
    const cl_event *waits = after ? &after : NULL;
    int64_t rows = part->counts[0] * part->counts[1];

    commands->after = NULL;
    commands->left -= part->width * rows;
    cl_event *event = commands->left ? NULL : commands->done;

    size_t offset = (size_t)part->offset;
    size_t region[] = {(size_t)part->width, (size_t)part->counts[0], (size_t)part->counts[1]};
    if (rows == 1 && commands->upload)
        return FY_CALL(EnqueueWriteBuffer, queue, buffer, blocking, offset, region[0], part->host,
                       wait_count, waits, event);
    if (rows == 1)
        return FY_CALL(EnqueueReadBuffer, queue, buffer, blocking, offset, region[0], part->host,
                       wait_count, waits, event);

    static const size_t corner[3] = {0};
    size_t origin[3];
    size_t row = (size_t)part->pitches[0];
    size_t host_row = (size_t)part->host_pitches[0];
    size_t slice = region[2] > 1 ? (size_t)part->pitches[1] : 0;
    size_t host_slice = region[2] > 1 ? (size_t)part->host_pitches[1] : 0;

    fy_set_origin(origin, part->offset, part->pitches[0]);
    if (commands->upload)
        return FY_CALL(EnqueueWriteBufferRect, queue, buffer, blocking, origin, corner, region, row,
                       slice, host_row, host_slice, part->host, wait_count, waits, event);
    return FY_CALL(EnqueueReadBufferRect, queue, buffer, blocking, origin, corner, region, row,
                   slice, host_row, host_slice, part->host, wait_count, waits, event);
}

/* NVIDIA wants the whole pitch of the last slice and row inside the buffer. Where it is not, that
 * slice or row goes alone. */
ferry_status fy_rectangle_enqueue(fy_commands *commands, fy_rectangle rectangle) {
    for (int axis = 1; axis >= 0; axis--) {
        int64_t count = rectangle.counts[axis];
        if (count == 1) continue;
        if (rectangle.offset + count * rectangle.pitches[axis] <= commands->buffer_size) break;

        rectangle.counts[axis] = count - 1;
        ferry_status status = enqueue(commands, &rectangle);
        if (status) return status;
        rectangle.counts[axis] = 1;
        rectangle.offset += (count - 1) * rectangle.pitches[axis];
        rectangle.host += (count - 1) * rectangle.host_pitches[axis];
    }
    return enqueue(commands, &rectangle);
}
