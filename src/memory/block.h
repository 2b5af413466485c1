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

typedef enum fy_tenure {
    FY_POOLED,
    FY_HANDED_OUT, /* the program may have kept it, so it is not reused */
    FY_ADOPTED     /* it is the program's, and the pool does not count it either */
} fy_tenure;

typedef struct fy_block {
    fy_storage storage;
    fy_context *context; /* a reference while the block has holders */
    struct fy_pool *pool;
    uint64_t serial; /* no other storage ever has this one, though a cl_mem's value may recur */
    fy_tenure tenure;
    int64_t length; /* the bytes that were asked for in this life */

    ferry_array as_allocated; /* what ferry_alloc returned for it last, if that is contiguous */
    struct fy_lease *leases;
    atomic_bool mapped; /* see transfer/mapping.h */
    cl_event handover;  /* marks the end of unfinished work from its previous life */
    size_t holders;     /* its owner, and the calls under way that use it */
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

/* Whether work that uses it may be stalled; see stall.h. */
bool fy_block_stalls(const fy_block *block);

/* The rest are called without the lock. */

/* Waits for the work that uses it on any timeline but this one. */
void fy_block_await_others(const fy_block *block, const fy_timeline *timeline);

/* Starts a new life for a block from the cache, in which other queues may use it if `shared`. */
void fy_block_renew(fy_block *block, bool shared);

/* Frees it. Unless the driver can be left to do so, it first waits for the work that uses it. */
void fy_block_destroy(fy_block *block);

#endif
