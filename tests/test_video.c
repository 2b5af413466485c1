/* ferry_frame_statistics, against the definitions in plain loops. Results must match bit for bit.
 */
#include "harness.h"

enum { FIGURES = FERRY_FRAME_FIGURES };

typedef struct levels {
    uint32_t black, tolerance;
} levels;

/* Oclgrind takes what a rectangle or an image brought for uninitialised. */
static site source_site(int64_t turn) {
    return simulated ? SITE(ON_DEVICE, input_site(turn).layout) : input_site(turn);
}

/* A CPU runtime takes seconds to build each of a GPU's kernels. So there all frames share one group
 * size and the smaller patch, except in the run with groups limited to 64. */
static bool spares_builds(void) {
    return flags.discrete && flags.group_limit != 64 && effort < FULL;
}

static int set_up(void **state __attribute__((unused))) {
    if (spares_builds()) set_knobs("video.group = 64\nvideo.patch_rows = 4");
    return 0;
}

#undef TEST
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, clean_up_case)

/* A GPU's kernels differ with the type, so most runs take one of the two. */
static bool takes_type(ferry_type type) {
    if (effort == FULL || !flags.discrete) return true;
    return (type == FERRY_U16) == (flags.group_limit == 64);
}

static ferry_type type_for(int turn) {
    ferry_type type = turn % 2 ? FERRY_U16 : FERRY_U8;
    return takes_type(type) ? type : type == FERRY_U8 ? FERRY_U16 : FERRY_U8;
}

static uint32_t largest(ferry_type type) {
    return type == FERRY_U8 ? UINT8_MAX : UINT16_MAX;
}

static int64_t pixel_of(ferry_type type, const void *pixels, int64_t i) {
    return type == FERRY_U8 ? ((const uint8_t *)pixels)[i] : ((const uint16_t *)pixels)[i];
}

static double mean(int64_t sum, int64_t count) {
    return count ? (double)sum / (double)count : (double)NAN;
}

static double blockiness(ferry_type type, const void *frame, int64_t height, int64_t width) {
    int64_t sums[2] = {0}, counts[2] = {0};

    for (int64_t i = 0; i < height * width; i++) {
        int64_t y = i / width, x = i % width;
        if (x) sums[x % 8 == 0] += llabs(pixel_of(type, frame, i) - pixel_of(type, frame, i - 1));
        if (y)
            sums[y % 8 == 0] += llabs(pixel_of(type, frame, i) - pixel_of(type, frame, i - width));
        counts[x % 8 == 0] += x > 0;
        counts[y % 8 == 0] += y > 0;
    }
    if (!counts[1] || !sums[0]) return sums[1] ? (double)INFINITY : (double)NAN;
    return mean(sums[1], counts[1]) / mean(sums[0], counts[0]);
}

static void model_figures(specimen *out, const specimen *in, const specimen *previous, levels by) {
    int64_t height = in->shape.lengths[in->shape.ndim - 2];
    int64_t width = in->shape.lengths[in->shape.ndim - 1];
    int64_t pixels = height * width;
    const void *before = previous ? previous->model : NULL;

    for (int64_t frame = 0; frame < out->count / FIGURES; frame++) {
        const void *now = (char *)in->model + frame * pixels * (int64_t)ferry_type_size(in->type);
        int64_t black = 0, unchanged = 0, brightness = 0, difference = 0;

        for (int64_t i = 0; i < pixels; i++) {
            int64_t pixel = pixel_of(in->type, now, i);
            int64_t change = before ? llabs(pixel - pixel_of(in->type, before, i)) : 0;
            black += pixel <= by.black;
            unchanged += change <= by.tolerance;
            brightness += pixel;
            difference += change;
        }
        double figures[FIGURES] = {mean(black, pixels), mean(unchanged, before ? pixels : 0),
                                   mean(brightness, pixels), mean(difference, before ? pixels : 0),
                                   blockiness(in->type, now, height, width)};
        for (int i = 0; i < FIGURES; i++)
            set_value(out->type, out->model, frame * FIGURES + i, figures[i]);
        before = now;
    }
}

static specimen *new_figures(ferry_type type, const specimen *in, site where) {
    return new_output(type,
                      in->shape.ndim == 2 ? FERRY_SHAPE(FIGURES)
                                          : FERRY_SHAPE(in->shape.lengths[0], FIGURES),
                      where);
}

