/* Products on a GPU. A work-group takes a tile of A_LINES by B_LINES elements of the result, and
 * one slice of the terms. With several slices, `c` has a matrix for each, and gemm_join.cl adds
 * them.
 *
 * An engine gives each work-item SUM_ROWS by SUM_COLUMNS sums, the first at first_row() and
 * first_column(), and the others ROW_STEP() and COLUMN_STEP() from there. Groups go down bands of a
 * few rows of tiles, so that those that run together share their factors in the cache. */

#define BAND 16

/* One work-item's view of the tile in `c`. */
typedef struct target {
    global result_t *first;
    long row_step, column_step;
    int rows, columns;
} target;

/* With WHOLE_RUNS, each run of `c` is aligned, and all inside it or all outside. */
#define WIDTH (WHOLE_RUNS ? RUN : 1)

INLINE void exchange(sum_t *sums, global result_t *at, bool writing, sum_t beta) {
    run values;

    if (writing) {
        UNROLLED for (int e = 0; e < WIDTH; e++) values.at[e] = sums[e];
        if (WHOLE_RUNS) write_run(at, values);
        else write_result(at, sums[0]);
        return;
    }
    if (WHOLE_RUNS) values = read_run(at);
    else values.at[0] = read_result(at);
    UNROLLED for (int e = 0; e < WIDTH; e++) sums[e] += scaled(beta, values.at[e]);
}

INLINE void visit(sum_t sums[SUM_ROWS][SUM_COLUMNS], const target *c, bool writing, sum_t beta) {
    UNROLLED for (int i = 0; i < SUM_ROWS; i++) {
        int down = ROW_STEP(i);
        global result_t *row = c->first + down * c->row_step;

        UNROLLED for (int j = 0; j < SUM_COLUMNS; j += WIDTH) {
            int across = COLUMN_STEP(j);
            if (down < c->rows && across < c->columns)
                exchange(sums[i] + j, row + across * c->column_step, writing, beta);
        }
    }
}

/* All of `c` is read before any is written, so that the reads are under way together. */
INLINE void deliver(sum_t sums[SUM_ROWS][SUM_COLUMNS], const target *c, sum_t alpha, sum_t beta) {
    UNROLLED for (int i = 0; i < SUM_ROWS; i++) {
        form_runs(sums[i]);
        UNROLLED for (int j = 0; j < SUM_COLUMNS; j++) sums[i][j] = scaled(alpha, sums[i][j]);
    }
    if (!is_zero(beta)) visit(sums, c, false, beta);
    visit(sums, c, true, beta);
}

KERNEL void multiply_tiles(MATRIX(c), MATRIX(a), MATRIX(b), long rows, long columns, long terms,
                           long slices, long slice_terms, long lower, sum_t alpha, sum_t beta) {
    local uint4 room[STAGES * STAGE_ROOM * sizeof(staged_t) / 16]
        __attribute__((aligned(ALIGNMENT)));
    uint tile_rows = divide_up(rows, A_LINES);
    uint tile_columns = divide_up(columns, B_LINES);

    uint tile = get_group_id(0);
    uint slice = split(&tile, tile_rows * tile_columns);
    uint result = slice;
    uint member = split(&slice, slices);
    uint band = split(&tile, min(tile_rows, (uint)BAND) * tile_columns) * BAND;
    long column = (long)split(&tile, min(tile_rows - band, (uint)BAND)) * B_LINES;
    long row = (long)(band + tile) * A_LINES;
    long term = slice * slice_terms;
    if (lower && column >= row + A_LINES) return;

    feeds from;
    from.terms_left = min(slice_terms, terms - term);
    feed_begin(&from.a, A, MEMBER(factor_t, a, member) + row * a_row_step + term * a_column_step,
               rows - row, a_row_step, a_column_step);
    feed_begin(&from.b, B, MEMBER(factor_t, b, member) + column * b_column_step + term * b_row_step,
               columns - column, b_column_step, b_row_step);

    sum_t sums[SUM_ROWS][SUM_COLUMNS];
    UNROLLED for (int i = 0; i < SUM_ROWS; i++) {
        UNROLLED for (int j = 0; j < SUM_COLUMNS; j++) sums[i][j] = 0;
    }
    add_terms(sums, &from, (local staged_t *)room);

    target c;
    c.row_step = c_row_step;
    c.column_step = WHOLE_RUNS ? 1 : c_column_step;
    c.first = MEMBER(result_t, c, result) + (row + first_row()) * c.row_step +
              (column + first_column()) * c.column_step;
    c.rows = from.a.lines - first_row();
    c.columns = from.b.lines - first_column();
    deliver(sums, &c, alpha, beta);

    /* Without it, PoCL takes the tests of the edges to be the same for all work-items. */
    if (!ASYNC) group_sync();
}
