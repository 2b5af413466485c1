/* Matrices with at most MOST_SHORT columns times a vector, for CPUs.
 *
 * A row has too few terms to pay for any setting up. So a work-item keeps x at hand, and goes
 * straight through `run` rows, counted over the whole batch. */

INLINE void multiply_each_row(global result_t *y, long y_step, global const factor_t *a,
                              long row_step, long column_step, const sum_t *factors, int depth,
                              long count, bool conjugates_sum, sum_t alpha, sum_t beta) {
    _Pragma("nounroll") for (; count; count--, a += row_step, y += y_step) {
        sum_t sum = 0;

        UNROLLED for (int k = 0; k < MOST_SHORT; k++) {
            sum = multiply_add(read_factor(a + k * column_step), factors[k], sum);
            if (k + 1 == depth) break;
        }
        update_result(y, alpha, conjugate_if(conjugates_sum, sum), beta);
    }
}

KERNEL void multiply_short(PRODUCT, long bands, long units, long run) {
    long member = GROUP_ID * run;
    long row = take_index(&member, bands);
    sum_t factors[MOST_SHORT];

    for (long left = min(run, units - GROUP_ID * run); left; member++, row = 0) {
        global const factor_t *x = MEMBER(factor_t, x, member);
        global const factor_t *a = MEMBER(factor_t, a, member) + row * a_row_step;
        global result_t *y = MEMBER(result_t, y, member) + row * y_row_step;
        long count = min(left, rows - row);

        UNROLLED for (int k = 0; k < MOST_SHORT; k++) {
            factors[k] = conjugate_if(conjugates_x, read_factor(x + k * x_row_step));
            if (k + 1 == depth) break;
        }
        /* A constant step saves an address for each column. */
        if (a_column_step == 1)
            multiply_each_row(y, y_row_step, a, a_row_step, 1, factors, depth, count,
                              conjugates_sum, alpha, beta);
        else
            multiply_each_row(y, y_row_step, a, a_row_step, a_column_step, factors, depth, count,
                              conjugates_sum, alpha, beta);
        left -= count;
    }
}
