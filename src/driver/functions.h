/* Every OpenCL function that Ferry calls, as X(name, parameters, arguments). Those that return a
 * cl_int come first. The others, X(result, name, parameters, arguments), report through `error`. */
#ifndef FY_DRIVER_FUNCTIONS_H
#define FY_DRIVER_FUNCTIONS_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>

typedef void(CL_CALLBACK *fy_context_callback)(const char *, const void *, size_t, void *);
typedef void(CL_CALLBACK *fy_build_callback)(cl_program, void *);

/* Takes the parentheses off a list. */
#define FY_SPREAD(...) __VA_ARGS__

/* clang-format off */
#define FY_INFO_PARAMETERS cl_uint what, size_t size, void *value, size_t *size_out
#define FY_INFO_ARGUMENTS what, size, value, size_out
#define FY_EVENT_PARAMETERS cl_uint wait_count, const cl_event *waits, cl_event *event
#define FY_EVENT_ARGUMENTS wait_count, waits, event
#define FY_RECT_PARAMETERS cl_command_queue queue, cl_mem buffer, cl_bool blocking, \
    const size_t *origin, const size_t *host_origin, const size_t *region, size_t row, \
    size_t slice, size_t host_row, size_t host_slice
#define FY_RECT_ARGUMENTS \
    queue, buffer, blocking, origin, host_origin, region, row, slice, host_row, host_slice

