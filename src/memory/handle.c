#include "memory/handle.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct slot {
    fy_block *block;
    uint32_t generation; /* from 1, so that no handle is 0 */
    uint32_t next_free;  /* its index plus 1 */
} slot;

static slot *slots;
static uint32_t slot_count;
static uint32_t slot_room;
static uint32_t first_free;

static bool add_slot(void) {
    if (slot_count == slot_room) {
        if (slot_room > UINT32_MAX / 4) return false;
        uint32_t room = slot_room * 2 + 64;
        slot *grown = realloc(slots, room * sizeof *grown);
        if (!grown) return false;
        slots = grown;
        slot_room = room;
    }
    slots[slot_count++] = (slot){.generation = 1};
    first_free = slot_count;
    return true;
}

uint64_t fy_handle_open(fy_block *block) {
    if (!first_free && !add_slot()) return 0;

    uint32_t index = first_free - 1;
    first_free = slots[index].next_free;
    slots[index].block = block;
    return (uint64_t)slots[index].generation << 32 | index;
}

fy_block *fy_handle_find(uint64_t handle) {
    uint32_t index = (uint32_t)handle;
    return index < slot_count && slots[index].generation == handle >> 32 ? slots[index].block
                                                                         : NULL;
}

ferry_status fy_handle_resolve(const ferry_array *array, const fy_extent *extent,
                               fy_block **found) {
    fy_block *block = fy_handle_find(array->handle);
    if (!block)
        return fy_invalid("the array %s was freed, or is a side of a mirror whose other side has "
                          "since been asked for; its copies and views cannot be used after that",
                          fy_array_phrase(array).text);

    const fy_storage *storage = &block->storage;
    if (storage->kind.place != array->place ||
        array->data != (storage->host ? storage->host + array->offset : NULL))
        return fy_invalid("the array's `place`, `data` or `offset` was overwritten; use the "
                          "ferry_view_* functions to take part of an array");
    if (array->offset + extent->low < 0 || array->offset + extent->high > storage->size)
        return fy_invalid("the array %s reaches outside its allocation of %" PRId64 " bytes",
                          fy_array_phrase(array).text, storage->size);
    *found = block;
    return FERRY_OK;
}

void fy_handle_close(uint64_t handle) {
    slot *closed = &slots[(uint32_t)handle];

    closed->block = NULL;
    /* A slot whose generations are used up is retired. */
    if (++closed->generation == 0) return;
    closed->next_free = first_free;
    first_free = (uint32_t)handle + 1;
}
