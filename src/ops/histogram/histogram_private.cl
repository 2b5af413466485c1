/* A tally for CPUs: each work-item has tables of its own in global scratch, and needs no atomics.
 *
 * Successive elements take turns at the tables, so that equal values do not wait for each other's
 * stores. A cache line after each table keeps them from aliasing in the cache. */

#define GAP 16

typedef struct {
    global uint *tables;
    uint rows;
    uint columns;
} tally;

INLINE tally tally_begin(local uint *room, global uint *scratch, uint slice, uint rows,
                         uint columns) {
#if SIZE == 1
    rows = 256;
    columns = 8;
#endif
    uint words = (rows + GAP) * columns;
    tally own = {scratch + GROUP_ID * words, rows, columns};
    for (uint i = 0; i < words; i++)
        own.tables[i] = 0;
    return own;
}

INLINE void tally_add(tally *own, binning rule, global uint *counts, uint bin, int turn) {
    global uint *table = own->tables + (turn & (own->columns - 1)) * (own->rows + GAP);
    if (SIZE <= 2 || bin != NO_BIN) table[bin]++;
}

INLINE void tally_end(tally *own, binning rule, global uint *counts) {
    for (uint row = 0; row < own->rows; row++) {
        uint sum = 0;
        for (uint i = 0; i < own->columns; i++)
            sum += own->tables[i * (own->rows + GAP) + row];
        deliver(rule, counts, row, sum);
    }
}
