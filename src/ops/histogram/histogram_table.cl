/* A tally in local memory: a row for each bin, and a column for each lane as far as ROOM allows.
 *
 * With 32 columns a warp's atomics never share a bank, whatever the data. Bins that do not fit in
 * one column are cut into slices. Each slice has its own work-groups, and neighbouring groups read
 * the same elements, so that all but one find them in the cache. */

typedef struct {
    local uint *table;
    uint first;
    uint rows;
    uint columns;
} tally;

INLINE tally tally_begin(local uint *room, global uint *scratch, uint slice, uint rows,
                         uint columns) {
#if SIZE == 1
    tally own = {room, 0, 256, ROOM / 256};
#else
    tally own = {room, slice * rows, rows, columns};
#endif
    for (uint i = ITEM; i < own.rows * own.columns; i += GROUP)
        room[i] = 0;
    group_sync();
    return own;
}

INLINE void tally_add(tally *own, binning rule, global uint *counts, uint bin, int turn) {
    uint row = bin - own->first;

    /* Counted in bytes, an address takes one multiply-add. */
    local char *column = (local char *)(own->table + (ITEM & (own->columns - 1)));
    if (SIZE == 1 || row < own->rows) atomic_inc((local uint *)(column + row * (4 * own->columns)));
}

INLINE void tally_end(tally *own, binning rule, global uint *counts) {
    group_sync();
    for (uint row = ITEM; row < own->rows; row += GROUP) {
        uint sum = 0;
        /* Each row starts at another column, and so in another bank. */
        for (uint i = 0; i < own->columns; i++)
            sum += own->table[row * own->columns + ((row + i) & (own->columns - 1))];
        deliver(rule, counts, own->first + row, sum);
    }
}
