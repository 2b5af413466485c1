/* What the filters' kernels for CPUs share.
 *
 * A work-item walks down a patch of the image. It brings each row into a line of local memory as
 * line_t, with its halo and the edges filled in, so that the sums are plain loops over vectors.
 *
 * The host defines LANES, the elements in a vector, and ROOM, those in local memory. */

#define ROLLED _Pragma("nounroll")

#if LANES == 1
#define VECTOR(type) type
#else
#define VECTOR(type) PASTE(type, LANES)
#endif
#define CONVERT(type, value) PASTE(convert_, VECTOR(type))(value)
#define BITS_AS(type, value) PASTE(as_, VECTOR(type))(value)

/* A vector that starts at any element. PoCL's vload and vstore would move it in pieces. */
#define VECTOR_AT(space, type, at) (((space PASTE(loose_, type) *)(at))->all)
#define LINE_AT(at) VECTOR_AT(local, line_t, at)
#define DECLARE_LOOSE(type)                                                                        \
    typedef struct __attribute__((packed, may_alias)) {                                            \
        VECTOR(type) all;                                                                          \
    } loose_##type

DECLARE_LOOSE(uchar);
DECLARE_LOOSE(ushort);
DECLARE_LOOSE(short);
DECLARE_LOOSE(uint);
DECLARE_LOOSE(float);

typedef VECTOR(float) floats;
typedef VECTOR(int) ints;
typedef floats tallied; /* for filter_tally.cl */

/* As in runs.c. Lines are `pitch` elements apart, and have room for a whole number of blocks. */
typedef struct {
    int width;
    int height;
    int across;
    int pitch;
} patch_sizes;

#define RUNS mask_sizes mask, patch_sizes patches

typedef struct {
    int row;
    int rows;
    int start;  /* in the output's rows */
    int length; /* likewise */
    int x;      /* of the halo's first pixel */
    int pixels; /* with the halo */
} patch;

INLINE patch find_patch(band_sizes sizes, RUNS) {
    int down = (int)(GROUP_ID / patches.across);
    int x = (int)(GROUP_ID - (long)down * patches.across) * patches.width;
    int width = min(patches.width, sizes.width - x);
    int row = down * patches.height;

    return (patch){row,           min(patches.height, sizes.rows - row),
                   x * CHANNELS,  width * CHANNELS,
                   x - mask.left, width + mask.columns - 1};
}

/* Sums run past the end of a line's pixels, into what this has set. */
INLINE void clear_lines(local line_t *lines, int count) {
    ROLLED for (int i = 0; i < count; i += LANES) LINE_AT(lines + i) = 0;
}

/* Adds a row to a line, or takes it away. With a `sign` of 0 the row replaces the line. */
#define MERGE(old, value) (sign > 0 ? (old) + (value) : sign < 0 ? (old) - (value) : (value))

INLINE void take_row(local line_t *line, const source *image, const patch *own, int y, int sign) {
    int folded = fold(y, image->height, image->edge);
    global const in_t *row = source_row(image, max(folded, 0));
    int first = min(max(-own->x, 0), own->pixels);
    int inside = folded < 0 ? 0 : min(own->pixels, image->width - own->x) - first;
    int whole = inside * CHANNELS / LANES * LANES;
    global const in_t *from = row + (own->x + first) * CHANNELS;
    local line_t *to = line + first * CHANNELS;

    for (int i = 0; i < whole; i += LANES)
        LINE_AT(to + i) =
            MERGE(LINE_AT(to + i), CONVERT(line_t, VECTOR_AT(global, in_t, from + i)));
    ROLLED for (int i = whole; i < inside * CHANNELS; i++) to[i] = MERGE(to[i], (line_t)from[i]);

    ROLLED for (int i = 0; i < own->pixels - inside; i++) {
        int pixel = i < first ? i : i + inside;
        int column = folded < 0 ? -1 : fold_column(image, own->x + pixel, 0);

        to = line + pixel * CHANNELS;
        UNROLLED for (int channel = 0; channel < CHANNELS; channel++) to[channel] =
            MERGE(to[channel], column < 0 ? (line_t)image->outside : (line_t)row[column + channel]);
    }
}

/* The patch's part of a row, for asking ahead. */
INLINE global const in_t *coming_row(const source *image, const patch *own, int y) {
    return source_row(image, clamp(y, 0, image->height - 1)) + own->start;
}

/* A prefetch never faults, so any address will do. */
INLINE void expect(global const in_t *at) {
#if FAST_PATHS && LANES > 1 && (defined(__x86_64__) || defined(__aarch64__))
    __builtin_prefetch((const void *)(size_t)at, 0, 2);
#endif
}

/* As round_within(). NaN gives `least`. */
INLINE ints round_all(floats values, float least, float most) {
    values = values > least ? values : (floats)least;
    values = values < most ? values : (floats)most;
    return BITS_AS(int, values + ROUNDER) - as_int(ROUNDER);
}

#define ALL_TO_uchar(values) CONVERT(uchar, round_all(values, 0, 255))
#define ALL_TO_ushort(values) CONVERT(ushort, round_all(values, 0, 65535))
#define ALL_TO_short(values)                                                                       \
    CONVERT(short, round_all((values) == (values) ? (values) : (floats)0, -32768, 32767))
#define ALL_TO_float(values) (values)
#define ALL_TO(type, values) PASTE(ALL_TO_, type)(values)

/* Writes a vector at element `at` of a row, or what of it lies within `length`. */
#define PUT(type, vector, row, at, length)                                                         \
    do {                                                                                           \
        VECTOR(type) all = (vector);                                                               \
        type each[LANES];                                                                          \
                                                                                                   \
        if ((at) + LANES <= (length)) {                                                            \
            VECTOR_AT(global, type, (row) + (at)) = all;                                           \
            break;                                                                                 \
        }                                                                                          \
        VECTOR_AT(private, type, each) = all;                                                      \
        ROLLED for (int lane = at; lane < (length); lane++)(row)[lane] = each[lane - (at)];        \
    } while (0)
