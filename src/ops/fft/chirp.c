/* A transform of any length, by Bluestein's method: the input times a chirp is convolved with the
 * chirp's conjugate, and the result is multiplied by the chirp. The convolution is two transforms
 * of a smooth length, with all three products in their loads and stores. */
#include "ops/core/reach.h"
#include "ops/fft/task.h"

#include <inttypes.h>

extern const fy_embedded fy_fft_chirp_cl;

enum { GPU_GROUP = 256, CPU_RUN = 1024 };

/* The chirp squares a place in 64 bits. */
#define MOST_POINTS (INT64_C(1) << 32)

typedef struct tables {
    int64_t padded;
    fy_operand chirp;
    fy_operand filter; /* it starts with the chirp's conjugate */
    fy_operand spectrum;
} tables;

/* Two lengths to an octave let many transforms share their programs. */
static int64_t padded_length(int64_t points) {
    int64_t power = 4;

    while (power < 2 * points - 1)
        power *= 2;
    return power / 4 * 3 >= 2 * points - 1 ? power / 4 * 3 : power;
}

static ferry_status fill_tables(fy_op *op, const fy_fft_task *task, const tables *made) {
    static const fy_embedded *const files[] = {&fy_fft_roots_cl, &fy_fft_chirp_cl, NULL};
    int64_t group = fy_is_host(op->device) ? 1 : fy_fit_group(op->device, GPU_GROUP);
    int64_t run = group == 1 ? CPU_RUN : 1;
    double unit = 0.5 / (double)task->length;
    float rounded = (float)unit;
    fy_job job;

    fy_job_begin(&job, op, files, group);
    fy_fft_job_types(&job, task->limits->is_double, false);
    fy_job_define(&job, "RUN", run);
    fy_job_array(&job, &made->chirp);
    fy_job_array(&job, &made->filter);
    fy_job_long(&job, task->length);
    fy_job_long(&job, made->padded);
    if (task->limits->is_double) fy_job_bytes(&job, &unit, sizeof unit);
    else fy_job_bytes(&job, &rounded, sizeof rounded);
    ferry_status status = fy_job_run(&job, "make_chirp", fy_divide_up(made->padded, group * run));
    fy_job_end(&job);
    return status;
}

static ferry_status make_tables(fy_op *op, const fy_fft_task *task, tables *made) {
    ferry_type type = task->limits->is_double ? FERRY_C128 : FERRY_C64;

    ferry_status status = fy_op_scratch(op, type, FERRY_SHAPE(task->length), &made->chirp);
    if (!status) status = fy_op_scratch(op, type, FERRY_SHAPE(made->padded), &made->filter);
    if (!status) status = fy_op_scratch(op, type, FERRY_SHAPE(made->padded), &made->spectrum);
    if (!status) status = fill_tables(op, task, made);
    if (status) return status;

    fy_fft_task filtering = {.limits = task->limits,
                             .length = made->padded,
                             .scale = 1 / (double)made->padded,
                             .from = {.operand = made->filter, .points = made->padded},
                             .to = {.operand = made->spectrum, .points = made->padded}};
    return fy_fft_by_factors(op, &filtering);
}

/* The way back is a forward transform too, so it gives the convolution's conjugate. */
static ferry_status convolve(fy_op *op, const fy_fft_task *task, const void *state) {
    const tables *made = state;
    fy_fft_task there = *task;
    fy_fft_task back = *task;

    ferry_status status = fy_fft_scratch(op, task, made->padded, &back.from);
    if (status) return status;

    there.length = back.length = made->padded;
    there.scale = 1;
    there.from.weights = &made->chirp;
    there.to = back.from;
    there.to.weights = &made->spectrum;
    there.to.conjugates = true;
    back.to.weights = &made->filter;
    back.to.conjugates = !task->to.conjugates;
    status = fy_fft_by_factors(op, &there);
    return status ? status : fy_fft_by_factors(op, &back);
}

ferry_status fy_fft_by_chirp(fy_op *op, const fy_fft_task *task) {
    int64_t factors[FY_FFT_MOST_PASSES];
    int mark = op->held_count;

    if (task->length > MOST_POINTS)
        return fy_fail(FERRY_ERROR_UNSUPPORTED,
                       "a length with a prime factor above 13 can be at most 2^32, and this one is "
                       "%" PRId64,
                       task->length);

    tables made = {.padded = padded_length(task->length)};
    int copies = (int)fy_min(3, fy_max(1, fy_fft_split(task->limits, made.padded, factors)));
    int64_t points = task->length + (2 + copies) * made.padded;
    ferry_status status = fy_op_check_room(op, points * task->limits->point_bytes, "one transform");
    if (!status) status = make_tables(op, task, &made);
    if (!status)
        status = fy_fft_slice(op, task, 1U << task->axis, made.padded, copies, convolve, &made);
    fy_op_rewind(op, mark);
    return status;
}
