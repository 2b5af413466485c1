#include "device/relay.h"

#include "base/clock.h"
#include "device/books.h"

#include <stdlib.h>

typedef struct relay {
    fy_thread thread;
    bool has_ended; /* it will not look at the ledger again */
} relay;

/* The latest one, until it is joined. The ledger's lock guards this, and what it points to. */
static relay *current;

static fy_bell bell = FY_BELL_INIT;

static void *run(void *argument) {
    relay *self = argument;
    fy_pacer pacer = {.bell = &bell};

    for (;;) {
        fy_lock(&fy_books.lock);
        if (!self->has_ended && fy_books_settle()) pacer.start = 0;
        if (!fy_books.gates) self->has_ended = true;
        bool ended = self->has_ended;
        fy_unlock(&fy_books.lock);
        if (ended) return NULL;
        fy_pace(&pacer);
    }
}

static void join(relay *ended) {
    if (ended) fy_thread_join(ended->thread);
    free(ended);
}

ferry_status fy_relay_start(void) {
    if (current && !current->has_ended) return FERRY_OK;

    /* This one ended by itself, and so needs the lock no more. */
    join(current);
    current = calloc(1, sizeof *current);
    if (!current) return fy_no_host_memory();
    if (fy_thread_start(&current->thread, run, current)) return FERRY_OK;

    free(current);
    current = NULL;
    return fy_fail(FERRY_ERROR_MEMORY, "the system cannot start another thread");
}

void fy_relay_wake(void) {
    fy_bell_ring(&bell);
}

void fy_relay_dismiss(void) {
    fy_lock(&fy_books.lock);
    relay *idle = fy_books.gates ? NULL : current;
    if (idle) {
        idle->has_ended = true;
        current = NULL;
    }
    fy_unlock(&fy_books.lock);

    fy_relay_wake();
    join(idle);
}
