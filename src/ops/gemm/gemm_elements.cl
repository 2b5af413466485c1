/* Products of matrices too small to tile. Each work-item takes `run` elements of the result in a
 * row, counted in C order over the whole batch, and leaves reuse to the caches. */

/* The quotient, with the remainder left in `*position`. A GPU divides 32 bits far faster. */
INLINE long split_long(long *position, long length) {
    long quotient =
        (*position | length) >> 32 ? *position / length : (uint)*position / (uint)length;

    *position -= quotient * length;
    return quotient;
}

KERNEL void multiply_elements(MATRIX(c), MATRIX(a), MATRIX(b), long count, long rows, long columns,
                              long depth, long run, long conjugates, sum_t alpha, sum_t beta) {
    long first = (GROUP_ID * GROUP + ITEM) * run;
    long column = first;
    long row = split_long(&column, columns);
    long member = split_long(&row, rows);

    for (long left = min(run, count - first); left > 0; left--) {
        global const factor_t *x = MEMBER(factor_t, a, member) + row * a_row_step;
        global const factor_t *y = MEMBER(factor_t, b, member) + column * b_column_step;
        sum_t sum = 0;

        for (long k = 0; k < depth; k++) {
            sum_t p = read_factor(x + k * a_column_step);
            sum_t q = read_factor(y + k * b_row_step);
            sum = multiply_add(conjugates & 1 ? conjugate(p) : p, conjugates & 2 ? conjugate(q) : q,
                               sum);
        }
        update_result(MEMBER(result_t, c, member) + row * c_row_step + column * c_column_step,
                      alpha, sum, beta);

        if (++column < columns) continue;
        column = 0;
        if (++row < rows) continue;
        row = 0;
        member++;
    }
}
