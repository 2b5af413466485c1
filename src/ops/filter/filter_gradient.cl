/* Sobel's arithmetic for one element. For integer pixels the gradients are exact. */

INLINE float smooth(float before, float middle, float after) {
    return fma(2, middle, before + after);
}

/* Squares are kept from overflowing and from vanishing. A device's square root may be a few ulp
 * off, so for an integer result the nearest half is squared, to see which side the root lies on. */
INLINE float magnitude_of(float dx, float dy, bool is_real) {
    float larger = fmax(fabs(dx), fabs(dy));
    bool huge = IN_IS_REAL && is_real && larger > 0x1p50f;
    bool tiny = IN_IS_REAL && is_real && larger < 0x1p-50f;
    float scale = huge ? 0x1p-80f : tiny ? 0x1p100f : 1;
    float square = fma(dx * scale, dx * scale, (dy * scale) * (dy * scale));
    float root = IN_IS_REAL && isinf(larger) ? INFINITY : sqrt(square);

    if (is_real) return root * (huge ? 0x1p80f : tiny ? 0x1p-100f : 1);
    float half_way = (root - 0.5f + ROUNDER) - ROUNDER + 0.5f;
    float excess = fma(half_way, half_way, -square);
    return excess < 0 ? half_way + 0.5f : excess > 0 ? half_way - 0.5f : half_way;
}
