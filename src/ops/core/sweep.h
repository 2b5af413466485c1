/* What the ways of sweeping share. */
#ifndef FY_OPS_SWEEP_H
#define FY_OPS_SWEEP_H

#include "ops/core/reach.h"

/* What of an array is copied, and a copy of that with the array's shape again. */
fy_operand fy_cargo_of(const fy_use_of *use);
fy_operand fy_repeated_as(const fy_operand *operand, const fy_operand *model);

/* Brings the arrays into the piece, calls the work, and delivers. */
ferry_status fy_op_visit(fy_op *op, const fy_use_of *uses, int count, fy_piece *piece,
                         fy_work *work, void *state);

/* The arrays of a sweep, to be cut along one axis. The axes before it have length 1. */
typedef struct fy_leg {
    fy_op *op;
    fy_work *work;
    void *state;
    int depth;
    int64_t lengths[FERRY_MAX_DIMS]; /* of the whole sweep */
    int64_t start[FERRY_MAX_DIMS];

    int axis;
    int count;
    fy_use_of uses[FY_MOST_PORTS];
} fy_leg;

/* Runs the work on some positions of the leg's axis. Where `fetched` has a device array, that
 * stands for the array's part, without its repeats. */
ferry_status fy_leg_visit(const fy_leg *leg, int64_t position, int64_t length,
                          const fy_operand *fetched);

/* Sweeps the leg, `length` positions at a time, and only submits. */
ferry_status fy_leg_relay(const fy_leg *leg, int64_t length);

#endif