static void measure(specimen *out, const specimen *in, const specimen *previous, levels by) {
    ferry_frame_options options =
        FERRY_INIT(ferry_frame_options, .black_level = by.black, .tolerance = by.tolerance,
                   .previous = previous ? &previous->array : NULL);

    OK(ferry_frame_statistics(q, out->array, in->array, &options));
    model_figures(out, in, previous, by);
}

static levels random_levels(ferry_type type) {
    return (levels){(uint32_t)random_below(largest(type)),
                    (uint32_t)random_below(largest(type) / 2)};
}

/* Odd turns have a frame before the first. */
static void try_shape(ferry_type type, ferry_shape shape, site where, int turn) {
    ferry_shape one = FERRY_SHAPE(shape.lengths[shape.ndim - 2], shape.lengths[shape.ndim - 1]);

    begin_trial("turn %d", turn);
    specimen *in = new_input(type, shape, where, ANY_BITS);
    specimen *previous = turn % 2 ? new_input(type, one, where, ANY_BITS) : NULL;
    measure(new_figures(FERRY_F64, in, PLAIN_HOST), in, previous, random_levels(type));
    end_trial();
}

CASE(a_small_clip_has_the_figures_worked_out_by_hand) {
    static const uint8_t frames[2][9] = {{0, 0, 0, 0, 0, 0, 0, 7, 11},
                                         {0, 1, 2, 3, 4, 5, 6, 7, 11}};
    ferry_array in = FERRY_IN(&frames[0][0], 2, 1, 9);
    double found[2][FIGURES] = {{0}};

    OK(ferry_frame_statistics(q, FERRY_OUT(&found[0][0], 2, FIGURES), in, NULL));
    assert_true(found[0][FERRY_FRAME_BLACK] == 7.0 / 9);
    assert_true(isnan(found[0][FERRY_FRAME_UNCHANGED]) && isnan(found[0][FERRY_FRAME_DIFFERENCE]));
    assert_true(found[0][FERRY_FRAME_BRIGHTNESS] == 2);
    assert_true(found[1][FERRY_FRAME_UNCHANGED] == 3.0 / 9);
    assert_true(found[1][FERRY_FRAME_DIFFERENCE] == 21.0 / 9);
    assert_true(found[1][FERRY_FRAME_BLOCKINESS] == 4);
}

CASE(frames_of_every_small_size_are_right) {
    static const int sides[] = {1, 2, 7, 8, 9, 15, 16, 17, 24, 31, 32, 33, 40, 63, 64, 65};
    int count = LENGTH(sides);

    for (int turn = 0; turn < count * count; turn += (int)by_effort(59, 3, 1, 1)) {
        ferry_shape shape = FERRY_SHAPE(1 + turn % 3, sides[turn / count], sides[turn % count]);
        try_shape(type_for(turn / 3), shape, PLAIN_DEVICE, turn);
    }
}

CASE(random_shapes_are_right_at_every_site) {
    for (int turn = 0; turn < by_effort(9, SITES, 2 * SITES, 8 * SITES); turn++) {
        ferry_type type = type_for(turn / 2);

        begin_trial("turn %d", turn);
        int64_t height = 1 + random_below(by_effort(11, 30, 30, 200));
        int64_t width = 1 + random_below(by_effort(40, 100, 100, 700));
        ferry_shape one = FERRY_SHAPE(height, width);
        ferry_shape shape = turn % 7 ? FERRY_SHAPE(1 + random_below(3), height, width) : one;
        specimen *in = new_input(type, shape, source_site(turn), ANY_BITS);
        specimen *previous =
            turn % 3 ? new_input(type, one, source_site(turn / 2), ANY_BITS) : NULL;
        measure(new_figures(turn % 4 ? FERRY_F64 : FERRY_F32, in, output_site(turn)), in, previous,
                random_levels(type));
        end_trial();
    }
}

