/* A radix sort from the lowest byte up, for CPUs: groups of one work-item, each with a long run and
 * private counters.
 *
 * A work-item sorts whole rows where there are enough of them, or they are short. Otherwise a row
 * is cut into spans, and each pass is a count, a scan and a scatter. That scatter gathers LINE keys
 * of a digit before it stores them, since 256 streams of single keys evict each other. */

#define FEW 96

#define key8_t PASTE(key_t, 8)

INLINE void move_pair(pairs to, place_t place, pairs from, place_t at, key_t key) {
    to.keys[place] = key;
    if (VALUE_BYTES) to.values[place] = from.values[at];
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

/* Passes in which all keys have the same digit are left out. */
INLINE void sort_row(pairs to, pairs from, pairs spare, place_t length, key_t flip) {
    place_t counts[KEY_BYTES][DIGITS] = {{0}};

    for (place_t i = 0; i < length; i++) {
        key_t digits = ordinal(from.keys[i], flip);
        UNROLLED for (int pass = 0; pass < KEY_BYTES; pass++) {
            counts[pass][(digits >> 8 * pass) % DIGITS]++;
        }
    }

    for (int pass = 0; pass < KEY_BYTES; pass++) {
        digit_rule rule = rule_of_pass(pass, flip);
        place_t *places = counts[pass];
        if (places[digit_of(from.keys[0], rule)] == length) continue;

        place_t next = 0;
        for (int digit = 0; digit < DIGITS; digit++) {
            place_t count = places[digit];
            places[digit] = next;
            next += count;
        }

        pairs target = from.keys == spare.keys ? to : spare;
        for (place_t i = 0; i < length; i++) {
            key_t key = from.keys[i];
            move_pair(target, places[digit_of(key, rule)]++, from, i, key);
        }
        from = target;
    }

    if (from.keys == to.keys && from.values == to.values) return;
    for (place_t i = 0; i < length; i++)
        move_pair(to, i, from, i, from.keys[i]);
}

/* Each work-item has `share` rows and, unless they are of FEW keys, one spare row. */
KERNEL void sort_rows(PAIRS(to), PAIRS(from), PAIRS(spare), long rows, long share, long length,
                      long flip) {
    for (long row = GROUP_ID * share; row < min(rows, (GROUP_ID + 1) * share); row++) {
        pairs to = PAIRS_AT(to, row * length);
        pairs from = PAIRS_AT(from, row * length);
        if (length <= FEW) sort_few(to, from, length, flip);
        else sort_row(to, from, PAIRS_AT(spare, GROUP_ID * length), length, flip);
    }
}

/* Gives counts[row][span][digit]. Four sets of counters keep equal digits from waiting in line. */
KERNEL void count_runs(ARRAY(counts), ARRAY(keys), long length, long span, long spans, long flip,
                       long pass) {
    long start = span_of_group(spans) * span;
    global const key_t *keys = FIRST(key_t, keys) + row_of_group(spans) * length + start;
    long count = min(span, length - start);
    digit_rule rule = rule_of_pass(pass, flip);
    uint counters[4][DIGITS] = {{0}};

    long at = 0;
    for (; at + 4 <= count; at += 4) {
        UNROLLED for (int i = 0; i < 4; i++) counters[i][digit_of(keys[at + i], rule)]++;
    }
    for (; at < count; at++)
        counters[0][digit_of(keys[at], rule)]++;

    global place_t *counts = FIRST(place_t, counts) + GROUP_ID * DIGITS;
    for (int i = 0; i < DIGITS; i++)
        counts[i] = counters[0][i] + counters[1][i] + counters[2][i] + counters[3][i];
}

/* The keys and values of one digit that are yet to be stored, each at its position modulo LINE. */
typedef struct {
    key_t keys[LINE];
#if VALUE_BYTES
    value_t values[LINE];
#endif
} line;

INLINE void store_pair(pairs to, long place, const line *held, int slot) {
    to.keys[place] = held->keys[slot];
#if VALUE_BYTES
    to.values[place] = held->values[slot];
#endif
}

INLINE void store_part(pairs to, const line *held, long start, long stop) {
    for (long place = start; place < stop; place++)
        store_pair(to, place, held, place % LINE);
}

/* No processor follows 256 streams by itself. A prefetch never faults, so any address will do. */
INLINE void expect_line(global void *start, int bytes) {
#if ON_CPU && (defined(__x86_64__) || defined(__aarch64__))
    UNROLLED for (int at = 0; at < bytes; at += 64)
        __builtin_prefetch((const void *)((size_t)start + at), 1, 2);
#endif
}

INLINE void store_line(pairs to, const line *held, long start) {
    expect_line(to.keys + start + LINE, LINE * KEY_BYTES);
    expect_line(to.values + start + LINE, LINE * VALUE_BYTES);
    UNROLLED for (int i = 0; i < LINE; i++) to.keys[start + i] = held->keys[i];
#if VALUE_BYTES
    UNROLLED for (int i = 0; i < LINE; i++) to.values[start + i] = held->values[i];
#endif
}

KERNEL void scatter_runs(PAIRS(to), PAIRS(from), ARRAY(starts), long length, long span, long spans,
                         long flip, long pass) {
    long row = row_of_group(spans);
    long start = span_of_group(spans) * span;
    long count = min(span, length - start);
    digit_rule rule = rule_of_pass(pass, flip);
    global const place_t *starts = FIRST(place_t, starts) + GROUP_ID * DIGITS;
    pairs from = PAIRS_AT(from, row * length + start);

    /* Positions count from the start of a line in memory. */
    long skew = (to_keys_offset / KEY_BYTES + row * length) % LINE;
    pairs to = PAIRS_AT(to, row * length - skew);
    line lines[DIGITS] __attribute__((aligned(64)));
    place_t places[DIGITS];
    for (int digit = 0; digit < DIGITS; digit++)
        places[digit] = starts[digit] + skew;

    for (long i = 0; i < count; i++) {
        key_t key = from.keys[i];
        uint digit = digit_of(key, rule);
        place_t place = places[digit]++;
        lines[digit].keys[place % LINE] = key;
#if VALUE_BYTES
        lines[digit].values[place % LINE] = from.values[i];
#endif
        if (place % LINE != LINE - 1) continue;

        long first = starts[digit] + skew;
        if (place - (LINE - 1) >= first) store_line(to, lines + digit, place - (LINE - 1));
        else store_part(to, lines + digit, first, place + 1);
    }

    for (int digit = 0; digit < DIGITS; digit++) {
        long stop = places[digit];
        store_part(to, lines + digit, max((long)starts[digit] + skew, stop - stop % LINE), stop);
    }
}
