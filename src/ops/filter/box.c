/* ferry_box_blur. */
#include "ops/filter/box.h"

#include "ops/filter/runs.h"
#include "ops/filter/weights.h"

#include <inttypes.h>

/* Up to here, reals go faster as a separable mask than in passes whose cost is constant. */
enum { LONGEST_WEIGHTED = 64 };

static ferry_status check_side(const char *name, int64_t side) {
    if (side >= 1 && side <= FERRY_MAX_MASK_SIDE) return FERRY_OK;
    return fy_invalid("`%s` is %" PRId64 ", and must be from 1 to %d", name, side,
                      FERRY_MAX_MASK_SIDE);
}

static ferry_status blur_band(fy_op *op, const fy_band *band, const void *state) {
    bool fits = fy_is_integer(band->in.array.type);

    if (fy_runs_take_box(op, band, state)) return fy_box_in_runs(op, band, state);
    ferry_status status = fits ? fy_box_in_strips(op, band, state, &fits) : FERRY_OK;
    return status || fits ? status : fy_box_in_passes(op, band, state);
}

static ferry_status blur_with_weights(fy_op *op, fy_filter *filter, const fy_mask *box) {
    float weights[2 * LONGEST_WEIGHTED];
    int count = box->rows + box->columns;

    for (int i = 0; i < count; i++)
        weights[i] = 1 / (float)(i < box->rows ? box->rows : box->columns);
    ferry_status status = fy_weights_allocate(op, filter, count);
    if (!status) status = fy_weights_set(op, filter, 0, weights, count);
    if (!status) status = fy_filter_run(op, filter, box->top, fy_apply_separable, box);
    return fy_weights_end(filter, status);
}

static ferry_status blur(fy_op *op, ferry_array out, ferry_array in, int64_t width, int64_t height,
                         const ferry_filter_options *options) {
    fy_filter filter;

    ferry_status status = fy_filter_open(op, in, options, &filter);
    if (!status) status = fy_filter_add_result(op, &filter, "out", out, FY_LIKE_INPUT);
    if (!status) status = check_side("width", width);
    if (!status) status = check_side("height", height);
    if (status) return status;

    fy_mask box = fy_centred_mask(height, width);
    if (in.type == FERRY_F32 && fy_max(width, height) <= LONGEST_WEIGHTED)
        return blur_with_weights(op, &filter, &box);
    return fy_filter_run(op, &filter, box.top, blur_band, &box);
}

ferry_status ferry_box_blur(ferry_queue *queue, ferry_array out, ferry_array in, int64_t width,
                            int64_t height, const ferry_filter_options *options) {
    FY_TRACE_CALL();
    fy_op op;

    ferry_status status = fy_op_begin(&op, queue);
    if (!status) status = blur(&op, out, in, width, height, options);
    return fy_op_end(&op, status, __func__);
}
