/* Counts digits ahead of a scatter by tiles. Each row is cut into spans, and a group counts one,
 * for COUNTED passes at once. The result is counts[row][pass][span][digit].
 *
 * Local counters come in COPIES side by side, and neighbouring work-items use different ones, so
 * that they meet in a bank less often: with 32 copies, never. */

#define COUNTERS (COUNTED * DIGITS)
#define VECTOR_KEYS (16 / KEY_BYTES)
#define VECTORS_AT_ONCE 4

typedef union {
    uint4 vector;
    key_t keys[VECTOR_KEYS];
} key_vector;

INLINE void count_key(local uint *own, key_t key, key_t flip, uint first_pass) {
    key_t digits = ordinal(key, flip) >> (COUNTED == 1 ? 8 * first_pass : 0);
    UNROLLED for (int pass = 0; pass < COUNTED; pass++) {
        atomic_inc(own + (pass * DIGITS + (uint)(digits >> 8 * pass) % DIGITS) * COPIES);
    }
}

INLINE void count_vector(local uint *own, uint4 vector, key_t flip, uint first_pass) {
    key_vector each = {vector};
    UNROLLED for (int i = 0; i < VECTOR_KEYS; i++) count_key(own, each.keys[i], flip, first_pass);
}

INLINE void count_vectors(local uint *own, global const uint4 *vectors, int count, key_t flip,
                          uint first_pass) {
    int at = ITEM;

    for (; at + (VECTORS_AT_ONCE - 1) * GROUP < count; at += VECTORS_AT_ONCE * GROUP) {
        uint4 loaded[VECTORS_AT_ONCE];
        UNROLLED for (int i = 0; i < VECTORS_AT_ONCE; i++) loaded[i] = vectors[at + i * GROUP];
        UNROLLED for (int i = 0; i < VECTORS_AT_ONCE; i++) {
            count_vector(own, loaded[i], flip, first_pass);
        }
    }
    for (; at < count; at += GROUP)
        count_vector(own, vectors[at], flip, first_pass);
}

/* It also zeroes `chain_vectors` times 16 bytes of the chain, which saves a launch. */
KERNEL void count_spans(ARRAY(counts), ARRAY(keys), long length, long span, long spans, long flip,
                        long first_pass, ARRAY(chain), long chain_vectors) {
    local uint counters[COUNTERS * COPIES];

    for (int i = ITEM; i < COUNTERS * COPIES; i += GROUP)
        counters[i] = 0;
    long items = (long)get_num_groups(0) * GROUP;
    for (long i = GROUP_ID * GROUP + ITEM; i < chain_vectors; i += items)
        FIRST(uint4, chain)[i] = 0;
    group_sync();

    long row = row_of_group(spans);
    long part = span_of_group(spans);
    long start = row * length + part * span;
    global const key_t *keys = FIRST(key_t, keys) + start;
    int count = min(span, length - part * span);
    int head = min(count, (int)(-(keys_offset / KEY_BYTES + start) & (VECTOR_KEYS - 1)));
    int vectors = (count - head) / VECTOR_KEYS;
    int tail = head + vectors * VECTOR_KEYS;

    local uint *own = counters + ITEM % COPIES;
    count_vectors(own, (global const uint4 *)(keys + head), vectors, flip, first_pass);
    if (ITEM < head) count_key(own, keys[ITEM], flip, first_pass);
    if (ITEM < count - tail) count_key(own, keys[tail + ITEM], flip, first_pass);
    group_sync();

    for (uint i = ITEM; i < COUNTERS; i += GROUP) {
        uint sum = 0;
        for (uint copy = 0; copy < COPIES; copy++)
            sum += counters[i * COPIES + (copy + i) % COPIES];
        long table = row * COUNTED + i / DIGITS;
        FIRST(place_t, counts)[(table * spans + part) * DIGITS + i % DIGITS] = sum;
    }
}
