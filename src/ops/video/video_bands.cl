/* Sums frames on a CPU. A work-item takes one band of ROWS by COLUMNS pixels through a run of
 * frames, so that the frame before is still in its cache. Rows whose pixels lie side by side are
 * read as vectors, of which the last overlaps the one before. Anything else goes a pixel at a time.
 */

/* Where a band lies in one frame, and in the one before. */
typedef struct {
    spot now, before;
    int rows, columns;
    bool has_above, has_left;
} band;

INLINE void sum_each_pixel(ulong *sums, const survey *all, const band *own) {
    for (int row = 0; row < own->rows; row++) {
        for (int column = 0; column < own->columns; column++) {
            uint pixel = pixel_at(own->now, row, column);
            uint change = gap(pixel, pixel_at(own->before, row, column));
            uint down = gap(pixel, pixel_at(own->now, row - (row || own->has_above), column));
            uint across = gap(pixel, pixel_at(own->now, row, column - (column || own->has_left)));
            uint border = (row % BLOCK_SIDE ? 0 : down) + (column % BLOCK_SIDE ? 0 : across);

            sums[BRIGHTER] += pixel > all->black_level;
            sums[CHANGED] += change > all->tolerance;
            sums[BRIGHTNESS] += pixel;
            sums[DIFFERENCE] += change;
            sums[BORDER_STEPS] += border;
            sums[INNER_STEPS] += down + across - border;
        }
    }
}

#if !FRAGILE_VECTORS

#define EIGHT(pixel) pixel, pixel, pixel, pixel, pixel, pixel, pixel, pixel
#define ONE_BLOCK LARGEST, 0, 0, 0, 0, 0, 0, 0

/* Masks are loaded from these, at an offset. */
constant pixel_t first_columns[] = {ONE_BLOCK, ONE_BLOCK, ONE_BLOCK, ONE_BLOCK, ONE_BLOCK};
constant pixel_t later_half[] = {EIGHT(0),       EIGHT(0),       EIGHT(0),       EIGHT(0),
                                 EIGHT(LARGEST), EIGHT(LARGEST), EIGHT(LARGEST), EIGHT(LARGEST)};

/* The sums of a row. Its counts stay in the pixels' own lanes, which COLUMNS keeps from wrapping.
 */
typedef struct {
    uint8 brighter, changed;
    uint8 brightness, difference;
    uint8 down, across, border_across;
} row_sums;

typedef struct {
    global const pixel_t *now, *above, *before;
} row_starts;

INLINE void sum_vector(row_sums *sums, const survey *all, row_starts row, int column, uint8 left,
                       uint8 wanted, uint8 on_border) {
    uint8 now = LOAD_VECTOR(global, row.now + column) & wanted;
    uint8 change = gaps(now, LOAD_VECTOR(global, row.before + column) & wanted);
    uint8 across = gaps(now, left & wanted);

    sums->brighter += are_above(now, all->black_level);
    sums->changed += are_above(change, all->tolerance);
    sums->brightness += sum_pixels(now);
    sums->difference += sum_pixels(change);
    sums->down += sum_gaps(now, LOAD_VECTOR(global, row.above + column) & wanted);
    sums->across += sum_pixels(across);
    sums->border_across += sum_pixels(across & on_border);
}

/* The pixels to the left of a row's first ones, of which the very first stands in for its own. */
INLINE uint8 left_of_first(global const pixel_t *row) {
    uint8 words = LOAD_VECTOR(global, row);
    uint8 lower = words.s00123456;

    lower.s0 <<= 32 - 8 * SIZE;
    return words << 8 * SIZE | lower >> (32 - 8 * SIZE);
}

INLINE row_sums sum_row(const survey *all, const band *own, row_starts row) {
    uint8 on_border = LOAD_VECTOR(constant, first_columns);
    uint8 left = own->has_left ? LOAD_VECTOR(global, row.now - 1) : left_of_first(row.now);
    int last = own->columns - PER_VECTOR;
    int rest = own->columns % PER_VECTOR;
    row_sums sums = {0};

    sum_vector(&sums, all, row, 0, left, ~0u, on_border);
    for (int column = PER_VECTOR; column <= last; column += PER_VECTOR)
        sum_vector(&sums, all, row, column, LOAD_VECTOR(global, row.now + column - 1), ~0u,
                   on_border);
    if (rest)
        sum_vector(&sums, all, row, last, LOAD_VECTOR(global, row.now + last - 1),
                   LOAD_VECTOR(constant, later_half + 32 - PER_VECTOR + rest),
                   LOAD_VECTOR(constant, first_columns + last % BLOCK_SIDE));
    return sums;
}

INLINE void sum_vectors(ulong *totals, const survey *all, const band *own) {
    uint8 sums[SUMS] = {0};

    for (int row = 0; row < own->rows; row++) {
        row_starts starts = {
            (global const pixel_t *)moved(own->now, row, 0).at,
            (global const pixel_t *)moved(own->now, row - (row || own->has_above), 0).at,
            (global const pixel_t *)moved(own->before, row, 0).at};
        row_sums found = sum_row(all, own, starts);
        uint8 border = found.border_across + (row % BLOCK_SIDE ? (uint8)0 : found.down);

        sums[BRIGHTER] += sum_pixels(found.brighter);
        sums[CHANGED] += sum_pixels(found.changed);
        sums[BRIGHTNESS] += found.brightness;
        sums[DIFFERENCE] += found.difference;
        sums[BORDER_STEPS] += border;
        sums[INNER_STEPS] += found.down + found.across - border;
    }
    UNROLLED for (int i = 0; i < SUMS; i++) totals[i] = total_of(sums[i]);
}

#endif

INLINE void sum_band(ulong *sums, const survey *all, const band *own) {
#if !FRAGILE_VECTORS
    if (own->now.column_step == SIZE && own->before.column_step == SIZE &&
        own->columns >= PER_VECTOR) {
        sum_vectors(sums, all, own);
        return;
    }
#endif
    sum_each_pixel(sums, all, own);
}

KERNEL void sum_tiles(ARRAY(partials), ARRAY(frames), ARRAY(previous), survey all) {
    long run = GROUP_ID / all.tiles;
    long tile = GROUP_ID - run * all.tiles;
    long down = tile / all.across;
    long top = down * ROWS;
    long left = (tile - down * all.across) * COLUMNS;

    for (long frame = run * all.run; frame < min(all.count, (run + 1) * all.run); frame++) {
        spot before = frame_before(&all, FIRST(char, frames), FIRST(char, previous), frame);
        band own = {moved(frame_of(&all, FIRST(char, frames), frame), top, left),
                    moved(before, top, left),
                    min(all.height - top, (long)ROWS),
                    min(all.width - left, (long)COLUMNS),
                    top || all.has_above,
                    left || all.has_left};
        ulong sums[SUMS] = {0};

        sum_band(sums, &all, &own);
        UNROLLED for (int i = 0; i < SUMS; i++) {
            FIRST(ulong, partials)[(frame * SUMS + i) * all.tiles + tile] = sums[i];
        }
    }
}
