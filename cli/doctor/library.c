#include "doctor/library.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char wrong_build[] = "is built for another kind of processor";
static const char wrong_build_cure[] = "install the build for this machine's architecture";
static const char damaged[] = "is not a shared library";
static const char damaged_cure[] = "reinstall the package that it belongs to";
static const char misfit[] = "does not fit the libraries that it needs";
static const char misfit_cure[] =
    "install the build for this release of the system, and take older copies of those libraries "
    "out of LD_LIBRARY_PATH";

/* By what the dynamic linker says. */
static const struct {
    const char *sign, *meaning, *cure;
} causes[] = {
    {"wrong ELF class", wrong_build, wrong_build_cure},
    {"ELF file data encoding", wrong_build, wrong_build_cure},
    {"invalid ELF header", damaged, damaged_cure},
    {"file too short", damaged, damaged_cure},
    {"undefined symbol", misfit, misfit_cure},
    {"version `", misfit, misfit_cure},
    {"Permission denied", "may not be read", "let this user read it, and the folders above it"},
};

/* The message starts with the name of the file that was not found. glibc says the same of a file
 * that is there, but is for another processor. */
static void explain_missing(const char *name, const char *message, size_t size, library *failed) {
    if (size != strlen(name) || strncmp(message, name, size) != 0) {
        failed->detail = sentence_of("%s needs %.*s, which is missing", name, (int)size, message);
        failed->cure =
            sentence_of("install the package that has %.*s, or add its folder to LD_LIBRARY_PATH",
                        (int)size, message);
    } else if (strchr(name, '/') && !access(name, F_OK)) {
        failed->detail = sentence_of("%s %s", name, wrong_build);
        failed->cure = sentence_of("%s", wrong_build_cure);
    } else {
        const char *where = strchr(name, '/') ? "" : " in LD_LIBRARY_PATH or the system's folders";
        failed->absent = true;
        failed->detail = sentence_of("there is no %s%s", name, where);
        failed->cure = sentence_of("install it, or correct the name");
    }
}

static void explain(const char *name, const char *message, library *failed) {
    const char *missing = strstr(message, ": cannot open shared object file: No such file");

    if (missing) {
        explain_missing(name, message, (size_t)(missing - message), failed);
        return;
    }
    failed->detail = sentence_of("%s does not load: %s", name, message);
    failed->cure = sentence_of("%s", damaged_cure);
    for (size_t i = 0; i < FY_LENGTH(causes); i++) {
        if (!strstr(message, causes[i].sign)) continue;
        failed->detail = sentence_of("%s %s (%s)", name, causes[i].meaning, message);
        failed->cure = sentence_of("%s", causes[i].cure);
    }
}

/* With links followed, since the last name usually holds the version. */
static sentence file_of(void *handle, const char *name) {
    void *function = dlsym(handle, "clGetExtensionFunctionAddress");
    Dl_info about = {0};

    if (!function) function = dlsym(handle, "clGetPlatformIDs");
    if (function && dladdr(function, &about) && about.dli_fname) name = about.dli_fname;
    char *real = strchr(name, '/') ? realpath(name, NULL) : NULL;
    sentence file = sentence_of("%s", real ? real : name);
    free(real);
    return file;
}

void library_open(const char *name, library *opened) {
    *opened = (library){.handle = dlopen(name, RTLD_NOW | RTLD_LOCAL)};
    if (opened->handle) opened->detail = file_of(opened->handle, name);
    else explain(name, sentence_of("%s", dlerror()).text, opened);
}
