/* A crossing: a copy between host memory and a buffer of the queue's device. */
#ifndef FY_TRANSFER_CROSSING_H
#define FY_TRANSFER_CROSSING_H

#include "memory/operand.h"
#include "transfer/depot.h"
#include "transfer/layout.h"

/* The walk goes through the buffer from its lowest address up. */
typedef struct fy_crossing {
    fy_timeline *timeline;
    fy_layout layout;
    fy_layout device; /* the same walk, through the buffer alone */
    bool upload;
    char *host; /* the host array's first element */
    const fy_operand *buffer;
    int64_t offset; /* in the buffer, of the walk's first byte */
    fy_name name;
    bool from_staging;
} fy_crossing;

/* The operands are not empty. */
void fy_crossing_plan(const ferry_queue *queue, const fy_operand *to, const fy_operand *from,
                      fy_crossing *crossing);

/* Whether the driver can move it where it lies: both sides are one run or rectangle. */
bool fy_crossing_is_direct(const fy_crossing *crossing);

/* Submits such a crossing of pinned memory. Both events are optional, and ride on its commands. */
ferry_status fy_crossing_submit(const fy_crossing *crossing, cl_event after, cl_event *done);

/* Whether fy_cross() can do it. If not, the buffer's side has to be packed on the device. */
bool fy_can_cross(const fy_crossing *crossing);

/* Picks a route that serves any host memory, and waits for it. */
ferry_status fy_cross(ferry_queue *queue, const fy_crossing *crossing);

/* Queues the transfer of the walk's bytes from `begin` on, which lie dense at `memory`, for a
 * caller that will wait for `event`. After a failure, nothing of the queue's is under way. */
ferry_status fy_crossing_enqueue(const fy_crossing *crossing, char *memory, int64_t begin,
                                 int64_t size, cl_event *event);

/* Copies the walk's bytes from `begin` on between the host array and dense `memory`. */
void fy_crossing_copy(const fy_crossing *crossing, char *memory, int64_t begin, int64_t size,
                      bool stream);

#endif
