/* Launches philox_fill.cl. */
#include "ops/core/space.h"
#include "ops/random/random.h"

extern const fy_embedded fy_philox_fill_cl;

enum { BLOCK_BYTES = 16, GROUPS_PER_UNIT = 4 };

/* No launch crosses a multiple of this. It divides 2^32, and keeps the work-items under 2^31. */
#define LAUNCH_BLOCKS (INT64_C(1) << 30)

/* The bytes of `out` start `skip` bytes into `block`. */
static ferry_status launch(fy_job *job, const fy_draw *draw, const fy_operand *out, uint64_t block,
                           int64_t skip) {
    int64_t size = out->extent.bytes;
    int64_t step_bytes = job->group * draw->tuning.values[FY_RANDOM_LANES] * BLOCK_BYTES;
    int64_t all_steps = fy_divide_up(skip + size, step_bytes);
    int64_t fewest_groups = GROUPS_PER_UNIT * fy_max(1, job->op->device->about.compute_units);
    int64_t steps =
        fy_min(draw->tuning.values[FY_RANDOM_STEPS], fy_divide_up(all_steps, fewest_groups));

    fy_job_array(job, out);
    fy_job_long(job, size);
    fy_job_long(job, (int64_t)block);
    fy_job_long(job, skip);
    fy_job_long(job, (int64_t)draw->seed);
    fy_job_long(job, (int64_t)draw->options.stream);
    fy_job_long(job, steps);
    return fy_job_run(job, "philox_fill", fy_divide_up(all_steps, steps));
}

static ferry_status fill_piece(fy_op *op, const fy_piece *piece, void *state) {
    static const fy_embedded *const files[] = {&fy_variates_cl, &fy_philox_cl, &fy_random_output_cl,
                                               &fy_philox_fill_cl, NULL};
    const fy_draw *draw = state;
    fy_operand bytes = fy_operand_span(&piece->arrays[0]);
    int64_t element_bytes = fy_type_bytes(draw->out.array.type);
    uint64_t per_block = (uint64_t)(BLOCK_BYTES / element_bytes);
    uint64_t position = draw->options.position + (uint64_t)piece->first;
    uint64_t block = position / per_block;
    int64_t skip = (int64_t)(position % per_block) * element_bytes;
    ferry_status status = FERRY_OK;
    fy_job job;

    fy_job_begin(&job, op, files, fy_fit_group(op->device, draw->tuning.values[FY_RANDOM_GROUP]));
    fy_draw_define(draw, &job, draw->tuning.values[FY_RANDOM_LANES]);
    for (int64_t done = 0; done < bytes.extent.bytes && !status; skip = 0) {
        int64_t blocks = LAUNCH_BLOCKS - (int64_t)(block % LAUNCH_BLOCKS);
        int64_t stop = fy_min(bytes.extent.bytes, done + blocks * BLOCK_BYTES - skip);
        fy_operand part = fy_operand_view(&bytes, ferry_view_slice(bytes.array, 0, done, stop));

        status = launch(&job, draw, &part, block, skip);
        block += (uint64_t)blocks;
        done = stop;
    }
    fy_job_end(&job);
    return status;
}

ferry_status fy_draw_philox(fy_op *op, fy_draw *draw) {
    fy_use_of out = {draw->out, FY_WRITES | FY_PACKED};
    int depth = fy_space_merge(&out, 1, 0, out.operand.array.ndim);
    return fy_op_sweep(op, &out, 1, depth, fill_piece, draw);
}
