/* Plans the passes of the Haar transform. Each leaves a far shorter approximation to the next. */
#include "ops/butterfly/tiling.h"
#include "ops/transpose/route.h"

extern const fy_embedded fy_haar_pass_cl, fy_haar_places_cl, fy_haar_tiles_cl, fy_haar_runs_cl;

enum { RUNS_PER_CORE = 4, LEAST_BAND_BITS = 4 };

typedef struct pass {
    fy_tiling tiling;
    int bits; /* of a tile, which has these of columns and these of positions, and else slabs */
    int column_bits;
    int span_bits;
    bool has_whole_lines;
    int most_levels;
    int64_t tiles;
} pass;

typedef struct sides {
    const fy_operand *signal;
    const fy_operand *details;
    const fy_operand *coarse;
} sides;

/* In place, a tile has to have whole lines, or else they are copied first. */
static pass plan_pass(const fy_device *device, const ferry_array *array, bool in_place) {
    int64_t room = fy_is_host(device) ? INT32_MAX : fy_local_room(device) / 33 * 32;
    fy_tiling tiling = fy_tiling_for(device, &fy_haar_family, array->type, room);
    int64_t columns = array->shape[FY_COLUMNS];
    int line_bits = fy_bits_for(array->shape[FY_POSITIONS]);
    int whole_bits = line_bits + (int)fy_min(fy_bits_for(columns), tiling.segment_bits);
    pass plan = {.tiling = tiling, .bits = tiling.usual_bits};

    if (in_place && whole_bits <= tiling.most_bits) plan.bits = (int)fy_max(plan.bits, whole_bits);
    plan.column_bits = fy_tiling_columns(&tiling, columns,
                                         (int)fy_max(tiling.segment_bits, plan.bits - line_bits));
    plan.span_bits = (int)fy_min(line_bits, plan.bits - plan.column_bits);
    plan.has_whole_lines = plan.span_bits == line_bits;

    /* Deeper levels would have so few neighbours in a tile that they share lines of memory. */
    plan.most_levels = plan.span_bits;
    if (!plan.has_whole_lines)
        plan.most_levels = (int)fy_min(plan.span_bits, plan.bits - LEAST_BAND_BITS);

    int slab_bits = plan.bits - plan.span_bits - plan.column_bits;
    plan.tiles = fy_divide_up(array->shape[FY_SLABS], INT64_C(1) << slab_bits) *
                 fy_divide_up(array->shape[FY_POSITIONS], INT64_C(1) << plan.span_bits) *
                 fy_divide_up(columns, INT64_C(1) << plan.column_bits);
    return plan;
}

static int64_t count_runs(const fy_device *device, const pass *plan) {
    return fy_min(plan->tiles, RUNS_PER_CORE * fy_max(1, device->about.compute_units));
}

int64_t fy_haar_scratch(const fy_device *device, const fy_operand *slabs, bool in_place) {
    pass plan = plan_pass(device, &slabs->array, in_place);
    int64_t size = fy_type_bytes(slabs->array.type);
    int64_t runs = fy_is_host(device) ? count_runs(device, &plan) : 0;
    int64_t bytes = runs * size << (plan.bits + (in_place && plan.has_whole_lines));

    if (plan.has_whole_lines) return bytes;
    return bytes + slabs->extent.bytes / ((1 << plan.most_levels) - 1) +
           (in_place ? slabs->extent.bytes : 0);
}

static void describe_pass(fy_job *job, const pass *plan, int levels, sides arrays, int64_t width) {
    const ferry_array *signal = &arrays.signal->array;

    fy_job_type(job, "real", signal->type);
    fy_job_define(job, "WIDTH", width);
    fy_job_define(job, "ROWS", signal->shape[FY_COLUMNS] == 1);

    fy_job_slabs(job, arrays.signal);
    fy_job_slabs(job, arrays.details);
    fy_job_slabs(job, arrays.coarse);
    for (int axis = FY_SLABS; axis <= FY_COLUMNS; axis++)
        fy_job_long(job, signal->shape[axis]);
    fy_job_bits(job, plan->column_bits);
    fy_job_bits(job, plan->span_bits);
    fy_job_bits(job, levels);
}

static void define_form(fy_job *job, const pass *plan, sides arrays, int64_t width) {
    const int64_t *shape = arrays.signal->array.shape;
    bool may = width > 1 && shape[FY_COLUMNS] == 1;

    fy_job_define(job, "STRETCH",
                  may && !plan->has_whole_lines &&
                      !(arrays.coarse->array.shape[FY_POSITIONS] % width));
    fy_job_define(job, "PACKED",
                  may && shape[FY_POSITIONS] == 1 << plan->span_bits &&
                      arrays.signal->extent.contiguous && arrays.details->extent.contiguous);
}

