/* The cases that the Haar and Walsh-Hadamard transforms share. A suite defines the three functions
 * that are declared here, and FAMILY. */
#ifndef TESTS_BUTTERFLY_H
#define TESTS_BUTTERFLY_H

#include "harness.h"

typedef struct request {
    ferry_type type; /* 0 for f32 */
    data_kind data;  /* 0 for UNIT_VALUES */
    int axis;
    bool inverse;
    int levels; /* 0 for all */
} request;

#define ASK(...) ((request){__VA_ARGS__})

static ferry_status transform(request asked, ferry_array out, ferry_array in);

/* Transforms a line in place. With a `sign` of 1 in place of -1 there are no differences, so that
 * magnitudes give the sum of the magnitudes of each result's terms. */
static void transform_line(request asked, long double *line, long double *spare, int64_t length,
                           int sign);

/* How many times the arithmetic of one level rounds. */
static int roundings(request asked);

static int levels_of(request asked, int64_t length) {
    return asked.levels ? asked.levels : __builtin_ctzll((uint64_t)length);
}

static void expect_transform(request asked, specimen *out, const specimen *in) {
    int axis = asked.axis < 0 ? asked.axis + (int)in->shape.ndim : asked.axis;
    int64_t length = in->shape.lengths[axis];
    int64_t step = 1;

    if (!in->count) return;
    for (int after = axis + 1; after < in->shape.ndim; after++)
        step *= in->shape.lengths[after];
    long double *line = trial_memory(3 * length, sizeof *line);
    long double *sizes = line + length;
    long double error = 0.51L * epsilon_of(in->type) * roundings(asked) * levels_of(asked, length);

    for (int64_t each = 0; each < in->count / length; each++) {
        int64_t first = each / step * step * length + each % step;

        for (int64_t i = 0; i < length; i++) {
            line[i] = value_of(in->type, in->model, first + i * step);
            sizes[i] = fabsl(line[i]);
        }
        transform_line(asked, line, sizes + length, length, -1);
        transform_line(asked, sizes, sizes + length, length, 1);
        for (int64_t i = 0; i < length; i++)
            expect_near(out, first + i * step, line[i], error * sizes[i]);
    }
}

static specimen *begin_with(request asked, ferry_shape shape, site from) {
    begin_trial("%s%s along axis %d, %d levels", asked.inverse ? "inverse " : "", FAMILY,
                asked.axis, asked.levels);
    return new_input(asked.type ? asked.type : FERRY_F32, shape, from,
                     asked.data ? asked.data : UNIT_VALUES);
}

static void try_between(request asked, ferry_shape shape, site from, site to) {
    if (!device_has(asked.type)) return;
    specimen *in = begin_with(asked, shape, from);
    specimen *out = new_output(in->type, shape, to);
    OK(transform(asked, out->array, in->array));
    expect_transform(asked, out, in);
    end_trial();
}

static void try_plain(request asked, ferry_shape shape) {
    try_between(asked, shape, PLAIN_DEVICE, PLAIN_DEVICE);
}

static void try_in_place(request asked, ferry_shape shape, site where) {
    specimen *in = begin_with(asked, shape, PLAIN_HOST);
    specimen *both = new_output(in->type, shape, where);

    memcpy(both->model, in->model, (size_t)in->count * ferry_type_size(in->type));
    upload(both);
    OK(transform(asked, both->array, both->array));
    expect_transform(asked, both, in);
    end_trial();
}

/* Each direction may be a kernel to compile, so a run with a limit on groups takes only one. */
static bool direction(int64_t turn) {
    return effort == REDUCED ? flags.group_limit == 1 : turn % 2;
}

CASE(rows_of_every_length_are_right) {
    static const int64_t counts[] = {1, 3, 65, 1000};

    for (int bits = 0; bits <= by_effort(13, 17, 20, 23); bits++) {
        if (effort == TINY && bits > 4 && bits % 4 != 1) continue;
        if (effort == REDUCED && bits < 2) continue;
        for (int turn = 0; turn < 2 * (int)LENGTH(counts); turn++) {
            int64_t rows = counts[turn / 2];

            if (rows > 1 && rows << bits > by_effort(1100, 70000, 300000, 3000000)) continue;
            bool goes_both_ways = effort == FULL && rows << bits <= 1 << 19;
            if (!goes_both_ways && turn % 2 != (turn / 2 + bits / 4 + bits) % 2) continue;
            try_plain(ASK(.axis = -1, .inverse = direction(turn)),
                      FERRY_SHAPE(rows, INT64_C(1) << bits));
        }
    }
}

