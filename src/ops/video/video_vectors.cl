/* Arithmetic on the pixels of 32 bytes at once, for CPUs. A `uint8` holds them, or eight sums. */

#if !FRAGILE_VECTORS

#define PER_VECTOR (32 / SIZE)

#if FAST_PATHS && defined(__AVX2__) && defined(__has_builtin)
#if __has_builtin(__builtin_ia32_psadbw256)
#define HAS_AVX2 1
#endif
#endif

#if SIZE == 2
typedef ushort16 lanes;
#elif HAS_AVX2
typedef uchar lanes __attribute__((ext_vector_type(32)));
typedef char plain_bytes __attribute__((vector_size(32)));
#else
typedef uchar16 lanes;
#endif

typedef struct __attribute__((packed)) {
    uint8 pixels;
} unaligned;

#define LOAD_VECTOR(space, pointer) (((space const unaligned *)(pointer))->pixels)

typedef union {
    uint8 whole;
    lanes parts[32 / sizeof(lanes)];
} split;

INLINE uint8 in_every_pixel(uint value) {
    return (uint8)(value * (SIZE == 1 ? 0x01010101u : 0x00010001u));
}

/* The lesser of each two pixels, or else the greater. */
INLINE uint8 extremes(uint8 a, uint8 b, bool lesser) {
    split x = {a}, y = {b};

    UNROLLED for (int i = 0; i < 32 / sizeof(lanes); i++) {
        lanes first = x.parts[i], second = y.parts[i];
        x.parts[i] = lesser ? (first < second ? first : second) : (first > second ? first : second);
    }
    return x.whole;
}

INLINE uint8 gaps(uint8 a, uint8 b) {
    return extremes(a, b, false) - extremes(a, b, true);
}

INLINE uint8 sum_gaps(uint8 a, uint8 b) {
#if SIZE == 1 && HAS_AVX2
    return as_uint8(__builtin_ia32_psadbw256(__builtin_astype(a, plain_bytes),
                                             __builtin_astype(b, plain_bytes)));
#else
    uint8 each = gaps(a, b);
    if (SIZE == 1) each = (each & 0x00FF00FF) + (each >> 8 & 0x00FF00FF);
    return (each & 0xFFFF) + (each >> 16);
#endif
}

INLINE uint8 sum_pixels(uint8 pixels) {
    return sum_gaps(pixels, 0);
}

/* 1 in each pixel that is above the level, and 0 in the others. */
INLINE uint8 are_above(uint8 pixels, uint level) {
    return extremes(pixels, in_every_pixel(min(level + 1, LARGEST)), true) -
           extremes(pixels, in_every_pixel(level), true);
}

INLINE ulong total_of(uint8 sums) {
    ulong4 four = convert_ulong4(sums.lo) + convert_ulong4(sums.hi);
    return four.x + four.y + four.z + four.w;
}

#endif
