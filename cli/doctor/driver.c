#include "doctor/driver.h"

#include "doctor/child.h"
#include "doctor/library.h"
#include "doctor/paths.h"

#include <stdlib.h>
#include <string.h>

static const char *subject_of(const driver *which) {
    return which->source ? which->source : which->library;
}

/* `remedy`, or else doing without the driver. */
static void warn(const driver *which, const char *detail, const char *remedy) {
    const char *otherwise = "";

    if (which->source)
        otherwise = which->in_file ? "; or remove this file" : "; or take it out of the variable";
    report(VERDICT_WARNING, subject_of(which), detail, sentence_of("%s%s", remedy, otherwise).text);
}

static sentence pocl_cache_folder(void) {
    const char *own = fy_environment("POCL_CACHE_DIR");
    const char *xdg = fy_environment("XDG_CACHE_HOME");
    const char *home = fy_environment("HOME");

    if (own) return sentence_of("%s", own);
    if (xdg) return sentence_of("%s/pocl/kcache", xdg);
    return home ? sentence_of("%s/.cache/pocl/kcache", home) : sentence_of("/tmp/pocl/kcache");
}

static void explain_empty_pocl(const driver *which, const char *detail) {
    sentence folder = pocl_cache_folder();
    int error = path_try_making(folder.text);

    if (!error && fy_environment("POCL_DEVICES")) {
        report(VERDICT_WARNING, subject_of(which), detail, "correct POCL_DEVICES, or unset it");
        return;
    }
    sentence cause = error ? sentence_of("PoCL cannot create its cache folder, %s: %s", folder.text,
                                         strerror(error))
                           : sentence_of("PoCL does that when it cannot create its cache folder, "
                                         "%s. POCL_DEBUG=all shows other causes",
                                         folder.text);
    report(VERDICT_WARNING, subject_of(which), sentence_of("%s\n%s", detail, cause.text).text,
           "set POCL_CACHE_DIR to a folder that you can write to");
}

/* By a line of the library's notes on its search. */
static const char *cure_for(const driver *which, const char *note) {
    if (strstr(note, "OpenCL 1.2")) return "update the driver, since Ferry needs OpenCL 1.2";
    if (strstr(note, "no compiler")) return "install the driver's compiler package";
    if (strstr(note, "not available")) return "end the program that holds the device";
    if (strstr(note, "skipped")) return "update or reinstall the driver";
    if (strstr(note, "rusticl"))
        return "name your GPU's Mesa driver in RUSTICL_ENABLE, as radeonsi";
    if (strstr(which->library, "nvidia"))
        return "run nvidia-smi, which says if the kernel module is missing or of another version, "
               "as after an update without a reboot; in a container, pass the GPU in";
    return "see Hardware and Permissions below, if this machine has a device for the driver";
}

static void explain_notes(const driver *which, char *notes) {
    char *rest = NULL;

    for (char *line = strtok_r(notes, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        line += strspn(line, " ");
        if (strstr(line, "Portable Computing Language: lists no device"))
            explain_empty_pocl(which, line);
        else warn(which, line, cure_for(which, line));
    }
}

static void offer(const driver *which, const ferry_device *device) {
    cJSON *object = cJSON_CreateObject();

    cJSON_AddStringToObject(object, "name", device->name);
    cJSON_AddStringToObject(object, "platform", device->platform);
    cJSON_AddStringToObject(object, "library", which->library);
    cJSON_AddStringToObject(object, "source", subject_of(which));
    report_put(LIST_OFFERS, object);
}

static void report_working(const driver *which, const char *file) {
    fy_device *devices = NULL;
    size_t count = 0;

    if (fy_devices(&devices, &count)) return;
    for (size_t i = 0; i < count; i++)
        offer(which, &devices[i].about);
    sentence detail =
        sentence_of("%s, with %zu device%s\n%s, %s", file, count, count == 1 ? "" : "s",
                    devices->about.platform, devices->platform_version);
    if (which->source) {
        report(VERDICT_OK, which->source, detail.text, NULL);
        return;
    }
    report(
        VERDICT_NOTE, which->library,
        sentence_of("%s\nIt is installed but not registered with the loader. Ferry finds it, and "
                    "other OpenCL programs do not",
                    detail.text)
            .text,
        sentence_of("for those, as root: mkdir -p /etc/OpenCL/vendors && echo %s > "
                    "/etc/OpenCL/vendors/nvidia.icd",
                    which->library)
            .text);
}

static void probe(const void *state) {
    const driver *which = state;
    fy_text notes = {0};
    library opened;

    library_open(which->library, &opened);
    if (!opened.handle) {
        if (which->source || !opened.absent) warn(which, opened.detail.text, opened.cure.text);
        return;
    }
    if (!fy_driver_extension(opened.handle, FY_DRIVER_ENTRY)) {
        sentence detail = sentence_of("%s is not an OpenCL driver: it lacks " FY_DRIVER_ENTRY,
                                      opened.detail.text);
        warn(which, detail.text, "name the vendor's OpenCL library instead");
        return;
    }
    if (fy_devices_search(which->library, &notes)) report_working(which, opened.detail.text);
    if (notes.data) explain_notes(which, notes.data);
    fy_text_free(&notes);
}

void driver_examine(driver which) {
    child_fate fate;

    if (!child_run((child_task){.run = probe, .state = &which}, &fate))
        warn(&which, sentence_of("%s %s", which.library, fate.story.text).text,
             fate.hung ? "look for a stuck device in the output of dmesg, and reboot"
                       : "update or reinstall the driver");
}
