/* Carries ordinary host memory across the bus, both ways at once.
 *
 * Each way has a pinned ring of a few berths. A piece on its way up is copied into one by the
 * helper threads and then transferred; one on its way down, the other way round. The calling thread
 * moves both belts along whenever it has to wait for either. */
#ifndef FY_OPS_BELT_H
#define FY_OPS_BELT_H

#include "ops/core/op.h"
#include "transfer/depot.h"
#include "transfer/haul.h"
#include "transfer/pieces.h"

enum { FY_BELT_BERTHS = 8 };

/* The transfer of one block. */
typedef struct fy_trip {
    fy_operand device; /* dense */
    fy_operand home;
    cl_event event; /* of the last command that uses the device memory */
    bool escorted;  /* that command is an escort's, and the queue has yet to follow it */

    /* The belts' own. */
    fy_pieces pieces;
    int64_t loaded;
    int64_t unsent;
    struct fy_trip *next;
} fy_trip;

typedef struct fy_belt_berth {
    fy_trip *trip;
    fy_operand device, staged;
    ferry_array home;
    fy_load load;
    cl_event transfer;
} fy_belt_berth;

typedef struct fy_belt {
    ferry_queue *escort;
    fy_stage ring;
    fy_trip *waiting; /* those with pieces that have no berth yet, oldest first */
    fy_belt_berth berths[FY_BELT_BERTHS];
    int64_t started, halfway, ended; /* counts of pieces */
} fy_belt;

/* All zeros is empty. */
typedef struct fy_belts {
    bool brief; /* so little crosses that the first and last pieces set the time */
    fy_haul *haul;
    fy_belt ways[2]; /* down, and up */
} fy_belts;

/* Submits a transfer of pinned memory for a trip, behind its event, which it replaces. */
ferry_status fy_trip_cross(fy_trip *trip, ferry_queue *escort, const fy_operand *to,
                           const fy_operand *from);

/* The trip must stay where it is until it is sent. */
ferry_status fy_belts_add(fy_belts *belts, ferry_queue *escort, bool upload, fy_trip *trip);

/* Returns when all of the trip's transfers are submitted or, for NULL, all is done. */
ferry_status fy_belts_run(fy_belts *belts, const fy_trip *trip);

/* Gives back the rings. After a failure it first drops or waits for what is left. */
void fy_belts_stop(fy_belts *belts, bool failed);

#endif
