/* Arithmetic on numbers that the host knows. It is exact for integers, and in f64 for reals. */
#ifndef FY_OPS_EXPRESSION_KNOWN_H
#define FY_OPS_EXPRESSION_KNOWN_H

#include "ops/expression/tree.h"

static inline fy_known fy_known_natural(uint64_t value) {
    return (fy_known){.magnitude = value};
}

static inline fy_known fy_known_real(double value) {
    return (fy_known){.is_real = true, .real = value};
}

fy_known fy_known_of(const ferry_arg *number);
ferry_arg fy_known_argument(fy_known known);

/* An integer's low 64 bits. */
static inline uint64_t fy_known_bits(fy_known known) {
    return known.negative ? 0 - known.magnitude : known.magnitude;
}

/* The ends of an integer type's range. */
fy_known fy_known_lowest(ferry_type type);
fy_known fy_known_highest(ferry_type type);

bool fy_known_fits(fy_known whole, ferry_type type);

/* A real as an integer of a type: truncated and saturated, and 0 for NaN. */
fy_known fy_known_truncate(double real, ferry_type type);

/* Applies one of C's operators, other than the logical ones, to numbers of the kinds that it takes.
 * False if the result is an integer that no type holds. */
bool fy_known_apply(const char *symbol, const fy_known *operands, int count, fy_known *result);

#endif
