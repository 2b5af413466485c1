/* Products of row-major matrices, with beta = 0. */
#include "bench/ops/linear.h"

enum { SQUARE, TF32, SMALL, ODD, SKINNY, BATCH, TRANSPOSED };
enum { SKINNY_ROWS = 64, BATCHED_SIDE = 64 };

/* `b` is square in every case. */
static layout plan(const workload *work, int64_t size) {
    int64_t side = linear_side(size), batch = 1;

    if (work->variant == SMALL) side = side * 1000 / 4096;
    if (work->variant == ODD) side = (side + 1) | 1;
    if (work->variant == BATCH) {
        batch = fy_max(side * side / BATCHED_SIDE / BATCHED_SIDE, 2);
        side = BATCHED_SIDE;
    }
    int64_t rows = work->variant == SKINNY ? fy_min(side / 4, SKINNY_ROWS) : side;
    port a = {work->type, FERRY_SHAPE(rows, side), linear_content(work->type)}, b = a;
    ferry_shape problem = FERRY_SHAPE(rows, side, side);
    b.shape = FERRY_SHAPE(side, side);
    if (batch > 1) {
        a.shape = b.shape = FERRY_SHAPE(batch, side, side);
        problem = FERRY_SHAPE(batch, side, side, side);
    }
    bool is_complex = work->type == FERRY_C64 || work->type == FERRY_C128;
    return (layout){.elements = batch * rows * side,
                    .in = {a, b},
                    .out = {a},
                    .problem = problem,
                    .operations = (is_complex ? 8 : 2) * batch * rows * side * side};
}

static ferry_array factor(const call *job, int index) {
    return job->work->variant == TRANSPOSED ? ferry_view_transpose(job->in[index]) : job->in[index];
}

static ferry_status run(const call *job) {
    ferry_gemm_options options = FERRY_INIT(ferry_gemm_options, .tf32 = job->work->variant == TF32);
    return ferry_gemm(job->queue, job->out[0], 1, factor(job, 0), factor(job, 1), 0, &options);
}

/* An f16 result and tf32 factors have 11 significant bits. */
static bool check(const call *job) {
    double coarseness = job->work->type == FERRY_F16 ? 0x1p-11 : 0;

    if (job->work->variant == TF32) coarseness = 0x1p-10;
    return linear_is_product(job->out[0], factor(job, 0), factor(job, 1), coarseness);
}

static const workload cases[] = {
    {"gemm", "gemm_f32", plan, run, check, FERRY_F32, .scored = true},
    {"gemm", "gemm_f64", plan, run, check, FERRY_F64, .scored = true},
    {"gemm", "gemm_f16", plan, run, check, FERRY_F16, .scored = true},
    {"gemm", "gemm_tf32", plan, run, check, FERRY_F32, .variant = TF32},
    {"gemm", "gemm_c64", plan, run, check, FERRY_C64, .variant = SQUARE},
    {"gemm", "gemm_c128", plan, run, check, FERRY_C128, .variant = SQUARE},
    {"gemm", "gemm_small_f32", plan, run, check, FERRY_F32, .variant = SMALL, .scored = true},
    {"gemm", "gemm_odd_f32", plan, run, check, FERRY_F32, .variant = ODD},
    {"gemm", "gemm_skinny_f32", plan, run, check, FERRY_F32, .variant = SKINNY, .scored = true},
    {"gemm", "gemm_batch_f32", plan, run, check, FERRY_F32, .variant = BATCH},
    {"gemm", "gemm_transposed_f32", plan, run, check, FERRY_F32, .variant = TRANSPOSED},
    {0},
};

const suite gemm_suite = {"gemm", cases, true};
