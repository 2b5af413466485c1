/* Wrappers that show the watch each command that moves data or runs a kernel, and each build. */
#include "device/watch.h"

static fy_table inner;

static uint64_t volume(const size_t *region) {
    return (uint64_t)region[0] * region[1] * region[2];
}

static uint64_t image_bytes(cl_mem image, const size_t *region) {
    size_t element = 0;

    inner.GetImageInfo(image, CL_IMAGE_ELEMENT_SIZE, sizeof element, &element, NULL);
    return volume(region) * element;
}

/* X(function, name in the trace, bytes, parameters between the queue and the events, arguments) */
/* clang-format off */
#define WATCHED(X) \
    X(EnqueueReadBuffer, "read", size, \
      (cl_mem buffer, cl_bool blocking, size_t offset, size_t size, void *host), \
      (buffer, blocking, offset, size, host)) \
    X(EnqueueWriteBuffer, "write", size, \
      (cl_mem buffer, cl_bool blocking, size_t offset, size_t size, const void *host), \
      (buffer, blocking, offset, size, host)) \
    X(EnqueueReadBufferRect, "read", volume(region), (RECT_PARAMETERS, void *host), \
      (RECT_ARGUMENTS, host)) \
    X(EnqueueWriteBufferRect, "write", volume(region), (RECT_PARAMETERS, const void *host), \
      (RECT_ARGUMENTS, host)) \
    X(EnqueueReadImage, "read", image_bytes(image, region), (IMAGE_PARAMETERS, void *host), \
      (IMAGE_ARGUMENTS, host)) \
    X(EnqueueWriteImage, "write", image_bytes(image, region), \
      (IMAGE_PARAMETERS, const void *host), (IMAGE_ARGUMENTS, host)) \
    X(EnqueueCopyImage, "copy", image_bytes(from, region), (COPY_PARAMETERS), (COPY_ARGUMENTS)) \
    X(EnqueueCopyImageToBuffer, "copy", image_bytes(image, region), \
      (cl_mem image, cl_mem buffer, const size_t *origin, const size_t *region, size_t offset), \
      (image, buffer, origin, region, offset)) \
    X(EnqueueCopyBufferToImage, "copy", image_bytes(image, region), \
      (cl_mem buffer, cl_mem image, size_t offset, const size_t *origin, const size_t *region), \
      (buffer, image, offset, origin, region)) \
    X(EnqueueCopyBuffer, "copy", size, \
      (cl_mem from, cl_mem to, size_t from_offset, size_t to_offset, size_t size), \
      (from, to, from_offset, to_offset, size)) \
    X(EnqueueCopyBufferRect, "copy", volume(region), \
      (COPY_PARAMETERS, size_t from_row, size_t from_slice, size_t to_row, size_t to_slice), \
      (COPY_ARGUMENTS, from_row, from_slice, to_row, to_slice)) \
    X(EnqueueFillBuffer, "fill", size, \
      (cl_mem buffer, const void *pattern, size_t pattern_size, size_t offset, size_t size), \
      (buffer, pattern, pattern_size, offset, size)) \
    X(EnqueueNDRangeKernel, "kernel", 0, \
      (cl_kernel kernel, cl_uint ndim, const size_t *offset, const size_t *global, \
       const size_t *local), \
      (kernel, ndim, offset, global, local))

#define RECT_PARAMETERS cl_mem buffer, cl_bool blocking, const size_t *origin, \
    const size_t *host_origin, const size_t *region, size_t row, size_t slice, size_t host_row, \
    size_t host_slice
#define RECT_ARGUMENTS buffer, blocking, origin, host_origin, region, row, slice, host_row, host_slice
#define IMAGE_PARAMETERS cl_mem image, cl_bool blocking, const size_t *origin, \
    const size_t *region, size_t row, size_t slice
#define IMAGE_ARGUMENTS image, blocking, origin, region, row, slice
#define COPY_PARAMETERS cl_mem from, cl_mem to, const size_t *from_origin, \
    const size_t *to_origin, const size_t *region
#define COPY_ARGUMENTS from, to, from_origin, to_origin, region
/* clang-format on */

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of declarations */
#define WRAPPER(function, title, moved, parameters, arguments)                                     \
    static cl_int CL_API_CALL watch_##function(cl_command_queue queue, FY_SPREAD parameters,       \
                                               FY_EVENT_PARAMETERS) {                              \
        fy_sighting seen = {.queue = queue, .what = title, .bytes = moved, .wanted = event};       \
        event = fy_sighting_begin(&seen);                                                          \
        return fy_sighting_end(&seen,                                                              \
                               inner.function(queue, FY_SPREAD arguments, FY_EVENT_ARGUMENTS));    \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

WATCHED(WRAPPER)

static cl_int CL_API_CALL watch_build(cl_program program, cl_uint count,
                                      const cl_device_id *devices, const char *flags,
                                      fy_build_callback notify, void *state) {
    FY_TRACE_AS("build");
    return inner.BuildProgram(program, count, devices, flags, notify, state);
}

#define INSTALL(function, title, moved, parameters, arguments) fy_cl.function = watch_##function;

/* Only code that has a queue calls these entries, and there is none yet. */
void fy_watch_table(void) {
    inner = fy_cl;
    WATCHED(INSTALL)
    fy_cl.BuildProgram = watch_build;
}
