/* The checks of ops' arguments. Each failure names the argument and the cause. */
#ifndef FY_OPS_CHECK_H
#define FY_OPS_CHECK_H

#include "ops/core/op.h"

static inline bool fy_is_integer(ferry_type type) {
    return fy_type_family(type) == FY_SIGNED || fy_type_family(type) == FY_UNSIGNED;
}

static inline bool fy_is_real(ferry_type type) {
    return fy_type_family(type) == FY_FLOAT;
}

/* The type that kernels compute such elements in. */
static inline ferry_type fy_computed_as(ferry_type type) {
    return type == FERRY_F16 ? FERRY_F32 : type;
}

/* Whether one numeric type has every value of another. */
bool fy_type_holds(ferry_type wide, ferry_type narrow);

bool fy_has_shape(const fy_operand *operand, ferry_shape shape);

/* "`in` is c64[3], and must be WANTED", unless `fits`. */
ferry_status fy_check_that(bool fits, const char *name, const fy_operand *operand,
                           const char *wanted);

/* "`out` is f32[3], and must be i32, as `in` is", unless it is of that type. */
ferry_status fy_check_same_type(const char *name, const fy_operand *operand, const char *model_name,
                                ferry_type type);

/* Refuses f64 and c128 on a device that cannot compute with them. */
ferry_status fy_check_device_type(const fy_op *op, const char *name, ferry_type type);

/* Integers or reals, which the device can compute with. */
ferry_status fy_check_numbers(const fy_op *op, const char *name, const fy_operand *operand);

/* i64 or u64. */
ferry_status fy_check_counter(const char *name, const fy_operand *operand);

ferry_status fy_check_shape(const char *name, const fy_operand *operand, ferry_shape wanted);

/* Refuses an output that shares bytes with another argument. With `in_place`, the very same view is
 * let through. */
ferry_status fy_check_apart(const char *out_name, const fy_operand *out, const char *other_name,
                            const fy_operand *other, bool in_place);

/* Refuses an option named `reserved` that is not zero. */
ferry_status fy_check_reserved(uint32_t value);

/* Turns the option `axes` into a set in which bit n stands for axis n. */
ferry_status fy_read_axes(uint32_t option, int ndim, unsigned *axes);

#endif
