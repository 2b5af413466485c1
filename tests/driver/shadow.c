/* Oclgrind's record of which bytes of a buffer are set is unsound: it misses host memory,
 * rectangles and images, a partial write makes it forget the rest, and a new buffer inherits an old
 * one's. So these calls map the whole buffer for writing, which marks it as set. That leaves
 * Oclgrind to find the unset values of local and private memory. */
#include "state.h"

#include <stdlib.h>
#include <string.h>

static fy_table inner;

static bool is_wanted(void) {
    return !strcmp(disguise_setting("shadow").text, "mend");
}

static cl_int then_vouch(cl_int error, cl_command_queue queue, cl_mem buffer) {
    cl_mem_object_type type = 0;
    size_t size = 0;

    if (error || !is_wanted()) return error;
    inner.GetMemObjectInfo(buffer, CL_MEM_TYPE, sizeof type, &type, NULL);
    inner.GetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
    if (type != CL_MEM_OBJECT_BUFFER) return CL_SUCCESS;

    void *bytes = inner.EnqueueMapBuffer(queue, buffer, CL_FALSE, CL_MAP_WRITE, 0, size, 0, NULL,
                                         NULL, &error);
    if (!error) error = inner.EnqueueUnmapMemObject(queue, buffer, bytes, 0, NULL, NULL);

    /* Nothing else may ever run this queue again, while another goes on to use the buffer. */
    return error ? error : inner.Finish(queue);
}

/* After every kernel, Oclgrind's race detector clears a record for each byte of each buffer. Ferry
 * only ever maps its large staging buffers, so plain memory stands in for theirs. */
static struct stand_in {
    cl_mem buffer;
    void *memory;
} stand_ins[64];

static struct stand_in *stand_in_for(cl_mem buffer) {
    for (size_t i = 0; i < sizeof stand_ins / sizeof *stand_ins && is_wanted(); i++) {
        if (stand_ins[i].buffer == buffer) return &stand_ins[i];
    }
    return NULL;
}

static void *map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                        size_t offset, size_t size, FY_EVENT_PARAMETERS, cl_int *error) {
    if (!stand_in_for(buffer))
        return inner.EnqueueMapBuffer(queue, buffer, blocking, flags, offset, size,
                                      FY_EVENT_ARGUMENTS, error);
    *error = CL_SUCCESS;
    return stand_in_for(buffer)->memory;
}

static cl_int release(cl_mem buffer) {
    struct stand_in *found = stand_in_for(buffer);

    if (found) {
        free(found->memory);
        *found = (struct stand_in){0};
    }
    return inner.ReleaseMemObject(buffer);
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *error) {
    struct stand_in *spare =
        flags == CL_MEM_ALLOC_HOST_PTR && size >= 1 << 20 ? stand_in_for(NULL) : NULL;
    cl_mem buffer = inner.CreateBuffer(context, flags, spare ? 1 : size, host, error);
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    cl_uint count = 0;

    if (!buffer || !is_wanted()) return buffer;
    if (spare) *spare = (struct stand_in){buffer, aligned_alloc(4096, (size + 4095) / 4096 * 4096)};
    inner.GetPlatformIDs(1, &platform, &count);
    inner.GetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, &count);
    cl_command_queue queue = inner.CreateCommandQueue(context, device, 0, error);
    if (then_vouch(*error, queue, buffer) || inner.Finish(queue)) abort();
    inner.ReleaseCommandQueue(queue);
    return buffer;
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, const void *host, FY_EVENT_PARAMETERS) {
    cl_int error =
        inner.EnqueueWriteBuffer(queue, buffer, blocking, offset, size, host, FY_EVENT_ARGUMENTS);
    return then_vouch(error, queue, buffer);
}

static cl_int write_rectangle(FY_RECT_PARAMETERS, const void *host, FY_EVENT_PARAMETERS) {
    cl_int error = inner.EnqueueWriteBufferRect(FY_RECT_ARGUMENTS, host, FY_EVENT_ARGUMENTS);
    return then_vouch(error, queue, buffer);
}

static cl_int copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                          size_t to_offset, size_t size, FY_EVENT_PARAMETERS) {
    cl_int error =
        inner.EnqueueCopyBuffer(queue, from, to, from_offset, to_offset, size, FY_EVENT_ARGUMENTS);
    return then_vouch(error, queue, to);
}

static cl_int copy_rectangle(cl_command_queue queue, cl_mem from, cl_mem to,
                             const size_t *from_origin, const size_t *to_origin,
                             const size_t *region, size_t from_row, size_t from_slice,
                             size_t to_row, size_t to_slice, FY_EVENT_PARAMETERS) {
    cl_int error =
        inner.EnqueueCopyBufferRect(queue, from, to, from_origin, to_origin, region, from_row,
                                    from_slice, to_row, to_slice, FY_EVENT_ARGUMENTS);
    return then_vouch(error, queue, to);
}

static cl_int copy_from_image(cl_command_queue queue, cl_mem image, cl_mem buffer,
                              const size_t *origin, const size_t *region, size_t offset,
                              FY_EVENT_PARAMETERS) {
    cl_int error = inner.EnqueueCopyImageToBuffer(queue, image, buffer, origin, region, offset,
                                                  FY_EVENT_ARGUMENTS);
    return then_vouch(error, queue, buffer);
}

static cl_int fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                          size_t pattern_size, size_t offset, size_t size, FY_EVENT_PARAMETERS) {
    cl_int error = inner.EnqueueFillBuffer(queue, buffer, pattern, pattern_size, offset, size,
                                           FY_EVENT_ARGUMENTS);
    return then_vouch(error, queue, buffer);
}

static cl_int unmap(cl_command_queue queue, cl_mem memory, void *bytes, FY_EVENT_PARAMETERS) {
    if (stand_in_for(memory)) return CL_SUCCESS;
    cl_int error = inner.EnqueueUnmapMemObject(queue, memory, bytes, FY_EVENT_ARGUMENTS);
    return then_vouch(error, queue, memory);
}

void shadow_start(fy_table *table) {
    inner = *table;
    table->CreateBuffer = create_buffer;
    table->EnqueueWriteBuffer = write_buffer;
    table->EnqueueWriteBufferRect = write_rectangle;
    table->EnqueueCopyBuffer = copy_buffer;
    table->EnqueueCopyBufferRect = copy_rectangle;
    table->EnqueueCopyImageToBuffer = copy_from_image;
    table->EnqueueFillBuffer = fill_buffer;
    table->EnqueueMapBuffer = map_buffer;
    table->ReleaseMemObject = release;
    table->EnqueueUnmapMemObject = unmap;
}
