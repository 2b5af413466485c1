#include "device/errand.h"

#include "base/clock.h"
#include "device/event.h"

#include <stdlib.h>

typedef struct fy_courier {
    const fy_device *device;
    fy_thread thread;
    fy_bell bell;

    fy_mutex lock; /* also keeps errands in the order of their promises */
    fy_errand *first;
    fy_errand **end;
    bool dismissed;
} fy_courier;

static void end_errand(fy_errand *errand, fy_failure failure) {
    ferry_event *promise = errand->promise;

    ferry_event_release(errand->start);
    errand->dispose(errand);
    if (promise) fy_ledger_keep(promise, failure);
    ferry_event_release(promise);
}

/* NULL once the courier is dismissed. */
static fy_errand *next_errand(fy_courier *courier) {
    for (;;) {
        uint64_t heard = atomic_load(&courier->bell.rings);

        fy_lock(&courier->lock);
        fy_errand *errand = courier->first;
        if (errand) courier->first = errand->next;
        if (!courier->first) courier->end = &courier->first;
        bool dismissed = courier->dismissed;
        fy_unlock(&courier->lock);
        if (errand || dismissed) return errand;
        fy_bell_await(&courier->bell, heard);
    }
}

static void *serve(void *argument) {
    fy_courier *courier = argument;

    for (fy_errand *errand = next_errand(courier); errand; errand = next_errand(courier)) {
        fy_failure failure = {0};
        if (fy_event_await(errand->start)) fy_ledger_poll(errand->start, &failure);
        else if (errand->run(errand)) failure = fy_failure_of(courier->device, ferry_last_error());
        end_errand(errand, failure);
    }
    return NULL;
}

static void destroy_courier(fy_courier *courier) {
    fy_bell_destroy(&courier->bell);
    fy_mutex_destroy(&courier->lock);
    free(courier);
}

static ferry_status hire(ferry_queue *queue) {
    fy_courier *courier = calloc(1, sizeof *courier);
    if (!courier) return fy_no_host_memory();
    courier->device = queue->context->device;
    courier->end = &courier->first;
    fy_bell_init(&courier->bell);
    fy_mutex_init(&courier->lock);

    if (!fy_thread_start(&courier->thread, serve, courier)) {
        destroy_courier(courier);
        return fy_fail(FERRY_ERROR_MEMORY, "the system cannot start another thread");
    }
    atomic_store(&queue->courier, courier);
    return FERRY_OK;
}

static ferry_status courier_of(ferry_queue *queue, fy_courier **courier) {
    fy_lock(&queue->context->lock);
    ferry_status status = atomic_load(&queue->courier) ? FERRY_OK : hire(queue);
    fy_unlock(&queue->context->lock);
    *courier = atomic_load(&queue->courier);
    return status;
}

static ferry_status enter(fy_courier *courier, fy_timeline *timeline, fy_errand *errand) {
    fy_lock(&courier->lock);
    ferry_status status = fy_event_record(timeline, &errand->start);
    if (!status) status = fy_ledger_add_wait(timeline, errand->promise);
    if (!status) {
        *courier->end = errand;
        courier->end = &errand->next;
    }
    fy_unlock(&courier->lock);
    fy_bell_ring(&courier->bell);
    return status;
}

ferry_status fy_errand_submit(ferry_queue *queue, fy_errand *errand) {
    fy_courier *courier = NULL;

    errand->start = errand->promise = NULL;
    errand->next = NULL;
    ferry_status status = courier_of(queue, &courier);
    if (!status) status = fy_ledger_promise(NULL, 0, &errand->promise);
    if (!status) status = enter(courier, queue->timeline, errand);
    if (status) end_errand(errand, (fy_failure){0});
    return status;
}

void fy_courier_dismiss(ferry_queue *queue) {
    fy_courier *courier = atomic_load(&queue->courier);
    if (!courier) return;

    fy_lock(&courier->lock);
    courier->dismissed = true;
    fy_unlock(&courier->lock);
    fy_bell_ring(&courier->bell);
    fy_thread_join(courier->thread);
    destroy_courier(courier);
}
