#include "memory/pool.h"

#include "base/checked.h"
#include "base/checking.h"
#include "base/clock.h"
#include "base/settings.h"
#include "base/trace.h"
#include "device/stall.h"
#include "memory/guard.h"

#include <ferry/memory.h>
#include <stdlib.h>

enum { GRANULE = 256, MOST_CACHED_BLOCKS = 1024 };

/* Device and pinned memory are counted apart. */
typedef struct account {
    int64_t in_use;
    int64_t cached;
    int64_t peak;
    int64_t limit;
} account;

typedef struct fy_pool {
    account device;
    account pinned;
    bool limited; /* by FERRY_MEMORY_LIMIT */
    int64_t most_cached;
    fy_block *cache; /* newest first */
    size_t cached_blocks;
    uint64_t driver_allocations;
} fy_pool;

static account *account_of(fy_pool *pool, ferry_place place) {
    return place == FERRY_PLACE_PINNED ? &pool->pinned : &pool->device;
}

static fy_block *uncache(fy_pool *pool, fy_block **link) {
    fy_block *block = *link;

    *link = block->next;
    block->next = NULL;
    account_of(pool, block->storage.kind.place)->cached -= block->storage.size;
    pool->cached_blocks--;
    return block;
}

/* Moves a cached block to a list that is to be destroyed, unless waiting for its work could hang.
 * Any work might be waiting for an errand, so that is never `patient`. Gives the next link. */
static fy_block **take_out(fy_pool *pool, fy_block **link, bool patient, fy_block **list) {
    if (patient ? fy_block_stalls(*link) : !fy_block_is_quiet(*link, NULL)) return &(*link)->next;

    fy_block *block = uncache(pool, link);
    block->next = *list;
    *list = block;
    return link;
}

static void destroy_blocks(fy_block *list) {
    while (list) {
        fy_block *next = list->next;
        fy_block_destroy(list);
        list = next;
    }
}

/* Says whether there was anything to give back. */
static bool trim(fy_pool *pool, bool patient) {
    fy_block *list = NULL;

    fy_lock(&fy_memory_lock);
    for (fy_block **link = &pool->cache; *link;)
        link = take_out(pool, link, patient, &list);
    fy_unlock(&fy_memory_lock);

    bool any = list != NULL;
    destroy_blocks(list);
    return any;
}

static ferry_status create_pool(fy_context *context, void **state) {
    int64_t limit = INT64_MAX;
    ferry_status status = fy_environment_size("FERRY_MEMORY_LIMIT", &limit);
    if (status) return status;

    fy_pool *pool = calloc(1, sizeof *pool);
    if (!pool) return fy_no_host_memory();
    int64_t memory = (int64_t)context->device->about.memory;
    pool->limited = limit != INT64_MAX;
    pool->device.limit = fy_min(limit, memory);
    pool->pinned.limit = limit;
    pool->most_cached = memory / 4;
    *state = pool;
    return FERRY_OK;
}

static void destroy_pool(void *state) {
    trim(state, true);
    free(state);
}

static ferry_status pool_of(const ferry_queue *queue, fy_pool **pool) {
    static const fy_attachment attachment = {FY_SLOT_POOL, create_pool, destroy_pool};
    void *state = NULL;

    ferry_status status = fy_context_state(queue->context, &attachment, &state);
    *pool = state;
    return status;
}

/* The best fit that wastes at most a quarter; under a limit, nothing, since waste counts too. */
static fy_block *reuse(fy_pool *pool, const fy_timeline *timeline, const fy_storage_kind *kind,
                       int64_t size, bool shared) {
    int64_t largest = pool->limited ? size : size + size / 4;
    const fy_timeline *allowed = kind->place == FERRY_PLACE_PINNED ? NULL : timeline;
    fy_block **best = NULL;

    for (fy_block **link = &pool->cache; *link && largest >= size; link = &(*link)->next) {
        const fy_storage *storage = &(*link)->storage;
        if (!fy_storage_kinds_match(&storage->kind, kind)) continue;
        if (storage->size < size || storage->size > largest) continue;
        if (!fy_block_is_quiet(*link, allowed) || (shared && fy_block_stalls(*link))) continue;
        best = link;
        largest = storage->size - 1;
    }
    return best ? uncache(pool, best) : NULL;
}

