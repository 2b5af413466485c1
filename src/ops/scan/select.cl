/* Selects, tile by tile; see tiles.cl. What a tile keeps is packed in local memory first, so that
 * it leaves in whole lines of memory. */

INLINE void pack_run(const value_t *values, uint rank, local element_t *packed) {
    UNROLLED for (int i = 0; i < RUN; i++) {
        /* With one work-item, a stray store does no harm, and costs less than a branch. */
        if (GROUP == 1 || values[i].kept) packed[rank] = values[i].element;
        rank += values[i].kept;
    }
}

KERNEL void select_kept(WALK, SPANS, ARRAY(out), long stride, long capacity) {
    BEGIN_WALK(path);
    BEGIN_SPAN(own);
    local total_t room[GROUP_ROOM];
    local element_t packed[TILE];
    place row = seek_row(path, 0);
    ulong earlier = SUM_AT_START(own);

    EACH_TILE(start, own) {
        value_t values[STEPS][RUN];
        uint before[STEPS];

        read_tile(path, row, start, own.end, values);
        uint total = scan_runs(values, room, before);
        UNROLLED for (int step = 0; step < STEPS; step++) {
            pack_run(values[step], before[step], packed);
        }
        earlier += LEARN_EARLIER(own, total);
        if (!CHAINED) group_sync();

        int count = clamp(capacity - (long)earlier, 0L, (long)total);
        global element_t *to = FIRST(element_t, out) + (count ? (long)earlier * stride : 0);
        if (stride == 1) {
            for (int i = ITEM; i < count; i += GROUP)
                to[i] = packed[i];
        } else {
            for (int i = ITEM; i < count; i += GROUP)
                to[i * stride] = packed[i];
        }
        if (!CHAINED) group_sync();
        earlier += total;
    }
    END_SPAN(own, earlier);
}
