/* Threads, locks, reference counts, and the guard against use after fork. */
#ifndef FY_BASE_THREAD_H
#define FY_BASE_THREAD_H

#include "base/error.h"

#include <pthread.h>
#include <stdatomic.h>

typedef pthread_mutex_t fy_mutex;
#define FY_MUTEX_INIT PTHREAD_MUTEX_INITIALIZER

static inline void fy_mutex_init(fy_mutex *mutex) {
    pthread_mutex_init(mutex, NULL);
}

static inline void fy_mutex_destroy(fy_mutex *mutex) {
    pthread_mutex_destroy(mutex);
}

static inline void fy_lock(fy_mutex *mutex) {
    pthread_mutex_lock(mutex);
}

static inline void fy_unlock(fy_mutex *mutex) {
    pthread_mutex_unlock(mutex);
}

typedef atomic_size_t fy_references;

static inline void fy_retain(fy_references *references) {
    atomic_fetch_add_explicit(references, 1, memory_order_relaxed);
}

/* True when that was the last reference. */
static inline bool fy_drop(fy_references *references) {
    return atomic_fetch_sub_explicit(references, 1, memory_order_acq_rel) == 1;
}

typedef pthread_t fy_thread;

/* Starts a thread that takes none of the program's signals. False if the system refuses. */
bool fy_thread_start(fy_thread *thread, void *(*run)(void *), void *argument);

static inline void fy_thread_join(fy_thread thread) {
    pthread_join(thread, NULL);
}

static inline void fy_thread_detach(fy_thread thread) {
    pthread_detach(thread);
}

/* How many processors the affinity mask and the control group's quota leave to the caller. */
int fy_processor_count(void);

/* Call before the first use of a driver: drivers hang in a forked child. */
void fy_watch_forks(void);
bool fy_forked(void);

/* Fails in a child that was forked after fy_watch_forks(). */
ferry_status fy_check_process(void);

#endif
