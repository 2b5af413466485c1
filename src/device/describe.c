/* Asks the driver about one device. */
#include "device/device.h"

#include <stdlib.h>
#include <string.h>

/* From vendors' extensions, which older headers lack. */
enum {
    VENDOR_NVIDIA = 0x10de,
    VENDOR_AMD = 0x1002,
    VENDOR_INTEL = 0x8086,
    CAPABILITY_MAJOR_NV = 0x4000,
    CAPABILITY_MINOR_NV = 0x4001,
    PCI_BUS_INFO_KHR = 0x410f,
    PCI_BUS_NV = 0x4008,
    PCI_SLOT_NV = 0x4009,
    PCI_DOMAIN_NV = 0x400a,
    TOPOLOGY_AMD = 0x4037
};

/* Keeps the first error, so that a run of questions needs one check. */
typedef struct inquiry {
    cl_device_id id;
    cl_int error;
} inquiry;

static cl_int query(const void *subject, cl_uint what, size_t size, void *value, size_t *size_out) {
    return fy_cl.GetDeviceInfo(((const inquiry *)subject)->id, what, size, value, size_out);
}

static void ask(inquiry *device, cl_uint what, void *value, size_t size) {
    if (!device->error) device->error = query(device, what, size, value, NULL);
}

static uint32_t ask_uint(inquiry *device, cl_uint what) {
    cl_uint value = 0;
    ask(device, what, &value, sizeof value);
    return value;
}

static uint64_t ask_ulong(inquiry *device, cl_uint what) {
    cl_ulong value = 0;
    ask(device, what, &value, sizeof value);
    return value;
}

static char *ask_string(inquiry *device, cl_uint what) {
    char *string = NULL;
    if (!device->error) device->error = fy_query_string(query, device, what, &string);
    return string;
}

static fy_phrase pci_address(cl_device_id id, const char *extensions) {
    inquiry device = {id, CL_SUCCESS};
    cl_uint parts[4] = {0}; /* domain, bus, device, function */

    if (fy_has_word(extensions, "cl_khr_pci_bus_info")) {
        ask(&device, PCI_BUS_INFO_KHR, parts, sizeof parts);
    } else if (fy_has_word(extensions, "cl_nv_device_attribute_query")) {
        parts[0] = ask_uint(&(inquiry){id, CL_SUCCESS}, PCI_DOMAIN_NV);
        parts[1] = ask_uint(&device, PCI_BUS_NV);
        cl_uint slot = ask_uint(&device, PCI_SLOT_NV);
        parts[2] = slot >> 3;
        parts[3] = slot & 7;
    } else if (fy_has_word(extensions, "cl_amd_device_attribute_query")) {
        unsigned char topology[24] = {0}; /* ends with the bus, device and function */
        ask(&device, TOPOLOGY_AMD, topology, sizeof topology);
        if (topology[0] != 1) device.error = CL_INVALID_VALUE;
        for (int i = 1; i < 4; i++)
            parts[i] = topology[20 + i];
    } else {
        device.error = CL_INVALID_VALUE;
    }
    if (device.error) return (fy_phrase){""};
    return fy_phrase_of("%04x:%02x:%02x.%x", parts[0], parts[1], parts[2], parts[3]);
}

