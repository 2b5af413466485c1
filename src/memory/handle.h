/* The table from an array's handle to its block. A handle is a slot and a generation, and closing
 * it moves the slot to the next generation, so a stale copy never finds the slot's next tenant.
 * All of these need fy_memory_lock. */
#ifndef FY_MEMORY_HANDLE_H
#define FY_MEMORY_HANDLE_H

#include "memory/array.h"
#include "memory/block.h"

/* 0 if memory ran out. */
uint64_t fy_handle_open(fy_block *block);

/* NULL if the handle is stale or made up. */
fy_block *fy_handle_find(uint64_t handle);

/* The block of a valid array that is not ordinary host memory, or why it cannot be used. */
ferry_status fy_handle_resolve(const ferry_array *array, const fy_extent *extent, fy_block **found);

void fy_handle_close(uint64_t handle);

#endif
