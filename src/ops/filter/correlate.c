/* Correlation and convolution, with whole masks and separable ones. */
#include "ops/filter/masks.h"
#include "ops/filter/weights.h"

#define MOST_WEIGHTS (INT64_C(1) << 24)

static ferry_status open_mask(fy_op *op, const fy_filter *filter, const char *name,
                              ferry_array array, int ndim, fy_operand *mask) {
    ferry_status status = fy_op_input(op, name, array, mask);
    if (status) return status;

    const int64_t *shape = mask->array.shape;
    status = fy_check_that(fy_is_integer(array.type) || fy_is_real(array.type), name, mask,
                           "of integers or reals");
    if (!status && array.place != FERRY_PLACE_HOST)
        status = fy_check_device_type(op, name, array.type);
    if (!status)
        status =
            fy_check_that(array.ndim == ndim && mask->extent.count, name, mask,
                          ndim == 1 ? "of one axis, and not empty" : "of two axes, and not empty");
    if (!status)
        status = fy_check_that(fy_max(shape[0], shape[ndim - 1]) <= FERRY_MAX_MASK_SIDE &&
                                   mask->extent.count <= MOST_WEIGHTS,
                               name, mask, "at most 65535 on a side, and 2^24 in all");
    return status ? status : fy_check_apart("out", filter->out, name, mask, false);
}

/* Convolution is correlation with the mask turned round, its centre included. */
static fy_mask place_mask(int64_t rows, int64_t columns, bool reversed) {
    fy_mask mask = fy_centred_mask(rows, columns);

    if (reversed) {
        mask.top = mask.rows - 1 - mask.top;
        mask.left = mask.columns - 1 - mask.left;
    }
    return mask;
}

static ferry_status apply_whole(fy_op *op, ferry_array out, ferry_array in, ferry_array given,
                                const ferry_filter_options *options, bool reversed) {
    fy_filter filter;
    fy_operand weights;

    ferry_status status = fy_filter_open(op, in, options, &filter);
    if (!status) status = fy_filter_add_result(op, &filter, "out", out, FY_ANY_RESULT);
    if (!status) status = open_mask(op, &filter, "mask", given, 2, &weights);
    if (status) return status;

    fy_stencil stencil = {.mask = place_mask(given.shape[0], given.shape[1], reversed)};
    bool is_small = fy_max(given.shape[0], given.shape[1]) <= FY_LONGEST_STENCIL;

    /* A CPU's kernels take every mask from memory. */
    if (is_small && !weights.block && !fy_is_host(op->device) &&
        !filter.options.other_queue_count) {
        status = fy_weights_read(&weights, reversed, stencil.weights);
    } else {
        status = fy_weights_allocate(op, &filter, weights.extent.count);
        if (!status) status = fy_weights_take(op, &filter, 0, &weights, reversed);
    }
    fy_band_work *work = is_small ? fy_apply_stencil : fy_apply_mask;
    if (!status) status = fy_filter_run(op, &filter, given.shape[0] / 2, work, &stencil);
    return fy_weights_end(&filter, status);
}

static ferry_status apply_separable(fy_op *op, ferry_array out, ferry_array in,
                                    const ferry_array *sides, const ferry_filter_options *options,
                                    bool reversed) {
    fy_filter filter;
    fy_operand across, down;

    ferry_status status = fy_filter_open(op, in, options, &filter);
    if (!status) status = fy_filter_add_result(op, &filter, "out", out, FY_ANY_RESULT);
    if (!status) status = open_mask(op, &filter, "across", sides[0], 1, &across);
    if (!status) status = open_mask(op, &filter, "down", sides[1], 1, &down);
    if (status) return status;

    fy_mask mask = place_mask(down.extent.count, across.extent.count, reversed);
    status = fy_weights_allocate(op, &filter, mask.rows + mask.columns);
    if (!status) status = fy_weights_take(op, &filter, 0, &down, reversed);
    if (!status) status = fy_weights_take(op, &filter, mask.rows, &across, reversed);
    if (!status) status = fy_filter_run(op, &filter, mask.rows / 2, fy_apply_separable, &mask);
    return fy_weights_end(&filter, status);
}

ferry_status ferry_correlate(ferry_queue *queue, ferry_array out, ferry_array in, ferry_array mask,
                             const ferry_filter_options *options) {
    FY_TRACE_CALL();
    fy_op op;

    ferry_status status = fy_op_begin(&op, queue);
    if (!status) status = apply_whole(&op, out, in, mask, options, false);
    return fy_op_end(&op, status, __func__);
}

ferry_status ferry_convolve(ferry_queue *queue, ferry_array out, ferry_array in, ferry_array mask,
                            const ferry_filter_options *options) {
    FY_TRACE_CALL();
    fy_op op;

    ferry_status status = fy_op_begin(&op, queue);
    if (!status) status = apply_whole(&op, out, in, mask, options, true);
    return fy_op_end(&op, status, __func__);
}

ferry_status ferry_correlate_separable(ferry_queue *queue, ferry_array out, ferry_array in,
                                       ferry_array across, ferry_array down,
                                       const ferry_filter_options *options) {
    FY_TRACE_CALL();
    const ferry_array sides[] = {across, down};
    fy_op op;

    ferry_status status = fy_op_begin(&op, queue);
    if (!status) status = apply_separable(&op, out, in, sides, options, false);
    return fy_op_end(&op, status, __func__);
}

ferry_status ferry_convolve_separable(ferry_queue *queue, ferry_array out, ferry_array in,
                                      ferry_array across, ferry_array down,
                                      const ferry_filter_options *options) {
    FY_TRACE_CALL();
    const ferry_array sides[] = {across, down};
    fy_op op;

    ferry_status status = fy_op_begin(&op, queue);
    if (!status) status = apply_separable(&op, out, in, sides, options, true);
    return fy_op_end(&op, status, __func__);
}
