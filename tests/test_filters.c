/* What all filters share: edges, places, bands, knobs and refusals. */
#include "harness.h"

#include "filters.h"

#include <pthread.h>

#define OPTIONS(...) (&FERRY_INIT(ferry_filter_options, __VA_ARGS__))

/* Neither count shares a factor with the number of edges. */
enum { SAMPLES = 9 };

static int samples_to_try(void) {
    return effort <= REDUCED ? 4 : SAMPLES;
}

/* One for each kernel, in the forms that the other suites build too. */
static filter_case sample_filter(int64_t turn) {
    static const struct {
        filter_kind kind;
        int format;
        int64_t width, height;
    } samples[SAMPLES] = {
        {BOX, 0, 9, 13},     {CORRELATE, 1, 5, 5},
        {GAUSSIAN, 1, 9, 9}, {GRADIENTS_AND_MAGNITUDE, 0, 3, 3},
        {BOX, 1, 2, 66},     {CONVOLVE, 1, 2, 12},
        {SOBEL, 1, 3, 3},    {CONVOLVE_SEPARABLE, 1, 400, 4},
        {BOX, 0, 2100, 4},
    };
    int64_t index = turn % samples_to_try();

    return filter_of(samples[index].kind, format_at(samples[index].format), samples[index].width,
                     samples[index].height);
}

/* With these weights a result's digits name the pixels. The numbers are SciPy's. */
CASE(edges_and_even_masks_are_placed_as_in_scipy) {
    const float pixels[] = {1, 2, 4};
    const float digits[] = {1, 10, 100, 1000, 10000, 100000};
    const float wanted[EDGES][2][3] = {{{421111, 442111, 444211}, {111244, 112444, 124444}},
                                       {{421242, 242124, 124212}, {421242, 212421, 124212}},
                                       {{421124, 442112, 244211}, {211244, 112442, 124421}},
                                       {{421421, 142142, 214214}, {241241, 412412, 124124}},
                                       {{421333, 342133, 334213}, {331243, 312433, 124333}}};

    for (int turn = 0; turn < 2 * EDGES * by_effort(2, 1, 2, 2); turn++) {
        bool upright = turn >= 2 * EDGES;
        filter_case filter =
            filter_of(turn / EDGES % 2 ? CONVOLVE : CORRELATE,
                      (pixel_format){FERRY_F32, 0, FERRY_F32}, upright ? 1 : 6, upright ? 6 : 1);

        filter.height = upright ? 3 : 1;
        filter.width = upright ? 1 : 3;
        filter.options.edge = (uint32_t)turn % EDGES;
        filter.options.constant = filter.options.edge == FERRY_EDGE_CONSTANT ? 3 : 0;
        filter_trial trial = begin_filter(filter);
        memcpy(trial.in->model, pixels, sizeof pixels);
        memcpy(trial.mask->model, digits, sizeof digits);
        upload(trial.in);
        upload(trial.mask);
        OK(run_filter(&trial));
        for (int i = 0; i < 3; i++)
            expect_near(trial.out[0], i, wanted[turn % EDGES][turn / EDGES % 2][i], 0);
        end_filter(&trial);
    }
}

CASE(images_may_lie_anywhere) {
    for (int turn = 0; turn < by_effort(5, 9, 2 * SITES, 16 * SITES); turn++) {
        filter_case filter = sample_filter(effort == FULL    ? turn / 2
                                           : effort == USUAL ? turn % 2
                                                             : 0);

        filter.in = input_site(turn);
        filter.out = output_site(turn);
        filter.width = by_effort(8, 40, 40, 40 + turn % 7);
        filter.options.edge = (uint32_t)(turn / 7) % EDGES;
        if (effort == FULL && turn % 11 == 0) filter.format.channels = 0;
        check_filter(filter);
    }
}

/* Runs it as it is given, and on the whole image. */
static void check_bands(filter_case filter) {
    filter_trial trial = begin_filter(filter);
    filter_trial whole = trial;

    whole.given.options =
        FERRY_INIT(ferry_filter_options, .edge = filter.options.edge,
                   .constant = trial.given.options.constant, .band_rows = filter.height);
    for (int i = 0; i < trial.results; i++)
        whole.out[i] = new_output(trial.out[i]->type, trial.out[i]->shape, filter.out);
    OK(run_filter(&trial));
    OK(run_filter(&whole));
    for (int i = 0; i < trial.results; i++) {
        memcpy(whole.out[i]->model, read_back(trial.out[i]),
               (size_t)trial.out[i]->count * ferry_type_size(trial.out[i]->type));
    }
    end_filter(&trial);
}

