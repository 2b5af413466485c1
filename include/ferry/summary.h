/* Where the time went: the device's time for each kernel, and the transfers of each named array.
 *
 * Nothing is counted before ferry_summary_start(), unless FERRY_TRACE is set. Counting covers all
 * threads and devices, and adds microseconds to each launch and transfer. */
#ifndef FERRY_SUMMARY_H
#define FERRY_SUMMARY_H

#include <ferry/status.h>

FERRY_BEGIN_

typedef enum ferry_activity {
    FERRY_ACTIVITY_KERNEL = 1,
    FERRY_ACTIVITY_UPLOAD = 2,
    FERRY_ACTIVITY_DOWNLOAD = 3,
    FERRY_ACTIVITY_COPY = 4 /* within the host or a device, or between devices */
} ferry_activity;

/* All launches of one kernel, or all transfers of one array in one direction by one route. The
 * strings last as long as the process. */
typedef struct ferry_summary_row {
    uint64_t struct_size;
    uint64_t activity; /* a ferry_activity */
    /* A kernel's own, or "ferry_sum/reduce" for an op's. An array's is from ferry_array_named(),
     * else the argument that it was, as "saxpy/x" or "ferry_sum/in", else "(unnamed)". */
    const char *name;
    const char *route; /* as "pinned" or "staged"; "" for a kernel */
    uint64_t count;    /* an array that goes in chunks counts once for each */
    uint64_t bytes;    /* moved; for a kernel, the sizes of its array arguments */
    uint64_t items;    /* a kernel's work-items */
    /* On the device or the bus; for the routes "host" and "mapped", in the host's copy. */
    double seconds;
    /* Commands that `seconds` leaves out: those that failed or have yet to end, and those on an
     * adopted queue without CL_QUEUE_PROFILING_ENABLE. */
    uint64_t untimed;
} ferry_summary_row;

/* Starts counting, or starts again from nothing. Make the first call before any queue is opened,
 * because only a new queue can be asked for the device's clock. */
ferry_status ferry_summary_start(void);

/* How many rows there are. They stand in the order of first use. Wait for the work first. */
ferry_status ferry_summary_count(size_t *count);

/* Fills in a struct made with FERRY_INIT(ferry_summary_row). */
ferry_status ferry_summary_at(size_t index, ferry_summary_row *row);

/* Prints the rows to standard error as two tables, the slowest first. */
ferry_status ferry_summary_print(void);

FERRY_END_

#endif
