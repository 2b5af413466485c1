/* Division in f64, rounded to nearest, on any device. A `real` is the bits of an f64 that is zero,
 * positive and far from the ends of the range, infinite, or NO_VALUE. */

typedef ulong real;

#define NO_VALUE 0x7FF8000000000000ul
#define UNBOUNDED 0x7FF0000000000000ul
#define LEADING_ONE (1ul << 52)

/* The number is below 2^53. */
INLINE real real_of(ulong whole) {
    int shift = (int)clz(whole) - 11;
    return whole ? ((ulong)(1074 - shift) << 52) + (whole << shift) : 0;
}

INLINE real positive_quotient(real a, real b) {
#if HAS_F64
    return as_ulong(as_double(a) / as_double(b));
#else
    ulong rest = a % LEADING_ONE + LEADING_ONE;
    ulong divisor = b % LEADING_ONE + LEADING_ONE;
    ulong exponent = (a >> 52) - (b >> 52) + 1022;
    ulong digits = 0;

    if (rest < divisor) {
        rest *= 2;
        exponent--;
    }
    for (int i = 0; i < 54; i++) {
        ulong digit = rest >= divisor;
        digits = 2 * digits + digit;
        rest = 2 * (rest - digit * divisor);
    }
    /* A quotient of two f64 never lies halfway between two others. */
    return (exponent << 52) + (digits + 1) / 2;
#endif
}

/* Neither is infinite. */
INLINE real quotient(real a, real b) {
    if (a == NO_VALUE || b == NO_VALUE || (!a && !b)) return NO_VALUE;
    if (!a || !b) return a ? UNBOUNDED : 0;
    return positive_quotient(a, b);
}

/* The bits of the nearest f32. */
INLINE uint narrowed(real number) {
    if (number >= UNBOUNDED) return number == NO_VALUE ? 0x7FC00000 : 0x7F800000;
    if (!number) return 0;
    return (number - ((ulong)(1023 - 127) << 52) + 0x0FFFFFFF + (number >> 29 & 1)) >> 29;
}
