#include "transfer/aside.h"

#include "base/checked.h"
#include "device/errand.h"
#include "device/spare.h"
#include "transfer/bridge.h"

#include <stdlib.h>
#include <string.h>

/* With nothing to wait for, a copy up to this size takes less time than sending an errand. */
#define LARGEST_ON_THE_SPOT FY_MIB

typedef struct task {
    fy_errand errand;
    fy_context *home;
    fy_route *route;
    fy_operand to;
    fy_operand from;
    char element[];
} task;

static fy_context *context_for(fy_context *home, const fy_operand *own, const fy_operand *other) {
    const fy_operand *deciding = fy_on_device(own) ? own : other;
    return deciding->block && fy_on_device(deciding) ? deciding->block->context : home;
}

static ferry_status open_bank(fy_context *context, const fy_operand *operand, fy_bank *bank) {
    ferry_status status = fy_queue_borrow(context, &bank->queue);
    return status ? status : fy_operand_enlist(&bank->queue, operand, &bank->operand);
}

static ferry_status copy_now(fy_context *home, const fy_operand *destination,
                             const fy_operand *source, fy_route *route) {
    fy_context *to_context = context_for(home, destination, source);
    fy_context *from_context = context_for(home, source, destination);
    bool bridged = to_context != from_context;
    fy_bank to = {0};
    fy_bank from = {0};
    ferry_queue *from_queue = bridged ? &from.queue : &to.queue;

    ferry_status status = open_bank(to_context, destination, &to);
    if (!status)
        status = bridged ? open_bank(from_context, source, &from)
                         : fy_operand_enlist(from_queue, source, &from.operand);
    if (!status)
        status = bridged && route == fy_copy ? fy_bridge(&to, &from)
                                             : route(&to.queue, &to.operand, &from.operand);
    if (!status) status = fy_timeline_wait(to.queue.timeline);
    if (!status) status = fy_timeline_wait(from_queue->timeline);

    fy_operand_close(&to.queue, &to.operand);
    fy_operand_close(from_queue, &from.operand);
    fy_queue_return(&to.queue);
    fy_queue_return(&from.queue);
    return status;
}

static ferry_status run_task(fy_errand *errand) {
    const task *job = (task *)errand;
    return fy_within(copy_now(job->home, &job->to, &job->from, job->route), "a queued copy failed");
}

static void dispose_task(fy_errand *errand) {
    task *job = (task *)errand;

    fy_operand_close(NULL, &job->to);
    fy_operand_close(NULL, &job->from);
    free(job);
}

static ferry_status send(ferry_queue *queue, const fy_operand *to, const fy_operand *from,
                         fy_route *route, bool wait) {
    if (wait || queue->borrowed || queue->context->device->quirks.works_in_flush ||
        (to->extent.bytes <= LARGEST_ON_THE_SPOT && fy_timeline_idle(queue->timeline))) {
        ferry_status status = fy_timeline_wait(queue->timeline);
        return status ? status : copy_now(queue->context, to, from, route);
    }

    size_t saved = from->block ? 0 : (size_t)from->extent.bytes;
    task *job = malloc(sizeof *job + saved);
    if (!job) return fy_no_host_memory();
    job->errand = (fy_errand){.run = run_task, .dispose = dispose_task};
    job->home = queue->context;
    job->route = route;
    job->to = *to;
    job->from = *from;
    if (saved) job->from.array.data = memcpy(job->element, from->array.data, saved);

    fy_operand_hold(to);
    fy_operand_hold(from);
    return fy_errand_submit(queue, &job->errand);
}

ferry_status fy_copy_aside(ferry_queue *queue, const fy_operand *to, const fy_operand *from,
                           fy_route *route) {
    return send(queue, to, from, route, !to->block || !from->block);
}

ferry_status fy_fill_aside(ferry_queue *queue, const fy_operand *to, const fy_operand *element,
                           fy_route *route) {
    return send(queue, to, element, route, false);
}
