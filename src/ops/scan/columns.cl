/* Scans lines that are many, or short. They lie side by side in the walk, and each work-item goes
 * down a run of them from end to end. */

KERNEL void scan(WALK, ARRAY(carried), ARRAY(ends), long lines, long length) {
    BEGIN_WALK(path);
    long line = (GROUP_ID * GROUP + ITEM) * RUN;
    total_t sums[RUN];
    if (line >= lines) return;

    UNROLLED for (int i = 0; i < RUN; i++) {
        sums[i] = carried_buffer && line + i < lines ? FIRST(total_t, carried)[line + i] : 0;
    }
    for (long first = 0; first < length; first += STEPS) {
        total_t values[STEPS][RUN];

        UNROLLED for (int step = 0; step < STEPS; step++) {
            read_run(path, seek_row(path, first + step), line,
                     first + step < length ? lines - line : 0, 0, values[step]);
        }
        UNROLLED for (int step = 0; step < STEPS; step++) {
            out_t results[RUN];
            UNROLLED for (int i = 0; i < RUN; i++) {
                results[i] = EXCLUSIVE ? sums[i] : sums[i] + values[step][i];
                sums[i] += values[step][i];
            }
            if (first + step < length)
                write_run(path, seek_row(path, first + step), line, lines - line, results);
        }
    }
    UNROLLED for (int i = 0; i < RUN; i++) {
        if (ends_buffer && line + i < lines) FIRST(total_t, ends)[line + i] = sums[i];
    }
}