CASE(columns_of_every_width_are_right) {
    static const int64_t widths[] = {2, 3, 4, 7, 12, 63, 64, 65, 1000, 4097};
    static const int64_t lengths[] = {2, 8, 64, 256, 2048, 32768, 262144};

    for (int turn = 0; turn < (int)(LENGTH(widths) * LENGTH(lengths)); turn++) {
        int64_t width = widths[turn / LENGTH(lengths)];
        int64_t length = lengths[turn % LENGTH(lengths)];
        int64_t slabs = turn % 3 ? 1 : 3;

        if (slabs * length * width > by_effort(4100, 140000, 600000, 4500000)) continue;
        if (effort == REDUCED ? width % 4 != 0 : !sampled(turn, effort == TINY ? 5 : 1)) continue;
        try_plain(ASK(.axis = 1, .inverse = direction(turn)), FERRY_SHAPE(slabs, length, width));
    }
}

CASE(doubles_keep_their_digits) {
    const ferry_shape shapes[] = {FERRY_SHAPE(1, by_effort(512, 0, 1 << 17, 1 << 21)),
                                  FERRY_SHAPE(2, by_effort(32, 0, 1024, 4096), 6),
                                  FERRY_SHAPE(65, 8), FERRY_SHAPE(7, 2), FERRY_SHAPE(3, 256, 33)};

    for (int turn = 0; turn < by_effort(2, 0, 2, 2 * LENGTH(shapes)); turn++) {
        try_plain(ASK(.type = FERRY_F64, .axis = 1, .inverse = turn % 2),
                  shapes[turn % LENGTH(shapes)]);
    }
}

CASE(arrays_may_lie_anywhere) {
    if (effort == REDUCED) skip();
    for (int turn = 0; turn < SITES * by_effort(1, 0, 1, 4); turn += (int)by_effort(11, 0, 1, 1)) {
        request asked = {.axis = turn % 7 % 3, .inverse = effort == FULL && turn % 4 < 2};
        ferry_shape shape = asked.axis == 2 ? FERRY_SHAPE(2, 3, 32) : FERRY_SHAPE(8, 16);

        if (effort == FULL && turn >= 2 * SITES) shape.lengths[shape.ndim - 1] *= 512;
        try_between(asked, shape, input_site(turn), output_site(turn));
    }
}

CASE(any_axis_of_eight_and_empty_arrays) {
    for (int axis = 0; axis < by_effort(1, 0, FERRY_MAX_DIMS, FERRY_MAX_DIMS); axis++)
        try_plain(ASK(.axis = axis), FERRY_SHAPE(2, 4, 2, 1, 4, 2, 2, 4));
    try_plain(ASK(.axis = 0), FERRY_SHAPE(0));
    try_plain(ASK(.axis = 0), FERRY_SHAPE(0, 5));
    try_between(ASK(.axis = 1, .inverse = true), FERRY_SHAPE(0, 8), PLAIN_HOST, PLAIN_HOST);
}

CASE(the_output_may_be_the_input) {
    const ferry_shape shapes[] = {FERRY_SHAPE(41, 16),
                                  FERRY_SHAPE(2, by_effort(256, 1024, 8192, 8192)),
                                  FERRY_SHAPE(1, by_effort(512, 1 << 17, 1 << 17, 1 << 20)),
                                  FERRY_SHAPE(2, 32, 12),
                                  FERRY_SHAPE(2, by_effort(16, 4096, 4096, 4096), 20),
                                  FERRY_SHAPE(5, 1)};

    for (int turn = 0; turn < (int)LENGTH(shapes) * by_effort(1, 1, 2, 16); turn++) {
        int64_t round = turn / (int64_t)LENGTH(shapes);
        site where = round < 2 ? SITE(turn % 3, CONTIGUOUS) : output_site(turn);

        try_in_place(ASK(.axis = 1, .inverse = direction(turn + round)),
                     shapes[turn % LENGTH(shapes)], where);
    }
}

