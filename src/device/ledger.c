#include "device/ledger.h"

#include "base/clock.h"
#include "device/books.h"
#include "device/relay.h"

#include <stdlib.h>

fy_ledger_books fy_books = {.lock = FY_MUTEX_INIT};

static fy_wait **waits_end = &fy_books.waits;

static void conclude(ferry_event *event) {
    event->settled = true;
    if (!event->link) return;
    *event->link = event->next;
    if (event->next) event->next->link = event->link;
}

/* Fails the timeline, and those of its events that come after its first `waits_before` waits and
 * after the work that is known to be done. */
static void fail_timeline(fy_timeline *timeline, fy_failure failure, uint64_t waits_before) {
    if (!timeline->failure.error) timeline->failure = failure;
    timeline->latest = failure;
    atomic_store(&timeline->failed, true);
    atomic_fetch_add(&timeline->failures, 1);

    for (ferry_event *event = timeline->pending; event; event = event->next) {
        bool affected = failure.inherited ? event->waits_before > waits_before
                                          : !fy_timeline_reached(timeline, event->ticket);
        if (affected && !event->failure.error) event->failure = failure;
    }
}

static bool awaits_waits(const ferry_event *event) {
    return event->timeline && atomic_load(&event->timeline->waits_settled) < event->waits_before;
}

static bool refresh_command(ferry_event *event) {
    fy_timeline *timeline = event->timeline;
    if (event->settled) return true;

    cl_int state = fy_command_state(event->marker);
    if (state > 0 || awaits_waits(event)) return false;
    if (state == CL_COMPLETE) {
        if (timeline) fy_timeline_advance(timeline, event->ticket);
    } else if (!event->failure.error) {
        event->failure = (fy_failure){.error = state, .device = timeline ? timeline->device : NULL};
        if (timeline) fail_timeline(timeline, event->failure, 0);
    }
    conclude(event);
    return true;
}

fy_failure fy_books_breach(const fy_timeline *producer, uint64_t failures_before) {
    if (atomic_load(&producer->failures) != failures_before) return producer->latest;
    if (!atomic_load(&producer->closed)) return (fy_failure){0};
    return fy_failure_of(producer->device,
                         "the signal's producer was released before it set that value");
}

/* A producer's failure shows in its events, which nobody else may be looking at. */
static void watch(const fy_timeline *producer) {
    for (ferry_event *event = producer->pending; event; event = event->next)
        refresh_command(event);
}

static bool refresh(ferry_event *event) {
    if (event->marker || event->settled) return refresh_command(event);

    if (event->target) {
        event->settled = refresh_command(event->target);
        event->failure = event->target->failure;
    } else if (event->timeline) {
        watch(event->timeline);
        event->failure = fy_books_breach(event->timeline, event->failures_before);
        event->settled = event->failure.error != CL_SUCCESS;
    }
    return event->settled;
}

static void drop_event(ferry_event *event) {
    while (event && fy_drop(&event->references)) {
        ferry_event *target = event->target;
        if (!event->settled) conclude(event);
        if (event->marker) fy_cl.ReleaseEvent(event->marker);
        fy_timeline_release(event->timeline);
        free(event);
        event = target;
    }
}

static void pass_before(fy_wait *entry, bool leaving) {
    cl_int state = fy_command_state(entry->before);
    if (state > 0 && !leaving) return;

    if (state < 0)
        fail_timeline(entry->waiter, (fy_failure){.error = state, .device = entry->waiter->device},
                      0);
    if (state <= 0) fy_timeline_advance(entry->waiter, entry->ticket);
    fy_cl.ReleaseEvent(entry->before);
    entry->before = NULL;
}

