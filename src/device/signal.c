/* Signals. Setting a value records an event. A wait that comes after that is a wait for the event,
 * and one that comes first is a wait for a promise, which is forwarded to the event later. */
#include "base/census.h"
#include "base/clock.h"
#include "base/trace.h"
#include "device/event.h"
#include "device/queue.h"
#include "device/stall.h"

#include <ferry/signal.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct mark {
    uint64_t value;
    ferry_event *event;
    struct mark *next;
} mark;

struct ferry_signal {
    fy_references references; /* the program's, and one for each thread that waits */
    fy_timeline *producer;
    uint64_t failures_before;
    fy_bell bell;

    fy_mutex lock;
    uint64_t reached;
    uint64_t highest_set;
    fy_failure lost; /* why no value that is not in `sets` will come */
    mark *sets;      /* the values on their way, in order */
    mark **sets_end;
    mark *promises;
};

static ferry_status check_signal(const ferry_signal *signal) {
    ferry_status status = fy_require(signal);
    return status ? status : fy_check_process();
}

static void remove_mark(mark **link) {
    mark *removed = *link;

    *link = removed->next;
    ferry_event_release(removed->event);
    free(removed);
}

/* The functions from here to the next such comment need the lock. */

static void lose(ferry_signal *signal, fy_failure why) {
    if (!signal->lost.error) signal->lost = why;
    while (signal->promises) {
        fy_ledger_keep(signal->promises->event, signal->lost);
        remove_mark(&signal->promises);
    }
}

static void catch_up(ferry_signal *signal) {
    fy_failure failure = {0};

    while (signal->sets && fy_ledger_poll(signal->sets->event, &failure) && !failure.error) {
        signal->reached = signal->sets->value;
        remove_mark(&signal->sets);
    }
    if (!signal->sets) signal->sets_end = &signal->sets;
    if (!failure.error) failure = fy_ledger_breach(signal->producer, signal->failures_before);
    if (failure.error) lose(signal, failure);
}

/* The event that brings a value above `reached`, if that has been set. */
static ferry_event *event_for(const ferry_signal *signal, uint64_t value) {
    const mark *set = value <= signal->highest_set ? signal->sets : NULL;
    while (set && set->value < value)
        set = set->next;
    return set ? set->event : NULL;
}

static ferry_status set_value(ferry_signal *signal, uint64_t value) {
    if (atomic_load(&signal->producer->closed))
        return fy_invalid("the signal's producer queue was released");
    if (value <= signal->highest_set)
        return fy_invalid("the value is %" PRIu64 ", and must be above the last one, %" PRIu64,
                          value, signal->highest_set);
    catch_up(signal);
    if (signal->lost.error)
        return fy_within(fy_failure_status(signal->lost), "the signal ended at a failure");

    for (const mark *promise = signal->promises; promise; promise = promise->next) {
        if (promise->value <= value && fy_ledger_depends_on(signal->producer, promise->event))
            return fy_invalid("the producer waits for a queue that waits for %" PRIu64
                              " of this signal, so both would wait for ever",
                              promise->value);
    }

    mark *set = calloc(1, sizeof *set);
    ferry_status status =
        set ? fy_event_record(signal->producer, &set->event) : fy_no_host_memory();
    if (status) {
        lose(signal, fy_failure_of(signal->producer->device, ferry_last_error()));
        free(set);
        return status;
    }
    set->value = signal->highest_set = value;
    *signal->sets_end = set;
    signal->sets_end = &set->next;

    for (mark **link = &signal->promises; *link;) {
        if ((*link)->value > value) {
            link = &(*link)->next;
            continue;
        }
        fy_ledger_forward((*link)->event, set->event);
        remove_mark(link);
    }
    return FERRY_OK;
}

static ferry_status add_wait(ferry_signal *signal, fy_timeline *waiter, uint64_t value) {
    catch_up(signal);
    if (value <= signal->reached) return FERRY_OK;
    ferry_event *event = event_for(signal, value);
    if (event) return fy_ledger_add_wait(waiter, event);
    if (waiter == signal->producer)
        return fy_invalid("the queue is the signal's own producer, and has not set %" PRIu64
                          " yet, so it would wait for ever",
                          value);

    if (waiter->device->quirks.works_in_flush && !signal->lost.error)
        return fy_fail(FERRY_ERROR_UNSUPPORTED, "on %s, set a value before a queue waits for it",
                       waiter->device->about.name);

    mark *promise = calloc(1, sizeof *promise);
    if (!promise) return fy_no_host_memory();
    *promise = (mark){.value = value, .next = signal->promises};
    signal->promises = promise;

    ferry_status status =
        fy_ledger_promise(signal->producer, signal->failures_before, &promise->event);
    if (!status) status = fy_ledger_add_wait(waiter, promise->event);
    if (status && promise->event) fy_ledger_keep(promise->event, (fy_failure){0});
    if (status) remove_mark(&signal->promises);
    else if (signal->lost.error) lose(signal, signal->lost);
    return status;
}

