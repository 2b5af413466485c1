/* Launches twister.cl. */
#include "ops/core/space.h"
#include "ops/random/random.h"

extern const fy_embedded fy_twister_cl;

enum { OUT, SEEDS };

/* The state's 156 blocks are a multiple of 4, and of no wider vector. */
enum { STATE_WORDS = 624, MOST_LANES = 4 };

typedef struct streams {
    const fy_draw *draw;
    int64_t length; /* of each, in elements */
    fy_operand carried;
} streams;

/* The axis of the seeds is merged with no other, so a piece is whole streams or a part of one. */
static ferry_status fill_piece(fy_op *op, const fy_piece *piece, void *state) {
    static const fy_embedded *const files[] = {&fy_variates_cl, &fy_random_output_cl,
                                               &fy_twister_cl, NULL};
    const streams *all = state;
    const fy_draw *draw = all->draw;
    const int32_t *knobs = draw->tuning.values;
    const fy_operand *seeds = draw->options.seeds ? &piece->arrays[SEEDS] : NULL;
    int64_t count = piece->arrays[OUT].extent.count;
    int64_t length = fy_min(count, all->length);
    int64_t done = piece->first % all->length;
    int64_t from = (int64_t)draw->options.position + done;
    int64_t element_bytes = fy_type_bytes(draw->out.array.type);
    fy_job job;

    fy_job_begin(&job, op, files, fy_fit_group(op->device, knobs[FY_RANDOM_TWISTER_GROUP]));
    fy_draw_define(draw, &job, fy_min(knobs[FY_RANDOM_LANES], MOST_LANES));
    fy_job_array(&job, &piece->arrays[OUT]);
    fy_job_array(&job, seeds);
    fy_job_long(&job, seeds && count > length ? seeds->array.strides[0] : 0);
    fy_job_long(&job, (int64_t)draw->seed);
    fy_job_long(&job, from * element_bytes);
    fy_job_long(&job, (from + length) * element_bytes);
    fy_job_array(&job, length < all->length ? &all->carried : NULL);
    fy_job_long(&job, done > 0);

    ferry_status status = fy_job_run(&job, "twister_fill", count / length);
    fy_job_end(&job);
    return status;
}

/* Repeats each seed over its stream, so that a sweep cuts the seeds as it cuts `out`. */
static fy_operand spread_seeds(const fy_draw *draw) {
    ferry_array seeds = draw->seeds.array;

    seeds.ndim = draw->out.array.ndim;
    for (int axis = 1; axis < seeds.ndim; axis++) {
        seeds.shape[axis] = draw->out.array.shape[axis];
        seeds.strides[axis] = 0;
    }
    return fy_operand_view(&draw->seeds, seeds);
}

ferry_status fy_draw_twister(fy_op *op, const fy_draw *draw) {
    fy_use_of uses[2] = {[OUT] = {draw->out, FY_WRITES | FY_PACKED}};
    streams all = {.draw = draw, .length = draw->out.extent.count};
    int count = 1;
    int kept = 0;

    if (draw->options.seeds) {
        uses[count++] = (fy_use_of){spread_seeds(draw), FY_READS};
        all.length /= draw->out.array.shape[0];
        kept = 1;
    }
    int depth = kept + fy_space_merge(uses, count, kept, draw->out.array.ndim);
    ferry_status status = fy_op_scratch(op, FERRY_U32, FERRY_SHAPE(STATE_WORDS), &all.carried);
    return status ? status : fy_op_sweep(op, uses, count, depth, fill_piece, &all);
}
