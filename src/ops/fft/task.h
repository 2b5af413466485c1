/* Transforms along one axis of arrays that are within kernels' reach.
 *
 * Every kernel computes the forward transform. The inverse is the same with both sides conjugated.
 */
#ifndef FY_OPS_FFT_TASK_H
#define FY_OPS_FFT_TASK_H

#include "ops/fft/plan.h"
#include "ops/fft/shape.h"

/* An input is conjugated and then weighted. An output is weighted and then conjugated. */
typedef struct fy_fft_side {
    fy_operand operand;
    fy_fft_form form;
    /* Beyond these, an output is dropped, and an input with weights is zero. */
    int64_t points;
    const fy_operand *weights; /* one for each point, or NULL */
    bool conjugates;
} fy_fft_side;

/* The sides have one shape but for the axis. They are apart, or the very same view. */
typedef struct fy_fft_task {
    const fy_fft_limits *limits;
    int axis;
    int64_t length;
    double scale;
    fy_fft_side from, to;
} fy_fft_task;

/* For a smooth length, and for any other. */
ferry_status fy_fft_by_factors(fy_op *op, const fy_fft_task *task);
ferry_status fy_fft_by_chirp(fy_op *op, const fy_fft_task *task);

/* Queues the pass for one factor of the task's length, between the task's sides. `done` is the
 * product of the factors before it. */
ferry_status fy_fft_pass(fy_op *op, const fy_fft_task *task, const fy_fft_plan *plan, int64_t done);

/* Calls the work for slices of the batch, which is all axes but the set `along`. For each of its
 * transforms, the work may take `copies` arrays of `points` as scratch. */
typedef ferry_status fy_fft_work(fy_op *op, const fy_fft_task *slice, const void *state);
ferry_status fy_fft_slice(fy_op *op, const fy_fft_task *task, unsigned along, int64_t points,
                          int copies, fy_fft_work *work, const void *state);

/* A complex side with the shape of the task's output and its order of axes in memory, but with
 * `points` along the task's axis. */
ferry_status fy_fft_scratch(fy_op *op, const fy_fft_task *task, int64_t points, fy_fft_side *side);

#endif
