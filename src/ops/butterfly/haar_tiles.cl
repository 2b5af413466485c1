/* The Haar transform's pass on a GPU: one tile to a group, in local memory.
 *
 * Both sides move as whole vectors in the order of memory, LOADS of them in flight for each
 * work-item, and a tile is read before any of it is written. A work-item does four levels on a set
 * of sixteen elements in registers, and then a sixteenth as many do the next four. */

#define SET_BITS 4
#define SET (1 << SET_BITS)

/* Up to four levels after the first `done`. A level is its own inverse. */
INLINE void mix_sets(const pass *work, local real_t *shared, int done, bool inverse) {
    int shift = work->column_bits + done;
    int sets = max(TILE >> done >> SET_BITS, 1 << work->column_bits);

    for (int set = ITEM; set < sets; set += GROUP) {
        local real_t *first = shared + slot_of(open_gap(set, work->column_bits, done + SET_BITS));
        real_t values[SET];

        UNROLLED for (int i = 0; i < SET; i++) {
            values[i] = i << shift < TILE ? first[slot_of(i << shift)] : 0;
        }
        UNROLLED for (int turn = 0; turn < SET_BITS; turn++) {
            int bit = inverse ? SET_BITS - 1 - turn : turn;
            if (done + bit >= work->levels) continue;
            UNROLLED for (int pair = 0; pair < SET / 2; pair++) {
                int low = pair << (bit + 1);
                if (low >= SET) continue;
                real_t a = values[low];
                real_t b = values[low + (1 << bit)];

                values[low] = (a + b) * ROOT_HALF;
                values[low + (1 << bit)] = (a - b) * ROOT_HALF;
            }
        }
        UNROLLED for (int i = 0; i < SET; i++) {
            if (i << shift < TILE) first[slot_of(i << shift)] = values[i];
        }
    }
}

/* Unrolling gives rows constant strides. */
INLINE void mix_tile(const pass *work, local real_t *shared, bool inverse) {
    int rounds = (TILE_BITS + SET_BITS - 1) / SET_BITS;

    finish_reading();
#if ROWS && PTX
    UNROLLED
#endif
    for (int round = 0; round < rounds; round++) {
        int done = (inverse ? rounds - 1 - round : round) * SET_BITS;

        if (done < work->levels) mix_sets(work, shared, done, inverse);
        group_sync();
    }
}

#define STEP (GROUP * WIDTH)
#define EACH_BATCH(first)                                                                          \
    for (int taken = 0, first = ITEM * WIDTH; taken < TILE;                                        \
         taken += LOADS * STEP, first += LOADS * STEP)
#define EACH_LOAD(i) UNROLLED for (int i = 0; i < LOADS; i++)
#define EACH_LANE(lane) UNROLLED for (int lane = 0; lane < WIDTH; lane++)

KERNEL void haar_forward(PASS) {
    local real_t shared[TILE + TILE / 32];
    if (STRETCH) span_bits = TILE_BITS;
    pass work = THE_PASS;
    corner start = corner_of(&work, GROUP_ID, TILE_BITS);

    EACH_BATCH(first) {
        lanes values[LOADS];

        EACH_LOAD(i) {
            global const real_t *from = signal_at(&work, start, first + i * STEP);
            values[i].all = from ? load_vector(from) : 0;
        }
        EACH_LOAD(i) {
            EACH_LANE(lane) shared[slot_of(first + i * STEP) + lane] = values[i].at[lane];
        }
    }
    mix_tile(&work, shared, false);
    for (int element = ITEM * WIDTH; element < TILE; element += STEP) {
        int slots[WIDTH];
        lanes value;

        find_slots(&work, element, slots);
        EACH_LANE(lane) value.at[lane] = shared[slots[lane]];
        store_coefficients(&work, start, element, value);
    }
}

KERNEL void haar_inverse(PASS) {
    local real_t shared[TILE + TILE / 32];
    if (STRETCH) span_bits = TILE_BITS;
    pass work = THE_PASS;
    corner start = corner_of(&work, GROUP_ID, TILE_BITS);

    EACH_BATCH(first) {
        lanes values[LOADS];

        EACH_LOAD(i) values[i].all = load_coefficients(&work, start, first + i * STEP);
        EACH_LOAD(i) {
            int slots[WIDTH];

            find_slots(&work, first + i * STEP, slots);
            EACH_LANE(lane) shared[slots[lane]] = values[i].at[lane];
        }
    }
    mix_tile(&work, shared, true);
    for (int element = ITEM * WIDTH; element < TILE; element += STEP) {
        global real_t *to = signal_at(&work, start, element);
        lanes value;

        EACH_LANE(lane) value.at[lane] = shared[slot_of(element) + lane];
        if (to) store_vector(to, value.all);
    }
}
