/* ferry_transpose, against moving elements one by one on the host. */
#include "harness.h"

#define OPTIONS(...)                                                                               \
    (&(ferry_transpose_options){.struct_size = sizeof(ferry_transpose_options), __VA_ARGS__})
#define ORDER(...) OPTIONS(.order = {__VA_ARGS__})
#define REVERSE ((ferry_shape){0})

static const ferry_type types[] = {FERRY_F32, FERRY_U8, FERRY_F16, FERRY_C64, FERRY_C128};

/* Oclgrind takes what a rectangle or an image brought for uninitialised. */
static site source_site(int turn) {
    return simulated ? SITE(ON_DEVICE, input_site(turn).layout) : input_site(turn);
}

static void check(ferry_type type, ferry_shape shape, ferry_shape order, site from, site to) {
    ferry_transpose_options options = {.struct_size = sizeof options, .order = order};
    size_t size = ferry_type_size(type);
    int64_t steps[FERRY_MAX_DIMS];
    ferry_shape turned = shape;

    for (int64_t i = 0; i < shape.ndim; i++) {
        int64_t axis = order.ndim ? order.lengths[i] : shape.ndim - 1 - i;
        turned.lengths[i] = shape.lengths[axis];
        steps[i] = 1;
        for (int64_t later = axis + 1; later < shape.ndim; later++)
            steps[i] *= shape.lengths[later];
    }

    begin_trial("transpose");
    specimen *in = new_input(type, shape, from, ANY_BITS);
    specimen *out = new_output(type, turned, to);
    OK(ferry_transpose(q, out->array, in->array, order.ndim ? &options : NULL));
    for (int64_t i = 0; i < out->count; i++) {
        int64_t source = 0;
        for (int64_t axis = shape.ndim - 1, rest = i; axis >= 0; rest /= turned.lengths[axis--])
            source += rest % turned.lengths[axis] * steps[axis];
        memcpy((char *)out->model + i * size, (char *)in->model + source * size, size);
    }
    end_trial();
}

static int types_to_try(void) {
    return effort == REDUCED ? 2 : LENGTH(types);
}

/* Pitched rows are aligned at any length, so wide units meet ragged edges. */
CASE(matrices_are_right_around_tile_edges) {
    const int64_t lengths[] = {0, 1, 2, 9, 16, 31, 64, 65, 68, 127, 128, 129, 144, 257, 1040};
    int count = (int)by_effort(9, 13, 14, 15);
    int turn = 0;

    for (int type = 0; type < types_to_try(); type++) {
        for (int i = 0; i < count * count; i++, turn++) {
            ferry_shape shape = FERRY_SHAPE(lengths[i / count], lengths[i % count]);
            site where = SITE(ON_DEVICE, turn % 3 ? PITCHED : CONTIGUOUS);
            if (simulated && !sampled(turn, 13)) continue;
            check(types[type], shape, REVERSE, where, where);
        }
        check(types[type], FERRY_SHAPE(67, 81), REVERSE, SITE(ON_DEVICE, PITCHED),
              SITE(ON_DEVICE, PITCHED));
    }
}

CASE(arrays_may_lie_anywhere) {
    for (int turn = 0; turn < by_effort(9, SITES, 3 * SITES, SITES * SITES); turn++) {
        ferry_shape shape = turn % 2 ? FERRY_SHAPE(68, 72) : FERRY_SHAPE(35, 2, 61);
        if (simulated) shape = FERRY_SHAPE(17, 1 + turn % 2, 19);
        check(types[turn / 2 % types_to_try()], shape, REVERSE, source_site(turn),
              output_site(turn + turn / SITES));
    }
}

CASE(axes_go_in_any_order) {
    for (int turn = 0; turn < by_effort(7, 40, 120, 1000); turn++) {
        ferry_shape shape = {.ndim = turn % (FERRY_MAX_DIMS + 1)};
        ferry_shape order = shape;

        seed_random((uint64_t)turn);
        for (int64_t i = 0; i < shape.ndim; i++) {
            int64_t other = random_below(i + 1);
            order.lengths[i] = order.lengths[other];
            order.lengths[other] = i;
            shape.lengths[i] = 1 + random_below(simulated ? 2 : 3);
        }
        if (shape.ndim) shape.lengths[shape.ndim - 1] = 20;
        if (shape.ndim) shape.lengths[order.lengths[shape.ndim - 1]] = 16 + 4 * random_below(3);
        check(FERRY_F32, shape, order, turn % 2 ? PLAIN_DEVICE : source_site(turn), PLAIN_DEVICE);
    }
    if (!simulated)
        check(FERRY_U8, FERRY_SHAPE(32, 2, 3, 2, 3, 2, 3, 48), REVERSE, PLAIN_DEVICE, PLAIN_DEVICE);
}