/* Takes out the oldest blocks of a place, so that the rest fit its limit and the cache's caps. */
static fy_block *evict(fy_pool *pool, ferry_place place, bool patient) {
    const account *books = account_of(pool, place);
    int64_t room = fy_min(books->limit - books->in_use, pool->most_cached);
    size_t kept = 0;
    fy_block *evicted = NULL;

    if (books->cached <= room && pool->cached_blocks <= MOST_CACHED_BLOCKS) return NULL;
    for (fy_block **link = &pool->cache; *link;) {
        const fy_storage *storage = &(*link)->storage;
        int64_t size = account_of(pool, storage->kind.place) == books ? storage->size : 0;
        if (size <= room && kept < MOST_CACHED_BLOCKS / 2) {
            room -= size;
            kept++;
            link = &(*link)->next;
            continue;
        }
        link = take_out(pool, link, patient, &evicted);
    }

    /* Others make room for those that had to stay. */
    for (fy_block **link = &pool->cache; *link && books->cached > books->limit - books->in_use;)
        link = take_out(pool, link, patient, &evicted);
    return evicted;
}

static ferry_status shortage(const fy_pool *pool, const fy_device *device, ferry_place place,
                             const account *books, int64_t size, const char *cause) {
    bool by_setting = pool->limited && books->limit != (int64_t)device->about.memory;
    fy_phrase allowed = fy_phrase_of("%s is allowed (%s)", fy_bytes((uint64_t)books->limit).text,
                                     by_setting ? "FERRY_MEMORY_LIMIT" : "the device's memory");
    return fy_fail(FERRY_ERROR_MEMORY,
                   "out of %s memory on %s: %s was asked for, %s is in use, and %s%s. Free other "
                   "arrays, or work in smaller pieces",
                   place == FERRY_PLACE_PINNED ? "pinned" : "device", device->about.name,
                   fy_bytes((uint64_t)size).text, fy_bytes((uint64_t)books->in_use).text,
                   books->limit == INT64_MAX ? "only the system limits it" : allowed.text, cause);
}

static fy_block *new_block(fy_context *context) {
    static _Atomic uint64_t serials;

    fy_block *block = calloc(1, sizeof *block);
    if (!block) return NULL;
    block->context = context;
    block->serial = atomic_fetch_add(&serials, 1) + 1;
    return block;
}

/* The caller has already counted `size` as in use. */
static cl_int create_block(fy_pool *pool, const ferry_queue *queue, fy_storage_kind kind,
                           int64_t size, fy_block **result) {
    fy_context *context = queue->context;
    fy_block *block = new_block(context);
    if (!block) return CL_OUT_OF_HOST_MEMORY;
    cl_int error = fy_storage_create(context, kind, size, &block->storage);
    if (error && trim(pool, !queue->borrowed))
        error = fy_storage_create(context, kind, size, &block->storage);
    if (error) {
        free(block);
        return error;
    }
    block->pool = pool;
    *result = block;
    return CL_SUCCESS;
}

/* Counts `size` as in use, and makes room for it. If it does not fit, says what more there is to
 * say about that. */
static const char *reserve(fy_pool *pool, ferry_place place, int64_t size, bool patient,
                           account *before) {
    account *books = account_of(pool, place);
    const char *refusal = "";
    fy_block *evicted = NULL;

    fy_lock(&fy_memory_lock);
    *before = *books;
    if (size <= books->limit - books->in_use) {
        books->in_use += size;
        evicted = evict(pool, place, patient);
        refusal = NULL;
    }
    if (!refusal && patient && books->cached > books->limit - books->in_use) {
        books->in_use -= size;
        refusal = ", but freed arrays are still needed by work that waits for a signal";
    }
    fy_unlock(&fy_memory_lock);
    destroy_blocks(evicted);
    return refusal;
}

static ferry_status grow(fy_pool *pool, const ferry_queue *queue, fy_storage_kind kind,
                         int64_t size, fy_block **block) {
    const fy_device *device = queue->context->device;
    account *books = account_of(pool, kind.place);
    account before;

    if ((uint64_t)size > device->about.max_allocation) {
        fy_phrase cause = fy_phrase_of(", with at most %s in one array",
                                       fy_bytes(device->about.max_allocation).text);
        fy_lock(&fy_memory_lock);
        before = *books;
        fy_unlock(&fy_memory_lock);
        return shortage(pool, device, kind.place, &before, size, cause.text);
    }

    /* An errand may be the last holder of arrays that the program has freed. */
    const char *refusal = reserve(pool, kind.place, size, !queue->borrowed, &before);
    bool hopeful = !queue->borrowed;
    for (fy_pacer pacer = {0}; refusal && hopeful; fy_pace(&pacer)) {
        hopeful = fy_ledger_expects_errand();
        refusal = reserve(pool, kind.place, size, true, &before);
    }
    if (refusal) return shortage(pool, device, kind.place, &before, size, refusal);

    cl_int error = create_block(pool, queue, kind, size, block);

    fy_lock(&fy_memory_lock);
    if (error) books->in_use -= size;
    else pool->driver_allocations += size > 0;
    books->peak = fy_max(books->peak, books->in_use);
    fy_unlock(&fy_memory_lock);
    if (!error) return FERRY_OK;
    return shortage(pool, device, kind.place, &before, size,
                    fy_phrase_of(", but the driver answered %s", fy_error_name(error).text).text);
}