/* Whether the value has come or never will. */
static bool look(ferry_signal *signal, uint64_t value, fy_failure *failure) {
    catch_up(signal);
    *failure = (fy_failure){0};
    if (value <= signal->reached) return true;

    ferry_event *event = event_for(signal, value);
    if (event) return fy_ledger_poll(event, failure);
    *failure = signal->lost;
    return failure->error != CL_SUCCESS;
}

/* The functions from here on take the lock. */

static void drop_signal(ferry_signal *signal) {
    if (!fy_drop(&signal->references)) return;
    while (signal->sets)
        remove_mark(&signal->sets);
    fy_timeline_release(signal->producer);
    fy_bell_destroy(&signal->bell);
    fy_mutex_destroy(&signal->lock);
    free(signal);
}

ferry_status ferry_signal_create(ferry_queue *producer, ferry_signal **signal) {
    FY_TRACE_CALL();
    if (signal) *signal = NULL;
    ferry_status status = fy_require(signal);
    if (!status) status = fy_queue_check(producer);
    if (status) return fy_within(status, __func__);

    ferry_signal *made = calloc(1, sizeof *made);
    if (!made) return fy_within(fy_no_host_memory(), __func__);
    fy_retain(&made->references);
    made->producer = fy_timeline_retain(producer->timeline);
    made->failures_before = atomic_load(&made->producer->failures);
    made->sets_end = &made->sets;
    fy_bell_init(&made->bell);
    fy_mutex_init(&made->lock);
    FY_CENSUS_ENTER(made, "signal");
    *signal = made;
    return FERRY_OK;
}

ferry_status ferry_signal_set(ferry_signal *signal, uint64_t value) {
    FY_TRACE_CALL();
    ferry_status status = check_signal(signal);
    if (status) return fy_within(status, __func__);

    /* A thread that this wakes may release the signal at once. */
    fy_retain(&signal->references);
    fy_lock(&signal->lock);
    status = set_value(signal, value);
    fy_unlock(&signal->lock);
    fy_bell_ring(&signal->bell);
    drop_signal(signal);
    return fy_within(status, __func__);
}

ferry_status ferry_queue_wait_signal(ferry_queue *queue, ferry_signal *signal, uint64_t value) {
    FY_TRACE_CALL();
    ferry_status status = fy_queue_check(queue);
    if (!status) status = fy_require(signal);
    if (status) return fy_within(status, __func__);

    fy_lock(&signal->lock);
    status = add_wait(signal, queue->timeline, value);
    fy_unlock(&signal->lock);
    return fy_within(status, __func__);
}

static ferry_status await(ferry_signal *signal, uint64_t value, double seconds) {
    fy_pacer pacer = {.bell = &signal->bell};
    int64_t start = fy_now();
    fy_failure failure;

    for (;;) {
        bool late = (double)(fy_now() - start) * 1e-9 >= seconds;

        fy_lock(&signal->lock);
        bool known = look(signal, value, &failure);
        uint64_t reached = signal->reached;
        uint64_t highest_set = signal->highest_set;
        fy_unlock(&signal->lock);
        if (known) return fy_failure_status(failure);
        if (late)
            return fy_fail(FERRY_ERROR_TIMEOUT,
                           "the signal did not reach %" PRIu64 " in %s s. It is at %" PRIu64
                           ", and its producer has queued values up to %" PRIu64,
                           value, fy_number(seconds, false).text, reached, highest_set);
        fy_pace(&pacer);
    }
}

ferry_status ferry_signal_wait(ferry_signal *signal, uint64_t value, double seconds) {
    FY_TRACE_CALL();
    ferry_status status = check_signal(signal);
    if (!status && isnan(seconds)) status = fy_invalid("`seconds` is not a number");
    if (status) return fy_within(status, __func__);

    fy_retain(&signal->references);
    status = await(signal, value, seconds);
    drop_signal(signal);
    return fy_within(status, __func__);
}

void ferry_signal_release(ferry_signal *signal) {
    if (!signal || fy_forked()) return;

    fy_census_leave(signal);
    fy_lock(&signal->lock);
    lose(signal, fy_failure_of(signal->producer->device,
                               "the signal was released before it was set to that value"));
    fy_unlock(&signal->lock);
    fy_bell_ring(&signal->bell);
    drop_signal(signal);
    fy_close_parked_queues();
}
