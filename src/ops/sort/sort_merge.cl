/* Sorts rows that fit in local memory, in one launch and with no scratch.
 *
 * A group has GROUP * KEYS slots, and takes as many rows as fit at a pitch that is a power of two.
 * A slot holds an ordinal and the column that it came from. Sorted runs are merged in pairs, from
 * length 1 up: each key finds by bisection how many of the other run go before it. The slots beyond
 * a row's end hold the greatest ordinal, and stay where they are.
 *
 * Keys and values are fetched by column at the end, all before any is stored, as the output may be
 * the input. */

#define SLOTS (GROUP * KEYS)

/* How many keys of the other run go before the one in this slot. Ties go to the earlier run. */
INLINE uint count_before(local const key_t *ordinals, key_t own, uint slot, uint run) {
    local const key_t *others = ordinals + ((slot ^ run) & -run);
    bool is_later = slot & run;
    uint found = 0;

    if (is_later && own == ~(key_t)0) return run;
    key_t bound = own + is_later;
    for (uint step = run / 2; step; step /= 2)
        found += others[found + step - 1] < bound ? step : 0;
    return found + (others[found] < bound);
}

/* Moves each key to its place in a run of twice the length. */
INLINE void merge_runs(local key_t *ordinals, local ushort *columns, uint run, uint live) {
    key_t own[KEYS];
    ushort column[KEYS];
    uint places[KEYS];

    UNROLLED for (int i = 0; i < KEYS; i++) {
        if (!(live >> i & 1)) continue;
        uint slot = i * GROUP + ITEM;
        own[i] = ordinals[slot];
        column[i] = columns[slot];
        places[i] = (slot & ~run) + count_before(ordinals, own[i], slot, run);
    }
    group_sync();

    UNROLLED for (int i = 0; i < KEYS; i++) {
        if (!(live >> i & 1)) continue;
        ordinals[places[i]] = own[i];
        columns[places[i]] = column[i];
    }
    group_sync();
}

KERNEL void merge_rows(PAIRS(to), PAIRS(from), long rows, long length, long flip) {
    local key_t ordinals[SLOTS];
    local ushort columns[SLOTS];

    uint pitch_bits = 32 - clz((uint)length - 1);
    uint pitch = 1u << pitch_bits;
    long first_row = GROUP_ID * (SLOTS >> pitch_bits);
    pairs from = PAIRS_AT(from, first_row * length);
    pairs to = PAIRS_AT(to, first_row * length);

    uint live = 0;
    UNROLLED for (int i = 0; i < KEYS; i++) {
        uint slot = i * GROUP + ITEM;
        uint row = slot >> pitch_bits;
        uint column = slot & (pitch - 1);
        bool is_live = column < length && row < rows - first_row;
        live |= (uint)is_live << i;
        ordinals[slot] =
            is_live ? ordinal(from.keys[row * (uint)length + column], flip) : ~(key_t)0;
        columns[slot] = column;
    }
    group_sync();

    _Pragma("unroll 1") for (uint run = 1; run < pitch; run *= 2) {
        merge_runs(ordinals, columns, run, live);
    }

    key_t keys[KEYS];
    value_t values[KEYS];
    UNROLLED for (int i = 0; i < KEYS; i++) {
        uint slot = i * GROUP + ITEM;
        uint at = live >> i & 1 ? (slot >> pitch_bits) * (uint)length + columns[slot] : 0;
        keys[i] = from.keys[at];
        if (VALUE_BYTES) values[i] = from.values[at];
    }
    barrier(CLK_GLOBAL_MEM_FENCE);

    UNROLLED for (int i = 0; i < KEYS; i++) {
        if (!(live >> i & 1)) continue;
        uint slot = i * GROUP + ITEM;
        uint at = (slot >> pitch_bits) * (uint)length + (slot & (pitch - 1));
        to.keys[at] = keys[i];
        if (VALUE_BYTES) to.values[at] = values[i];
    }
}
