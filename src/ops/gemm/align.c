/* Copies a factor that NVIDIA's engines would read slowly, if it is used often enough to pay. The
 * tensor cores want rows that start on lines of the cache. Without them, a row should have one term
 * of every line. */
#include "ops/gemm/tiling.h"

extern const fy_embedded fy_gemm_align_cl;

enum { UNIT_BYTES = 16, LINE_BYTES = 64, ROW_BYTES = 256, ALIGNING_GROUP = 256 };

/* The fewest multiplications that pay for the launch: where the copy only speeds up an engine, and
 * where it takes f16 to the tensor cores at all. */
#define LARGE_PRODUCT 4e9
#define LARGE_F16_PRODUCT 3e7

typedef struct factor {
    fy_matrix *matrix;
    int64_t uses;        /* of each element */
    int64_t fewest_uses; /* that pay for a copy */
    bool transposed;     /* the copy has a row for each of its columns */
} factor;

static fy_matrix as_copied(const factor *which, fy_matrix matrix) {
    return which->transposed ? fy_matrix_transposed(matrix) : matrix;
}

static ferry_status copy_rows(fy_op *op, const fy_operand *copy, const fy_matrix *source) {
    static const fy_embedded *const files[] = {&fy_matrix_cl, &fy_gemm_align_cl, NULL};
    int64_t group = fy_fit_group(op->device, ALIGNING_GROUP);
    bool turning = !fy_is_row_major(source);
    int64_t side = fy_min(group, ROW_BYTES / fy_type_bytes(source->type));
    const int64_t *shape = copy->array.shape;
    int64_t groups = turning ? shape[0] * fy_divide_up(shape[1], side) * (shape[2] / side)
                             : fy_divide_up(copy->extent.bytes, group * UNIT_BYTES);
    fy_job job;

    fy_job_begin(&job, op, files, group);
    fy_job_matrix_types(&job, source->type, source->type);
    fy_job_define(&job, "TURNING", turning);
    fy_job_define(&job, "SIDE", side);
    fy_job_array(&job, copy);
    fy_job_matrix(&job, source);
    fy_job_long(&job, shape[0]);
    fy_job_long(&job, source->rows);
    fy_job_long(&job, source->columns);
    fy_job_long(&job, shape[2]);
    ferry_status status = fy_job_run(&job, "align_rows", groups);
    fy_job_end(&job);
    return status;
}

/* Does nothing if there is no room. */
static ferry_status replace(fy_op *op, const factor *which, int64_t *room) {
    fy_matrix source = as_copied(which, *which->matrix);
    int64_t size = fy_type_bytes(source.type);
    int64_t batch = source.batch_step ? source.batch : 1;
    bool is_short = fy_is_row_major(&source) && source.columns * size < 8L * ROW_BYTES;
    int64_t multiple = (is_short ? UNIT_BYTES : ROW_BYTES) / size;
    int64_t pitch = fy_divide_up(source.columns, multiple) * multiple;
    fy_operand copy;

    if (pitch * size > *room / batch / source.rows) return FERRY_OK;
    ferry_status status =
        fy_op_scratch(op, source.type, FERRY_SHAPE(batch, source.rows, pitch), &copy);
    if (!status) status = copy_rows(op, &copy, &source);
    if (status) return status;

    fy_matrix aligned = fy_matrix_part(fy_matrix_of(&copy), 0, source.rows, 0, source.columns);
    aligned.batch = source.batch;
    aligned.batch_step = batch > 1 ? aligned.batch_step : 0;
    aligned.conjugate = source.conjugate;
    aligned.padded = true;
    *which->matrix = as_copied(which, aligned);
    return fy_product_room(op, room);
}

static bool needs_copy(const factor *which, bool on_tensor_cores, double multiplications) {
    fy_matrix source = as_copied(which, *which->matrix);
    int64_t size = fy_type_bytes(source.type);
    bool in_units = fy_has_whole_units(&source, UNIT_BYTES / size);
    int64_t steps = source.row_step | (source.batch > 1 ? source.batch_step : 0);
    bool on_lines = !((source.offset | steps * size) % LINE_BYTES);

    if (source.type == FERRY_F16 && !in_units) return multiplications >= LARGE_F16_PRODUCT;
    return !(in_units && (on_lines || !on_tensor_cores)) && which->uses >= which->fewest_uses &&
           multiplications >= LARGE_PRODUCT;
}

/* Without tensor cores a tile is wider than it is high, so `b` has more to gain. */
ferry_status fy_align_factors(fy_op *op, fy_product *product, bool on_tensor_cores, int64_t *room) {
    const fy_matrix *c = &product->c;
    double multiplications = (double)(c->batch * c->rows * c->columns) * (double)product->a.columns;
    factor factors[] = {{&product->a, c->columns, 4096, true}, {&product->b, c->rows, 1024, false}};
    ferry_status status = FERRY_OK;

    for (factor *which = factors; !status && which < factors + 2; which++) {
        if (on_tensor_cores) {
            which->fewest_uses = 2048;
            which->transposed = !fy_is_row_major(which->matrix);
        }
        if (needs_copy(which, on_tensor_cores, multiplications)) status = replace(op, which, room);
    }
    return status;
}
