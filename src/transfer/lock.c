/* ferry_lock and ferry_unlock. Memory that the host cannot reach where it lies is copied to and
 * from a pinned array of the pool. That is what a driver's mapping would do, but it also serves any
 * view, and pins its memory only once. */
#include "base/census.h"
#include "base/trace.h"
#include "device/event.h"
#include "device/stall.h"
#include "memory/lease.h"
#include "transfer/copy.h"
#include "transfer/mapping.h"

#include <ferry/lock.h>
#include <stdlib.h>

typedef struct lock {
    fy_lease lease;
    fy_operand device;  /* held */
    fy_operand copy;    /* held, unless the buffer is mapped */
    ferry_array view;   /* all zeros until the memory is there */
    ferry_event *ready; /* it also keeps the lease's timeline */
    bool settled;       /* ferry_lock has returned, and no ferry_unlock is under way */
} lock;

static void destroy_lock(lock *own) {
    fy_lock(&fy_memory_lock);
    fy_lease_end(&own->lease);
    fy_unlock(&fy_memory_lock);
    fy_census_leave(own);
    if (own->ready) fy_ledger_release_event(own->ready);
    fy_operand_close(NULL, &own->copy);
    fy_operand_close(NULL, &own->device);
    free(own);
}

static ferry_status fetch_copy(ferry_queue *queue, lock *own, ferry_access access) {
    const ferry_array *array = &own->device.array;
    ferry_array layout =
        fy_array_layout(array->type, ferry_array_shape(*array), FERRY_PLACE_PINNED);
    fy_operand copy;

    ferry_status status = fy_operand_allocate(queue, layout, &copy);
    if (status) return status;
    own->copy = copy;
    fy_operand_hold(&copy);
    own->view = fy_host_view(&copy.array, copy.array.data, access);

    if (access != FERRY_WRITE_ONLY) status = fy_copy(queue, &copy, &own->device);
    fy_operand_close(queue, &copy);
    return status;
}

static ferry_status fetch(ferry_queue *queue, lock *own, ferry_access access, bool wait) {
    const fy_operand *device = &own->device;
    fy_point start = fy_timeline_point(queue->timeline);

    if (fy_is_foreign(queue, device))
        return fy_invalid(
            "the array belongs to another device or context, on %s; use a queue there",
            device->block->context->device->about.name);
    ferry_status status = own->lease.writes ? fy_operand_check_writable(device) : FERRY_OK;
    if (status) return status;

    /* Behind a signal, other queues may yet be given work on the buffer, which a mapping forbids.
     */
    bool mapped = !fy_ledger_stalls(queue->timeline, UINT64_MAX) && fy_claim_mapping(device->block);
    status = mapped ? fy_map(queue->timeline, device, access, &own->view)
                    : fetch_copy(queue, own, access);
    if (status) return status;
    status = fy_event_record(queue->timeline, &own->ready);
    if (!status && wait) status = fy_timeline_wait_since(queue->timeline, start);
    if (status && mapped) fy_unmap(queue->timeline, device, &own->view);
    return status;
}

static ferry_status lock_array(ferry_queue *queue, const ferry_array *array, ferry_access access,
                               ferry_event **ready, ferry_array *host) {
    fy_operand device;

    if ((unsigned)access > FERRY_WRITE_ONLY) return fy_invalid("%u is not a ferry_access", access);
    if (fy_place_is_host(array->place))
        return fy_invalid(
            "the array is in host memory already; wait for its queue, and use `data`");
    lock *own = calloc(1, sizeof *own);
    if (!own) return fy_no_host_memory();

    own->lease.writes = access != FERRY_READ_ONLY;
    ferry_status status = fy_operand_open_for(queue, array, &own->lease, &device);
    if (status) {
        free(own);
        return status;
    }
    own->device = device;
    fy_operand_hold(&device);
    status = fetch(queue, own, access, !ready);
    fy_operand_close(queue, &device);
    if (status) {
        destroy_lock(own);
        return status;
    }

    FY_CENSUS_ENTER(own, "lock on %s", fy_array_phrase(array).text);
    if (ready) {
        fy_retain(&own->ready->references);
        FY_CENSUS_ENTER(own->ready, "event of a lock on %s", fy_array_phrase(array).text);
        *ready = own->ready;
    }
    *host = own->view;
    host->loan = own->lease.loan;
    fy_lock(&fy_memory_lock);
    own->settled = true;
    fy_unlock(&fy_memory_lock);
    return FERRY_OK;
}

ferry_status ferry_lock(ferry_queue *queue, ferry_array array, ferry_access access,
                        ferry_event **ready, ferry_array *host) {
    FY_TRACE_CALL();
    if (ready) *ready = NULL;
    if (host) *host = (ferry_array){0};
    ferry_status status = fy_require(host);
    if (!status) status = fy_queue_check(queue);
    if (!status) status = lock_array(queue, &array, access, ready, host);
    return fy_within(status, __func__);
}

static ferry_status write_back(ferry_queue *queue, const lock *own) {
    fy_operand device = {0};
    fy_operand copy = {0};

    ferry_status status = own->ready->timeline == queue->timeline
                              ? FERRY_OK
                              : fy_ledger_add_wait(queue->timeline, own->ready);
    if (!status) status = fy_operand_enlist(queue, &own->device, &device);
    if (!status) status = fy_operand_enlist(queue, &own->copy, &copy);
    if (!own->copy.block) {
        ferry_status unmapped = fy_unmap(queue->timeline, &own->device, &own->view);
        if (unmapped) status = unmapped;
    } else if (!status && own->lease.writes) {
        status = fy_copy(queue, &device, &copy);
    }
    fy_operand_close(queue, &copy);
    fy_operand_close(queue, &device);
    return status;
}

static ferry_status claim(const ferry_queue *queue, uint64_t loan, lock **result) {
    ferry_status status = FERRY_OK;

    fy_lock(&fy_memory_lock);
    lock *own = (lock *)fy_lease_find(loan);
    if (!own || !own->settled)
        status = fy_invalid("the array was unlocked already, or is not one that ferry_lock gave");
    else if (fy_is_foreign(queue, &own->device))
        status = fy_invalid("the array was locked on another device or context; use a queue there");
    else own->settled = false;
    fy_unlock(&fy_memory_lock);
    *result = own;
    return status;
}

/* The lock ends even if the driver refuses the write-back, so that a failure leaks nothing. */
ferry_status ferry_unlock(ferry_queue *queue, ferry_array host) {
    FY_TRACE_CALL();
    lock *own = NULL;

    ferry_status status = fy_queue_check(queue);
    if (!status) status = claim(queue, host.loan, &own);
    if (status) return fy_within(status, __func__);

    fy_lock(&fy_memory_lock);
    bool breached = fy_lease_was_breached(&own->lease);
    fy_unlock(&fy_memory_lock);
    status = write_back(queue, own);
    if (!status && breached)
        status = fy_fail(FERRY_ERROR_EXECUTION,
                         "a signal let another queue use the array while it was locked, so its "
                         "contents are unreliable; unlock before setting that signal");
    destroy_lock(own);
    return fy_within(status, __func__);
}
