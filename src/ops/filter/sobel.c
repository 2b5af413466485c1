/* Sobel's gradients, and their magnitude. */
#include "ops/filter/masks.h"

/* `gradients` is NULL, or dx and dy. */
static ferry_status sobel(fy_op *op, const ferry_array *gradients, const ferry_array *magnitude,
                          ferry_array in, const ferry_filter_options *options) {
    fy_filter filter;

    ferry_status status = fy_filter_open(op, in, options, &filter);
    for (int i = 0; i < 2 && gradients && !status; i++)
        status = fy_filter_add_result(op, &filter, i ? "dy" : "dx", gradients[i], FY_SIGNED_RESULT);
    if (!status && gradients)
        status = fy_check_same_type("dy", &filter.out[1], "dx", gradients->type);
    if (!status && magnitude)
        status = fy_filter_add_result(op, &filter, "magnitude", *magnitude, FY_ANY_RESULT);
    return status ? status : fy_filter_run(op, &filter, 1, fy_apply_sobel, NULL);
}

ferry_status ferry_sobel(ferry_queue *queue, ferry_array magnitude, ferry_array in,
                         const ferry_filter_options *options) {
    FY_TRACE_CALL();
    fy_op op;

    ferry_status status = fy_op_begin(&op, queue);
    if (!status) status = sobel(&op, NULL, &magnitude, in, options);
    return fy_op_end(&op, status, __func__);
}

ferry_status ferry_sobel_gradients(ferry_queue *queue, ferry_array dx, ferry_array dy,
                                   const ferry_array *magnitude, ferry_array in,
                                   const ferry_filter_options *options) {
    FY_TRACE_CALL();
    const ferry_array gradients[] = {dx, dy};
    fy_op op;

    ferry_status status = fy_op_begin(&op, queue);
    if (!status) status = sobel(&op, gradients, magnitude, in, options);
    return fy_op_end(&op, status, __func__);
}
