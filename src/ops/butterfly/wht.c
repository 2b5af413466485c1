/* Plans the passes of the Walsh-Hadamard transform. The first reads `in`, and the others work in
 * `out`. */
#include "ops/butterfly/tiling.h"

extern const fy_embedded fy_wht_tile_cl, fy_wht_cl;

/* From this size on, a GPU's pass gets a program for its own stages, which saves a quarter of the
 * instructions and some registers. */
#define SMALLEST_FIXED (16 * FY_MIB)

typedef struct planning {
    fy_tiling tiling;
    int64_t columns;
    int levels;
    int bits; /* of a tile */
} planning;

/* Where a slab is narrower than a segment, the first pass has positions in its segments, and takes
 * all that it can. Other passes share the stages evenly, which makes their segments widest. */
static int next_stages(const planning *plan, int done) {
    int column_bits = fy_bits_for(plan->columns);
    int left = plan->levels - done;

    if (!done && column_bits < plan->tiling.segment_bits)
        return (int)fy_min(left, plan->bits - column_bits);
    return (int)fy_divide_up(left, fy_divide_up(left, plan->bits - plan->tiling.segment_bits));
}

static int count_passes(planning plan, int bits) {
    int passes = 0;

    plan.bits = bits;
    for (int done = 0; done < plan.levels; done += next_stages(&plan, done))
        passes++;
    return passes;
}

static planning plan_passes(const fy_device *device, int levels, const ferry_array *array) {
    fy_tiling tiling = fy_tiling_for(device, &fy_wht_family, array->type, fy_local_room(device));
    planning plan = {tiling, array->shape[FY_COLUMNS], levels, tiling.usual_bits};

    while (count_passes(plan, plan.bits) > count_passes(plan, tiling.most_bits))
        plan.bits++;
    return plan;
}

/* In flat slabs a vector may take several positions or rows. A CPU's may be partly outside. */
static bool takes_vectors(const fy_device *device, const fy_operand *slabs, int64_t width) {
    const int64_t *shape = slabs->array.shape;
    int64_t columns = shape[FY_COLUMNS];
    int64_t run = columns > 1 ? INT64_C(1) << fy_bits_for(columns) : shape[FY_POSITIONS];
    bool is_flat = slabs->extent.contiguous && !(columns & (columns - 1));

    if (fy_is_host(device)) return is_flat || run >= width;
    return fy_slabs_have_vectors(slabs, width) ||
           (is_flat && fy_is_aligned(slabs, FY_GPU_VECTOR_BYTES) && !(slabs->extent.count % width));
}

static void begin_job(fy_job *job, fy_op *op, const planning *plan, const fy_operand *out,
                      const fy_operand *in) {
    static const fy_embedded *const files[] = {&fy_butterfly_cl, &fy_wht_tile_cl, &fy_wht_cl, NULL};
    const fy_device *device = op->device;
    bool on_cpu = fy_is_host(device);
    int64_t bytes = on_cpu ? FY_CPU_VECTOR_BYTES : FY_GPU_VECTOR_BYTES;
    int64_t width = bytes / fy_type_bytes(out->array.type);

    if (device->quirks.fragile_vectors) width = 1;
    while (width > 1 && !(takes_vectors(device, out, width) && takes_vectors(device, in, width)))
        width = on_cpu ? width / 2 : 1;
    int width_bits = fy_bits_for(width);
    int held_bits = plan->tiling.vector_bits + (width == 1 && !on_cpu);
    int64_t turns = INT64_C(1) << (plan->bits - width_bits - held_bits);

    fy_job_begin(job, op, files, on_cpu ? 1 : fy_fit_group(device, fy_min(turns, 512)));
    fy_job_type(job, "real", out->array.type);
    fy_job_define(job, "WIDTH", width);
    fy_job_define(job, "WIDTH_BITS", width_bits);
    fy_job_define(job, "HELD_BITS", held_bits);
    fy_job_define(job, "ROOM_BITS", on_cpu ? plan->tiling.most_bits : plan->bits);
}

static ferry_status run_pass(fy_op *op, const planning *plan, int done, bool inverse,
                             const fy_operand *out, const fy_operand *in) {
    const int64_t *shape = out->array.shape;
    int stages = next_stages(plan, done);
    int column_bits = fy_tiling_columns(&plan->tiling, plan->columns, plan->bits - stages);
    int high_from = column_bits + done;
    int low_bits = (int)fy_min(high_from, plan->bits - stages);
    int64_t end = shape[FY_SLABS] * shape[FY_POSITIONS] << column_bits;
    int64_t strips = fy_divide_up(plan->columns, INT64_C(1) << column_bits);
    float scale = inverse ? 1.0F / (float)(1 << stages) : 1.0F;
    int set = ((1 << stages) - 1) << low_bits;
    bool is_fixed = !fy_is_host(op->device) && out->extent.bytes >= SMALLEST_FIXED;
    fy_job job;

    begin_job(&job, op, plan, out, in);
    fy_job_define(&job, "STAGES", is_fixed ? set : 0);
    fy_job_slabs(&job, out);
    fy_job_slabs(&job, in);
    fy_job_long(&job, end);
    fy_job_long(&job, plan->columns);
    fy_job_bits(&job, column_bits);
    fy_job_bits(&job, plan->levels);
    fy_job_bits(&job, high_from);
    fy_job_bits(&job, plan->bits);
    fy_job_bits(&job, set);
    fy_job_value(&job, &scale, sizeof scale);
    ferry_status status =
        fy_job_run(&job, "wht_pass", strips * fy_divide_up(end, INT64_C(1) << plan->bits));
    fy_job_end(&job);
    return status;
}

ferry_status fy_wht_slabs(fy_op *op, fy_transform transform, const fy_operand *out,
                          const fy_operand *in) {
    planning plan = plan_passes(op->device, transform.levels, &out->array);
    ferry_status status = FERRY_OK;

    for (int done = 0; done < plan.levels && !status; done += next_stages(&plan, done))
        status = run_pass(op, &plan, done, transform.inverse, out, done ? out : in);
    return status;
}
