#include "ops/core/check.h"
#include "ops/gemm/panel.h"

extern const fy_embedded fy_gemm_panel_pack_cl, fy_gemm_panel_tile_cl, fy_gemm_panels_cl,
    fy_gemm_panel_slices_cl;

enum { SUMS_PER_ITEM = 16384 };

/* `product` is the plan's, or has another result. Each slice's lies `slice_step` further on. */
static ferry_status multiply(fy_op *op, const fy_panel_plan *plan, const fy_product *product,
                             int64_t slice_step) {
    static const fy_embedded *const files[] = {&fy_matrix_cl, &fy_gemm_panel_pack_cl,
                                               &fy_gemm_panel_tile_cl, &fy_gemm_panels_cl, NULL};
    const fy_matrix *c = &product->c;
    fy_panel_parts parts = plan->parts;
    int64_t patches = parts.rows * (product->lower ? parts.columns / 2 : parts.columns);
    fy_job job;

    fy_job_begin(&job, op, files, 1);
    fy_job_matrix_types(&job, product->a.type, c->type);
    fy_job_define(&job, "LANES", plan->tile.lanes);
    fy_job_define(&job, "TILE_VECTORS", plan->tile.vectors);
    fy_job_define(&job, "REAL_ROWS", FY_PANEL_REAL_ROWS);
    fy_job_define(&job, "ROOM", plan->tile.room);
    fy_job_matrix(&job, c);
    fy_job_matrix(&job, &product->a);
    fy_job_matrix(&job, &product->b);
    fy_job_long(&job, c->batch);
    fy_job_long(&job, c->rows);
    fy_job_long(&job, c->columns);
    fy_job_long(&job, product->a.columns);
    fy_job_long(&job, parts.batch);
    fy_job_long(&job, parts.rows);
    fy_job_long(&job, parts.columns);
    fy_job_long(&job, parts.depth);
    fy_job_long(&job, slice_step);
    fy_job_long(&job, plan->block_rows);
    fy_job_long(&job, plan->block_depth);
    fy_job_long(&job, product->lower);
    fy_job_long(&job, product->a.conjugate);
    fy_job_long(&job, product->b.conjugate);
    fy_job_scalar(&job, product->a.type, product->alpha);
    fy_job_scalar(&job, product->a.type, product->beta);
    ferry_status status = fy_job_run(&job, "multiply_panels", parts.batch * parts.depth * patches);
    fy_job_end(&job);
    return status;
}

static ferry_status add_slices(fy_op *op, const fy_product *product, const fy_operand *sums,
                               int64_t slices) {
    static const fy_embedded *const files[] = {&fy_matrix_cl, &fy_gemm_panel_slices_cl, NULL};
    const fy_matrix *c = &product->c;
    int64_t run = fy_divide_up(SUMS_PER_ITEM, c->columns * slices);
    fy_job job;

    fy_job_begin(&job, op, files, 1);
    fy_job_matrix_types(&job, product->a.type, c->type);
    fy_job_matrix(&job, c);
    fy_job_array(&job, sums);
    fy_job_long(&job, c->batch * c->rows);
    fy_job_long(&job, c->rows);
    fy_job_long(&job, c->columns);
    fy_job_long(&job, slices);
    fy_job_long(&job, run);
    fy_job_long(&job, product->lower);
    fy_job_scalar(&job, product->a.type, product->alpha);
    fy_job_scalar(&job, product->a.type, product->beta);
    ferry_status status = fy_job_run(&job, "add_slices", fy_divide_up(c->batch * c->rows, run));
    fy_job_end(&job);
    return status;
}

static ferry_status multiply_in_slices(fy_op *op, const fy_panel_plan *plan) {
    const fy_matrix *c = &plan->product.c;
    fy_product sliced = plan->product;
    fy_operand sums;
    ferry_status status =
        fy_op_scratch(op, fy_computed_as(c->type),
                      FERRY_SHAPE(plan->parts.depth * c->batch, c->rows, c->columns), &sums);
    if (status) return status;

    sliced.c = fy_matrix_of(&sums);
    sliced.c.batch = c->batch;
    sliced.alpha = (fy_scalar){.real = 1};
    sliced.beta = (fy_scalar){0};
    status = multiply(op, plan, &sliced, c->batch * c->rows * c->columns);
    return status ? status : add_slices(op, &plan->product, &sums, plan->parts.depth);
}

ferry_status fy_product_by_panels(fy_op *op, const fy_product *product) {
    if (fy_local_room(op->device) < FY_PANEL_LEAST_ROOM) return fy_product_by_elements(op, product);

    int64_t room = 0;
    ferry_status status = fy_product_room(op, &room);
    if (status) return status;

    /* The pool rounds sizes up. */
    fy_panel_plan plan = fy_panel_plan_for(op->device, product, room / 2);
    if (plan.parts.depth > 1) return multiply_in_slices(op, &plan);
    return multiply(op, &plan, &plan.product, 0);
}
