/* Scans lines that are long, tile by tile; see tiles.cl. */

/* A run's sums within its stretch. Narrow integers wrap here as they will in the end. */
typedef struct __attribute__((aligned(16))) {
    out_t sums[RUN];
} held_run;

INLINE held_run scan_run(const total_t *values, total_t before) {
    held_run run;
    total_t sum = 0;

    UNROLLED for (int i = 0; i < RUN; i++) {
        total_t next = i ? sum + values[i] : values[0];
        run.sums[i] = before + (EXCLUSIVE ? sum : next);
        sum = next;
    }
    return run;
}

/* Gives the stretch's total. */
INLINE total_t hold_stretch(const walk *path, place row, long start, int count,
                            local held_run *held) {
    total_t sum = 0;

    EACH_BATCH(first) {
        total_t values[BATCH][RUN];
        read_batch(path, row, start, count, first, values);
        UNROLLED for (int i = 0; i < BATCH; i++) {
            held[(first + i) * GROUP + ITEM] = scan_run(values[i], scan_step(values[i], &sum));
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

        fetch_ahead(path, row, start, length);
        total_t before =
            scan_warps(hold_stretch(path, row, start, COUNT(start, own), held), room, &total);
        earlier += LEARN_EARLIER(own, total);
        write_stretch(path, row, start, COUNT(start, own), held, earlier + (within + before));
        within += total;
    }
    END_SPAN(own, earlier + within);
}
