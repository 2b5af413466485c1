/* How one work-item sorts a run by itself, with a spare run of the same length.
 *
 * Two radix passes over the highest bits that vary, a few more than the length has, leave nearly
 * every key in its place, however wide keys are. Where keys with the same such prefix are still out
 * of order, they are sorted as a run of their own. A run too long for the cache is only split. */

#define FEW 96
#define CACHED ((2 << 20) / (KEY_BYTES + VALUE_BYTES))
#define SPLIT_BITS 8
#define EXTRA_BITS 7
#define MOST_DIGIT_BITS 12

#define key8_t PASTE(key_t, 8)

INLINE pairs pairs_from(pairs run, long at) {
    return pairs_at(run.keys, run.values, at);
}

/* Each of the two arrays is either the same in both, or apart. */
INLINE void copy_pairs(pairs to, pairs from, long length) {
    if (to.keys != from.keys) {
        for (long i = 0; i < length; i++)
            to.keys[i] = from.keys[i];
    }
    if (VALUE_BYTES && to.values != from.values) {
        for (long i = 0; i < length; i++)
            to.values[i] = from.values[i];
    }
}

/* Adding the components directly makes shuffles that Oclgrind crashes on. */
INLINE int sum_of(key8_t vector) {
    key_t parts[8];
    int sum = 0;

    vstore8(vector, 0, parts);
    UNROLLED for (int i = 0; i < 8; i++) sum += parts[i];
    return sum;
}

/* Up to FEW keys. Each one's place is the number that go before it, which takes no branches. */
INLINE void sort_few(pairs to, pairs from, int length, key_t flip) {
    key_t keys[FEW];
    key_t ordinals[FEW + 8];
    value_t values[FEW];

    for (int i = 0; i < length; i++) {
        keys[i] = from.keys[i];
        ordinals[i] = ordinal(keys[i], flip);
        if (VALUE_BYTES) values[i] = from.values[i];
    }
    vstore8((key8_t)(~(key_t)0), 0, ordinals + length);

    for (int i = 0; i < length; i++) {
        key_t own = ordinals[i];
        key8_t columns = (key8_t)(0, 1, 2, 3, 4, 5, 6, 7);
        key8_t before = 0;
        for (int j = 0; j < length; j += 8, columns += 8) {
            key8_t others = vload8(0, ordinals + j);
            before += select((key8_t)0, (key8_t)1,
                             (others < own) | ((others == own) & (columns < (key_t)i)));
        }
        int place = sum_of(before);
        to.keys[place] = keys[i];
        if (VALUE_BYTES) to.values[place] = values[i];
    }
}

/* The first position after `start` whose key belongs before the previous one, or `stop`. */
INLINE long find_fall(global const key_t *keys, long start, long stop, key_t flip) {
    long at = start + 1;

    while (at < stop && ordinal(keys[at - 1], flip) <= ordinal(keys[at], flip))
        at++;
    return min(at, stop);
}

/* False, with nothing moved, unless each key belongs before the previous one. */
INLINE bool reverse_if_falling(pairs run, long length, key_t flip) {
    for (long i = 1; i < length; i++) {
        if (ordinal(run.keys[i - 1], flip) <= ordinal(run.keys[i], flip)) return false;
    }
    for (long low = 0, high = length - 1; low < high; low++, high--) {
        key_t key = run.keys[low];
        run.keys[low] = run.keys[high];
        run.keys[high] = key;
        if (!VALUE_BYTES) continue;
        value_t value = run.values[low];
        run.values[low] = run.values[high];
        run.values[high] = value;
    }
    return true;
}

/* Some bits of an ordinal's distance from the least one in its run. */
typedef struct {
    key_t flip;
    key_t least;
    uint shift;
} prefix_rule;

INLINE uint prefix_of(key_t key, prefix_rule rule) {
    return (uint)((ordinal(key, rule.flip) - rule.least) >> rule.shift);
}

INLINE void sum_before(place_t *counts, uint length) {
    place_t next = 0;

    for (uint i = 0; i < length; i++) {
        place_t count = counts[i];
        counts[i] = next;
        next += count;
    }
}

INLINE void move_by_digit(pairs to, pairs from, long length, place_t *places, prefix_rule rule,
                          uint mask) {
    _Pragma("unroll 4") for (long i = 0; i < length; i++) {
        key_t key = from.keys[i];
        place_t place = places[prefix_of(key, rule) & mask]++;
        to.keys[place] = key;
        if (VALUE_BYTES) to.values[place] = from.values[i];
    }
}

