/* Boxes of any size: sums down the columns, a transpose, the same again, and a transpose back. */
#include "ops/filter/box.h"
#include "ops/filter/launch.h"
#include "ops/filter/passes.h"
#include "ops/filter/tuning.h"

extern const fy_embedded fy_filter_box_passes_cl;

enum { LEAST_STRIP_ROWS = 32 };

/* `summed` is how many pixels each of the band's integers is the sum of; 0 in the first pass. */
static ferry_status sum_columns(fy_op *op, const fy_band *band, fy_mask line, int64_t summed) {
    static const fy_embedded *const files[] = {&fy_filter_band_cl, &fy_filter_box_passes_cl, NULL};
    bool is_real = fy_is_real(band->in.array.type);
    int64_t group = fy_filter_group(op->device);
    int64_t strip_rows = is_real ? line.rows : fy_max(line.rows, LEAST_STRIP_ROWS);
    int64_t lead = is_real ? band->position % line.rows : 0;
    float share = 1 / (float)line.rows;
    fy_job job;

    fy_band_job(&job, op, files, group, band);
    fy_job_value(&job, &line, sizeof line);
    if (is_real) {
        fy_job_long(&job, lead);
        fy_job_value(&job, &share, sizeof share);
    } else {
        fy_job_define(&job, "DIVIDES", summed != 0);
        fy_job_long(&job, strip_rows);
        fy_job_long(&job, summed * line.rows);
        fy_job_long(&job, (int64_t)band->constant * fy_max(1, summed));
    }
    return fy_band_launch(&job, "sum_columns",
                          fy_divide_up(fy_row_length(&band->in), group) *
                              fy_divide_up(lead + fy_height(band->out), strip_rows));
}

static ferry_status blur_part(fy_op *op, const fy_band *band, const void *state) {
    const fy_mask *box = state;
    ferry_type sum_type = fy_is_real(band->in.array.type) ? FERRY_F32 : FERRY_U32;
    fy_band down = *band;
    fy_band across = {.results = 1, .edge = band->edge, .constant = band->constant};

    ferry_status status =
        fy_op_scratch(op, sum_type, ferry_array_shape(band->out->array), down.out);
    if (!status) status = fy_scratch_transposed(op, down.out, &across.in);
    if (!status) status = fy_scratch_transposed(op, band->out, across.out);
    if (!status) status = sum_columns(op, &down, fy_centred_mask(box->rows, 1), 0);
    if (!status) status = fy_transpose_image(op, &across.in, down.out);
    if (!status) status = sum_columns(op, &across, fy_centred_mask(box->columns, 1), box->rows);
    return status ? status : fy_transpose_image(op, band->out, across.out);
}

ferry_status fy_box_in_passes(fy_op *op, const fy_band *band, const fy_mask *box) {
    int64_t per_element = 2 * (int64_t)sizeof(uint32_t) + fy_type_bytes(band->in.array.type);
    return fy_band_divide(op, band, fy_row_length(&band->in) * per_element, blur_part, box);
}
