#include "base/thread.h"

#include "base/checked.h"
#include "base/file.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static atomic_bool forked;

bool fy_thread_start(fy_thread *thread, void *(*run)(void *), void *argument) {
    /* Faults stay open: they are sent to the thread that causes them, and may have a handler. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    sigset_t blocked;
    sigset_t before;

    sigfillset(&blocked);
    for (size_t i = 0; i < FY_LENGTH(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int error = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return !error;
}

/* A container's share of processors. The file holds "QUOTA PERIOD", or "max PERIOD". */
static int64_t quota_processors(void) {
    int64_t processors = INT64_MAX;
    fy_text text = {0};

    if (!fy_file_read("/sys/fs/cgroup/cpu.max", 256, &text)) {
        char *rest = NULL;
        int64_t quota = strtoll(fy_text_string(&text), &rest, 10);
        int64_t period = strtoll(rest, NULL, 10);
        if (quota > 0 && period > 0) processors = fy_divide_up(quota, period);
    }
    fy_text_free(&text);
    return processors;
}

int fy_processor_count(void) {
    int64_t count = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) count = CPU_COUNT(&allowed);
#endif
    return (int)fy_max(1, fy_min(count, quota_processors()));
}

static void note_fork(void) {
    atomic_store(&forked, true);
}

static void register_fork_handler(void) {
    pthread_atfork(NULL, NULL, note_fork);
}

void fy_watch_forks(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_fork_handler);
}

bool fy_forked(void) {
    return atomic_load_explicit(&forked, memory_order_relaxed);
}

ferry_status fy_check_process(void) {
    if (!fy_forked()) return FERRY_OK;
    return fy_fail(FERRY_ERROR_FORKED,
                   "this process was forked after its parent had used OpenCL, and drivers do not "
                   "survive that; fork before the first call to Ferry, or exec in the child");
}
