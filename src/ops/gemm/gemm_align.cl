/* Copies matrices into rows of `pitch` elements, padded with zeros. A work-item writes a unit of 16
 * bytes, and there are fewer than 2^31 of them.
 *
 * Neighbours read neighbouring elements. Where `in` is column-major that makes them write different
 * rows, so they take two units each, which is a whole sector of memory. */

#define UNIT (16 / FACTOR_BYTES)
#define COUNT (TURNING ? 2 * UNIT : UNIT)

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

KERNEL void align_rows(ARRAY(out), MATRIX(in), long batch, long rows, long columns, long pitch) {
    uint across = pitch / COUNT;
    uint position = GROUP_ID * GROUP + ITEM;
    uint member = position / (uint)(rows * across);
    if (member >= batch) return;

    position -= member * rows * across;
    uint slower = position / (TURNING ? (uint)rows : across);
    uint faster = position - slower * (TURNING ? (uint)rows : across);
    long row = TURNING ? faster : slower;
    long column = (long)(TURNING ? slower : faster) * COUNT;

    global const factor_t *source =
        MEMBER(factor_t, in, member) + row * in_row_step + column * in_column_step;
    global uint4 *target =
        (global uint4 *)(FIRST(factor_t, out) + (member * rows + row) * pitch + column);
    uint4 first = gather(source, in_column_step, columns - column);
    if (TURNING)
        target[1] = gather(source + UNIT * in_column_step, in_column_step, columns - column - UNIT);
    target[0] = first;
}
