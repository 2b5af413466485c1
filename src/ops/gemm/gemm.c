/* Checks the arguments of ferry_gemm() and ferry_gemv(). A vector goes on as a matrix with one
 * column. */
#include "base/settings.h"
#include "ops/core/check.h"
#include "ops/gemm/call.h"
#include "ops/matrix/scalar.h"

#include <ferry/algebra.h>

/* What differs between the two ops. */
typedef struct form {
    const char *result;
    const char *factor; /* the second */
    int axes;           /* that those two have beside their batch */
} form;

static const form of_matrices = {"c", "b", 2}, of_vectors = {"y", "x", 1};

typedef struct arguments {
    ferry_array c, a, b;
    ferry_arg alpha, beta;
} arguments;

static ferry_status check_types(const fy_op *op, const form *names, const fy_use_of *uses) {
    const fy_operand *c = &uses[FY_C].operand;
    const fy_operand *a = &uses[FY_A].operand;
    const fy_operand *b = &uses[FY_B].operand;
    ferry_type type = a->array.type;

    if (!fy_is_real(type) && fy_type_family(type) != FY_COMPLEX)
        return fy_check_that(false, "a", a, "f16, f32, f64, c64 or c128");
    if (b->array.type != type)
        return fy_check_that(false, names->factor, b,
                             fy_phrase_of("%s, as `a` is", ferry_type_name(type)).text);
    if (c->array.type != type && c->array.type != fy_computed_as(type))
        return fy_check_that(false, names->result, c,
                             type == FERRY_F16
                                 ? "f16 or f32, as `a` is f16"
                                 : fy_phrase_of("%s, as `a` is", ferry_type_name(type)).text);
    return fy_check_device_type(op, "a", type);
}

static ferry_status check_axes(const char *name, const fy_operand *operand, int axes) {
    if (axes == 2) return fy_check_matrix(name, operand);
    return fy_check_that(operand->array.ndim >= 1 && operand->array.ndim < FERRY_MAX_DIMS, name,
                         operand, "a vector, with 1 to 7 axes");
}

static ferry_status check_shapes(const form *names, const fy_use_of *uses) {
    const ferry_array *c = &uses[FY_C].operand.array;
    const ferry_array *a = &uses[FY_A].operand.array;
    const ferry_array *b = &uses[FY_B].operand.array;

    ferry_status status = fy_check_matrix("a", &uses[FY_A].operand);
    if (!status) status = check_axes(names->factor, &uses[FY_B].operand, names->axes);
    if (!status) status = check_axes(names->result, &uses[FY_C].operand, names->axes);
    if (status) return status;

    int64_t depth = a->shape[a->ndim - 1];
    if (b->shape[b->ndim - names->axes] != depth)
        return fy_invalid("`a` is %s and `%s` is %s, which must have as many %s as `a` has columns",
                          fy_array_phrase(a).text, names->factor, fy_array_phrase(b).text,
                          names->axes == 2 ? "rows" : "elements on its last axis");

    const int64_t wanted[] = {a->shape[a->ndim - 2], b->shape[b->ndim - 1]};
    for (int axis = 0; axis < names->axes; axis++) {
        if (c->shape[c->ndim - names->axes + axis] == wanted[axis]) continue;
        return fy_invalid("`%s` is %s, and its shape must end in [%s], as `a` is %s and `%s` is %s",
                          names->result, fy_array_phrase(c).text,
                          fy_joined(wanted, names->axes, ", ").text, fy_array_phrase(a).text,
                          names->factor, fy_array_phrase(b).text);
    }
    return FERRY_OK;
}

static ferry_status hold(fy_op *op, const form *names, const arguments *given, fy_gemm *call) {
    fy_operand *c = &call->uses[FY_C].operand;
    fy_operand *a = &call->uses[FY_A].operand;
    fy_operand *b = &call->uses[FY_B].operand;

    ferry_status status = fy_op_output(op, names->result, given->c, c);
    if (!status) status = fy_op_input(op, "a", given->a, a);
    if (!status) status = fy_op_input(op, names->factor, given->b, b);
    if (!status) status = check_types(op, names, call->uses);
    if (!status) status = check_shapes(names, call->uses);
    if (!status) status = fy_scalar_read("alpha", given->alpha, a->array.type, &call->alpha);
    if (!status) status = fy_scalar_read("beta", given->beta, a->array.type, &call->beta);
    if (!status) status = fy_check_apart(names->result, c, "a", a, false);
    if (!status) status = fy_check_apart(names->result, c, names->factor, b, false);
    if (!status) status = fy_batch_broadcast("a", a, 2, names->result, c, names->axes);
    if (!status)
        status = fy_batch_broadcast(names->factor, b, names->axes, names->result, c, names->axes);
    return status;
}