/* For keys that are not all equal. A prefix has all the bits that vary, or SPLIT_BITS at least. */
INLINE prefix_rule sort_by_prefix(pairs run, pairs spare, long length, key_t flip) {
    key_t least = ~(key_t)0;
    key_t most = 0;
    for (long i = 0; i < length; i++) {
        key_t own = ordinal(run.keys[i], flip);
        least = own < least ? own : least;
        most = own > most ? own : most;
    }

    uint varying = KEY_BITS - (uint)clz(most - least);
    uint wanted = min(64 - (uint)clz(length) + EXTRA_BITS, 2u * MOST_DIGIT_BITS);
    uint bits = min(varying, length > CACHED ? SPLIT_BITS : wanted);
    uint low_bits = bits > SPLIT_BITS ? bits / 2 : 0;
    uint low_mask = (1u << low_bits) - 1;
    prefix_rule rule = {flip, least, varying - bits};
    prefix_rule high_rule = {flip, least, rule.shift + low_bits};

    place_t lows[1 << MOST_DIGIT_BITS];
    place_t highs[1 << MOST_DIGIT_BITS];
    uint high_digits = (uint)((most - least) >> high_rule.shift) + 1;
    for (uint i = 0; i <= low_mask; i++)
        lows[i] = 0;
    for (uint i = 0; i < high_digits; i++)
        highs[i] = 0;
    _Pragma("unroll 4") for (long i = 0; i < length; i++) {
        uint prefix = prefix_of(run.keys[i], rule);
        if (low_bits) lows[prefix & low_mask]++;
        highs[prefix >> low_bits]++;
    }
    sum_before(lows, low_mask + 1);
    sum_before(highs, high_digits);

    if (low_bits) move_by_digit(spare, run, length, lows, rule, low_mask);
    else copy_pairs(spare, run, length);
    move_by_digit(run, spare, length, highs, high_rule, ~0u);
    return rule;
}

/* A part of a row that is in the order of its prefixes. */
typedef struct {
    long start;
    long stop;
    prefix_rule rule;
} level;

/* The keys that have the same prefix as the one at `at`. */
INLINE void find_ties(global const key_t *keys, level within, long at, long *start, long *stop) {
    uint prefix = prefix_of(keys[at], within.rule);

    *start = at;
    while (*start > within.start && prefix_of(keys[*start - 1], within.rule) == prefix)
        --*start;
    *stop = at + 1;
    while (*stop < within.stop && prefix_of(keys[*stop], within.rule) == prefix)
        ++*stop;
}

/* In place. Each level takes a byte or more off the bits that vary. */
INLINE void sort_run(pairs run, pairs spare, long length, key_t flip) {
    level levels[KEY_BYTES];
    int depth = 0;
    long start = 0;
    long stop = length;

    if (find_fall(run.keys, 0, length, flip) == length || reverse_if_falling(run, length, flip))
        return;
    for (;;) {
        pairs part = pairs_from(run, start);
        long at = stop;
        if (stop - start <= FEW) {
            sort_few(part, part, stop - start, flip);
        } else {
            level sorted = {start, stop, sort_by_prefix(part, spare, stop - start, flip)};
            if (sorted.rule.shift) {
                levels[depth++] = sorted;
                at = start;
            }
        }

        for (; depth; depth--) {
            at = find_fall(run.keys, at, levels[depth - 1].stop, flip);
            if (at < levels[depth - 1].stop) break;
        }
        if (!depth) return;
        find_ties(run.keys, levels[depth - 1], at, &start, &stop);
    }
}

/* Each work-item has `share` rows and, unless they are of FEW keys, one spare row. */
KERNEL void sort_rows(PAIRS(to), PAIRS(from), PAIRS(spare), long rows, long share, long length,
                      long flip) {
    for (long row = GROUP_ID * share; row < min(rows, (GROUP_ID + 1) * share); row++) {
        pairs to = PAIRS_AT(to, row * length);
        pairs from = PAIRS_AT(from, row * length);
        if (length <= FEW) {
            sort_few(to, from, length, flip);
        } else {
            copy_pairs(to, from, length);
            sort_run(to, PAIRS_AT(spare, GROUP_ID * length), length, flip);
        }
    }
}
