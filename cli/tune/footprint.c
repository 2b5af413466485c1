/* For the length of a run, two entries of the driver's table are wrapped. */
#include "tune/footprint.h"

static fy_table driver;
static uint64_t hash;

static void note(const void *bytes, size_t size) {
    for (size_t i = 0; bytes && i < size; i++)
        hash = scramble(hash ^ ((const uint8_t *)bytes)[i]);
    hash = scramble(hash ^ size);
}

static cl_int CL_API_CALL set_argument(cl_kernel kernel, cl_uint index, size_t size,
                                       const void *value) {
    note(&index, sizeof index);
    note(value, size);
    return driver.SetKernelArg(kernel, index, size, value);
}

static cl_int CL_API_CALL launch(cl_command_queue queue, cl_kernel kernel, cl_uint ndim,
                                 const size_t *offset, const size_t *global, const size_t *local,
                                 cl_uint wait_count, const cl_event *waits, cl_event *event) {
    note(&kernel, sizeof(cl_kernel));
    note(offset, ndim * sizeof *offset);
    note(global, ndim * sizeof *global);
    note(local, ndim * sizeof *local);
    return driver.EnqueueNDRangeKernel(queue, kernel, ndim, offset, global, local, wait_count,
                                       waits, event);
}

ferry_status footprint_take(const trial *ready, uint64_t *footprint) {
    double seconds = 0;

    driver = fy_cl;
    hash = 0;
    fy_cl.SetKernelArg = set_argument;
    fy_cl.EnqueueNDRangeKernel = launch;
    ferry_status status = trial_run(ready, &seconds);
    fy_cl.SetKernelArg = driver.SetKernelArg;
    fy_cl.EnqueueNDRangeKernel = driver.EnqueueNDRangeKernel;
    *footprint = hash;
    return status;
}