CASE(the_arrays_may_take_turns_in_one_buffer) {
    for (int turn = 0; turn < by_effort(1, 0, 2, 6); turn++) {
        request asked = {.axis = 1, .inverse = turn % 2};
        int64_t length = by_effort(64, 0, 1 << 16, 1 << 16);
        specimen *in = begin_with(asked, FERRY_SHAPE(3, length), PLAIN_HOST);
        specimen *out = new_output(in->type, in->shape, PLAIN_HOST);
        specimen *both =
            new_output(in->type, FERRY_SHAPE(3, 2, length), SITE(2 - turn % 3, CONTIGUOUS));
        ferry_array from = ferry_view_index(both->array, 1, 0);
        ferry_array to = ferry_view_index(both->array, 1, 1);

        OK(ferry_copy(q, from, in->array));
        OK(transform(asked, to, from));
        OK(ferry_copy(q, out->array, to));
        OK(ferry_copy(q, in->array, from));
        read_back(both);
        expect_transform(asked, out, in);
        end_trial();
    }
}

CASE(nan_and_infinity_reach_only_the_results_that_use_them) {
    for (int turn = 0; turn < by_effort(1, 2, 4, 8); turn++) {
        request asked = {.axis = 1, .inverse = direction(turn / 2)};
        specimen *in = begin_with(asked, FERRY_SHAPE(5, 64), PLAIN_DEVICE);
        specimen *out = new_output(in->type, in->shape, PLAIN_DEVICE);

        set_value(in->type, in->model, random_below(in->count), turn % 2 ? NAN : INFINITY);
        upload(in);
        OK(transform(asked, out->array, in->array));
        expect_transform(asked, out, in);
        end_trial();
    }
}

CASE(many_host_lines_may_exceed_the_memory_limit) {
    if (simulated || effort == REDUCED) skip();
    limit_memory("4M");
    try_between(ASK(.axis = 1), FERRY_SHAPE(1201, 1024), PLAIN_HOST, PLAIN_HOST);
    try_between(ASK(.axis = 0, .inverse = true), FERRY_SHAPE(1024, 1200), PLAIN_HOST, PLAIN_HOST);
    try_between(ASK(.axis = 1), FERRY_SHAPE(9, 1 << 17), SITE(ON_HOST, REVERSED), PLAIN_HOST);
    try_in_place(ASK(.axis = 1, .inverse = true), FERRY_SHAPE(4801, 256), PLAIN_HOST);
    try_in_place(ASK(.axis = 0), FERRY_SHAPE(4096, 300), PLAIN_HOST);
    if (effort != FULL) return;
    try_between(ASK(.axis = 1), FERRY_SHAPE(1201, 1024), SITE(ON_HOST, FORTRAN), PLAIN_HOST);
    try_between(ASK(.axis = 1), FERRY_SHAPE(1201, 1024), SITE(ON_HOST, BROADCAST), PLAIN_HOST);
    try_between(ASK(.axis = 1), FERRY_SHAPE(70, 256, 67), PLAIN_HOST, SITE(ON_HOST, STEPPED));
}

CASE(every_extreme_of_the_knobs_is_right) {
    static const int settings[][4] = {{1, 16, 32, FEWEST_VECTORS},
                                      {64, 256, 1024, MOST_VECTORS},
                                      {1, 16, 1024, MOST_VECTORS},
                                      {4, 256, 32, FEWEST_VECTORS}};

    for (int turn = 0; turn < by_effort(1, 0, 1, LENGTH(settings)); turn++) {
        const int *values = settings[turn];
        request asked = {.axis = 1, .inverse = turn % 2};

        set_knobs("%s.tile_kib = %d\n%s.most_kib = %d\n%s.segment_bytes = %d\n%s.vectors = %d",
                  FAMILY, values[0], FAMILY, values[1], FAMILY, values[2], FAMILY, values[3]);
        try_plain(asked, FERRY_SHAPE(1, by_effort(8192, 0, 1 << 19, 1 << 19)));
        if (effort == USUAL) continue;
        try_in_place(asked, FERRY_SHAPE(1, by_effort(1024, 0, 0, 1 << 15)), PLAIN_DEVICE);
        asked.type = turn < 2 ? FERRY_F32 : FERRY_F64;
        try_plain(asked, FERRY_SHAPE(1, by_effort(512, 0, 0, 4096), by_effort(9, 0, 0, 37)));
    }
}

