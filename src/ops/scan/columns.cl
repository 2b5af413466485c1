/* Scans lines that lie side by side, or are short. Each work-item goes down one segment of a run of
 * them. Where a line has several segments, a first launch puts their totals in `sums`, and the host
 * scans those. */

KERNEL void scan(WALK, ARRAY(sums), ARRAY(carried), ARRAY(ends), long lines, long length,
                 long segment_length, long writes) {
    BEGIN_WALK(path);
    long runs = divide_up(lines, RUN);
    long segment = (GROUP_ID * GROUP + ITEM) / runs;
    long line = (GROUP_ID * GROUP + ITEM - segment * runs) * RUN;
    long end = min((segment + 1) * segment_length, length);
    total_t earlier[RUN];
    total_t sums[RUN];
    if (segment * segment_length >= length) return;

    UNROLLED for (int i = 0; i < RUN; i++) {
        earlier[i] = sums[i] = 0;
        if (!writes || line + i >= lines) continue;
        if (carried_buffer) earlier[i] = FIRST(total_t, carried)[line + i];
        if (sums_buffer) earlier[i] += FIRST(total_t, sums)[segment * lines + line + i];
    }
    for (long first = segment * segment_length; first < end; first += STEPS) {
        total_t values[STEPS][RUN];

        UNROLLED for (int step = 0; step < STEPS; step++) {
            read_run(path, seek_row(path, first + step), line,
                     first + step < end ? lines - line : 0, 0, values[step]);
        }
        UNROLLED for (int step = 0; step < STEPS; step++) {
            out_t results[RUN];
            UNROLLED for (int i = 0; i < RUN; i++) {
                results[i] = earlier[i] + (EXCLUSIVE ? sums[i] : sums[i] + values[step][i]);
                sums[i] += values[step][i];
            }
            if (writes && first + step < end)
                write_run(path, seek_row(path, first + step), line, lines - line, results);
        }
    }
    UNROLLED for (int i = 0; i < RUN; i++) {
        if (line + i >= lines) continue;
        if (!writes) FIRST(total_t, sums)[segment * lines + line + i] = sums[i];
        else if (ends_buffer && end == length)
            FIRST(total_t, ends)[line + i] = earlier[i] + sums[i];
    }
}
