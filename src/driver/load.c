#include "base/checked.h"
#include "base/library.h"
#include "base/thread.h"
#include "driver/driver.h"
#include "driver/log.h"

#include <CL/cl_icd.h>
#include <string.h>

fy_table fy_cl;

const char *const fy_loader_names[] = {
#if defined(_WIN32)
    "OpenCL.dll",
#elif defined(__APPLE__)
    "/System/Library/Frameworks/OpenCL.framework/OpenCL",
    "libOpenCL.dylib",
#elif defined(__ANDROID__)
    "libOpenCL.so",
    "/vendor/lib64/libOpenCL.so",
    "/system/vendor/lib64/libOpenCL.so",
#else
    "libOpenCL.so.1",
    "libOpenCL.so",
#endif
    NULL,
};

const char fy_nvidia_driver[] = "libnvidia-opencl.so.1";

typedef struct search {
    fy_platform *platforms;
    size_t count;
    bool has_table;
    fy_text *notes;
} search;

typedef struct entry {
    const char *name;
    size_t in_table;
    size_t in_dispatch;
} entry;

#define ENTRY(name) {"cl" #name, offsetof(fy_table, name), offsetof(cl_icd_dispatch, cl##name)},
#define STATUS_ENTRY(name, parameters, arguments) ENTRY(name)
#define OBJECT_ENTRY(result, name, parameters, arguments) ENTRY(name)

static const entry entries[] = {FY_STATUS_FUNCTIONS(STATUS_ENTRY)
                                    FY_OBJECT_FUNCTIONS(OBJECT_ENTRY)};

/* Fills the table from a library's exports or, without one, from a platform's own dispatch table.
 * Returns the name of a function that is missing, or NULL. */
static const char *fill_table(void *library, cl_platform_id platform) {
    fy_table table = {0};

    for (size_t i = 0; i < FY_LENGTH(entries); i++) {
        fy_function function = NULL;
        if (library) {
            function = fy_library_function(library, entries[i].name);
        } else {
            const char *dispatch = *(const char *const *)(const void *)platform;
            memcpy(&function, dispatch + entries[i].in_dispatch, sizeof function);
        }
        bool needed = library || entries[i].in_table != offsetof(fy_table, GetPlatformIDs);
        if (!function && needed) return entries[i].name;
        memcpy((char *)&table + entries[i].in_table, &function, sizeof function);
    }
    fy_log_wrap(&table);
    fy_cl = table;
    return NULL;
}

static void add_platforms(search *found, const char *origin, clIcdGetPlatformIDsKHR_fn list,
                          bool registered) {
    cl_platform_id ids[FY_MOST_PLATFORMS] = {0};
    cl_uint count = 0;

    cl_int error = list(FY_MOST_PLATFORMS, ids, &count);
    if (error || !count) {
        fy_text_print(found->notes, "  %s: lists no platform%s%s\n", origin, error ? ": " : "",
                      error ? fy_error_name(error).text : "");
        return;
    }
    for (cl_uint i = 0; i < count && i < FY_MOST_PLATFORMS; i++) {
        bool known = !ids[i];
        for (size_t j = 0; j < found->count; j++)
            known |= found->platforms[j].id == ids[i];
        if (!known && found->count < FY_MOST_PLATFORMS)
            found->platforms[found->count++] = (fy_platform){ids[i], registered};
    }
}

const char *fy_driver_lacks(void *library) {
    for (size_t i = 0; i < FY_LENGTH(entries); i++) {
        if (!fy_library_function(library, entries[i].name)) return entries[i].name;
    }
    return NULL;
}

fy_function fy_driver_extension(void *library, const char *name) {
    typedef void *(CL_API_CALL * lookup_function)(const char *);
    fy_function function = NULL;

    lookup_function lookup =
        (lookup_function)fy_library_function(library, "clGetExtensionFunctionAddress");
    void *address = lookup ? lookup(name) : NULL;
    memcpy(&function, &address, sizeof function);
    return function;
}

static void add_vendor(search *found, const char *name, clIcdGetPlatformIDsKHR_fn list) {
    add_platforms(found, name, list, false);
    if (found->has_table || !found->count) return;

    const char *missing = fill_table(NULL, found->platforms[0].id);
    found->has_table = !missing;
    if (missing) {
        fy_text_print(found->notes, "  %s: lacks %s of OpenCL 1.2\n", name, missing);
        found->count = 0;
    }
}

/* Takes a loader or a vendor's driver. */
static void try_library(search *found, const char *name) {
    fy_phrase why;
    void *library = fy_library_open(name, &why);
    if (!library) {
        fy_text_print(found->notes, "  %s: %s\n", name, why.text);
        return;
    }

    const char *missing = found->has_table ? FY_DRIVER_ENTRY : fill_table(library, NULL);
    if (!missing) {
        found->has_table = true;
        add_platforms(found, name, fy_cl.GetPlatformIDs, true);
        return;
    }

    clIcdGetPlatformIDsKHR_fn list =
        (clIcdGetPlatformIDsKHR_fn)fy_driver_extension(library, FY_DRIVER_ENTRY);
    if (list) add_vendor(found, name, list);
    else fy_text_print(found->notes, "  %s: lacks %s of OpenCL 1.2\n", name, missing);
}

size_t fy_driver_load(const char *only, fy_platform platforms[FY_MOST_PLATFORMS], fy_text *notes) {
    search found = {.platforms = platforms, .notes = notes};

    fy_watch_forks();
    if (only) {
        try_library(&found, only);
        return found.count;
    }
    for (const char *const *name = fy_loader_names; *name && !found.has_table; name++)
        try_library(&found, *name);
    try_library(&found, fy_nvidia_driver);
    return found.count;
}
