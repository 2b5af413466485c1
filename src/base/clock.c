#include "base/clock.h"

#include "base/checked.h"

#include <sched.h>
#include <time.h>

enum {
    SECOND = 1000000000,
    YIELD_AFTER = 50000,
    SLEEP_AFTER = 2000000,
    LONGEST_SLEEP = 4000000,
    SLEEP_SHARE = 32
};

int64_t fy_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * SECOND + now.tv_nsec;
}

static void sleep_for(int64_t nanoseconds) {
    struct timespec span = {.tv_sec = nanoseconds / SECOND, .tv_nsec = nanoseconds % SECOND};
    nanosleep(&span, NULL);
}

static void relax(void) {
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#endif
}

void fy_pace(fy_pacer *pacer) {
    int64_t now = fy_now();
    if (!pacer->start) pacer->start = now;

    int64_t waited = now - pacer->start;
    if (waited < YIELD_AFTER) relax();
    else if (waited < SLEEP_AFTER) sched_yield();
    else sleep_for(fy_min(waited / SLEEP_SHARE, LONGEST_SLEEP));
}
