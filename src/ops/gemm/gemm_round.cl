/* Turns the f32 sums of a block into its f16 result. A group takes a run of elements, counted in C
 * order, and a work-item one in every GROUP of them. */

KERNEL void round_sums(MATRIX(c), MATRIX(sums), long count, long rows, long columns, sum_t alpha,
                       sum_t beta) {
    long first = GROUP_ID * RUN;

    for (long i = first + ITEM; i < min(first + RUN, count); i += GROUP) {
        long line = i / columns;
        long member = line / rows;
        long row = line - member * rows;
        long column = i - line * columns;
        sum_t sum = MEMBER(sum_t, sums, member)[row * sums_row_step + column * sums_column_step];

        update_result(MEMBER(result_t, c, member) + row * c_row_step + column * c_column_step,
                      alpha, sum, beta);
    }
}