#define FY_STATUS_FUNCTIONS(X) \
    X(GetPlatformIDs, (cl_uint room, cl_platform_id *ids, cl_uint *count), (room, ids, count)) \
    X(GetPlatformInfo, (cl_platform_id id, FY_INFO_PARAMETERS), (id, FY_INFO_ARGUMENTS)) \
    X(GetDeviceIDs, (cl_platform_id platform, cl_device_type type, cl_uint room, \
                     cl_device_id *ids, cl_uint *count), (platform, type, room, ids, count)) \
    X(GetDeviceInfo, (cl_device_id id, FY_INFO_PARAMETERS), (id, FY_INFO_ARGUMENTS)) \
    X(GetContextInfo, (cl_context context, FY_INFO_PARAMETERS), (context, FY_INFO_ARGUMENTS)) \
    X(RetainContext, (cl_context context), (context)) \
    X(ReleaseContext, (cl_context context), (context)) \
    X(GetCommandQueueInfo, (cl_command_queue queue, FY_INFO_PARAMETERS), \
      (queue, FY_INFO_ARGUMENTS)) \
    X(RetainCommandQueue, (cl_command_queue queue), (queue)) \
    X(ReleaseCommandQueue, (cl_command_queue queue), (queue)) \
    X(Flush, (cl_command_queue queue), (queue)) \
    X(Finish, (cl_command_queue queue), (queue)) \
    X(GetMemObjectInfo, (cl_mem buffer, FY_INFO_PARAMETERS), (buffer, FY_INFO_ARGUMENTS)) \
    X(GetImageInfo, (cl_mem image, FY_INFO_PARAMETERS), (image, FY_INFO_ARGUMENTS)) \
    X(GetSupportedImageFormats, (cl_context context, cl_mem_flags flags, cl_mem_object_type type, \
                                 cl_uint room, cl_image_format *formats, cl_uint *count), \
      (context, flags, type, room, formats, count)) \
    X(RetainMemObject, (cl_mem buffer), (buffer)) \
    X(ReleaseMemObject, (cl_mem buffer), (buffer)) \
    X(ReleaseSampler, (cl_sampler sampler), (sampler)) \
    X(BuildProgram, (cl_program program, cl_uint count, const cl_device_id *devices, \
                     const char *flags, fy_build_callback notify, void *state), \
      (program, count, devices, flags, notify, state)) \
    X(GetProgramInfo, (cl_program program, FY_INFO_PARAMETERS), (program, FY_INFO_ARGUMENTS)) \
    X(GetProgramBuildInfo, (cl_program program, cl_device_id device, FY_INFO_PARAMETERS), \
      (program, device, FY_INFO_ARGUMENTS)) \
    X(ReleaseProgram, (cl_program program), (program)) \
    X(GetKernelInfo, (cl_kernel kernel, FY_INFO_PARAMETERS), (kernel, FY_INFO_ARGUMENTS)) \
    X(GetKernelArgInfo, (cl_kernel kernel, cl_uint index, FY_INFO_PARAMETERS), \
      (kernel, index, FY_INFO_ARGUMENTS)) \
    X(GetKernelWorkGroupInfo, (cl_kernel kernel, cl_device_id device, FY_INFO_PARAMETERS), \
      (kernel, device, FY_INFO_ARGUMENTS)) \
    X(SetKernelArg, (cl_kernel kernel, cl_uint index, size_t size, const void *value), \
      (kernel, index, size, value)) \
    X(ReleaseKernel, (cl_kernel kernel), (kernel)) \
    X(WaitForEvents, (cl_uint count, const cl_event *events), (count, events)) \
    X(GetEventInfo, (cl_event event, FY_INFO_PARAMETERS), (event, FY_INFO_ARGUMENTS)) \
    X(GetEventProfilingInfo, (cl_event event, FY_INFO_PARAMETERS), (event, FY_INFO_ARGUMENTS)) \
    X(SetUserEventStatus, (cl_event event, cl_int state), (event, state)) \
    X(RetainEvent, (cl_event event), (event)) \
    X(ReleaseEvent, (cl_event event), (event)) \
    X(EnqueueReadBuffer, (cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, \
                          size_t size, void *host, FY_EVENT_PARAMETERS), \
      (queue, buffer, blocking, offset, size, host, FY_EVENT_ARGUMENTS)) \
    X(EnqueueWriteBuffer, (cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, \
                           size_t size, const void *host, FY_EVENT_PARAMETERS), \
      (queue, buffer, blocking, offset, size, host, FY_EVENT_ARGUMENTS)) \
    X(EnqueueReadBufferRect, (FY_RECT_PARAMETERS, void *host, FY_EVENT_PARAMETERS), \
      (FY_RECT_ARGUMENTS, host, FY_EVENT_ARGUMENTS)) \
    X(EnqueueWriteBufferRect, (FY_RECT_PARAMETERS, const void *host, FY_EVENT_PARAMETERS), \
      (FY_RECT_ARGUMENTS, host, FY_EVENT_ARGUMENTS)) \
    X(EnqueueReadImage, (cl_command_queue queue, cl_mem image, cl_bool blocking, \
                         const size_t *origin, const size_t *region, size_t row, size_t slice, \
                         void *host, FY_EVENT_PARAMETERS), \
      (queue, image, blocking, origin, region, row, slice, host, FY_EVENT_ARGUMENTS)) \
    X(EnqueueWriteImage, (cl_command_queue queue, cl_mem image, cl_bool blocking, \
                          const size_t *origin, const size_t *region, size_t row, size_t slice, \
                          const void *host, FY_EVENT_PARAMETERS), \
      (queue, image, blocking, origin, region, row, slice, host, FY_EVENT_ARGUMENTS)) \
    X(EnqueueCopyImage, (cl_command_queue queue, cl_mem from, cl_mem to, \
                         const size_t *from_origin, const size_t *to_origin, const size_t *region, \
                         FY_EVENT_PARAMETERS), \
      (queue, from, to, from_origin, to_origin, region, FY_EVENT_ARGUMENTS)) \
    X(EnqueueCopyImageToBuffer, (cl_command_queue queue, cl_mem image, cl_mem buffer, \
                                 const size_t *origin, const size_t *region, size_t offset, \
                                 FY_EVENT_PARAMETERS), \
      (queue, image, buffer, origin, region, offset, FY_EVENT_ARGUMENTS)) \
    X(EnqueueCopyBufferToImage, (cl_command_queue queue, cl_mem buffer, cl_mem image, \
                                 size_t offset, const size_t *origin, const size_t *region, \
                                 FY_EVENT_PARAMETERS), \
      (queue, buffer, image, offset, origin, region, FY_EVENT_ARGUMENTS)) \
    X(EnqueueCopyBuffer, (cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, \
                          size_t to_offset, size_t size, FY_EVENT_PARAMETERS), \
      (queue, from, to, from_offset, to_offset, size, FY_EVENT_ARGUMENTS)) \
    X(EnqueueCopyBufferRect, (cl_command_queue queue, cl_mem from, cl_mem to, \
                              const size_t *from_origin, const size_t *to_origin, \
                              const size_t *region, size_t from_row, size_t from_slice, \
                              size_t to_row, size_t to_slice, FY_EVENT_PARAMETERS), \
      (queue, from, to, from_origin, to_origin, region, from_row, from_slice, to_row, to_slice, \
       FY_EVENT_ARGUMENTS)) \
    X(EnqueueFillBuffer, (cl_command_queue queue, cl_mem buffer, const void *pattern, \
                          size_t pattern_size, size_t offset, size_t size, FY_EVENT_PARAMETERS), \
      (queue, buffer, pattern, pattern_size, offset, size, FY_EVENT_ARGUMENTS)) \
    X(EnqueueUnmapMemObject, (cl_command_queue queue, cl_mem buffer, void *host, \
                              FY_EVENT_PARAMETERS), (queue, buffer, host, FY_EVENT_ARGUMENTS)) \
    X(EnqueueMigrateMemObjects, (cl_command_queue queue, cl_uint count, const cl_mem *buffers, \
                                 cl_mem_migration_flags flags, FY_EVENT_PARAMETERS), \
      (queue, count, buffers, flags, FY_EVENT_ARGUMENTS)) \
    X(EnqueueNDRangeKernel, (cl_command_queue queue, cl_kernel kernel, cl_uint ndim, \
                             const size_t *offset, const size_t *global, const size_t *local, \
                             FY_EVENT_PARAMETERS), \
      (queue, kernel, ndim, offset, global, local, FY_EVENT_ARGUMENTS)) \
    X(EnqueueMarkerWithWaitList, (cl_command_queue queue, FY_EVENT_PARAMETERS), \
      (queue, FY_EVENT_ARGUMENTS)) \
    X(EnqueueBarrierWithWaitList, (cl_command_queue queue, FY_EVENT_PARAMETERS), \
      (queue, FY_EVENT_ARGUMENTS))