static bool settle_entry(fy_wait *entry) {
    fy_timeline *waiter = entry->waiter;
    if (entry->number != atomic_load(&waiter->waits_settled) + 1) return false;
    bool settled = refresh(entry->source);
    if (entry->before) pass_before(entry, settled);
    if (!settled) return false;

    fy_failure failure = entry->source->failure;
    failure.inherited = true;
    if (failure.error) fail_timeline(waiter, failure, entry->number - 1);
    if (entry->gate) {
        /* A gate that stayed shut would hang its queue, so a refusal is tried again next pass. */
        if (fy_cl.SetUserEventStatus(entry->gate, CL_COMPLETE) && fy_command_state(entry->gate) > 0)
            return false;
        fy_cl.ReleaseEvent(entry->gate);
        fy_books.gates--;
    }
    waiter->first_stalled = 0;
    atomic_store(&waiter->waits_settled, entry->number);
    return true;
}

/* Says whether any wait was settled. */
static bool settle_waits(bool stop_at_first_open) {
    bool progress = false;
    fy_wait **link = &fy_books.waits;

    while (*link) {
        fy_wait *entry = *link;
        if (!settle_entry(entry)) {
            if (stop_at_first_open) return progress;
            link = &entry->next;
            continue;
        }
        *link = entry->next;
        drop_event(entry->source);
        fy_timeline_release(entry->waiter);
        free(entry);
        progress = true;
    }
    waits_end = link;
    return progress;
}

bool fy_books_settle(void) {
    return settle_waits(false);
}

static ferry_status make_gate(const fy_timeline *waiter, cl_event *gate) {
    ferry_status status = fy_relay_start();
    if (status) return status;

    cl_int error = CL_SUCCESS;
    *gate = fy_cl.CreateUserEvent(waiter->context, &error);
    if (!error) fy_books.gates++;
    fy_relay_wake();
    return fy_check(error, "clCreateUserEvent");
}

cl_event fy_books_mark(const fy_timeline *timeline) {
    cl_event marker = NULL;
    if (fy_cl.EnqueueMarkerWithWaitList(timeline->handle, 0, NULL, &marker)) return NULL;
    if (!fy_timeline_flush(timeline)) return marker;
    fy_cl.ReleaseEvent(marker);
    return NULL;
}

/* The barrier is queued under the lock, which keeps the relay from releasing its gate first. */
static ferry_status enter_wait(fy_wait *entry, cl_int *result) {
    fy_timeline *waiter = entry->waiter;
    ferry_event *event = entry->source;

    settle_waits(true);
    if (!refresh(event)) {
        bool foreign =
            !event->marker || !event->timeline || event->timeline->context != waiter->context;
        ferry_status status = foreign ? make_gate(waiter, &entry->gate) : FERRY_OK;
        if (status) return status;

        entry->ticket = fy_timeline_ticket(waiter);
        if (fy_books.gates && !fy_timeline_reached(waiter, entry->ticket))
            entry->before = fy_books_mark(waiter);
        *result = fy_cl.EnqueueBarrierWithWaitList(waiter->handle, 1,
                                                   foreign ? &entry->gate : &event->marker, NULL);
    }
    fy_retain(&event->references);
    fy_timeline_retain(waiter);
    entry->number = atomic_fetch_add(&waiter->waits_added, 1) + 1;
    *waits_end = entry;
    waits_end = &entry->next;
    return FERRY_OK;
}

ferry_status fy_ledger_add_wait(fy_timeline *timeline, ferry_event *event) {
    fy_wait *entry = calloc(1, sizeof *entry);
    if (!entry) return fy_no_host_memory();
    entry->source = event;
    entry->waiter = timeline;

    cl_int result = CL_SUCCESS;
    fy_lock(&fy_books.lock);
    ferry_status status = enter_wait(entry, &result);
    fy_unlock(&fy_books.lock);
    if (!status) return fy_timeline_submit(timeline, result, "clEnqueueBarrierWithWaitList");
    free(entry);
    return status;
}

void fy_ledger_add_event(ferry_event *event) {
    fy_timeline *timeline = event->timeline;

    fy_lock(&fy_books.lock);
    event->failure = timeline->failure;
    event->link = &timeline->pending;
    event->next = timeline->pending;
    if (event->next) event->next->link = &event->next;
    timeline->pending = event;
    fy_unlock(&fy_books.lock);
}

