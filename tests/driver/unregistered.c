/* Poses as NVIDIA's driver where it is installed without an .icd file. Its platform is PoCL's. */
#include <dlfcn.h>
#include <stddef.h>

void *clGetExtensionFunctionAddress(const char *name) {
    void *pocl = dlopen("libpocl.so.2", RTLD_NOW | RTLD_LOCAL);
    void *(*lookup)(const char *) = pocl ? dlsym(pocl, "clGetExtensionFunctionAddress") : NULL;
    return lookup ? lookup(name) : NULL;
}
