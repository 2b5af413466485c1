/* The linker sends the program's calls of these functions here; see CMakeLists.txt. Those of the
 * driver and of other shared libraries are not affected. */
#include "heap.h"

#include <dirent.h>
#include <errno.h>
#include <locale.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

static atomic_long requests, doomed_request, faults, live;
static atomic_bool lasts;

void heap_fail(long n, bool lasting) {
    doomed_request = 0;
    requests = 0;
    lasts = lasting;
    doomed_request = n;
}

long heap_faults(void) {
    return faults;
}

long heap_live(void) {
    return live;
}

static bool is_refused(void) {
    long doomed = doomed_request;
    long request = ++requests;

    if (!doomed || request < doomed || (request > doomed && !lasts)) return false;
    faults++;
    errno = ENOMEM;
    return true;
}

static void *counted(void *block) {
    live += block != NULL;
    return block;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
#define WRAP(result, name, parameters)                                                             \
    result __real_##name parameters;                                                               \
    result __wrap_##name parameters

WRAP(void *, malloc, (size_t size)) {
    return is_refused() ? NULL : counted(__real_malloc(size));
}

WRAP(void *, calloc, (size_t count, size_t size)) {
    return is_refused() ? NULL : counted(__real_calloc(count, size));
}

WRAP(void *, realloc, (void *block, size_t size)) {
    if (is_refused()) return NULL;
    return block ? __real_realloc(block, size) : counted(__real_realloc(NULL, size));
}

WRAP(int, posix_memalign, (void **block, size_t alignment, size_t size)) {
    int error = is_refused() ? ENOMEM : __real_posix_memalign(block, alignment, size);
    live += !error;
    return error;
}

WRAP(void, free, (void *block)) {
    live -= block != NULL;
    __real_free(block);
}

WRAP(char *, realpath, (const char *path, char *room)) {
    if (room) return __real_realpath(path, room);
    return is_refused() ? NULL : counted(__real_realpath(path, NULL));
}

WRAP(locale_t, newlocale, (int categories, const char *name, locale_t base)) {
    return is_refused() ? (locale_t)0 : __real_newlocale(categories, name, base);
}

WRAP(DIR *, opendir, (const char *path)) {
    return is_refused() ? NULL : __real_opendir(path);
}

WRAP(int, pthread_create,
     (pthread_t * thread, const pthread_attr_t *how, void *(*run)(void *), void *argument)) {
    return is_refused() ? EAGAIN : __real_pthread_create(thread, how, run, argument);
}

/* On a busy machine a yield gives away milliseconds, and a sweep has many short waits. */
WRAP(int, sched_yield, (void)) {
    return nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
