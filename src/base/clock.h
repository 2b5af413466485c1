/* Time, and waiting for something that can only be polled. */
#ifndef FY_BASE_CLOCK_H
#define FY_BASE_CLOCK_H

#include <stdint.h>

/* Nanoseconds on a clock that never goes back. */
int64_t fy_now(void);

/* Paces a polling loop. Start from {0}, and start again after progress. */
typedef struct fy_pacer {
    int64_t start;
} fy_pacer;

/* Call between polls. It spins at first, so that short waits end at once. Later it sleeps for a
 * fixed share of the time waited so far, which bounds both the lateness and the processor time. */
void fy_pace(fy_pacer *pacer);

#endif
