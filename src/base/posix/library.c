#include "base/library.h"

#include <dlfcn.h>
#include <string.h>

void *fy_library_open(const char *name, fy_phrase *why) {
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (!library) *why = fy_phrase_of("%s", dlerror());
    return library;
}

fy_function fy_library_function(void *library, const char *name) {
    void *address = dlsym(library, name);
    fy_function function = NULL;
    memcpy(&function, &address, sizeof function);
    return function;
}