CASE(a_few_planes_are_split_and_woven) {
    int64_t pixels = by_effort(1100, 9000, 40000, 300000) / 16 * 16;
    site pitched = SITE(ON_DEVICE, PITCHED);
    int turn = 0;

    for (int type = 0; type < 4; type++) {
        for (int64_t planes = 2; planes <= 9; planes++, turn++) {
            bool is_rgb = types[type] == FERRY_U8 && planes == 3;
            if (!is_rgb && !sampled(turn, 11)) continue;
            check(types[type], FERRY_SHAPE(2, pixels / 8, 8, planes), FERRY_SHAPE(0, 3, 1, 2),
                  PLAIN_DEVICE, PLAIN_DEVICE);
            check(types[type], FERRY_SHAPE(2, planes, pixels / 8, 8), FERRY_SHAPE(0, 2, 3, 1),
                  PLAIN_HOST, PLAIN_HOST);
            check(types[type], FERRY_SHAPE(2 * pixels + 5, planes), REVERSE, PLAIN_DEVICE, pitched);
            check(types[type], FERRY_SHAPE(planes, 2 * pixels + 5), REVERSE, pitched, PLAIN_DEVICE);
            check(types[type], FERRY_SHAPE(pixels + 1, planes), REVERSE, PLAIN_DEVICE,
                  PLAIN_DEVICE);
        }
    }
}

CASE(pixels_and_structs_move_whole) {
    const int sizes[] = {3, 4, 12, 16, 40};

    for (int turn = 0; turn < by_effort(5, 2, 10, 5 * SITES); turn++) {
        int size = sizes[turn % 5];
        site from = turn < 5 ? PLAIN_DEVICE : source_site(turn);
        int64_t rows = by_effort(9, 68, 68, 260);
        check(FERRY_OPAQUE(size), FERRY_SHAPE(rows, 64), REVERSE, from, output_site(turn));
        check(FERRY_U8, FERRY_SHAPE(rows, 64, size), FERRY_SHAPE(1, 0, 2), from, output_site(turn));
    }
}

/* A CPU streams an output of 16 MiB whose rows are whole lines apart, wherever in a line it starts.
 * The rows are whole tiles long, so that tiles which move up need one more. */
CASE(large_outputs_may_start_anywhere_in_a_line) {
    enum { ROWS = 2048, COLUMNS = 2052, COUNT = ROWS * COLUMNS, SLACK = 32 };
    const int64_t starts[] = {12, 1, 0, 4, 8};
    if (simulated) skip();

    for (int turn = 0; turn < by_effort(0, 2, 3, LENGTH(starts)); turn++) {
        int64_t start = starts[turn];
        begin_trial("an output from element %d on", (int)start);
        specimen *in = new_input(FERRY_F32, FERRY_SHAPE(ROWS, COLUMNS), PLAIN_DEVICE, ANY_BITS);
        specimen *all = new_input(FERRY_F32, FERRY_SHAPE(COUNT + SLACK),
                                  turn % 2 ? PLAIN_HOST : PLAIN_DEVICE, ANY_BITS);
        ferry_array out = ferry_view_slice(all->array, 0, start, start + COUNT);
        OK(ferry_transpose(q, ferry_view_reshape(out, FERRY_SHAPE(COLUMNS, ROWS)), in->array,
                           NULL));

        const uint32_t *source = in->model;
        uint32_t *expected = (uint32_t *)all->model + start;
        for (int64_t i = 0; i < COUNT; i++)
            expected[i] = source[i % ROWS * COLUMNS + i / ROWS];
        end_trial();
    }
    if (effort != REDUCED)
        check(FERRY_U8, FERRY_SHAPE(4160, 4099), REVERSE, PLAIN_DEVICE, PLAIN_DEVICE);
}

CASE(host_data_may_exceed_the_memory_limit) {
    if (simulated) skip();
    limit_memory("4M");
    check(FERRY_F32, FERRY_SHAPE(1201, 1303), REVERSE, PLAIN_HOST, PLAIN_HOST);
    check(FERRY_U8, FERRY_SHAPE(1100, 1500, 3), FERRY_SHAPE(2, 0, 1), PLAIN_HOST, PLAIN_HOST);
    check(FERRY_F32, FERRY_SHAPE(700, 720), REVERSE, SITE(ON_HOST, REVERSED), PLAIN_DEVICE);
}

