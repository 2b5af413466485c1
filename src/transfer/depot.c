#include "transfer/depot.h"

#include "base/pages.h"

#include <stdlib.h>

enum { BOUNCES = 16, RINGS = 3 };

typedef struct depot_slot {
    atomic_bool lent; /* whoever sets it owns the block */
    fy_block block;
} depot_slot;

struct fy_depot {
    fy_context *context;
    fy_team *team;
    depot_slot slots[BOUNCES + RINGS];
};

static ferry_status create_depot(fy_context *context, void **state) {
    fy_depot *depot = calloc(1, sizeof *depot);
    if (!depot) return fy_no_host_memory();

    depot->context = context;
    ferry_status status = fy_team_acquire(&depot->team);
    if (status) free(depot);
    else *state = depot;
    return status;
}

static void destroy_depot(void *state) {
    fy_depot *depot = state;

    for (size_t i = 0; i < FY_LENGTH(depot->slots); i++)
        fy_storage_destroy(depot->context, &depot->slots[i].block.storage);
    fy_team_release(depot->team);
    free(depot);
}

ferry_status fy_depot_of(fy_context *context, fy_depot **depot) {
    static const fy_attachment attachment = {FY_SLOT_STAGING, create_depot, destroy_depot};
    void *state = NULL;

    ferry_status status = fy_context_state(context, &attachment, &state);
    *depot = state;
    return status;
}

fy_team *fy_depot_team(const fy_depot *depot) {
    return depot->team;
}

ferry_status fy_depot_lend(fy_depot *depot, fy_stage_size size, fy_stage *stage) {
    static const fy_storage_kind pinned = {.place = FERRY_PLACE_PINNED};
    int64_t bytes = size == FY_RING ? FY_RING_SIZE : FY_BOUNCE_SIZE;
    depot_slot *slot = depot->slots + (size == FY_RING ? BOUNCES : 0);

    for (const depot_slot *end = slot + (size == FY_RING ? RINGS : BOUNCES); slot < end; slot++) {
        if (atomic_exchange(&slot->lent, true)) continue;
        if (slot->block.storage.host ||
            !fy_storage_create(depot->context, pinned, bytes, &slot->block.storage)) {
            slot->block.context = depot->context;
            *stage = (fy_stage){slot->block.storage.host, slot};
            return FERRY_OK;
        }
        atomic_store(&slot->lent, false);
        break;
    }
    *stage = (fy_stage){fy_pages_allocate((size_t)bytes), NULL};
    return stage->memory ? FERRY_OK : fy_no_host_memory();
}

fy_operand fy_stage_operand(fy_stage stage, int64_t at, ferry_array layout) {
    layout.data = stage.memory + at + layout.offset;
    layout.place = stage.slot ? FERRY_PLACE_PINNED : FERRY_PLACE_HOST;
    layout.handle = stage.slot ? UINT64_MAX : 0;
    layout.offset = stage.slot ? at + layout.offset : 0;
    layout.access = FERRY_READ_WRITE;
    layout.state = FY_STAGING;
    layout.loan = 0;
    return fy_operand_view(&(fy_operand){.block = stage.slot ? &stage.slot->block : NULL}, layout);
}

void fy_depot_return(fy_stage stage) {
    if (stage.slot) atomic_store(&stage.slot->lent, false);
    else fy_pages_free(stage.memory);
}
