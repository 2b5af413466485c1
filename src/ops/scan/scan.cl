/* Scans lines that are long, tile by tile; see tiles.cl. */

INLINE void scan_run(const total_t *values, total_t before, out_t *results) {
    total_t sum = 0;

    UNROLLED for (int i = 0; i < RUN; i++) {
        total_t next = i ? sum + values[i] : values[0];
        results[i] = before + (EXCLUSIVE ? sum : next);
        sum = next;
    }
}

KERNEL void scan(WALK, SPANS) {
    BEGIN_WALK(path);
    BEGIN_SPAN(own);
    local total_t room[GROUP_ROOM];
    place row = seek_row(path, own.line);
    total_t earlier = SUM_AT_START(own);
    total_t within = 0;

    EACH_TILE(start, own) {
        total_t values[STEPS][RUN];
        total_t before[STEPS];

        read_tile(path, row, start, own.end, values);
        total_t total = scan_runs(values, room, before);
        earlier += LEARN_EARLIER(own, total);

        int count = min(own.end - start, (long)TILE);
        UNROLLED for (int step = 0; step < STEPS; step++) {
            out_t results[RUN];
            scan_run(values[step], earlier + (within + before[step]), results);
            write_run(path, row, start + STEP_OFFSET(step), count - STEP_OFFSET(step), results);
        }
        within += total;
    }
    END_SPAN(own, earlier + within);
}
