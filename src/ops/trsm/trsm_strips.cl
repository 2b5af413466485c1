/* Substitution on a GPU, for up to LEAF rows.
 *
 * A group keeps a strip of right sides in local memory, 2^shift wide and at most STRIP, and goes
 * through the triangle in panels of BLOCK columns. One work-item for each right side solves the
 * panel's top rows in registers. Then all of them take those rows' share off the rows below, in
 * tiles of TILE by TILE, so a few thousand right sides are enough to fill the device. Meanwhile the
 * next panel is on its way into registers.
 *
 * Neighbouring work-items read and write along whichever axis is closer in memory. Rows and columns
 * past the end are zeros in local memory, and no true element depends on them. The groups after
 * those that solve only carry LEAF rows each. */

#define BLOCK 16
#define TILE 4
#define LOADS 8

/* The padding keeps tiles aligned, and spreads a column over the banks. */
#define STRIP_PITCH (STRIP + TILE)
#define PANEL_PITCH (LEAF + TILE)

/* The group fetches this many of a panel's rows at once. */
#define BAND (GROUP / BLOCK)
#define BANDS (LEAF / BAND)

typedef local sum_t (*strip_rows)[STRIP_PITCH];
typedef local sum_t (*panel_columns)[PANEL_PITCH];

typedef struct extent {
    int rows, columns;
    int padded_rows; /* a multiple of BLOCK */
    int shift;
} extent;

/* Where the group's element `index` lies, if `down` rows are to be neighbours: 1 or BLOCK. */
INLINE int row_of(int index, int down, int shift) {
    return (index & (down - 1)) | (index >> shift & -down);
}

INLINE int column_of(int index, int down, int shift) {
    return (down == 1 ? index : index / BLOCK) & ((1 << shift) - 1);
}

INLINE void load_strip(strip_rows strip, view b, extent own, sum_t alpha) {
    int down = is_column_major(b) ? BLOCK : 1;

    for (int first = ITEM; first < own.padded_rows << own.shift; first += LOADS * GROUP) {
        sum_t values[LOADS];

        UNROLLED for (int i = 0; i < LOADS; i++) {
            int row = row_of(first + i * GROUP, down, own.shift);
            int column = column_of(first + i * GROUP, down, own.shift);
            values[i] = row < own.rows && column < own.columns ? *element(b, row, column) : 0;
        }
        UNROLLED for (int i = 0; i < LOADS; i++) {
            int row = row_of(first + i * GROUP, down, own.shift);
            int column = column_of(first + i * GROUP, down, own.shift);
            if (row < own.padded_rows) strip[row][column] = scaled(alpha, values[i]);
        }
    }
}

INLINE void store_strip(view x, strip_rows strip, extent own) {
    int down = is_column_major(x) ? BLOCK : 1;

    for (int index = ITEM; index < own.padded_rows << own.shift; index += GROUP) {
        int row = row_of(index, down, own.shift);
        int column = column_of(index, down, own.shift);
        if (row < own.rows && column < own.columns) *element(x, row, column) = strip[row][column];
    }
}

/* A work-item's place in each band of a panel. */
INLINE int band_row(view a) {
    return is_column_major(a) ? (uint)ITEM % BAND : (uint)ITEM / BLOCK;
}

INLINE int band_column(view a) {
    return is_column_major(a) ? (uint)ITEM / BAND : (uint)ITEM % BLOCK;
}

/* What lies below the diagonal in the panel that starts at row and column `top`. */
INLINE void fetch_panel(sum_t *fetched, view a, int top, int size) {
    int row = band_row(a);
    int column = band_column(a);
    global const sum_t *at = element(a, top + row, top + column);

    UNROLLED for (int i = 0; i < BANDS; i++) {
        bool is_below = i * BAND >= BLOCK || row + i * BAND > column;
        fetched[i] = is_below && i * BAND < size - top - row ? *at : 0;
        at += BAND * a.row_step;
    }
}

INLINE void stage_panel(panel_columns panel, const sum_t *fetched, view a, int height,
                        bool conjugates) {
    local sum_t *at = &panel[band_column(a)][band_row(a)];

    UNROLLED for (int i = 0; i < BANDS; i++) {
        if (i * BAND < height) at[i * BAND] = conjugate_if(conjugates, fetched[i]);
    }
}

