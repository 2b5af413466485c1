/* The Haar transform's pass on a CPU: a run of tiles to a work-item, level by level.
 *
 * A level streams through its pairs in vectors. Its details go straight to or from their array, and
 * its approximations stay in the work-item's own stretch of scratch, which stays in the cache. A
 * slab that is transformed in place is first copied to the second half of that stretch. */

/* Some positions of some columns. */
typedef struct band {
    global real_t *first;
    long stride;
} band;

/* For the few elements that are left after the vectors. */
#define SCALAR _Pragma("clang loop vectorize(disable) unroll(disable)")

#if WIDTH == 8
#define INTERLEAVE(a, b) (vector_t)((a).s0, (b).s0, (a).s1, (b).s1, (a).s2, (b).s2, (a).s3, (b).s3)
#elif WIDTH == 4
#define INTERLEAVE(a, b) (vector_t)((a).s0, (b).s0, (a).s1, (b).s1)
#endif

INLINE void mix(global real_t *sum, global real_t *difference, real_t a, real_t b) {
    *sum = (a + b) * ROOT_HALF;
    *difference = (a - b) * ROOT_HALF;
}

INLINE void split_row(global real_t *sums, global real_t *differences, global const real_t *fine,
                      int pairs) {
    int pair = 0;

#if WIDTH > 1
    for (; pair + WIDTH <= pairs; pair += WIDTH) {
        vector_t low = load_vector(fine + 2 * pair);
        vector_t high = load_vector(fine + 2 * pair + WIDTH);
        vector_t a = (vector_t)(low.even, high.even);
        vector_t b = (vector_t)(low.odd, high.odd);

        store_vector(sums + pair, (a + b) * ROOT_HALF);
        store_vector(differences + pair, (a - b) * ROOT_HALF);
    }
#endif
    SCALAR for (; pair < pairs; pair++) {
        mix(sums + pair, differences + pair, fine[2 * pair], fine[2 * pair + 1]);
    }
}

INLINE void join_row(global real_t *fine, global const real_t *sums,
                     global const real_t *differences, int pairs) {
    int pair = 0;

#if WIDTH > 1
    for (; pair + WIDTH <= pairs; pair += WIDTH) {
        vector_t a = load_vector(sums + pair);
        vector_t b = load_vector(differences + pair);
        vector_t even = (a + b) * ROOT_HALF;
        vector_t odd = (a - b) * ROOT_HALF;

        store_vector(fine + 2 * pair, INTERLEAVE(even.lo, odd.lo));
        store_vector(fine + 2 * pair + WIDTH, INTERLEAVE(even.hi, odd.hi));
    }
#endif
    SCALAR for (; pair < pairs; pair++) {
        mix(fine + 2 * pair, fine + 2 * pair + 1, sums[pair], differences[pair]);
    }
}

INLINE void mix_columns(global real_t *sums, global real_t *differences, global const real_t *first,
                        global const real_t *second, int columns) {
    int column = 0;

    for (; column + WIDTH <= columns; column += WIDTH) {
        vector_t a = load_vector(first + column);
        vector_t b = load_vector(second + column);

        store_vector(sums + column, (a + b) * ROOT_HALF);
        store_vector(differences + column, (a - b) * ROOT_HALF);
    }
    SCALAR for (; column < columns; column++) {
        mix(sums + column, differences + column, first[column], second[column]);
    }
}

INLINE void run_level(band fine, band sums, band differences, int pairs, int columns) {
#if ROWS && INVERSE
    join_row(fine.first, sums.first, differences.first, pairs);
#elif ROWS
    split_row(sums.first, differences.first, fine.first, pairs);
#else
    for (int pair = 0; pair < pairs; pair++) {
        global real_t *even = fine.first + 2 * pair * fine.stride;
        global real_t *sum = sums.first + pair * sums.stride;
        global real_t *difference = differences.first + pair * differences.stride;

        if (INVERSE) mix_columns(even, even + fine.stride, sum, difference, columns);
        else mix_columns(sum, difference, even, even + fine.stride, columns);
    }
#endif
}

INLINE void copy_run(global real_t *to, global const real_t *from, int count) {
    int i = 0;

    for (; i + WIDTH <= count; i += WIDTH)
        store_vector(to + i, load_vector(from + i));
    SCALAR for (; i < count; i++) to[i] = from[i];
}

