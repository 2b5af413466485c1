/* Arithmetic on all the pixels of a 32-bit word at once. NVIDIA has instructions for four bytes,
 * and from compute capability 9.0 on for two halves. */

#define PER_WORD (4 / SIZE)
#define BITS (8 * SIZE)
#define ONES (SIZE == 1 ? 0x01010101u : 0x00010001u)

INLINE uint lesser_halves(uint a, uint b) {
#if PTX >= 90
    uint lesser;
    __asm__("min.u16x2 %0, %1, %2;" : "=r"(lesser) : "r"(a), "r"(b));
    return lesser;
#else
    return as_uint(min(as_ushort2(a), as_ushort2(b)));
#endif
}

INLINE uint greater_halves(uint a, uint b) {
#if PTX >= 90
    uint greater;
    __asm__("max.u16x2 %0, %1, %2;" : "=r"(greater) : "r"(a), "r"(b));
    return greater;
#else
    return as_uint(max(as_ushort2(a), as_ushort2(b)));
#endif
}

/* The absolute difference of each pixel. */
INLINE uint gaps(uint a, uint b) {
#if SIZE == 2
    return greater_halves(a, b) - lesser_halves(a, b);
#elif PTX
    uint each;
    __asm__("vabsdiff4.u32.u32.u32 %0, %1, %2, %3;" : "=r"(each) : "r"(a), "r"(b), "r"(0));
    return each;
#else
    return as_uint(abs_diff(as_uchar4(a), as_uchar4(b)));
#endif
}

/* Which of a word's pixels to add: a byte of 0 or 1 for each. */
#define ALL_PIXELS 0x01010101u
#define FIRST_PIXEL 0x00000001u
#define LATER_PIXELS 0x01010100u

INLINE uint add_pixels(uint sum, uint word, uint which) {
#if PTX && SIZE == 1
    __asm__("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(word), "r"(which));
#elif PTX
    __asm__("dp2a.lo.u32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(word), "r"(which));
#elif SIZE == 1
    word &= which * 0xFF;
    sum += ((word & 0x00FF00FF) + (word >> 8 & 0x00FF00FF)) * 0x00010001 >> 16;
#else
    sum += (word & 0xFFFF) * (which & 1) + (word >> 16) * (which >> 8 & 1);
#endif
    return sum;
}

INLINE uint add_gaps(uint sum, uint a, uint b) {
#if PTX && SIZE == 1
    __asm__("vabsdiff4.u32.u32.u32.add %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    return sum;
#else
    return add_pixels(sum, gaps(a, b), ALL_PIXELS);
#endif
}

/* The pixels to the left of a word's. The first is the last of `left` or, unless `joined`, itself.
 */
INLINE uint shifted_in(uint left, uint word, bool joined) {
#if PTX
    uint shifted;
    uint order = SIZE == 1 ? (joined ? 0x6543 : 0x6544) : (joined ? 0x5432 : 0x5454);
    __asm__("prmt.b32 %0, %1, %2, %3;" : "=r"(shifted) : "r"(left), "r"(word), "r"(order));
    return shifted;
#else
    return upsample(word, joined ? left : word << (32 - BITS)) >> (32 - BITS);
#endif
}

/* Counts the pixels above a level without comparing any. Such a pixel is one further from the level
 * than from the next value, and any other is one nearer; or, cut off at each of the two, only such
 * a pixel differs. */
typedef struct {
    uint level, next; /* in each pixel of a word; the same if there is no next value */
    uint first, second;
} counter;

INLINE counter counter_above(uint level) {
    counter none = {level * ONES, min(level + 1, LARGEST) * ONES, 0, 0};
    return none;
}

INLINE void count_word(counter *with, uint word) {
#if SIZE == 1
    with->first = add_gaps(with->first, word, with->level);
    with->second = add_gaps(with->second, word, with->next);
#else
    with->first += lesser_halves(word, with->next) - lesser_halves(word, with->level);
#endif
}

INLINE uint counted(const counter *with, uint pixels) {
#if SIZE == 1
    return (with->first - with->second + (with->level == with->next ? 0 : pixels)) / 2;
#else
    return add_pixels(0, with->first, ALL_PIXELS);
#endif
}

INLINE uint warp_sum(uint number) {
#if WARP > 1 && PTX >= 80
    __asm__ volatile("redux.sync.add.u32 %0, %0, -1;" : "+r"(number));
#else
    UNROLLED for (int distance = 1; distance < WARP; distance *= 2) {
        number += warp_read(number, LANE ^ distance);
    }
#endif
    return number;
}
