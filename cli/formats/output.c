#include "formats/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The outputs that have a temporary file. */
static _Atomic(output *) unfinished;

static void remove_temporaries(void) {
    for (const output *file = atomic_load(&unfinished); file; file = file->next)
        unlink(file->temporary);
}

static void on_signal(int number) {
    remove_temporaries(); /* NOLINT(bugprone-signal-handler): it only loads and unlinks */
    signal(number, SIG_DFL);
    raise(number);
}

static void watch(output *file) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};

    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        if (signal(signals[i], on_signal) == SIG_IGN) signal(signals[i], SIG_IGN);
    }
    file->next = atomic_load(&unfinished);
    atomic_store(&unfinished, file);
}

static void forget_temporary(output *file) {
    output *before = atomic_load(&unfinished);

    if (before == file) atomic_store(&unfinished, file->next);
    for (; before; before = before->next) {
        if (before->next == file) before->next = file->next;
    }
    free(file->temporary);
    file->temporary = NULL;
}

static cli_result failure(const output *file) {
    return cli_fail("cannot write %s: %s", file->name, strerror(errno));
}

/* The file that a path leads to, which need not exist yet. NULL, with errno, if its folder does
 * not. */
static char *resolve(const char *path) {
    char *whole = realpath(path, NULL);
    if (whole || errno != ENOENT) return whole;

    const char *slash = strrchr(path, '/');
    char *folder = slash ? strndup(path, (size_t)(slash - path) + 1) : strdup(".");
    char *real_folder = folder ? realpath(folder, NULL) : NULL;
    if (real_folder && asprintf(&whole, "%s/%s", real_folder, slash ? slash + 1 : path) < 0)
        whole = NULL;
    free(folder);
    free(real_folder);
    return whole;
}

static cli_result open_temporary(output *file) {
    static unsigned serial;
    struct stat existing;
    int folder_size = (int)(strrchr(file->target, '/') - file->target);

    file->temporary = cli_allocate((size_t)folder_size + NAME_MAX, 1);
    do {
        sprintf(file->temporary, "%.*s/.ferry-%ld-%u", folder_size, file->target, (long)getpid(),
                serial++);
        file->descriptor = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (file->descriptor < 0 && errno == EEXIST);

    if (file->descriptor < 0) {
        cli_result result = failure(file);
        forget_temporary(file);
        return result;
    }
    watch(file);
    file->is_open = true;
    if (!stat(file->target, &existing)) fchmod(file->descriptor, existing.st_mode & 0777);
    return CLI_OK;
}

static void remove_temporary(output *file) {
    if (file->is_open && file->descriptor != STDOUT_FILENO) close(file->descriptor);
    file->is_open = false;
    if (!file->temporary) return;
    unlink(file->temporary);
    forget_temporary(file);
}

static bool is_standard_output(const char *path) {
    struct stat named;
    struct stat given;
    return !stat(path, &named) && !fstat(STDOUT_FILENO, &given) && named.st_dev == given.st_dev &&
           named.st_ino == given.st_ino;
}

cli_result output_prepare(const char *path, bool is_text, output *file) {
    struct stat about;

    *file = (output){.name = path};
    if (!strcmp(path, "-") || is_standard_output(path)) {
        *file = (output){.name = "standard output", .is_open = true, .descriptor = STDOUT_FILENO};
        if (is_text || !isatty(STDOUT_FILENO)) return CLI_OK;
        return cli_misuse(
            "standard output is a terminal; pipe the array, name a file, or give --format csv");
    }

    bool exists = !stat(path, &about);
    if (exists && S_ISDIR(about.st_mode)) return cli_fail("cannot write %s: it is a folder", path);
    if (exists && access(path, W_OK)) return failure(file);
    if (exists && !S_ISREG(about.st_mode)) return CLI_OK;

    file->target = resolve(path);
    cli_result result = file->target ? open_temporary(file) : failure(file);
    remove_temporary(file);
    return result;
}

bool output_collides(const output *a, const output *b) {
    if (a->descriptor == STDOUT_FILENO && b->descriptor == STDOUT_FILENO) return true;
    return a->target && b->target && !strcmp(a->target, b->target);
}

static cli_result make_open(output *file) {
    if (file->is_open) return CLI_OK;
    if (file->target) return open_temporary(file);

    file->descriptor = open(file->name, O_WRONLY | O_CLOEXEC);
    file->is_open = file->descriptor >= 0;
    return file->is_open ? CLI_OK : failure(file);
}

cli_result output_write(output *file, const void *bytes, size_t size) {
    if (make_open(file)) return CLI_FAILED;

    for (const char *next = bytes; size;) {
        ssize_t written = write(file->descriptor, next, size);
        if (written < 0 && errno == EINTR) continue;
        if (written < 0) return failure(file);
        next += written;
        size -= (size_t)written;
    }
    return CLI_OK;
}

cli_result output_open_stream(output *file, FILE **stream) {
    if (make_open(file)) return CLI_FAILED;

    int descriptor = dup(file->descriptor);
    *stream = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (*stream) return CLI_OK;
    cli_result result = failure(file);
    if (descriptor >= 0) close(descriptor);
    return result;
}

cli_result output_close_stream(output *file, FILE *stream) {
    bool had_failed = ferror(stream);

    return fclose(stream) || had_failed ? failure(file) : CLI_OK;
}

cli_result output_commit(output *file) {
    if (!file->temporary) return CLI_OK;

    file->is_open = false;
    if (close(file->descriptor) || rename(file->temporary, file->target)) return failure(file);
    forget_temporary(file);
    return CLI_OK;
}

void output_discard(output *file) {
    remove_temporary(file);
    free(file->target);
    *file = (output){0};
}