/* Several groups for a frame, several bands to a row, and more frames than a run has. */
CASE(large_frames_and_long_clips_are_right) {
    int64_t height = by_effort(16, 136, 136, 2160), width = by_effort(80, 1056, 1056, 3840);

    for (int turn = 0; turn < (flags.discrete && effort < FULL ? 2 : 4); turn++) {
        ferry_type type = type_for(turn / 2);
        try_shape(type, FERRY_SHAPE(by_effort(2, 5, 5, 7), height, width), PLAIN_DEVICE, turn);
        if (effort == FULL || !flags.discrete) {
            try_shape(type, FERRY_SHAPE(2, by_effort(1, 70, 70, 500), 4096 + 37 * turn + 1),
                      SITE(ON_DEVICE, turn % 2 ? PITCHED : CONTIGUOUS), turn);
            try_shape(type, FERRY_SHAPE(2, height, width), SITE(ON_DEVICE, STEPPED), turn);
        }
        if (effort > TINY)
            try_shape(type, FERRY_SHAPE(by_effort(0, 2500, 2500, 300001), 8, 16), PLAIN_DEVICE,
                      turn);
    }
}

CASE(thresholds_are_inclusive_at_every_level) {
    for (int turn = 0; turn < by_effort(2, 24, 24, 24); turn++) {
        ferry_type type = type_for(turn / 6);
        uint32_t most = largest(type);
        const uint32_t edges[] = {0, 1, most / 2, most / 2 + 1, most - 1, most};
        levels by = {edges[turn % 6], edges[(turn + turn / 6) % 6]};

        begin_trial("black to %u, tolerance %u", by.black, by.tolerance);
        specimen *in = new_input(type, FERRY_SHAPE(3, 9, 35), PLAIN_DEVICE, ANY_BITS);
        for (int64_t i = 0; i < in->count; i++)
            set_bits(type, in->model, i, edges[random_below(6)]);
        upload(in);
        measure(new_figures(FERRY_F64, in, PLAIN_HOST), in, NULL, by);
        end_trial();
    }
}

/* A chequerboard that flips with each frame makes every step and difference the largest. */
CASE(the_largest_sums_do_not_wrap) {
    int64_t height = by_effort(8, 128, 128, 1024), width = by_effort(32, 4096, 4096, 8192);

    if (!spares_builds()) set_knobs("video.group = 512\nvideo.band_rows = 64");
    for (int turn = 0; turn < 2; turn++) {
        ferry_type type = type_for(1 + turn);

        begin_trial("chequerboard");
        specimen *in = new_input(type, FERRY_SHAPE(3, height, width), PLAIN_DEVICE, ANY_BITS);
        for (int64_t i = 0; i < in->count; i++) {
            int64_t frame = i / (height * width);
            set_bits(type, in->model, i,
                     frame == 2 || (i + i / width + frame) % 2 ? largest(type) : 0);
        }
        upload(in);
        measure(new_figures(FERRY_F64, in, PLAIN_HOST), in, NULL, (levels){0, 0});
        end_trial();
    }
}

/* A flat frame, flat blocks, and steps inside the blocks alone. */
static void try_figures_without_a_value(ferry_type figure) {
    ferry_type type = type_for(0);

    begin_trial("no value");
    specimen *in = new_input(type, FERRY_SHAPE(3, 8, 16), PLAIN_DEVICE, ANY_BITS);
    for (int64_t i = 0; i < in->count; i++)
        set_bits(type, in->model, i, i < 128 ? 9 : i < 256 ? i % 16 / 8 : i % 8 == 3);
    upload(in);
    specimen *out = new_figures(figure, in, PLAIN_HOST);
    measure(out, in, NULL, (levels){0, 0});
    expect_model(out);
    expect_near(out, FERRY_FRAME_BLOCKINESS, NAN, 0);
    expect_near(out, FIGURES + FERRY_FRAME_BLOCKINESS, INFINITY, 0);
    expect_near(out, 2 * FIGURES + FERRY_FRAME_BLOCKINESS, 0, 0);
    end_trial();
}

CASE(figures_without_a_value_are_nan) {
    try_figures_without_a_value(FERRY_F64);
    try_figures_without_a_value(FERRY_F32);
    try_shape(type_for(0), FERRY_SHAPE(0, 8, 16), PLAIN_HOST, 1);
    try_shape(type_for(0), FERRY_SHAPE(2, 0, 16), PLAIN_HOST, 1);
    try_shape(type_for(0), FERRY_SHAPE(20, 0), PLAIN_DEVICE, 0);
}

CASE(a_device_without_f64_gives_the_same_bits) {
    if (flags.discrete && effort < FULL) skip();
    WITHOUT_F64();
    try_figures_without_a_value(FERRY_F64);
    for (int turn = 0; turn < by_effort(2, 40, 40, 40); turn++)
        try_shape(FERRY_U8, FERRY_SHAPE(by_effort(3, 50, 50, 50), 3 + turn, 10), PLAIN_DEVICE,
                  turn);
}

