/* The only file that includes VkFFT. Macros cut it off from OpenCL, the heap, standard output and
 * the process's locale. Its programs and buffers are records in an arena, as is all that it
 * allocates, so nothing leaks when it fails halfway. */
#include "ops/fft/vkfft.h"

#include "base/arena.h"
#include "base/locale.h"
#include "driver/driver.h"

#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <memory.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* VkFFT takes smaller radices for a small batch, and guards against a ragged one. */
enum { BATCH = 1 << 16, LARGEST_RADIX = 32 };

typedef struct record {
    size_t size;
    char bytes[];
} record;

static _Thread_local struct {
    const fy_vkfft_request *request;
    fy_arena arena;
    bool is_short;
} current;

static void *allocate(size_t count, size_t size) {
    void *memory = fy_arena_allocate(&current.arena, count, size);
    current.is_short |= !memory;
    return memory;
}

static void *keep(const void *bytes, size_t size, cl_int *error) {
    record *kept = bytes ? allocate(1, sizeof *kept + size) : NULL;

    *error = kept ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    if (!kept) return NULL;
    kept->size = size;
    memcpy(kept->bytes, bytes, size);
    return kept;
}

/* The device has no vendor, so that VkFFT writes the same code for the same request everywhere. */
static cl_int describe(cl_device_info what, void *answer) {
    size_t items = (size_t)current.request->most_items;

    switch (what) {
    case CL_DEVICE_VENDOR_ID: *(cl_uint *)answer = 0; break;
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: *(size_t *)answer = items; break;
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: *(cl_uint *)answer = 3; break;
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        memcpy(answer, (size_t[]){items, items, items}, 3 * sizeof items);
        break;
    case CL_DEVICE_LOCAL_MEM_SIZE:
        *(cl_ulong *)answer = (cl_ulong)current.request->local_bytes;
        break;
    default: return CL_INVALID_VALUE;
    }
    return CL_SUCCESS;
}

#define GRANTED(...) CL_SUCCESS
#define REFUSED(...) CL_INVALID_OPERATION
#define DESCRIBED(device, what, size, answer, written) describe(what, answer)
#define KEPT_BUFFER(context, flags, size, bytes, error) keep(bytes, size, error)
#define KEPT_SOURCE(context, count, texts, sizes, error) keep(*(texts), *(sizes), error)
#define SAME_PROGRAM(program, name, error) (*(error) = CL_SUCCESS, (cl_kernel)(program))
#define NO_BINARY(context, count, devices, sizes, binaries, states, error) keep(NULL, 0, error)
#define NO_QUEUE(context, device, properties, error) keep(NULL, 0, error)

#define clGetDeviceInfo DESCRIBED
#define clCreateBuffer KEPT_BUFFER
#define clCreateProgramWithSource KEPT_SOURCE
#define clCreateKernel SAME_PROGRAM
#define clBuildProgram GRANTED
#define clReleaseKernel GRANTED
#define clReleaseMemObject GRANTED
#define clReleaseProgram GRANTED
#define clCreateProgramWithBinary NO_BINARY
#define clCreateCommandQueue NO_QUEUE
#define clEnqueueNDRangeKernel REFUSED
#define clEnqueueWriteBuffer REFUSED
#define clFinish REFUSED
#define clGetProgramBuildInfo REFUSED
#define clGetProgramInfo REFUSED
#define clReleaseCommandQueue REFUSED
#define clSetKernelArg REFUSED

#undef printf
#define printf(...) ((void)0)
#define setlocale(category, name) NULL
#define malloc(size) allocate(1, size)
#define calloc(count, size) allocate(count, size)
#define free(memory) ((void)0)

#define VKFFT_BACKEND 3
#include <vkFFT.h>

int64_t fy_vkfft_items(int64_t length) {
    uint64_t powers[LARGEST_RADIX + 1] = {0};
    uint64_t points_by_radix[LARGEST_RADIX + 1];
    uint64_t most_points = 0;
    uint64_t least_points = UINT64_MAX;
    uint64_t is_good = 0;

    for (int64_t rest = length, prime = 2; rest > 1 && prime <= LARGEST_RADIX; prime++) {
        for (; rest % prime == 0; rest /= prime)
            powers[prime]++;
    }
    VkFFTGetRegistersPerThread((uint64_t)length, 0, BATCH, powers, points_by_radix, &most_points,
                               &least_points, &is_good);
    return (uint64_t)length > least_points ? length / (int64_t)least_points : 1;
}

static VkFFTResult plan(const fy_vkfft_request *request, VkFFTApplication *application) {
    static cl_device_id device;
    static cl_context context;
    static cl_mem buffer;
    static uint64_t buffer_size = 1; /* keeps indexes at 32 bits */
    uint64_t columns = (uint64_t)request->columns;
    uint64_t length = (uint64_t)request->length;

    return initializeVkFFT(application,
                           (VkFFTConfiguration){
                               .FFTdim = columns ? 2 : 1,
                               .size = {columns ? columns : length, columns ? length : 1, 1},
                               .omitDimension = {columns != 0},
                               .bufferStride = {columns ? columns : FY_VKFFT_PITCH},
                               .numberBatches = BATCH,
                               .coalescedMemory = columns * (request->is_double ? 16 : 8),
                               .aimThreads = (uint64_t)request->aimed_items,
                               .doublePrecision = (uint64_t)request->is_double,
                               .useLUT = (uint64_t)request->has_table,
                               .makeForwardPlanOnly = 1,
                               .device = &device,
                               .context = &context,
                               .buffer = &buffer,
                               .bufferSize = &buffer_size,
                           });
}

static ferry_status write_kernel(const fy_vkfft_request *request, fy_vkfft_kernel *kernel) {
    VkFFTApplication *application = allocate(1, sizeof *application);
    int dimension = request->columns != 0;

    VkFFTResult result = application ? plan(request, application) : VKFFT_ERROR_MALLOC_FAILED;
    if (current.is_short) return fy_no_host_memory();
    if (result || application->localFFTPlan->numAxisUploads[dimension] != 1)
        return fy_fail(FERRY_ERROR_UNSUPPORTED,
                       "VkFFT has no kernel for %d points in %d work-items and %s of local memory "
                       "(its code is %d)",
                       request->length, request->most_items,
                       fy_bytes((uint64_t)request->local_bytes).text, (int)result);

    const VkFFTAxis *axis = application->localFFTPlan->axes[dimension];
    const record *source = (const record *)axis->program;
    const record *table = (const record *)axis->bufferLUT;

    kernel->items[0] = (int64_t)axis->specializationConstants.localSize[0];
    kernel->items[1] = (int64_t)axis->specializationConstants.localSize[1];
    kernel->lines = (int64_t)axis->axisBlock[dimension ? 0 : 1];
    fy_text_append(&kernel->source, source->bytes, source->size);
    if (table) fy_text_append(&kernel->table, table->bytes, table->size);
    return kernel->source.failed || kernel->table.failed ? fy_no_host_memory() : FERRY_OK;
}

/* Constants are written with sprintf, so this thread alone is in the C locale meanwhile. */
ferry_status fy_vkfft_write(const fy_vkfft_request *request, fy_vkfft_kernel *kernel) {
    *kernel = (fy_vkfft_kernel){0};
    fy_locale before;
    ferry_status status = fy_locale_enter_plain(&before);
    if (status) return status;

    current.request = request;
    current.is_short = false;
    status = write_kernel(request, kernel);
    fy_arena_free(&current.arena);
    fy_locale_leave(before);
    return status;
}
