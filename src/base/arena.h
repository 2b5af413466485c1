/* Many small allocations that are freed together. Start from {0}. */
#ifndef FY_BASE_ARENA_H
#define FY_BASE_ARENA_H

#include <stddef.h>

typedef struct fy_arena {
    union fy_arena_item *items;
} fy_arena;

/* Zeroed room for `count` items, or NULL. */
void *fy_arena_allocate(fy_arena *arena, size_t count, size_t size);

/* The first `size` bytes as a string, or NULL. */
char *fy_arena_string(fy_arena *arena, const char *bytes, size_t size);

void fy_arena_free(fy_arena *arena);

#endif
