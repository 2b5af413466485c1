/* Stream compaction. The harness sees to it that the rest of `out` keeps its poison. */
#include "harness.h"
#include "oracles.h"

static void check_above(const specimen *in, int limit, int64_t room, site to, site counted) {
    specimen *out = new_output(in->type, FERRY_SHAPE(room), to);
    specimen *count = new_output(room % 2 ? FERRY_I64 : FERRY_U64, FERRY_SHAPE(1), counted);
    bool *kept = trial_memory(in->count, sizeof *kept);

    OK(ferry_select(q, out->array, count->array, in->array, "x > limit",
                    FERRY_INPUTS("limit", limit),
                    &FERRY_INIT(ferry_select_options, .truncate = room < in->count)));
    for (int64_t i = 0; i < in->count; i++)
        kept[i] = value_of(in->type, in->model, i) > limit;
    model_selection(out, count, in, kept);
    end_trial();
}

static void try_size(int64_t size, int limit, site where) {
    begin_trial("x > %d", limit);
    check_above(new_input(FERRY_I32, FERRY_SHAPE(size), where, UNIT_VALUES), limit, size, where,
                PLAIN_DEVICE);
}

CASE(every_size_with_none_few_half_and_all_selected) {
    static const int limits[] = {0, -101, 99, 100, -100};
    size_list sizes = sizes_up_to(by_effort(3100, 70000, 300000, 5000000));

    for (int turn = 0; turn < sizes.count; turn++) {
        try_size(sizes.at[turn], limits[turn % LENGTH(limits)], PLAIN_DEVICE);
        if (effort >= USUAL) try_size(sizes.at[turn], 0, SITE(turn % 3, OFFSET));
    }
}

CASE(every_type_keeps_its_bits) {
    for (int turn = 0; turn < NUMBER_TYPES; turn++) {
        ferry_type type = number_types[turn];
        ferry_shape shape = FERRY_SHAPE(by_effort(1259, 40009, 40009, 100003));

        if (!sampled(turn, effort == TINY ? 1 : 3) || !device_has(type)) continue;
        begin_trial("x > 2");
        check_above(new_input(type, shape, PLAIN_DEVICE, SPECIAL_VALUES), 2, shape.lengths[0],
                    PLAIN_DEVICE, PLAIN_HOST);

        begin_trial("masked");
        specimen *in = new_input(type, shape, PLAIN_DEVICE, ANY_BITS);
        specimen *mask = new_input(FERRY_U8, shape, PLAIN_DEVICE, SMALL_VALUES);
        specimen *out = new_output(type, shape, PLAIN_DEVICE);
        check_masked_selection(out, new_output(FERRY_I64, (ferry_shape){0}, PLAIN_HOST), in, mask);
        end_trial();
    }
}

CASE(arrays_may_lie_anywhere_and_are_taken_in_c_order) {
    const ferry_shape shapes[] = {FERRY_SHAPE(19, 41),
                                  FERRY_SHAPE(1259),
                                  FERRY_SHAPE(3, 5, 16),
                                  FERRY_SHAPE(601, 2),
                                  FERRY_SHAPE(1, 1),
                                  FERRY_SHAPE(4, 0, 3),
                                  {0}};

    for (int turn = 0; turn < SITES * by_effort(1, 1, 1, LENGTH(shapes)); turn++) {
        if (effort == REDUCED && turn % 8) continue;
        begin_trial("x > 0");
        specimen *in =
            new_input(FERRY_I32, shapes[turn % LENGTH(shapes)], input_site(turn), UNIT_VALUES);
        check_above(in, 0, in->count + turn % 2 * 5, output_site(turn), output_site(turn + 1));
    }
}

CASE(what_does_not_fit_is_dropped_and_still_counted) {
    int64_t length = by_effort(1259, 40009, 40009, 300007);
    size_list rooms = sizes_up_to(length);

    for (int turn = 0; turn < rooms.count; turn += (int)by_effort(7, 2, 1, 1)) {
        begin_trial("room for %" PRId64, rooms.at[turn]);
        check_above(new_input(FERRY_I32, FERRY_SHAPE(length), PLAIN_DEVICE, UNIT_VALUES), 0,
                    rooms.at[turn], SITE(turn % PLACES, CONTIGUOUS), PLAIN_HOST);
    }
}