static filter_case filter_for_bands(int64_t turn) {
    filter_case filter = sample_filter(turn);

    filter.height = by_effort(11, 45, 45, 77);
    filter.width = by_effort(4, 24, 24, 100);
    filter.options.edge = (uint32_t)turn % EDGES;
    return filter;
}

CASE(bands_of_any_height_leave_no_seams) {
    const int64_t heights[] = {3, 1, 17, 2, 44, 7, 1000};
    const site_place places[] = {ON_HOST, ON_DEVICE, ON_PINNED};

    for (int turn = 0; turn < by_effort(10, 140, 280, 840); turn++) {
        filter_case filter = filter_for_bands(turn);

        filter.in.place = places[turn / 2 % 3];
        filter.out.place = places[turn / 11 % 3];
        filter.options.band_rows = heights[turn % 7];
        check_bands(filter);
    }
}

/* Long boxes of reals are summed in strips, which must start at the same rows in any band. */
CASE(bands_do_not_change_how_a_long_box_rounds) {
    for (int turn = 0; turn < by_effort(1, EDGES, EDGES, 3 * EDGES); turn++) {
        filter_case filter = filter_of(BOX, format_at(1), 2, 66);

        filter.height = by_effort(12, 300, 300, 300);
        filter.width = by_effort(1, 8, 8, 40);
        filter.in = filter.out = turn % 2 ? PLAIN_HOST : PLAIN_DEVICE;
        filter.options.edge = (uint32_t)turn % EDGES;
        filter.options.band_rows = 7 + 19 * turn;
        check_bands(filter);
    }
}

CASE(a_halo_may_be_deeper_than_the_image_or_half_of_it) {
    for (int turn = 0; turn < by_effort(EDGES, 16 * EDGES, 16 * EDGES, 32 * EDGES); turn++) {
        filter_case filter = filter_for_bands(turn / (16 * EDGES) * 5);

        filter.height = 2 + (turn / EDGES + 4) % 16;
        filter.in = filter.out = turn % 2 ? PLAIN_HOST : PLAIN_DEVICE;
        filter.options.edge = (uint32_t)turn % EDGES;
        filter.options.band_rows = 1 + turn % 3;
        check_bands(filter);
    }
}

CASE(images_in_bands_may_lie_anywhere) {
    for (int turn = 0; turn < by_effort(2, 9, SITES, 8 * SITES); turn++) {
        filter_case filter = filter_for_bands(effort == FULL    ? turn / 2
                                              : effort == USUAL ? turn % 2
                                                                : 0);

        filter.in = input_site(turn + 1);
        filter.out = output_site(turn + SITES);
        filter.options.edge = (uint32_t)(turn / 2) % EDGES;
        filter.options.band_rows = 5 + turn % 7;
        check_bands(filter);
    }
}

CASE(other_queues_share_the_bands) {
    if (simulated) skip();
    ferry_queue *others[] = {open_sibling(), NULL};
    size_t devices = 0;

    OK(ferry_device_count(&devices));
    others[1] = devices > 1 && on_cpu() ? open_other_device() : open_sibling();
    for (int turn = 0; turn < by_effort(0, 20, 40, 120); turn++) {
        filter_case filter = filter_for_bands(turn);

        filter.in = SITE(turn / 2 % 3 ? ON_HOST : ON_PINNED, turn % 7 ? CONTIGUOUS : REVERSED);
        filter.out = SITE(turn / 2 % 3 == 1 ? ON_PINNED : ON_HOST, PITCHED);
        filter.mask = turn % 8 == 1 && effort > REDUCED ? PLAIN_DEVICE : PLAIN_HOST;
        filter.options.band_rows = turn % 11;
        filter.options.other_queues = others;
        filter.options.other_queue_count = effort == FULL || turn % samples_to_try() == 2 ? 2 : 1;
        check_bands(filter);
    }
    ferry_queue_release(others[0]);
    ferry_queue_release(others[1]);
}

