/* Queues a matrix times a vector. */
#include "ops/core/check.h"
#include "ops/gemv/plan.h"
#include "ops/matrix/product.h"

extern const fy_embedded fy_gemv_ends_cl, fy_gemv_teams_cl, fy_gemv_runs_cl, fy_gemv_short_cl;

enum {
    FEWEST_GATHERED = 1 << 20, /* elements of the matrix that pay for a copy of x */
    GATHERED_RUN = 1024,
    SEGMENTS_PER_LANE = 4,
    SECTOR_SUMS = 8
};

static void reverse_rows(fy_matrix *matrix) {
    *matrix = fy_matrix_part(*matrix, matrix->rows - 1, matrix->rows, 0, matrix->columns);
    matrix->row_step = -matrix->row_step;
}

/* The same product, with the matrix walked towards higher addresses. */
static fy_product facing_forward(fy_product product) {
    if (product.a.row_step < 0) {
        reverse_rows(&product.a);
        reverse_rows(&product.c);
    }
    if (product.a.column_step < 0) {
        product.a = fy_matrix_transposed(product.a);
        reverse_rows(&product.a);
        product.a = fy_matrix_transposed(product.a);
        reverse_rows(&product.b);
    }
    return product;
}

/* Where reading x as it lies would slow the rows down, gives `packed` the room for a copy. */
static ferry_status make_room_for_x(fy_op *op, const fy_product *product, int64_t *room,
                                    fy_matrix *packed) {
    const fy_matrix *a = &product->a;
    fy_matrix x = fy_matrix_transposed(product->b);
    int64_t size = fy_type_bytes(x.type);
    int64_t members = x.batch_step ? x.batch : 1;
    int64_t pitch = fy_divide_up(x.columns * size, FY_GEMV_PACK_BYTES) * FY_GEMV_PACK_BYTES / size;
    int64_t uses = a->rows * (x.batch / members);
    fy_operand scratch;

    if (x.column_step == 1 || fy_gemv_goes_across(a) || uses < 16 ||
        uses * members < FEWEST_GATHERED / x.columns || members > *room / 2 / size / pitch)
        return FERRY_OK;

    ferry_status status = fy_op_scratch(op, x.type, FERRY_SHAPE(members, pitch), &scratch);
    if (status) return status;
    *room -= scratch.extent.bytes;
    *packed = product->b;
    packed->block = scratch.block;
    packed->offset = scratch.array.offset;
    packed->batch_step = members > 1 ? pitch : 0;
    packed->row_step = 1;
    return FERRY_OK;
}

static void begin_job(fy_job *job, fy_op *op, const fy_product *product, const fy_gemv_plan *plan) {
    static const fy_embedded *const runs[] = {&fy_matrix_cl,    &fy_teams_cl,      &fy_gemv_ends_cl,
                                              &fy_gemv_runs_cl, &fy_gemv_short_cl, NULL};
    static const fy_embedded *const teams[] = {&fy_matrix_cl, &fy_teams_cl, &fy_gemv_ends_cl,
                                               &fy_gemv_teams_cl, NULL};

    fy_job_begin(job, op, plan->by_runs ? runs : teams, plan->group);
    fy_job_matrix_types(job, product->a.type, product->c.type);
    if (plan->by_runs) {
        fy_job_define(job, "STREAMS", plan->streams);
        fy_job_define(job, "HEIGHT", plan->height);
        fy_job_define(job, "MOST_SHORT", FY_GEMV_MOST_SHORT);
        return;
    }
    fy_job_define(job, "PACKS_ROWS", plan->packs_rows);
    fy_job_define(job, "ROWS", plan->rows);
    fy_job_define(job, "TERMS", plan->terms);
    fy_job_define(job, "STEPS", plan->steps);
}

static ferry_status gather(fy_job *job, const fy_matrix *packed, const fy_matrix *x) {
    int64_t runs = fy_divide_up(x->rows, GATHERED_RUN);

    fy_job_matrix(job, packed);
    fy_job_matrix(job, x);
    fy_job_long(job, x->rows);
    fy_job_long(job, GATHERED_RUN);
    fy_job_long(job, runs);
    return fy_job_run(job, "gather_vector", runs * (packed->batch_step ? x->batch : 1));
}

/* The arguments that PRODUCT declares. */
static void pass_product(fy_job *job, const fy_product *product, const fy_gemv_plan *plan,
                         const fy_operand *partials) {
    const fy_matrix *a = &product->a;

    fy_job_matrix(job, &product->c);
    fy_job_matrix(job, a);
    fy_job_matrix(job, &product->b);
    fy_job_array(job, partials);
    fy_job_long(job, a->rows);
    fy_job_long(job, a->columns);
    fy_job_long(job, plan->segments);
    fy_job_long(job, plan->span);
    fy_job_long(job, a->conjugate != product->b.conjugate);
    fy_job_long(job, a->conjugate);
    fy_job_scalar(job, a->type, product->alpha);
    fy_job_scalar(job, a->type, product->beta);
}

static ferry_status multiply(fy_job *job, const fy_product *product, const fy_gemv_plan *plan,
                             const fy_operand *partials) {
    int64_t units = product->a.batch * plan->segments * plan->bands;

    pass_product(job, product, plan, partials);
    fy_job_long(job, plan->bands);
    if (!plan->by_runs) return fy_teams_run(job, plan->kernel, &plan->teams);

    fy_job_long(job, units);
    fy_job_long(job, plan->run);
    return fy_job_run(job, plan->kernel, fy_divide_up(units, plan->run));
}

static ferry_status multiply_in_segments(fy_job *job, const fy_product *product,
                                         const fy_gemv_plan *plan) {
    const fy_matrix *a = &product->a;
    fy_teams teams = fy_teams_across(plan->group, a->batch * a->rows,
                                     fy_divide_up(plan->segments, SEGMENTS_PER_LANE),
                                     fy_min(a->rows, SECTOR_SUMS));
    fy_operand partials;

    ferry_status status = fy_op_scratch(job->op, fy_computed_as(a->type),
                                        FERRY_SHAPE(teams.count * plan->segments), &partials);
    if (!status) status = multiply(job, product, plan, &partials);
    if (status) return status;
    pass_product(job, product, plan, &partials);
    return fy_teams_run(job, "add_segments", &teams);
}

static ferry_status multiply_forward(fy_op *op, fy_product product) {
    fy_matrix x = product.b;
    int64_t room = 0;
    fy_job job;

    /* The pool rounds sizes up, so half of the room is left alone. */
    ferry_status status = fy_product_room(op, &room);
    room /= 2;
    if (!status) status = make_room_for_x(op, &product, &room, &product.b);
    if (status) return status;

    fy_gemv_plan plan = fy_gemv_plan_for(op->device, &product, room);
    begin_job(&job, op, &product, &plan);
    if (product.b.block != x.block) status = gather(&job, &product.b, &x);
    if (!status)
        status = plan.segments > 1 ? multiply_in_segments(&job, &product, &plan)
                                   : multiply(&job, &product, &plan, NULL);
    fy_job_end(&job);
    return status;
}

ferry_status fy_product_by_vector(fy_op *op, const fy_product *product) {
    return multiply_forward(op, facing_forward(*product));
}