CASE(more_than_2_to_the_32_elements_are_moved) {
    enum { ROWS = 65536 + 16, COLUMNS = 65536 + 32 };
    static uint8_t line[ROWS];
    static uint8_t found[ROWS];

    if (!large) skip();
    ferry_array in = allocate(q, FERRY_PLACE_DEVICE, FERRY_U8, FERRY_SHAPE(ROWS, COLUMNS));
    ferry_array out = allocate(q, FERRY_PLACE_DEVICE, FERRY_U8, FERRY_SHAPE(COLUMNS, ROWS));
    for (int64_t column = 0; column < COLUMNS; column += COLUMNS - 1) {
        random_bytes(line, ROWS);
        OK(ferry_copy(q, ferry_view_index(in, 1, column), FERRY_IN(line, ROWS)));
        OK(ferry_transpose(q, out, in, NULL));
        OK(ferry_copy(q, FERRY_OUT(found, ROWS), ferry_view_index(out, 0, column)));
        assert_memory_equal(found, line, ROWS);
    }
    ferry_free(&in);
    ferry_free(&out);
}

CASE(extreme_knobs_give_the_same_result) {
    const int knobs[][4] = {{64, 256, 1600, 1}, {1024, 4, 6, 4}, {1024, 32, 6, 4096}};
    ferry_shape shape = simulated ? FERRY_SHAPE(80, 64) : FERRY_SHAPE(1168, 528);

    for (int turn = 0; turn < 3; turn++) {
        const int *set = knobs[turn];
        set_knobs("transpose.group = %d\ntranspose.tile_kib = %d\ntranspose.width_percent = %d\n"
                  "transpose.band = %d",
                  set[0], set[1], set[2], set[3]);
        for (int type = 0; type < (int)LENGTH(types); type++) {
            if (sampled(turn * 5 + type, 4))
                check(types[type], shape, REVERSE, PLAIN_DEVICE, PLAIN_DEVICE);
        }
        if (sampled(turn, 2))
            check(FERRY_U8, FERRY_SHAPE(4112, 3), REVERSE, PLAIN_DEVICE, PLAIN_DEVICE);
    }
}

CASE(bad_input_is_refused) {
    begin_trial("refusals");
    ferry_array in = new_input(FERRY_F32, FERRY_SHAPE(4, 6), PLAIN_HOST, ANY_BITS)->array;
    ferry_array out = new_output(FERRY_F32, FERRY_SHAPE(6, 4), PLAIN_DEVICE)->array;
    ferry_array square = ferry_view_slice(out, 0, 0, 4);
    ferry_array repeated = ferry_view_broadcast(ferry_view_index(out, 0, 0), FERRY_SHAPE(6, 4));

    INVALID(ferry_transpose(NULL, out, in, NULL), "ferry_transpose", "queue");
    INVALID(ferry_transpose(q, out, (ferry_array){0}, NULL), "`in`");
    INVALID(ferry_transpose(q, square, in, NULL), "`out`", "f32[4, 4]", "6, 4");
    INVALID(ferry_transpose(q, ferry_view_as(out, FERRY_I32), in, NULL), "`out`", "i32", "f32");
    INVALID(ferry_transpose(q, repeated, in, NULL), "`out`", "overlap");
    INVALID(ferry_transpose(q, square, square, NULL), "`out`", "`in`");
    INVALID(ferry_transpose(q, out, out, ORDER(2, {0, 1})), "`out`", "`in`");
    INVALID(ferry_transpose(q, out, in, ORDER(2, {1, 1})), "`order`");
    INVALID(ferry_transpose(q, out, in, ORDER(3, {2, 1, 0})), "`order`");
    INVALID(ferry_transpose(q, out, in, OPTIONS(.reserved = 1)), "reserved");
    end_trial();
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(matrices_are_right_around_tile_edges),
        TEST(arrays_may_lie_anywhere),
        TEST(axes_go_in_any_order),
        TEST(a_few_planes_are_split_and_woven),
        TEST(pixels_and_structs_move_whole),
        TEST(large_outputs_may_start_anywhere_in_a_line),
        TEST(host_data_may_exceed_the_memory_limit),
        TEST(more_than_2_to_the_32_elements_are_moved),
        TEST(extreme_knobs_give_the_same_result),
        TEST(bad_input_is_refused),
    };
    start_op_tests(argc, argv);
    return end_op_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
