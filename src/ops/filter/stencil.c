/* Launches the kernels whose window is held in registers: small masks, and Sobel. */
#include "ops/filter/launch.h"
#include "ops/filter/masks.h"
#include "ops/filter/runs.h"
#include "ops/filter/tuning.h"

extern const fy_embedded fy_filter_stencil_cl, fy_filter_small_mask_cl, fy_filter_gradient_cl,
    fy_filter_sobel_cl;

/* The elements of a row that a work-item makes. */
enum { QUAD = 4 };

/* As in filter_stencil.cl. */
typedef struct rectangle {
    int32_t left;
    int32_t right;
    int32_t top;
    int32_t bottom;
} rectangle;

static rectangle find_interior(const fy_band *band, const fy_mask *mask, int64_t strip_rows) {
    int64_t channels = fy_channels(&band->in);
    int64_t left = fy_divide_up(mask->left * channels, QUAD) * QUAD;
    int64_t after = fy_divide_up((mask->columns - 1 - mask->left) * channels, QUAD) * QUAD;
    int64_t right = fy_row_length(&band->in) / QUAD * QUAD - after;
    int64_t top = fy_max(0, mask->top - band->first);
    int64_t bottom = fy_min(fy_height(band->out),
                            fy_height(&band->in) - band->first - (mask->rows - 1 - mask->top));

    if (right <= left || bottom - top < strip_rows) return (rectangle){0};
    return (rectangle){(int32_t)left, (int32_t)right, (int32_t)top, (int32_t)bottom};
}

/* Begins the job, as far as the arguments that STENCIL declares. Returns its number of groups. */
static int64_t begin_stencil(fy_job *job, fy_op *op, const fy_embedded *const *files,
                             const fy_band *band, const fy_mask *mask, int64_t strip_rows) {
    int64_t group = fy_fit_group(op->device, fy_filter_tuning(op->device, FY_STENCIL_GROUP));
    int64_t across = fy_min(group, fy_filter_tuning(op->device, FY_STENCIL_ACROSS));
    rectangle interior = find_interior(band, mask, strip_rows);
    int64_t inner_rows = interior.bottom - interior.top;
    int64_t frame_groups = fy_divide_up(
        band->out->extent.count - inner_rows * (interior.right - interior.left), group);
    int64_t groups_across = fy_divide_up(interior.right, QUAD * across);

    fy_band_job(job, op, files, group, band);
    fy_job_define(job, "LEFT", mask->left);
    fy_job_define(job, "RIGHT", mask->columns - 1 - mask->left);
    fy_job_define(job, "TOP", mask->top);
    fy_job_define(job, "BOTTOM", mask->rows - 1 - mask->top);
    fy_job_define(job, "STRIP_ROWS", strip_rows);
    fy_job_define(job, "ACROSS", across);
    fy_job_define(job, "ALIGNED", fy_band_is_aligned(op, band, QUAD));
    fy_job_value(job, &interior, sizeof interior);
    fy_job_long(job, frame_groups);
    fy_job_long(job, groups_across);
    return frame_groups + groups_across * fy_divide_up(inner_rows, group / across * strip_rows);
}

ferry_status fy_apply_stencil(fy_op *op, const fy_band *band, const void *state) {
    static const fy_embedded *const files[] = {&fy_filter_band_cl, &fy_filter_stencil_cl,
                                               &fy_filter_small_mask_cl, NULL};
    const fy_stencil *stencil = state;
    const fy_mask *mask = &stencil->mask;
    fy_job job;

    if (fy_runs_take_mask(op, band, state)) return fy_mask_in_runs(op, band, state, false);
    int64_t groups =
        begin_stencil(&job, op, files, band, mask, fy_filter_tuning(op->device, FY_STENCIL_ROWS));
    fy_job_define(&job, "GIVEN", !band->weights.block);
    fy_job_array(&job, &band->weights);
    fy_job_bytes(&job, stencil->weights,
                 (size_t)mask->rows * (size_t)mask->columns * sizeof(float));
    return fy_band_launch(&job, "apply_stencil", groups);
}

ferry_status fy_apply_sobel(fy_op *op, const fy_band *band, const void *state) {
    static const fy_embedded *const files[] = {&fy_filter_band_cl, &fy_filter_stencil_cl,
                                               &fy_filter_gradient_cl, &fy_filter_sobel_cl, NULL};
    fy_mask mask = fy_centred_mask(3, 3);
    fy_job job;

    (void)state;
    if (fy_runs_take_mask(op, band, &mask)) return fy_sobel_in_runs(op, band);
    int64_t groups =
        begin_stencil(&job, op, files, band, &mask, fy_filter_tuning(op->device, FY_SOBEL_ROWS));
    fy_sobel_job(&job, band);
    return fy_band_launch(&job, "apply_sobel", groups);
}
