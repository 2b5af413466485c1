/* Allocating device and pinned arrays.
 *
 * Memory comes from a pool that all queues on a device share. FERRY_MEMORY_LIMIT (as "256M") caps
 * each device's buffers and, separately, its pinned arrays. */
#ifndef FERRY_MEMORY_H
#define FERRY_MEMORY_H

#include <ferry/array.h>
#include <ferry/queue.h>

FERRY_BEGIN_

typedef struct ferry_alloc_options {
    uint32_t struct_size;
    uint32_t place; /* FERRY_PLACE_DEVICE (the default) or FERRY_PLACE_PINNED */
    /* A ferry_access: a promise of what kernels do, which the driver may use. Copies and fills work
     * regardless. A read-only array needs a const parameter, and a write-only one refuses it. */
    uint32_t access;
    /* 1: put a device array where the host reaches it cheaply. That is AMD's persistent memory
     * where it is offered, and otherwise CL_MEM_ALLOC_HOST_PTR. */
    uint32_t host_visible;
} ferry_alloc_options;

/* Allocates a C-contiguous array whose contents are unspecified. The memory is committed now, so a
 * shortage shows here. On failure `array` is all zeros. */
ferry_status ferry_alloc(ferry_queue *queue, ferry_type type, ferry_shape shape,
                         const ferry_alloc_options *options, ferry_array *array);

/* Returns an array to the pool and zeroes `*array`. Queued work keeps the memory alive, so no wait
 * is needed first. Every copy and view of the array is refused from now on. Freeing a view is an
 * error; NULL and an all-zero array are fine. */
ferry_status ferry_free(ferry_array *array);

/* One device's pool, in bytes. */
typedef struct ferry_memory_usage {
    uint64_t struct_size;
    uint64_t device_in_use;
    uint64_t device_cached; /* freed, and kept for reuse */
    uint64_t device_peak;   /* the most that was in use at once */
    uint64_t device_limit;
    uint64_t pinned_in_use;
    uint64_t pinned_cached;
    uint64_t driver_allocations; /* how many requests the pool could not serve from its cache */
} ferry_memory_usage;

/* Fills in a struct made with FERRY_INIT(ferry_memory_usage). */
ferry_status ferry_memory_describe(ferry_queue *queue, ferry_memory_usage *usage);

/* Gives the pool's cached memory back to the driver, waiting for work that still uses it. */
ferry_status ferry_memory_trim(ferry_queue *queue);

FERRY_END_

#endif