CASE(a_compiler_without_fast_paths_gives_the_same_bits) {
    WITHOUT_FAST_PATHS();
    for (int turn = 0; turn < by_effort(1, 2, 2, 4); turn++)
        try_shape(type_for(turn / 2), FERRY_SHAPE(3, 19, 75), PLAIN_DEVICE, turn);
}

/* Many frames to a piece; bands of a frame; parts of a band; and several batches. */
CASE(host_frames_may_exceed_the_memory_limit) {
    static const int64_t shapes[][3] = {
        {150, 67, 131}, {3, 701, 803}, {2, 19, 40001}, {9001, 3, 9}};

    if (simulated) skip();
    limit_memory("1M");
    for (int turn = 0; turn < 4 * by_effort(0, 1, 3, 6); turn++) {
        const int64_t *shape = shapes[turn % 4];
        site where = turn / 4 % 3 == 1 ? SITE(ON_HOST, MISALIGNED) : PLAIN_HOST;
        if (turn / 4 % 3 == 2) where.layout = FORTRAN;
        try_shape(type_for(turn / 4), FERRY_SHAPE(shape[0], shape[1], shape[2]), where,
                  turn + turn / 4);
    }

    begin_trial("only the frame before is in the host");
    specimen *in = new_input(type_for(0), FERRY_SHAPE(2, 301, 307), PLAIN_DEVICE, ANY_BITS);
    specimen *previous = new_input(in->type, FERRY_SHAPE(301, 307), PLAIN_HOST, ANY_BITS);
    measure(new_figures(FERRY_F32, in, PLAIN_HOST), in, previous, random_levels(in->type));
    end_trial();
    assert_true(memory_usage(q).device_peak <= MIB);
}

CASE(large_clips_stream_from_any_place) {
    if (effort < USUAL) skip();
    for (int turn = 0; turn < PLACES; turn++) {
        ferry_shape shape =
            effort == FULL ? FERRY_SHAPE(4, 2160, 3840) : FERRY_SHAPE(17, 520, 1024);
        if (effort == FULL || turn == ON_PINNED || turn == ON_OTHER)
            try_shape(type_for(turn), shape, SITE((site_place)turn, CONTIGUOUS), turn);
    }
}

CASE(device_arrays_do_not_wait) {
    ferry_signal *gate = NULL;

    if (simulated) skip();
    ferry_queue *producer = open_sibling();
    begin_trial("behind a signal");
    specimen *in = new_input(type_for(0), FERRY_SHAPE(3, 8, 16), PLAIN_DEVICE, ANY_BITS);
    specimen *out = new_figures(FERRY_F64, in, PLAIN_DEVICE);
    OK(ferry_signal_create(producer, &gate));
    OK(ferry_queue_wait_signal(q, gate, 1));
    measure(out, in, NULL, (levels){50, 50});
    OK(ferry_signal_set(gate, 1));
    end_trial();
    ferry_signal_release(gate);
    ferry_queue_release(producer);
}

/* Its last row is white, so that row must be found past 2^32 bytes. */
CASE(a_frame_may_have_more_than_2_to_the_32_pixels) {
    int64_t height = 65544, width = 65552;
    double found[FIGURES] = {0};

    if (!large) skip();
    ferry_array in = allocate(q, FERRY_PLACE_DEVICE, FERRY_U8, FERRY_SHAPE(height, width));
    OK(ferry_fill(q, in, 3));
    OK(ferry_fill(q, ferry_view_index(in, 0, height - 1), 255));
    OK(ferry_frame_statistics(q, FERRY_OUT(found, FIGURES), in, NULL));
    assert_true(found[FERRY_FRAME_BLACK] == 0 && found[FERRY_FRAME_BLOCKINESS] == 0);
    assert_true(found[FERRY_FRAME_BRIGHTNESS] == mean(3 * height + 252, height));
    ferry_free(&in);
}

