#include "ops/gemm/call.h"

extern const fy_embedded fy_gemm_round_cl;

enum { GPU_GROUP = 256, RUN = 2048 };

static ferry_status round_sums(fy_op *op, const fy_matrix *matrices, void *state) {
    static const fy_embedded *const files[] = {&fy_matrix_cl, &fy_gemm_round_cl, NULL};
    const fy_gemm *call = *(const fy_gemm **)state;
    int64_t count = matrices->batch * matrices->rows * matrices->columns;
    fy_job job;

    fy_job_begin(&job, op, files, fy_is_host(op->device) ? 1 : fy_fit_group(op->device, GPU_GROUP));
    fy_job_matrix_types(&job, FERRY_F16, FERRY_F16);
    fy_job_define(&job, "RUN", RUN);
    fy_job_matrix(&job, &matrices[0]);
    fy_job_matrix(&job, &matrices[1]);
    fy_job_long(&job, count);
    fy_job_long(&job, matrices->rows);
    fy_job_long(&job, matrices->columns);
    fy_job_scalar(&job, FERRY_F16, call->alpha);
    fy_job_scalar(&job, FERRY_F16, call->beta);
    ferry_status status = fy_job_run(&job, "round_sums", fy_divide_up(count, RUN));
    fy_job_end(&job);
    return status;
}

ferry_status fy_gemm_round(fy_op *op, const fy_gemm *call, const fy_operand *c,
                           const fy_operand *sums) {
    return fy_batch_each(op, (fy_operand[]){*c, *sums}, 2, round_sums, (void *)&call);
}
