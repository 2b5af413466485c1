/* The sums of a table's columns, and their means.
 *
 * A team takes one segment of a band of `width` columns, and leaves its sums in `partials`, by
 * segment and column. A GPU's band is one column, with several rows' loads under way. A CPU's is a
 * run along each row. */

/* a + b, with what rounding took from it in `*lost`. */
INLINE sum_t add_exactly(sum_t a, sum_t b, sum_t *lost) {
    sum_t sum = a + b;
    sum_t from_b = sum - a;

    *lost = (a - (sum - from_b)) + (b - from_b);
    return sum;
}

/* The sum of `count` numbers that lie `step` apart, whose error does not grow with the count. Like
 * add_over_team(), it says whether this work-item has it. */
INLINE bool add_parts(team_t team, global const sum_t *first, long count, long step,
                      local sum_t *room, sum_t *sum) {
    sum_t high = 0;
    sum_t low = 0;

    for (long part = team.has_work ? team.lane : count; part < count; part += team.lanes) {
        sum_t lost;
        high = add_exactly(high, first[part * step], &lost);
        low += lost;
    }
    *sum = high + low;
    return add_over_team(team, sum, 1, room);
}

/* Segments of `span` rows start `spacing` apart. Without `centred`, it adds the values' distances
 * from the first row. With it, it adds and stores those from the shift. */
KERNEL void add_columns(MATRIX(table), MATRIX(centred), ARRAY(notes), ARRAY(partials), long rows,
                        long padded_rows, long columns, long width, long bands, long span,
                        long spacing, TEAMS) {
    team_t team = JOIN_TEAM;
    long segment = team.number;
    long column = take_index(&segment, bands) * width;
    long first = segment * spacing + team.lane;
    long end = team.has_work ? min(rows, segment * spacing + span) : 0;
    global sum_t *result = FIRST(sum_t, partials) + segment * columns + column;

#if ON_CPU
    int count = min(width, columns - column);
    sum_t origins[WIDEST_BAND];
    sum_t sums[WIDEST_BAND];

    for (int i = 0; i < count; i++) {
        origins[i] = centred_buffer ? NOTE(SHIFT, column + i) : AT(table, 0, column + i);
        sums[i] = 0;
    }
    for (long row = first; row < end; row++) {
        for (int i = 0; i < count; i++) {
            sum_t value = AT(table, row, column + i) - origins[i];
            sums[i] += value;
            if (centred_buffer) AT(centred, row, column + i) = value;
        }
    }
    for (int i = 0; i < count; i++)
        result[i] = sums[i];
#else
    local sum_t room[GROUP];
    const int count = 1;
    sum_t origin = centred_buffer ? NOTE(SHIFT, column) : AT(table, 0, column);
    sum_t sum = 0;

    _Pragma("nounroll") for (long row = first; row < end; row += COLUMN_STEPS * team.lanes) {
        global const sum_t *from = &AT(table, row, column);
        long to = row * centred_row_step + column * centred_column_step;
        int left = end - row;
        sum_t values[COLUMN_STEPS];

        UNROLLED for (int step = 0; step < COLUMN_STEPS; step++) {
            values[step] = step * team.lanes < left ? *from : origin;
            from += team.lanes * table_row_step;
        }
        UNROLLED for (int step = COLUMN_STEPS - 1; step >= 0; step--) {
            values[step] -= origin;
            sum += values[step];
        }
        UNROLLED for (int step = 0; step < COLUMN_STEPS; step++) {
            if (centred_buffer && step * team.lanes < left)
                FIRST(sum_t, centred)[to] = values[step];
            to += team.lanes * centred_row_step;
        }
    }
    if (add_over_team(team, &sum, 1, room)) *result = sum;
#endif

    /* Zeros fill up the last chunk of the product. */
    if (end != rows) return;
    for (long row = rows + team.lane; row < padded_rows; row += team.lanes) {
        for (int i = 0; i < count; i++)
            AT(centred, row, column + i) = 0;
    }
}

/* A column of equal values gets exactly that value, and so a variance of exactly zero. */
KERNEL void place_shifts(MATRIX(table), ARRAY(notes), ARRAY(partials), long columns, long segments,
                         sum_t rows, TEAMS) {
    local sum_t room[GROUP];
    team_t team = JOIN_TEAM;
    long column = team.number;
    sum_t sum;

    if (add_parts(team, FIRST(sum_t, partials) + column, segments, columns, room, &sum))
        NOTE(SHIFT, column) = AT(table, 0, column) + sum / rows;
}

/* `share` is the piece's part of all the rows so far. */
KERNEL void merge_means(ARRAY(notes), ARRAY(partials), long columns, long segments, long is_first,
                        sum_t rows, sum_t share, TEAMS) {
    local sum_t room[GROUP];
    team_t team = JOIN_TEAM;
    long column = team.number;
    sum_t sum;
    if (!add_parts(team, FIRST(sum_t, partials) + column, segments, columns, room, &sum)) return;

    sum_t residual = sum / rows;
    sum_t high = is_first ? NOTE(SHIFT, column) : NOTE(MEAN_HIGH, column);
    sum_t low = is_first ? residual : NOTE(MEAN_LOW, column);
    sum_t gap = (NOTE(SHIFT, column) - high) + (residual - low);

    NOTE(RESIDUAL, column) = residual;
    NOTE(GAP, column) = gap;
    NOTE(MEAN_HIGH, column) = add_exactly(high, low + gap * share, &low);
    NOTE(MEAN_LOW, column) = low;
}
