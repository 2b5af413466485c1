/* A crossing: a copy between host memory and a device array that is dense in the layout's order. */
#ifndef FY_TRANSFER_CROSSING_H
#define FY_TRANSFER_CROSSING_H

#include "device/queue.h"
#include "transfer/depot.h"
#include "transfer/layout.h"

typedef struct fy_crossing {
    fy_timeline *timeline;
    fy_layout layout;
    bool upload;
    char *host; /* the host array's first element */
    cl_mem buffer;
    int64_t offset; /* in the buffer, of the walk's first byte */
} fy_crossing;

static inline fy_side fy_device_side(const fy_crossing *crossing) {
    return crossing->upload ? FY_TO : FY_FROM;
}

/* Queues the driver's transfer of the walk's bytes from `begin` on, which lie dense at `memory`. */
ferry_status fy_crossing_enqueue(const fy_crossing *crossing, char *memory, int64_t begin,
                                 int64_t size, cl_event *event);

/* Copies the walk's bytes from `begin` on between the host array and dense `memory`. */
void fy_crossing_copy(const fy_crossing *crossing, char *memory, int64_t begin, int64_t size,
                      bool stream);

/* Picks a route. With `pinned`, a contiguous crossing is only submitted; all others are waited for.
 */
ferry_status fy_cross(ferry_queue *queue, const fy_crossing *crossing, bool pinned);

#endif
