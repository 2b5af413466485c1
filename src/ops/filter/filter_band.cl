/* A band of an image, its edges, and the rounding of results.
 *
 * The host defines CHANNELS; in_t, IN_SIZE and IN_IS_REAL; and out_t. Positions along a row count
 * elements, unless they are called x, which counts pixels. */

/* Sums are written with fma() in a fixed order, so that all kernels and devices agree. */
#pragma OPENCL FP_CONTRACT OFF

enum { EDGE_REPEAT, EDGE_MIRROR, EDGE_REFLECT, EDGE_WRAP, EDGE_CONSTANT };

/* Of the input, in pixels. The output has `rows` rows, and starts at the input's row `first`. */
typedef struct {
    int width;
    int height;
    int first;
    int rows;
} band_sizes;

typedef struct {
    int edge;
    float outside;
} edge_rule;

/* As fy_mask. */
typedef struct {
    int rows;
    int columns;
    int top;
    int left;
} mask_sizes;

/* A kernel's first parameters. */
#define BAND ARRAY(out), long out_pitch, ARRAY(in), long in_pitch, band_sizes sizes, edge_rule rule

typedef struct {
    global const char *first;
    long pitch;
    int width;
    int height;
    int edge;
    float outside;
} source;

#define SOURCE                                                                                     \
    { FIRST(char, in), in_pitch, sizes.width, sizes.height, rule.edge, rule.outside }

#define ROW_OF(type, name, row) ((global type *)(FIRST(char, name) + (row)*name##_pitch))

INLINE global const in_t *source_row(const source *image, int y) {
    return (global const in_t *)(image->first + y * image->pitch);
}

/* For an element from 0 on. Oclgrind cannot run a division by 3 beside its remainder. */
INLINE int pixel_of(int element) {
    return (int)(CHANNELS == 3 ? mul_hi((uint)element, 0xaaaaaaabU) >> 1
                               : (uint)element / CHANNELS);
}

/* The position on an axis that stands for `at`, or -1 if the constant does. */
INLINE int fold(int at, int length, int edge) {
    if ((uint)at < (uint)length) return at;
    if (edge == EDGE_CONSTANT) return -1;
    if (edge == EDGE_REPEAT) return at < 0 ? 0 : length - 1;

    int period = edge == EDGE_WRAP ? length : 2 * length - (edge == EDGE_MIRROR ? 2 : 0);
    if (!period) return 0;
    int phase = at % period;
    if (phase < 0) phase += period;
    return phase < length ? phase : period - phase - (edge == EDGE_REFLECT);
}

/* The element of a row that stands for a channel of pixel x, or a negative number. */
INLINE int fold_column(const source *image, int x, int channel) {
    return fold(x, image->width, image->edge) * CHANNELS + channel;
}

/* `row` is from fold(), and `column` from fold_column(). */
INLINE float folded_value(const source *image, int row, int column) {
    return row < 0 || column < 0 ? image->outside : (float)source_row(image, row)[column];
}

/* The bits of 2^23. With a smaller whole number in the low ones, they are that much more. */
#define FLOAT_BASE 0x4b000000

INLINE float above_base(uint bits) {
    return as_float(bits) - as_float(FLOAT_BASE);
}

/* Part i of a word, whose parts have 1 or 2 bytes. A GPU's own conversion is four times as slow. */
INLINE float part_as_float(uint word, int i, int size) {
#if PTX
    uint bits;
    uint picks = size == 1 ? 0x7440 + i : 0x7410 + 0x22 * i;

    __asm__("prmt.b32 %0, %1, %2, %3;" : "=r"(bits) : "r"(word), "r"(FLOAT_BASE), "r"(picks));
    return above_base(bits);
#else
    return (float)(word >> 8 * size * i & (size == 1 ? 0xff : 0xffff));
#endif
}

/* Adding this to a small number rounds it to a whole one, which is left in the low bits. That is
 * several times as fast as a GPU's conversion. */
#define ROUNDER 12582912.0f

INLINE int round_within(float value, float least, float most) {
    return as_int(fmin(fmax(value, least), most) + ROUNDER) - as_int(ROUNDER);
}

INLINE uchar to_uchar(float value) {
    return (uchar)round_within(value, 0, 255);
}

INLINE ushort to_ushort(float value) {
    return (ushort)round_within(value, 0, 65535);
}

INLINE short to_short(float value) {
    return isnan(value) ? 0 : (short)round_within(value, -32768, 32767);
}

INLINE float to_float(float value) {
    return value;
}

#define TO(type, value) PASTE(to_, type)(value)
