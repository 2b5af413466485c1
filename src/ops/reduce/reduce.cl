/* One pass of a reduction. Each line is cut into segments, and each segment gives one total: the
 * result if it is the only one, and otherwise a partial total for the next pass.
 *
 * No value goes through more than STEPS serial steps, and no total through more than the host's
 * `rounds`; all the rest is trees. That is the shape of NumPy's pairwise sum, and its order depends
 * on the sizes alone. */

/* A GPU needs several loads under way in each work-item, which a CPU sees to by itself. */
#if ON_CPU || !WHOLE_RUNS
#define OVERLAPPED _Pragma("nounroll")
#else
#define OVERLAPPED _Pragma("unroll 4")
#endif

/* The fewer instructions a CPU spends on a line of memory, the more lines it has under way. */
#define WIDENED _Pragma("clang loop interleave_count(4)")

INLINE void fold_run(const walk *path, place row, long inner, long count, value_t *folded) {
    value_t values[RUN];

    read_run(path, row, inner, count, IDENTITY, values);
    UNROLLED for (int i = 0; i < RUN; i++) {
        folded[i] = COMBINE(folded[i], values[i]);
    }
}

#if BY_ROWS

/* A line is a row of the walk, and a work-group takes a segment. Its work-items read runs a group's
 * width apart, and keep one value for each place in a run. */

#define TILE (GROUP * STEPS * RUN)

INLINE total_t fold_values(value_t *values) {
    UNROLLED for (int width = RUN / 2; width; width /= 2) {
        UNROLLED for (int i = 0; i < width; i++) {
            values[i] = COMBINE(values[i], values[i + width]);
        }
    }
    return CONVERT(total_t, values[0]);
}

INLINE total_t fold_lanes(const walk *path, place row, long first, int steps) {
    value_t folded[RUN];

    UNROLLED for (int i = 0; i < RUN; i++) {
        folded[i] = IDENTITY;
    }
    OVERLAPPED for (int step = 0; step < steps; step++) {
        fold_run(path, row, first + step * (GROUP * RUN), RUN, folded);
    }
    return fold_values(folded);
}

#if GROUP == 1 && INNER_AXES == 1 && defined(PAIR)

/* Few tiles have a new extreme, so positions are worked out only for those. */
INLINE total_t fold_runs(const walk *path, place row, long first, int steps, total_t total) {
    place at = seek(path, row, first);
    rank_t lowest = ~FIRST_RANK;

    WIDENED for (int i = 0; i < steps * RUN; i++) {
        rank_t rank = RANK_OF(read_along(path, at, i));
        lowest = rank < lowest ? rank : lowest;
    }
    if (lowest > RANK_OF(total)) return total;
    if (lowest == RANK_OF(total) && HAS_POSITIONS &&
        min(POSITION(0), POSITION(steps * RUN - 1)) > FINISH(total))
        return total;
    return combine(total, fold_lanes(path, row, first, steps));
}

#elif GROUP == 1 && INNER_AXES == 1 && EXACT

/* The order does not matter, so the compiler may vectorise this as suits it. */
INLINE total_t fold_runs(const walk *path, place row, long first, int steps, total_t total) {
    place at = seek(path, row, first);
    value_t folded = IDENTITY;

    WIDENED for (int i = 0; i < steps * RUN; i++) {
        value_t value = read_along(path, at, i);
        folded = COMBINE(folded, value);
    }
    return combine(total, CONVERT(total_t, folded));
}

#else

INLINE total_t fold_runs(const walk *path, place row, long first, int steps, total_t total) {
    return combine(total, fold_lanes(path, row, first, steps));
}

#endif

KERNEL void reduce(WALK, ARRAY(partials), long lines, long length, long rounds, long segments) {
    BEGIN_WALK(path);
    local total_t room[GROUP_ROOM];
    uint line = (uint)GROUP_ID / (uint)segments;
    place row = seek_row(path, line);
    uint segment = (uint)GROUP_ID - line * (uint)segments;
    long end_of_runs = length / RUN * RUN;
    total_t total = identity();

    /* A CPU fetches faster from a few places at once, so there a segment has a part in each quarter
     * of the line. */
    int shift = ON_CPU && rounds % 4 == 0 ? 2 : 0;
    for (int round = 0; round < rounds; round++) {
        long tile = ((round & ((1 << shift) - 1)) * segments + segment) * (rounds >> shift) +
                    (round >> shift);
        long first = tile * TILE + ITEM * RUN;
        int left = clamp(end_of_runs - first, 0L, (long)TILE);
        if (left)
            total = fold_runs(path, row, first, (left + GROUP * RUN - 1) / (GROUP * RUN), total);
    }
    if (ITEM == 0 && segment == segments - 1 && end_of_runs < length) {
        value_t values[RUN];
        read_few(path, row, end_of_runs, length - end_of_runs, IDENTITY, values);
        total = combine(total, fold_values(values));
    }

    total = group_reduce(total, room);
    if (ITEM) return;
    if (partials_buffer) FIRST(total_t, partials)[GROUP_ID] = total;
    else write_one(path, row, FINISH(total));
}

#else

/* Lines lie side by side, and a work-item takes a segment of each line in a run. A GPU's segments
 * are interleaved, so that neighbouring work-items read neighbouring memory however few the lines.
 */

KERNEL void reduce(WALK, ARRAY(partials), long lines, long length, long rounds, long segments) {
    BEGIN_WALK(path);
    long runs = divide_up(lines, RUN);
    long segment = (GROUP_ID * GROUP + ITEM) / runs;
    long line = (GROUP_ID * GROUP + ITEM - segment * runs) * RUN;
    long next = ON_CPU ? segment * rounds * STEPS : segment;
    long spacing = ON_CPU ? 1 : segments;
    long left = ON_CPU ? min(length - next, rounds * STEPS) : divide_up(length - next, spacing);
    total_t totals[RUN];
    if (segment >= segments) return;

    UNROLLED for (int i = 0; i < RUN; i++) {
        totals[i] = identity();
    }
    for (; left > 0; left -= STEPS) {
        int steps = min(left, (long)STEPS);
        value_t folded[RUN];

        UNROLLED for (int i = 0; i < RUN; i++) {
            folded[i] = IDENTITY;
        }
        if (lines - line >= RUN) {
            OVERLAPPED for (int step = 0; step < steps; step++)
                fold_run(path, seek_row(path, next + step * spacing), line, RUN, folded);
        } else {
            for (int step = 0; step < steps; step++)
                fold_run(path, seek_row(path, next + step * spacing), line, lines - line, folded);
        }
        UNROLLED for (int i = 0; i < RUN; i++) {
            totals[i] = combine(totals[i], CONVERT(total_t, folded[i]));
        }
        next += STEPS * spacing;
    }

    total_t few[RUN];
    UNROLLED for (int i = 0; i < RUN; i++) {
        few[i] = totals[i];
    }
    EACH_OF_FEW(i, min(lines - line, (long)RUN)) {
        if (partials_buffer) FIRST(total_t, partials)[segment * lines + line + i] = few[i];
        else write_one(path, seek(path, seek_row(path, 0), line + i), FINISH(few[i]));
    }
}

#endif
