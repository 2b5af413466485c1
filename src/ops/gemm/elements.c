#include "ops/matrix/product.h"

extern const fy_embedded fy_gemm_elements_cl;

enum { GPU_GROUP = 256, CPU_RUN = 4096 };

ferry_status fy_product_by_elements(fy_op *op, const fy_product *product) {
    static const fy_embedded *const files[] = {&fy_matrix_cl, &fy_gemm_elements_cl, NULL};
    bool on_cpu = fy_is_host(op->device);
    const fy_matrix *c = &product->c;
    int64_t count = c->batch * c->rows * c->columns;
    int64_t depth = product->a.columns;
    int64_t group = on_cpu ? 1 : fy_fit_group(op->device, GPU_GROUP);
    int64_t run = on_cpu ? fy_divide_up(CPU_RUN, depth + 1) : fy_divide_up(count, group << 30);
    fy_job job;

    fy_job_begin(&job, op, files, group);
    fy_job_matrix_types(&job, product->a.type, c->type);
    fy_job_matrix(&job, c);
    fy_job_matrix(&job, &product->a);
    fy_job_matrix(&job, &product->b);
    fy_job_long(&job, count);
    fy_job_long(&job, c->rows);
    fy_job_long(&job, c->columns);
    fy_job_long(&job, depth);
    fy_job_long(&job, run);
    fy_job_long(&job, product->a.conjugate + 2 * product->b.conjugate);
    fy_job_scalar(&job, product->a.type, product->alpha);
    fy_job_scalar(&job, product->a.type, product->beta);
    ferry_status status = fy_job_run(&job, "multiply_elements", fy_divide_up(count, group * run));
    fy_job_end(&job);
    return status;
}
