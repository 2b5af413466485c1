/* Giving arrays to the program. */
#ifndef FY_MEMORY_ALLOC_H
#define FY_MEMORY_ALLOC_H

#include "memory/block.h"

/* Makes `array` the block's owner, with a handle. It takes the caller's hold, even on failure. */
ferry_status fy_array_publish(fy_block *block, ferry_array array, ferry_array *result);

#endif
