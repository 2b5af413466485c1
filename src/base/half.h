/* f16 on the host, which C has no portable type for. */
#ifndef FY_BASE_HALF_H
#define FY_BASE_HALF_H

#include <math.h>
#include <stdint.h>

static inline double fy_half_value(uint16_t bits) {
    int exponent = bits >> 10 & 31;
    int64_t fraction = bits & 1023;
    double size = (double)(exponent ? (1024 + fraction) << (exponent - 1) : fraction) * 0x1p-24;

    if (exponent == 31) size = fraction ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

#endif
