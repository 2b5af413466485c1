/* The ledger's state, for ledger.c and stall.c alone. All of it needs its lock. */
#ifndef FY_DEVICE_BOOKS_H
#define FY_DEVICE_BOOKS_H

#include "device/ledger.h"

typedef struct fy_wait {
    ferry_event *source;
    fy_timeline *waiter;
    uint64_t number; /* counts the waiter's waits from 1 */
    cl_event gate;   /* stands in for a source that the waiter's context cannot wait for */
    cl_event before; /* shows when the work up to `ticket` is done, should the wait stall */
    uint64_t ticket;
    struct fy_wait *next;
} fy_wait;

typedef struct fy_ledger_books {
    fy_mutex lock;
    /* Oldest first. Promises aside, an event depends only on older waits, so one pass settles a
     * chain. */
    fy_wait *waits;
    size_t gates; /* that are shut */
} fy_ledger_books;

extern fy_ledger_books fy_books;

/* As fy_ledger_breach(). */
fy_failure fy_books_breach(const fy_timeline *producer, uint64_t failures_before);

/* Queues a marker; NULL if that fails. */
cl_event fy_books_mark(const fy_timeline *timeline);

/* Passes on the outcomes of the waits that have ended, and says whether there were any. */
bool fy_books_settle(void);

#endif
