/* The part of the test driver that makes a device less able than it is. */
#include "state.h"

#include <stdlib.h>
#include <string.h>

static fy_table inner;

static size_t group_limit(void) {
    size_t limit = strtoul(disguise_setting("group_limit").text, NULL, 10);
    return limit ? limit : SIZE_MAX;
}

static bool hides_f64(void) {
    return !strcmp(disguise_setting("f64").text, "none");
}

static void cap(size_t *sizes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (sizes[i] > group_limit()) sizes[i] = group_limit();
    }
}

static cl_int get_device_info(cl_device_id id, FY_INFO_PARAMETERS) {
    static const char f64[] = "cl_khr_fp64";
    cl_int error = inner.GetDeviceInfo(id, FY_INFO_ARGUMENTS);

    if (error || !value) return error;
    if (what == CL_DEVICE_MAX_WORK_GROUP_SIZE) cap(value, 1);
    if (what == CL_DEVICE_MAX_WORK_ITEM_SIZES) cap(value, 3);
    if (what == CL_DEVICE_EXTENSIONS && hides_f64()) {
        for (char *found = strstr(value, f64); found; found = strstr(found, f64))
            memset(found, ' ', sizeof f64 - 1);
    }
    return error;
}

static cl_int get_group_info(cl_kernel kernel, cl_device_id id, FY_INFO_PARAMETERS) {
    cl_int error = inner.GetKernelWorkGroupInfo(kernel, id, FY_INFO_ARGUMENTS);

    if (!error && value && what == CL_KERNEL_WORK_GROUP_SIZE) cap(value, 1);
    return error;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dims, const size_t *offset,
                     const size_t *global, const size_t *local, FY_EVENT_PARAMETERS) {
    size_t group = 1;

    for (cl_uint i = 0; local && i < dims; i++)
        group *= local[i];
    if (group > group_limit()) return CL_INVALID_WORK_GROUP_SIZE;
    return inner.EnqueueNDRangeKernel(queue, kernel, dims, offset, global, local,
                                      FY_EVENT_ARGUMENTS);
}

void limits_start(fy_table *table) {
    inner = *table;
    table->GetDeviceInfo = get_device_info;
    table->GetKernelWorkGroupInfo = get_group_info;
    table->EnqueueNDRangeKernel = launch;
}
