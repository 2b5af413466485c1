/* SHA-256 and SHA-512 (FIPS 180-4), by WORD_BYTES. The schedule is a ring of 16 words, and rounds
 * come 16 at a time, so every index is a constant and all of it stays in registers. */

#if WORD_BYTES == 4
#define ROUNDS 64
#define BY_WIDTH(narrow, wide) (narrow)
#else
#define ROUNDS 80
#define BY_WIDTH(narrow, wide) (wide)
#endif

/* SHA-256's constants are the high halves of SHA-512's. */
#define LEADING(fraction) ((word_t)((fraction) >> (64 - WORD_BITS)))

/* The fractions of the first primes' square roots. */
constant ulong square_roots[8] = {
    0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
    0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
};

/* The fractions of their cube roots. */
constant ulong cube_roots[80] = {
    0x428a2f98d728ae22, 0x7137449123ef65cd, 0xb5c0fbcfec4d3b2f, 0xe9b5dba58189dbbc,
    0x3956c25bf348b538, 0x59f111f1b605d019, 0x923f82a4af194f9b, 0xab1c5ed5da6d8118,
    0xd807aa98a3030242, 0x12835b0145706fbe, 0x243185be4ee4b28c, 0x550c7dc3d5ffb4e2,
    0x72be5d74f27b896f, 0x80deb1fe3b1696b1, 0x9bdc06a725c71235, 0xc19bf174cf692694,
    0xe49b69c19ef14ad2, 0xefbe4786384f25e3, 0x0fc19dc68b8cd5b5, 0x240ca1cc77ac9c65,
    0x2de92c6f592b0275, 0x4a7484aa6ea6e483, 0x5cb0a9dcbd41fbd4, 0x76f988da831153b5,
    0x983e5152ee66dfab, 0xa831c66d2db43210, 0xb00327c898fb213f, 0xbf597fc7beef0ee4,
    0xc6e00bf33da88fc2, 0xd5a79147930aa725, 0x06ca6351e003826f, 0x142929670a0e6e70,
    0x27b70a8546d22ffc, 0x2e1b21385c26c926, 0x4d2c6dfc5ac42aed, 0x53380d139d95b3df,
    0x650a73548baf63de, 0x766a0abb3c77b2a8, 0x81c2c92e47edaee6, 0x92722c851482353b,
    0xa2bfe8a14cf10364, 0xa81a664bbc423001, 0xc24b8b70d0f89791, 0xc76c51a30654be30,
    0xd192e819d6ef5218, 0xd69906245565a910, 0xf40e35855771202a, 0x106aa07032bbd1b8,
    0x19a4c116b8d2d0c8, 0x1e376c085141ab53, 0x2748774cdf8eeb99, 0x34b0bcb5e19b48a8,
    0x391c0cb3c5c95a63, 0x4ed8aa4ae3418acb, 0x5b9cca4f7763e373, 0x682e6ff3d6b2b8a3,
    0x748f82ee5defb2fc, 0x78a5636f43172f60, 0x84c87814a1f0ab72, 0x8cc702081a6439ec,
    0x90befffa23631e28, 0xa4506cebde82bde9, 0xbef9a3f7b2c67915, 0xc67178f2e372532b,
    0xca273eceea26619c, 0xd186b8c721c0c207, 0xeada7dd6cde0eb1e, 0xf57d4f7fee6ed178,
    0x06f067aa72176fba, 0x0a637dc5a2c898a6, 0x113f9804bef90dae, 0x1b710b35131c471b,
    0x28db77f523047d84, 0x32caab7b40c72493, 0x3c9ebe0a15c9bebc, 0x431d67c49c100d4c,
    0x4cc5d4becb3e42b6, 0x597f299cfc657e2a, 0x5fcb6fab3ad6faec, 0x6c44198c4a475817,
};

INLINE word_t first_state(int i) {
    return LEADING(square_roots[i]);
}

INLINE words_t three_rotations(words_t x, int a, int b, int c) {
    return rotate_right(x, a) ^ rotate_right(x, b) ^ rotate_right(x, c);
}

INLINE words_t two_rotations(words_t x, int a, int b, int shift) {
    return rotate_right(x, a) ^ rotate_right(x, b) ^ x >> shift;
}

INLINE void extend_schedule(words_t *ring, int i) {
    words_t far =
        two_rotations(ring[(i + 1) % 16], BY_WIDTH(7, 1), BY_WIDTH(18, 8), BY_WIDTH(3, 7));
    words_t near =
        two_rotations(ring[(i + 14) % 16], BY_WIDTH(17, 19), BY_WIDTH(19, 61), BY_WIDTH(10, 6));
    ring[i] = add(add(add(ring[i], ring[(i + 9) % 16]), far), near);
}

/* The standard's a to h turn through `v`, so that none has to move. */
#define V(letter) v[(letter + 16 - i) % 8]

INLINE void mix_round(words_t *v, int i, words_t word, word_t root) {
    words_t of_e = three_rotations(V(4), BY_WIDTH(6, 14), BY_WIDTH(11, 18), BY_WIDTH(25, 41));
    words_t of_a = three_rotations(V(0), BY_WIDTH(2, 28), BY_WIDTH(13, 34), BY_WIDTH(22, 39));
    words_t sum = add(add(add(V(7), word + root), choose(V(4), V(5), V(6))), of_e);

    V(3) = add(V(3), sum);
    V(7) = add(add(sum, majority(V(0), V(1), V(2))), of_a);
}

INLINE void compress(words_t *state, words_t *block) {
    words_t v[8];

    UNROLLED for (int i = 0; i < 8; i++) v[i] = state[i];
#if UNROLL_ALL
#pragma unroll
#else
#pragma unroll 1
#endif
    for (int done = 0; done < ROUNDS; done += 16) {
        UNROLLED for (int i = 0; i < 16; i++)
            mix_round(v, i, block[i], LEADING(cube_roots[done + i]));
        if (done + 16 == ROUNDS) break;
        UNROLLED for (int i = 0; i < 16; i++) extend_schedule(block, i);
    }
    UNROLLED for (int i = 0; i < 8; i++) state[i] += v[i];
}
