/* Selects, tile by tile; see tiles.cl. Each warp packs what it keeps in local memory, from where it
 * leaves in whole lines of memory. */

#define STRETCH (WARP * STEPS * RUN)

INLINE void pack_run(const value_t *values, uint rank, local element_t *packed) {
    UNROLLED for (int i = 0; i < RUN; i++) {
        /* With one lane, a stray store does no harm, and costs less than a branch. */
        if (WARP == 1 || values[i].kept) packed[rank] = values[i].element;
        rank += values[i].kept;
    }
}

/* Gives how many it kept. */
INLINE uint pack_stretch(const walk *path, place row, long start, int count,
                         local element_t *packed) {
    uint kept = 0;

    EACH_BATCH(first) {
        value_t values[BATCH][RUN];
        read_batch(path, row, start, count, first, values);
        UNROLLED for (int i = 0; i < BATCH; i++) {
            pack_run(values[i], scan_step(values[i], &kept), packed);
        }
    }
    warp_sync();
    return kept;
}

INLINE void write_packed(global element_t *to, long stride, local const element_t *packed,
                         int count) {
    if (stride == 1) {
        for (int i = LANE; i < count; i += WARP)
            to[i] = packed[i];
    } else {
        _Pragma("nounroll") for (int i = LANE; i < count; i += WARP) to[i * stride] = packed[i];
    }
    warp_sync();
}

KERNEL void select_kept(WALK, SPANS, ARRAY(out), long stride, long capacity) {
    BEGIN_WALK(path);
    BEGIN_SPAN(own);
    local total_t room[GROUP_ROOM];
    local element_t packed[WARPS][STRETCH];
    place row = seek_row(path, 0);
    ulong earlier = SUM_AT_START(own);

    EACH_TILE(start, own) {
        uint total;

        uint kept = pack_stretch(path, row, start, COUNT(start, own), packed[WARP_ID]);
        uint before = scan_warps(kept, room, &total);
        earlier += LEARN_EARLIER(own, total);

        long first = min((long)(earlier + before), capacity);
        write_packed(FIRST(element_t, out) + first * stride, stride, packed[WARP_ID],
                     min(capacity - first, (long)kept));
        earlier += total;
    }
    END_SPAN(own, earlier);
}
