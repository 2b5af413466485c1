/* Copies matrices into rows of `pitch` elements, padded with zeros. The copy has fewer than 2^31
 * elements. */

#if TURNING

/* `in` is column-major. A group turns a square in local memory, so that it both reads and writes
 * runs. The pitch is a whole number of squares. */
KERNEL void align_rows(ARRAY(out), MATRIX(in), long batch, long rows, long columns, long pitch) {
    local factor_t square[SIDE][SIDE + 1];
    uint across = pitch / SIDE;
    uint down = divide_up(rows, SIDE);
    uint number = get_group_id(0);
    uint member = split(&number, down * across);
    long row = split(&number, across) * SIDE;
    long column = number * SIDE;
    global const factor_t *source =
        MEMBER(factor_t, in, member) + row * in_row_step + column * in_column_step;
    global factor_t *target = FIRST(factor_t, out) + (member * rows + row) * pitch + column;
    int x = (uint)ITEM % SIDE;
    int first = (uint)ITEM / SIDE;

    UNROLLED for (int i = 0; i < SIDE; i += GROUP / SIDE) {
        int y = first + i;
        bool inside = row + x < rows && column + y < columns;
        square[y][x] = inside ? source[x * in_row_step + y * in_column_step] : (factor_t)0;
    }
    group_sync();
    UNROLLED for (int i = 0; i < SIDE; i += GROUP / SIDE) {
        int y = first + i;
        if (row + y < rows) target[y * pitch + x] = square[x][y];
    }
}

#else

#define UNIT (16 / FACTOR_BYTES)

INLINE uint4 gather(global const factor_t *source, long step, long count) {
#define AT(i) ((i) < count ? source[(i)*step] : (factor_t)0)
#define PAIR(i) (AT(i) | (uint)AT((i) + 1) << 16)
#if FACTOR_BYTES == 2
    return (uint4)(PAIR(0), PAIR(2), PAIR(4), PAIR(6));
#elif FACTOR_BYTES == 4
    return as_uint4((float4)(AT(0), AT(1), AT(2), AT(3)));
#elif FACTOR_BYTES == 8
    return (uint4)(as_uint2(AT(0)), as_uint2(AT(1)));
#else
    return as_uint4(AT(0));
#endif
}

/* A work-item writes 16 bytes. */
KERNEL void align_rows(ARRAY(out), MATRIX(in), long batch, long rows, long columns, long pitch) {
    uint unit = GROUP_ID * GROUP + ITEM;
    uint place = unit;
    uint row = split(&place, pitch / UNIT);
    uint member = split(&row, rows);
    long column = place * UNIT;
    if (member >= batch) return;

    global const factor_t *source =
        MEMBER(factor_t, in, member) + row * in_row_step + column * in_column_step;
    FIRST(uint4, out)[unit] = gather(source, in_column_step, columns - column);
}

#endif
