/* What comes before and after the sums of y = alpha * a @ x + beta * y, on any device.
 *
 * A row's terms are cut into segments of `span`. With more than one, each leaves its sum in
 * `partials`, by member, segment and row, and a second launch adds them in a fixed order.
 *
 * conj(a) * x is conj(a * conj(x)), so the matrix's elements are always taken as they are. */

#define PRODUCT                                                                                    \
    MATRIX(y), MATRIX(a), MATRIX(x), ARRAY(partials), long rows, long depth, long segments,        \
        long span, long conjugates_x, long conjugates_sum, sum_t alpha, sum_t beta

#define DELIVER(member, segment, row, sum)                                                         \
    do {                                                                                           \
        if (segments > 1)                                                                          \
            FIRST(sum_t, partials)[((member)*segments + (segment)) * rows + (row)] = (sum);        \
        else FINISH(member, row, sum);                                                             \
    } while (0)

#define FINISH(member, row, sum)                                                                   \
    update_result(MEMBER(result_t, y, member) + (row)*y_row_step, alpha,                           \
                  conjugate_if(conjugates_sum, sum), beta)

INLINE sum_t conjugate_if(bool condition, sum_t value) {
    return condition ? conjugate(value) : value;
}

/* Copies a vector whose elements lie apart, so that each row need not fetch them one by one. */
KERNEL void gather_vector(MATRIX(packed), MATRIX(x), long depth, long run, long runs) {
    long member = GROUP_ID;
    long first = take_index(&member, runs) * run;

    for (long k = first + ITEM; k < min(first + run, depth); k += GROUP)
        MEMBER(factor_t, packed, member)[k] = MEMBER(factor_t, x, member)[k * x_row_step];
}

KERNEL void add_segments(PRODUCT, TEAMS) {
    local sum_t room[GROUP];
    team_t team = JOIN_TEAM;
    long member = team.number;
    long row = take_index(&member, rows);
    global const sum_t *first = FIRST(sum_t, partials) + member * segments * rows + row;
    int count = team.has_work ? segments : 0;
    sum_t sum = 0;

    _Pragma("unroll 4") for (int segment = team.lane; segment < count; segment += team.lanes) {
        sum += first[segment * rows];
    }
    if (add_over_team(team, &sum, 1, room)) FINISH(member, row, sum);
}
