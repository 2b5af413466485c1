/* The GPUs on the PCI bus, as Linux lists them, held against the OpenCL devices. */
#include "doctor/paths.h"
#include "doctor/topics.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CLASS_DISPLAY = 0x03, CLASS_ACCELERATOR = 0x12 };

typedef struct maker {
    unsigned long id;
    const char *name;
    const char *long_name;   /* in a device's vendor, if the short one is not */
    bool sells_accelerators; /* GPUs in that PCI class, that is */
    const char *kernel_cure;
    const char *opencl_cure;
} maker;

/* Other makers' display adapters, such as a server's console, have no OpenCL. */
static const maker makers[] = {
    {0x10DE, "NVIDIA", "NVIDIA", false,
     "install NVIDIA's driver (Debian: apt install nvidia-driver nvidia-opencl-icd; Ubuntu: "
     "ubuntu-drivers install), and reboot",
     "install NVIDIA's OpenCL library (Debian: apt install nvidia-opencl-icd). In a container, "
     "pass "
     "the GPU in, with compute among NVIDIA_DRIVER_CAPABILITIES"},
    {0x1002, "AMD", "Advanced Micro Devices", true,
     "load the amdgpu module, with its firmware; dmesg says why it is not there",
     "install ROCm's OpenCL runtime, or Mesa's (Debian and Ubuntu: apt install mesa-opencl-icd). "
     "In "
     "a container, pass in /dev/kfd and /dev/dri"},
    {0x8086, "Intel", "Intel", false,
     "load the i915 or xe module, with its firmware; dmesg says why it is not there",
     "install Intel's compute runtime (Debian and Ubuntu: apt install intel-opencl-icd). In a "
     "container, pass in /dev/dri"},
};

static bool any_gpu;

static unsigned long number_in(const char *folder, const char *name) {
    fy_text text = {0};

    fy_file_read(sentence_of("%s/%s", folder, name).text, 4096, &text);
    unsigned long number = strtoul(fy_text_string(&text), NULL, 16);
    fy_text_free(&text);
    return number;
}

static fy_phrase kernel_driver_of(const char *folder) {
    char target[512] = "";

    if (readlink(sentence_of("%s/driver", folder).text, target, sizeof target - 1) < 0)
        return (fy_phrase){""};
    return fy_phrase_of("%s", target + fy_path_folder_size(target));
}

/* The maker's OpenCL GPU at this address, or with no address. NULL matches any. */
static const cJSON *device_at(const maker *by, const char *address) {
    for (const cJSON *each = report_items(LIST_DEVICES)->child; each; each = each->next) {
        const char *vendor = report_field(each, "vendor");
        const char *own = report_field(each, "pci_address");

        if (!strcmp(report_field(each, "kind"), "cpu")) continue;
        if (address && !strcmp(own, address)) return each;
        if (address && *own) continue;
        if (strstr(vendor, by->name) || strstr(vendor, by->long_name)) return each;
    }
    return NULL;
}

static void judge(const maker *by, const char *address, const char *gpu, const char *module) {
    const cJSON *device = device_at(by, address);
    sentence unused = sentence_of("%s, under the module %s, has no OpenCL device", gpu, module);

    if (device)
        report(VERDICT_OK, address,
               sentence_of("%s, used as %s", gpu, report_field(device, "name")).text, NULL);
    else if (!*module)
        report(VERDICT_WARNING, address, sentence_of("%s has no kernel driver", gpu).text,
               by->kernel_cure);
    else if (!strncmp(module, "vfio", 4))
        report(VERDICT_NOTE, address, sentence_of("%s is kept for a virtual machine", gpu).text,
               NULL);
    else if (!strcmp(module, "nouveau"))
        report(VERDICT_WARNING, address, unused.text, by->kernel_cure);
    else if (device_at(by, NULL))
        report(VERDICT_NOTE, address,
               sentence_of("%s, though others of its make do. A container, a job scheduler or a "
                           "variable may hide it",
                           unused.text)
                   .text,
               NULL);
    else if (fy_environment("FERRY_OPENCL_LIBRARY"))
        report(VERDICT_NOTE, address, unused.text,
               "unset FERRY_OPENCL_LIBRARY, so that Ferry looks for every driver");
    else report(VERDICT_WARNING, address, unused.text, by->opencl_cure);
}

static void examine_slot(const char *folder) {
    unsigned long class = number_in(folder, "class") >> 16;
    unsigned long vendor = number_in(folder, "vendor");

    for (const maker *by = makers; by < makers + FY_LENGTH(makers); by++) {
        bool is_gpu =
            class == CLASS_DISPLAY || (class == CLASS_ACCELERATOR && by->sells_accelerators);
        if (vendor != by->id || !is_gpu) continue;

        fy_phrase gpu =
            fy_phrase_of("%s GPU %04lx:%04lx", by->name, vendor, number_in(folder, "device"));
        judge(by, folder + fy_path_folder_size(folder), gpu.text, kernel_driver_of(folder).text);
        any_gpu = true;
    }
}

void examine_hardware(void) {
    if (paths_visit("/sys/bus/pci/devices", "*:*", examine_slot) <= 0)
        report(VERDICT_NOTE, "PCI bus", "this system does not show one", NULL);
    else if (!any_gpu) report(VERDICT_OK, "PCI bus", "it has no GPU by NVIDIA, AMD or Intel", NULL);
}
