/* The versions that a bug report needs. */
#include "doctor/topics.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#ifdef __clang__
#define COMPILER __VERSION__
#else
#define COMPILER "GCC " __VERSION__
#endif

/* What follows `key` on the file's first line that starts with it, less separators and quotes. */
static fy_phrase value_in(const char *path, const char *key) {
    fy_phrase value = {""};
    char line[512];

    FILE *file = fopen(path, "r");
    if (!file) return value;
    while (!*value.text && fgets(line, sizeof line, file)) {
        if (strncmp(line, key, strlen(key)) != 0) continue;
        const char *start = line + strlen(key);
        start += strspn(start, " \t:=\"");
        value = fy_phrase_of("%.*s", (int)strcspn(start, "\"\n"), start);
    }
    fclose(file);
    return value;
}

static void report_operating_system(void) {
    fy_phrase release = value_in("/etc/os-release", "PRETTY_NAME");
    struct utsname kernel = {0};
    char libc[64] = "";

    uname(&kernel);
#ifdef _CS_GNU_LIBC_VERSION
    confstr(_CS_GNU_LIBC_VERSION, libc, sizeof libc);
#endif
    sentence detail =
        sentence_of("%s%s%s %s on %s%s%s", release.text, *release.text ? ", " : "", kernel.sysname,
                    kernel.release, kernel.machine, *libc ? ", " : "", libc);
    report(VERDICT_OK, "operating system", detail.text, NULL);
}

static void report_host(void) {
    fy_phrase model = value_in("/proc/cpuinfo", "model name");
    uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);

    sentence detail =
        sentence_of("%s%s%d of %ld processors usable, %s", model.text, *model.text ? ", " : "",
                    fy_processor_count(), sysconf(_SC_NPROCESSORS_ONLN), fy_bytes(memory).text);
    report(VERDICT_OK, "host", detail.text, NULL);
}

void examine_system(void) {
    fy_phrase nvidia = value_in("/proc/driver/nvidia/version", "NVRM version");

    report(VERDICT_OK, "Ferry", sentence_of("%s, built by " COMPILER, ferry_version()).text, NULL);
    report_operating_system();
    report_host();
    if (*nvidia.text) report(VERDICT_OK, "NVIDIA's kernel module", nvidia.text, NULL);
}
