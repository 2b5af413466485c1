/* The data that ops are timed on. Each 32-bit word follows from its position alone, so the start of
 * a longer array serves as a shorter one; but for CONTENT_DOMINANT. */
#ifndef CLI_BENCH_CONTENT_H
#define CLI_BENCH_CONTENT_H

#include <stdint.h>

typedef enum content {
    CONTENT_NONE,
    CONTENT_BITS,
    CONTENT_TEN_BITS,      /* u16 below 1024 */
    CONTENT_UNIFORM,       /* f32 multiples of 2^-24, from 0 up to 1 */
    CONTENT_OTHER_UNIFORM, /* the same, independent of those */
    CONTENT_ODD,           /* the odd f32 from -31 to 31, whose sums are exact in any order */
    CONTENT_SIGNED_F16,    /* from -1 up to 1 */
    CONTENT_SIGNED_F32,
    CONTENT_SIGNED_F64,
    CONTENT_DOMINANT,  /* a square of signed f32, whose diagonal makes it well conditioned */
    CONTENT_EQUAL,     /* one byte throughout */
    CONTENT_POSITIONS, /* u32: 0, 1, 2 */
    CONTENT_MESSAGES,  /* random ones, which repeat after DISTINCT_MESSAGES */
    CONTENT_OFFSETS    /* u32: where they start */
} content;

enum { MESSAGE_BYTES = 32, DISTINCT_MESSAGES = 509 };
#define UNIFORM_STEPS 0x1p24f

/* SplitMix64: one to one, and every bit depends on every other. */
static inline uint64_t scramble(uint64_t number) {
    number = (number + 1) * UINT64_C(0x9E3779B97F4A7C15);
    number = (number ^ number >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    number = (number ^ number >> 27) * UINT64_C(0x94D049BB133111EB);
    return number ^ number >> 31;
}

void content_make(content kind, void *memory, int64_t words);

#endif
