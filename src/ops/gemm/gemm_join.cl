/* Adds up the slices of a product, in their order. `parts` has each member's slices one after the
 * other, with no gaps. A work-item takes one element, and the matrices have fewer than 2^31. */

KERNEL void join_slices(MATRIX(c), ARRAY(parts), long batch, long rows, long columns, long slices,
                        long lower, sum_t alpha, sum_t beta) {
    uint area = rows * columns;
    uint element = GROUP_ID * GROUP + ITEM;
    uint member = split(&element, area);
    uint column = element;
    uint row = split(&column, columns);
    if (member >= batch || (lower && column > row)) return;

    global const sum_t *part = FIRST(sum_t, parts) + member * slices * area + element;
    sum_t sum = 0;
#pragma unroll 4
    for (int slice = 0; slice < slices; slice++, part += area)
        sum += *part;
    update_result(MEMBER(result_t, c, member) + row * c_row_step + column * c_column_step, alpha,
                  sum, beta);
}
