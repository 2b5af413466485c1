#include "device/spare.h"

#include <stdlib.h>

enum { MOST_SPARES = 8 };

typedef struct spares {
    _Atomic(fy_timeline *) timelines[MOST_SPARES];
} spares;

static ferry_status create_spares(fy_context *context, void **state) {
    (void)context;
    *state = calloc(1, sizeof(spares));
    return *state ? FERRY_OK : fy_no_host_memory();
}

static void destroy_spares(void *state) {
    spares *kept = state;

    for (int i = 0; i < MOST_SPARES; i++)
        fy_timeline_release(atomic_load(&kept->timelines[i]));
    free(kept);
}

ferry_status fy_queue_borrow(fy_context *context, ferry_queue *queue) {
    static const fy_attachment attachment = {FY_SLOT_SPARES, create_spares, destroy_spares};
    fy_timeline *timeline = NULL;
    void *state = NULL;

    *queue = (ferry_queue){.borrowed = true};
    ferry_status status = fy_context_state(context, &attachment, &state);
    for (int i = 0; i < MOST_SPARES && !status && !timeline; i++)
        timeline = atomic_exchange(&((spares *)state)->timelines[i], NULL);
    if (!status && !timeline)
        status = fy_timeline_create(context->device, context->handle, false, &timeline);
    if (status) return status;

    queue->context = fy_context_retain(context);
    queue->timeline = timeline;
    return FERRY_OK;
}

void fy_queue_return(ferry_queue *queue) {
    fy_timeline *timeline = queue->timeline;
    if (!timeline) return;

    spares *kept = atomic_load(&queue->context->states[FY_SLOT_SPARES]);
    fy_timeline_drain(timeline);
    for (int i = 0; i < MOST_SPARES && timeline && !atomic_load(&timeline->failures); i++)
        timeline = atomic_exchange(&kept->timelines[i], timeline);
    fy_timeline_release(timeline);
    fy_context_release(queue->context);
    *queue = (ferry_queue){0};
}

ferry_status fy_queue_escort(ferry_queue *queue, bool uploads, ferry_queue *escort) {
    fy_context *context = queue->context;
    fy_timeline *kept = atomic_load(&queue->escorts[uploads]);
    fy_timeline *made = NULL;

    if (!kept) {
        ferry_status status = fy_timeline_create(context->device, context->handle, false, &made);
        if (status) return status;
        if (atomic_compare_exchange_strong(&queue->escorts[uploads], &kept, made)) kept = made;
        else fy_timeline_release(made);
    }
    *escort = (ferry_queue){.context = context, .timeline = kept};
    return FERRY_OK;
}
