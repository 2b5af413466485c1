/* Fills an array from MT19937 (Matsumoto and Nishimura, 1998), with a work-group for each stream.
 *
 * The state lies twice in local memory, and each twist makes one copy from the other. New word i
 * needs new word i - 227 and otherwise only old ones, so the work-item that makes word i also makes
 * i + 227 and i + 454, and a twist takes one barrier. On a CPU the group is one work-item, and the
 * same loops vectorise. */

#define STATE_WORDS 624
#define STATE_BYTES (4 * STATE_WORDS)
#define AHEAD 397
#define BEHIND (STATE_WORDS - AHEAD)
#define LAST (STATE_WORDS - 1)

INLINE void sow(local uint *state, uint word) {
    for (int i = 0; i < STATE_WORDS; i++) {
        state[i] = word;
        word = 1812433253u * (word ^ word >> 30) + i + 1;
    }
}

INLINE uint mingle(uint word, uint next) {
    return ((word & 0x80000000u) | (next & 0x7fffffffu)) >> 1 ^ (next & 1 ? 0x9908b0dfu : 0);
}

INLINE void twist(local uint *fresh, local const uint *old) {
    for (int i = ITEM; i < BEHIND; i += GROUP)
        fresh[i] = old[i + AHEAD] ^ mingle(old[i], old[i + 1]);
    for (int i = BEHIND + ITEM; i < 2 * BEHIND; i += GROUP)
        fresh[i] = fresh[i - BEHIND] ^ mingle(old[i], old[i + 1]);
    for (int i = 2 * BEHIND + ITEM; i < LAST; i += GROUP)
        fresh[i] = fresh[i - BEHIND] ^ mingle(old[i], old[i + 1]);

    /* The last word needs the new first one, which is quicker to make again than to wait for. */
    if (ITEM == LAST % BEHIND % GROUP)
        fresh[LAST] = fresh[LAST - BEHIND] ^ mingle(old[LAST], old[AHEAD] ^ mingle(old[0], old[1]));
}

INLINE words_t temper(words_t word) {
    word ^= word >> 11;
    word ^= word << 7 & 0x9d2c5680u;
    word ^= word << 15 & 0xefc60000u;
    return word ^ word >> 18;
}

/* The state's blocks from `first` on, one for each lane. */
INLINE block_t read_blocks(local const uint *state, int first) {
#if LANES > 1
    uint16 words = vload16(0, state + 4 * first);
    block_t block = {words.s048c, words.s159d, words.s26ae, words.s37bf};
#else
    uint4 words = vload4(first, state);
    block_t block = {words.x, words.y, words.z, words.w};
#endif
    block_t tempered = {temper(block.x), temper(block.y), temper(block.z), temper(block.w)};
    return tempered;
}

/* Each stream's bytes from `from` up to `to` go to a row of `out`. Without `seeds`, the one stream
 * has `seed`. A stream that is made in parts leaves in `carried` the state from before its latest
 * twist, and the next part `resumes` from there. */
KERNEL void twister_fill(ARRAY(out), ARRAY(seeds), long seed_stride, long seed, long from, long to,
                         ARRAY(carried), long resumes) {
    local uint states[2 * STATE_WORDS] __attribute__((aligned(16)));
    long start = out_offset + GROUP_ID * (to - from);
    long stop = start + (to - from);
    int old = 0;

    if (seeds_buffer) seed = *(global uint *)(seeds_buffer + seeds_offset + GROUP_ID * seed_stride);
    for (int i = ITEM; resumes && i < STATE_WORDS; i += GROUP)
        states[i] = FIRST(uint, carried)[i];
    if (ITEM == 0 && !resumes) sow(states, (uint)seed);
    group_sync();

    long first = resumes ? (from - 1) / STATE_BYTES * STATE_BYTES : 0;
    for (long at = start - from + first; at < stop; at += STATE_BYTES) {
        int fresh = STATE_WORDS - old;
        twist(states + fresh, states + old);
        group_sync();

        int blocks = at + STATE_BYTES > start ? STATE_WORDS / 4 : 0;
        for (int i = ITEM * LANES; i < blocks; i += GROUP * LANES)
            store_clipped(out_buffer, at + i * BLOCK_BYTES,
                          distribute(read_blocks(states + fresh, i)), start, stop);
        old = fresh;
    }
    for (int i = ITEM; carried_buffer && i < STATE_WORDS; i += GROUP)
        FIRST(uint, carried)[i] = states[STATE_WORDS - old + i];
}