/* Rows that wrap are made after the stream, and no noise is a plain copy. */
CASE(with_other_queues_pinned_results_are_there_when_the_call_returns) {
    if (simulated) skip();
    ferry_queue *other = open_sibling();

    for (int turn = 0; turn < 8; turn++) {
        filter_case filter = filter_for_bands(0);
        bool is_noise = turn % 2;

        filter.in = filter.out = SITE(ON_PINNED, CONTIGUOUS);
        filter.options = *OPTIONS(.edge = FERRY_EDGE_WRAP, .band_rows = 6, .other_queues = &other,
                                  .other_queue_count = 1);
        filter_trial trial = begin_filter(filter);
        specimen *out = trial.out[0];
        void *at_once = trial_memory(out->count, 1);

        OK(is_noise ? ferry_noise(q, out->array, trial.in->array, FERRY_RANDOM_NORMAL, 0, 1,
                                  &filter.options)
                    : run_filter(&trial));
        memcpy(at_once, out->array.data, (size_t)out->count);
        REQUIRE(!memcmp(at_once, read_back(out), (size_t)out->count), "the call returned early");
        end_trial();
    }
    ferry_queue_release(other);
}

CASE(host_images_may_exceed_the_memory_limit) {
    if (simulated) skip();
    limit_memory("2M");
    for (int turn = 0; turn < by_effort(0, 2, 4, 7); turn++) {
        filter_case filter = sample_filter(turn);

        filter.width = 200;
        filter.height = filter.format.type == FERRY_U8 ? 1500 : 500;
        filter.in = turn % 3 == 1 ? SITE(ON_HOST, REVERSED) : PLAIN_HOST;
        filter.out = PLAIN_HOST;
        filter.options.edge = (uint32_t)(turn + FERRY_EDGE_WRAP) % EDGES;
        check_filter(filter);
    }
}

/* The images fit, and the sums between the passes do not. */
CASE(scratch_is_divided_to_fit_the_memory_limit) {
    if (simulated) skip();
    limit_memory("2M");
    for (int turn = 0; turn < by_effort(0, 1, 2, 2 * EDGES); turn++) {
        filter_case filter = filter_of(turn % 2 ? CORRELATE_SEPARABLE : BOX,
                                       format_at(turn % 4 == 2 ? 0 : 1), 1300, 6);

        filter.width = 16;
        filter.height = 150;
        filter.options.edge = (uint32_t)(turn + FERRY_EDGE_MIRROR) % EDGES;
        check_filter(filter);
    }
}

/* Frees a call that waits when it should not, so that the test fails and does not hang. */
static void *set_in_the_end(void *signal) {
    if (!ferry_signal_wait(signal, 1, 60)) return NULL;
    ferry_signal_set(signal, 1);
    return signal;
}

CASE(with_only_device_and_pinned_arrays_a_filter_does_not_wait) {
    for (int turn = 0; turn < 3 * samples_to_try() && !simulated; turn++) {
        filter_case filter = filter_for_bands(turn);
        ferry_queue *producer = open_sibling();
        ferry_signal *signal = NULL;
        pthread_t watcher;
        void *gave_up = NULL;

        filter.in.place = filter.mask.place = turn / samples_to_try() == 1 ? ON_PINNED : ON_DEVICE;
        filter.out.place = turn / samples_to_try() == 2 ? ON_PINNED : ON_DEVICE;
        filter.options.band_rows = turn % 5 == 3 ? 16 : 0;
        filter_trial trial = begin_filter(filter);
        OK(ferry_signal_create(producer, &signal));
        OK(ferry_queue_wait_signal(q, signal, 1));
        assert_int_equal(pthread_create(&watcher, NULL, set_in_the_end, signal), 0);
        ferry_status status = run_filter(&trial);
        ferry_signal_set(signal, 1);
        pthread_join(watcher, &gave_up);
        OK(status);
        REQUIRE(!gave_up, "the filter waited");
        end_filter(&trial);
        ferry_signal_release(signal);
        ferry_queue_release(producer);
    }
}

