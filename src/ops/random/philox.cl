/* Philox4x32-10, from Salmon, Moraes, Dror and Shaw (2011). It follows variates.cl.
 *
 * A counter and a key give a block of four words, with no state between blocks. In a loop over
 * counters, compilers hoist the round keys and whatever else does not vary. */

#if LANES == 4
#define pairs_t ulong2
#elif LANES == 8
#define pairs_t ulong4
#elif LANES == 16
#define pairs_t ulong8
#endif

/* Both halves of the product come from one instruction. A CPU's takes every other lane, so the even
 * and the odd ones are multiplied where they lie. */
INLINE words_t multiply_wide(words_t word, uint factor, words_t *high) {
#if PTX && LANES == 1
    uint low, upper;
    __asm__("{ .reg .u64 p; mul.wide.u32 p, %2, %3; mov.b64 {%0, %1}, p; }"
            : "=r"(low), "=r"(upper)
            : "r"(word), "r"(factor));
    *high = upper;
    return low;
#elif defined(pairs_t)
    const ulong low_half = 0xffffffff;
    pairs_t pairs = PASTE(as_, pairs_t)(word);
    pairs_t even = (pairs & low_half) * (ulong)factor;
    pairs_t odd = (pairs >> 32) * (ulong)factor;
    *high = AS(uint, even >> 32 | (odd & ~low_half));
    return AS(uint, (even & low_half) | odd << 32);
#else
    WIDE(ulong) product = TO(ulong, word) * (ulong)factor;
    *high = TO(uint, product >> 32);
    return TO(uint, product);
#endif
}

INLINE block_t philox(block_t counter, ulong key) {
    uint low_key = (uint)key;
    uint high_key = (uint)(key >> 32);

    UNROLLED for (int i = 0; i < 10; i++) {
        words_t high_x, high_z;
        words_t low_x = multiply_wide(counter.x, 0xd2511f53u, &high_x);
        words_t low_z = multiply_wide(counter.z, 0xcd9e8d57u, &high_z);
        counter.x = high_z ^ counter.y ^ low_key;
        counter.y = low_z;
        counter.z = high_x ^ counter.w ^ high_key;
        counter.w = low_x;
        low_key += 0x9e3779b9u;
        high_key += 0xbb67ae85u;
    }
    return counter;
}
