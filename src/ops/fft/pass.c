/* Launches one pass.
 *
 * A length is done * factor * rest. The pass reads a line as [factor][rest][done], transforms along
 * the first of those, multiplies by the twiddles, and writes [rest][factor][done]. That is
 * Stockham's order: the last pass leaves the result in natural order, and can run in place. */
#include "ops/fft/task.h"

#include <inttypes.h>
#include <string.h>

/* A tile that spans less of an axis than this wastes more than it gains in coalescing. */
enum { LEAST_ACROSS = 4, FACTOR_COUNT = 6 };

/* These are as in fft_pass.cl. */
typedef struct pass_axis {
    int64_t length, from, to, from_place, to_place, turn;
} pass_axis;

typedef struct geometry {
    pass_axis axes[FY_FFT_MOST_AXES];
    int64_t axis_count;
    int64_t from_points, to_points;
    int64_t from_pace, to_pace;
    int64_t period;
    uint64_t period_phase;
} geometry;

static int64_t distance_of(const pass_axis *axis) {
    return fy_abs(axis->from) + fy_abs(axis->to);
}

/* Keeps the axes after the first in order, from the shortest steps in memory to the longest. */
static void add_axis(geometry *pass, pass_axis axis) {
    if (axis.length == 1) return;

    int64_t at = pass->axis_count++;
    for (; at > 1 && distance_of(&pass->axes[at - 1]) > distance_of(&axis); at--)
        pass->axes[at] = pass->axes[at - 1];
    pass->axes[at] = axis;
}

static void join_batch_axes(geometry *pass) {
    int64_t count = fy_min(2, pass->axis_count);

    for (int64_t i = count; i < pass->axis_count; i++) {
        pass_axis *last = &pass->axes[count - 1];
        pass_axis next = pass->axes[i];
        if (next.from == last->length * last->from && next.to == last->length * last->to)
            last->length *= next.length;
        else pass->axes[count++] = next;
    }
    pass->axis_count = count;
}

static pass_axis within_line(const geometry *pass, int64_t length, int64_t from, int64_t to) {
    return (pass_axis){length, from * pass->from_pace, to * pass->to_pace, from, to, 0};
}

/* Columns lie side by side on the nearest axis. For rows, the longest fills the most tiles. */
static void choose_across(geometry *pass, bool has_columns) {
    int64_t best = 1;

    if (pass->axis_count == 1) pass->axes[pass->axis_count++] = (pass_axis){.length = 1};
    for (int64_t i = 2; i < pass->axis_count; i++) {
        if (has_columns && pass->axes[best].length >= LEAST_ACROSS) break;
        if (pass->axes[i].length > pass->axes[best].length) best = i;
    }
    pass_axis across = pass->axes[best];
    memmove(&pass->axes[2], &pass->axes[1], (size_t)(best - 1) * sizeof across);
    pass->axes[1] = across;
}

static void describe(const fy_fft_task *task, const fy_fft_plan *plan, int64_t done,
                     geometry *pass) {
    const ferry_array *from = &task->from.operand.array;
    const ferry_array *to = &task->to.operand.array;
    int64_t factor = plan->key.body.length;
    int64_t rest = task->length / done / factor;

    *pass = (geometry){.axis_count = 1,
                       .from_points = task->from.points,
                       .to_points = task->to.points,
                       .from_pace = from->strides[task->axis],
                       .to_pace = to->strides[task->axis],
                       .period = factor * rest,
                       .period_phase = UINT64_MAX / (uint64_t)(factor * rest)};
    for (int axis = 0; axis < to->ndim; axis++) {
        if (axis != task->axis)
            add_axis(pass, (pass_axis){.length = to->shape[axis],
                                       .from = from->strides[axis],
                                       .to = to->strides[axis]});
    }
    join_batch_axes(pass);

    pass_axis turning = within_line(pass, rest, done, factor * done);
    turning.turn = 1;
    pass->axes[0] = within_line(pass, factor, rest * done, done);
    add_axis(pass, within_line(pass, done, 1, 1));
    add_axis(pass, turning);
    choose_across(pass, plan->key.body.columns);
}

ferry_status fy_fft_pass(fy_op *op, const fy_fft_task *task, const fy_fft_plan *plan,
                         int64_t done) {
    geometry pass;
    describe(task, plan, done, &pass);

    int64_t groups = fy_divide_up(pass.axes[1].length, plan->lines);
    for (int64_t i = 2; i < pass.axis_count; i++)
        groups *= pass.axes[i].length;
    if (groups > INT32_MAX)
        return fy_fail(FERRY_ERROR_UNSUPPORTED,
                       "%" PRId64 " work-groups are too many for one launch", groups);

    double factors[FACTOR_COUNT] = {task->from.conjugates ? -1 : 1,
                                    task->scale,
                                    task->to.conjugates ? -task->scale : task->scale,
                                    1 / (double)pass.period,
                                    0.5 / (double)pass.from_points,
                                    0.5 / (double)pass.to_points};
    float rounded[FACTOR_COUNT];
    for (int i = 0; i < FACTOR_COUNT; i++)
        rounded[i] = (float)factors[i];

    fy_job job; /* only its list of arguments: the plan has the program */
    job.count = 0;
    fy_job_array(&job, &task->from.operand);
    fy_job_array(&job, &task->to.operand);
    fy_job_array(&job, task->from.weights);
    fy_job_array(&job, task->to.weights);
    fy_job_bytes(&job, &plan->table, sizeof(cl_mem));
    fy_job_bytes(&job, &pass, sizeof pass);
    if (task->limits->is_double) fy_job_bytes(&job, factors, sizeof factors);
    else fy_job_bytes(&job, rounded, sizeof rounded);
    return fy_builtin_launch(op->queue, plan->program, NULL, groups * plan->group, plan->group,
                             job.settings);
}
