/* Adds up a tile with an engine that multiplies fragments in registers.
 *
 * Each step's fragment is read during the step before, also across stages, so that no work-item
 * waits for local memory after a barrier. The stage that has just been read is the next to fill. */

#define STEPS (DEPTH / STEP)

/* NVIDIA's compiler would move the reads that end the loop to its start, and undo that. */
INLINE void keep_reads_here(void) {
#if ASYNC
    __asm__ volatile("" ::: "memory");
#endif
}

INLINE void add_terms(sum_t sums[SUM_ROWS][SUM_COLUMNS], feeds *from, local staged_t *stages) {
    int terms = from->terms_left;
    int reading = 0;
    int filling = (STAGES - 1) * STAGE_ROOM;
    fragment fragments[2];

    for (int stage = 0; stage < filling; stage += STAGE_ROOM) {
        fetch(from, stages + stage);
        land(from, stages + stage);
    }
    AWAIT_STAGES(STAGES - 2);
    group_sync();
    read_fragment(&fragments[0], stages, 0);

    do {
        fetch(from, stages + filling);
        UNROLLED for (int step = 0; step < STEPS - 1; step++) {
            read_fragment(&fragments[(step + 1) % 2], stages + reading, (step + 1) * STEP);
            accumulate(sums, &fragments[step % 2]);
        }
        land(from, stages + filling);
        filling = reading;
        reading = stage_after(reading);
        AWAIT_STAGES(STAGES - 2);
        group_sync();
        read_fragment(&fragments[0], stages + reading, 0);
        keep_reads_here();
        accumulate(sums, &fragments[1]);
        terms -= DEPTH;
    } while (terms > 0);
    AWAIT_STAGES(0);
}
