/* Adds up the products of the slices of the depth, in order. They are packed one after another,
 * each as the whole batch in C order. A work-item takes `run` rows, counted over the batch. */

KERNEL void add_slices(MATRIX(c), ARRAY(parts), long all_rows, long rows, long columns, long slices,
                       long run, long lower, sum_t alpha, sum_t beta) {
    long stop = min((GROUP_ID + 1) * run, all_rows);

    for (long line = GROUP_ID * run; line < stop; line++) {
        long member = line / rows;
        long row = line - member * rows;
        global const sum_t *first = FIRST(sum_t, parts) + line * columns;
        global result_t *results = MEMBER(result_t, c, member) + row * c_row_step;

        for (long column = 0; column < (lower ? min(row + 1, columns) : columns); column++) {
            sum_t sum = first[column];

            for (long slice = 1; slice < slices; slice++)
                sum += first[slice * all_rows * columns + column];
            update_result(results + column * c_column_step, alpha, sum, beta);
        }
    }
}
