#include "device/stall.h"

#include "device/books.h"

static atomic_bool foreign_work;

static bool is_stalled(const fy_timeline *timeline, uint64_t count) {
    return timeline->first_stalled && timeline->first_stalled <= count;
}

/* What counts as the start of a stall. */
typedef struct cause {
    bool user_events;
    const ferry_event *only;
} cause;

static const cause any_cause = {.user_events = true};

static bool event_stalls(const ferry_event *event, cause why) {
    if (!event->settled && event->target) event = event->target;
    if (event->settled) return false;
    if (!event->timeline) return event->by_program && why.user_events;
    if (event->marker) return is_stalled(event->timeline, event->waits_before);
    return why.only ? event == why.only
                    : !fy_books_breach(event->timeline, event->failures_before).error;
}

/* Spreads stalls from their causes, until they reach no further. */
static void find_stalls(cause why) {
    for (fy_wait *entry = fy_books.waits; entry; entry = entry->next)
        entry->waiter->first_stalled = 0;
    for (bool spread = fy_books.gates > 0; spread;) {
        spread = false;
        for (fy_wait *entry = fy_books.waits; entry; entry = entry->next) {
            if (is_stalled(entry->waiter, entry->number) || !event_stalls(entry->source, why))
                continue;
            entry->waiter->first_stalled = entry->number;
            spread = true;
        }
    }
}

static bool stalls(const fy_timeline *timeline, uint64_t count, cause why) {
    if (!fy_books.gates ||
        atomic_load(&timeline->waits_settled) == atomic_load(&timeline->waits_added))
        return false;
    find_stalls(why);
    return is_stalled(timeline, count);
}

bool fy_ledger_stalls(fy_timeline *timeline, uint64_t count) {
    fy_lock(&fy_books.lock);
    bool stalled = stalls(timeline, count, any_cause);
    fy_unlock(&fy_books.lock);
    return stalled;
}

bool fy_ledger_awaits_promise(fy_timeline *timeline, uint64_t *ticket) {
    *ticket = 0;
    fy_lock(&fy_books.lock);
    bool stalled = stalls(timeline, UINT64_MAX, (cause){0});
    for (const fy_wait *entry = fy_books.waits; entry && stalled; entry = entry->next) {
        if (entry->waiter == timeline && entry->number == timeline->first_stalled && entry->before)
            *ticket = entry->ticket;
    }
    fy_unlock(&fy_books.lock);
    return stalled;
}

bool fy_ledger_depends_on(fy_timeline *timeline, const ferry_event *promise) {
    fy_lock(&fy_books.lock);
    bool stalled = stalls(timeline, UINT64_MAX, (cause){.only = promise});
    fy_unlock(&fy_books.lock);
    return stalled;
}

bool fy_ledger_expects_errand(void) {
    bool expected = false;

    fy_lock(&fy_books.lock);
    find_stalls(any_cause);
    for (const fy_wait *entry = fy_books.waits; entry && !expected; entry = entry->next) {
        const ferry_event *source = entry->source;
        expected = !source->marker && !source->timeline && !source->settled &&
                   !is_stalled(entry->waiter, entry->number);
    }
    fy_unlock(&fy_books.lock);
    return expected;
}

void fy_note_foreign_work(void) {
    atomic_store(&foreign_work, true);
}

bool fy_has_foreign_work(void) {
    return atomic_load(&foreign_work);
}

bool fy_ledger_mark(fy_timeline *timeline, cl_event *marker) {
    fy_lock(&fy_books.lock);
    bool stalled = stalls(timeline, UINT64_MAX, any_cause);
    *marker = stalled ? NULL : fy_books_mark(timeline);
    fy_unlock(&fy_books.lock);
    return !stalled;
}
