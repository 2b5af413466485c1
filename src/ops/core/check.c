#include "ops/core/check.h"

#include "memory/overlap.h"

#include <string.h>

ferry_status fy_check_that(bool fits, const char *name, const fy_operand *operand,
                           const char *wanted) {
    if (fits) return FERRY_OK;
    return fy_invalid("`%s` is %s, and must be %s", name, fy_array_phrase(&operand->array).text,
                      wanted);
}

ferry_status fy_check_same_type(const char *name, const fy_operand *operand, const char *model_name,
                                ferry_type type) {
    if (operand->array.type == type) return FERRY_OK;
    return fy_invalid("`%s` is %s, and must be %s, as `%s` is", name,
                      fy_array_phrase(&operand->array).text, fy_type_phrase(type).text, model_name);
}

ferry_status fy_check_device_type(const fy_op *op, const char *name, ferry_type type) {
    if (fy_type_component(type) != FERRY_F64 || op->device->about.has_f64) return FERRY_OK;
    return fy_fail(FERRY_ERROR_UNSUPPORTED,
                   "`%s` is %s, and %s cannot compute with f64; use f32, or another device", name,
                   ferry_type_name(type), op->device->about.name);
}

ferry_status fy_check_numbers(const fy_op *op, const char *name, const fy_operand *operand) {
    ferry_type type = operand->array.type;

    ferry_status status = fy_check_that(fy_is_integer(type) || fy_is_real(type), name, operand,
                                        "of integers or reals");
    return status ? status : fy_check_device_type(op, name, type);
}

ferry_status fy_check_counter(const char *name, const fy_operand *operand) {
    ferry_type type = operand->array.type;
    return fy_check_that(type == FERRY_I64 || type == FERRY_U64, name, operand, "i64 or u64");
}

bool fy_has_shape(const fy_operand *operand, ferry_shape shape) {
    const ferry_array *array = &operand->array;
    return array->ndim == shape.ndim &&
           !memcmp(array->shape, shape.lengths, array->ndim * sizeof *array->shape);
}

ferry_status fy_check_shape(const char *name, const fy_operand *operand, ferry_shape wanted) {
    if (fy_has_shape(operand, wanted)) return FERRY_OK;
    return fy_invalid("`%s` is %s, and must have the shape [%s]", name,
                      fy_array_phrase(&operand->array).text,
                      fy_joined(wanted.lengths, (int)wanted.ndim, ", ").text);
}

ferry_status fy_check_apart(const char *out_name, const fy_operand *out, const char *other_name,
                            const fy_operand *other, bool in_place) {
    if (!fy_operands_overlap(out, other)) return FERRY_OK;
    if (in_place && fy_same_view(&out->array, &other->array)) return FERRY_OK;
    return fy_invalid("`%s` overlaps `%s`%s; write to another array", out_name, other_name,
                      in_place ? " without being the very same view" : "");
}

ferry_status fy_check_reserved(uint32_t value) {
    return value ? fy_invalid("the option `reserved` must be zero") : FERRY_OK;
}

ferry_status fy_read_axes(uint32_t option, int ndim, unsigned *axes) {
    *axes = 0;
    if (option >> 2 * FERRY_MAX_DIMS)
        return fy_invalid("the option `axes` takes FERRY_AXIS(n), with n from -8 to 7");

    for (int given = -FERRY_MAX_DIMS; given < FERRY_MAX_DIMS; given++) {
        int axis = given < 0 ? given + ndim : given;
        if (!(option & FERRY_AXIS(given))) continue;
        if (axis < 0 || axis >= ndim)
            return fy_invalid("the option `axes` names axis %d, and the input has %d %s; write an "
                              "axis as FERRY_AXIS(n)",
                              given, ndim, ndim == 1 ? "axis" : "axes");
        if (*axes >> axis & 1) return fy_invalid("the option `axes` names axis %d twice", axis);
        *axes |= 1U << axis;
    }
    return FERRY_OK;
}

/* How many bits of a whole number the type holds. */
static int64_t digits_of(ferry_type type) {
    int64_t size = fy_type_bytes(type);

    if (fy_is_real(type)) return size == 2 ? 11 : size == 4 ? 24 : 53;
    return 8 * size - (fy_type_family(type) == FY_SIGNED);
}

bool fy_type_holds(ferry_type wide, ferry_type narrow) {
    fy_family family = fy_type_family(narrow);

    if (family == FY_OPAQUE || fy_type_family(wide) == FY_OPAQUE) return false;
    if (family == fy_type_family(wide)) return fy_type_bytes(wide) >= fy_type_bytes(narrow);
    if (!fy_is_integer(narrow) || fy_type_family(wide) == FY_UNSIGNED) return false;
    return fy_type_family(wide) != FY_COMPLEX && digits_of(wide) >= digits_of(narrow);
}
