/* What FERRY_CHECK does to memory.
 *
 * A device buffer is the middle of a larger one, so that all other code finds its arrays where they
 * always are:
 *
 *     | guard | array | rest of the block | guard |
 *
 * The bytes to watch are the first guard, and as many from the array's end on. They hold nothing
 * between launches; run/sentry.h writes and reads them around each. */
#ifndef FY_MEMORY_GUARD_H
#define FY_MEMORY_GUARD_H

#include "memory/operand.h"

/* The bytes on each side of a buffer; none if the device has no buffer that large. */
int64_t fy_guard_size(const fy_device *device, int64_t size);

/* Eight bytes for a block's guards to repeat. */
void fy_guard_pattern(const fy_block *block, unsigned char pattern[8]);

/* Sets all bits of a block that is fresh from the pool, ahead of any use on any queue. Its
 * unfinished work, if it has any, must be on this timeline. */
ferry_status fy_block_poison(fy_block *block, fy_timeline *timeline);

/* As fy_operand_twin(), for a model with no negative stride. The twin is outside the pool, so that
 * checking a program does not take it past its memory limit. */
ferry_status fy_operand_isolate(ferry_queue *queue, const fy_operand *model, fy_operand *twin);

#endif
