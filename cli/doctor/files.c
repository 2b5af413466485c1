/* Ferry's own files: the cache and the tuning file. Programs run without either, and say nothing.
 */
#include "doctor/topics.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char cache_cure[] =
    "set FERRY_CACHE_DIR to a folder of your own that you can write to";

/* The library's message, less the name of its function. */
static const char *last_reason(void) {
    const char *colon = strstr(ferry_last_error(), ": ");
    return colon ? colon + 2 : ferry_last_error();
}

/* Only a real write shows a full disk or a spent quota. Gives an errno value. */
static int try_entry(const char *folder) {
    static const char contents[4096];
    sentence path = sentence_of("%s/programs/doctor.%ld", folder, (long)getpid());

    int error = fy_file_replace(path.text, contents, sizeof contents, true);
    return error ? error : fy_file_remove(path.text);
}

static void report_usage(const ferry_cache_usage *usage) {
    sentence detail = sentence_of("%" PRIu64 " programs, %s of at most %s", usage->entries,
                                  fy_bytes(usage->bytes).text, fy_bytes(usage->limit).text);

    if (usage->bytes < usage->limit - usage->limit / 10)
        report(VERDICT_OK, usage->folder, detail.text, NULL);
    else
        report(VERDICT_NOTE, usage->folder,
               sentence_of("%s, so the oldest are being dropped", detail.text).text,
               "raise FERRY_CACHE_LIMIT, if programs are slow to start");
}

void examine_cache(void) {
    ferry_cache_usage usage = FERRY_INIT(ferry_cache_usage);
    int64_t limit = -1;

    /* Builds pass over a bad limit, and it has been reported. */
    if (fy_environment_size("FERRY_CACHE_LIMIT", &limit)) unsetenv("FERRY_CACHE_LIMIT");
    if (!limit) {
        report(VERDICT_NOTE, "cache", "it is off, so every program compiles its kernels again",
               "unset FERRY_CACHE_LIMIT");
        return;
    }
    if (ferry_cache_describe(&usage)) {
        report(VERDICT_WARNING, "cache", last_reason(), cache_cure);
        return;
    }

    int error = try_entry(usage.folder);
    if (!error) report_usage(&usage);
    else
        report(VERDICT_WARNING, usage.folder,
               sentence_of("it cannot be written: %s", strerror(error)).text,
               error == ENOSPC || error == EDQUOT ? "make room on its disk, or set FERRY_CACHE_DIR"
                                                  : cache_cure);
}

void examine_tuning(void) {
    char *path = NULL;

    if (fy_tuning_path(&path) || !path)
        report(VERDICT_NOTE, "tuning file", "there is no place for one, so the presets are used",
               "set HOME or FERRY_TUNING_FILE before running `ferry tune`");
    else if (ferry_tuning_reload())
        report(VERDICT_WARNING, path, last_reason(),
               "correct the file, or remove it and run `ferry tune`");
    else if (!access(path, F_OK)) report(VERDICT_OK, path, "it is valid, and in use", NULL);
    else report(VERDICT_OK, path, "there is no such file, so the presets are used", NULL);
    free(path);
}
