#include "ops/gemm/tiling.h"

#include "ops/core/check.h"

extern const fy_embedded fy_gemm_shared_cl, fy_gemm_fma_cl, fy_gemm_quads_cl, fy_gemm_strips_cl,
    fy_gemm_mma_cl, fy_gemm_warpgroup_cl, fy_gemm_stage_cl, fy_gemm_steps_cl,
    fy_gemm_warpgroup_steps_cl, fy_gemm_tiles_cl, fy_gemm_join_cl;

enum { WARP = 32, UNIT_BYTES = 16, JOINING_GROUP = 256 };

static const fy_embedded *const *files_of(fy_engine engine) {
    static const fy_embedded *const fma[] = {&fy_matrix_cl,
                                             &fy_gemm_shared_cl,
                                             &fy_gemm_fma_cl,
                                             &fy_gemm_stage_cl,
                                             &fy_gemm_steps_cl,
                                             &fy_gemm_tiles_cl,
                                             NULL};
    static const fy_embedded *const mma[] = {
        &fy_matrix_cl,      &fy_gemm_shared_cl, &fy_gemm_quads_cl,
        &fy_gemm_strips_cl, &fy_gemm_mma_cl,    &fy_gemm_stage_cl,
        &fy_gemm_steps_cl,  &fy_gemm_tiles_cl,  NULL};
    static const fy_embedded *const warpgroup[] = {&fy_matrix_cl,
                                                   &fy_gemm_shared_cl,
                                                   &fy_gemm_quads_cl,
                                                   &fy_gemm_strips_cl,
                                                   &fy_gemm_warpgroup_cl,
                                                   &fy_gemm_stage_cl,
                                                   &fy_gemm_warpgroup_steps_cl,
                                                   &fy_gemm_tiles_cl,
                                                   NULL};

    return engine == FY_WARPGROUPS ? warpgroup : engine == FY_TENSOR_CORES ? mma : fma;
}

bool fy_has_whole_units(const fy_matrix *matrix, int64_t count) {
    int64_t batch_step = matrix->batch > 1 ? matrix->batch_step : 0;
    int64_t length = matrix->padded ? 0 : matrix->columns;
    int64_t first = matrix->offset / fy_type_bytes(matrix->type);

    return matrix->column_step == 1 &&
           !((first | batch_step | matrix->row_step | length) & (count - 1));
}

/* `lines` has a row for each line of terms. */
static void define_factor(fy_job *job, bool is_b, const fy_matrix *lines, const fy_tiling *tiling) {
    bool on_tensor_cores = tiling->engine <= FY_TENSOR_CORES;
    int count = is_b ? tiling->columns : tiling->rows;
    bool along = fy_is_row_major(lines);
    fy_matrix stored = fy_in_memory_order(lines);
    int64_t unit =
        UNIT_BYTES / fy_type_bytes(on_tensor_cores ? lines->type : fy_computed_as(lines->type));

    /* Without tensor cores, what lies along a line is turned round on its way, so goes singly. */
    bool in_units =
        (on_tensor_cores || (!along && count >= unit)) && fy_has_whole_units(&stored, unit);

    fy_job_define(job, is_b ? "B_LINES" : "A_LINES", count);
    fy_job_define(job, is_b ? "B_ALONG" : "A_ALONG", along);
    fy_job_define(job, is_b ? "B_UNIT" : "A_UNIT", in_units ? unit : 1);
    fy_job_define(job, is_b ? "B_DENSE" : "A_DENSE",
                  in_units || (tiling->engine != FY_PORTABLE && stored.column_step == 1));
    fy_job_define(job, is_b ? "B_CONJUGATE" : "A_CONJUGATE", lines->conjugate);
}

static int64_t run_length(const fy_tiling *tiling, const fy_matrix *c) {
    int64_t sum_bytes = fy_type_bytes(fy_computed_as(c->type));

    if (tiling->engine <= FY_TENSOR_CORES) {
        int64_t lane_columns = tiling->columns / (tiling->group / WARP / tiling->split_rows) / 4;
        int64_t longest = fy_min(lane_columns, UNIT_BYTES / fy_type_bytes(c->type));
        return fy_has_whole_units(c, longest) ? longest : fy_min(longest, 2);
    }

    int64_t rows = tiling->rows / tiling->split_rows;
    int64_t columns = tiling->columns / (tiling->group / tiling->split_rows);
    return fy_min(UNIT_BYTES / sum_bytes, fy_min(rows, columns));
}

