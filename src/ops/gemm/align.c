#include "ops/gemm/tiling.h"

extern const fy_embedded fy_gemm_align_cl;

enum { UNIT = 8, ALIGNING_GROUP = 256 };

/* With fewer multiplications, the launches cost more than the tensor cores save. */
#define FEWEST_MULTIPLICATIONS 3e7

/* The copy's shape, which is empty if the matrix needs none. */
static ferry_shape shape_of_copy(const fy_matrix *matrix) {
    fy_matrix stored = fy_in_memory_order(matrix);
    int64_t batch = stored.batch_step ? stored.batch : 1;

    return FERRY_SHAPE(fy_has_whole_units(&stored, UNIT) ? 0 : batch, stored.rows,
                       fy_divide_up(stored.columns, UNIT) * UNIT);
}

static double bytes_of(ferry_shape shape) {
    return 2.0 * (double)shape.lengths[0] * (double)shape.lengths[1] * (double)shape.lengths[2];
}

static ferry_status align(fy_op *op, fy_matrix *matrix, ferry_shape shape) {
    static const fy_embedded *const files[] = {&fy_matrix_cl, &fy_gemm_align_cl, NULL};
    int64_t group = fy_fit_group(op->device, ALIGNING_GROUP);
    fy_matrix stored = fy_in_memory_order(matrix);
    fy_operand copy;
    fy_job job;

    if (!shape.lengths[0]) return FERRY_OK;
    ferry_status status = fy_op_scratch(op, FERRY_F16, shape, &copy);
    if (status) return status;

    fy_job_begin(&job, op, files, group);
    fy_job_matrix_types(&job, FERRY_F16, FERRY_F16);
    fy_job_array(&job, &copy);
    fy_job_matrix(&job, &stored);
    fy_job_long(&job, shape.lengths[0]);
    fy_job_long(&job, stored.rows);
    fy_job_long(&job, stored.columns);
    status = fy_job_run(&job, "align_rows", fy_divide_up(copy.extent.count, UNIT * group));
    fy_job_end(&job);

    fy_matrix aligned = fy_matrix_part(fy_matrix_of(&copy), 0, stored.rows, 0, stored.columns);
    aligned.batch = stored.batch;
    if (!stored.batch_step) aligned.batch_step = 0;
    *matrix = fy_is_row_major(matrix) ? aligned : fy_matrix_transposed(aligned);
    return status;
}

ferry_status fy_align_factors(fy_op *op, fy_product *product, int64_t *room, bool *aligned) {
    ferry_shape a = shape_of_copy(&product->a);
    ferry_shape b = shape_of_copy(&product->b);
    double bytes = bytes_of(a) + bytes_of(b);
    double multiplications = (double)(product->c.batch * product->c.rows * product->c.columns) *
                             (double)product->a.columns;

    *aligned = bytes == 0 || (bytes <= (double)*room && multiplications >= FEWEST_MULTIPLICATIONS);
    if (!*aligned) return FERRY_OK;

    *room -= (int64_t)bytes;
    ferry_status status = align(op, &product->a, a);
    return status ? status : align(op, &product->b, b);
}
