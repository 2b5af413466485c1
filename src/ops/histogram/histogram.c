/* Checks a histogram's arguments, and sweeps the elements past counts that stay on the device. */
#include "base/settings.h"
#include "ops/core/check.h"
#include "ops/core/space.h"
#include "ops/histogram/tally.h"

#include <ferry/histogram.h>
#include <math.h>

typedef struct request {
    fy_operand counts;
    fy_operand in;
    bool accumulate;
    bool has_range;
    double low;
    double high;
} request;

static int64_t values_of(ferry_type type) {
    return INT64_C(1) << 8 * fy_type_bytes(type);
}

static ferry_status check_by_value(const request *call) {
    ferry_type type = call->in.array.type;

    ferry_status status =
        fy_check_that(fy_is_integer(type) && fy_type_bytes(type) <= 2, "in", &call->in,
                      "8- or 16-bit integers; ferry_histogram_range() takes other numbers");
    return status ? status : fy_check_shape("counts", &call->counts, FERRY_SHAPE(values_of(type)));
}

static ferry_status check_range(const request *call) {
    ferry_type type = call->in.array.type;
    int64_t bins = call->counts.extent.count;

    ferry_status status = fy_check_that(fy_is_integer(type) || fy_is_real(type), "in", &call->in,
                                        "integers or reals");
    if (!status)
        status = fy_check_that(call->counts.array.ndim == 1 && bins >= 1 && bins <= FY_MOST_BINS,
                               "counts", &call->counts, "one axis of 1 to 16777216 bins");
    if (status) return status;
    if (!isfinite(call->low) || !isfinite(call->high))
        return fy_invalid("`low` is %g and `high` is %g, and both must be finite", call->low,
                          call->high);
    if (call->low >= call->high)
        return fy_invalid("`low` is %g, and must be below `high`, which is %g", call->low,
                          call->high);
    return FERRY_OK;
}

static ferry_status open_request(fy_op *op, ferry_array counts, ferry_array in,
                                 const ferry_histogram_options *given, request *call) {
    ferry_histogram_options options;

    ferry_status status = fy_options_read(given, &options, sizeof options);
    if (!status) status = fy_option_switch("accumulate", options.accumulate);
    if (!status) status = fy_op_output(op, "counts", counts, &call->counts);
    if (!status) status = fy_op_input(op, "in", in, &call->in);
    if (!status) status = fy_check_counter("counts", &call->counts);
    if (!status) status = call->has_range ? check_range(call) : check_by_value(call);
    if (!status) status = fy_check_apart("counts", &call->counts, "in", &call->in, false);
    if (!status) call->accumulate = options.accumulate;
    return status;
}

static ferry_status tally_piece(fy_op *op, const fy_piece *piece, void *bins) {
    return fy_tally(op, bins, &piece->arrays[0]);
}

/* In the order of memory, as any order gives the same counts. */
static ferry_status sweep(fy_op *op, fy_bins *bins, const fy_operand *in) {
    fy_use_of use = {*in, FY_READS | FY_PACKED};

    fy_space_follow(&use, 1, 0, 0, in->array.ndim);
    int depth = fy_space_merge(&use, 1, 0, in->array.ndim);
    return fy_op_sweep(op, &use, 1, depth, tally_piece, bins);
}

static ferry_status count_values(fy_op *op, const fy_operand *counts, const fy_operand *in,
                                 uint64_t flip) {
    fy_bins bins = {*counts, NULL, {.flip = flip, .bins = (uint32_t)counts->extent.count}};
    return sweep(op, &bins, in);
}

/* The thresholds start in pinned memory, from which they travel without a wait. */
static ferry_status send_edges(fy_op *op, const request *call, fy_binning *rule,
                               fy_operand *starts) {
    ferry_type type = call->in.array.type;
    int64_t bins = call->counts.extent.count;
    ferry_array layout =
        fy_array_layout(fy_key_type(type), FERRY_SHAPE(bins + 1), FERRY_PLACE_PINNED);
    fy_use_of use = {.use = FY_READS | FY_PACKED};

    ferry_status status = fy_operand_allocate(op->queue, layout, &use.operand);
    if (!status) status = fy_op_keep(op, &use.operand);
    if (status) return status;

    *rule = fy_plan_bins(op->device, type, call->low, call->high, bins, use.operand.array.data);
    if (!rule->bins) return FERRY_OK;
    fy_space_slice(&use, 1, 0, 0, rule->bins + 1);
    return fy_op_bring(op, &use, 1, starts);
}

static ferry_status count_range(fy_op *op, const fy_operand *counts, const request *call) {
    const fy_operand *in = &call->in;
    fy_operand starts;
    fy_operand values;
    fy_bins bins = {.counts = *counts, .starts = &starts};

    ferry_status status = send_edges(op, call, &bins.rule, &starts);
    if (status || !bins.rule.bins) return status;
    if (fy_type_bytes(in->array.type) > 2) return sweep(op, &bins, in);

    status = fy_op_scratch(op, FERRY_U64, FERRY_SHAPE(values_of(in->array.type)), &values);
    if (!status) status = fy_op_zero(op, &values);
    if (!status) status = count_values(op, &values, in, 0);
    return status ? status : fy_fold_values(op, &bins, &values, in);
}

static ferry_status count(fy_op *op, const request *call) {
    fy_use_of use = {call->counts, (call->accumulate ? FY_READS : 0) | FY_WRITES | FY_PACKED};
    ferry_type type = call->in.array.type;
    uint64_t flip = 0;
    fy_operand counts;

    if (!call->has_range && fy_type_family(type) == FY_SIGNED) flip = (uint64_t)values_of(type) / 2;
    ferry_status status = fy_op_bring(op, &use, 1, &counts);
    if (!status && !call->accumulate) status = fy_op_zero(op, &counts);
    if (!status && call->in.extent.count)
        status = call->has_range ? count_range(op, &counts, call)
                                 : count_values(op, &counts, &call->in, flip);
    return status ? status : fy_op_deliver(op, &use, 1, &counts);
}

static ferry_status run(ferry_queue *queue, ferry_array counts, ferry_array in,
                        const ferry_histogram_options *options, request call,
                        const char *function) {
    fy_op op;

    ferry_status status = fy_op_begin(&op, queue);
    if (!status) status = open_request(&op, counts, in, options, &call);
    if (!status) status = count(&op, &call);
    return fy_op_end(&op, status, function);
}

ferry_status ferry_histogram(ferry_queue *queue, ferry_array counts, ferry_array in,
                             const ferry_histogram_options *options) {
    FY_TRACE_CALL();
    return run(queue, counts, in, options, (request){0}, __func__);
}

ferry_status ferry_histogram_range(ferry_queue *queue, ferry_array counts, ferry_array in,
                                   double low, double high,
                                   const ferry_histogram_options *options) {
    FY_TRACE_CALL();
    request call = {.has_range = true, .low = low, .high = high};
    return run(queue, counts, in, options, call, __func__);
}
