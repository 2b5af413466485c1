#include "run/inspect.h"

#include "base/checked.h"
#include "device/errand.h"
#include "device/stall.h"
#include "memory/guard.h"
#include "memory/overlap.h"
#include "run/sentry.h"

#include <stdlib.h>

/* Launches take turns, so that none is blamed for another's write, and none comes between the copy
 * of an array and its return. Nothing under this waits for work that the program may hold back. */
static fy_mutex turn = FY_MUTEX_INIT;

/* Whether the work that is now in the queue will end without the program's help. */
static bool runs_freely(const ferry_queue *queue) {
    return !fy_has_foreign_work() && !fy_ledger_stalls(queue->timeline, UINT64_MAX);
}

/* Whether its allocation's guards are its own: the next position on its outermost axis is in one.
 */
static bool fills_block(const fy_operand *operand) {
    const ferry_array *array = &operand->array;
    int64_t step = 1;

    for (int i = 0; i < array->ndim && !operand->extent.contiguous; i++)
        step = fy_max(step, array->strides[i]);
    return !array->offset && operand->block->length - operand->extent.high < step;
}

/* A copy would hide the kernel's writes from anything else that uses the same elements meanwhile.
 */
static bool is_shared(const fy_call *call, const fy_passenger *leader) {
    fy_operand span = fy_operand_span(&leader->binding.operand);

    for (const fy_passenger *each = call->passengers; each < call->passengers + call->count;
         each++) {
        if (each == leader || each->leader != each) continue;
        fy_operand other = fy_operand_span(&each->binding.operand);
        if (fy_operands_overlap(&span, &other)) return true;
    }

    fy_lock(&fy_memory_lock);
    bool shared =
        span.block->tenure != FY_POOLED || !fy_block_is_quiet(span.block, call->queue->timeline);
    fy_unlock(&fy_memory_lock);
    return shared || !runs_freely(call->queue);
}

static bool needs_isolation(const fy_call *call, const fy_passenger *passenger) {
    const fy_operand *operand = &passenger->binding.operand;

    if (!passenger->needs.may_write ||
        !fy_guard_size(call->queue->context->device, operand->extent.high))
        return false;
    if (passenger->passage == FY_PASS_IN_PLACE) return true;
    return passenger->passage == FY_PASS_DIRECT && operand->block->storage.guard &&
           !fills_block(operand) && !is_shared(call, passenger);
}

static void isolate(fy_call *call) {
    for (fy_passenger *each = call->passengers; each < call->passengers + call->count; each++) {
        if (!needs_isolation(call, each)) continue;
        each->passage = FY_PASS_TEMPORARY;
        each->isolated = true;
    }
}

/* Says in `finished` whether it could wait for the work. */
static ferry_status take_turn(fy_call *call, const fy_grid *grid, const fy_sentry *sentry,
                              bool *finished) {
    fy_timeline *timeline = call->queue->timeline;

    fy_lock(&turn);
    ferry_status status = fy_call_carry_in(call, FY_BLOCKS);
    if (!status && sentry) status = fy_sentry_arm(sentry, timeline);
    if (!status) status = fy_instance_submit(call->instance, timeline, grid, call->settings);
    if (!status && sentry) status = fy_sentry_collect(sentry, timeline);
    if (!status) status = fy_call_carry_out(call, FY_BLOCKS);

    uint64_t ticket = fy_timeline_ticket(timeline);
    *finished = timeline->device->quirks.works_in_flush || runs_freely(call->queue);
    if (*finished) fy_timeline_drain_to(timeline, ticket);
    fy_unlock(&turn);
    return status;
}

typedef struct inquiry {
    fy_errand errand;
    fy_sentry *sentry;
    fy_phrase launch;
    size_t count;
    fy_operand copies[]; /* held, since one driver cannot release them while they are in use */
} inquiry;

static ferry_status run_inquiry(fy_errand *errand) {
    const inquiry *own = (inquiry *)errand;
    return fy_within(fy_sentry_judge(own->sentry), own->launch.text);
}

static void dispose_inquiry(fy_errand *errand) {
    inquiry *own = (inquiry *)errand;

    for (size_t i = 0; i < own->count; i++)
        fy_operand_close(NULL, &own->copies[i]);
    fy_sentry_destroy(own->sentry);
    free(own);
}

/* Takes the sentry over. */
static ferry_status judge_later(const fy_call *call, fy_sentry *sentry) {
    inquiry *own = calloc(1, sizeof *own + call->count * sizeof(fy_operand));
    if (!own) {
        fy_sentry_destroy(sentry);
        return fy_no_host_memory();
    }

    own->errand = (fy_errand){.run = run_inquiry, .dispose = dispose_inquiry};
    own->sentry = sentry;
    own->launch = fy_phrase_of("a queued run of `%s`", call->instance->signature->about.name);
    for (const fy_passenger *each = call->passengers; each < call->passengers + call->count;
         each++) {
        if (!each->isolated) continue;
        fy_operand_hold(&each->temporary);
        own->copies[own->count++] = each->temporary;
    }
    return fy_errand_submit(call->queue, &own->errand);
}

ferry_status fy_call_run_inspected(fy_call *call, const fy_grid *grid) {
    fy_timeline *timeline = call->queue->timeline;
    fy_point start = fy_timeline_point(timeline);
    fy_sentry *sentry = NULL;
    bool finished = false;

    isolate(call);
    ferry_status status = fy_call_make_buffers(call);
    if (!status) status = fy_sentry_create(call, &sentry);
    if (!status) status = fy_call_carry_in(call, FY_ORDINARY_MEMORY);
    if (!status) status = take_turn(call, grid, sentry, &finished);
    if (!status) status = fy_call_carry_out(call, FY_ORDINARY_MEMORY);

    if (call->names_host) status = fy_timeline_conclude(timeline, start, status);
    else if (!status && finished) status = fy_ledger_report(timeline, start.failures);
    else if (!status && sentry) return judge_later(call, sentry);

    if (!status && sentry) status = fy_sentry_judge(sentry);
    fy_sentry_destroy(sentry);
    return status;
}
