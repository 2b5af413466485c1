/* Cuts the ordinals of a row into at most DIGITS buckets of about equal size, going by a sample.
 *
 * A key that is frequent gets a bucket to itself. The sample's range is also cut into CELLS equal
 * cells, and buckets end where cells do if that keeps them small. So a key's bucket is one look-up
 * away, and takes a few steps of bisection more only in a row whose keys crowd together. A sample
 * that misleads costs time, and changes no result.
 *
 * For 32-bit keys, many steps cost more than buckets save. Such a row is sorted by bytes: a key's
 * bucket is its digit in each of four passes. */

#define CELLS 8192
#define MOST_SAMPLES 4096
#define MOST_STEPS 3
#define BLOCK 64
#define AT_ONCE 8
#define LAST_ORDINAL (~(key_t)0)

typedef struct {
    key_t least;
    uint shift;
} cell_rule;

typedef struct {
    cell_rule cells;
    uint steps;              /* of the bisection; 0 if no bucket ends inside a cell */
    key_t lasts[2 * DIGITS]; /* the greatest ordinal of each bucket, with room to overshoot */
    uchar firsts[CELLS];     /* the first bucket of each cell */
} bucket_map;

typedef char map_fits[sizeof(bucket_map) <= MAP_BYTES ? 1 : -1];

/* The parameters of each kernel that uses a map. */
#define STAGE                                                                                      \
    PAIRS(to), PAIRS(from), ARRAY(counts), ARRAY(maps), long length, long span, long spans,        \
        long flip, long pass
#define MAP_OF(row) ((global bucket_map *)(FIRST(char, maps) + MAP_BYTES * (row)))

INLINE uint cell_of(key_t own, cell_rule rule) {
    key_t cell = (max(own, rule.least) - rule.least) >> rule.shift;
    return cell < CELLS ? (uint)cell : CELLS - 1;
}

INLINE bool goes_by_bytes(global const bucket_map *map) {
    return BYTE_PASSES && map->steps > MOST_STEPS;
}

/* AT_ONCE searches overlap in time, and stay in registers. A choice in place of the shift would
 * be compiled to a branch. */
INLINE void bisect(uint *buckets, const key_t *ordinals, global const bucket_map *map) {
    size_t found[AT_ONCE];

    UNROLLED for (int i = 0; i < AT_ONCE; i++) found[i] = map->firsts[buckets[i]];
    for (size_t bit = map->steps; bit--;) {
        global const key_t *lasts = map->lasts + ((size_t)1 << bit) - 1;
        UNROLLED for (int i = 0; i < AT_ONCE; i++) {
            found[i] += (size_t)(lasts[found[i]] < ordinals[i]) << bit;
        }
    }
    UNROLLED for (int i = 0; i < AT_ONCE; i++) buckets[i] = found[i];
}

/* For up to BLOCK keys. */
INLINE void find_buckets(uint *buckets, global const key_t *keys, int count,
                         global const bucket_map *map, key_t flip, uint pass) {
    cell_rule cells = map->cells;
    key_t ordinals[BLOCK];

    if (goes_by_bytes(map)) {
        for (int i = 0; i < count; i++)
            buckets[i] = digit_of(keys[i], rule_of_pass(pass, flip));
        return;
    }
    for (int i = 0; i < count; i++)
        ordinals[i] = ordinal(keys[i], flip);
    for (int i = count; i < BLOCK; i++)
        ordinals[i] = 0;
    for (int i = 0; i < BLOCK; i++)
        buckets[i] = cell_of(ordinals[i], cells);
    if (map->steps) {
        for (int i = 0; i < BLOCK; i += AT_ONCE)
            bisect(buckets + i, ordinals + i, map);
    } else {
        UNROLLED for (int i = 0; i < BLOCK; i++) buckets[i] = map->firsts[buckets[i]];
    }
}

INLINE bool has_one_ordinal(global const bucket_map *map, int bucket) {
    return map->lasts[bucket] == (bucket ? map->lasts[bucket - 1] + 1 : 0);
}

/* The DIGITS - 1 ordinals that cut a sample evenly. One key is drawn from each stretch of the row,
 * at a scattered position so that no period in the data is met. */
INLINE void find_quantiles(key_t *quantiles, pairs row, pairs spare, long length, key_t flip) {
    int each = (int)clamp(length / (DIGITS * DIGITS), 2L, (long)MOST_SAMPLES / DIGITS);
    int samples = each * DIGITS;
    long stretch = length / samples;

    for (int i = 0; i < samples; i++) {
        uint scattered = (uint)(i * i) * 2654435761u;
        long at = i * stretch + (long)((ulong)stretch * (scattered >> 16) >> 16);
        copy_pairs(pairs_from(spare, i), pairs_from(row, at), 1);
    }
    sort_run(spare, pairs_from(spare, samples), samples, flip);
    for (int i = 0; i < DIGITS - 1; i++)
        quantiles[i] = ordinal(spare.keys[(i + 1) * each], flip);
}

/* A frequent key makes two ends, but takes up two quantiles or more. */
INLINE void end_buckets(global key_t *lasts, const key_t *quantiles, cell_rule cells) {
    int count = 0;

    for (int i = 0; i < DIGITS - 1; i++) {
        key_t last = quantiles[i];
        if (count && last <= lasts[count - 1]) continue;

        if (i + 1 < DIGITS - 1 && quantiles[i + 1] == last) {
            if (last != (count ? lasts[count - 1] + 1 : 0)) lasts[count++] = last - 1;
        } else if (i + 2 >= DIGITS - 1 ||
                   cell_of(quantiles[i + 2], cells) != cell_of(last, cells)) {
            key_t rest_of_cell = ~(last - cells.least) & (((key_t)1 << cells.shift) - 1);
            last += min(rest_of_cell, LAST_ORDINAL - last);
        }
        lasts[count++] = last;
    }
    while (count < 2 * DIGITS)
        lasts[count++] = LAST_ORDINAL;
}

INLINE void index_cells(global bucket_map *map, cell_rule cells) {
    uint bucket = 0;
    uint most_inside = 0;

    for (uint cell = 0; cell < CELLS; cell++) {
        uint inside = 0;
        map->firsts[cell] = bucket;
        for (; map->lasts[bucket] != LAST_ORDINAL; bucket++) {
            if (cell_of(map->lasts[bucket], cells) != cell) break;
            inside += cell_of(map->lasts[bucket] + 1, cells) == cell;
        }
        most_inside = max(most_inside, inside);
    }
    map->cells = cells;
    map->steps = 32 - clz(most_inside);
}

/* The sample is sorted in `to`. */
KERNEL void choose_buckets(STAGE) {
    key_t quantiles[DIGITS - 1];
    find_quantiles(quantiles, PAIRS_AT(from, GROUP_ID * length), PAIRS_AT(to, GROUP_ID * length),
                   length, flip);

    /* The last cell is left for keys beyond the quantiles. */
    cell_rule cells = {quantiles[0], 0};
    while (cell_of(quantiles[DIGITS - 2], cells) == CELLS - 1)
        cells.shift++;
    end_buckets(MAP_OF(GROUP_ID)->lasts, quantiles, cells);
    index_cells(MAP_OF(GROUP_ID), cells);
}
