/* The process's list of devices. */
#include "device/discover.h"

#include "base/checked.h"
#include "base/settings.h"
#include "base/thread.h"
#include "base/trace.h"
#include "device/device.h"
#include "driver/log.h"

#include <stdlib.h>
#include <string.h>

static fy_mutex lock = FY_MUTEX_INIT;
static fy_device found[FY_MOST_DEVICES];
static size_t found_count;

static cl_int query(const void *subject, cl_uint what, size_t size, void *value, size_t *size_out) {
    return fy_cl.GetPlatformInfo(((const fy_platform *)subject)->id, what, size, value, size_out);
}

/* A platform that fails costs a note, and the search goes on. */
static void add_devices(fy_platform platform, fy_text *notes) {
    cl_device_id ids[FY_MOST_DEVICES];
    cl_uint count = 0;
    char *name = NULL;
    char *version = NULL;
    size_t found_before = found_count;

    cl_int error = fy_query_string(query, &platform, CL_PLATFORM_NAME, &name);
    if (!error) error = fy_query_string(query, &platform, CL_PLATFORM_VERSION, &version);
    /* A broken driver may give this error too, but then does not answer at all. */
    notes->failed |= error == CL_OUT_OF_HOST_MEMORY &&
                     !query(&platform, CL_PLATFORM_VERSION, 0, NULL, &(size_t){0});
    if (!error)
        error = fy_cl.GetDeviceIDs(platform.id, CL_DEVICE_TYPE_ALL, FY_MOST_DEVICES, ids, &count);
    if (error || !count) {
        fy_text_print(notes, "  %s: lists no device: %s\n", name ? name : "a platform",
                      fy_error_name(error ? error : CL_DEVICE_NOT_FOUND).text);
        count = 0;
    }

    for (cl_uint i = 0; i < count && i < FY_MOST_DEVICES && found_count < FY_MOST_DEVICES; i++) {
        fy_device device = {
            .about = {.index = found_count, .platform = name},
            .id = ids[i],
            .platform = platform,
            .platform_version = version,
        };
        if (fy_device_describe(&device, notes)) found[found_count++] = device;
    }
    if (found_count > found_before) return;
    free(name);
    free(version);
}

/* The devices of a platform are listed together, and share its strings. */
static void forget_devices(void) {
    for (size_t i = 0; i < found_count; i++) {
        const ferry_device *about = &found[i].about;
        bool shares = i + 1 < found_count && found[i + 1].about.platform == about->platform;
        const char *strings[] = {about->name,
                                 about->vendor,
                                 about->driver_version,
                                 about->opencl_version,
                                 about->extensions,
                                 about->pci_address,
                                 shares ? NULL : about->platform,
                                 shares ? NULL : found[i].platform_version};

        for (size_t j = 0; j < FY_LENGTH(strings); j++) {
            void *owned = NULL;
            memcpy(&owned, &strings[j], sizeof owned);
            free(owned);
        }
    }
    found_count = 0;
}

/* The list is for good. One that lacked a device for want of memory would shift the indexes, and
 * might leave the work to a CPU, so it is dropped, and `notes` is marked as failed. */
static void search(const char *only, fy_text *notes) {
    fy_platform platforms[FY_MOST_PLATFORMS];

    size_t count = fy_driver_load(only, platforms, notes);
    for (size_t i = 0; i < count; i++)
        add_devices(platforms[i], notes);
    if (notes->failed) forget_devices();
}

static ferry_status discover(void) {
    fy_text notes = {0};

    ferry_status status = fy_trace_configure();
    if (!status) status = fy_log_configure();
    if (status) return status;

    const char *only = fy_environment("FERRY_OPENCL_LIBRARY");
    search(only, &notes);
    if (notes.failed) status = fy_no_host_memory();
    else if (!found_count)
        status = fy_fail(FERRY_ERROR_NO_DEVICE,
                         "no OpenCL device was found. Ferry looked at%s:\n%s"
                         "Install your GPU's OpenCL driver or, to run on the CPU, PoCL (Debian and "
                         "Ubuntu: apt install ocl-icd-libopencl1 pocl-opencl-icd). PoCL shows no "
                         "device when it cannot create its cache folder; POCL_CACHE_DIR sets that.",
                         only ? " FERRY_OPENCL_LIBRARY alone" : "", fy_text_string(&notes));
    fy_text_free(&notes);
    return status;
}

size_t fy_devices_search(const char *only, fy_text *notes) {
    fy_lock(&lock);
    if (!found_count) search(only, notes);
    size_t count = found_count;
    fy_unlock(&lock);
    return count;
}

ferry_status fy_devices(fy_device **devices, size_t *count) {
    ferry_status status = fy_check_process();
    if (status) return status;

    fy_lock(&lock);
    if (!found_count) status = discover();
    *devices = found;
    *count = found_count;
    fy_unlock(&lock);
    return status;
}

ferry_status ferry_device_count(size_t *count) {
    FY_TRACE_CALL();
    fy_device *devices = NULL;

    if (count) *count = 0;
    ferry_status status = fy_require(count);
    if (!status) status = fy_devices(&devices, count);
    return fy_within(status, __func__);
}
