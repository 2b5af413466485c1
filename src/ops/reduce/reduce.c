/* The public reductions: their checks, and the fold that each stands for. */
#include "base/settings.h"
#include "ops/core/check.h"
#include "ops/reduce/fold.h"
#include "program/argument.h"

#include <ferry/reduce.h>
#include <string.h>

typedef struct reducing {
    fy_op op;
    fy_fold fold;
    ferry_reduce_options options;
    fy_operand out;
    ferry_shape shape; /* of the inputs */
    fy_tracks tracks;
    uint64_t numbers[3];
} reducing;

static ferry_status begin(reducing *call, ferry_queue *queue, fy_fold_kind kind, ferry_array out,
                          const ferry_reduce_options *options) {
    call->fold = (fy_fold){.kind = kind, .numbers = call->numbers};
    call->tracks.inputs = 0;
    call->tracks.has_output = call->tracks.has_positions = false;

    ferry_status status = fy_op_begin(&call->op, queue);
    if (!status) status = fy_options_read(options, &call->options, sizeof call->options);
    return status ? status : fy_op_output(&call->op, "out", out, &call->out);
}

static ferry_status add_input(reducing *call, const char *name, const fy_operand *in) {
    ferry_status status = fy_check_apart("out", &call->out, name, in, false);
    return status ? status : fy_track_input(&call->tracks, name, in, call->shape);
}

static ferry_status take_input(reducing *call, ferry_array array, fy_operand *in) {
    call->shape = ferry_array_shape(array);
    ferry_status status = fy_op_input(&call->op, "in", array, in);
    return status ? status : add_input(call, "in", in);
}

/* The output with the inputs' shape, in which it does not move along the reduced axes. */
static ferry_status spread_output(const reducing *call, unsigned along, ferry_array *spread) {
    const ferry_array *out = &call->out.array;
    ferry_shape dropped = {0};
    ferry_shape kept = call->shape;

    for (int axis = 0; axis < kept.ndim; axis++) {
        if (along >> axis & 1) kept.lengths[axis] = 1;
        else dropped.lengths[dropped.ndim++] = kept.lengths[axis];
    }
    bool keeps_axes = fy_has_shape(&call->out, kept);
    if (!keeps_axes && !dropped.ndim) {
        ferry_status status =
            fy_check_that(call->out.extent.count == 1, "out", &call->out,
                          "one element, as all axes are reduced; the option `axes` picks some");
        if (status) return status;
    } else if (!keeps_axes && !fy_has_shape(&call->out, dropped)) {
        return fy_check_shape("out", &call->out, dropped);
    }

    *spread = *out;
    spread->ndim = (uint8_t)kept.ndim;
    for (int axis = 0, own = 0; axis < kept.ndim; axis++) {
        bool reduced = along >> axis & 1;
        spread->shape[axis] = reduced ? fy_max(1, call->shape.lengths[axis]) : kept.lengths[axis];
        spread->strides[axis] = reduced ? 0 : out->strides[own];
        own += keeps_axes || !reduced;
    }
    return FERRY_OK;
}

/* Lines with no elements are walked over one that is never read. */
static ferry_status stand_in(reducing *call, ferry_shape shape) {
    fy_operand one;

    call->fold = fy_fold_of_totals(&call->fold);
    call->fold.is_empty = true;
    call->tracks.inputs = 0;
    ferry_status status = fy_op_scratch(&call->op, call->fold.total, FERRY_SHAPE(1), &one);
    return status ? status : fy_track_input(&call->tracks, "in", &one, shape);
}

static ferry_status reduce(reducing *call) {
    fy_fold_kind kind = call->fold.kind;
    bool finds = kind == FY_FOLD_ARGMIN || kind == FY_FOLD_ARGMAX;
    bool is_empty = false;
    unsigned along = 0;
    ferry_array spread;

    ferry_status status = fy_read_axes(call->options.axes, (int)call->shape.ndim, &along);
    if (!along) along = ~0U;
    if (!status) status = spread_output(call, along, &spread);
    if (status) return status;

    for (int axis = 0; axis < call->shape.ndim; axis++)
        is_empty |= (along >> axis & 1) && !call->shape.lengths[axis];
    if (is_empty && (finds || kind == FY_FOLD_MIN || kind == FY_FOLD_MAX))
        return fy_invalid("`in` has the shape [%s], so there are no elements to pick from",
                          fy_joined(call->shape.lengths, (int)call->shape.ndim, ", ").text);
    if (!call->out.extent.count) return FERRY_OK;
    if (is_empty) status = stand_in(call, ferry_array_shape(spread));
    if (status) return status;

    /* Signed and unsigned results have the same bits, and so share their programs. */
    if (fy_is_integer(spread.type)) spread.type = fy_bits_type(fy_type_bytes(spread.type));
    fy_operand out = fy_operand_view(&call->out, spread);
    fy_track_output(&call->tracks, &out);
    if (finds) fy_track_positions(&call->tracks, call->shape, along);
    if (call->fold.map && call->fold.map->uses_position)
        fy_track_positions(&call->tracks, call->shape, ~0U);
    return fy_fold_arrays(&call->op, &call->fold, &call->tracks, along);
}

