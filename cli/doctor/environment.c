/* Ferry's variables, and those of others that decide which devices there are. */
#include "doctor/paths.h"
#include "doctor/topics.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_THREADS = 256 };

/* False, with the reason, for a value that cannot be used. */
typedef bool judge(const char *value, fy_phrase *why);

static bool is_size(const char *value, fy_phrase *why) {
    int64_t bytes = 0;

    *why = fy_phrase_of("is not a size");
    return fy_parse_size(value, &bytes);
}

static bool is_thread_count(const char *value, fy_phrase *why) {
    char *end = NULL;
    long count = strtol(value, &end, 10);

    *why = fy_phrase_of("is not a number from 1 to %d", MOST_THREADS);
    return !*end && count >= 1 && count <= MOST_THREADS;
}

static bool is_switch(const char *value, fy_phrase *why) {
    *why = fy_phrase_of("is neither 0 nor 1");
    return !strcmp(value, "0") || !strcmp(value, "1");
}

static bool is_writable(const char *value, fy_phrase *why) {
    int error = strcmp(value, "-") != 0 ? path_try_writing(value) : 0;

    *why = fy_phrase_of("cannot be written: %s", strerror(error));
    return !error;
}

typedef struct variable {
    const char *name;
    judge *accepts; /* NULL if a later topic tries the value */
    verdict otherwise;
    const char *example;
} variable;

static const variable variables[] = {
    {.name = "FERRY_DEVICE"},
    {.name = "FERRY_OPENCL_LIBRARY"},
    {.name = "FERRY_CACHE_DIR"},
    {.name = "FERRY_TUNING_FILE"},
    {"FERRY_MEMORY_LIMIT", is_size, VERDICT_FAILED, "a size, as 256M or 2G"},
    {"FERRY_CACHE_LIMIT", is_size, VERDICT_WARNING, "a size, as 256M or 2G"},
    {"FERRY_THREADS", is_thread_count, VERDICT_FAILED, "a number, as 8"},
    {"FERRY_CHECK", is_switch, VERDICT_FAILED, "1"},
    {"FERRY_TRACE", is_writable, VERDICT_FAILED, "a file in a folder that you can write to"},
    {"FERRY_LOG", is_writable, VERDICT_FAILED,
     "a file that you can write, or to - for standard error"},
};

/* Only these are shown, since a report is made to be passed on. */
static const char *const foreign_patterns[] = {
    "OCL_ICD_*",          "OPENCL_VENDOR_PATH",         "OPENCL_LAYERS",   "POCL_*",
    "RUSTICL_*",          "*_VISIBLE_DEVICES",          "LD_LIBRARY_PATH", "LD_PRELOAD",
    "GPU_DEVICE_ORDINAL", "NVIDIA_DRIVER_CAPABILITIES",
};

static void report_unknown(const char *name) {
    fy_text cure = {0};

    fy_text_print(&cure, "check its spelling against");
    for (size_t i = 0; i < FY_LENGTH(variables); i++)
        fy_text_print(&cure, "%s %s", i ? "," : "", variables[i].name);
    report(VERDICT_WARNING, name, "Ferry has no such variable", fy_text_string(&cure));
    fy_text_free(&cure);
}

static void examine_own(const char *name, const char *value) {
    const variable *known = NULL;
    fy_phrase why;

    for (size_t i = 0; i < FY_LENGTH(variables); i++) {
        if (!strcmp(name, variables[i].name)) known = &variables[i];
    }
    if (!known) report_unknown(name);
    else if (!known->accepts || known->accepts(value, &why)) report(VERDICT_OK, name, value, NULL);
    else
        report(known->otherwise, name, sentence_of("\"%s\" %s", value, why.text).text,
               sentence_of("unset it, or set it to %s", known->example).text);
}

static bool examine_variable(const char *name, const char *value) {
    if (!fnmatch("FERRY_*", name, 0)) {
        bool counts = *value && fnmatch("FERRY_TEST_*", name, 0);
        if (counts) examine_own(name, value);
        return counts;
    }
    if (!strcmp(name, "CUDA_VISIBLE_DEVICES") && (!*value || *value == '-')) {
        report(VERDICT_WARNING, name, sentence_of("\"%s\" hides every NVIDIA GPU", value).text,
               "unset it, or list the GPUs' numbers in it");
        return true;
    }
    for (size_t i = 0; i < FY_LENGTH(foreign_patterns) && *value; i++) {
        if (fnmatch(foreign_patterns[i], name, 0)) continue;
        report(VERDICT_OK, name, value, NULL);
        return true;
    }
    return false;
}

void examine_environment(void) {
    bool any = false;

    for (char **entry = environ; *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        if (!equals) continue;
        fy_phrase name = fy_phrase_of("%.*s", (int)(equals - *entry), *entry);
        any |= examine_variable(name.text, equals + 1);
    }
    if (!any) report(VERDICT_OK, "variables", "none of Ferry's or OpenCL's is set", NULL);
}