#define FY_OBJECT_FUNCTIONS(X) \
    X(cl_context, CreateContext, (const cl_context_properties *properties, cl_uint count, \
                                  const cl_device_id *devices, fy_context_callback notify, \
                                  void *state, cl_int *error), \
      (properties, count, devices, notify, state, error)) \
    X(cl_command_queue, CreateCommandQueue, (cl_context context, cl_device_id device, \
                                             cl_command_queue_properties flags, cl_int *error), \
      (context, device, flags, error)) \
    X(cl_mem, CreateBuffer, (cl_context context, cl_mem_flags flags, size_t size, void *host, \
                             cl_int *error), (context, flags, size, host, error)) \
    X(cl_mem, CreateSubBuffer, (cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type, \
                                const void *region, cl_int *error), \
      (buffer, flags, type, region, error)) \
    X(cl_mem, CreateImage, (cl_context context, cl_mem_flags flags, const cl_image_format *format, \
                            const cl_image_desc *description, void *host, cl_int *error), \
      (context, flags, format, description, host, error)) \
    X(cl_sampler, CreateSampler, (cl_context context, cl_bool normalized, \
                                  cl_addressing_mode addressing, cl_filter_mode filter, \
                                  cl_int *error), (context, normalized, addressing, filter, error)) \
    X(cl_program, CreateProgramWithSource, (cl_context context, cl_uint count, const char **texts, \
                                            const size_t *sizes, cl_int *error), \
      (context, count, texts, sizes, error)) \
    X(cl_program, CreateProgramWithBinary, (cl_context context, cl_uint count, \
                                            const cl_device_id *devices, const size_t *sizes, \
                                            const unsigned char **binaries, cl_int *results, \
                                            cl_int *error), \
      (context, count, devices, sizes, binaries, results, error)) \
    X(cl_kernel, CreateKernel, (cl_program program, const char *name, cl_int *error), \
      (program, name, error)) \
    X(cl_event, CreateUserEvent, (cl_context context, cl_int *error), (context, error)) \
    X(void *, EnqueueMapBuffer, (cl_command_queue queue, cl_mem buffer, cl_bool blocking, \
                                 cl_map_flags flags, size_t offset, size_t size, \
                                 FY_EVENT_PARAMETERS, cl_int *error), \
      (queue, buffer, blocking, flags, offset, size, FY_EVENT_ARGUMENTS, error))
/* clang-format on */

#endif
