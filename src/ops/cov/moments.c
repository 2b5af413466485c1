#include "ops/cov/moments.h"

extern const fy_embedded fy_cov_columns_cl, fy_cov_moments_cl;

enum { GPU_GROUP = 256, SUMS_IN_ROOM = 4, WIDEST_TILE = 32, PARTS_PER_LANE = 4, SECTOR_SUMS = 8 };

ferry_status fy_moments_begin(fy_moments *moments, fy_op *op, fy_matrix out, bool several_pieces) {
    static const fy_embedded *const files[] = {&fy_matrix_cl,      &fy_teams_cl,
                                               &fy_cov_notes_cl,   &fy_cov_columns_cl,
                                               &fy_cov_moments_cl, NULL};
    const fy_device *device = op->device;
    int64_t size = fy_type_bytes(out.type);
    fy_job *job = &moments->job;

    moments->out = out;
    moments->rows = 0;
    moments->lows = (fy_operand){0};
    moments->tile = WIDEST_TILE;
    while (moments->tile > 1 && moments->tile * (moments->tile + 3) * size > fy_local_room(device))
        moments->tile /= 2;

    fy_job_begin(job, op, files,
                 fy_is_host(device) ? 1
                                    : fy_teams_fit_group(device, GPU_GROUP, SUMS_IN_ROOM * size));
    fy_job_matrix_types(job, out.type, out.type);
    fy_job_define(job, "WIDEST_BAND", FY_COV_WIDEST_BAND);
    fy_job_define(job, "COLUMN_STEPS", FY_COV_COLUMN_STEPS);
    fy_job_define(job, "TILE", moments->tile);

    ferry_status status =
        fy_op_scratch(op, out.type, FERRY_SHAPE(FY_COV_NOTES, out.columns), &moments->notes);
    if (status || !several_pieces) return status;
    return fy_op_scratch(op, out.type, FERRY_SHAPE(out.rows, out.columns), &moments->lows);
}

void fy_moments_end(fy_moments *moments) {
    fy_job_end(&moments->job);
}

static void pass_number(fy_moments *moments, double number) {
    fy_job_scalar(&moments->job, moments->out.type, (fy_scalar){.real = number});
}

/* Teams for `count` sums that lie side by side, and have `parts` terms each. */
static fy_teams teams_for(const fy_moments *moments, int64_t count, int64_t parts) {
    return fy_teams_across(moments->job.group, count,
                           fy_max(1, fy_divide_up(parts, PARTS_PER_LANE)),
                           count > (int64_t)SECTOR_SUMS * SECTOR_SUMS ? SECTOR_SUMS : 1);
}

static ferry_status place_shifts(fy_moments *moments, const fy_matrix *piece) {
    fy_job *job = &moments->job;
    fy_cov_sums sample;
    int64_t rows = 0;

    ferry_status status = fy_cov_sample(moments, piece, &sample, &rows);
    if (status) return status;

    int64_t segments = sample.columns.array.shape[0];
    fy_teams teams = teams_for(moments, piece->columns, segments);
    fy_job_matrix(job, piece);
    fy_job_array(job, &moments->notes);
    fy_job_array(job, &sample.columns);
    fy_job_long(job, piece->columns);
    fy_job_long(job, segments);
    pass_number(moments, (double)rows);
    return fy_teams_run(job, "place_shifts", &teams);
}

static ferry_status merge_means(fy_moments *moments, const fy_cov_sums *sums, int64_t rows) {
    fy_job *job = &moments->job;
    int64_t segments = sums->columns.array.shape[0];
    fy_teams teams = teams_for(moments, moments->out.columns, segments);

    fy_job_array(job, &moments->notes);
    fy_job_array(job, &sums->columns);
    fy_job_long(job, moments->out.columns);
    fy_job_long(job, segments);
    fy_job_long(job, !moments->rows);
    pass_number(moments, (double)rows);
    pass_number(moments, (double)rows / (double)(moments->rows + rows));
    return fy_teams_run(job, "merge_means", &teams);
}

static ferry_status merge_moments(fy_moments *moments, const fy_cov_sums *sums, int64_t rows) {
    fy_job *job = &moments->job;
    int64_t columns = moments->out.columns;
    int64_t width = fy_is_host(job->op->device) ? FY_COV_WIDEST_BAND : 1;
    int64_t bands = fy_divide_up(columns, width);
    int64_t parts = sums->parts.block ? sums->parts.array.shape[0] : 0;
    fy_teams teams = teams_for(moments, columns * bands, parts);

    fy_job_matrix(job, &moments->out);
    fy_job_array(job, &moments->lows);
    fy_job_array(job, &sums->parts);
    fy_job_array(job, &moments->notes);
    fy_job_long(job, columns);
    fy_job_long(job, width);
    fy_job_long(job, bands);
    fy_job_long(job, parts);
    fy_job_long(job, !moments->rows);
    pass_number(moments, (double)rows);
    pass_number(moments, (double)rows * (double)moments->rows / (double)(moments->rows + rows));
    return fy_teams_run(job, "merge_moments", &teams);
}

ferry_status fy_moments_add(fy_moments *moments, const fy_matrix *piece) {
    fy_op *op = moments->job.op;
    int mark = op->held_count;
    fy_cov_sums sums = {0};

    ferry_status status = place_shifts(moments, piece);
    if (!status) status = fy_cov_multiply(moments, piece, &sums);
    if (!status) status = merge_means(moments, &sums, piece->rows);
    if (!status) status = merge_moments(moments, &sums, piece->rows);
    moments->rows += piece->rows;
    fy_op_rewind(op, mark);
    return status;
}

ferry_status fy_moments_finish(fy_moments *moments, bool correlates, int64_t divisor) {
    fy_job *job = &moments->job;
    int64_t tiles = fy_divide_up(moments->out.columns, moments->tile);

    fy_job_matrix(job, &moments->out);
    fy_job_array(job, &moments->notes);
    fy_job_long(job, moments->out.columns);
    fy_job_long(job, tiles);
    fy_job_long(job, correlates);
    pass_number(moments, (double)divisor);
    return fy_job_run(job, "finish", tiles * tiles);
}
