/* SHA-1 (FIPS 180-4). The schedule is a ring of 16 words. Unrolled, every index is a constant and
 * all of it stays in registers. */

/* 2^30 times the square roots of 2, 3, 5 and 10. */
constant uint square_roots[4] = {0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6};

constant uint first_states[5] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};

INLINE word_t first_state(int i) {
    return first_states[i];
}

INLINE words_t blend(int pass, words_t b, words_t c, words_t d) {
    if (pass == 0) return choose(b, c, d);
    return pass == 2 ? majority(b, c, d) : b ^ c ^ d;
}

INLINE words_t scheduled(words_t *ring, int i) {
    if (i >= 16)
        ring[i % 16] = rotate_left(
            ring[i % 16] ^ ring[(i + 2) % 16] ^ ring[(i + 8) % 16] ^ ring[(i + 13) % 16], 1);
    return ring[i % 16];
}

INLINE void compress(words_t *state, words_t *block) {
    words_t a = state[0], b = state[1], c = state[2], d = state[3], e = state[4];

    UNROLLED for (int i = 0; i < 80; i++) {
        words_t sum =
            add(add(e, scheduled(block, i) + square_roots[i / 20]), blend(i / 20, b, c, d));
        e = d;
        d = c;
        c = rotate_left(b, 30);
        b = a;
        a = sum + rotate_left(a, 5);
    }
    state[0] += a;
    state[1] += b;
    state[2] += c;
    state[3] += d;
    state[4] += e;
}
