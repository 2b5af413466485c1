/* What Ferry knows about a device beyond its public description. */
#ifndef FY_DEVICE_DEVICE_H
#define FY_DEVICE_DEVICE_H

#include "driver/driver.h"

#include <ferry/device.h>

#define FY_PERSISTENT_MEMORY_AMD ((cl_mem_flags)1 << 6)

enum { FY_MOST_DEVICES = 128 };

typedef struct fy_quirks {
    /* The driver's own waits burn a core, so Ferry polls and sleeps. */
    bool waits_spin;
    /* Commands start without clFlush, which would add a fifth to each launch. */
    bool starts_unflushed;
    /* A blocking write returns when the device has the data, not just when the driver has. */
    bool writes_complete;
    /* Memory is taken at a buffer's first use, so a shortage would show there. */
    bool allocates_lazily;
    /* A kernel's work-group limit reads 256 and local memory 48 KiB, whatever really fits. */
    bool understates_limits;
    /* Global sizes, offsets and group counts are held in 31 bits, and wrap without an error. */
    bool narrow_ids;
    /* Crashes when a sub-buffer is released while its parent is in use, so slices are copied. */
    bool fragile_sub_buffers;
    /* clFlush runs the work on the calling thread, and so blocks on a gate. */
    bool works_in_flush;
    /* Misjudges, or cannot run, vectors that are shuffled or put together from their elements. */
    bool fragile_vectors;
    /* Has AMD's flag for device memory that the host can write. */
    bool persistent_memory;
} fy_quirks;

typedef struct fy_device {
    ferry_device about;
    cl_device_id id;
    fy_platform platform;
    const char *platform_version;
    uint32_t address_bits;
    uint32_t vector_bytes; /* of a register, as the driver tells it */

    /* What tunings are chosen by: "nvidia", "amd", "intel" or "other"; and "sm_90", "gfx90a" or "".
     */
    const char *maker;
    fy_phrase architecture;
    /* NVIDIA's compute capability, as 90, where inline PTX for warps may be used; else 0. */
    int ptx;
    /* Can round f32 division and square roots correctly, if it is asked to. */
    bool divides_exactly;
    /* A work-group that has started keeps running while others wait for it. */
    bool groups_make_progress;
    fy_quirks quirks;

    struct fy_context *contexts; /* those that are open; see context.c */
} fy_device;

/* Whether kernels run on the host's own processors, so that host memory serves as it is. */
static inline bool fy_is_host(const fy_device *device) {
    return device->about.kind == FERRY_DEVICE_CPU;
}

/* Fills in `device` from its id and platform fields. If it is unusable, says why in `notes`
 * instead. If that is for want of memory, `notes` is marked as failed. */
bool fy_device_describe(fy_device *device, fy_text *notes);

/* The usable devices, found once. */
ferry_status fy_devices(fy_device **devices, size_t *count);

#endif
