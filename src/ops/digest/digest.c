/* ferry_digest() and ferry_digest_rows(): their checks. */
#include "ops/digest/digest.h"

#include "base/settings.h"
#include "ops/core/check.h"

static ferry_status check_choices(ferry_digest_kind kind, const ferry_digest_options *given) {
    ferry_digest_options options;

    if (!ferry_digest_size(kind))
        return fy_invalid("`kind` is %d, and must be FERRY_MD5, FERRY_SHA1, FERRY_SHA256 or "
                          "FERRY_SHA512",
                          (int)kind);
    ferry_status status = fy_options_read(given, &options, sizeof options);
    return status ? status : fy_check_reserved(options.reserved);
}

static ferry_status take_out(fy_op *op, fy_digest *call, ferry_array out, int64_t count) {
    ferry_shape shape = FERRY_SHAPE(count, (int64_t)ferry_digest_size(call->kind));

    ferry_status status = fy_op_output(op, "out", out, &call->out);
    if (!status) status = fy_check_that(out.type == FERRY_U8, "out", &call->out, "u8");
    return status ? status : fy_check_shape("out", &call->out, shape);
}

static ferry_status take_messages(fy_op *op, fy_digest *call, ferry_array bytes,
                                  ferry_array offsets) {
    bool are_bytes = bytes.type == FERRY_U8 || bytes.type == FERRY_I8;
    bool are_wide = fy_is_integer(offsets.type) && fy_type_bytes(offsets.type) >= 4;

    ferry_status status = fy_op_input(op, "bytes", bytes, &call->bytes);
    if (!status) status = fy_op_input(op, "offsets", offsets, &call->offsets);
    if (!status)
        status = fy_check_that(are_bytes && bytes.ndim == 1, "bytes", &call->bytes,
                               "u8 or i8 with one axis");
    if (!status)
        status = fy_check_that(are_wide && offsets.ndim == 1 && offsets.shape[0] > 0, "offsets",
                               &call->offsets,
                               "32- or 64-bit integers with one axis, one more than the messages");
    return status;
}

ferry_status ferry_digest(ferry_queue *queue, ferry_array out, ferry_digest_kind kind,
                          ferry_array bytes, ferry_array offsets,
                          const ferry_digest_options *options) {
    FY_TRACE_CALL();
    fy_digest call = {.kind = kind};
    fy_op op;

    ferry_status status = fy_op_begin(&op, queue);
    if (!status) status = check_choices(kind, options);
    if (!status) status = take_messages(&op, &call, bytes, offsets);
    if (!status) status = take_out(&op, &call, out, offsets.shape[0] - 1);
    if (!status) status = fy_check_apart("out", &call.out, "bytes", &call.bytes, false);
    if (!status) status = fy_check_apart("out", &call.out, "offsets", &call.offsets, false);
    if (!status) status = fy_digest_messages(&op, &call);
    return fy_op_end(&op, status, __func__);
}

ferry_status ferry_digest_rows(ferry_queue *queue, ferry_array out, ferry_digest_kind kind,
                               ferry_array rows, const ferry_digest_options *options) {
    FY_TRACE_CALL();
    fy_digest call = {.kind = kind};
    fy_op op;

    ferry_status status = fy_op_begin(&op, queue);
    if (!status) status = check_choices(kind, options);
    if (!status) status = fy_op_input(&op, "rows", rows, &call.bytes);
    if (!status)
        status = fy_check_that(rows.ndim == 2, "rows", &call.bytes, "an array with two axes");
    if (!status) status = take_out(&op, &call, out, rows.shape[0]);
    if (!status) status = fy_check_apart("out", &call.out, "rows", &call.bytes, false);
    if (!status && rows.shape[0]) status = fy_digest_rows(&op, &call);
    return fy_op_end(&op, status, __func__);
}