INLINE void solve_top(strip_rows top, panel_columns panel, local const real_t *scales,
                      local const sum_t *inverses, int column) {
    sum_t sums[BLOCK];

    UNROLLED for (int i = 0; i < BLOCK; i++) {
        sums[i] = top[i][column];
    }
    UNROLLED for (int k = 0; k < BLOCK; k++) {
        sums[k] = divided(sums[k], scales[k], inverses[k]);
        UNROLLED for (int i = 0; i < BLOCK; i++) {
            if (i > k) sums[i] = multiply_add(panel[k][i], -sums[k], sums[i]);
        }
    }
    UNROLLED for (int i = 0; i < BLOCK; i++) {
        top[i][column] = sums[i];
    }
}

INLINE void update_tile(strip_rows top, panel_columns panel, int row, int column) {
    sum_t sums[TILE][TILE];

    UNROLLED for (int i = 0; i < TILE * TILE; i++) {
        sums[i / TILE][i % TILE] = 0;
    }
    UNROLLED for (int k = 0; k < BLOCK; k++) {
        sum_t factors[TILE];
        sum_t known[TILE];

        UNROLLED for (int i = 0; i < TILE; i++) {
            factors[i] = panel[k][row + i];
            known[i] = top[k][column + i];
        }
        UNROLLED for (int i = 0; i < TILE; i++) {
            UNROLLED for (int j = 0; j < TILE; j++) {
                sums[i][j] = multiply_add(factors[i], known[j], sums[i][j]);
            }
        }
    }
    UNROLLED for (int i = 0; i < TILE * TILE; i++) {
        top[row + i / TILE][column + i % TILE] -= sums[i / TILE][i % TILE];
    }
}

INLINE void update_below(strip_rows top, panel_columns panel, int height, int shift) {
    for (int first = ITEM * TILE; first < (height - BLOCK) / TILE << shift; first += GROUP * TILE)
        update_tile(top, panel, BLOCK + (first >> shift) * TILE, first & ((1 << shift) - TILE));
}

INLINE void load_pivots(local real_t *scales, local sum_t *inverses, view a, int size,
                        int padded_size, bool is_unit, bool conjugates) {
    for (int row = ITEM; row < padded_size; row += GROUP) {
        real_t scale;
        sum_t inverse;

        read_pivot(a, row, is_unit || row >= size, conjugates, &scale, &inverse);
        scales[row] = scale;
        inverses[row] = inverse;
    }
}

KERNEL void solve_strips(SYSTEM, long strips, long shift) {
    local sum_t strip[LEAF][STRIP_PITCH] __attribute__((aligned(16)));
    local sum_t panel[BLOCK][PANEL_PITCH] __attribute__((aligned(16)));
    local sum_t inverses[LEAF] __attribute__((aligned(16)));
    local real_t scales[LEAF] __attribute__((aligned(16)));
    sum_t fetched[BANDS];

    long block = (uint)GROUP_ID / (uint)(batch * strips);
    long within = GROUP_ID - block * batch * strips;
    long member = (uint)within / (uint)strips;
    long first_column = (within - member * strips) << shift;
    long first_row = block ? size + (block - 1) * LEAF : 0;
    int height = block ? min(rows - first_row, (long)LEAF) : size;
    extent own = {height, min(columns - first_column, 1L << shift), (height + BLOCK - 1) & -BLOCK,
                  shift};
    int unknowns = block ? 0 : own.padded_rows;

    view a = VIEW(a, member);
    view b = VIEW(b, member);
    view x = VIEW(x, member);
    b.first = element(b, first_row, first_column);
    x.first = element(x, first_row, first_column);

    fetch_panel(fetched, a, 0, block ? 0 : height);
    load_strip(strip, b, own, block ? ONE : alpha);
    load_pivots(scales, inverses, a, height, unknowns, is_unit, conjugates);
    for (int top = 0; top < unknowns; top += BLOCK) {
        stage_panel(panel, fetched, a, unknowns - top, conjugates);
        group_sync();
        fetch_panel(fetched, a, top + BLOCK, height);
        if (ITEM < own.columns) solve_top(strip + top, panel, scales + top, inverses + top, ITEM);
        group_sync();
        update_below(strip + top, panel, unknowns - top, own.shift);
        group_sync();
    }
    group_sync();
    store_strip(x, strip, own);
}
