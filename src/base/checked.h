/* Arithmetic on sizes. The checked functions return false on overflow. */
#ifndef FY_BASE_CHECKED_H
#define FY_BASE_CHECKED_H

#include <stdbool.h>
#include <stdint.h>

#define FY_KIB INT64_C(1024)
#define FY_MIB (1024 * FY_KIB)
#define FY_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

static inline bool fy_add(int64_t a, int64_t b, int64_t *sum) {
    return !__builtin_add_overflow(a, b, sum);
}

static inline bool fy_multiply(int64_t a, int64_t b, int64_t *product) {
    return !__builtin_mul_overflow(a, b, product);
}

/* For a >= 0 and b > 0. */
static inline int64_t fy_divide_up(int64_t a, int64_t b) {
    return a / b + (a % b != 0);
}

static inline bool fy_round_up(int64_t a, int64_t multiple, int64_t *rounded) {
    return fy_multiply(fy_divide_up(a, multiple), multiple, rounded);
}

static inline int64_t fy_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t fy_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t fy_abs(int64_t a) {
    return a < 0 ? -a : a;
}

#endif
