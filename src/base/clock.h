/* Time, and waiting for something that can only be polled. */
#ifndef FY_BASE_CLOCK_H
#define FY_BASE_CLOCK_H

#include "base/thread.h"

/* Nanoseconds on a clock that never goes back. */
int64_t fy_now(void);

/* Wakes threads that sleep until something changes. */
typedef struct fy_bell {
    fy_mutex lock;
    pthread_cond_t rung;
    _Atomic uint64_t rings;
} fy_bell;

#define FY_BELL_INIT                                                                               \
    { FY_MUTEX_INIT, PTHREAD_COND_INITIALIZER, 0 }

void fy_bell_init(fy_bell *bell);
void fy_bell_destroy(fy_bell *bell);
void fy_bell_ring(fy_bell *bell);

/* Sleeps until `rings` is no longer `heard`. */
void fy_bell_await(fy_bell *bell, uint64_t heard);

/* Paces a polling loop. Start from {0}, and start again after progress. */
typedef struct fy_pacer {
    int64_t start;
    fy_bell *bell; /* optional: a ring ends a sleep, and counts as progress */
    uint64_t heard;
} fy_pacer;

/* Call between polls. It spins at first, so that short waits end at once. Later it sleeps for a
 * fixed share of the time waited so far, which bounds both the lateness and the processor time. */
void fy_pace(fy_pacer *pacer);

#endif