static void define(fy_job *job, const fy_product *product, const fy_tiling *tiling) {
    ferry_type type = product->a.type;
    fy_matrix b_lines = fy_matrix_transposed(product->b);
    int64_t run = run_length(tiling, &product->c);

    fy_job_matrix_types(job, type, product->c.type);
    define_factor(job, false, &product->a, tiling);
    define_factor(job, true, &b_lines, tiling);
    fy_job_define(job, "SPLIT_ROWS", tiling->split_rows);
    fy_job_define(job, "DEPTH", tiling->depth);
    fy_job_define(job, "STAGES", tiling->stages);
    fy_job_define(job, "ASYNC", tiling->engine != FY_PORTABLE);
    fy_job_define(job, "ALIGNMENT", tiling->engine == FY_PORTABLE ? UNIT_BYTES : 1024);
    fy_job_define(job, "RUN", run);
    fy_job_define(job, "RUN_PARTS", type == FERRY_C64 || type == FERRY_C128 ? 2 * run : run);
    fy_job_define(job, "WHOLE_RUNS",
                  fy_has_whole_units(&product->c, run) && !job->op->device->quirks.fragile_vectors);
}

static ferry_status multiply(fy_op *op, const fy_product *product, const fy_tiling *tiling,
                             bool *built) {
    const fy_matrix *c = &product->c;
    int64_t tiles = fy_divide_up(c->rows, tiling->rows) * fy_divide_up(c->columns, tiling->columns);
    fy_job job;

    fy_job_begin(&job, op, files_of(tiling->engine), tiling->group);
    define(&job, product, tiling);
    *built = true;
    ferry_status status = tiling->engine == FY_PORTABLE ? FERRY_OK : fy_job_try(&job, built);
    fy_job_matrix(&job, c);
    fy_job_matrix(&job, &product->a);
    fy_job_matrix(&job, &product->b);
    fy_job_long(&job, c->rows);
    fy_job_long(&job, c->columns);
    fy_job_long(&job, product->a.columns);
    fy_job_long(&job, tiling->slices);
    fy_job_long(&job, tiling->slice_terms);
    fy_job_long(&job, product->lower);
    fy_job_scalar(&job, product->a.type, product->alpha);
    fy_job_scalar(&job, product->a.type, product->beta);
    if (!status && *built) status = fy_job_run(&job, "multiply_tiles", tiles * c->batch);
    fy_job_end(&job);
    return status;
}

static ferry_status join(fy_op *op, const fy_product *product, const fy_operand *parts,
                         int64_t slices) {
    static const fy_embedded *const files[] = {&fy_matrix_cl, &fy_gemm_join_cl, NULL};
    const fy_matrix *c = &product->c;
    int64_t group = fy_fit_group(op->device, JOINING_GROUP);
    fy_job job;

    fy_job_begin(&job, op, files, group);
    fy_job_matrix_types(&job, product->a.type, c->type);
    fy_job_matrix(&job, c);
    fy_job_array(&job, parts);
    fy_job_long(&job, c->batch);
    fy_job_long(&job, c->rows);
    fy_job_long(&job, c->columns);
    fy_job_long(&job, slices);
    fy_job_long(&job, product->lower);
    fy_job_scalar(&job, product->a.type, product->alpha);
    fy_job_scalar(&job, product->a.type, product->beta);
    ferry_status status =
        fy_job_run(&job, "join_slices", fy_divide_up(c->batch * c->rows * c->columns, group));
    fy_job_end(&job);
    return status;
}

ferry_status fy_tiling_run(fy_op *op, const fy_product *product, const fy_tiling *tiling,
                           bool *built) {
    const fy_matrix *c = &product->c;
    fy_product sliced = *product;
    fy_operand parts;

    if (tiling->slices == 1) return multiply(op, product, tiling, built);

    ferry_status status =
        fy_op_scratch(op, fy_computed_as(product->a.type),
                      FERRY_SHAPE(c->batch * tiling->slices, c->rows, c->columns), &parts);
    if (status) return status;
    sliced.c = fy_matrix_of(&parts);
    sliced.alpha = (fy_scalar){1, 0};
    sliced.beta = (fy_scalar){0, 0};
    status = multiply(op, &sliced, tiling, built);
    return status || !*built ? status : join(op, product, &parts, tiling->slices);
}
