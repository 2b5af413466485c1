/* The library that Ferry calls: the first loader that will do, or FERRY_OPENCL_LIBRARY. */
#include "doctor/child.h"
#include "doctor/library.h"
#include "doctor/topics.h"

#include <stdlib.h>
#include <string.h>

typedef struct candidate {
    const char *name;
    verdict if_unfit;
    const char *cure; /* where there is no such file, or it is not what it should be */
} candidate;

/* By the extension cl_loader_info, which older loaders lack. */
static fy_phrase identity_of(void *handle) {
    enum { LOADER_VERSION = 2, LOADER_VENDOR = 4 };
    typedef cl_int(CL_API_CALL * query)(cl_uint, size_t, void *, size_t *);
    char version[64] = "", vendor[96] = "";

    query ask = (query)fy_driver_extension(handle, "clGetICDLoaderInfoOCLICD");
    if (!ask || ask(LOADER_VERSION, sizeof version - 1, version, NULL) ||
        ask(LOADER_VENDOR, sizeof vendor - 1, vendor, NULL))
        return (fy_phrase){""};
    return fy_phrase_of(", version %s by %s", version, vendor);
}

static void probe(const void *state) {
    const candidate *tried = state;
    library opened;

    /* A loader starts every driver at its first call, and their faults are not its own. */
    setenv("OCL_ICD_VENDORS", "/dev/null", 1);
    unsetenv("OCL_ICD_FILENAMES");
    unsetenv("OPENCL_LAYERS");

    library_open(tried->name, &opened);
    if (!opened.handle) {
        report(tried->if_unfit, tried->name, opened.detail.text,
               opened.absent ? tried->cure : opened.cure.text);
        return;
    }

    const char *file = opened.detail.text;
    const char *lacking = fy_driver_lacks(opened.handle);
    fy_phrase identity = lacking ? (fy_phrase){""} : identity_of(opened.handle);
    bool is_driver = !*identity.text && fy_driver_extension(opened.handle, FY_DRIVER_ENTRY);
    if (lacking && !is_driver) {
        report(tried->if_unfit, tried->name,
               sentence_of("%s lacks %s of OpenCL 1.2", file, lacking).text, tried->cure);
        return;
    }
    const char *more = is_driver ? ", a driver, which is used without a loader" : identity.text;
    report(VERDICT_OK, tried->name, sentence_of("%s%s", file, more).text, NULL);
    report_put(LIST_LOADED, cJSON_CreateBool(!is_driver));
}

static void try_candidate(candidate tried) {
    child_fate fate;

    if (!child_run((child_task){.run = probe, .state = &tried}, &fate))
        report(VERDICT_FAILED, tried.name, sentence_of("loading it %s", fate.story.text).text,
               tried.cure);
}

/* The lack of a loader is only a warning, since NVIDIA's driver is found without one. */
void examine_loader(void) {
    const char *only = fy_environment("FERRY_OPENCL_LIBRARY");

    if (only) {
        try_candidate((candidate){only, VERDICT_FAILED,
                                  "unset FERRY_OPENCL_LIBRARY, or name in it an OpenCL loader or "
                                  "driver that works"});
        return;
    }
    for (const char *const *name = fy_loader_names; *name; name++) {
        if (!report_count(LIST_LOADED))
            try_candidate((candidate){*name, VERDICT_WARNING, LOADER_CURE});
    }
}
