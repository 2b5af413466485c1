/* Allocating device arrays, images and pinned arrays.
 *
 * Memory comes from a pool that all queues on a device share. FERRY_MEMORY_LIMIT (as "256M") caps
 * each device's buffers and images and, separately, its pinned arrays. */
#ifndef FERRY_MEMORY_H
#define FERRY_MEMORY_H

#include <ferry/array.h>
#include <ferry/queue.h>

FERRY_BEGIN_

typedef struct ferry_alloc_options {
    uint32_t struct_size;
    uint32_t place; /* FERRY_PLACE_DEVICE (the default), FERRY_PLACE_PINNED or FERRY_PLACE_IMAGE */
    /* A ferry_access: a promise of what kernels do, which the driver may use. Copies and fills work
     * regardless. A read-only array needs a const parameter, and a write-only one refuses it. */
    uint32_t access;
    /* 1: put a device array where the host reaches it cheaply. That is AMD's persistent memory
     * where it is offered, and otherwise CL_MEM_ALLOC_HOST_PTR. */
    uint32_t host_visible;
    /* Starts each row of a device array at a multiple of the device's `alignment`. A CPU device
     * gets no padding. The value is the number of last axes that make a row: 1 for (height, width),
     * and 2 for (height, width, channels). Read the pitch from `strides`. */
    uint32_t pitched;

    /* An image's shape is (width), (height, width) or (depth, height, width). With `channels` of 1,
     * 2 or 4, one more axis of that length follows. Its type is f16, f32, or an integer of up to 32
     * bits. */
    uint32_t channels;
    uint32_t normalized; /* 1: kernels see 8- and 16-bit integers as floats, 0 or -1 to 1 */
    uint32_t bgra;       /* 1: the four 8-bit channels are stored as blue, green, red, alpha */
} ferry_alloc_options;

/* Allocates an array in C order, whose contents are unspecified. The memory is committed now, so a
 * shortage shows here. On failure `array` is all zeros. */
ferry_status ferry_alloc(ferry_queue *queue, ferry_type type, ferry_shape shape,
                         const ferry_alloc_options *options, ferry_array *array);

/* Pins the program's own memory where it is, and gives the same elements as a pinned array. That
 * costs more than one copy of it, so it pays for memory that is reused, or whose
 * transfers must not be waited for. It does not count towards FERRY_MEMORY_LIMIT.
 *
 * ferry_free() undoes it. That waits for the work that uses the array, and leaves the memory to the
 * program. */
ferry_status ferry_pin(ferry_queue *queue, ferry_array host, ferry_array *pinned);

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
