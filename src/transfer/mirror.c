/* Mirrors. On a CPU device, the host side is a mapping of the device side. Elsewhere it is a pinned
 * array. Each side is lent under a handle of its own, which is closed when the other is asked for.
 */
#include "base/census.h"
#include "base/clock.h"
#include "base/trace.h"
#include "device/event.h"
#include "memory/handle.h"
#include "transfer/copy.h"
#include "transfer/mapping.h"

#include <ferry/mirror.h>
#include <stdlib.h>

typedef enum side { NEITHER, HOST, DEVICE } side;

struct ferry_mirror {
    fy_operand device; /* both are held */
    fy_operand pinned;

    fy_mutex lock;
    ferry_array mapping; /* all zeros unless the device side is mapped */
    side stale;
    side lent;
    uint64_t loan;
    ferry_event *moved; /* the end of the last upload or unmapping, on whichever queue */
};

/* The mirror keeps a hold on the memory, and lets go of the array. */
static ferry_status allocate_side(ferry_queue *queue, ferry_type type, ferry_shape shape,
                                  const ferry_alloc_options *options, fy_operand *held) {
    fy_operand operand;
    ferry_array array;

    ferry_status status = ferry_alloc(queue, type, shape, options, &array);
    if (!status) status = fy_operand_open(queue, &array, &operand);
    if (!status) {
        *held = operand;
        held->array.state = 0;
        fy_operand_hold(held);
        fy_operand_close(queue, &operand);
    }
    ferry_free(&array);
    return status;
}

static ferry_status allocate_sides(ferry_queue *queue, ferry_type type, ferry_shape shape,
                                   const ferry_alloc_options *options, ferry_mirror *mirror) {
    ferry_alloc_options pinned = FERRY_INIT(ferry_alloc_options, .place = FERRY_PLACE_PINNED);

    ferry_status status = allocate_side(queue, type, shape, options, &mirror->device);
    if (status) return status;
    if (!fy_on_device(&mirror->device) || mirror->device.array.access)
        return fy_invalid(
            "the device side cannot be pinned, and its access is given when it is asked for");
    if (fy_is_host(queue->context->device) && !fy_is_image(&mirror->device)) return FERRY_OK;
    return allocate_side(queue, type, shape, &pinned, &mirror->pinned);
}

ferry_status ferry_mirror_create(ferry_queue *queue, ferry_type type, ferry_shape shape,
                                 const ferry_alloc_options *options, ferry_mirror **mirror) {
    FY_TRACE_CALL();
    if (mirror) *mirror = NULL;
    ferry_status status = fy_require(mirror);
    if (!status) status = fy_queue_check(queue);
    if (status) return fy_within(status, __func__);

    ferry_mirror *made = calloc(1, sizeof *made);
    if (!made) return fy_within(fy_no_host_memory(), __func__);
    fy_mutex_init(&made->lock);
    status = allocate_sides(queue, type, shape, options, made);
    if (status) ferry_mirror_release(made);
    else *mirror = made;
    if (!status) FY_CENSUS_ENTER(made, "mirror %s", fy_array_phrase(&made->device.array).text);
    return fy_within(status, __func__);
}

static void end_loan(ferry_mirror *mirror) {
    fy_lock(&fy_memory_lock);
    if (mirror->lent) fy_handle_close(mirror->loan);
    fy_unlock(&fy_memory_lock);
    mirror->lent = NEITHER;
}

static ferry_status begin_loan(ferry_mirror *mirror, side wanted) {
    if (mirror->lent == wanted) return FERRY_OK;

    fy_lock(&fy_memory_lock);
    mirror->loan = fy_handle_open(mirror->device.block);
    fy_unlock(&fy_memory_lock);
    if (mirror->loan) mirror->lent = wanted;
    return mirror->loan ? FERRY_OK : fy_no_host_memory();
}

/* Only a copy that is running can have the mapping, so the wait for it is short. */
static ferry_status toggle_mapping(fy_timeline *timeline, ferry_mirror *mirror) {
    ferry_array before = mirror->mapping;
    ferry_array mapping = {0};

    mirror->mapping = mapping;
    if (before.place) return fy_unmap(timeline, &mirror->device, &before);
    for (fy_pacer pacer = {0}; !fy_claim_mapping(mirror->device.block);)
        fy_pace(&pacer);
    ferry_status status = fy_map(timeline, &mirror->device, FERRY_READ_WRITE, &mapping);
    if (!status) mirror->mapping = mapping;
    return status;
}

/* Queues whatever makes one side usable: a mapping, an unmapping, a copy or nothing. */
static ferry_status bring(ferry_queue *queue, ferry_mirror *mirror, side wanted, bool fetch) {
    bool mapped = mirror->mapping.place;
    fy_operand device = {0};
    fy_operand pinned = {0};

    if (mirror->pinned.block ? !fetch : mapped == (wanted == HOST)) return FERRY_OK;
    ferry_status status = fy_operand_enlist(queue, &mirror->device, &device);
    if (!status) status = fy_operand_enlist(queue, &mirror->pinned, &pinned);
    if (!status && !pinned.block) status = toggle_mapping(queue->timeline, mirror);
    else if (!status && wanted == HOST) status = fy_copy(queue, &pinned, &device);
    else if (!status) status = fy_copy(queue, &device, &pinned);
    fy_operand_close(queue, &pinned);
    fy_operand_close(queue, &device);
    if (status || wanted == HOST) return status;

    ferry_event_release(mirror->moved);
    mirror->moved = NULL;
    return fy_event_record(queue->timeline, &mirror->moved);
}

