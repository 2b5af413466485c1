"""Broken drivers and a made-up machine for test_doctor.py, compiled when they are first needed."""

import subprocess

# A vendor's driver that goes wrong in the way that a macro says.
DRIVER = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NO_PLATFORM, NO_DEVICE, OLD, CRASH, HANG, EXIT };
static void *dispatch[512];
static void **platform = dispatch;

static int answer(const char *text, size_t size, void *value, size_t *size_out) {
    if (size_out) *size_out = strlen(text) + 1;
    if (value) snprintf(value, size, "%s", text);
    return 0;
}

static int platform_info(void *id, unsigned what, size_t size, void *value, size_t *size_out) {
    return answer("Mock", size, value, size_out);
}

static int device_ids(void *id, unsigned long type, unsigned room, void **ids, unsigned *count) {
    if (count) *count = FLAW == OLD;
    if (FLAW != OLD) return -1;
    if (ids) *ids = &platform;
    return 0;
}

static int device_info(void *id, unsigned what, size_t size, void *value, size_t *size_out) {
    if (what >= 0x102B && what <= 0x1030) return answer("OpenCL 1.1", size, value, size_out);
    if (value) memset(value, 0, size), *(char *)value = 1;
    if (size_out) *size_out = size ? size : 8;
    return 0;
}

static int platform_ids(unsigned room, void **ids, unsigned *count) {
    if (FLAW >= CRASH) puts("the mock's last words"), fflush(stdout);
    if (FLAW == CRASH) abort();
    if (FLAW == EXIT) _exit(0);
    while (FLAW == HANG) pause();
    if (FLAW == NO_PLATFORM) return -1001;

    for (int i = 0; i < 512; i++) dispatch[i] = abort;
    dispatch[1] = platform_info, dispatch[2] = device_ids, dispatch[3] = device_info;
    if (ids) *ids = &platform;
    if (count) *count = 1;
    return 0;
}

void *clGetExtensionFunctionAddress(const char *name) {
    if (!strcmp(name, "clIcdGetPlatformIDsKHR")) return platform_ids;
    return FLAW >= CRASH && !strcmp(name, "clGetPlatformInfo") ? platform_info : NULL;
}
"""

# An OpenCL library that is the one it is linked to, but for the fault that MOCK_FAULT names.
FAULTY = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *)dlsym(dlopen(BENEATH, RTLD_NOW), #name))
#define WAITS unsigned count, void *waits, void *event
#define FAULT(name) !strcmp(getenv("MOCK_FAULT"), name)

int clEnqueueMarkerWithWaitList(void *queue, WAITS);

int clEnqueueNDRangeKernel(void *queue, void *kernel, unsigned ndim, void *offset, void *global,
                           void *local, WAITS) {
    if (FAULT("idle")) return clEnqueueMarkerWithWaitList(queue, count, waits, event);
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, ndim, offset, global, local, count, waits,
                                        event);
}

int clEnqueueCopyBuffer(void *queue, void *from, void *to, size_t from_at, size_t to_at,
                        size_t size, WAITS) {
    if (FAULT("short") && size > 4) size -= 4;
    return REAL(clEnqueueCopyBuffer)(queue, from, to, from_at, to_at, size, count, waits, event);
}

void *clCreateProgramWithSource(void *context, unsigned count, const char **texts, size_t *sizes,
                                int *error) {
    static char changed[65536];
    const char *parts[16];

    for (unsigned i = 0; i < count; i++) {
        size_t size = sizes && sizes[i] ? sizes[i] : strlen(texts[i]);
        const char *at = memmem(texts[i], size, "position + (uint)i", 18);
        parts[i] = texts[i];
        if (!at) continue;
        if (FAULT("crash")) puts("the compiler fell over"), fflush(stdout), abort();
        if (FAULT("exit")) _exit(0);
        while (FAULT("hang")) pause();
        if (!FAULT("miscompile")) continue;
        parts[i] = memcpy(changed, texts[i], size);
        memcpy(changed + (at - texts[i]), "position+i+(i==99)", 18);
    }
    return REAL(clCreateProgramWithSource)(context, count, parts, sizes, error);
}
"""

# For LD_PRELOAD. It moves the PCI bus and the GPUs' device files to below MOCK_ROOT, and refuses to
# open a file there that others may not read, since a test may run as root.
MACHINE = r"""
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))
#define MOVED(path) moved(path, (char[4096]){0})

static const char *moved(const char *path, char *room) {
    static const char *const starts[] = {"/sys/bus/pci", "/dev/nvidia", "/dev/dri", "/dev/kfd"};
    int moves = !strcmp(path, "/dev");

    for (int i = 0; i < 4; i++) moves |= !strncmp(path, starts[i], strlen(starts[i]));
    snprintf(room, 4096, "%s%s", getenv("MOCK_ROOT"), path);
    return moves ? room : path;
}

int scandir(const char *path, struct dirent ***list, int (*pick)(const struct dirent *),
            int (*order)(const struct dirent **, const struct dirent **)) {
    return REAL(scandir)(MOVED(path), list, pick, order);
}

int stat(const char *path, struct stat *about) {
    return REAL(stat)(MOVED(path), about);
}

ssize_t readlink(const char *path, char *target, size_t size) {
    return REAL(readlink)(MOVED(path), target, size);
}

int open(const char *path, int flags, ...) {
    const char *real = MOVED(path), *full = getenv("MOCK_FULL");
    struct stat about;
    va_list rest;

    va_start(rest, flags);
    int mode = va_arg(rest, int);
    va_end(rest);
    if (real != path && !stat(real, &about) && !(about.st_mode & S_IROTH))
        return errno = EACCES, -1;
    if (full && strstr(path, full)) return errno = ENOSPC, -1;
    return REAL(open)(real, flags, mode);
}
"""


def library(path, source, *flags):
    """Compiles a shared library, unless that has been done."""
    if not path.exists():
        command = ["cc", "-shared", "-fPIC", "-U_FORTIFY_SOURCE", "-o", path, "-Wl,--no-as-needed"]
        subprocess.run(
            [*command, *flags, "-xc", "-", "-ldl"], input=source.encode(), check=True, timeout=60
        )
    return path
