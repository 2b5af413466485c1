/* Where drivers are registered, by the rules of ocl-icd and of Khronos' loader together. Whether
 * the loader in use really took a driver shows later, among the devices. */
#include "doctor/driver.h"
#include "doctor/paths.h"
#include "doctor/topics.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_FILE = 4096 };

static const char line_cure[] = "make the file one line, the name of the driver's library";

static bool nvidia_is_registered;

static void examine_registered(driver which) {
    nvidia_is_registered |= strstr(which.library, "libnvidia-opencl") != NULL;
    driver_examine(which);
}

/* What loaders would take for a part of the library's name, or NULL. */
static const char *flaw_in(const char *line) {
    size_t size = strlen(line);

    if (!strncmp(line, "\xef\xbb\xbf", 3) || !strncmp(line, "\xff\xfe", 2))
        return "it starts with a byte order mark";
    if (line[size - 1] == '\r') return "its line ends in CRLF, as on Windows";
    if (strchr(" \t", line[0]) || strchr(" \t", line[size - 1]))
        return "it has blanks around the library's name";
    return NULL;
}

static void examine_line(const char *path, const char *line) {
    const char *flaw = *line ? flaw_in(line) : NULL;

    if (!*line) report(VERDICT_WARNING, path, "its first line is empty", line_cure);
    else if (!flaw) examine_registered((driver){line, path, true});
    else
        report(VERDICT_WARNING, path,
               sentence_of("%s, so a loader looks for the wrong name", flaw).text,
               sentence_of("%s, with nothing around it but a plain newline", line_cure).text);
}

static void examine_file(const char *path) {
    struct stat about;
    fy_text text = {0};

    int error = stat(path, &about) ? errno : 0;
    if (!error && !S_ISREG(about.st_mode)) {
        report(VERDICT_WARNING, path, "it is not a regular file", "remove it");
        return;
    }
    if (!error) error = fy_file_read(path, LARGEST_FILE, &text);
    if (error) {
        report(VERDICT_WARNING, path, sentence_of("it cannot be read: %s", strerror(error)).text,
               error == EACCES ? "let every user read it (chmod a+r)" : line_cure);
    } else {
        const char *start = fy_text_string(&text);
        examine_line(path, sentence_of("%.*s", (int)strcspn(start, "\n"), start).text);
    }
    fy_text_free(&text);
}

/* `variable` is the one that named the folder, or NULL. */
static void examine_folder(const char *folder, const char *variable) {
    int count = paths_visit(folder, "*.icd", examine_file);
    int error = count < 0 ? errno : 0;

    if (count > 0) return;
    sentence detail = error ? sentence_of("it cannot be listed: %s", strerror(error))
                            : sentence_of("it has no .icd file");
    if (error == EACCES)
        report(VERDICT_WARNING, folder, detail.text, "let every user read it (chmod a+rx)");
    else if (variable)
        report(VERDICT_WARNING, folder, detail.text,
               sentence_of("correct %s, or unset it", variable).text);
    else
        report(VERDICT_NOTE, folder, sentence_of("no driver is registered; %s", detail.text).text,
               NULL);
}

/* OCL_ICD_VENDORS is a folder, an .icd file, or a library. */
static void examine_vendors(void) {
    const char *chosen = fy_environment("OCL_ICD_VENDORS");
    const char *moved = fy_environment("OPENCL_VENDOR_PATH");
    const char *folder = moved ? moved : "/etc/OpenCL/vendors";
    struct stat about;

    if (!chosen) {
        examine_folder(folder, moved ? "OPENCL_VENDOR_PATH" : NULL);
    } else if (!stat(chosen, &about) && S_ISDIR(about.st_mode)) {
        examine_folder(chosen, "OCL_ICD_VENDORS");
    } else if (!fnmatch("*.icd", chosen, 0)) {
        sentence inside = sentence_of("%s/%s", folder, chosen);
        examine_file(!strchr(chosen, '/') && !access(inside.text, F_OK) ? inside.text : chosen);
    } else {
        examine_registered((driver){chosen, "OCL_ICD_VENDORS", false});
    }
}

static void examine_filenames(void) {
    const char *list = fy_environment("OCL_ICD_FILENAMES");

    while (list && *list) {
        size_t size = strcspn(list, ":");
        sentence name = sentence_of("%.*s", (int)size, list);
        if (size) examine_registered((driver){name.text, "OCL_ICD_FILENAMES", false});
        list += size + (list[size] == ':');
    }
}

void examine_drivers(void) {
    const char *only = fy_environment("FERRY_OPENCL_LIBRARY");
    const cJSON *is_loader = cJSON_GetArrayItem(report_items(LIST_LOADED), 0);

    if (only && cJSON_IsFalse(is_loader)) {
        driver_examine((driver){only, "FERRY_OPENCL_LIBRARY", false});
        return;
    }
    examine_filenames();
    examine_vendors();
    if (!only && !nvidia_is_registered) driver_examine((driver){.library = fy_nvidia_driver});
}