static ferry_status turn(ferry_queue *queue, ferry_mirror *mirror, side wanted,
                         ferry_access access) {
    fy_point start = fy_timeline_point(queue->timeline);
    ferry_status status = FERRY_OK;

    if (mirror->lent != wanted) end_loan(mirror);
    if (wanted == HOST) fy_block_await_others(mirror->device.block, queue->timeline);
    if (mirror->moved && mirror->moved->timeline != queue->timeline)
        status = fy_ledger_add_wait(queue->timeline, mirror->moved);
    if (!status)
        status =
            bring(queue, mirror, wanted, mirror->stale == wanted && access != FERRY_WRITE_ONLY);
    if (!status && wanted == HOST) {
        status = fy_timeline_wait_since(queue->timeline, start);
        ferry_event_release(mirror->moved);
        mirror->moved = NULL;
    }
    if (!status) status = begin_loan(mirror, wanted);
    if (status) return status;

    if (access != FERRY_READ_ONLY) mirror->stale = wanted == HOST ? DEVICE : HOST;
    else if (mirror->stale == wanted) mirror->stale = NEITHER;
    return FERRY_OK;
}

static ferry_array lent_array(const ferry_mirror *mirror, ferry_access access) {
    ferry_array array = mirror->device.array;

    if (mirror->lent == HOST) {
        const ferry_array *host = mirror->pinned.block ? &mirror->pinned.array : &mirror->mapping;
        array = fy_host_view(host, host->data, access);
        array.loan = mirror->loan;
        return array;
    }
    array.handle = mirror->loan;
    if (access != FERRY_READ_ONLY) return array;
    array.access = FERRY_READ_ONLY;
    array.state = FY_FROZEN;
    return array;
}

static ferry_status check_idle(const ferry_mirror *mirror) {
    fy_lock(&fy_memory_lock);
    bool locked = mirror->device.block->leases != NULL;
    fy_unlock(&fy_memory_lock);
    return locked ? fy_invalid("its device side is locked; call ferry_unlock first") : FERRY_OK;
}

static ferry_status ask(ferry_queue *queue, ferry_mirror *mirror, side wanted, ferry_access access,
                        ferry_array *array) {
    if (array) *array = (ferry_array){0};
    ferry_status status = fy_require(array);
    if (!status) status = fy_require(mirror);
    if (!status) status = fy_queue_check(queue);
    if (status) return status;
    if ((unsigned)access > FERRY_WRITE_ONLY) return fy_invalid("%u is not a ferry_access", access);
    if (fy_is_foreign(queue, &mirror->device))
        return fy_invalid("the mirror belongs to another device or context, on %s",
                          mirror->device.block->context->device->about.name);

    fy_lock(&mirror->lock);
    status = wanted == HOST ? check_idle(mirror) : FERRY_OK;
    if (!status) status = turn(queue, mirror, wanted, access);
    if (!status) *array = lent_array(mirror, access);
    fy_unlock(&mirror->lock);
    return status;
}

ferry_status ferry_mirror_host(ferry_queue *queue, ferry_mirror *mirror, ferry_access access,
                               ferry_array *array) {
    FY_TRACE_CALL();
    return fy_within(ask(queue, mirror, HOST, access, array), __func__);
}

ferry_status ferry_mirror_device(ferry_queue *queue, ferry_mirror *mirror, ferry_access access,
                                 ferry_array *array) {
    FY_TRACE_CALL();
    return fy_within(ask(queue, mirror, DEVICE, access, array), __func__);
}

/* The mirror has no queue of its own, and the pool must not get a buffer that is still mapped. */
static void unmap_for_good(const ferry_mirror *mirror) {
    fy_block *block = mirror->device.block;
    cl_command_queue service = block->context->service->handle;

    if (mirror->mapping.data)
        fy_cl.EnqueueUnmapMemObject(service, block->storage.buffer, mirror->mapping.data, 0, NULL,
                                    NULL);
    fy_cl.Finish(service);
    atomic_store(&block->mapped, false);
}

void ferry_mirror_release(ferry_mirror *mirror) {
    FY_TRACE_CALL();
    if (!mirror || fy_forked()) return;

    fy_census_leave(mirror);
    end_loan(mirror);
    if (mirror->mapping.place) unmap_for_good(mirror);
    ferry_event_release(mirror->moved);
    fy_operand_close(NULL, &mirror->pinned);
    fy_operand_close(NULL, &mirror->device);
    fy_mutex_destroy(&mirror->lock);
    free(mirror);
}
