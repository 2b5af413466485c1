/* What the digests' kernels share.
 *
 * A digest works on blocks of 16 words of WORD_BYTES, which are HIGH_BYTE_FIRST or not, and has a
 * state of STATE_WORDS. Its own file follows this one, with first_state() and compress(). They work
 * on LANES messages at once, as vectors. */

#define WORD_BITS (8 * WORD_BYTES)
#define BLOCK_BYTES (16 * WORD_BYTES)
#define DIGEST_BYTES (STATE_WORDS * WORD_BYTES)

#if WORD_BYTES == 4
#define word_t uint
#else
#define word_t ulong
#endif

#if LANES > 1
typedef PASTE(word_t, LANES) words_t;
#else
typedef word_t words_t;
#endif

#if PTX && LANES == 1
INLINE uint funnel_right(uint low, uint high, int bits) {
    uint result;
    __asm__("shf.r.wrap.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(low), "r"(high), "r"(bits));
    return result;
}
#endif

INLINE words_t rotate_right(words_t x, int bits) {
#if PTX && LANES == 1 && WORD_BYTES == 4
    return funnel_right(x, x, bits);
#elif PTX && LANES == 1
    uint2 halves = bits < 32 ? as_uint2(x) : as_uint2(x).yx;
    return as_ulong((uint2)(funnel_right(halves.x, halves.y, bits % 32),
                            funnel_right(halves.y, halves.x, bits % 32)));
#else
    return rotate(x, (words_t)(WORD_BITS - bits));
#endif
}

INLINE words_t rotate_left(words_t x, int bits) {
    return rotate_right(x, WORD_BITS - bits);
}

/* NVIDIA's GPUs add on the unit that the rotations and the logic keep full, while the multiplier
 * stands idle. A factor of 1 that the compiler cannot see through moves the sum there. */
INLINE words_t add(words_t a, words_t b) {
#if PTX && LANES == 1 && WORD_BYTES == 4 && MULTIPLIER_ADDS
    uint sum;
    __asm__("mad.lo.u32 %0, %1, %2, %3;"
            : "=r"(sum)
            : "r"(a), "r"((uint)get_num_groups(1)), "r"(b));
    return sum;
#else
    return a + b;
#endif
}

INLINE words_t choose(words_t mask, words_t set, words_t clear) {
    return clear ^ (mask & (set ^ clear));
}

INLINE words_t majority(words_t a, words_t b, words_t c) {
    return (a & b) | (c & (a | b));
}

/* Turns four bytes from the device's order to the digest's, or back. */
INLINE uint reorder(uint part) {
#if HIGH_BYTE_FIRST && PTX
    uint result;
    __asm__("prmt.b32 %0, %1, 0, 0x0123;" : "=r"(result) : "r"(part));
    return result;
#elif HIGH_BYTE_FIRST
    return part << 24 | (part & 0xff00) << 8 | (part >> 8 & 0xff00) | part >> 24;
#else
    return part;
#endif
}

INLINE word_t reorder_word(word_t word) {
#if WORD_BYTES == 4
    return reorder(word);
#else
    return (ulong)reorder((uint)word) << 32 | reorder((uint)(word >> 32));
#endif
}

/* Whether a block is the last, when `left` bytes of the message remain at its start. The padding is
 * a marker byte, zeros, and two words for the length. */
INLINE bool is_last_block(long left) {
    return left < BLOCK_BYTES - 2 * WORD_BYTES;
}

/* Word 14 or 15 of the last block. */
INLINE word_t length_word(long length, int i) {
    bool is_low = i == (HIGH_BYTE_FIRST ? 15 : 14);
    return is_low ? (word_t)((ulong)length << 3) : (word_t)((ulong)length >> (WORD_BITS - 3));
}

/* The messages of a launch. All places are in bytes from the start of `buffer`, which may be read
 * from `low` up to `high`. With an `offset_size` of 0, the messages are rows. */
typedef struct {
    global const uchar *buffer;
    long low, high;
    long origin; /* of offset 0, or row 0 */
    global const char *offsets;
    int offset_size;
    long row_stride, row_length;
} messages_t;

#define MESSAGE_PARAMETERS                                                                         \
    ARRAY(bytes), long size, long origin, ARRAY(offsets), long offset_size, long row_stride,       \
        long row_length

#define MESSAGES                                                                                   \
    {                                                                                              \
        (global const uchar *)bytes_buffer, bytes_offset, bytes_offset + size,                     \
            bytes_offset + origin, offsets_buffer + offsets_offset, (int)offset_size, row_stride,  \
            row_length                                                                             \
    }

/* Gives a message's length, and puts its place in `*at`. */
INLINE long find_message(const messages_t *all, long index, long *at) {
    long start = index * all->row_stride;
    long stop = start + all->row_length;

    if (all->offset_size == 4) {
        start = ((global const uint *)all->offsets)[index];
        stop = ((global const uint *)all->offsets)[index + 1];
    } else if (all->offset_size == 8) {
        start = ((global const long *)all->offsets)[index];
        stop = ((global const long *)all->offsets)[index + 1];
    }
    *at = all->origin + start;
    return stop - start;
}