static void make_column(ferry_array *vector) {
    vector->shape[vector->ndim] = 1;
    vector->strides[vector->ndim++] = fy_type_bytes(vector->type);
}

/* An empty factor is neither moved nor read. */
static void make_empty(fy_operand *factor, int axis_from_end) {
    ferry_array array = factor->array;

    array.shape[array.ndim - axis_from_end] = 0;
    for (int axis = 0; axis < array.ndim; axis++)
        array.strides[axis] = 0;
    *factor = fy_operand_view(factor, array);
}

static ferry_status multiply(fy_op *op, const form *names, const arguments *given, fy_gemm *call) {
    fy_use_of *uses = call->uses;

    ferry_status status = hold(op, names, given, call);
    if (status || !uses[FY_C].operand.extent.count) return status;

    if (names->axes == 1) {
        make_column(&uses[FY_C].operand.array);
        make_column(&uses[FY_B].operand.array);
    }
    if (fy_scalar_is(call->alpha, 0) || !uses[FY_A].operand.extent.count) {
        if (fy_scalar_is(call->beta, 1)) return FERRY_OK;
        make_empty(&uses[FY_A].operand, 1);
        make_empty(&uses[FY_B].operand, 2);
    }
    uses[FY_C].use = fy_scalar_is(call->beta, 0) ? FY_WRITES : FY_READS | FY_WRITES;
    uses[FY_A].use = uses[FY_B].use = FY_READS;
    fy_gemm_simplify(call);
    return fy_gemm_run(op, call);
}

static ferry_status read_switches(const ferry_gemm_options *options, ferry_type type,
                                  fy_gemm *call) {
    bool is_complex = fy_type_family(type) == FY_COMPLEX;

    call->conjugate_a = is_complex && options->conjugate_a;
    call->conjugate_b = is_complex && options->conjugate_b;
    call->tf32 = type == FERRY_F32 && options->tf32;

    ferry_status status = fy_option_switch("conjugate_a", options->conjugate_a);
    if (!status) status = fy_option_switch("conjugate_b", options->conjugate_b);
    return status ? status : fy_option_switch("tf32", options->tf32);
}

ferry_status ferry_gemm_with(ferry_queue *queue, ferry_array c, ferry_arg alpha, ferry_array a,
                             ferry_array b, ferry_arg beta, const ferry_gemm_options *options) {
    FY_TRACE_AS("ferry_gemm");
    ferry_gemm_options known;
    fy_gemm call;
    fy_op op;

    ferry_status status = fy_op_begin(&op, queue);
    if (!status) status = fy_options_read(options, &known, sizeof known);
    if (!status) status = read_switches(&known, a.type, &call);
    if (!status) status = multiply(&op, &of_matrices, &(arguments){c, a, b, alpha, beta}, &call);
    return fy_op_end(&op, status, "ferry_gemm");
}

ferry_status ferry_gemv_with(ferry_queue *queue, ferry_array y, ferry_arg alpha, ferry_array a,
                             ferry_array x, ferry_arg beta, const ferry_gemv_options *options) {
    FY_TRACE_AS("ferry_gemv");
    ferry_gemv_options known;
    fy_gemm call;
    fy_op op;

    ferry_status status = fy_op_begin(&op, queue);
    if (!status) status = fy_options_read(options, &known, sizeof known);
    if (!status)
        status =
            read_switches(&(ferry_gemm_options){.conjugate_a = known.conjugate_a}, a.type, &call);
    if (!status) status = multiply(&op, &of_vectors, &(arguments){y, a, x, alpha, beta}, &call);
    return fy_op_end(&op, status, "ferry_gemv");
}
