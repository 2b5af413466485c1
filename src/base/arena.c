#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef union fy_arena_item {
    union fy_arena_item *next;
    max_align_t alignment;
} item;

void *fy_arena_allocate(fy_arena *arena, size_t count, size_t size) {
    if (size && count > SIZE_MAX / 2 / size) return NULL;

    item *added = calloc(1, sizeof *added + count * size);
    if (!added) return NULL;
    added->next = arena->items;
    arena->items = added;
    return added + 1;
}

char *fy_arena_string(fy_arena *arena, const char *bytes, size_t size) {
    char *string = fy_arena_allocate(arena, size + 1, 1);
    if (string && size) memcpy(string, bytes, size);
    return string;
}

void fy_arena_free(fy_arena *arena) {
    while (arena->items) {
        item *next = arena->items->next;
        free(arena->items);
        arena->items = next;
    }
}
