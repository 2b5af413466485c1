#include "memory/block.h"

#include "device/stall.h"
#include "device/wait.h"

#include <stdlib.h>

fy_mutex fy_memory_lock = FY_MUTEX_INIT;

static fy_use *find_use(const fy_block *block, const fy_timeline *timeline) {
    for (size_t i = 0; i < block->use_count; i++) {
        if (block->uses[i].timeline == timeline) return &block->uses[i];
    }
    return NULL;
}

static void forget_finished_uses(fy_block *block) {
    size_t kept = 0;

    for (size_t i = 0; i < block->use_count; i++) {
        fy_use use = block->uses[i];
        if (fy_timeline_reached(use.timeline, use.ticket)) fy_timeline_release(use.timeline);
        else block->uses[kept++] = use;
    }
    block->use_count = kept;
}

ferry_status fy_block_begin_use(fy_block *block, fy_timeline *timeline) {
    if (find_use(block, timeline)) return FERRY_OK;

    /* Another call under way has an entry that it has not stamped yet. */
    if (block->holders == 1) forget_finished_uses(block);
    if (block->use_count == block->use_room) {
        fy_use *uses = realloc(block->uses, (block->use_room + 2) * sizeof *uses);
        if (!uses) return fy_no_host_memory();
        block->uses = uses;
        block->use_room += 2;
    }

    for (size_t i = 0; i < block->use_count; i++) {
        const fy_use *use = &block->uses[i];
        if (!block->handover || fy_timeline_reached(use->timeline, use->inherited)) continue;
        ferry_status status =
            FY_SUBMIT(timeline, EnqueueBarrierWithWaitList, 1, &block->handover, NULL);
        if (status) return status;
    }
    block->uses[block->use_count++] = (fy_use){.timeline = fy_timeline_retain(timeline)};
    return FERRY_OK;
}

void fy_block_end_use(fy_block *block, const fy_timeline *timeline) {
    fy_use *use = find_use(block, timeline);
    if (use) use->ticket = fy_timeline_ticket(timeline);
}

bool fy_block_is_quiet(const fy_block *block, const fy_timeline *except) {
    for (size_t i = 0; i < block->use_count; i++) {
        const fy_use *use = &block->uses[i];
        if (use->timeline != except && !fy_timeline_reached(use->timeline, use->ticket))
            return false;
    }
    return true;
}

bool fy_block_stalls(const fy_block *block) {
    for (size_t i = 0; i < block->use_count; i++) {
        const fy_use *use = &block->uses[i];
        if (!fy_timeline_reached(use->timeline, use->ticket) &&
            fy_ledger_stalls(use->timeline, UINT64_MAX))
            return true;
    }
    return false;
}

void fy_block_await_others(const fy_block *block, const fy_timeline *timeline) {
    for (;;) {
        fy_use found = {0};

        fy_lock(&fy_memory_lock);
        for (size_t i = 0; i < block->use_count; i++) {
            const fy_use *use = &block->uses[i];
            if (use->timeline != timeline && !fy_timeline_reached(use->timeline, use->ticket))
                found = *use;
        }
        if (found.timeline) fy_timeline_retain(found.timeline);
        fy_unlock(&fy_memory_lock);
        if (!found.timeline) return;

        fy_timeline_drain_to(found.timeline, found.ticket);
        fy_timeline_release(found.timeline);
    }
}

/* The pool hands out a block only if its unfinished work is all on one queue. */
void fy_block_renew(fy_block *block, bool shared) {
    if (block->handover) fy_cl.ReleaseEvent(block->handover);
    block->handover = NULL;
    forget_finished_uses(block);
    if (!block->use_count) return;

    fy_use *use = block->uses;
    use->inherited = use->ticket;
    if (shared && (!fy_ledger_mark(use->timeline, &block->handover) || !block->handover))
        fy_timeline_drain_to(use->timeline, use->ticket);
}

void fy_block_destroy(fy_block *block) {
    /* Waiting for a pooled buffer is what keeps the device's memory within its limit. */
    bool waits = block->tenure == FY_POOLED || block->storage.host;

    for (size_t i = 0; i < block->use_count; i++) {
        const fy_use *use = &block->uses[i];
        if (waits) fy_timeline_drain_to(use->timeline, use->ticket);
        fy_timeline_release(use->timeline);
    }
    if (block->handover) fy_cl.ReleaseEvent(block->handover);
    fy_storage_destroy(block->context, &block->storage);
    free(block->uses);
    free(block);
}