CASE(warm_repeats_allocate_and_build_nothing) {
    for (int turn = 0; turn < samples_to_try() && !simulated; turn++) {
        filter_trial trial = begin_filter(sample_filter(turn));

        OK(run_filter(&trial));
        OK(ferry_finish(q));
        uint64_t allocations = memory_usage(q).driver_allocations;
        long builds = driver_get("clBuildProgram");
        for (int run = 0; run < 3; run++)
            OK(run_filter(&trial));
        REQUIRE(memory_usage(q).driver_allocations == allocations, "memory was allocated");
        REQUIRE(driver_get("clBuildProgram") == builds, "a program was built");
        end_filter(&trial);
    }
}

CASE(an_empty_image_is_no_error) {
    for (int turn = 0; turn < 2 * FILTER_KINDS; turn++) {
        filter_case filter = filter_of((filter_kind)(turn / 2), format_at(turn), 3, 3);

        filter.in = filter.out = turn % 4 < 2 ? PLAIN_HOST : PLAIN_DEVICE;
        filter.height = turn % 2 ? 0 : 5;
        filter.width = turn % 2 ? 5 : 0;
        filter.options.edge = (uint32_t)turn % EDGES;
        check_filter(filter);
    }
}

CASE(extreme_knobs_give_the_same_result) {
    const int knobs[][10] = {{64, 64, 16, 2, 1, 256, 32, 16, 4, 25},
                             {512, 512, 256, 16, 12, 1024, 256, 32, 128, 400},
                             {64, 64, 256, 6, 6, 1024, 32, 32, 4, 50},
                             {512, 512, 16, 12, 2, 256, 256, 16, 24, 150}};

    for (int turn = 0; turn < by_effort(2, 2, 2, 4); turn++) {
        const int *set = knobs[turn];

        set_knobs("filter.group = %d\nfilter.stencil_group = %d\nfilter.stencil_across = %d\n"
                  "filter.stencil_rows = %d\nfilter.sobel_rows = %d\nfilter.separable_span = %d\n"
                  "filter.box_group = %d\nfilter.box_bytes = %d\nfilter.box_rows = %d\n"
                  "filter.box_percent = %d",
                  set[0], set[1], set[2], set[3], set[4], set[5], set[6], set[7], set[8], set[9]);
        for (int sample = 0; sample < samples_to_try(); sample++) {
            if (sampled(turn * 5 + sample, effort == REDUCED ? 3 : 2))
                check_filter_at_sizes(sample_filter(sample), by_effort(1, 3, 5, 12));
        }
    }
}

CASE(filters_need_no_fast_paths) {
    WITHOUT_FAST_PATHS();
    for (int turn = 0; turn < by_effort(1, 1, 4, SAMPLES); turn++)
        check_filter_at_sizes(sample_filter(turn), by_effort(1, 3, 3, 5));
}

CASE(filters_need_no_f64) {
    WITHOUT_F64();
    for (int turn = 0; turn < samples_to_try(); turn++) {
        filter_case filter = sample_filter(turn);

        filter.mask_type = FERRY_F64;
        if (effort > REDUCED || turn == 1) check_filter(filter);
    }
}

static ferry_array crop(ferry_array image, const int64_t *start, const int64_t *sides) {
    for (int axis = 0; axis < 2; axis++)
        image = ferry_view_slice(image, axis, start[axis], start[axis] + sides[axis]);
    return image;
}

/* Filters a part of a large image by itself. Away from the cuts, that must give the same. */
static void check_part(const filter_trial *trial, ferry_array out, ferry_array in,
                       const int64_t *start) {
    int64_t sides[] = {trial->given.height, trial->given.width};
    int64_t reach[] = {trial->given.mask_height / 2, trial->given.mask_width / 2};
    int64_t inner_start[2], inner_sides[2], outer_start[2];
    specimen *part = trial->out[0];

    OK(ferry_copy(q, trial->in->array, crop(in, start, sides)));
    memcpy(trial->in->model, read_back(trial->in),
           (size_t)trial->in->count * ferry_type_size(in.type));
    OK(run_filter(trial));
    for (int axis = 0; axis < 2; axis++) {
        bool at_end = start[axis] + sides[axis] == in.shape[axis];

        inner_start[axis] = start[axis] ? reach[axis] : 0;
        inner_sides[axis] = sides[axis] - inner_start[axis] - (at_end ? 0 : reach[axis]);
        outer_start[axis] = start[axis] + inner_start[axis];
    }
    OK(ferry_copy(q, crop(part->array, inner_start, inner_sides),
                  crop(out, outer_start, inner_sides)));
    read_back(part);
    expect_filtered(trial);
}

