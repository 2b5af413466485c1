#include "device/ledger.h"

#include "base/clock.h"

#include <stdlib.h>

typedef struct wait_entry {
    ferry_event *source;
    fy_timeline *waiter;
    uint64_t number; /* counts the waiter's waits from 1 */
    cl_event gate;   /* stands in for a source of another context */
    struct wait_entry *next;
} wait_entry;

static fy_mutex lock = FY_MUTEX_INIT;

/* Oldest first. An event depends only on older waits, so one pass settles a whole chain. */
static wait_entry *waits;
static wait_entry **waits_end = &waits;
static size_t gate_count;
static bool relay_running;

static void conclude(ferry_event *event) {
    event->settled = true;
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

static bool refresh(ferry_event *event) {
    fy_timeline *timeline = event->timeline;
    if (event->settled) return true;

    cl_int state = fy_command_state(event->marker);
    if (state > 0 || atomic_load(&timeline->waits_settled) < event->waits_before) return false;
    if (state == CL_COMPLETE) {
        fy_timeline_advance(timeline, event->ticket);
    } else if (!event->failure.error) {
        event->failure = (fy_failure){state, false, timeline->device};
        fail_timeline(timeline, event->failure, 0);
    }
    conclude(event);
    return true;
}

static void drop_event(ferry_event *event) {
    if (!fy_drop(&event->references)) return;
    if (!event->settled) conclude(event);
    fy_cl.ReleaseEvent(event->marker);
    fy_timeline_release(event->timeline);
    free(event);
}

static bool settle_entry(wait_entry *entry) {
    fy_timeline *waiter = entry->waiter;
    if (entry->number != atomic_load(&waiter->waits_settled) + 1) return false;
    if (!refresh(entry->source)) return false;

    fy_failure failure = entry->source->failure;
    failure.inherited = true;
    if (failure.error) fail_timeline(waiter, failure, entry->number - 1);
    if (entry->gate) {
        /* A gate that stayed shut would hang its queue, so a refusal is tried again next pass. */
        if (fy_cl.SetUserEventStatus(entry->gate, CL_COMPLETE) && fy_command_state(entry->gate) > 0)
            return false;
        fy_cl.ReleaseEvent(entry->gate);
        gate_count--;
    }
    atomic_store(&waiter->waits_settled, entry->number);
    return true;
}

/* Says whether any wait was settled. */
static bool settle_waits(bool stop_at_first_open) {
    bool progress = false;
    wait_entry **link = &waits;

    while (*link) {
        wait_entry *entry = *link;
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

/* Runs while any gate is shut, so that work crosses devices without a call from the program. */
static void *relay(void *unused) {
    fy_pacer pacer = {0};

    (void)unused;
    for (;;) {
        fy_lock(&lock);
        if (settle_waits(false)) pacer = (fy_pacer){0};
        bool needed = relay_running = gate_count > 0;
        fy_unlock(&lock);
        if (!needed) return NULL;
        fy_pace(&pacer);
    }
}

static ferry_status make_gate(const fy_timeline *waiter, cl_event *gate) {
    if (!relay_running) {
        fy_thread thread;
        if (!fy_thread_start(&thread, relay, NULL))
            return fy_fail(FERRY_ERROR_MEMORY, "the system cannot start another thread");
        fy_thread_detach(thread);
        relay_running = true;
    }

    cl_int error = CL_SUCCESS;
    *gate = fy_cl.CreateUserEvent(waiter->context, &error);
    if (!error) gate_count++;
    return fy_check(error, "clCreateUserEvent");
}

/* The barrier is queued under the lock, which keeps the relay from releasing its gate first. */
static ferry_status enter_wait(wait_entry *entry, cl_int *result) {
    fy_timeline *waiter = entry->waiter;
    ferry_event *event = entry->source;

    settle_waits(true);
    if (!refresh(event)) {
        bool foreign = event->timeline->context != waiter->context;
        ferry_status status = foreign ? make_gate(waiter, &entry->gate) : FERRY_OK;
        if (status) return status;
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
    wait_entry *entry = calloc(1, sizeof *entry);
    if (!entry) return fy_no_host_memory();
    entry->source = event;
    entry->waiter = timeline;

    cl_int result = CL_SUCCESS;
    fy_lock(&lock);
    ferry_status status = enter_wait(entry, &result);
    fy_unlock(&lock);
    if (!status) return fy_timeline_submit(timeline, result, "clEnqueueBarrierWithWaitList");
    free(entry);
    return status;
}

void fy_ledger_add_event(ferry_event *event) {
    fy_timeline *timeline = event->timeline;

    fy_lock(&lock);
    event->failure = timeline->failure;
    event->link = &timeline->pending;
    event->next = timeline->pending;
    if (event->next) event->next->link = &event->next;
    timeline->pending = event;
    fy_unlock(&lock);
}

void fy_ledger_release_event(ferry_event *event) {
    fy_lock(&lock);
    drop_event(event);
    fy_unlock(&lock);
}

bool fy_ledger_poll(ferry_event *event, fy_failure *failure) {
    fy_lock(&lock);
    if (atomic_load(&event->timeline->waits_settled) < event->waits_before) settle_waits(false);
    bool settled = refresh(event);
    *failure = event->failure;
    fy_unlock(&lock);
    return settled;
}

/* It looks under the lock, so that the relay has let go of those waits' objects too. Otherwise the
 * relay could still be in the driver when the program exits. */
void fy_ledger_settle(fy_timeline *timeline, uint64_t count) {
    fy_pacer pacer = {0};

    for (bool settled = count == 0; !settled;) {
        fy_lock(&lock);
        if (atomic_load(&timeline->waits_settled) < count) settle_waits(false);
        settled = atomic_load(&timeline->waits_settled) >= count;
        fy_unlock(&lock);
        if (!settled) fy_pace(&pacer);
    }
}

void fy_ledger_fail(fy_timeline *timeline, cl_int error) {
    fy_lock(&lock);
    fail_timeline(timeline, (fy_failure){error, false, timeline->device}, 0);
    fy_unlock(&lock);
}

ferry_status fy_ledger_report(fy_timeline *timeline, uint64_t failures_before) {
    if (!atomic_load(&timeline->failed) && atomic_load(&timeline->failures) == failures_before)
        return FERRY_OK;

    fy_lock(&lock);
    fy_failure failure = timeline->failure.error ? timeline->failure : timeline->latest;
    timeline->failure = (fy_failure){0};
    atomic_store(&timeline->failed, false);
    fy_unlock(&lock);
    return fy_failure_status(failure);
}

ferry_status fy_failure_status(fy_failure failure) {
    if (!failure.error) return FERRY_OK;
    return fy_fail(FERRY_ERROR_EXECUTION,
                   "%s failed on %s with %s, so results since the last wait are unreliable. The "
                   "usual cause is a kernel that reads or writes outside an array",
                   failure.inherited ? "work that this queue waited for" : "queued work",
                   failure.device->about.name, fy_error_name(failure.error).text);
}
