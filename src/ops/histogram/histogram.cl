/* Feeds a contiguous array to one of the three tallies.
 *
 * A few work-groups live for the whole launch, so that each clears and delivers its tally once. The
 * host gives none of them 2^32 elements. The array's aligned middle is read as 16-byte vectors: on
 * a GPU in tiles that the groups take in turn, with LOADS vectors in flight for each work-item, and
 * on a CPU as one long run each. The first group also takes the elements at both ends. */

#define PER_VECTOR (16 / SIZE)
#define TILE (GROUP * LOADS)

/* What a work-item counts with. */
typedef struct {
    tally own;
    binning rule;
    global const bits_t *starts;
    global uint *counts;
} counter;

INLINE void count_element(counter *with, bits_t bits, int turn) {
    tally_add(&with->own, with->rule, with->counts, bin_of(with->rule, with->starts, bits), turn);
}

INLINE uint part_of(uint word, int part) {
#if PTX && SIZE == 1
    /* One instruction, where a shift and a mask are two. */
    uint byte;
    __asm__("prmt.b32 %0, %1, 0, %2;" : "=r"(byte) : "r"(word), "r"(0x4440 + part));
    return byte;
#else
    return (element_t)(word >> part * 8 * SIZE);
#endif
}

INLINE void count_vector(counter *with, uint4 vector) {
#if SIZE == 8
    count_element(with, as_ulong(vector.lo), 0);
    count_element(with, as_ulong(vector.hi), 1);
#else
    uint words[4] = {vector.x, vector.y, vector.z, vector.w};
    UNROLLED for (int i = 0; i < PER_VECTOR; i++) {
        count_element(with, part_of(words[i * SIZE / 4], i % (4 / SIZE)), i);
    }
#endif
}

INLINE void count_vectors(counter *with, global const uint4 *vectors, long count, long share,
                          long shares) {
#if ON_CPU
    long length = divide_up(count, shares);
    long end = min(count, (share + 1) * length);
    for (long at = share * length; at < end; at++) {
        global const element_t *elements = (global const element_t *)(vectors + at);
        UNROLLED for (int i = 0; i < PER_VECTOR; i++) count_element(with, elements[i], i);
    }
#else
    long at = share * TILE + ITEM;
    for (; at + (LOADS - 1) * GROUP < count; at += shares * TILE) {
        uint4 held[LOADS];
        UNROLLED for (int i = 0; i < LOADS; i++) held[i] = vectors[at + i * GROUP];
        UNROLLED for (int i = 0; i < LOADS; i++) count_vector(with, held[i]);
    }
    for (; at < count; at += GROUP)
        count_vector(with, vectors[at]);
#endif
}

KERNEL void count_elements(ARRAY(counts), ARRAY(in), ARRAY(starts), ARRAY(scratch), binning rule,
                           long count, long shares, long slices, long rows, long columns) {
    local uint room[ROOM];
    uint share = (uint)GROUP_ID / (uint)slices;
    uint slice = (uint)GROUP_ID - share * (uint)slices;
    counter with = {tally_begin(room, FIRST(uint, scratch), slice, (uint)rows, (uint)columns), rule,
                    FIRST(const bits_t, starts), FIRST(uint, counts)};

    global const element_t *in = FIRST(const element_t, in);
    long head = min(count, (-in_offset & 15) / SIZE);
    long vectors = (count - head) / PER_VECTOR;
    count_vectors(&with, (global const uint4 *)(in + head), vectors, share, shares);

    long ends = share ? 0 : count - vectors * PER_VECTOR;
    for (long i = ITEM; i < ends; i += GROUP)
        count_element(&with, in[i < head ? i : i + vectors * PER_VECTOR], 0);
    tally_end(&with.own, rule, with.counts);
}