static ferry_type computed_as(ferry_type type) {
    return type == FERRY_F16 ? FERRY_F32 : type;
}

static ferry_status choose_sum(reducing *call, const char *name, const fy_operand *in) {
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

    call->fold.value = call->fold.total = fy_is_integer(to) ? FERRY_U64 : computed_as(to);
    if (fy_is_integer(to) && fy_type_bytes(from) <= (call->fold.kind == FY_FOLD_DOT ? 1 : 2))
        call->fold.value = FERRY_I32;
    return status;
}

ferry_status ferry_sum(ferry_queue *queue, ferry_array out, ferry_array in,
                       const ferry_reduce_options *options) {
    reducing call;
    fy_operand x;

    ferry_status status = begin(&call, queue, FY_FOLD_SUM, out, options);
    if (!status) status = take_input(&call, in, &x);
    if (!status) status = choose_sum(&call, "in", &x);
    if (!status) status = reduce(&call);
    return fy_op_end(&call.op, status, __func__);
}

ferry_status ferry_dot(ferry_queue *queue, ferry_array out, ferry_array x, ferry_array y,
                       const ferry_reduce_options *options) {
    fy_scope scope = {
        {{"x", x.type, ferry_arg_array(&x)}, {"y", y.type, ferry_arg_array(&y)}}, 2, false, false};
    fy_operand factors[2];
    reducing call;

    ferry_status status = begin(&call, queue, FY_FOLD_DOT, out, options);
    if (!status) status = fy_op_input(&call.op, "x", x, &factors[0]);
    if (!status) status = fy_op_input(&call.op, "y", y, &factors[1]);
    if (!status && x.type != y.type)
        status = fy_invalid(
            "`x` is %s and `y` is %s, and they must have one type; ferry_reduce mixes types",
            fy_type_phrase(x.type).text, fy_type_phrase(y.type).text);
    if (!status) status = choose_sum(&call, "x", &factors[0]);
    if (!status) status = fy_scope_shape(&scope, &call.shape);
    if (!status) status = add_input(&call, "x", &factors[0]);
    if (!status) status = add_input(&call, "y", &factors[1]);
    if (!status) status = reduce(&call);
    return fy_op_end(&call.op, status, __func__);
}

static ferry_status find_extreme(ferry_queue *queue, fy_fold_kind kind, ferry_array out,
                                 ferry_array in, const ferry_reduce_options *options,
                                 const char *function) {
    reducing call;
    fy_operand x;

    ferry_status status = begin(&call, queue, kind, out, options);
    if (!status) status = take_input(&call, in, &x);
    if (!status) status = fy_check_numbers(&call.op, "in", &x);
    if (!status)
        status = fy_check_that(out.type == in.type, "out", &call.out,
                               fy_phrase_of("%s, as `in` is", ferry_type_name(in.type)).text);
    call.fold.value = call.fold.total = computed_as(in.type);
    if (!status) status = reduce(&call);
    return fy_op_end(&call.op, status, function);
}

ferry_status ferry_min(ferry_queue *queue, ferry_array out, ferry_array in,
                       const ferry_reduce_options *options) {
    return find_extreme(queue, FY_FOLD_MIN, out, in, options, __func__);
}

ferry_status ferry_max(ferry_queue *queue, ferry_array out, ferry_array in,
                       const ferry_reduce_options *options) {
    return find_extreme(queue, FY_FOLD_MAX, out, in, options, __func__);
}

static uint64_t infinity_bits(ferry_type type) {
    if (type == FERRY_F16) return 0x7c00;
    return type == FERRY_F32 ? 0x7f800000 : UINT64_C(0x7ff) << 52;
}