CASE(a_mask_is_broadcast_and_nan_is_not_zero) {
    const ferry_shape masks[] = {FERRY_SHAPE(19, 68), FERRY_SHAPE(68), FERRY_SHAPE(19, 1), {0}};

    for (int turn = 0; turn < by_effort(4, 1, 4, 4 * SITES); turn++) {
        begin_trial("masked");
        specimen *in = new_input(FERRY_I32, masks[0], PLAIN_DEVICE, FULL_RANGE);
        specimen *mask = new_input(FERRY_F32, masks[turn % 4], input_site(turn), SPECIAL_VALUES);
        specimen *out = new_output(FERRY_I32, FERRY_SHAPE(in->count), PLAIN_DEVICE);
        check_masked_selection(out, new_output(FERRY_I64, FERRY_SHAPE(1), PLAIN_HOST), in, mask);
        end_trial();
    }
}

CASE(an_input_may_take_the_name_x_and_i_is_the_position) {
    begin_trial("x and i");
    specimen *in = new_input(FERRY_I32, FERRY_SHAPE(19, 41), SITE(ON_DEVICE, FORTRAN), FULL_RANGE);
    specimen *x = new_input(FERRY_I32, in->shape, SITE(ON_HOST, FORTRAN), SMALL_VALUES);
    specimen *out = new_output(FERRY_I32, FERRY_SHAPE(in->count), PLAIN_DEVICE);
    specimen *count = new_output(FERRY_I64, FERRY_SHAPE(1), PLAIN_HOST);
    bool *kept = trial_memory(in->count, sizeof *kept);

    OK(ferry_select(q, out->array, count->array, in->array, "x > i % 7",
                    FERRY_INPUTS("x", x->array), NULL));
    for (int64_t i = 0; i < in->count; i++)
        kept[i] = ((int32_t *)x->model)[i] > i % 7;
    model_selection(out, count, in, kept);
    end_trial();
}

CASE(every_extreme_of_the_knobs_is_right) {
    static const int settings[][3] = {{1024, 32, 1024}, {1, 1, 1},   {1024, 1, 1},
                                      {1024, 32, 1},    {64, 24, 4}, {128, 12, 16}};

    for (int turn = 0; turn < by_effort(2, 0, 2, LENGTH(settings)); turn++) {
        const int *values = settings[turn];
        int64_t length = by_effort(2503, 0, 300007, 5000011);

        set_knobs("scan.group = %d\nscan.steps = %d\nscan.rounds = %d\nscan.chain = "
                  "%d\nscan.pause_ns = %d",
                  values[0], values[1], values[2], turn % 4 == 3 ? 1 : 2, turn % 2 ? 1 : 4000);
        try_size(length, 0, PLAIN_DEVICE);
    }
}

CASE(more_may_be_kept_for_the_host_than_the_device_has_room_for) {
    int64_t side = by_effort(50, 400, 400, 400);

    limit_memory(effort == TINY ? "16K" : "1M");
    begin_trial("little room");
    check_above(new_input(FERRY_I32, FERRY_SHAPE(side * side), PLAIN_DEVICE, UNIT_VALUES), -90,
                side * side, SITE(ON_HOST, MISALIGNED), PLAIN_HOST);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(every_size_with_none_few_half_and_all_selected),
        TEST(every_type_keeps_its_bits),
        TEST(arrays_may_lie_anywhere_and_are_taken_in_c_order),
        TEST(what_does_not_fit_is_dropped_and_still_counted),
        TEST(a_mask_is_broadcast_and_nan_is_not_zero),
        TEST(an_input_may_take_the_name_x_and_i_is_the_position),
        TEST(every_extreme_of_the_knobs_is_right),
        TEST(more_may_be_kept_for_the_host_than_the_device_has_room_for),
    };
    start_op_tests(argc, argv);
    return end_op_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
