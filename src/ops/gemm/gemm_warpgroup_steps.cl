/* Adds up a tile with gemm_warpgroup.cl.
 *
 * Two stages may be with the tensor cores at once, so that they never run dry. The others are being
 * filled. */

INLINE void add_terms(float sums[SUM_ROWS][SUM_COLUMNS], feeds *from, local staged_t *stages) {
    int terms = from->terms_left;
    int reading = 0;
    int filling = (STAGES - 2) * STAGE_ROOM;

    for (int stage = 0; stage < filling; stage += STAGE_ROOM)
        fetch(from, stages + stage);
    pin(sums);

    do {
        ulong a = describe(stages + reading + (uint)ITEM / 128 * ROOM(64, A_ALONG));
        ulong b = describe(stages + reading + ROOM(A_LINES, A_ALONG));

        AWAIT_STAGES(STAGES - 3);
        INSTRUCTION("fence.proxy.async.shared::cta");
        group_sync();
        INSTRUCTION("wgmma.fence.sync.aligned");
        UNROLLED for (int step = 0; step < DEPTH / 16; step++)
            start_multiplying(sums, a + step * NEXT_TERMS(A_ALONG), b + step * NEXT_TERMS(B_ALONG));
        INSTRUCTION("wgmma.commit_group.sync.aligned");

        fetch(from, stages + filling);
        filling = stage_after(filling);
        reading = stage_after(reading);
        INSTRUCTION("wgmma.wait_group.sync.aligned 1");
        terms -= DEPTH;
    } while (terms > 0);

    INSTRUCTION("wgmma.wait_group.sync.aligned 0");
    pin(sums);
    AWAIT_STAGES(0);
}
