/* One pass of the Walsh-Hadamard transform: some stages, on tiles in local memory.
 *
 * A stage pairs the elements that differ in one bit of the position, and stages may come in any
 * order. A work-item holds a window of a tile's bits, and does their stages in registers. The first
 * window is read from the array and the last is written to it, and those between are in local
 * memory. A work-item writes back the slots that it read, so one barrier to a window is enough, and
 * a tile is read before any of it is written.
 *
 * A GPU's tile has ROOM_BITS. A CPU's may have fewer, and its one work-item takes many turns. */

/* The stages within a vector. */
INLINE vector_t mix_lanes(vector_t v, int stages) {
#if WIDTH == 2
    if (stages & 1) v = (vector_t)(v.x + v.y, v.x - v.y);
#elif WIDTH == 4
    if (stages & 1) v = (vector_t)(v.x + v.y, v.x - v.y, v.z + v.w, v.z - v.w);
    if (stages & 2) v = (vector_t)(v.lo + v.hi, v.lo - v.hi);
#elif WIDTH == 8
    if (stages & 1) v = v.s10325476 + v * (vector_t)(1, -1, 1, -1, 1, -1, 1, -1);
    if (stages & 2) v = v.s23016745 + v * (vector_t)(1, 1, -1, -1, 1, 1, -1, -1);
    if (stages & 4) v = v.s45670123 + v * (vector_t)(1, 1, 1, 1, -1, -1, -1, -1);
#endif
    return v;
}

INLINE void mix_within(vector_t *values, int stages) {
    UNROLLED for (int bit = 0; bit < WIDTH_BITS; bit++) {
        if (!(stages >> bit & 1)) continue;
        UNROLLED for (int i = 0; i < HELD; i++) values[i] = mix_lanes(values[i], 1 << bit);
    }
}

INLINE void mix_between(vector_t *values, int stages) {
    UNROLLED for (int bit = 0; bit < HELD_BITS; bit++) {
        if (!(stages >> bit & 1)) continue;
        UNROLLED for (int pair = 0; pair < HELD / 2; pair++) {
            int low = open_gap(pair, bit, 1);
            vector_t a = values[low];
            vector_t b = values[low + (1 << bit)];

            values[low] = a + b;
            values[low + (1 << bit)] = a - b;
        }
    }
}

/* The window that starts at the lowest of some stages, or at bit 0 if there are none. */
INLINE int lowest_window(int stages, int top) {
    return clamp(31 - (int)clz(stages & -stages), 0, top);
}

/* The count is apart from the position, so that a compiler sees when there is only one turn. */
#define EACH_TURN(turn, top)                                                                       \
    for (int taken = 0, turn = ITEM; taken < 1 << (top); taken += GROUP, turn += GROUP)

/* Stages are a set of the tile's bits, which a program may fix as STAGES. Neighbouring groups take
 * neighbouring strips. */
KERNEL void wht_pass(SLABS(out), SLABS(in), long end, long columns, int column_bits,
                     int position_bits, int high_from, int given_bits, int given_stages,
                     float scale) {
    local vector_t shared[1 << (ROOM_BITS - WIDTH_BITS)];
    int bits = ON_CPU ? given_bits : ROOM_BITS;
    int stages = STAGES ? STAGES : given_stages;
    int low_bits = lowest_window(stages, bits);
    uint strips = (columns + LOW_BITS(column_bits)) >> column_bits;
    long number = (uint)GROUP_ID / strips;
    long column = (GROUP_ID - number * strips) << column_bits;
    long above = number >> (high_from - low_bits);
    long first = (number - (above << (high_from - low_bits))) << low_bits |
                 above << (high_from + bits - low_bits);
    tile cut = {column_bits, position_bits, low_bits, high_from, first, end, columns - column};
    slabs from = SLABS_OF(in);
    slabs to = SLABS_OF(out);
    vector_t values[HELD];

    from.first += column;
    to.first += column;

    /* A CPU goes from the lowest stage up. A GPU's first and last windows leave whole lines to
     * neighbours. */
    int top = bits - WIDTH_BITS - HELD_BITS;
    int left = stages >> WIDTH_BITS;
    int opening = ON_CPU ? lowest_window(left, top) : top;
    int closing = ON_CPU ? top : min(top, max(top - HELD_BITS, (int)LINE_BITS));

    window steps = window_at(cut, from, opening);
    EACH_TURN(turn, top) {
        fetch(values, shared, cut, from, &steps, open_gap(turn, opening, HELD_BITS));
        mix_within(values, stages);
        mix_between(values, left >> opening);
        put(shared, values, open_gap(turn, opening, HELD_BITS), opening);
    }
    left &= ~((HELD - 1) << opening);
    finish_reading();

    while (left & ~((HELD - 1) << closing)) {
        int at = lowest_window(left, top);

        EACH_TURN(turn, top) {
            take(values, shared, open_gap(turn, at, HELD_BITS), at);
            mix_between(values, left >> at);
            put(shared, values, open_gap(turn, at, HELD_BITS), at);
        }
        left &= ~((HELD - 1) << at);
        group_sync();
    }

    EACH_TURN(turn, top) {
        take(values, shared, open_gap(turn, closing, HELD_BITS), closing);
        mix_between(values, left >> closing);
        UNROLLED for (int i = 0; i < HELD; i++) values[i] *= (real_t)scale;
        steps = window_at(cut, to, closing);
        deliver(to, values, shared, cut, &steps, open_gap(turn, closing, HELD_BITS));
    }
}
