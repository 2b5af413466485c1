/* Launches the kernels that take masks of any size: whole ones, and separable ones. */
#include "ops/filter/launch.h"
#include "ops/filter/masks.h"
#include "ops/filter/passes.h"
#include "ops/filter/runs.h"
#include "ops/filter/tuning.h"

extern const fy_embedded fy_filter_slide_cl, fy_filter_tally_cl, fy_filter_large_mask_cl,
    fy_filter_separable_cl;

/* RUN is as in filter_slide.cl. A tile is worth making while a share of it is not halo. */
enum { RUN = 16, WIDEST_SPAN = 1024, USUAL_SHARE = 2, LEAST_SHARE = 8 };

static ferry_status launch_mask(fy_op *op, const fy_band *band, const fy_mask *mask,
                                bool skips_zeros) {
    static const fy_embedded *const files[] = {&fy_filter_band_cl, &fy_filter_slide_cl,
                                               &fy_filter_tally_cl, &fy_filter_large_mask_cl, NULL};
    int64_t group = fy_filter_group(op->device);
    int64_t length = fy_row_length(band->out);
    fy_job job;

    fy_band_job(&job, op, files, group, band);
    fy_job_define(&job, "BATCH", FY_BATCH);
    fy_job_define(&job, "LONG_SUMS", mask->rows * mask->columns > FY_BATCH);
    fy_job_array(&job, &band->weights);
    fy_job_value(&job, mask, sizeof *mask);
    fy_job_long(&job, length);
    fy_job_long(&job, skips_zeros);
    return fy_band_launch(&job, "apply_mask",
                          fy_divide_up(length, group) * fy_divide_up(fy_height(band->out), RUN));
}

ferry_status fy_apply_mask(fy_op *op, const fy_band *band, const void *state) {
    if (fy_runs_take_mask(op, band, state)) return fy_mask_in_runs(op, band, state, false);
    return launch_mask(op, band, state, true);
}

/* The kernel slides down columns, so the second pass is made on the transpose. Beyond a constant
 * edge all columns have one sum: the first pass makes such a column on each side, and the second
 * repeats them. */
static ferry_status apply_in_two_passes(fy_op *op, const fy_band *band, const void *state) {
    const fy_mask *mask = state;
    int32_t margin = band->edge == FERRY_EDGE_CONSTANT;
    fy_mask down = {mask->rows, 1, mask->top, margin};
    fy_mask across = {mask->columns, 1, mask->left, 0};
    ferry_shape shape = ferry_array_shape(band->out->array);
    fy_band first = *band;
    fy_band second = {
        .results = 1, .first = margin, .edge = margin ? FERRY_EDGE_REPEAT : band->edge};

    shape.lengths[1] += 2 * (int64_t)margin;
    second.weights = fy_rows_of(&band->weights, mask->rows, mask->rows + mask->columns);
    ferry_status status = fy_op_scratch(op, FERRY_F32, shape, first.out);
    if (!status) status = fy_scratch_transposed(op, first.out, &second.in);
    if (!status) status = fy_scratch_transposed(op, band->out, second.out);
    if (!status) status = launch_mask(op, &first, &down, false);
    if (!status) status = fy_transpose_image(op, &second.in, first.out);
    if (!status) status = launch_mask(op, &second, &across, false);
    return status ? status : fy_transpose_image(op, band->out, second.out);
}

static bool has_room_for(const fy_device *device, int64_t span) {
    return RUN * (span + 2) * (int64_t)sizeof(float) <= fy_local_room(device);
}

/* The elements in a row of a tile; 0 if the halo leaves too little of any that fits. */
static int64_t choose_span(const fy_device *device, int64_t channels, int64_t halo) {
    int64_t span = fy_filter_tuning(device, FY_SEPARABLE_SPAN);

    while (span > RUN && !has_room_for(device, span))
        span /= 2;
    while (span < WIDEST_SPAN && USUAL_SHARE * halo * channels > span &&
           has_room_for(device, 2 * span))
        span *= 2;
    return span / channels - halo >= fy_max(RUN, span / channels / LEAST_SHARE) ? span : 0;
}

ferry_status fy_apply_separable(fy_op *op, const fy_band *band, const void *state) {
    static const fy_embedded *const files[] = {&fy_filter_band_cl, &fy_filter_slide_cl,
                                               &fy_filter_separable_cl, NULL};
    const fy_mask *mask = state;
    int64_t channels = fy_channels(&band->in);
    int64_t width = fy_width(&band->in);
    int64_t halo = mask->columns - 1;
    int64_t span = choose_span(op->device, channels, halo);
    fy_job job;

    if (fy_runs_take_mask(op, band, mask)) return fy_mask_in_runs(op, band, mask, true);
    if (!span || fy_max(mask->rows, mask->columns) > FY_BATCH)
        return fy_band_divide(op, band, 3 * (width + 2) * channels * (int64_t)sizeof(float),
                              apply_in_two_passes, mask);

    int64_t tile_width = (span / channels - halo) / RUN * RUN;
    int64_t tiles_across = fy_divide_up(width, tile_width);
    fy_band_job(&job, op, files, fy_filter_group(op->device), band);
    fy_job_define(&job, "SPAN", span);
    fy_job_array(&job, &band->weights);
    fy_job_value(&job, mask, sizeof *mask);
    fy_job_long(&job, tile_width);
    fy_job_long(&job, tiles_across);
    return fy_band_launch(&job, "apply_separable",
                          tiles_across * fy_divide_up(fy_height(band->out), RUN));
}