static ferry_status find_position(ferry_queue *queue, fy_fold_kind kind, ferry_array out,
                                  ferry_array in, const ferry_reduce_options *options,
                                  const char *function) {
    reducing call;
    fy_operand x;

    ferry_status status = begin(&call, queue, kind, out, options);
    if (!status) status = take_input(&call, in, &x);
    if (!status) status = fy_check_numbers(&call.op, "in", &x);
    if (!status) status = fy_check_counter("out", &call.out);

    bool narrow = ferry_type_size(in.type) <= 4 && ferry_array_elements(in) <= UINT32_MAX;
    call.fold.value = call.fold.total = narrow ? FERRY_I64 : FERRY_OPAQUE(2 * sizeof(int64_t));
    if (!status && fy_is_real(in.type)) {
        call.fold.real = true;
        call.numbers[call.fold.number_count++] = infinity_bits(in.type);
        call.tracks.uses->operand.array.type =
            (ferry_type)(fy_type_bytes(in.type) << 8 | FY_SIGNED);
    }
    if (!status) status = reduce(&call);
    return fy_op_end(&call.op, status, function);
}

ferry_status ferry_argmin(ferry_queue *queue, ferry_array out, ferry_array in,
                          const ferry_reduce_options *options) {
    return find_position(queue, FY_FOLD_ARGMIN, out, in, options, __func__);
}

ferry_status ferry_argmax(ferry_queue *queue, ferry_array out, ferry_array in,
                          const ferry_reduce_options *options) {
    return find_position(queue, FY_FOLD_ARGMAX, out, in, options, __func__);
}

/* An element counts if its bits, under a mask, lie in a range. */
static ferry_status choose_range(reducing *call, ferry_type type, ferry_arg given) {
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
    call->tracks.uses->operand.array.type = fy_bits_type(size);
    return status;
}

ferry_status ferry_count_with(ferry_queue *queue, ferry_array out, ferry_array in, ferry_arg value,
                              const ferry_reduce_options *options) {
    reducing call;
    fy_operand x;

    ferry_status status = begin(&call, queue, FY_FOLD_COUNT, out, options);
    if (!status) status = take_input(&call, in, &x);
    if (!status) status = fy_check_numbers(&call.op, "in", &x);
    if (!status) status = fy_check_counter("out", &call.out);
    if (!status) status = fy_within(choose_range(&call, in.type, value), "`value`");
    call.fold.value = FERRY_U32;
    call.fold.total = FERRY_U64;
    if (!status) status = reduce(&call);
    return fy_op_end(&call.op, status, "ferry_count");
}

static ferry_status write_formula(fy_formula *formula, const char *function, const char *field,
                                  const char *text, const fy_scope *scope, ferry_type type) {
    return fy_within(text ? fy_formula_write(formula, function, text, scope, type)
                          : fy_invalid("it is NULL"),
                     field);
}

static ferry_status reduce_given(reducing *call, ferry_reduction reduction, ferry_inputs inputs,
                                 fy_formula *formulas) {
    ferry_type type = computed_as(call->out.array.type);
    fy_scope pair = {{{.name = "a", .type = type}, {.name = "b", .type = type}},
                     2,
                     false,
                     call->op.device->about.has_f64};
    fy_scope scope = {0};

    ferry_status status = fy_check_numbers(&call->op, "out", &call->out);
    if (!status) status = fy_inputs_declare(&call->op, inputs, &scope);
    if (!status) status = fy_scope_shape(&scope, &call->shape);
    if (!status)
        status =
            fy_inputs_track(&call->op, &scope, 0, call->shape, &call->out, false, &call->tracks);
    if (!status && !call->tracks.inputs) status = fy_invalid("there is no array among the inputs");
    if (!status)
        status = write_formula(&formulas[0], "evaluate", "`map`", reduction.map, &scope, type);
    if (!status)
        status = write_formula(&formulas[1], "given_combine", "`combine`", reduction.combine, &pair,
                               type);
    pair.count = 0;
    if (!status)
        status = write_formula(&formulas[2], "given_identity", "`identity`", reduction.identity,
                               &pair, type);
    if (status) return status;

    call->fold.value = call->fold.total = type;
    call->fold.numbers = formulas[0].numbers;
    call->fold.number_count = formulas[0].number_count;
    call->fold.map = &formulas[0];
    call->fold.combine = &formulas[1];
    call->fold.identity = &formulas[2];
    return reduce(call);
}

ferry_status ferry_reduce(ferry_queue *queue, ferry_array out, ferry_reduction reduction,
                          ferry_inputs inputs, const ferry_reduce_options *options) {
    fy_formula formulas[3] = {0};
    reducing call;

    ferry_status status = begin(&call, queue, FY_FOLD_GIVEN, out, options);
    if (!status) status = reduce_given(&call, reduction, inputs, formulas);
    for (size_t i = 0; i < FY_LENGTH(formulas); i++)
        fy_text_free(&formulas[i].source);
    return fy_op_end(&call.op, status, __func__);
}
