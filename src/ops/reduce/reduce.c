/* The built-in reductions: their checks, and the fold that each stands for. */
#include "ops/core/check.h"
#include "ops/reduce/call.h"
#include "program/argument.h"

static ferry_status take_input(fy_reducing *call, ferry_array array, fy_operand *in) {
    call->shape = ferry_array_shape(array);
    ferry_status status = fy_op_input(&call->op, "in", array, in);
    return status ? status : fy_reducing_add(call, "in", in);
}

static ferry_status choose_sum(fy_reducing *call, const char *name, const fy_operand *in) {
    ferry_type from = in->array.type;
    ferry_type to = call->out.array.type;
    bool fits = fy_type_holds(to, from) && (!fy_is_integer(from) || fy_type_bytes(to) == 8);

    ferry_status status = fy_check_that(fy_type_family(from) != FY_OPAQUE, name, in, "of numbers");
    if (!status && !fits && !(fy_is_integer(from) && to == FERRY_F64))
        status = fy_invalid("`out` is %s, and a sum of %s goes into %s", fy_type_phrase(to).text,
                            ferry_type_name(from),
                            !fy_is_integer(from)                ? "the same type or a wider one"
                            : fy_type_family(from) == FY_SIGNED ? "i64 or f64"
                                                                : "u64 or f64");
    if (!status) status = fy_check_device_type(&call->op, name, from);
    if (!status) status = fy_check_device_type(&call->op, "out", to);

    call->fold.value = call->fold.total = fy_is_integer(to) ? FERRY_U64 : fy_computed_as(to);
    if (fy_is_integer(to) && fy_type_bytes(from) <= (call->fold.kind == FY_FOLD_DOT ? 1 : 2))
        call->fold.value = FERRY_I32;
    return status;
}

ferry_status ferry_sum(ferry_queue *queue, ferry_array out, ferry_array in,
                       const ferry_reduce_options *options) {
    FY_TRACE_CALL();
    fy_reducing call;
    fy_operand x;

    ferry_status status = fy_reducing_begin(&call, queue, FY_FOLD_SUM, out, options);
    if (!status) status = take_input(&call, in, &x);
    if (!status) status = choose_sum(&call, "in", &x);
    if (!status) status = fy_reducing_run(&call);
    return fy_op_end(&call.op, status, __func__);
}

ferry_status ferry_dot(ferry_queue *queue, ferry_array out, ferry_array x, ferry_array y,
                       const ferry_reduce_options *options) {
    FY_TRACE_CALL();
    fy_scope scope = {
        {{"x", x.type, ferry_arg_array(&x)}, {"y", y.type, ferry_arg_array(&y)}}, 2, false, false};
    fy_operand factors[2];
    fy_reducing call;

    ferry_status status = fy_reducing_begin(&call, queue, FY_FOLD_DOT, out, options);
    if (!status) status = fy_op_input(&call.op, "x", x, &factors[0]);
    if (!status) status = fy_op_input(&call.op, "y", y, &factors[1]);
    if (!status && x.type != y.type)
        status = fy_invalid(
            "`x` is %s and `y` is %s, and they must have one type; ferry_reduce mixes types",
            fy_type_phrase(x.type).text, fy_type_phrase(y.type).text);
    if (!status) status = choose_sum(&call, "x", &factors[0]);
    if (!status) status = fy_scope_shape(&scope, &call.shape);
    if (!status) status = fy_reducing_add(&call, "x", &factors[0]);
    if (!status) status = fy_reducing_add(&call, "y", &factors[1]);
    if (!status) status = fy_reducing_run(&call);
    return fy_op_end(&call.op, status, __func__);
}

static ferry_status begin_on_numbers(fy_reducing *call, ferry_queue *queue, fy_fold_kind kind,
                                     ferry_array out, ferry_array in,
                                     const ferry_reduce_options *options) {
    fy_operand x;

    ferry_status status = fy_reducing_begin(call, queue, kind, out, options);
    if (!status) status = take_input(call, in, &x);
    return status ? status : fy_check_numbers(&call->op, "in", &x);
}

static ferry_status find_extreme(ferry_queue *queue, fy_fold_kind kind, ferry_array out,
                                 ferry_array in, const ferry_reduce_options *options,
                                 const char *function) {
    fy_reducing call;

    ferry_status status = begin_on_numbers(&call, queue, kind, out, in, options);
    if (!status) status = fy_check_same_type("out", &call.out, "in", in.type);
    call.fold.value = call.fold.total = fy_computed_as(in.type);
    if (!status) status = fy_reducing_run(&call);
    return fy_op_end(&call.op, status, function);
}

