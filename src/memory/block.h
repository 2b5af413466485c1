/* A block: one piece of pooled storage, with a note of which queues still use it. */
#ifndef FY_MEMORY_BLOCK_H
#define FY_MEMORY_BLOCK_H

#include "memory/storage.h"

/* Guards every pool, block and handle. Nothing that can take long happens under it. */
extern fy_mutex fy_memory_lock;

typedef struct fy_use {
    fy_timeline *timeline;
    uint64_t ticket;    /* the work up to here may touch the block */
    uint64_t inherited; /* the work up to here belongs to the block's previous life */
} fy_use;

typedef struct fy_block {
    fy_storage storage;
    fy_context *context; /* a reference while the block has holders */
    struct fy_pool *pool;
    uint64_t serial; /* no other storage ever has this one, though a cl_mem's value may recur */

    ferry_array as_allocated; /* what ferry_alloc returned for it last */
    size_t holders;           /* its owner, and the calls under way that use it */
    fy_use *uses;
    size_t use_count;
    size_t use_room;
    struct fy_block *next; /* in the pool's cache */
} fy_block;

/* All of these need the lock, unless the caller is the only one that knows the block. */

/* Prepares for work on a timeline, which is put behind work of the block's previous life. */
ferry_status fy_block_begin_use(fy_block *block, fy_timeline *timeline);

/* Notes that all work now in the timeline may use the block. */
void fy_block_end_use(fy_block *block, const fy_timeline *timeline);

/* Whether no unfinished work uses it, other than work on `except`, which may be NULL. */
bool fy_block_is_quiet(const fy_block *block, const fy_timeline *except);

/* Starts a new life for a block from the cache. */
void fy_block_renew(fy_block *block);

/* Waits for the work that uses it, and frees it. Call without the lock. */
void fy_block_destroy(fy_block *block);

#endif
