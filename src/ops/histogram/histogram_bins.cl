/* Finds an element's bin, and adds to 64-bit counts.
 *
 * Elements have SIZE bytes, and are handled as bits. A key is an unsigned number that sorts as its
 * element does. The host has turned each edge into the first key at or above it, so bins are
 * decided by integers alone. Float arithmetic only guesses where to look, and may round, overflow
 * or flush as it likes.
 *
 * Elements of one or two bytes are counted by value, and fold_values() sorts those counts into
 * even bins afterwards. */

#if SIZE == 8
typedef ulong bits_t;
#else
typedef uint bits_t;
#endif

#define NO_BIN 0xffffffffu

/* As fy_binning in edges.h. */
typedef struct {
    ulong first;
    ulong span;
    ulong flip;
    ulong negative_flip;
    ulong origin;
    ulong shrink;
    float scale;
    float offset;
    uint bins;
    uint padding;
} binning;

/* The last bin from `low` to `high` that starts at or below `place`. */
INLINE uint search(global const bits_t *starts, bits_t place, uint low, uint high) {
    while (low < high) {
        uint middle = (low + high + 1) / 2;
        if (starts[middle] <= place) low = middle;
        else high = middle - 1;
    }
    return low;
}

/* How far an element's key lies above the first that is counted. */
INLINE bits_t place_of(binning rule, bits_t bits) {
    bits_t flip = (bits_t)(bits >> (8 * SIZE - 1) ? rule.negative_flip : rule.flip);
    return (bits ^ flip) - (bits_t)rule.first;
}

/* OpenCL 1.2 has no 64-bit atomics. Whoever wraps the low word carries into the high one. */
INLINE void add_to_count(global uint *counts, uint bin, ulong amount) {
    uint low = (uint)amount;
    uint carry = atomic_add(counts + 2 * bin, low) > ~low;
    uint high = (uint)(amount >> 32) + carry;
    if (high) atomic_add(counts + 2 * bin + 1, high);
}

#if SIZE <= 2

/* Values are tallied by their bits, and the sign is flipped as tallies reach the counts. */
INLINE uint bin_of(binning rule, global const bits_t *starts, bits_t bits) {
    return bits;
}

INLINE void deliver(binning rule, global uint *counts, uint bin, uint amount) {
    if (amount) add_to_count(counts, bin ^ (uint)rule.flip, amount);
}

KERNEL void fold_values(ARRAY(counts), ARRAY(values), ARRAY(starts), binning rule) {
    uint bits = (uint)GROUP_ID * GROUP + ITEM;
    if (bits >= 1 << 8 * SIZE) return;

    ulong amount = FIRST(const ulong, values)[bits];
    bits_t place = place_of(rule, bits);
    if (!amount || place > rule.span) return;
    uint bin = search(FIRST(const bits_t, starts), place, 0, rule.bins - 1);
    add_to_count(FIRST(uint, counts), bin, amount);
}

#else

INLINE uint guess_bin(binning rule, bits_t bits, bits_t place) {
#if !GUESS_FROM_VALUE
    float distance = (float)place;
#elif SIZE == 4
    float distance = as_float(bits) * as_float((uint)rule.shrink) - as_float((uint)rule.origin);
#else
    float distance = (float)(as_double(bits) * as_double(rule.shrink) - as_double(rule.origin));
#endif
    float guess = distance * rule.scale + rule.offset;
    float last = (float)(rule.bins - 1);
    guess = guess > 0 ? guess : 0;
    return (uint)(int)(guess < last ? guess : last);
}

INLINE uint bin_of(binning rule, global const bits_t *starts, bits_t bits) {
    bits_t place = place_of(rule, bits);
    if (place > (bits_t)rule.span) return NO_BIN;

    uint bin = guess_bin(rule, bits, place);
    bits_t start = starts[bin];
    if (place - start < starts[bin + 1] - start) return bin;

    /* A guess is rarely far out. */
    uint low = max(bin, 2u) - 2;
    uint high = min(bin + 2, rule.bins - 1);
    if (place < starts[low]) low = 0;
    if (place >= starts[high]) high = rule.bins - 1;
    return search(starts, place, low, high);
}

INLINE void deliver(binning rule, global uint *counts, uint bin, uint amount) {
    if (amount) add_to_count(counts, bin, amount);
}

#endif
