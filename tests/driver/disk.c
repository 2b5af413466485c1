/* A library to preload, which makes a disk fail under one folder. TEST_DISK is "HOW N FOLDER", and
 * N counts the steps that change something there: making, writing, syncing, closing and naming.
 *
 *   kill   the process gets SIGKILL at the Nth step, halfway through if that is a write
 *   full   the Nth step and all after it fail with ENOSPC; a write first takes half of its bytes
 *
 * It prints "disk: struck" to standard error at that step. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static bool kills;
static long doomed_step;
static const char *folder;
static atomic_long steps;

__attribute__((constructor)) static void start(void) {
    const char *setting = getenv("TEST_DISK");
    char *rest = NULL;

    if (!setting) return;
    kills = !strncmp(setting, "kill", 4);
    doomed_step = strtol(setting + 4, &rest, 10);
    folder = rest + 1;
}

static bool is_inside(const char *path) {
    return folder && !strncmp(path, folder, strlen(folder));
}

static bool writes_inside(int descriptor) {
    char link[64];
    char path[PATH_MAX] = "";

    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    return readlink(link, path, sizeof path - 1) > 0 && is_inside(path) &&
           (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

static bool fails(void) {
    static const char note[] = "disk: struck\n";
    long step = ++steps;

    if (step < doomed_step) return false;
    if (step == doomed_step) NEXT(write)(STDERR_FILENO, note, sizeof note - 1);
    if (kills) raise(SIGKILL);
    errno = ENOSPC;
    return true;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int open(const char *path, int flags, ...) {
    bool makes = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    va_list arguments;

    va_start(arguments, flags);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized) */
    mode_t mode = makes ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return makes && is_inside(path) && fails() ? -1 : NEXT(open)(path, flags, mode);
}

ssize_t write(int descriptor, const void *bytes, size_t size) {
    if (!writes_inside(descriptor)) return NEXT(write)(descriptor, bytes, size);

    ssize_t half = steps + 1 == doomed_step ? NEXT(write)(descriptor, bytes, size / 2) : 0;
    if (!fails()) return NEXT(write)(descriptor, bytes, size);
    return half > 0 ? half : -1;
}

int fsync(int descriptor) {
    return writes_inside(descriptor) && fails() ? -1 : NEXT(fsync)(descriptor);
}

/* A network's file system may say only now that there was no room. */
int close(int descriptor) {
    if (!writes_inside(descriptor) || !fails()) return NEXT(close)(descriptor);
    NEXT(close)(descriptor);
    errno = ENOSPC;
    return -1;
}

int mkdir(const char *path, mode_t mode) {
    return is_inside(path) && access(path, F_OK) && fails() ? -1 : NEXT(mkdir)(path, mode);
}

int rename(const char *from, const char *to) {
    return is_inside(to) && fails() ? -1 : NEXT(rename)(from, to);
}

int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags) {
    return is_inside(to) && fails() ? -1 : NEXT(linkat)(from_folder, from, to_folder, to, flags);
}

static ssize_t write_stream(void *descriptor, const char *bytes, size_t size) {
    size_t done = 0;

    for (ssize_t part = 1; done < size && part > 0; done += part > 0 ? (size_t)part : 0)
        part = write(*(int *)descriptor, bytes + done, size - done);
    return (ssize_t)done;
}

static int close_stream(void *descriptor) {
    int number = *(int *)descriptor;

    free(descriptor);
    return close(number);
}

/* The C library's own streams do not call the functions above. */
FILE *fdopen(int descriptor, const char *mode) {
    int *kept = writes_inside(descriptor) ? malloc(sizeof *kept) : NULL;
    if (!kept) return NEXT(fdopen)(descriptor, mode);

    *kept = descriptor;
    return fopencookie(kept, mode,
                       (cookie_io_functions_t){.write = write_stream, .close = close_stream});
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
