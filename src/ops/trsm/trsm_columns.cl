/* Substitution with a work-item for each right side: for tiny triangles, and for a CPU with too few
 * right sides to fill a vector.
 *
 * A work-item takes `run` columns in a row, counted over the whole batch. It keeps BLOCK rows at a
 * time in registers, which gives it that many independent sums, and leaves the sharing of the
 * triangle to the caches. */

#define BLOCK 8

/* Rows past the last repeat it, and are not stored. */
INLINE void solve_block(view x, view a, view b, long column, int top, int last, bool is_unit,
                        bool conjugates, sum_t alpha) {
    global const sum_t *lines[BLOCK];
    sum_t sums[BLOCK];

    UNROLLED for (int i = 0; i < BLOCK; i++) {
        lines[i] = element(a, min(top + i, last), 0);
        sums[i] = scaled(alpha, *element(b, min(top + i, last), column));
    }
    for (int k = 0; k < top; k++) {
        sum_t known = -*element(x, k, column);

        UNROLLED for (int i = 0; i < BLOCK; i++) {
            sum_t factor = conjugate_if(conjugates, lines[i][k * a.column_step]);
            sums[i] = multiply_add(factor, known, sums[i]);
        }
    }
    UNROLLED for (int i = 0; i < BLOCK; i++) {
        real_t scale;
        sum_t inverse;
        if (top + i > last) continue;

        UNROLLED for (int k = 0; k < BLOCK; k++) {
            if (k >= i) continue;
            sum_t factor = conjugate_if(conjugates, lines[i][(top + k) * a.column_step]);
            sums[i] = multiply_add(factor, -sums[k], sums[i]);
        }
        read_pivot(a, top + i, is_unit, conjugates, &scale, &inverse);
        sums[i] = divided(sums[i], scale, inverse);
    }

    /* Stored last, since no load could be started before an earlier store. */
    UNROLLED for (int i = 0; i < BLOCK; i++) {
        if (top + i <= last) *element(x, top + i, column) = sums[i];
    }
}

KERNEL void solve_columns(SYSTEM, long run) {
    long first = (GROUP_ID * GROUP + ITEM) * run;
    long member = first / columns;
    long column = first - member * columns;

    for (long left = min(run, batch * columns - first); left > 0; left--) {
        for (int top = 0; top < size; top += BLOCK)
            solve_block(VIEW(x, member), VIEW(a, member), VIEW(b, member), column, top,
                        (int)size - 1, is_unit, conjugates, alpha);
        carry(VIEW(x, member), VIEW(b, member), size, rows, column, column + 1);

        if (++column < columns) continue;
        column = 0;
        member++;
    }
}
