/* ferry_haar and ferry_wht. */
#include "base/settings.h"
#include "memory/overlap.h"
#include "ops/butterfly/transform.h"
#include "ops/core/check.h"
#include "ops/core/space.h"
#include "transfer/copy.h"

#include <ferry/butterfly.h>
#include <inttypes.h>

enum { MOST_LEVELS = 62 };

static ferry_status check_arrays(const fy_op *op, const fy_operand *out, const fy_operand *in) {
    ferry_type type = in->array.type;

    ferry_status status =
        fy_check_that(type == FERRY_F32 || type == FERRY_F64, "in", in, "f32 or f64");
    if (!status) status = fy_check_that(in->array.ndim, "in", in, "of one axis or more");
    if (!status) status = fy_check_device_type(op, "in", type);
    if (!status)
        status = fy_check_that(out->array.type == type, "out", out,
                               type == FERRY_F32 ? "f32, as `in` is" : "f64, as `in` is");
    if (!status) status = fy_check_shape("out", out, ferry_array_shape(in->array));
    return status ? status : fy_check_apart("out", out, "in", in, true);
}

static ferry_status read_axis(uint32_t option, int ndim, int *axis) {
    unsigned axes = 0;

    ferry_status status = fy_read_axes(option, ndim, &axes);
    if (!status && (axes & (axes - 1)))
        status = fy_invalid("the option `axes` names several axes, and this transform takes one");
    *axis = axes ? __builtin_ctz(axes) : ndim - 1;
    return status;
}

/* Of the valid lengths `below` and `below + gap`, the longer wins a tie. */
static uint64_t nearest_length(uint64_t length, uint64_t below, uint64_t gap) {
    return below && 2 * (length - below) < gap ? below : below + gap;
}

static fy_phrase levels_allowed(int64_t length) {
    int most = __builtin_ctzll((uint64_t)length);

    if (!most) return fy_phrase_of("an odd length allows no levels");
    return fy_phrase_of("this one allows `levels` up to %d", most);
}

/* `levels` is zero for all. */
static ferry_status check_length(fy_transform transform, const fy_operand *in, uint32_t levels) {
    int64_t length = in->array.shape[transform.axis];
    uint64_t gap =
        UINT64_C(1) << (levels ? (int)levels : 63 - __builtin_clzll((uint64_t)length | 1));
    uint64_t below = (uint64_t)length & ~(gap - 1);
    if (below == (uint64_t)length) return FERRY_OK;

    fy_phrase rule = fy_phrase_of("a power of two%s", transform.is_haar ? " for all levels" : "");
    if (levels)
        rule = fy_phrase_of("a multiple of %" PRIu64 " for %" PRIu32 " level%s", gap, levels,
                            levels == 1 ? "" : "s");
    return fy_invalid("`in` is %s, and the length of axis %d must be %s; the nearest valid length "
                      "is %" PRIu64 "%s%s",
                      fy_array_phrase(&in->array).text, transform.axis, rule.text,
                      nearest_length((uint64_t)length, below, gap),
                      transform.is_haar ? ", and " : "",
                      transform.is_haar ? levels_allowed(length).text : "");
}

/* Puts the axes in the order in which `out` lies in memory. */
static ferry_status arrange(fy_op *op, fy_transform transform, const fy_operand *out,
                            const fy_operand *in) {
    fy_use_of uses[] = {[FY_SOURCE] = {*in, FY_READS}, [FY_RESULT] = {*out, FY_WRITES}};
    unsigned along = 1U << transform.axis;

    fy_space_face(uses, 2, FY_RESULT, ~along);
    transform.axis = __builtin_ctz(fy_space_order(uses, 2, FY_RESULT, 0, in->array.ndim, along));
    return fy_transform_spread(op, transform, &uses[FY_RESULT].operand, &uses[FY_SOURCE].operand);
}

static ferry_status perform(fy_op *op, bool is_haar, ferry_array out_array, ferry_array in_array,
                            const ferry_haar_options *options) {
    fy_transform transform = {.is_haar = is_haar, .inverse = options->inverse};
    fy_operand out;
    fy_operand in;

    ferry_status status = fy_option_switch("inverse", options->inverse);
    if (!status && options->levels > MOST_LEVELS)
        status = fy_invalid("the option `levels` is %" PRIu32 ", and no length allows more than %d",
                            options->levels, MOST_LEVELS);
    if (!status) status = fy_op_output(op, "out", out_array, &out);
    if (!status) status = fy_op_input(op, "in", in_array, &in);
    if (!status) status = check_arrays(op, &out, &in);
    if (!status) status = read_axis(options->axes, in.array.ndim, &transform.axis);
    if (!status) status = check_length(transform, &in, options->levels);
    if (status || !in.extent.count) return status;

    transform.levels =
        options->levels ? (int)options->levels : fy_bits_for(in.array.shape[transform.axis]);
    if (transform.levels) return arrange(op, transform, &out, &in);
    return fy_same_view(&out.array, &in.array) ? FERRY_OK : fy_copy(op->queue, &out, &in);
}

ferry_status ferry_haar(ferry_queue *queue, ferry_array out, ferry_array in,
                        const ferry_haar_options *options) {
    FY_TRACE_CALL();
    ferry_haar_options known;
    fy_op op;

    ferry_status status = fy_op_begin(&op, queue);
    if (!status) status = fy_options_read(options, &known, sizeof known);
    if (!status) status = perform(&op, true, out, in, &known);
    return fy_op_end(&op, status, __func__);
}

ferry_status ferry_wht(ferry_queue *queue, ferry_array out, ferry_array in,
                       const ferry_wht_options *options) {
    FY_TRACE_CALL();
    ferry_wht_options known;
    fy_op op;

    ferry_status status = fy_op_begin(&op, queue);
    if (!status) status = fy_options_read(options, &known, sizeof known);
    if (!status) status = fy_check_reserved(known.reserved);
    if (!status)
        status = perform(&op, false, out, in,
                         &(ferry_haar_options){.inverse = known.inverse, .axes = known.axes});
    return fy_op_end(&op, status, __func__);
}
