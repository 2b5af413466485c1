/* The random numbers of noise. It follows variates.cl and philox.cl.
 *
 * They are ferry_random's, but a pixel's rounding may hang on their last bit. So they take only
 * what every device rounds alike: conversions, products and fma(). Each polynomial is a minimax
 * fit, and good to about 10^-6. */

#pragma OPENCL FP_CONTRACT OFF

/* Blocks of row y are from the stream 2^63 + y, far from those that programs number themselves. */
#define HIGH_STREAM 0x80000000u

#define SIGN 0x80000000u
#define MULTIPLY_ADD(a, b, c) fma((floats_t)(a), (floats_t)(b), (floats_t)(c))

/* -2 ln u, for u from 2^-33 to 1. It splits u into a power of two and a factor near 1. */
INLINE floats_t squared_radius(floats_t u) {
    WIDE(int) exponent = AS(int, (AS(uint, u) - as_uint(M_SQRT1_2_F)) & 0xff800000u);
    floats_t x = AS(float, AS(int, u) - exponent) - 1.0f;

    floats_t series = MULTIPLY_ADD(x, -0.23792505f, 0.3733626f);
    series = MULTIPLY_ADD(x, series, -0.40992767f);
    series = MULTIPLY_ADD(x, series, 0.4981944f);
    series = MULTIPLY_ADD(x, series, -0.6662901f);
    series = MULTIPLY_ADD(x, series, 1.0000223f);
    series = MULTIPLY_ADD(x, series, -2.000002f);
    return MULTIPLY_ADD(TO(float, exponent), -M_LN2_F * 0x1p-22f, x * series);
}

/* Two of Newton's steps from a guess at 1 / sqrt(x). The first has weights fitted to that guess. */
INLINE floats_t plain_root(floats_t x) {
    floats_t guess = AS(float, 0x5f200000u - (AS(uint, x) >> 1));
    floats_t half_inverse = guess * MULTIPLY_ADD(x * guess * guess, -0.35197585f, 0.84095715f);
    floats_t half_root = x * half_inverse;
    return half_root * MULTIPLY_ADD(half_root * half_inverse, -4.0f, 3.0f);
}

/* Box and Muller's pair. An angle on the circle's left half is turned by pi, and the radius
 * negated.
 */
INLINE floats_t noise_pair(words_t for_radius, words_t for_angle, floats_t *second) {
    floats_t u = MULTIPLY_ADD(TO(float, for_radius), 0x1p-32f, 0x1p-33f);
    words_t turned = for_angle << 1;
    floats_t radius =
        AS(float, AS(uint, plain_root(squared_radius(u))) ^ ((turned ^ for_angle) & SIGN));
    floats_t quarters = TO(float, AS(int, turned)) * 0x1p-31f;
    floats_t square = quarters * quarters;

    floats_t sine = MULTIPLY_ADD(square, -0.0043330756f, 0.07943431f);
    sine = MULTIPLY_ADD(square, sine, -0.64589286f);
    sine = MULTIPLY_ADD(square, sine, 1.570791f);

    floats_t cosine = MULTIPLY_ADD(square, 0.00085818797f, -0.020810623f);
    cosine = MULTIPLY_ADD(square, cosine, 0.25365075f);
    cosine = MULTIPLY_ADD(square, cosine, -1.2336982f);
    cosine = MULTIPLY_ADD(square, cosine, 0.99999994f);

    *second = radius * (quarters * sine);
    return radius * cosine;
}

/* The middle of one of 2^24 equal steps from -1 to 1, exactly. */
INLINE floats_t noise_step(words_t word) {
    return MULTIPLY_ADD(TO(float, AS(int, word >> 8)), 0x1p-23f, 0x1p-24f - 1.0f);
}

/* Four numbers for each of LANES blocks of a row. */
INLINE void draw_noise(float *numbers, uint first_block, uint row, ulong seed) {
    union {
        words_t all;
        uint each[LANES];
    } blocks;
    union {
        floats_t all[4];
        float each[4][LANES];
    } drawn;

    UNROLLED for (int lane = 0; lane < LANES; lane++) blocks.each[lane] = first_block + lane;
    block_t counter = {blocks.all, (words_t)(0), (words_t)(row), (words_t)(HIGH_STREAM)};
    block_t words = philox(counter, seed);
#if NORMAL
    drawn.all[0] = noise_pair(words.x, words.y, &drawn.all[1]);
    drawn.all[2] = noise_pair(words.z, words.w, &drawn.all[3]);
#else
    drawn.all[0] = noise_step(words.x);
    drawn.all[1] = noise_step(words.y);
    drawn.all[2] = noise_step(words.z);
    drawn.all[3] = noise_step(words.w);
#endif
    UNROLLED for (int i = 0; i < 4 * LANES; i++) numbers[i] = drawn.each[i % 4][i / 4];
}

/* filter_band.cl, which comes next, has its own. */
#undef TO
