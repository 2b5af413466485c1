/* ferry_gaussian_blur. */
#include "ops/filter/masks.h"
#include "ops/filter/weights.h"

#include <math.h>
#include <stdlib.h>

enum { DEVIATIONS = 4, LARGEST_SIGMA = FERRY_MAX_MASK_SIDE / (2 * DEVIATIONS) };

static ferry_status check_sigma(const char *name, double sigma) {
    if (sigma >= 0 && sigma <= LARGEST_SIGMA) return FERRY_OK;
    return fy_invalid("`%s` is %g, and must be from 0 to %d", name, sigma, LARGEST_SIGMA);
}

static int64_t radius_of(double sigma) {
    return (int64_t)floor(DEVIATIONS * sigma + 0.5);
}

static double bell(int64_t distance, double sigma) {
    double deviations = distance ? (double)distance / sigma : 0;
    return exp(-0.5 * deviations * deviations);
}

static void write_weights(double sigma, float *weights) {
    int64_t radius = radius_of(sigma);
    double total = 0;

    for (int64_t i = -radius; i <= radius; i++)
        total += bell(i, sigma);
    for (int64_t i = -radius; i <= radius; i++)
        weights[radius + i] = (float)(bell(i, sigma) / total);
}

static ferry_status blur(fy_op *op, ferry_array out, ferry_array in, double sigma_x, double sigma_y,
                         const ferry_filter_options *options) {
    fy_filter filter;

    ferry_status status = fy_filter_open(op, in, options, &filter);
    if (!status) status = fy_filter_add_result(op, &filter, "out", out, FY_ANY_RESULT);
    if (!status) status = check_sigma("sigma_x", sigma_x);
    if (!status) status = check_sigma("sigma_y", sigma_y);
    if (status) return status;

    fy_mask mask = fy_centred_mask(2 * radius_of(sigma_y) + 1, 2 * radius_of(sigma_x) + 1);
    int64_t count = mask.rows + mask.columns;
    float *weights = malloc((size_t)count * sizeof *weights);
    if (!weights) return fy_no_host_memory();

    write_weights(sigma_y, weights);
    write_weights(sigma_x, weights + mask.rows);
    status = fy_weights_allocate(op, &filter, count);
    if (!status) status = fy_weights_set(op, &filter, 0, weights, count);
    free(weights);
    if (!status) status = fy_filter_run(op, &filter, mask.top, fy_apply_separable, &mask);
    return fy_weights_end(&filter, status);
}

ferry_status ferry_gaussian_blur(ferry_queue *queue, ferry_array out, ferry_array in,
                                 double sigma_x, double sigma_y,
                                 const ferry_filter_options *options) {
    FY_TRACE_CALL();
    fy_op op;

    ferry_status status = fy_op_begin(&op, queue);
    if (!status) status = blur(&op, out, in, sigma_x, sigma_y, options);
    return fy_op_end(&op, status, __func__);
}