static void check_large(filter_case filter, int64_t height, int64_t width) {
    ferry_shape shape = FERRY_SHAPE(height, width, filter.format.channels);
    ferry_array in = allocate(q, FERRY_PLACE_DEVICE, filter.format.type, shape);
    ferry_array out = allocate(q, FERRY_PLACE_DEVICE, filter.format.result_type, shape);

    OK(ferry_random(q, in, is_real(in.type) ? FERRY_RANDOM_UNIFORM : FERRY_RANDOM_BITS, 1, NULL));
    filter.in = filter.out = PLAIN_DEVICE;
    filter.height = height < 40 ? height : 40;
    filter.width = width < 2 * filter.mask_width + 40 ? width : 2 * filter.mask_width + 40;
    filter.options.edge = FERRY_EDGE_MIRROR;
    filter_trial trial = begin_filter(filter);
    OK(run_filter_on(&trial, &out, in));
    for (int turn = 0; turn < 9; turn++) {
        int64_t start[] = {(height - filter.height) * (turn / 3) / 2,
                           (width - filter.width) * (turn % 3) / 2};
        check_part(&trial, out, in, start);
    }
    end_trial();
    ferry_free(&in);
    ferry_free(&out);
}

/* Each has over 2^32 bytes. Without `large`, small images keep the case itself tested. */
CASE(images_may_be_huge_and_their_sides_as_long_as_the_limit) {
    const int64_t shapes[][2] = {{32768 + 21, 32768 + 12}, {5, 1 << 28}, {1 << 28, 5}};
    const filter_case filters[] = {
        filter_of(BOX, format_at(0), 9, 13), filter_of(CORRELATE, format_at(0), 5, 5),
        filter_of(CORRELATE, format_at(0), 8, 3), filter_of(GAUSSIAN, format_at(0), 9, 9),
        filter_of(SOBEL, format_at(0), 3, 3)};

    if (!large) {
        if (effort >= USUAL && !simulated) check_large(filters[0], 150, 200);
        return;
    }
    for (size_t turn = 0; turn < LENGTH(filters) * LENGTH(shapes); turn++)
        check_large(filters[turn / 3], shapes[turn % 3][0], shapes[turn % 3][1]);
    check_large(filter_of(BOX, format_at(0), 3000, 5), shapes[0][0], shapes[0][1]);
    check_large(filter_of(CORRELATE_SEPARABLE, format_at(0), 300, 3), shapes[0][0], shapes[0][1]);
    check_large(filter_of(SOBEL, format_at(1), 3, 3), 27000, 27001);
}

static ferry_array untouched(ferry_type type, ferry_shape shape) {
    return new_output(type, shape, PLAIN_HOST)->array;
}

