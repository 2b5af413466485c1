/* Checks the arguments of ferry_trsm(). A system with the triangle on the right goes on transposed,
 * which puts it on the left. */
#include "base/settings.h"
#include "ops/core/check.h"
#include "ops/gemm/call.h"
#include "ops/matrix/scalar.h"
#include "ops/trsm/call.h"

#include <ferry/algebra.h>

static ferry_status read_options(const ferry_trsm_options *given, ferry_trsm_options *options) {
    ferry_status status = fy_options_read(given, options, sizeof *options);
    if (!status) status = fy_option_switch("upper", options->upper);
    if (!status) status = fy_option_switch("right", options->right);
    if (!status) status = fy_option_switch("unit_diagonal", options->unit_diagonal);
    if (!status) status = fy_option_switch("conjugate_a", options->conjugate_a);
    return status ? status : fy_check_reserved(options->reserved);
}

static ferry_status check_type(const char *name, const fy_operand *operand, ferry_type type) {
    if (operand->array.type == type) return FERRY_OK;
    return fy_check_that(false, name, operand,
                         fy_phrase_of("%s, as `a` is", ferry_type_name(type)).text);
}

static ferry_status check_types(const fy_op *op, const fy_use_of *uses) {
    const fy_operand *a = &uses[FY_TRIANGLE].operand;
    ferry_type type = a->array.type;
    bool is_known = type == FERRY_F32 || type == FERRY_F64 || fy_type_family(type) == FY_COMPLEX;

    ferry_status status = fy_check_that(is_known, "a", a, "f32, f64, c64 or c128");
    if (!status) status = check_type("b", &uses[FY_SIDES].operand, type);
    if (!status) status = check_type("x", &uses[FY_SOLUTION].operand, type);
    return status ? status : fy_check_device_type(op, "a", type);
}

static ferry_status check_shapes(const fy_use_of *uses, bool right) {
    const ferry_array *x = &uses[FY_SOLUTION].operand.array;
    const ferry_array *a = &uses[FY_TRIANGLE].operand.array;
    const ferry_array *b = &uses[FY_SIDES].operand.array;

    ferry_status status = fy_check_matrix("a", &uses[FY_TRIANGLE].operand);
    if (!status) status = fy_check_matrix("b", &uses[FY_SIDES].operand);
    if (!status) status = fy_check_matrix("x", &uses[FY_SOLUTION].operand);
    if (status) return status;

    int64_t size = a->shape[a->ndim - 1];
    const int64_t *sides = b->shape + b->ndim - 2;
    if (a->shape[a->ndim - 2] != size)
        return fy_check_that(false, "a", &uses[FY_TRIANGLE].operand, "square");
    if (sides[right] != size)
        return fy_invalid(
            "`a` is %s and `b` is %s, which must have as many %s as `a` has, to solve "
            "%s = b",
            fy_array_phrase(a).text, fy_array_phrase(b).text, right ? "columns" : "rows",
            right ? "x @ a" : "a @ x");
    if (x->shape[x->ndim - 2] != sides[0] || x->shape[x->ndim - 1] != sides[1])
        return fy_invalid("`x` is %s, and its shape must end in [%s], as `b` is %s",
                          fy_array_phrase(x).text, fy_joined(sides, 2, ", ").text,
                          fy_array_phrase(b).text);
    return FERRY_OK;
}

static ferry_status check(const fy_op *op, ferry_arg alpha, bool right, fy_trsm *call) {
    fy_operand *x = &call->uses[FY_SOLUTION].operand;
    fy_operand *a = &call->uses[FY_TRIANGLE].operand;
    fy_operand *b = &call->uses[FY_SIDES].operand;

    ferry_status status = check_types(op, call->uses);
    if (!status) status = check_shapes(call->uses, right);
    if (!status) status = fy_scalar_read("alpha", alpha, a->array.type, &call->alpha);
    if (!status) status = fy_batch_broadcast("a", a, 2, "x", x, 2);
    if (!status) status = fy_batch_broadcast("b", b, 2, "x", x, 2);
    if (!status) status = fy_check_apart("x", x, "a", a, false);
    return status ? status : fy_check_apart("x", x, "b", b, true);
}

/* Zeros are a product with no terms. */
static ferry_status clear(fy_op *op, const fy_operand *x) {
    const int64_t *shape = x->array.shape + x->array.ndim - 2;
    fy_gemm product = {.uses = {[FY_C] = {*x, FY_WRITES},
                                [FY_A] = {fy_matrices_part(x, 0, shape[0], 0, 0), FY_READS},
                                [FY_B] = {fy_matrices_part(x, 0, 0, 0, shape[1]), FY_READS}}};

    return fy_gemm_run(op, &product);
}

/* A triangle that is the same along a batch axis gets that as more right sides, if it can. */
static void simplify(fy_use_of *uses) {
    fy_operand *x = &uses[FY_SOLUTION].operand;

    for (int axis = fy_batch_merge(uses, FY_SYSTEM_ARRAYS) - 1; axis >= 0; axis--)
        fy_batch_fold(x, &uses[FY_SIDES].operand, &uses[FY_TRIANGLE].operand, axis,
                      x->array.ndim - 1);
}

static ferry_status solve(fy_op *op, const ferry_trsm_options *options, fy_trsm *call) {
    const fy_operand *x = &call->uses[FY_SOLUTION].operand;
    if (!x->extent.count) return FERRY_OK;

    call->upper = options->upper != options->right;
    call->unit_diagonal = options->unit_diagonal;
    call->conjugate = options->conjugate_a && fy_type_family(x->array.type) == FY_COMPLEX;
    for (int i = 0; i < FY_SYSTEM_ARRAYS && options->right; i++)
        call->uses[i].operand = fy_matrices_transposed(&call->uses[i].operand);
    simplify(call->uses);
    return fy_scalar_is(call->alpha, 0) ? clear(op, x) : fy_trsm_run(op, call);
}

ferry_status ferry_trsm_with(ferry_queue *queue, ferry_array x, ferry_arg alpha, ferry_array a,
                             ferry_array b, const ferry_trsm_options *options) {
    FY_TRACE_AS("ferry_trsm");
    ferry_trsm_options known;
    fy_trsm call = {.uses = {[FY_SOLUTION].use = FY_WRITES,
                             [FY_SIDES].use = FY_READS,
                             [FY_TRIANGLE].use = FY_READS}};
    fy_op op;

    ferry_status status = fy_op_begin(&op, queue);
    if (!status) status = read_options(options, &known);
    if (!status) status = fy_op_output(&op, "x", x, &call.uses[FY_SOLUTION].operand);
    if (!status) status = fy_op_input(&op, "a", a, &call.uses[FY_TRIANGLE].operand);
    if (!status) status = fy_op_input(&op, "b", b, &call.uses[FY_SIDES].operand);
    if (!status) status = check(&op, alpha, known.right, &call);
    if (!status) status = solve(&op, &known, &call);
    return fy_op_end(&op, status, "ferry_trsm");
}