/* Only the last line is checked, which holds the furthest element. */
CASE(more_than_2_to_the_32_elements_are_transformed) {
    enum { LENGTH_BITS = 20, ROWS = 4097, ROW = 1 << LENGTH_BITS };
    if (!large || effort != FULL) skip();

    ferry_array all = allocate(q, FERRY_PLACE_DEVICE, FERRY_F32, FERRY_SHAPE(ROWS, ROW));
    ferry_array last = ferry_view_index(all, 0, ROWS - 1);
    ferry_array columns = ferry_view_reshape(all, FERRY_SHAPE(ROW, ROWS));

    for (int axis = 0; axis < 2; axis++) {
        request asked = {.axis = 0, .inverse = axis};
        ferry_array line = axis ? last : ferry_view_index(columns, 1, ROWS - 1);
        specimen *in = begin_with(asked, FERRY_SHAPE(ROW), PLAIN_DEVICE);
        specimen *out = new_output(FERRY_F32, in->shape, PLAIN_DEVICE);

        OK(ferry_zero(q, all));
        OK(ferry_copy(q, line, in->array));
        OK(transform(ASK(.axis = axis, .inverse = axis), axis ? all : columns,
                     axis ? all : columns));
        OK(ferry_copy(q, out->array, line));
        expect_transform(asked, out, in);
        end_trial();
    }
    ferry_free(&all);
}

static ferry_array blank(ferry_type type, ferry_shape shape) {
    return new_output(type, shape, PLAIN_HOST)->array;
}

CASE(bad_arrays_are_refused) {
    request last = {.axis = -1};

    begin_trial("bad arrays");
    ferry_array in = blank(FERRY_F32, FERRY_SHAPE(4, 8));
    ferry_array out = blank(FERRY_F32, FERRY_SHAPE(4, 8));
    ferry_array single = blank(FERRY_F32, (ferry_shape){0});

    INVALID(transform(last, out, blank(FERRY_I32, FERRY_SHAPE(4, 8))), "`in` is i32[4, 8]",
            "f32 or f64");
    INVALID(transform(last, blank(FERRY_F64, FERRY_SHAPE(4, 8)), in), "`out` is f64[4, 8]", "f32");
    INVALID(transform(last, ferry_view_transpose(out), in), "`out` is f32[8, 4]", "[4, 8]");
    INVALID(transform(last, ferry_view_slice(in, 0, 0, 2), ferry_view_slice(in, 0, 1, 3)),
            "overlaps");
    INVALID(transform(last, single, single), "`in`", "one axis or more");
    INVALID(transform(last, out, (ferry_array){0}), "`in`");
    INVALID(transform(ASK(.axis = 2), out, in), "axis 2", "2 axes");
    end_trial();
}

CASE(a_device_without_f64_takes_only_f32) {
    if (effort == REDUCED) skip();
    WITHOUT_F64();
    try_plain(ASK(.axis = 1), FERRY_SHAPE(3, 16));

    begin_trial("f64");
    ferry_array doubles = blank(FERRY_F64, FERRY_SHAPE(8));
    FAILS(transform(ASK(.axis = 0), doubles, doubles), FERRY_ERROR_UNSUPPORTED, "f64");
    end_trial();
}

#define SHARED_TESTS                                                                               \
    TEST(rows_of_every_length_are_right), TEST(columns_of_every_width_are_right),                  \
        TEST(doubles_keep_their_digits), TEST(arrays_may_lie_anywhere),                            \
        TEST(any_axis_of_eight_and_empty_arrays), TEST(the_output_may_be_the_input),               \
        TEST(the_arrays_may_take_turns_in_one_buffer),                                             \
        TEST(nan_and_infinity_reach_only_the_results_that_use_them),                               \
        TEST(many_host_lines_may_exceed_the_memory_limit),                                         \
        TEST(every_extreme_of_the_knobs_is_right),                                                 \
        TEST(more_than_2_to_the_32_elements_are_transformed), TEST(bad_arrays_are_refused),        \
        TEST(a_device_without_f64_takes_only_f32)

#endif