CASE(bad_images_are_refused) {
    begin_trial("refusals");
    ferry_array in = untouched(FERRY_U8, FERRY_SHAPE(4, 6));
    ferry_array out = untouched(FERRY_U8, FERRY_SHAPE(4, 6));
    ferry_array dx = untouched(FERRY_I16, FERRY_SHAPE(4, 6));
    ferry_array dy = untouched(FERRY_I16, FERRY_SHAPE(4, 6));
    ferry_array reals = untouched(FERRY_F32, FERRY_SHAPE(4, 6));
    ferry_array row = ferry_view_index(in, 0, 0);
    ferry_array wide = ferry_view_broadcast(ferry_view_slice(in, 1, 0, 1), FERRY_SHAPE(4, 1 << 29));

    INVALID(ferry_sobel(NULL, out, in, NULL), "ferry_sobel", "queue");
    INVALID(ferry_sobel(q, out, (ferry_array){0}, NULL), "`in`");
    INVALID(ferry_sobel(q, (ferry_array){0}, in, NULL), "`magnitude`");
    INVALID(ferry_sobel(q, out, dx, NULL), "`in`", "i16[4, 6]", "u8, u16 or f32");
    INVALID(ferry_sobel(q, out, row, NULL), "`in`", "u8[6]", "height x width");
    INVALID(ferry_sobel(q, out, untouched(FERRY_U8, FERRY_SHAPE(4, 6, 5)), NULL), "1 to 4");
    INVALID(ferry_sobel(q, out, untouched(FERRY_U8, FERRY_SHAPE(4, 6, 0)), NULL), "1 to 4");
    INVALID(ferry_sobel(q, out, untouched(FERRY_U8, FERRY_SHAPE(1, 4, 6, 1)), NULL), "an image");
    INVALID(ferry_sobel(q, out, wide, NULL), "`in`", "2^28");
    INVALID(ferry_sobel(q, out, ferry_view_transpose(wide), NULL), "`in`", "2^28");
    INVALID(ferry_sobel(q, ferry_view_as(reals, FERRY_I32), in, NULL), "u8, u16, i16 or f32");
    INVALID(ferry_sobel(q, ferry_view_transpose(out), in, NULL), "u8[6, 4]", "[4, 6]");
    INVALID(ferry_sobel(q, ferry_view_access(out, FERRY_READ_ONLY), in, NULL), "`magnitude`");
    INVALID(ferry_sobel(q, in, in, NULL), "`magnitude` overlaps `in`");
    INVALID(ferry_box_blur(q, in, in, 1, 1, NULL), "ferry_box_blur", "`out` overlaps `in`");
    INVALID(ferry_box_blur(q, reals, in, 3, 3, NULL), "`out`", "f32", "u8");
    INVALID(ferry_sobel_gradients(q, out, dy, NULL, in, NULL), "`dx`", "i16 or f32");
    INVALID(ferry_sobel_gradients(q, dx, reals, NULL, in, NULL), "`dy`", "`dx`", "i16");
    INVALID(ferry_sobel_gradients(q, dx, dx, NULL, in, NULL), "`dy` overlaps `dx`");
    INVALID(ferry_sobel_gradients(q, dx, dy, &dy, in, NULL), "`magnitude` overlaps `dy`");
    end_trial();
}

CASE(bad_options_are_refused) {
    const double constants[] = {-1, 256, 0.5, NAN};
    ferry_queue *others[] = {open_sibling(), NULL, q};

    begin_trial("refusals");
    ferry_array in = untouched(FERRY_U8, FERRY_SHAPE(4, 6));
    ferry_array out = untouched(FERRY_U8, FERRY_SHAPE(4, 6));
    ferry_array resident = new_output(FERRY_U8, FERRY_SHAPE(4, 6), PLAIN_DEVICE)->array;
    const ferry_filter_options *shared = OPTIONS(.other_queues = others, .other_queue_count = 1);

    INVALID(ferry_sobel(q, out, in, &(ferry_filter_options){0}), "struct_size");
    INVALID(ferry_sobel(q, out, in, OPTIONS(.edge = EDGES)), "`edge` is 5");
    INVALID(ferry_sobel(q, out, in, OPTIONS(.constant = 1)), "`constant`", "FERRY_EDGE_CONSTANT");
    for (size_t i = 0; i < LENGTH(constants); i++)
        INVALID(
            ferry_sobel(q, out, in, OPTIONS(.edge = FERRY_EDGE_CONSTANT, .constant = constants[i])),
            "`constant`", "u8");
    INVALID(ferry_sobel(q, out, untouched(FERRY_U16, FERRY_SHAPE(4, 6)),
                        OPTIONS(.edge = FERRY_EDGE_CONSTANT, .constant = 65536)),
            "65536", "u16");
    INVALID(ferry_sobel(q, out, untouched(FERRY_F32, FERRY_SHAPE(4, 6)),
                        OPTIONS(.edge = FERRY_EDGE_CONSTANT, .constant = 1e39)),
            "1e+39", "f32");
    INVALID(ferry_sobel(q, out, in, OPTIONS(.band_rows = -1)), "`band_rows` is -1");
    INVALID(ferry_sobel(q, out, in, OPTIONS(.other_queue_count = 1)), "other_queues");
    INVALID(ferry_sobel(q, out, in, OPTIONS(.other_queues = others, .other_queue_count = 2)),
            "`other_queues[1]` is NULL");
    INVALID(ferry_sobel(q, out, in, OPTIONS(.other_queues = others + 2, .other_queue_count = 1)),
            "own queue");
    INVALID(ferry_sobel(q, out, resident, shared), "`in` is on a device");
    INVALID(ferry_sobel(q, resident, in, shared), "`magnitude` is on a device");
    end_trial();
    ferry_queue_release(others[0]);
}

