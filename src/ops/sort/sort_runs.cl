/* Sorts long rows on a CPU, with groups of one work-item, and one trip through memory to scatter.
 *
 * A row is cut into spans. A count, a scan and a scatter move each span's keys to their buckets in
 * the spare row. Then a work-item takes each bucket to the output, and sorts it there while it is
 * in the cache. The scatter gathers LINE keys of a bucket before it stores them, since 256 streams
 * of single keys evict each other.
 *
 * The host does not wait to learn whether a row goes by bytes. It queues the later passes too, and
 * the kernels that a row does not need return at once. */

/* Gives counts[row][span][bucket]. Four sets of counters keep equal keys from waiting in line. */
KERNEL void count_runs(STAGE) {
    long row = row_of_group(spans);
    if (pass && !goes_by_bytes(MAP_OF(row))) return;

    long start = span_of_group(spans) * span;
    long count = min(span, length - start);
    global const key_t *keys = FIRST(key_t, from_keys) + row * length + start;
    uint counters[4][DIGITS] = {{0}};
    uint buckets[BLOCK];

    long at = 0;
    for (; at + BLOCK <= count; at += BLOCK) {
        find_buckets(buckets, keys + at, BLOCK, MAP_OF(row), flip, pass);
        UNROLLED for (int i = 0; i < BLOCK; i++) counters[i % 4][buckets[i]]++;
    }
    find_buckets(buckets, keys + at, count - at, MAP_OF(row), flip, pass);
    for (int i = 0; i < count - at; i++)
        counters[0][buckets[i]]++;

    global place_t *counts = FIRST(place_t, counts) + GROUP_ID * DIGITS;
    for (int i = 0; i < DIGITS; i++)
        counts[i] = counters[0][i] + counters[1][i] + counters[2][i] + counters[3][i];
}

/* The keys and values of one bucket that are yet to be stored, each at its position modulo LINE. */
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
#if ON_CPU && FAST_PATHS && (defined(__x86_64__) || defined(__aarch64__))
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

KERNEL void scatter_runs(STAGE) {
    long row = row_of_group(spans);
    if (pass && !goes_by_bytes(MAP_OF(row))) return;

    long start = span_of_group(spans) * span;
    long count = min(span, length - start);
    global const place_t *starts = FIRST(place_t, counts) + GROUP_ID * DIGITS;
    pairs from = PAIRS_AT(from, row * length + start);

    /* Positions count from the start of a line in memory. */
    long skew = (to_keys_offset / KEY_BYTES + row * length) % LINE;
    pairs to = PAIRS_AT(to, row * length - skew);
    line lines[DIGITS] __attribute__((aligned(64)));
    place_t places[DIGITS];
    for (int bucket = 0; bucket < DIGITS; bucket++)
        places[bucket] = starts[bucket] + skew;

    for (long at = 0; at < count; at += BLOCK) {
        int block = min(count - at, (long)BLOCK);
        uint buckets[BLOCK];
        find_buckets(buckets, from.keys + at, block, MAP_OF(row), flip, pass);

        _Pragma("unroll 4") for (int i = 0; i < block; i++) {
            uint bucket = buckets[i];
            place_t place = places[bucket]++;
            lines[bucket].keys[place % LINE] = from.keys[at + i];
#if VALUE_BYTES
            lines[bucket].values[place % LINE] = from.values[at + i];
#endif
            if (place % LINE != LINE - 1) continue;

            long first = starts[bucket] + skew;
            if (place - (LINE - 1) >= first) store_line(to, lines + bucket, place - (LINE - 1));
            else store_part(to, lines + bucket, first, place + 1);
        }
    }

    for (int bucket = 0; bucket < DIGITS; bucket++) {
        long stop = places[bucket];
        store_part(to, lines + bucket, max((long)starts[bucket] + skew, stop - stop % LINE), stop);
    }
}

INLINE long start_of(global const place_t *starts, int bucket, long length) {
    return bucket < DIGITS ? starts[bucket] : length;
}

/* A row has DIGITS work-items. A bucket of one ordinal may be of any size and is in order, so each
 * work-item copies what such buckets have in its share of the row. */
KERNEL void finish_buckets(STAGE) {
    long row = row_of_group(DIGITS);
    if (goes_by_bytes(MAP_OF(row))) return;

    int own = span_of_group(DIGITS);
    long share = divide_up(length, DIGITS);
    global const place_t *starts = FIRST(place_t, counts) + row * spans * DIGITS;
    pairs to = PAIRS_AT(to, row * length);
    pairs spare = PAIRS_AT(from, row * length);

    for (int bucket = 0; bucket < DIGITS; bucket++) {
        if (!has_one_ordinal(MAP_OF(row), bucket)) continue;
        long start = max(start_of(starts, bucket, length), own * share);
        long stop = min(start_of(starts, bucket + 1, length), (own + 1) * share);
        copy_pairs(pairs_from(to, start), pairs_from(spare, start), stop - start);
    }
    if (has_one_ordinal(MAP_OF(row), own)) return;

    long start = starts[own];
    long count = start_of(starts, own + 1, length) - start;
    copy_pairs(pairs_from(to, start), pairs_from(spare, start), count);
    sort_run(pairs_from(to, start), pairs_from(spare, start), count, flip);
}
