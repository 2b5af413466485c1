#include "memory/lease.h"

#include "device/stall.h"
#include "memory/handle.h"
#include "memory/overlap.h"

/* A use that is queued during a lease can still run before or after it, if a signal holds one of
 * the two back. */
static bool may_be_ordered(fy_lease *lease, fy_timeline *timeline) {
    uint64_t waits = atomic_load(&timeline->waits_added);

    if (lease->timeline == timeline) return false;
    if (fy_ledger_stalls(lease->timeline, lease->waits_before)) return true;
    if (!fy_ledger_stalls(timeline, waits)) return false;
    if (lease->held_back) return true;
    lease->held_back = fy_timeline_retain(timeline);
    lease->held_back_waits = waits;
    return true;
}

ferry_status fy_lease_admit(fy_block *block, fy_timeline *timeline, const fy_operand *operand,
                            fy_lease *lease) {
    for (fy_lease *other = block->leases; other; other = other->next) {
        if (lease && ((!lease->writes && !other->writes) ||
                      !fy_arrays_overlap(&operand->array, &other->region)))
            continue;
        if (may_be_ordered(other, timeline)) continue;
        return fy_invalid("the array %s is locked%s; call ferry_unlock first",
                          fy_array_phrase(&operand->array).text,
                          lease ? " already, and one of the two locks writes"
                                : ", in whole or in part");
    }
    if (!lease) return FERRY_OK;

    lease->loan = fy_handle_open(block);
    if (!lease->loan) return fy_no_host_memory();
    lease->region = operand->array;
    lease->timeline = timeline;
    lease->waits_before = atomic_load(&timeline->waits_added);
    lease->next = block->leases;
    block->leases = lease;
    return FERRY_OK;
}

fy_lease *fy_lease_find(uint64_t loan) {
    const fy_block *block = fy_handle_find(loan);
    fy_lease *lease = block ? block->leases : NULL;

    while (lease && lease->loan != loan)
        lease = lease->next;
    return lease;
}

bool fy_lease_was_breached(const fy_lease *lease) {
    return lease->held_back && !fy_ledger_stalls(lease->held_back, lease->held_back_waits);
}

void fy_lease_end(fy_lease *lease) {
    fy_lease **link = &fy_handle_find(lease->loan)->leases;

    while (*link != lease)
        link = &(*link)->next;
    *link = lease->next;
    fy_handle_close(lease->loan);
    fy_timeline_release(lease->held_back);
}
