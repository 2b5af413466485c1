/* Copies f16 matrices into rows that start at multiples of 16 bytes and are padded with zeros, as
 * the tensor cores' copies need them. A work-item writes 16 bytes, and there are fewer than 2^31.
 */

KERNEL void align_rows(ARRAY(out), MATRIX(in), long batch, long rows, long columns) {
    uint units = divide_up(columns, 8);
    uint position = GROUP_ID * GROUP + ITEM;
    uint line = position / units;
    uint member = line / (uint)rows;
    long column = (long)(position - line * units) * 8;
    if (member >= batch) return;

    global const ushort *source =
        MEMBER(ushort, in, member) + (line - member * rows) * in_row_step + column * in_column_step;
    uint pairs[4] = {0};
    UNROLLED for (int i = 0; i < 8; i++) {
        if (column + i < columns) pairs[i / 2] |= (uint)source[i * in_column_step] << i % 2 * 16;
    }
    FIRST(uint4, out)[position] = (uint4)(pairs[0], pairs[1], pairs[2], pairs[3]);
}
