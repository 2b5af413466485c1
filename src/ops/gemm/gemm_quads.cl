/* Where NVIDIA's tensor cores leave their sums: a quad of lanes has every eighth row, and each of
 * its lanes two of every 8 columns. Lanes then trade pairs until each has runs of RUN, which make
 * whole sectors of memory. */

#define LANE ((uint)ITEM % 32)

/* The group is SPLIT_ROWS warps high. */
#define SPLIT_COLUMNS (GROUP / 32 / SPLIT_ROWS)
#define SUM_ROWS (A_LINES / SPLIT_ROWS / 8)
#define SUM_COLUMNS (B_LINES / SPLIT_COLUMNS / 4)
#define WARP_ROW ((uint)ITEM / 32 / SPLIT_COLUMNS * SUM_ROWS * 8)
#define WARP_COLUMN ((uint)ITEM / 32 % SPLIT_COLUMNS * SUM_COLUMNS * 4)

#define ROW_STEP(i) (8 * (i))
#define COLUMN_STEP(j) ((j) / GREATEST(RUN, 2) * 4 * GREATEST(RUN, 2) + (j) % GREATEST(RUN, 2))

INLINE int first_row(void) {
    return WARP_ROW + LANE / 4;
}

INLINE int first_column(void) {
    return WARP_COLUMN + (RUN == 4 ? LANE % 2 * 8 + LANE % 4 / 2 * 4 : LANE % 4 * GREATEST(RUN, 2));
}

#if RUN > 2

/* Of two lanes that have two runs each, the lower ends with both first ones. */
INLINE void trade(float *row, int count, int run) {
    bool is_upper = LANE & run / 2;

    UNROLLED for (int j = 0; j < count; j++) {
        if (j & run) continue;
        float traded = is_upper ? row[j] : row[j + run];
        __asm__ volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+f"(traded) : "r"(run / 2));
        row[j] = is_upper ? traded : row[j];
        row[j + run] = is_upper ? row[j + run] : traded;
    }
}

#endif

INLINE void form_runs(sum_t *row) {
#if RUN > 2
    trade(row, SUM_COLUMNS, 2);
    if (RUN > 4) trade(row, SUM_COLUMNS, 4);
#endif
}
