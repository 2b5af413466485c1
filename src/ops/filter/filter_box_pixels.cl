/* The PIXELS neighbouring pixels that one work-item has in a row, and their sums.
 *
 * The host defines PAIRED, if a column's sum fits 16 bits, so that a word holds two channels';
 * NARROW, if a box's does too; ALIGNED, if UNIT words can be moved as one; and VECTORS, unless the
 * device has trouble with them. */

#define ELEMENTS (PIXELS * CHANNELS)
#define PER_WORD (4 / IN_SIZE)
#define RAW_WORDS (ELEMENTS / PER_WORD)
#define PIXEL_WORDS (CHANNELS / PER_WORD)
#define COLUMN_WORDS (PAIRED ? (CHANNELS + 1) / 2 : CHANNELS)
#define TOTALS (NARROW ? COLUMN_WORDS : CHANNELS)

#if UNIT == 1
typedef uint unit_t;
#else
typedef PASTE(uint, UNIT) unit_t;
#endif

typedef union {
    unit_t unit;
    uint words[UNIT];
} unit_words;

/* As they lie in memory. */
typedef struct {
    uint words[RAW_WORDS];
} raw;

/* One pixel's sums over a box, or a part of that. */
typedef struct __attribute__((aligned(TOTALS == 3 ? 4 : 4 * TOTALS))) {
    uint words[TOTALS];
} totals;

#define total_t totals
#define COMBINE

INLINE totals identity(void) {
    totals none = {{0}};
    return none;
}

INLINE totals combine(totals earlier, totals later) {
    UNROLLED for (int i = 0; i < TOTALS; i++) earlier.words[i] += later.words[i];
    return earlier;
}

INLINE uint element_of(const raw *pixels, int i) {
    return (in_t)(pixels->words[i / PER_WORD] >> 8 * IN_SIZE * (i % PER_WORD));
}

INLINE uint odd_bytes(uint word) {
#if PTX
    __asm__("prmt.b32 %0, %0, 0, 0x4341;" : "+r"(word));
    return word;
#else
    return word >> 8 & 0x00ff00ff;
#endif
}

/* Adds one half of `entering`, and takes away that of `leaving`. */
INLINE uint add_halves(uint sum, uint entering, uint leaving, int half_word) {
#if PTX
    int picks = 1 << 8 * half_word;
    __asm__("dp2a.lo.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(entering), "r"(picks));
    __asm__("dp2a.lo.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(leaving), "r"(0xff * picks));
    return sum;
#else
    return sum + (entering >> 16 * half_word & 0xffff) - (leaving >> 16 * half_word & 0xffff);
#endif
}

/* A pair is channel `word`, and in the upper half, the channel COLUMN_WORDS after it. */
INLINE uint column_word(const raw *pixels, int pixel, int word) {
    int i = pixel * CHANNELS + word;

    if (PAIRED && CHANNELS == 4)
        return word ? odd_bytes(pixels->words[pixel]) : pixels->words[pixel] & 0x00ff00ff;
    if (!PAIRED || word + COLUMN_WORDS >= CHANNELS) return element_of(pixels, i);
    return element_of(pixels, i) | element_of(pixels, i + COLUMN_WORDS) << 16;
}

/* Where a work-item's pixels come from. With `direct` they follow each other from element `first`.
 * Otherwise each has its entry in `columns`, from fold_column(), GROUP apart. */
typedef struct {
    bool direct;
    int first;
    local const int *columns;
    uint outside; /* a word of the constant */
} origin;

INLINE void gather_pixel(raw *pixels, int pixel, global const in_t *row, int column, uint outside) {
    if (ALIGNED && CHANNELS % PER_WORD == 0) {
        UNROLLED for (int i = 0; i < PIXEL_WORDS; i++) pixels->words[pixel * PIXEL_WORDS + i] =
            column < 0 ? outside : ((global const uint *)(row + column))[i];
        return;
    }
    UNROLLED for (int channel = 0; channel < CHANNELS; channel++) {
        int i = pixel * CHANNELS + channel;
        uint value = column < 0 ? (in_t)outside : row[column + channel];
        pixels->words[i / PER_WORD] |= value << 8 * IN_SIZE * (i % PER_WORD);
    }
}

INLINE raw load_direct(global const char *first) {
    raw pixels;

    UNROLLED for (int word = 0; word < RAW_WORDS; word += UNIT) {
        unit_words got;
        got.unit = ((global const unit_t *)first)[word / UNIT];
        UNROLLED for (int i = 0; i < UNIT; i++) pixels.words[word + i] = got.words[i];
    }
    return pixels;
}

/* `y` may be anywhere. */
INLINE raw load_pixels(const source *image, const origin *from, int y) {
    int folded = fold(y, image->height, image->edge);
    global const in_t *row = source_row(image, max(folded, 0));
    raw pixels = {{0}};

    if (folded < 0) {
        UNROLLED for (int i = 0; i < RAW_WORDS; i++) pixels.words[i] = from->outside;
    } else if (ALIGNED && from->direct) {
        pixels = load_direct((global const char *)(row + from->first));
    } else {
        UNROLLED for (int pixel = 0; pixel < PIXELS; pixel++)
            gather_pixel(&pixels, pixel, row, from->columns[pixel * GROUP], from->outside);
    }
    return pixels;
}

/* The low bytes, or halves, of PER_WORD words. */
INLINE uint pack_word(const uint *values) {
#if PTX
    uint low, high, word;
    if (IN_SIZE == 2) {
        __asm__("prmt.b32 %0, %1, %2, 0x5410;" : "=r"(word) : "r"(values[0]), "r"(values[1]));
        return word;
    }
    __asm__("prmt.b32 %0, %1, %2, 0x40;" : "=r"(low) : "r"(values[0]), "r"(values[1]));
    __asm__("prmt.b32 %0, %1, %2, 0x40;" : "=r"(high) : "r"(values[2]), "r"(values[3]));
    __asm__("prmt.b32 %0, %1, %2, 0x5410;" : "=r"(word) : "r"(low), "r"(high));
    return word;
#else
    uint word = 0;
    UNROLLED for (int i = 0; i < PER_WORD; i++) word |= (uint)(in_t)values[i] << 8 * IN_SIZE * i;
    return word;
#endif
}

/* Writes the low bits of the first `count` values. */
INLINE void store_pixels(global in_t *to, const uint *values, int count) {
    if (ALIGNED && count >= ELEMENTS) {
        UNROLLED for (int first = 0; first < RAW_WORDS; first += UNIT) {
            unit_words made;
            UNROLLED for (int i = 0; i < UNIT; i++) made.words[i] =
                pack_word(values + (first + i) * PER_WORD);
            ((global unit_t *)to)[first / UNIT] = made.unit;
        }
    } else if (count > 0) {
        UNROLLED for (int i = 0; i < ELEMENTS; i++) {
            if (i < count) to[i] = (in_t)values[i];
        }
    }
}