INLINE band set_aside(global real_t *room, band given, int positions, int columns) {
    band copy = {room, columns};

#if ROWS
    copy_run(room, given.first, positions);
#else
    for (int position = 0; position < positions; position++)
        copy_run(room + position * columns, given.first + position * given.stride, columns);
#endif
    return copy;
}

INLINE band band_at(slabs array, corner start) {
    band whole = {element_at(array, start.slab, 0, start.column), ROWS ? 1 : array.position_stride};
    return whole;
}

INLINE band skip(band whole, long positions) {
    whole.first += positions * whole.stride;
    return whole;
}

/* Level n's approximations start at position `positions` / 2^n of `own`. */
INLINE void run_slab(const pass *work, corner start, global real_t *room, int tile_bits,
                     bool in_place) {
    int positions = min(work->length - start.position, 1L << work->span_bits);
    int columns = ROWS ? 1 : min(work->columns - start.column, 1L << work->column_bits);
    band signal = skip(band_at(work->signal, start), start.position);
    band coarse = skip(band_at(work->coarse, start), start.position >> work->levels);
    band details = band_at(work->details, start);
    band own = {room, columns};

    if (in_place) {
        band copy = set_aside(room + (1 << tile_bits), signal, positions, columns);

        if (INVERSE) coarse = details = copy;
        else signal = copy;
    }
    for (int turn = 0; turn < work->levels; turn++) {
        int level = INVERSE ? work->levels - turn : turn + 1;
        int pairs = positions >> level;

        run_level(level == 1 ? signal : skip(own, 2 * pairs),
                  level == work->levels ? coarse : skip(own, pairs),
                  skip(details, (work->length + start.position) >> level), pairs, columns);
    }
}

#define SHORT_BITS 4

INLINE void mix_short_row(real_t *values, int pairs) {
    real_t before[1 << SHORT_BITS];

    UNROLLED for (int i = 0; i < 1 << SHORT_BITS; i++) before[i] = values[i];
    UNROLLED for (int pair = 0; pair < 1 << (SHORT_BITS - 1); pair++) {
        if (pair >= pairs) continue;
        real_t a = before[INVERSE ? pair : 2 * pair];
        real_t b = before[INVERSE ? pairs + pair : 2 * pair + 1];

        values[INVERSE ? 2 * pair : pair] = (a + b) * ROOT_HALF;
        values[INVERSE ? 2 * pair + 1 : pairs + pair] = (a - b) * ROOT_HALF;
    }
}

/* Every level of rows of a few elements, in registers. `bits` is a constant. */
INLINE void run_short_rows(const pass *work, long first, long end, int bits) {
    for (long row = first; row < end; row++) {
        global real_t *signal = element_at(work->signal, row, 0, 0);
        global real_t *coefficients = element_at(work->details, row, 0, 0);
        real_t values[1 << SHORT_BITS];

        UNROLLED for (int i = 0; i < 1 << SHORT_BITS; i++) {
            values[i] = i < 1 << bits ? (INVERSE ? coefficients : signal)[i] : 0;
        }
        UNROLLED for (int turn = 0; turn < SHORT_BITS; turn++) {
            if (turn < bits) mix_short_row(values, 1 << (INVERSE ? turn : bits - 1 - turn));
        }
        UNROLLED for (int i = 0; i < 1 << SHORT_BITS; i++) {
            if (i < 1 << bits) (INVERSE ? signal : coefficients)[i] = values[i];
        }
    }
}

INLINE void run_tile(const pass *work, long tile, global real_t *room, int tile_bits,
                     bool in_place) {
    corner start = corner_of(work, tile, tile_bits);
    long end = min(work->slab_count,
                   start.slab + (1 << (tile_bits - work->span_bits - work->column_bits)));

#if ROWS
    UNROLLED for (int bits = 1; bits <= SHORT_BITS; bits++) {
        if (work->length != 1 << bits || work->levels != bits) continue;
        run_short_rows(work, start.slab, end, bits);
        start.slab = end;
    }
#endif
    for (; start.slab < end; start.slab++)
        run_slab(work, start, room, tile_bits, in_place);
}

KERNEL void haar_runs(PASS, ARRAY(scratch), long tiles, int tile_bits, int in_place) {
    pass work = THE_PASS;
    global real_t *room = FIRST(real_t, scratch) + (GROUP_ID << (tile_bits + in_place));
    long share = divide_up(tiles, get_num_groups(0));

    for (long tile = GROUP_ID * share; tile < min(tiles, (GROUP_ID + 1) * share); tile++)
        run_tile(&work, tile, room, tile_bits, in_place);
}
