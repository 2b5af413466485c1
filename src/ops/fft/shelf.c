/* A context's plans. When there are too many, the one that was not used for longest goes. */
#include "ops/fft/plan.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PLANS = 64 };

typedef struct fy_fft_shelf {
    fy_mutex lock;
    fy_fft_plan *plans; /* the latest used first */
} fy_fft_shelf;

static ferry_status create_shelf(fy_context *context, void **state) {
    (void)context;
    fy_fft_shelf *shelf = calloc(1, sizeof *shelf);
    if (!shelf) return fy_no_host_memory();
    fy_mutex_init(&shelf->lock);
    *state = shelf;
    return FERRY_OK;
}

static void destroy_shelf(void *state) {
    fy_fft_shelf *shelf = state;

    while (shelf->plans) {
        fy_fft_plan *next = shelf->plans->next;
        fy_fft_plan_destroy(shelf->plans);
        shelf->plans = next;
    }
    fy_mutex_destroy(&shelf->lock);
    free(shelf);
}

/* Finds the plan or else, if it is given, shelves `fresh`, and counts one more user. It leaves in
 * `*fresh` what is to be destroyed. */
static fy_fft_plan *take(fy_fft_shelf *shelf, const fy_fft_key *key, fy_fft_plan **fresh) {
    fy_fft_plan **idlest = NULL;
    int count = 0;

    fy_lock(&shelf->lock);
    fy_fft_plan **link = &shelf->plans;
    for (; *link && memcmp(&(*link)->key, key, sizeof *key) != 0; link = &(*link)->next) {
        if (!(*link)->users) idlest = link;
        count++;
    }

    fy_fft_plan *plan = *link;
    if (plan) {
        *link = plan->next;
    } else if (*fresh) {
        plan = *fresh;
        *fresh = count >= MOST_PLANS && idlest ? *idlest : NULL;
        if (*fresh) *idlest = (*fresh)->next;
    }
    if (plan) {
        plan->users++;
        plan->next = shelf->plans;
        shelf->plans = plan;
    }
    fy_unlock(&shelf->lock);
    return plan;
}

/* Building takes long, so other threads' transforms run meanwhile. */
ferry_status fy_fft_plan_take(fy_op *op, const fy_fft_key *key, fy_fft_plan **plan) {
    static const fy_attachment attachment = {FY_SLOT_FFT_PLANS, create_shelf, destroy_shelf};
    fy_fft_plan *fresh = NULL;
    void *shelf = NULL;

    ferry_status status = fy_context_state(op->queue->context, &attachment, &shelf);
    *plan = status ? NULL : take(shelf, key, &fresh);
    if (status || *plan) return status;

    fresh = malloc(sizeof *fresh);
    if (!fresh) return fy_no_host_memory();
    *fresh = (fy_fft_plan){.key = *key, .shelf = shelf};
    status = fy_fft_plan_build(op, fresh);
    if (!status) *plan = take(shelf, key, &fresh);
    fy_fft_plan_destroy(fresh);
    return status;
}

void fy_fft_plan_release(fy_fft_plan *plan) {
    fy_lock(&plan->shelf->lock);
    plan->users--;
    fy_unlock(&plan->shelf->lock);
}
