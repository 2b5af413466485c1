/* The sums of products of a narrow table's columns, in one pass that stores no centred copy.
 *
 * The lower triangle is cut into squares of SIDE by SIDE. A team takes one square of one segment of
 * rows, and keeps its sums in registers. The teams of a segment are neighbours, so they share what
 * the cache has fetched. They leave a triangle for each segment in `parts`, and those on the
 * diagonal leave the columns' sums in `partials`. */

/* With ONE_SQUARE both strips are the same, which leaves registers for more rows. */
#define ROW_STEPS (ON_CPU ? 1 : (ONE_SQUARE ? 32 : 16) / SIDE / (int)(sizeof(sum_t) / 4))

/* SIDE columns. One past the table's end stands for the last one again. */
typedef struct {
    long offsets[SIDE];
    sum_t shifts[SIDE];
} strip_t;

INLINE strip_t strip_at(long first, long columns, long step, global const sum_t *shifts) {
    strip_t strip;

    UNROLLED for (int i = 0; i < SIDE; i++) {
        long column = min(first + i, columns - 1);
        strip.offsets[i] = column * step;
        strip.shifts[i] = shifts[column];
    }
    return strip;
}

/* A row past the end reads as the shifts, and so adds nothing. */
INLINE void read_strip(const strip_t *strip, global const sum_t *row, bool exists, bool in_packs,
                       sum_t *values) {
    UNROLLED for (int i = 0; i < SIDE; i++) {
        values[i] = strip->shifts[i];
    }
    if (exists && in_packs) {
        PASTE(sum_t, SIDE) pack = *(global const PASTE(sum_t, SIDE) *)(row + strip->offsets[0]);
        values[0] = pack.x;
        values[1] = pack.y;
#if SIDE == 4
        values[2] = pack.z;
        values[3] = pack.w;
#endif
    } else if (exists) {
        UNROLLED for (int i = 0; i < SIDE; i++) {
            values[i] = row[strip->offsets[i]];
        }
    }
}

/* The last row of `sums` is for the values of `right` themselves. */
INLINE void add_rows(const strip_t *left, const strip_t *right, global const sum_t *row, long step,
                     int count, bool in_packs, sum_t sums[SIDE + 1][SIDE]) {
    _Pragma("nounroll") for (; count > 0; count -= ROW_STEPS) {
        sum_t a[ROW_STEPS][SIDE];
        sum_t b[ROW_STEPS][SIDE];

        UNROLLED for (int k = 0; k < ROW_STEPS; k++) {
            read_strip(left, row, k < count, in_packs, a[k]);
            if (!ONE_SQUARE) read_strip(right, row, k < count, in_packs, b[k]);
            if (k < count) row += step;
        }

        /* Starting with the last keeps the compiler from waiting between the loads. */
        UNROLLED for (int k = ROW_STEPS - 1; k >= 0; k--) {
            UNROLLED for (int j = 0; j < SIDE; j++) {
                sum_t factor = (ONE_SQUARE ? a : b)[k][j] - right->shifts[j];

                UNROLLED for (int i = 0; i < SIDE; i++) {
                    if (ONE_SQUARE && i < j) continue;
                    sums[i][j] = multiply_add(a[k][i] - left->shifts[i], factor, sums[i][j]);
                }
                sums[SIDE][j] += factor;
            }
        }
    }
}

KERNEL void add_products(MATRIX(table), ARRAY(notes), ARRAY(partials), ARRAY(parts), long rows,
                         long columns, long squares, long span, long in_packs, TEAMS) {
    local sum_t room[SIDE * GROUP];
    team_t team = JOIN_TEAM;
    long segment = team.number;
    int across = ONE_SQUARE ? 0 : take_index(&segment, squares);
    int down = 0;
    while (across > down)
        across -= ++down;

    strip_t left = strip_at(down * SIDE, columns, table_column_step, &NOTE(SHIFT, 0));
    strip_t right = strip_at(across * SIDE, columns, table_column_step, &NOTE(SHIFT, 0));
    global const sum_t *row = &AT(table, segment * span + team.lane, 0);
    int length = team.has_work ? min(span, rows - segment * span) : 0;
    int count = (uint)(length - team.lane + team.lanes - 1) / (uint)team.lanes;
    sum_t sums[SIDE + 1][SIDE] = {{0}};

    if (!team.has_work) count = 0;
    if (in_packs) add_rows(&left, &right, row, team.lanes * table_row_step, count, true, sums);
    else add_rows(&left, &right, row, team.lanes * table_row_step, count, false, sums);

    UNROLLED for (int i = 0; i <= SIDE; i++) {
        long own = down * SIDE + i;
        bool delivers =
            add_over_team(team, sums[i], SIDE, room) && (i < SIDE ? own < columns : down == across);
        global sum_t *to = i < SIDE ? FIRST(sum_t, parts) + (segment * columns + own) * columns
                                    : FIRST(sum_t, partials) + segment * columns;

        UNROLLED for (int j = 0; j < SIDE; j++) {
            if (delivers && across * SIDE + j < columns) to[across * SIDE + j] = sums[i][j];
        }
        group_sync();
    }
}
