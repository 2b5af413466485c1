#include "round.h"

op_round new_round(ferry_shape shape, site from, site to) {
    op_round round = {0};

    round.in = new_input(FERRY_U32, shape, from, FULL_RANGE);
    round.row = new_input(FERRY_U32, FERRY_SHAPE(shape.lengths[1]), SITE(from.place, CONTIGUOUS),
                          SMALL_VALUES);
    round.out[MAPPED] = new_output(FERRY_U32, shape, to);
    round.out[TOTAL] = new_output(FERRY_U64, FERRY_SHAPE(1), to);
    round.out[POSITION] = new_output(FERRY_I64, FERRY_SHAPE(1), to);
    round.out[DOWN] = new_output(FERRY_U64, reduced_shape(shape, 1, false), to);
    round.out[ACROSS] = new_output(FERRY_I64, reduced_shape(shape, 2, false), to);
    for (int i = SCANNED; i <= SCANNED_ACROSS; i++)
        round.out[i] = new_output(FERRY_U32, shape, to);
    round.out[SELECTED] = new_output(FERRY_U32, FERRY_SHAPE(round.in->count), to);
    round.out[KEPT] = new_output(FERRY_I64, FERRY_SHAPE(1), to);
    return round;
}

static ferry_status run_map(const op_round *round) {
    return ferry_map(q, round->out[MAPPED]->array, "(x ^ i) + row",
                     FERRY_INPUTS("x, row", round->in->array, round->row->array), NULL);
}

void check_round(const op_round *round) {
    specimen *const *out = round->out;
    const uint32_t *x = round->in->model;
    const uint32_t *row = round->row->model;

    OK(run_map(round));
    for (int64_t i = 0; i < round->in->count; i++)
        ((uint32_t *)out[MAPPED]->model)[i] = (x[i] ^ (uint32_t)i) + row[i % round->row->count];
    check_reduction(SUM, out[TOTAL], round->in, NULL, 0);
    check_reduction(ARGMAX, out[POSITION], round->in, NULL, 0);
    check_reduction(DOT, out[DOWN], round->in, round->row, 1);
    check_reduction(ARGMAX, out[ACROSS], round->in, NULL, 2);
    for (unsigned axes = 0; axes <= 2; axes++)
        check_scan(out[SCANNED + axes], round->in, axes, axes == 1);
    check_masked_selection(out[SELECTED], out[KEPT], round->in, round->row);
}

ferry_status run_round(const op_round *round) {
    specimen *const *out = round->out;
    ferry_array in = round->in->array;
    ferry_array row = round->row->array;

    ferry_status status = run_map(round);
    if (!status) status = ferry_sum(q, out[TOTAL]->array, in, NULL);
    if (!status) status = ferry_argmax(q, out[POSITION]->array, in, NULL);
    if (!status)
        status = ferry_dot(q, out[DOWN]->array, in, row,
                           &FERRY_INIT(ferry_reduce_options, .axes = FERRY_AXIS(0)));
    if (!status)
        status = ferry_argmax(q, out[ACROSS]->array, in,
                              &FERRY_INIT(ferry_reduce_options, .axes = FERRY_AXIS(1)));
    for (unsigned axes = 0; axes <= 2 && !status; axes++)
        status = ferry_scan(
            q, out[SCANNED + axes]->array, in,
            &FERRY_INIT(ferry_scan_options, .exclusive = axes == 1, .axes = axes_option(axes)));
    if (status) return status;
    return ferry_select(q, out[SELECTED]->array, out[KEPT]->array, in, "mask",
                        FERRY_INPUTS("mask", row), NULL);
}
