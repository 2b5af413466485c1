/* Finding devices and asking what they can do.
 *
 * The first call loads OpenCL and lists the devices; none is opened until a queue is made on it. */
#ifndef FERRY_DEVICE_H
#define FERRY_DEVICE_H

#include <ferry/status.h>

FERRY_BEGIN_

typedef enum ferry_device_kind {
    FERRY_DEVICE_CPU = 1,
    FERRY_DEVICE_GPU = 2,
    FERRY_DEVICE_ACCELERATOR = 3
} ferry_device_kind;

/* Ferry owns every ferry_device, and it lasts as long as the process. Keep the pointer, not a copy:
 * later versions add fields at the end. Sizes are in bytes. */
typedef struct ferry_device {
    size_t index;
    ferry_device_kind kind;
    const char *name;
    const char *vendor;
    const char *platform;
    const char *driver_version;
    const char *opencl_version;
    const char *extensions;  /* separated by spaces */
    const char *pci_address; /* as "0000:3b:00.0", or "" */
    uint32_t compute_units;
    uint32_t clock_mhz;
    uint64_t memory;
    uint64_t max_allocation;
    uint64_t local_memory;
    uint64_t constant_memory;
    uint64_t alignment; /* a slice that starts elsewhere than at a multiple of this is copied */
    uint64_t max_group_size;
    uint64_t max_local_size[3];
    bool has_f16;
    bool has_f64;
    bool has_images;
    bool unified_memory; /* the device uses the host's memory */
} ferry_device;

/* The number of devices, at least 1. With none, the error says where Ferry looked. */
ferry_status ferry_device_count(size_t *count);

/* The device with an index below that count. */
ferry_status ferry_device_at(size_t index, const ferry_device **device);

/* Selects a device by
 *   - its index: "1";
 *   - its kind: "gpu", "cpu" or "accelerator";
 *   - its PCI address: "3b:00.0" or "0000:3b:00.0";
 *   - part of its name, vendor or platform, in either case: "h100".
 * The strongest match wins. NULL or "" stands for FERRY_DEVICE or, where that is unset, for the
 * strongest GPU, else a CPU. Without a match, the error lists the devices present.
 *
 * "rank" gives the processes of an MPI job a device each. It takes the strongest class of devices
 * (discrete GPUs, else integrated ones, else CPUs) in index order, and picks by the process's place
 * on its node, modulo their number. "rank:nvidia" does the same among another selector's matches.
 * The place comes from the environment that Open MPI, MVAPICH, MPICH or Slurm sets, and is 0 with
 * none of them. */
ferry_status ferry_device_find(const char *selector, const ferry_device **device);

/* Whether the device lists exactly this extension, as "cl_khr_fp64". */
bool ferry_device_has_extension(const ferry_device *device, const char *extension);

FERRY_END_

#endif
