/* The portable engine: each work-item keeps SUM_ROWS by SUM_COLUMNS sums in registers.
 *
 * A stage holds each term's elements side by side, so that one read of 16 bytes serves several
 * lines. A work-item's lines come in such runs, spread over the tile so that neighbours read
 * neighbouring runs. The group is SPLIT_ROWS work-items high. */

typedef sum_t staged_t;

#define SPLIT_COLUMNS (GROUP / SPLIT_ROWS)
#define SUM_ROWS (A_LINES / SPLIT_ROWS)
#define SUM_COLUMNS (B_LINES / SPLIT_COLUMNS)
#define STEP 1

/* Eight terms of four lines arrive at once, and the padding gives each its own bank. */
#define PITCH(lines, along) ((lines) + ((along) ? 16 / (int)sizeof(sum_t) : 0))
#define ROOM(lines, along) (DEPTH * PITCH(lines, along))

INLINE int spot_of(int side, int line, int term) {
    return term * PITCH(OF(side, LINES), OF(side, ALONG)) + line;
}

/* The place in a stage of the sum of two spots. */
#define MOVED(stage, from, by) ((stage) + (from) + (by))

/* NVIDIA's local memory serves 16-byte reads twice as fast when work-items share them in pairs, so
 * the lowest bit picks the row, and the next three the column. */
#define PAIR LEAST(SPLIT_ROWS, 2)
#define STRIP LEAST(SPLIT_COLUMNS, 8)

INLINE int first_row(void) {
    return ((uint)ITEM % PAIR + (uint)ITEM / (PAIR * STRIP) % (SPLIT_ROWS / PAIR) * PAIR) * RUN;
}

INLINE int first_column(void) {
    return ((uint)ITEM / PAIR % STRIP + (uint)ITEM / (STRIP * SPLIT_ROWS) * STRIP) * RUN;
}

#define ROW_STEP(i) ((i) / RUN * SPLIT_ROWS * RUN + (i) % RUN)
#define COLUMN_STEP(j) ((j) / RUN * SPLIT_COLUMNS * RUN + (j) % RUN)

INLINE void form_runs(sum_t *row) {
}

typedef struct fragment {
    run a[SUM_ROWS / RUN], b[SUM_COLUMNS / RUN];
} fragment;

INLINE void read_fragment(fragment *into, local const staged_t *stage, int term) {
    local const run_t *a = (local const run_t *)(stage + first_row());
    local const run_t *b = (local const run_t *)(stage + ROOM(A_LINES, A_ALONG) + first_column());

    a += spot_of(A, 0, term) / RUN;
    b += spot_of(B, 0, term) / RUN;
    UNROLLED for (int i = 0; i < GREATEST(SUM_ROWS, SUM_COLUMNS) / RUN; i++) {
        if (i < SUM_ROWS / RUN) into->a[i].whole = a[i * SPLIT_ROWS];
        if (i < SUM_COLUMNS / RUN) into->b[i].whole = b[i * SPLIT_COLUMNS];
    }
}

/* Going to and fro, each product shares an operand with the one before. */
#if COMPLEX

/* All real parts of `a` come first, so that no product waits for the one before. */
INLINE void accumulate(sum_t sums[SUM_ROWS][SUM_COLUMNS], const fragment *from) {
    UNROLLED for (int pass = 0; pass < 2 * SUM_ROWS; pass++) {
        UNROLLED for (int turn = 0; turn < 2 * SUM_COLUMNS; turn++) {
            int part = pass % 2 ? 2 * SUM_COLUMNS - 1 - turn : turn;
            int i = pass % SUM_ROWS;
            int j = part / 2;
            sum_t a = from->a[i / RUN].at[i % RUN];
            sum_t b = from->b[j / RUN].at[j % RUN];
            real_t x = pass < SUM_ROWS ? a.x : A_CONJUGATE ? -a.y : a.y;
            real_t y = part % 2 == 0 ? b.x : B_CONJUGATE ? -b.y : b.y;

            if (pass / SUM_ROWS != part % 2) sums[i][j].y = x * y + sums[i][j].y;
            else sums[i][j].x = (part % 2 ? -x : x) * y + sums[i][j].x;
        }
    }
}

#else

INLINE void accumulate(sum_t sums[SUM_ROWS][SUM_COLUMNS], const fragment *from) {
    UNROLLED for (int j = 0; j < SUM_COLUMNS; j++) {
        UNROLLED for (int turn = 0; turn < SUM_ROWS; turn++) {
            int i = j % 2 ? SUM_ROWS - 1 - turn : turn;
            sums[i][j] = multiply_add(from->a[i / RUN].at[i % RUN], from->b[j / RUN].at[j % RUN],
                                      sums[i][j]);
        }
    }
}

#endif