void fy_ledger_release_event(ferry_event *event) {
    fy_lock(&fy_books.lock);
    drop_event(event);
    fy_unlock(&fy_books.lock);
}

ferry_status fy_ledger_promise(fy_timeline *producer, uint64_t failures_before,
                               ferry_event **promise) {
    *promise = calloc(1, sizeof **promise);
    if (!*promise) return fy_no_host_memory();

    fy_retain(&(*promise)->references);
    (*promise)->timeline = producer ? fy_timeline_retain(producer) : NULL;
    (*promise)->failures_before = failures_before;
    return FERRY_OK;
}

void fy_ledger_keep(ferry_event *promise, fy_failure failure) {
    fy_lock(&fy_books.lock);
    if (!promise->settled) promise->failure = failure;
    promise->settled = true;
    settle_waits(false);
    fy_unlock(&fy_books.lock);
}

void fy_ledger_forward(ferry_event *promise, ferry_event *target) {
    fy_retain(&target->references);
    fy_lock(&fy_books.lock);
    promise->target = target;
    fy_unlock(&fy_books.lock);
    fy_relay_wake();
}

fy_failure fy_ledger_breach(fy_timeline *producer, uint64_t failures_before) {
    fy_lock(&fy_books.lock);
    fy_failure failure = fy_books_breach(producer, failures_before);
    fy_unlock(&fy_books.lock);
    return failure;
}

void fy_ledger_close(fy_timeline *timeline) {
    atomic_store(&timeline->closed, true);
    fy_relay_wake();
}

bool fy_ledger_poll(ferry_event *event, fy_failure *failure) {
    fy_lock(&fy_books.lock);
    if (awaits_waits(event)) settle_waits(false);
    bool settled = refresh(event);
    *failure = event->failure;
    fy_unlock(&fy_books.lock);
    return settled;
}

/* It looks under the lock, so that the relay has let go of those waits' objects too. Otherwise the
 * relay could still be in the driver when the program exits. */
void fy_ledger_settle(fy_timeline *timeline, uint64_t count) {
    fy_pacer pacer = {0};

    for (bool settled = count == 0; !settled;) {
        fy_lock(&fy_books.lock);
        if (atomic_load(&timeline->waits_settled) < count) settle_waits(false);
        settled = atomic_load(&timeline->waits_settled) >= count;
        fy_unlock(&fy_books.lock);
        if (!settled) fy_pace(&pacer);
    }
}

void fy_ledger_fail(fy_timeline *timeline, cl_int error) {
    fy_lock(&fy_books.lock);
    fail_timeline(timeline, (fy_failure){.error = error, .device = timeline->device}, 0);
    fy_unlock(&fy_books.lock);
}

static fy_failure take_failure(fy_timeline *timeline) {
    fy_lock(&fy_books.lock);
    fy_failure failure = timeline->failure.error ? timeline->failure : timeline->latest;
    timeline->failure = (fy_failure){0};
    atomic_store(&timeline->failed, false);
    fy_unlock(&fy_books.lock);
    return failure;
}

ferry_status fy_ledger_report(fy_timeline *timeline, uint64_t failures_before) {
    if (!atomic_load(&timeline->failed) && atomic_load(&timeline->failures) == failures_before)
        return FERRY_OK;
    return fy_failure_status(take_failure(timeline));
}

void fy_ledger_forget(fy_timeline *timeline) {
    take_failure(timeline);
}

ferry_status fy_failure_status(fy_failure failure) {
    if (!failure.error) return FERRY_OK;
    if (*failure.detail.text)
        return fy_fail(FERRY_ERROR_EXECUTION, "%s, so results since the last wait are unreliable",
                       failure.detail.text);
    return fy_fail(FERRY_ERROR_EXECUTION,
                   "%s failed on %s with %s, so results since the last wait are unreliable. The "
                   "usual cause is a kernel that reads or writes outside an array",
                   failure.inherited ? "work that this queue waited for" : "queued work",
                   failure.device ? failure.device->about.name : "the program's own queue",
                   fy_error_name(failure.error).text);
}
