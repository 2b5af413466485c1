/* Adds noise to a band. It follows filter_noise_variates.cl and filter_band.cl.
 *
 * Rows are cut into runs of RUN elements, each of which uses whole blocks of random numbers. Alpha
 * uses none. A work-group takes a tile of GROUP * STEPS runs, 2^across_bits of them side by side,
 * and in each step a work-item takes the run next to its neighbour's. */

#define HAS_ALPHA (CHANNELS % 2 == 0)
#define NUMBERS (HAS_ALPHA ? RUN / CHANNELS * (CHANNELS - 1) : RUN)
#define PER_WORD (4 / IN_SIZE)

/* A GPU keeps a run in registers, which takes a loop of fixed length. */
#if ON_CPU
#define FOR_PRESENT(i, count) for (int i = 0; i < (count); i++)
#else
#define FOR_PRESENT(i, count) UNROLLED for (int i = 0; i < RUN; i++) if (i < (count))
#endif

INLINE void unpack(in_t *values, uint word) {
#if IN_IS_REAL
    *values = as_float(word);
#else
    UNROLLED for (int i = 0; i < PER_WORD; i++) values[i] = (in_t)(word >> 8 * IN_SIZE * i);
#endif
}

INLINE uint pack(const in_t *values) {
#if IN_IS_REAL
    return as_uint(*values);
#else
    uint word = 0;
    UNROLLED for (int i = 0; i < PER_WORD; i++) word |= (uint)values[i] << 8 * IN_SIZE * i;
    return word;
#endif
}

INLINE void load_run(in_t *values, global const in_t *from, int count, bool aligned) {
    if (!ON_CPU && aligned && count == RUN) {
        UNROLLED for (int i = 0; i < RUN; i += 4 * PER_WORD) {
            uint4 words = *(global const uint4 *)(from + i);
            unpack(values + i, words.x);
            unpack(values + i + PER_WORD, words.y);
            unpack(values + i + 2 * PER_WORD, words.z);
            unpack(values + i + 3 * PER_WORD, words.w);
        }
        return;
    }
    UNROLLED for (int i = 0; i < RUN; i++) values[i] = 0;
    FOR_PRESENT(i, count) values[i] = from[i];
}

INLINE void store_run(global in_t *to, const in_t *values, int count, bool aligned) {
    if (!ON_CPU && aligned && count == RUN) {
        UNROLLED for (int i = 0; i < RUN; i += 4 * PER_WORD) {
            *(global uint4 *)(to + i) =
                (uint4)(pack(values + i), pack(values + i + PER_WORD),
                        pack(values + i + 2 * PER_WORD), pack(values + i + 3 * PER_WORD));
        }
        return;
    }
    FOR_PRESENT(i, count) to[i] = values[i];
}

INLINE void add_noise(in_t *values, uint run, uint row, ulong seed, float amount) {
    float numbers[NUMBERS];

    UNROLLED for (int i = 0; i < NUMBERS; i += 4 * LANES)
        draw_noise(numbers + i, run * (NUMBERS / 4) + i / 4, row, seed);
    UNROLLED for (int i = 0; i < NUMBERS; i++) {
        int at = HAS_ALPHA ? i + i / (CHANNELS - HAS_ALPHA) : i;
        values[at] = TO(in_t, fma(numbers[i], amount, (float)values[at]));
    }
}

KERNEL void filter_noise(BAND, long position, ulong seed, float amount, long across_bits,
                         long tiles_across, long aligned) {
    int length = sizes.width * CHANNELS;
    int bits = (int)across_bits;
    uint down = (uint)GROUP_ID / (uint)tiles_across;
    int first_run = (int)((uint)GROUP_ID - down * (uint)tiles_across) << bits;
    int first_row = (int)down * (GROUP * STEPS >> bits);

#pragma unroll 1
    for (int slot = ITEM; slot < GROUP * STEPS; slot += GROUP) {
        int run = first_run + (slot & ((1 << bits) - 1));
        int row = first_row + (slot >> bits);
        int count = min(length - run * RUN, RUN);
        in_t values[RUN];

        if (row >= sizes.rows || count <= 0) continue;
        load_run(values, ROW_OF(in_t, in, sizes.first + row) + run * RUN, count, aligned);
        add_noise(values, run, (uint)position + row, seed, amount);
        store_run(ROW_OF(in_t, out, row) + run * RUN, values, count, aligned);
    }
}
