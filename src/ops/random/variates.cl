/* Turns a generator's words into uniform and normal numbers, as docs/ops.md defines them.
 *
 * Everything works on LANES independent values at once, as vectors. Without LANES they are plain
 * numbers, and `words_t` is uint. */

#ifndef LANES
#define LANES 1
#endif

#if LANES > 1
#define WIDE(type) PASTE(type, LANES)
#else
#define WIDE(type) type
#endif
#define TO(type, value) PASTE(convert_, WIDE(type))(value)
#define AS(type, value) PASTE(as_, WIDE(type))(value)

typedef WIDE(uint) words_t;
typedef WIDE(float) floats_t;

typedef struct {
    words_t x, y, z, w;
} block_t;

INLINE floats_t uniform_f32(words_t word) {
    return TO(float, AS(int, word >> 8)) * 0x1p-24f;
}

#if PTX && LANES == 1

/* Off by at most 2^-22 for x from 1/2 to 2, and by 2 ulp elsewhere. */
INLINE float binary_log(float x) {
    float result;
    __asm__("lg2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
    return result;
}

INLINE float square_root(float x) {
    float result;
    __asm__("sqrt.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
    return result;
}

/* Off by about 2^-21 at most, for angles from -pi to pi. */
INLINE float sine_and_cosine(float angle, float *cosine) {
    float sine, other;
    __asm__("sin.approx.ftz.f32 %0, %1;" : "=f"(sine) : "f"(angle));
    __asm__("cos.approx.ftz.f32 %0, %1;" : "=f"(other) : "f"(angle));
    *cosine = other;
    return sine;
}

#else

INLINE floats_t binary_log(floats_t x) {
    return log2(x);
}

INLINE floats_t square_root(floats_t x) {
    return sqrt(x);
}

INLINE floats_t sine_and_cosine(floats_t angle, floats_t *cosine) {
    *cosine = cos(angle);
    return sin(angle);
}

#endif

/* sqrt(-2 ln u) for u = (word + 1/2) / 2^32. Near 1, both the rounding of u and the logarithm's
 * error would swamp the result, so there it comes from the series in 1 - u. */
INLINE floats_t radius_f32(words_t word) {
    floats_t u = TO(float, word) * 0x1p-32f + 0x1p-33f;
    floats_t rest = TO(float, ~word) * 0x1p-32f + 0x1p-33f;
    floats_t series = rest * (2 + rest * (1 + rest * (2.0f / 3 + rest * (0.5f + rest * 0.4f))));
    floats_t direct = binary_log(u) * (-2 * M_LN2_F);
    return square_root(rest < 0x1p-4f ? series : direct);
}

/* Box and Muller's pair: returns the first, and puts the second in `*second`. */
INLINE floats_t normal_f32(words_t for_radius, words_t for_angle, floats_t *second) {
    floats_t radius = radius_f32(for_radius);
    floats_t cosine;
    floats_t sine = sine_and_cosine(TO(float, AS(int, for_angle)) * (M_PI_F * 0x1p-31f), &cosine);
    *second = radius * sine;
    return radius * cosine;
}

#if HAS_F64

typedef WIDE(double) doubles_t;

/* Every step is exact. */
INLINE doubles_t uniform_f64(words_t first, words_t second) {
    return TO(double, AS(int, first >> 5)) * 0x1p-27 + TO(double, AS(int, second >> 6)) * 0x1p-53;
}

INLINE doubles_t normal_f64(block_t block, doubles_t *second) {
    doubles_t radius = sqrt(-2 * log(1 - uniform_f64(block.x, block.y)));
    doubles_t half_turns = 2 * uniform_f64(block.z, block.w);
    *second = radius * sinpi(half_turns);
    return radius * cospi(half_turns);
}

#endif