static ferry_status launch_tiles(fy_op *op, const pass *plan, fy_transform step, sides arrays) {
    static const fy_embedded *const files[] = {&fy_butterfly_cl, &fy_haar_pass_cl,
                                               &fy_haar_places_cl, &fy_haar_tiles_cl, NULL};
    int64_t full_width = FY_GPU_VECTOR_BYTES / fy_type_bytes(arrays.signal->array.type);
    int64_t held = full_width << plan->tiling.vector_bits;
    bool has_vectors = !op->device->quirks.fragile_vectors &&
                       fy_slabs_have_vectors(arrays.signal, full_width) &&
                       fy_slabs_have_vectors(arrays.details, full_width);
    int64_t width = has_vectors ? full_width : 1;
    fy_job job;

    fy_job_begin(&job, op, files, fy_fit_group(op->device, fy_min(512, (1 << plan->bits) / held)));
    fy_job_define(&job, "TILE_BITS", plan->bits);
    fy_job_define(&job, "WIDTH_BITS", fy_bits_for(width));
    fy_job_define(&job, "LOADS", held / width);
    define_form(&job, plan, arrays, width);
    describe_pass(&job, plan, step.levels, arrays, width);
    ferry_status status =
        fy_job_run(&job, step.inverse ? "haar_inverse" : "haar_forward", plan->tiles);
    fy_job_end(&job);
    return status;
}

static ferry_status launch_runs(fy_op *op, const pass *plan, fy_transform step, sides arrays) {
    static const fy_embedded *const files[] = {&fy_butterfly_cl, &fy_haar_pass_cl, &fy_haar_runs_cl,
                                               NULL};
    ferry_type type = arrays.signal->array.type;
    bool in_place = fy_operands_overlap(arrays.signal, arrays.details);
    int64_t runs = count_runs(op->device, plan);
    int64_t width = FY_CPU_VECTOR_BYTES / fy_type_bytes(type);
    int mark = op->held_count;
    fy_operand scratch;
    fy_job job;

    ferry_status status =
        fy_op_scratch(op, type, FERRY_SHAPE(runs << (plan->bits + in_place)), &scratch);
    if (status) return status;

    fy_job_begin(&job, op, files, 1);
    fy_job_define(&job, "INVERSE", step.inverse);
    describe_pass(&job, plan, step.levels, arrays, op->device->quirks.fragile_vectors ? 1 : width);
    fy_job_array(&job, &scratch);
    fy_job_long(&job, plan->tiles);
    fy_job_bits(&job, plan->bits);
    fy_job_bits(&job, in_place);
    status = fy_job_run(&job, "haar_runs", runs);
    fy_job_end(&job);
    fy_op_rewind(op, mark);
    return status;
}

/* NOLINTNEXTLINE(misc-no-recursion): each call does some of the levels */
static ferry_status run_passes(fy_op *op, fy_transform transform, const fy_operand *signal,
                               const fy_operand *coefficients) {
    pass plan = plan_pass(op->device, &signal->array, fy_operands_overlap(signal, coefficients));
    fy_transform step = transform;
    fy_transform rest = transform;

    step.levels = (int)fy_min(transform.levels, plan.most_levels);
    rest.levels -= step.levels;

    int64_t blocks = signal->array.shape[FY_POSITIONS] >> step.levels;
    fy_operand head = fy_stretch(coefficients, FY_POSITIONS, 0, blocks);
    fy_operand coarse = head;
    sides arrays = {signal, coefficients, &coarse};
    ferry_status status = FERRY_OK;

    if (rest.levels)
        status = fy_op_scratch(op, head.array.type, ferry_array_shape(head.array), &coarse);
    if (!status && rest.levels && rest.inverse) status = run_passes(op, rest, &coarse, &head);
    if (!status)
        status = (fy_is_host(op->device) ? launch_runs : launch_tiles)(op, &plan, step, arrays);
    if (!status && rest.levels && !rest.inverse) status = run_passes(op, rest, &coarse, &head);
    return status;
}

ferry_status fy_haar_slabs(fy_op *op, fy_transform transform, const fy_operand *out,
                           const fy_operand *in) {
    fy_operand source = *in;
    ferry_status status = FERRY_OK;

    if (fy_operands_overlap(out, in) && !plan_pass(op->device, &in->array, true).has_whole_lines) {
        status = fy_op_scratch(op, in->array.type, ferry_array_shape(in->array), &source);
        if (!status) status = fy_reorder(op, &source, in);
    }
    if (status) return status;
    return transform.inverse ? run_passes(op, transform, out, &source)
                             : run_passes(op, transform, &source, out);
}