CASE(extreme_knobs_give_the_same_bits) {
    static const char *const knobs[] = {
        "video.group = 64\nvideo.patch_rows = 4\nvideo.items_per_unit = 4096\nvideo.band_rows = 8",
        "video.group = 512\nvideo.patch_rows = 8\nvideo.items_per_unit = 512\nvideo.band_rows = "
        "64"};

    if (spares_builds() && effort == REDUCED) skip();
    for (int turn = 0; turn < by_effort(1, 1, 1, 8); turn++) {
        int64_t ragged = turn < 4 ? 3 : 0;
        set_knobs("%s", knobs[turn % 2]);
        try_shape(type_for(turn / 2),
                  FERRY_SHAPE(by_effort(2, 70, 70, 140), by_effort(16, 24, 24, 200) + ragged,
                              by_effort(32, 400, 400, 800) + ragged),
                  PLAIN_DEVICE, turn + 1);
    }
}

#define OPTIONS(...) (&FERRY_INIT(ferry_frame_options, __VA_ARGS__))

CASE(bad_input_is_refused) {
    begin_trial("refusals");
    ferry_array out = new_output(FERRY_F64, FERRY_SHAPE(2, FIGURES), PLAIN_DEVICE)->array;
    ferry_array in = new_input(FERRY_U8, FERRY_SHAPE(2, 4, 8), PLAIN_HOST, ANY_BITS)->array;
    ferry_array first = ferry_view_index(in, 0, 0), wide = ferry_view_as(first, FERRY_U16);
    ferry_array bytes = ferry_view_reshape(ferry_view_as(out, FERRY_U8), FERRY_SHAPE(2, 5, 8));
    ferry_array inside = ferry_view_slice(ferry_view_index(bytes, 0, 1), 0, 0, 4);
    ferry_array row = ferry_view_index(first, 0, 0);
    ferry_array huge = ferry_view_broadcast(row, FERRY_SHAPE(2, (INT64_C(1) << 33) + 1, 8));

    INVALID(ferry_frame_statistics(NULL, out, in, NULL), "ferry_frame_statistics", "queue");
    INVALID(ferry_frame_statistics(q, out, (ferry_array){0}, NULL), "`frames`");
    INVALID(ferry_frame_statistics(q, out, ferry_view_as(in, FERRY_I8), NULL), "i8", "u8 or u16");
    INVALID(ferry_frame_statistics(q, out, row, NULL), "`frames`", "(count, height, width)");
    INVALID(ferry_frame_statistics(q, out, huge, NULL), "`frames`", "2^36");
    INVALID(ferry_frame_statistics(q, ferry_view_as(out, FERRY_U64), in, NULL), "`out`",
            "f64 or f32");
    INVALID(ferry_frame_statistics(q, out, first, NULL), "`out`", "[5]");
    INVALID(ferry_frame_statistics(q, out, bytes, NULL), "`out` overlaps `frames`");
    INVALID(ferry_frame_statistics(q, out, in, OPTIONS(.black_level = 256)), "`black_level`",
            "255");
    INVALID(
        ferry_frame_statistics(q, out, ferry_view_as(in, FERRY_U16), OPTIONS(.tolerance = 65536)),
        "`tolerance`", "65535");
    INVALID(ferry_frame_statistics(q, out, in, OPTIONS(.reserved = 1)), "`reserved`");
    INVALID(ferry_frame_statistics(q, out, in, OPTIONS(.previous = &wide)), "`previous`", "u8");
    INVALID(ferry_frame_statistics(q, out, in, OPTIONS(.previous = &in)), "`previous`", "[4, 8]");
    INVALID(ferry_frame_statistics(q, out, in, OPTIONS(.previous = &inside)),
            "overlaps `previous`");
    end_trial();
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(a_small_clip_has_the_figures_worked_out_by_hand),
        TEST(frames_of_every_small_size_are_right),
        TEST(random_shapes_are_right_at_every_site),
        TEST(large_frames_and_long_clips_are_right),
        TEST(thresholds_are_inclusive_at_every_level),
        TEST(the_largest_sums_do_not_wrap),
        TEST(figures_without_a_value_are_nan),
        TEST(a_device_without_f64_gives_the_same_bits),
        TEST(a_compiler_without_fast_paths_gives_the_same_bits),
        TEST(host_frames_may_exceed_the_memory_limit),
        TEST(large_clips_stream_from_any_place),
        TEST(device_arrays_do_not_wait),
        TEST(a_frame_may_have_more_than_2_to_the_32_pixels),
        TEST(extreme_knobs_give_the_same_bits),
        TEST(bad_input_is_refused),
    };
    start_op_tests(argc, argv);
    return end_op_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