ferry_status fy_pool_take(ferry_queue *queue, const fy_storage_kind *kind, int64_t length,
                          bool shared, fy_block **block) {
    fy_pool *pool = NULL;
    ferry_status status = pool_of(queue, &pool);
    if (status) return status;
    int64_t size = fy_divide_up(length, GRANULE) * GRANULE;

    fy_lock(&fy_memory_lock);
    *block = reuse(pool, queue->timeline, kind, size, shared);
    if (*block) {
        account *books = account_of(pool, kind->place);
        books->in_use += (*block)->storage.size;
        books->peak = fy_max(books->peak, books->in_use);
    }
    fy_unlock(&fy_memory_lock);

    if (!*block) status = grow(pool, queue, *kind, size, block);
    if (status) return status;
    (*block)->holders = 1;
    (*block)->length = length;
    fy_context_retain(queue->context);

    if (fy_checking()) status = fy_block_poison(*block, queue->timeline);
    if (status) {
        fy_pool_let_go(block, 1, NULL);
        *block = NULL;
        return status;
    }
    fy_block_renew(*block, shared);
    return FERRY_OK;
}

ferry_status fy_pool_adopt(fy_context *context, fy_storage storage, fy_block **block) {
    *block = new_block(context);
    if (!*block) {
        fy_storage_destroy(context, &storage);
        return fy_no_host_memory();
    }
    (*block)->storage = storage;
    (*block)->tenure = FY_ADOPTED;
    (*block)->holders = 1;
    fy_context_retain(context);
    return FERRY_OK;
}

ferry_status fy_pool_room(const ferry_queue *queue, int64_t *bytes) {
    fy_pool *pool = NULL;
    ferry_status status = pool_of(queue, &pool);
    if (status) return status;

    fy_lock(&fy_memory_lock);
    *bytes = (pool->device.limit - pool->device.in_use) / GRANULE * GRANULE;
    fy_unlock(&fy_memory_lock);
    return FERRY_OK;
}

/* Caches a block that has no holder, or else adds it to a list that is to be destroyed. */
static void retire(fy_block *block, fy_block **list) {
    fy_pool *pool = block->pool;
    account *books = pool ? account_of(pool, block->storage.kind.place) : NULL;

    if (books) books->in_use -= block->storage.size;
    if (!books || block->tenure != FY_POOLED) {
        block->next = *list;
        *list = block;
        return;
    }
    books->cached += block->storage.size;
    block->next = pool->cache;
    pool->cache = block;
    pool->cached_blocks++;
}

void fy_pool_let_go(fy_block *const *blocks, size_t count, const fy_timeline *timeline) {
    if (!count) return;
    fy_context *context = blocks[0]->context;
    fy_block *unpooled = NULL;
    size_t returned = 0;

    fy_lock(&fy_memory_lock);
    for (size_t i = 0; i < count; i++) {
        if (timeline) fy_block_end_use(blocks[i], timeline);
        if (--blocks[i]->holders) continue;
        retire(blocks[i], &unpooled);
        returned++;
    }
    fy_unlock(&fy_memory_lock);
    destroy_blocks(unpooled);
    while (returned--)
        fy_context_release(context);
}

ferry_status ferry_memory_describe(ferry_queue *queue, ferry_memory_usage *usage) {
    fy_pool *pool = NULL;

    ferry_status status = fy_queue_check(queue);
    if (!status) status = fy_require(usage);
    if (!status) status = pool_of(queue, &pool);
    if (status) return fy_within(status, __func__);

    fy_lock(&fy_memory_lock);
    ferry_memory_usage now = {
        .device_in_use = (uint64_t)pool->device.in_use,
        .device_cached = (uint64_t)pool->device.cached,
        .device_peak = (uint64_t)pool->device.peak,
        .device_limit = (uint64_t)pool->device.limit,
        .pinned_in_use = (uint64_t)pool->pinned.in_use,
        .pinned_cached = (uint64_t)pool->pinned.cached,
        .driver_allocations = pool->driver_allocations,
    };
    fy_unlock(&fy_memory_lock);
    return fy_within(fy_report_write(usage, &now, sizeof now), __func__);
}

ferry_status ferry_memory_trim(ferry_queue *queue) {
    FY_TRACE_CALL();
    fy_pool *pool = NULL;

    ferry_status status = fy_queue_check(queue);
    if (!status) status = pool_of(queue, &pool);
    if (!status) trim(pool, true);
    return fy_within(status, __func__);
}
