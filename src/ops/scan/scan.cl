/* Scans lines that are long, tile by tile; see tiles.cl. */

/* A run's sums within its stretch. Narrow integers wrap here as they will in the end. */
typedef struct __attribute__((aligned(16))) {
    out_t sums[RUN];
} held_run;

#if WARP == 1 && RUN == 16 && VECTORS

/* A vector is scanned in four shifts. `*sum` moves on to the next step. */
INLINE held_run scan_run(const total_t *values, total_t *sum) {
    typedef PASTE(total_t, 16) totals;
    totals own = (totals)(values[0], values[1], values[2], values[3], values[4], values[5],
                          values[6], values[7], values[8], values[9], values[10], values[11],
                          values[12], values[13], values[14], values[15]);
    totals none = 0;
    union {
        PASTE(out_t, 16) all;
        held_run run;
    } sums;

    own += (totals)(none.s0, own.s012, none.s0, own.s456, none.s0, own.s89a, none.s0, own.scde);
    own += (totals)(none.s01, own.s01, none.s01, own.s45, none.s01, own.s89, none.s01, own.scd);
    own += (totals)(none.s0123, own.s3333, none.s0123, own.sbbbb);
    own += (totals)(none.lo, own.s77777777);
    sums.all = PASTE(convert_, PASTE(out_t, 16))(
        *sum + (EXCLUSIVE ? (totals)(none.s0, own.s012, own.s3456, own.s789abcde) : own));
    *sum += own.sf;
    return sums.run;
}

#else

INLINE held_run scan_run(const total_t *values, total_t *sum) {
    total_t before = scan_step(values, sum);
    total_t own = 0;
    held_run run;

    UNROLLED for (int i = 0; i < RUN; i++) {
        total_t next = i ? own + values[i] : values[0];
        run.sums[i] = before + (EXCLUSIVE ? own : next);
        own = next;
    }
    return run;
}

#endif

/* Gives the stretch's total. */
INLINE total_t hold_stretch(const walk *path, place row, long start, int count,
                            local held_run *held) {
    total_t sum = 0;

    EACH_BATCH(first) {
        total_t values[BATCH][RUN];
        read_batch(path, row, start, count, first, values);
        UNROLLED for (int i = 0; i < BATCH; i++) {
            held[(first + i) * GROUP + ITEM] = scan_run(values[i], &sum);
        }
    }
    return sum;
}

INLINE void write_step(const walk *path, place row, long at, int count, held_run run,
                       total_t before) {
    UNROLLED for (int i = 0; i < RUN; i++) {
        run.sums[i] += before;
    }
    write_run(path, row, at, count, run.sums);
}

INLINE void write_stretch(const walk *path, place row, long start, int count,
                          local const held_run *held, total_t before) {
    if (count == TILE) {
        EACH_BATCH(first) {
            UNROLLED for (int step = first; step < first + BATCH; step++) {
                write_step(path, row, start + STEP_OFFSET(step), RUN, held[step * GROUP + ITEM],
                           before);
            }
        }
    } else {
        _Pragma("nounroll") for (int step = 0; step < STEPS; step++) {
            write_step(path, row, start + STEP_OFFSET(step), count - STEP_OFFSET(step),
                       held[step * GROUP + ITEM], before);
        }
    }
}

KERNEL void scan(WALK, SPANS) {
    BEGIN_WALK(path);
    BEGIN_SPAN(own);
    local total_t room[GROUP_ROOM];
    local held_run held[STEPS * GROUP];
    place row = seek_row(path, own.line);
    total_t earlier = SUM_AT_START(own);
    total_t within = 0;

    EACH_TILE(start, own) {
        total_t total;

        total_t before =
            scan_warps(hold_stretch(path, row, start, COUNT(start, own), held), room, &total);
        earlier += LEARN_EARLIER(own, total);
        write_stretch(path, row, start, COUNT(start, own), held, earlier + (within + before));
        within += total;
    }
    END_SPAN(own, earlier + within);
}
