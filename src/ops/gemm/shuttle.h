/* Moves blocks between a device buffer and an array anywhere, beside the queue's own work.
 *
 * Host memory crosses on the queue's two escorts: as it lies if it is pinned, and otherwise in
 * pieces through a pinned ring for each direction. Only the second needs the calling thread, so it
 * is kept for an op that waits anyway. Anything else is copied in the queue itself. */
#ifndef FY_OPS_SHUTTLE_H
#define FY_OPS_SHUTTLE_H

#include "ops/gemm/belt.h"

typedef struct fy_shuttle {
    fy_op *op;
    ferry_queue escorts[2]; /* down, and up */
    fy_belts belts;
} fy_shuttle;

/* An array in `room` with the model's shape and order in memory, and no gaps. */
fy_operand fy_laid_in(const fy_operand *room, ferry_array model, ferry_type type);

void fy_shuttle_open(fy_shuttle *shuttle, fy_op *op);

/* Says, before the first transfer, about how many bytes will cross. The default is many. */
void fy_shuttle_expect(fy_shuttle *shuttle, int64_t bytes);

/* Ends the work that came to `status`. Reclaim every trip afterwards. */
ferry_status fy_shuttle_close(fy_shuttle *shuttle, ferry_status status);

/* Notes that the trip's device memory is in use by all that is now in the queue. */
ferry_status fy_shuttle_mark(const fy_shuttle *shuttle, fy_trip *trip);

/* Puts the queue's next work behind the trip's transfer. */
ferry_status fy_shuttle_reclaim(fy_shuttle *shuttle, fy_trip *trip);

/* Starts to fill the device memory once that is free. Reclaim the trip before its use. */
ferry_status fy_shuttle_fetch(fy_shuttle *shuttle, fy_trip *trip);

/* Fetches and reclaims. */
ferry_status fy_shuttle_upload(fy_shuttle *shuttle, fy_trip *trip);

/* Empties it, after the work up to its mark. */
ferry_status fy_shuttle_download(fy_shuttle *shuttle, fy_trip *trip);

#endif
