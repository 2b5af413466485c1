/* Map. A work-group takes ROUNDS tiles in a row. In a tile, each work-item first reads STEPS runs,
 * a group's width apart, and then writes them, so that several loads are under way at once. */

#define TILE (GROUP * STEPS * RUN)

KERNEL void map(WALK, long count, long rounds) {
    BEGIN_WALK(path);
    place row = seek_row(path, 0);
    long start = GROUP_ID * rounds * TILE;
    long end = min(start + rounds * TILE, count);

    for (; start + TILE <= end; start += TILE) {
        value_t values[STEPS][RUN];
        UNROLLED for (int step = 0; step < STEPS; step++) {
            read_run(path, row, start + (step * GROUP + ITEM) * RUN, RUN, 0, values[step]);
        }
        UNROLLED for (int step = 0; step < STEPS; step++) {
            write_run(path, row, start + (step * GROUP + ITEM) * RUN, RUN, values[step]);
        }
    }
    for (long i = start + ITEM; i < end; i += GROUP) {
        place at = seek(path, row, i);
        write_one(path, at, read_one(path, at));
    }
}
