/* A context's plans. When there are too many, the one that was not used for longest goes. */
#include "ops/fft/plan.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PLANS = 64 };

static bool has_key(const fy_shelved *item, const void *key) {
    return !memcmp(&((const fy_fft_plan *)item)->key, key, sizeof(fy_fft_key));
}

static void destroy_plan(fy_shelved *item) {
    fy_fft_plan_destroy((fy_fft_plan *)item);
}

static ferry_status create_shelf(fy_context *context, void **state) {
    static const fy_shelf_rules rules = {MOST_PLANS, has_key, destroy_plan};

    (void)context;
    return fy_shelf_create(&rules, state);
}

/* Building takes long, so other threads' transforms run meanwhile. */
ferry_status fy_fft_plan_take(fy_op *op, const fy_fft_key *key, fy_fft_plan **plan) {
    static const fy_attachment attachment = {FY_SLOT_FFT_PLANS, create_shelf, fy_shelf_destroy};
    void *shelf = NULL;

    ferry_status status = fy_context_state(op->queue->context, &attachment, &shelf);
    *plan = status ? NULL : (fy_fft_plan *)fy_shelf_find(shelf, key);
    if (status || *plan) return status;

    fy_fft_plan *fresh = malloc(sizeof *fresh);
    if (!fresh) return fy_no_host_memory();
    *fresh = (fy_fft_plan){.key = *key};
    status = fy_fft_plan_build(op, fresh);
    if (status) fy_fft_plan_destroy(fresh);
    else *plan = (fy_fft_plan *)fy_shelf_add(shelf, key, &fresh->shelved);
    return status;
}

void fy_fft_plan_release(fy_fft_plan *plan) {
    fy_shelf_release(&plan->shelved);
}