CASE(bad_masks_are_refused) {
    const double sigmas[] = {-0.5, 8191.5, NAN, INFINITY};
    const int64_t sides[] = {0, -3, FERRY_MAX_MASK_SIDE + 1, INT64_MAX};

    begin_trial("refusals");
    ferry_array in = untouched(FERRY_F32, FERRY_SHAPE(4, 6));
    ferry_array out = untouched(FERRY_F32, FERRY_SHAPE(4, 6));
    ferry_array one = untouched(FERRY_F32, FERRY_SHAPE(1));
    ferry_array endless = ferry_view_broadcast(one, FERRY_SHAPE(FERRY_MAX_MASK_SIDE + 1));

    for (int i = 0; i < 4; i++) {
        INVALID(ferry_box_blur(q, out, in, sides[i], 3, NULL), "`width`", "65535");
        INVALID(ferry_box_blur(q, out, in, 3, sides[i], NULL), "`height`", "65535");
        INVALID(ferry_gaussian_blur(q, out, in, sigmas[i], 1, NULL), "`sigma_x`", "8191");
        INVALID(ferry_gaussian_blur(q, out, in, 1, sigmas[i], NULL), "`sigma_y`", "8191");
    }
    INVALID(ferry_correlate(q, out, in, (ferry_array){0}, NULL), "ferry_correlate", "`mask`");
    INVALID(ferry_convolve(q, out, in, one, NULL), "ferry_convolve", "`mask`", "f32[1]");
    INVALID(ferry_correlate(q, out, in, ferry_view_slice(in, 0, 0, 0), NULL), "`mask`");
    INVALID(ferry_correlate(q, out, in, untouched(FERRY_C64, FERRY_SHAPE(3, 3)), NULL), "`mask`",
            "c64");
    INVALID(ferry_correlate(q, out, in, ferry_view_broadcast(one, FERRY_SHAPE(1, 65536)), NULL),
            "`mask`", "65535");
    INVALID(ferry_correlate(q, out, in, ferry_view_broadcast(one, FERRY_SHAPE(4097, 4096)), NULL),
            "`mask`", "2^24");
    INVALID(ferry_correlate_separable(q, out, in, in, one, NULL), "`across`", "f32[4, 6]");
    INVALID(ferry_convolve_separable(q, out, in, one, in, NULL), "`down`", "f32[4, 6]");
    INVALID(ferry_correlate_separable(q, out, in, endless, one, NULL), "`across`", "65535");
    INVALID(ferry_correlate_separable(q, out, in, one, ferry_view_slice(one, 0, 0, 0), NULL),
            "`down`");
    end_trial();
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(edges_and_even_masks_are_placed_as_in_scipy),
        TEST(images_may_lie_anywhere),
        TEST(bands_of_any_height_leave_no_seams),
        TEST(bands_do_not_change_how_a_long_box_rounds),
        TEST(a_halo_may_be_deeper_than_the_image_or_half_of_it),
        TEST(images_in_bands_may_lie_anywhere),
        TEST(other_queues_share_the_bands),
        TEST(with_other_queues_pinned_results_are_there_when_the_call_returns),
        TEST(with_only_device_and_pinned_arrays_a_filter_does_not_wait),
        TEST(warm_repeats_allocate_and_build_nothing),
        TEST(an_empty_image_is_no_error),
        TEST(extreme_knobs_give_the_same_result),
        TEST(filters_need_no_fast_paths),
        TEST(filters_need_no_f64),
        TEST(images_may_be_huge_and_their_sides_as_long_as_the_limit),
        TEST(bad_images_are_refused),
        TEST(bad_options_are_refused),
        TEST(bad_masks_are_refused),
        TEST(host_images_may_exceed_the_memory_limit),
        TEST(scratch_is_divided_to_fit_the_memory_limit),
    };
    start_op_tests(argc, argv);
    return end_op_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
