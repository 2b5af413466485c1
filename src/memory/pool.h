/* A context's pool of blocks. Drivers take a third of a millisecond to make a buffer, and NVIDIA's
 * stalls until the device is idle to release one, so freed blocks are kept for reuse. */
#ifndef FY_MEMORY_POOL_H
#define FY_MEMORY_POOL_H

#include "device/queue.h"
#include "memory/block.h"

/* A block of at least `length` bytes, with the caller as its one holder. Unless it is `shared`,
 * only this queue and its errands may use it.
 *
 * A cached block may still be in use by queued work. It is handed out only if that work is on this
 * same queue and only the device can touch it; fy_block_begin_use then keeps other queues behind.
 */
ferry_status fy_pool_take(ferry_queue *queue, const fy_storage_kind *kind, int64_t length,
                          bool shared, fy_block **block);

/* A block for the program's own memory. It takes the storage over, even on failure. */
ferry_status fy_pool_adopt(fy_context *context, fy_storage storage, fy_block **block);

/* How many bytes of device memory the limit still allows one block. */
ferry_status fy_pool_room(const ferry_queue *queue, int64_t *bytes);

/* Ends one hold on each of some blocks of one context: that of a call on `timeline` or, if that is
 * NULL, the owner's. After its last hold, a block returns to the cache. */
void fy_pool_let_go(fy_block *const *blocks, size_t count, const fy_timeline *timeline);

#endif
