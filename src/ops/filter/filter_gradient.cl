/* Sobel's arithmetic for one element. For integer pixels the gradients are exact. */

INLINE float smooth(float before, float middle, float after) {
    return fma(2, middle, before + after);
}

/* Between these sizes, a gradient's square neither overflows nor vanishes. */
#define LEAST_PLAIN 0x1p-50f
#define MOST_PLAIN 0x1p50f

INLINE float larger_of(float dx, float dy) {
    return fmax(fabs(dx), fabs(dy));
}

INLINE float square_of(float dx, float dy) {
    return fma(dx, dx, dy * dy);
}

/* A device's square root may be a few ulp off, so the nearest half is squared, to see which side
 * the root lies on. A root that is a half is returned as it is, to be rounded to even. */
INLINE float whole_root(float square) {
    float half_way = (sqrt(square) - 0.5f + ROUNDER) - ROUNDER + 0.5f;
    float excess = fma(half_way, half_way, -square);
    return excess < 0 ? half_way + 0.5f : excess > 0 ? half_way - 0.5f : half_way;
}

/* For gradients of a plain size, or zero. The root of a whole number is never near enough to a half
 * to need that care, if it is below 256. */
INLINE float plain_magnitude(float dx, float dy, bool is_real, int size) {
    float square = square_of(dx, dy);
    return is_real || (!IN_IS_REAL && size == 1) ? sqrt(square) : whole_root(square);
}

/* For any, as hypot(). */
INLINE float magnitude_of(float dx, float dy, bool is_real, int size) {
    float larger = larger_of(dx, dy);
    bool huge = IN_IS_REAL && is_real && larger > MOST_PLAIN;
    bool tiny = IN_IS_REAL && is_real && larger < LEAST_PLAIN;
    float scale = huge ? 0x1p-80f : tiny ? 0x1p100f : 1;
    float root = plain_magnitude(dx * scale, dy * scale, is_real, size);

    if (IN_IS_REAL && isinf(larger)) return larger;
    return root * (huge ? 0x1p80f : tiny ? 0x1p-100f : 1);
}
