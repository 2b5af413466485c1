/* The co-moments of the pieces so far, which lie in the lower triangle of `out`, and the result
 * that they become. Where there are several pieces, `lows` keeps what rounding took from them. */

/* Adds a piece's sums of products, moved from its shifts to the mean of all the rows so far. Those
 * sums are in `count` triangles of `parts`; or with none, the product has put them in `out` if the
 * piece is the first, and otherwise added them to `lows`. A team takes `width` elements of a row.
 */
KERNEL void merge_moments(MATRIX(out), ARRAY(lows), ARRAY(parts), ARRAY(notes), long columns,
                          long width, long bands, long count, long is_first, sum_t rows,
                          sum_t weight, TEAMS) {
    local sum_t room[GROUP];
    team_t team = JOIN_TEAM;
    long i = team.number;
    long first = take_index(&i, bands) * width;

    team.has_work &= first <= i;
    for (int k = 0; k < (ON_CPU ? min(width, i + 1 - first) : 1); k++) {
        long j = first + k;
        long index = i * columns + j;
        sum_t value;
        if (!add_parts(team, FIRST(sum_t, parts) + index, count, columns * columns, room, &value))
            return;

        sum_t low = 0;
        if (is_first && !count) value = AT(out, i, j);
        value -= rows * NOTE(RESIDUAL, i) * NOTE(RESIDUAL, j);
        if (!is_first) {
            value += weight * NOTE(GAP, i) * NOTE(GAP, j);
            value = add_exactly(AT(out, i, j), FIRST(sum_t, lows)[index] + value, &low);
        }
        AT(out, i, j) = value;
        if (lows_buffer) FIRST(sum_t, lows)[index] = low;
        if (i == j) NOTE(SQUARES, i) = value;
    }
}

/* NaN for a column that has no spread, or none that is finite. */
INLINE sum_t inverse_spread(sum_t squares) {
    return squares > 0 && squares < INFINITY ? 1 / sqrt(squares) : NAN;
}

INLINE sum_t coefficient(sum_t moment, sum_t row_scale, sum_t column_scale, bool on_diagonal) {
    sum_t value = moment * row_scale * column_scale;

    if (value > 1 || (on_diagonal && value == value)) return 1;
    return value < -1 ? -1 : value;
}

#define TILE_STEPS ((TILE * TILE + GROUP - 1) / GROUP)

/* A group scales one tile of the lower triangle in place, and mirrors it through local memory, so
 * that both are written along rows. */
KERNEL void finish(MATRIX(out), ARRAY(notes), long columns, long tiles, long correlates,
                   sum_t divisor) {
    local sum_t tile[TILE][TILE + 1];
    local sum_t scales[2][TILE];
    long top = GROUP_ID;
    long left = take_index(&top, tiles) * TILE;
    top *= TILE;
    int height = left <= top ? min((long)TILE, columns - top) : 0;
    int lead = min((long)TILE, top - left); /* of the diagonal over the tile's first column */

    for (int k = ITEM; k < 2 * TILE && correlates && height; k += GROUP) {
        long column = min((k < TILE ? top : left) + (k & (TILE - 1)), columns - 1);
        scales[k >= TILE][k & (TILE - 1)] = inverse_spread(NOTE(SQUARES, column));
    }
    _Pragma("unroll 4") for (int step = 0; step < (height ? TILE_STEPS : 0); step++) {
        int i = (uint)(step * GROUP + ITEM) / TILE;
        int j = (step * GROUP + ITEM) & (TILE - 1);
        if (i < height && j <= i + lead) tile[i][j] = AT(out, top + i, left + j);
    }
    group_sync();

    for (int k = ITEM; k < height * TILE; k += GROUP) {
        int i = (uint)k / TILE;
        int j = k & (TILE - 1);
        if (j > i + lead) continue;
        tile[i][j] = correlates ? coefficient(tile[i][j], scales[0][i], scales[1][j], j == i + lead)
                                : tile[i][j] / divisor;
        AT(out, top + i, left + j) = tile[i][j];
    }
    group_sync();

    for (int k = ITEM; k < (height ? TILE * TILE : 0); k += GROUP) {
        int j = (uint)k / TILE;
        int i = k & (TILE - 1);
        if (i < height && j < i + lead) AT(out, left + j, top + i) = tile[i][j];
    }
}
