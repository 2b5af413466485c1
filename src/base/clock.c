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

static struct timespec timespec_of(int64_t nanoseconds) {
    return (struct timespec){.tv_sec = nanoseconds / SECOND,
                             .tv_nsec = (long)(nanoseconds % SECOND)};
}

void fy_bell_init(fy_bell *bell) {
    fy_mutex_init(&bell->lock);
    pthread_cond_init(&bell->rung, NULL);
    atomic_init(&bell->rings, 0);
}

void fy_bell_destroy(fy_bell *bell) {
    pthread_cond_destroy(&bell->rung);
    fy_mutex_destroy(&bell->lock);
}

void fy_bell_ring(fy_bell *bell) {
    fy_lock(&bell->lock);
    atomic_fetch_add(&bell->rings, 1);
    pthread_cond_broadcast(&bell->rung);
    fy_unlock(&bell->lock);
}

void fy_bell_await(fy_bell *bell, uint64_t heard) {
    fy_lock(&bell->lock);
    while (atomic_load(&bell->rings) == heard)
        pthread_cond_wait(&bell->rung, &bell->lock);
    fy_unlock(&bell->lock);
}

/* With the bell's lock held. MinGW's threads have no timed wait on the monotonic clock. */
static void listen_for(fy_bell *bell, int64_t now, int64_t nanoseconds) {
#ifdef _WIN32
    struct timespec span = timespec_of(nanoseconds);
    (void)now;
    pthread_cond_timedwait_relative_np(&bell->rung, &bell->lock, &span);
#else
    struct timespec end = timespec_of(now + nanoseconds);
    pthread_cond_clockwait(&bell->rung, &bell->lock, CLOCK_MONOTONIC, &end);
#endif
}

static void doze(const fy_pacer *pacer, int64_t now, int64_t nanoseconds) {
    fy_bell *bell = pacer->bell;

    if (!bell) {
        struct timespec span = timespec_of(nanoseconds);
        nanosleep(&span, NULL);
        return;
    }
    fy_lock(&bell->lock);
    if (atomic_load(&bell->rings) == pacer->heard) listen_for(bell, now, nanoseconds);
    fy_unlock(&bell->lock);
}

static void relax(void) {
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#endif
}

void fy_pace(fy_pacer *pacer) {
    int64_t now = fy_now();
    uint64_t rings = pacer->bell ? atomic_load(&pacer->bell->rings) : 0;
    if (!pacer->start || rings != pacer->heard) pacer->start = now;
    pacer->heard = rings;

    int64_t waited = now - pacer->start;
    if (waited < YIELD_AFTER) relax();
    else if (waited < SLEEP_AFTER) sched_yield();
    else doze(pacer, now, fy_min(waited / SLEEP_SHARE, LONGEST_SLEEP));
}