static void ask_limits(inquiry *device, ferry_device *about) {
    size_t group_size = 0;
    size_t local_sizes[16] = {0};

    about->compute_units = ask_uint(device, CL_DEVICE_MAX_COMPUTE_UNITS);
    about->clock_mhz = ask_uint(device, CL_DEVICE_MAX_CLOCK_FREQUENCY);
    about->memory = ask_ulong(device, CL_DEVICE_GLOBAL_MEM_SIZE);
    about->max_allocation = ask_ulong(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    about->local_memory = ask_ulong(device, CL_DEVICE_LOCAL_MEM_SIZE);
    about->constant_memory = ask_ulong(device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
    about->has_images = ask_uint(device, CL_DEVICE_IMAGE_SUPPORT);

    /* Never below the largest built-in type's, which kernels may assume of any buffer. */
    about->alignment = ask_uint(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
    if (about->alignment < sizeof(cl_long16)) about->alignment = sizeof(cl_long16);

    ask(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, &group_size, sizeof group_size);
    ask(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, local_sizes, sizeof local_sizes);
    about->max_group_size = group_size;
    for (int i = 0; i < 3; i++)
        about->max_local_size[i] = local_sizes[i];

    /* Deprecated, so a driver may refuse it. */
    about->unified_memory =
        ask_uint(&(inquiry){device->id, CL_SUCCESS}, CL_DEVICE_HOST_UNIFIED_MEMORY);
}

/* A simulator claims every kind at once, and runs on the host. */
static ferry_device_kind kind_of(cl_device_type type) {
    if (type & CL_DEVICE_TYPE_CPU) return FERRY_DEVICE_CPU;
    return type & CL_DEVICE_TYPE_GPU ? FERRY_DEVICE_GPU : FERRY_DEVICE_ACCELERATOR;
}

static fy_quirks quirks_of(const fy_device *device, uint32_t vendor) {
    const char *extensions = device->about.extensions;

    /* Other drivers run NVIDIA's cards too, without its extensions or its habits. */
    bool nvidia = vendor == VENDOR_NVIDIA && fy_has_word(extensions, "cl_nv_compiler_options");
    bool pocl = !strcmp(device->about.platform, "Portable Computing Language");
    bool oclgrind = !strcmp(device->about.platform, "Oclgrind");
    return (fy_quirks){
        .waits_spin = !fy_is_host(device),
        .allocates_lazily = !fy_is_host(device),
        .starts_unflushed = nvidia,
        .writes_complete = nvidia,
        .understates_limits = nvidia,
        .narrow_ids = nvidia,
        .fragile_sub_buffers = pocl && strtol(device->about.driver_version, NULL, 10) > 5,
        .works_in_flush = oclgrind,
        .fragile_vectors = oclgrind,
        .persistent_memory =
            !fy_is_host(device) && fy_has_word(extensions, "cl_amd_device_memory_flags"),
    };
}

/* From Volta on, NVIDIA's threads make progress independently, and memory has a formal model. */
static void ask_architecture(fy_device *device, uint32_t vendor) {
    enum { VOLTA = 70 };
    inquiry asking = {device->id, CL_SUCCESS};
    const char *name = device->about.name;

    device->maker = "other";
    if (vendor == VENDOR_NVIDIA) device->maker = "nvidia";
    if (vendor == VENDOR_AMD) device->maker = "amd";
    if (vendor == VENDOR_INTEL) device->maker = "intel";
    if (!strncmp(name, "gfx", 3))
        device->architecture = fy_phrase_of("%.*s", (int)strcspn(name, ": "), name);
    if (vendor != VENDOR_NVIDIA ||
        !fy_has_word(device->about.extensions, "cl_nv_device_attribute_query"))
        return;

    uint32_t major = ask_uint(&asking, CAPABILITY_MAJOR_NV);
    int capability = (int)(10 * major + ask_uint(&asking, CAPABILITY_MINOR_NV));
    if (asking.error) return;
    device->architecture = fy_phrase_of("sm_%d", capability);
    if (capability < VOLTA || !fy_has_word(device->about.extensions, "cl_nv_compiler_options"))
        return;
    device->ptx = capability;
    device->groups_make_progress = true;
}

static const char *why_unusable(inquiry *device, const char *version) {
    bool available = ask_uint(device, CL_DEVICE_AVAILABLE);
    bool compiles = ask_uint(device, CL_DEVICE_COMPILER_AVAILABLE);
    bool little_endian = ask_uint(device, CL_DEVICE_ENDIAN_LITTLE);

    if (device->error) return "it does not answer";
    if (!available) return "it is not available";
    if (!compiles) return "it has no compiler";
    if (little_endian != (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__))
        return "its byte order is not the host's";
    if (!strncmp(version, "OpenCL 1.0", 10) || !strncmp(version, "OpenCL 1.1", 10))
        return "it is older than OpenCL 1.2";
    return NULL;
}

bool fy_device_describe(fy_device *device, fy_text *notes) {
    enum { NAME, VENDOR, DRIVER, VERSION, EXTENSIONS, PCI, STRINGS };
    inquiry asking = {device->id, CL_SUCCESS};
    ferry_device *about = &device->about;
    char *strings[STRINGS] = {0};

    about->name = strings[NAME] = ask_string(&asking, CL_DEVICE_NAME);
    about->vendor = strings[VENDOR] = ask_string(&asking, CL_DEVICE_VENDOR);
    about->driver_version = strings[DRIVER] = ask_string(&asking, CL_DRIVER_VERSION);
    about->opencl_version = strings[VERSION] = ask_string(&asking, CL_DEVICE_VERSION);
    about->extensions = strings[EXTENSIONS] = ask_string(&asking, CL_DEVICE_EXTENSIONS);
    about->kind = kind_of(ask_ulong(&asking, CL_DEVICE_TYPE));
    device->address_bits = ask_uint(&asking, CL_DEVICE_ADDRESS_BITS);
    device->vector_bytes = 4 * ask_uint(&asking, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
    uint32_t vendor = ask_uint(&asking, CL_DEVICE_VENDOR_ID);
    device->divides_exactly =
        ask_ulong(&asking, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    ask_limits(&asking, about);

    const char *problem = why_unusable(&asking, about->opencl_version);
    if (!problem) {
        about->pci_address = strings[PCI] =
            fy_string_duplicate(pci_address(device->id, about->extensions).text);
        notes->failed |= !about->pci_address;
        if (!about->pci_address) problem = "the host is out of memory";
    }
    /* A broken driver may give this error too, but then does not answer at all. */
    notes->failed |= asking.error == CL_OUT_OF_HOST_MEMORY &&
                     !query(&asking, CL_DEVICE_NAME, 0, NULL, &(size_t){0});
    if (problem) {
        fy_text_print(notes, "  %s: skipped %s, as %s%s%s\n", about->platform,
                      about->name ? about->name : "a device", problem, asking.error ? ": " : "",
                      asking.error ? fy_error_name(asking.error).text : "");
        for (int i = 0; i < STRINGS; i++)
            free(strings[i]);
        return false;
    }

    about->has_f16 = fy_has_word(about->extensions, "cl_khr_fp16");
    about->has_f64 = fy_has_word(about->extensions, "cl_khr_fp64");
    device->quirks = quirks_of(device, vendor);
    ask_architecture(device, vendor);
    return true;
}

bool ferry_device_has_extension(const ferry_device *device, const char *extension) {
    return device && extension && fy_has_word(device->extensions, extension);
}
