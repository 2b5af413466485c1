/* What the generators share. */
#ifndef FY_OPS_RANDOM_H
#define FY_OPS_RANDOM_H

#include "ops/core/job.h"
#include "ops/core/reach.h"
#include "ops/tuning/tuning.h"

#include <ferry/random.h>

/* For any op's program, in this order. */
extern const fy_embedded fy_variates_cl, fy_philox_cl;

extern const fy_embedded fy_random_output_cl;
extern const fy_op_family fy_random_family;

enum { FY_RANDOM_GROUP, FY_RANDOM_STEPS, FY_RANDOM_LANES, FY_RANDOM_TWISTER_GROUP };

/* A call that has passed its checks. `out` is not empty. */
typedef struct fy_draw {
    fy_operand out;
    fy_operand seeds; /* if `options.seeds` is set */
    ferry_distribution distribution;
    uint64_t seed;
    ferry_random_options options;
    fy_tuning tuning;
} fy_draw;

/* Tells random_output.cl what to make of the words. */
static inline void fy_draw_define(const fy_draw *draw, fy_job *job, int64_t lanes) {
    fy_job_define(job, "UNIFORM", draw->distribution == FERRY_RANDOM_UNIFORM);
    fy_job_define(job, "NORMAL", draw->distribution == FERRY_RANDOM_NORMAL);
    fy_job_define(job, "DOUBLES", draw->out.array.type == FERRY_F64);
    fy_job_define(job, "LANES", lanes);
}

ferry_status fy_draw_philox(fy_op *op, fy_draw *draw);
ferry_status fy_draw_twister(fy_op *op, const fy_draw *draw);

#endif