ferry_status ferry_min(ferry_queue *queue, ferry_array out, ferry_array in,
                       const ferry_reduce_options *options) {
    FY_TRACE_CALL();
    return find_extreme(queue, FY_FOLD_MIN, out, in, options, __func__);
}

ferry_status ferry_max(ferry_queue *queue, ferry_array out, ferry_array in,
                       const ferry_reduce_options *options) {
    FY_TRACE_CALL();
    return find_extreme(queue, FY_FOLD_MAX, out, in, options, __func__);
}

static uint64_t infinity_bits(ferry_type type) {
    if (type == FERRY_F16) return 0x7c00;
    return type == FERRY_F32 ? 0x7f800000 : UINT64_C(0x7ff) << 52;
}

static ferry_status find_position(ferry_queue *queue, fy_fold_kind kind, ferry_array out,
                                  ferry_array in, const ferry_reduce_options *options,
                                  const char *function) {
    fy_reducing call;

    ferry_status status = begin_on_numbers(&call, queue, kind, out, in, options);
    if (!status) status = fy_check_counter("out", &call.out);

    bool narrow = ferry_type_size(in.type) <= 4 && ferry_array_elements(in) <= UINT32_MAX;
    call.fold.value = call.fold.total = narrow ? FERRY_I64 : FERRY_OPAQUE(2 * sizeof(int64_t));
    if (!status && fy_is_real(in.type)) {
        call.fold.real = true;
        call.numbers[call.fold.number_count++] = infinity_bits(in.type);
        call.tracks.uses->operand.array.type =
            (ferry_type)(fy_type_bytes(in.type) << 8 | FY_SIGNED);
    }
    if (!status) status = fy_reducing_run(&call);
    return fy_op_end(&call.op, status, function);
}

ferry_status ferry_argmin(ferry_queue *queue, ferry_array out, ferry_array in,
                          const ferry_reduce_options *options) {
    FY_TRACE_CALL();
    return find_position(queue, FY_FOLD_ARGMIN, out, in, options, __func__);
}

ferry_status ferry_argmax(ferry_queue *queue, ferry_array out, ferry_array in,
                          const ferry_reduce_options *options) {
    FY_TRACE_CALL();
    return find_position(queue, FY_FOLD_ARGMAX, out, in, options, __func__);
}

/* An element counts if its bits, under a mask, lie in a range. */
static ferry_status choose_range(fy_reducing *call, ferry_type type, ferry_arg given) {
    union {
        uint8_t u8;
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
    } element = {0};
    int64_t size = fy_type_bytes(type);
    uint64_t magnitude = UINT64_MAX >> (65 - 8 * size);

    ferry_status status = fy_arg_check(&given);
    if (status) return status;
    ferry_arg value = fy_arg_unwrap_scalar(given);
    if (!fy_arg_is_number(&value))
        return fy_invalid("it is %s, and must be a number", fy_arg_phrase(&value).text);
    status = fy_number_convert(&value, type, &element);

    uint64_t bits = size == 1   ? element.u8
                    : size == 2 ? element.u16
                    : size == 4 ? element.u32
                                : element.u64;
    bool is_zero = fy_is_real(type) && !(bits & magnitude);
    bool is_nan = fy_is_real(type) && (bits & magnitude) > infinity_bits(type);
    call->numbers[0] = is_zero || is_nan ? magnitude : UINT64_MAX;
    call->numbers[1] = is_nan ? infinity_bits(type) + 1 : bits & call->numbers[0];
    call->numbers[2] = is_nan ? magnitude - call->numbers[1] : 0;
    call->fold.number_count = 3;
    call->fold.real = is_zero || is_nan;
    call->tracks.uses->operand.array.type = fy_bits_type(size);
    return status;
}

ferry_status ferry_count_with(ferry_queue *queue, ferry_array out, ferry_array in, ferry_arg value,
                              const ferry_reduce_options *options) {
    FY_TRACE_AS("ferry_count");
    fy_reducing call;

    ferry_status status = begin_on_numbers(&call, queue, FY_FOLD_COUNT, out, in, options);
    if (!status) status = fy_check_counter("out", &call.out);
    if (!status) status = fy_within(choose_range(&call, in.type, value), "`value`");
    call.fold.value = FERRY_U32;
    call.fold.total = FERRY_U64;
    if (!status) status = fy_reducing_run(&call);
    return fy_op_end(&call.op, status, "ferry_count");
}
