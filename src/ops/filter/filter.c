/* Checks a filter's options and images. */
#include "ops/filter/filter.h"

#include "base/settings.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

/* Kernels hold positions in an int. */
#define LONGEST_SIDE (INT64_C(1) << 28)

static ferry_status check_queues(const fy_op *op, const ferry_filter_options *options) {
    ferry_status status = options->other_queue_count ? fy_require(options->other_queues) : FERRY_OK;

    for (size_t i = 0; i < options->other_queue_count && !status; i++) {
        if (!options->other_queues[i])
            return fy_invalid("`other_queues[%zu]` is NULL; did ferry_open fail?", i);
        if (options->other_queues[i] == op->queue)
            return fy_invalid("`other_queues[%zu]` is the call's own queue", i);
    }
    return status;
}

static ferry_status check_options(const fy_op *op, const ferry_filter_options *options) {
    if (options->edge > FERRY_EDGE_CONSTANT)
        return fy_invalid("the option `edge` is %u, which is no ferry_edge", options->edge);
    if (options->constant != 0 && options->edge != FERRY_EDGE_CONSTANT)
        return fy_invalid("the option `constant` is set, and `edge` is not FERRY_EDGE_CONSTANT");
    if (options->band_rows < 0)
        return fy_invalid("the option `band_rows` is %" PRId64 ", and must not be negative",
                          options->band_rows);
    return check_queues(op, options);
}

static ferry_status check_constant(double constant, ferry_type type) {
    double most = type == FERRY_U8 ? UINT8_MAX : UINT16_MAX;
    bool fits = type == FERRY_F32
                    ? !isfinite(constant) || fabs(constant) <= FLT_MAX
                    : constant >= 0 && constant <= most && constant == (double)(int)constant;

    if (fits) return FERRY_OK;
    return fy_invalid("the option `constant` is %g, which a pixel of %s cannot be", constant,
                      ferry_type_name(type));
}

static ferry_status check_place(const fy_filter *filter, const char *name,
                                const fy_operand *image) {
    if (!filter->options.other_queue_count || !fy_on_device(image)) return FERRY_OK;
    return fy_invalid("`%s` is on a device; with `other_queues`, images must be in host memory",
                      name);
}

static bool is_pixel_type(ferry_type type) {
    return type == FERRY_U8 || type == FERRY_U16 || type == FERRY_F32;
}

static ferry_status check_image(const fy_operand *in) {
    int ndim = in->array.ndim;

    ferry_status status = fy_check_that(is_pixel_type(in->array.type), "in", in, "u8, u16 or f32");
    if (!status)
        status = fy_check_that(
            ndim == 2 || (ndim == 3 && fy_channels(in) >= 1 && fy_channels(in) <= 4), "in", in,
            "an image: height x width, or height x width x 1 to 4 channels");
    if (!status)
        status = fy_check_that(fy_max(fy_height(in), fy_width(in)) <= LONGEST_SIDE, "in", in,
                               "at most 2^28 pixels high and wide");
    return status;
}

ferry_status fy_filter_open(fy_op *op, ferry_array in, const ferry_filter_options *options,
                            fy_filter *filter) {
    filter->results = 0;
    filter->weights = (fy_operand){0};

    ferry_status status = fy_options_read(options, &filter->options, sizeof filter->options);
    if (!status) status = check_options(op, &filter->options);

    /* With other queues, the call waits for pinned images as it does for ordinary ones. */
    if (!status && filter->options.other_queue_count) op->names_host = true;
    if (!status) status = fy_op_input(op, "in", in, &filter->in);
    if (!status) status = check_image(&filter->in);
    if (!status) status = check_constant(filter->options.constant, filter->in.array.type);
    return status ? status : check_place(filter, "in", &filter->in);
}

static ferry_status check_result_type(const char *name, const fy_operand *out, ferry_type in_type,
                                      fy_result_kind kind) {
    ferry_type type = out->array.type;

    if (kind == FY_ANY_RESULT)
        return fy_check_that(is_pixel_type(type) || type == FERRY_I16, name, out,
                             "u8, u16, i16 or f32");
    if (kind == FY_SIGNED_RESULT)
        return fy_check_that(type == FERRY_I16 || type == FERRY_F32, name, out,
                             "i16 or f32, since it has signs");
    return fy_check_same_type(name, out, "in", in_type);
}

ferry_status fy_filter_add_result(fy_op *op, fy_filter *filter, const char *name, ferry_array out,
                                  fy_result_kind kind) {
    fy_operand *result = &filter->out[filter->results];

    ferry_status status = fy_op_output(op, name, out, result);
    if (!status) status = check_result_type(name, result, filter->in.array.type, kind);
    if (!status) status = fy_check_shape(name, result, ferry_array_shape(filter->in.array));
    if (!status) status = fy_check_apart(name, result, "in", &filter->in, kind == FY_MAY_BE_INPUT);
    for (int i = 0; i < filter->results && !status; i++)
        status = fy_check_apart(name, result, filter->names[i], &filter->out[i], false);
    if (!status) status = check_place(filter, name, result);
    filter->names[filter->results++] = name;
    return status;
}
