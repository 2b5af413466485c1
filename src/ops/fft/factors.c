/* A transform of a smooth length, as one pass for each of a few factors. */
#include "ops/fft/task.h"

#include <inttypes.h>

typedef struct route {
    int count;
    bool mirrors; /* one more plan follows the passes, and makes the output a halved one */
    int taken;
    bool is_refused;
    fy_fft_plan *plans[FY_FFT_MOST_PASSES + 1];
} route;

static bool has_no_gaps(const fy_fft_task *task, const fy_fft_side *side) {
    const ferry_array *array = &side->operand.array;
    return array->strides[task->axis] == fy_type_bytes(array->type);
}

static ferry_status take(fy_op *op, fy_fft_key key, route *way) {
    ferry_status status = fy_fft_plan_take(op, &key, &way->plans[way->taken]);
    if (!status) way->is_refused |= !way->plans[way->taken++]->program;
    return status;
}

static fy_fft_key key_of(const fy_fft_task *task, fy_vkfft_request body, bool is_first,
                         bool is_last, fy_fft_form to_form) {
    return (fy_fft_key){
        .body = body,
        .from_form = is_first ? (int32_t)task->from.form : FY_FFT_COMPLEX,
        .from_weights = is_first && task->from.weights,
        .to_form = is_last ? (int32_t)to_form : FY_FFT_COMPLEX,
        .to_weights = is_last && task->to.weights,
        .to_is_short = is_last && task->to.points < task->length,
        .twiddles = !is_last,
        .registers = task->limits->registers,
    };
}

static ferry_status take_rows(fy_op *op, const fy_fft_task *task, const fy_fft_limits *limits,
                              fy_fft_form to_form, route *way) {
    fy_fft_key key = key_of(task, fy_fft_rows(limits, task->length), true, true, to_form);

    key.has_no_gaps = has_no_gaps(task, &task->from) && has_no_gaps(task, &task->to);
    way->count = 1;
    return take(op, key, way);
}

static ferry_status take_columns(fy_op *op, const fy_fft_task *task, const fy_fft_limits *limits,
                                 fy_fft_form to_form, route *way) {
    int64_t factors[FY_FFT_MOST_PASSES];

    way->count = fy_fft_split(limits, task->length, factors);
    if (!way->count)
        return fy_fail(FERRY_ERROR_UNSUPPORTED,
                       "%s has too little local memory for a transform of %" PRId64 " points",
                       op->device->about.name, task->length);

    ferry_status status = FERRY_OK;
    for (int i = 0; i < way->count && !status && !way->is_refused; i++) {
        bool is_last = i + 1 == way->count;
        fy_vkfft_request body = fy_fft_columns(limits, factors[i], !i && !is_last);
        status = take(op, key_of(task, body, !i, is_last, to_form), way);
    }
    return status;
}

/* A halved output takes a second tile in local memory, or else a pass of its own. */
static ferry_status take_route(fy_op *op, const fy_fft_task *task, const fy_fft_limits *limits,
                               route *way) {
    const fy_operand *to = &task->to.operand;
    bool is_alone = to->extent.count == to->array.shape[task->axis];
    bool has_rows = is_alone || (has_no_gaps(task, &task->from) && has_no_gaps(task, &task->to));
    bool is_halved = task->to.form == FY_FFT_HALVED;
    fy_fft_form to_form = is_halved ? FY_FFT_COMPLEX : task->to.form;
    fy_fft_limits shared = *limits;

    *way = (route){0};
    shared.local_bytes /= 2;
    if (is_halved && has_rows && !task->to.weights && fy_fft_fits(&shared, task->length, 1))
        return take_rows(op, task, &shared, FY_FFT_HALVED, way);

    way->mirrors = is_halved;
    ferry_status status = has_rows && fy_fft_fits(limits, task->length, 1)
                              ? take_rows(op, task, limits, to_form, way)
                              : take_columns(op, task, limits, to_form, way);
    if (status || !is_halved) return status;
    return take(op,
                (fy_fft_key){.body = fy_fft_columns(limits, 1, false), .to_form = FY_FFT_MIRRORED},
                way);
}

static void release_route(route *way) {
    while (way->taken)
        fy_fft_plan_release(way->plans[--way->taken]);
}

static bool output_holds_all(const fy_fft_task *task) {
    return task->to.form != FY_FFT_REAL && task->to.points == task->length;
}

static bool is_in_place(const fy_fft_task *task) {
    return task->from.operand.block == task->to.operand.block &&
           task->from.operand.array.offset == task->to.operand.array.offset;
}

static int scratch_count(const fy_fft_task *task, int passes) {
    if (!output_holds_all(task)) return (int)fy_min(passes - 1, 2);
    return passes > 2 || (passes == 2 && is_in_place(task));
}

/* Only the last pass can run in place, so the others alternate between two arrays. The output is
 * one of those if it can be. */
static ferry_status run_passes(fy_op *op, const fy_fft_task *task, const void *state) {
    const route *way = state;
    fy_fft_side plain_output = {.operand = task->to.operand, .points = task->to.points};
    fy_fft_side between[2] = {plain_output, plain_output};
    int first_scratch = output_holds_all(task) && !is_in_place(task) && way->count % 2 == 0;
    fy_fft_task pass = *task;
    ferry_status status = FERRY_OK;
    int64_t done = 1;

    for (int i = 0; i < scratch_count(task, way->count) && !status; i++)
        status = fy_fft_scratch(op, task, task->length, &between[first_scratch + i]);
    for (int i = 0; i < way->count && !status; i++) {
        pass.to = i + 1 == way->count ? task->to : between[i % 2];
        status = fy_fft_pass(op, &pass, way->plans[i], done);
        done *= way->plans[i]->key.body.length;
        pass.from = pass.to;
    }
    if (status || !way->mirrors) return status;

    pass.from = pass.to = plain_output;
    pass.length = task->to.points / 2 + 1;
    pass.scale = 1;
    return fy_fft_pass(op, &pass, way->plans[way->count], pass.length);
}

ferry_status fy_fft_by_factors(fy_op *op, const fy_fft_task *task) {
    route way;

    ferry_status status = take_route(op, task, task->limits, &way);
    if (!status && way.is_refused) {
        fy_fft_limits modest = fy_fft_modest_limits(op->device, *task->limits);
        release_route(&way);
        status = take_route(op, task, &modest, &way);
    }
    if (!status && way.taken == 1) status = run_passes(op, task, &way);
    else if (!status)
        status = fy_fft_slice(op, task, 1U << task->axis, task->length,
                              scratch_count(task, way.count), run_passes, &way);
    release_route(&way);
    return status;
}
