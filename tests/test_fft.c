/* ferry_fft against a transform in long double. Each length costs a compile, so a CPU runtime gets
 * a few short ones, and shares them among the cases. */
#include "fourier.h"
#include "harness.h"

#include <locale.h>
#include <pthread.h>

typedef enum kind { FORWARD, INVERSE, FROM_REAL, TO_REAL, KINDS } kind;

/* `shape` is that of the real array, if there is one. */
typedef struct problem {
    kind kind;
    ferry_shape shape;
    uint32_t axes;
    uint32_t norm;
    bool is_double;
    bool in_place;
    site from, to;
} problem;

static problem on_device(kind which, ferry_shape shape, uint32_t axes) {
    return (problem){which, shape, axes, .from = PLAIN_DEVICE, .to = PLAIN_DEVICE};
}

static void check(problem given) {
    static const char *const names[] = {"fft", "ifft", "rfft", "irfft"};
    ferry_type real = given.is_double ? FERRY_F64 : FERRY_F32;
    ferry_type both = given.is_double ? FERRY_C128 : FERRY_C64;
    ferry_fft_options options =
        FERRY_INIT(ferry_fft_options, .inverse = given.kind == INVERSE || given.kind == TO_REAL,
                   .axes = given.axes, .norm = given.norm);
    ferry_shape spectrum = given.shape;
    int last = (int)spectrum.ndim - 1;

    if (!device_has(both)) return;
    while (given.axes && !(given.axes & FERRY_AXIS(last)))
        last--;
    if (given.kind >= FROM_REAL) spectrum.lengths[last] = spectrum.lengths[last] / 2 + 1;

    begin_trial("%s, axes %#x, norm %u", names[given.kind], given.axes >> 8, given.norm);
    specimen *in =
        given.kind == FROM_REAL
            ? new_input(real, given.shape, given.from, UNIT_VALUES)
            : new_input(both, spectrum, given.in_place ? given.to : given.from, UNIT_VALUES);
    specimen *out = given.in_place          ? in
                    : given.kind == TO_REAL ? new_output(real, given.shape, given.to)
                                            : new_output(both, spectrum, given.to);
    OK(ferry_fft(q, out->array, in->array, &options));
    expect_fourier(out, in, options);
    end_trial();
}

/* On a CPU runtime, the dearer cases are shared out between the plain run and the discrete one. */
static bool is_for_this_run(bool discrete) {
    return effort == FULL || (effort != REDUCED && flags.discrete == discrete);
}

/* A length that is a few passes over columns on any device, with the knobs that make it so. */
static int64_t long_length(void) {
    set_knobs("fft.local = 8\nfft.slice = 1");
    return effort == TINY ? 2048 : 4096;
}

static int64_t batch_for(int64_t length) {
    return 1 + by_effort(200, 2000, 2000, 20000) / length;
}

static void check_lengths(const int64_t *lengths, size_t count, kind first, int one_in) {
    for (int i = 0; i < (int)count; i++) {
        if (!sampled(i, one_in) || (effort < FULL && lengths[i] > 1100)) continue;
        for (kind which = first; which < first + 2; which++) {
            problem rows = on_device(which, FERRY_SHAPE(batch_for(lengths[i]), lengths[i]), 0);
            rows.norm = (uint32_t)i % 3;
            rows.is_double = i % 4 == 3;
            check(rows);
        }
    }
}

CASE(lengths_of_small_primes) {
    static const int64_t lengths[] = {1,  2,  3,   4,   5,   7,   11,  13,   63,   64,   65,
                                      96, 77, 243, 256, 343, 625, 990, 1000, 1024, 2048, 3003};
    check_lengths(lengths, LENGTH(lengths), FORWARD, 11);
}

CASE(lengths_with_a_large_prime) {
    static const int64_t lengths[] = {17, 23, 34, 97, 127, 1009, 4097};

    if (effort == FULL) check_lengths(lengths, LENGTH(lengths), FORWARD, 1);
    else if (is_for_this_run(false)) check_lengths(lengths, effort == TINY ? 1 : 2, FORWARD, 1);
}

CASE(real_lengths) {
    static const int64_t lengths[] = {1, 2, 3, 4, 7, 17, 34, 63, 64, 65, 1000, 1024};
    check_lengths(lengths, LENGTH(lengths), FROM_REAL, 7);
}

CASE(long_powers_of_two) {
    static const int64_t lengths[] = {4096, 8192, 1 << 14, 1 << 16, 1 << 20};

    if (effort == FULL) check_lengths(lengths, LENGTH(lengths), FORWARD, 1);
}

CASE(other_long_lengths) {
    static const int64_t lengths[] = {30030, 78125, 6561, 1000000};

    if (effort == FULL) check_lengths(lengths, LENGTH(lengths), FORWARD, 1);
}

CASE(long_real_lengths) {
    static const int64_t lengths[] = {8192, 1 << 17, 6000, 19683};

    if (effort == FULL) check_lengths(lengths, LENGTH(lengths), FROM_REAL, 1);
}

CASE(long_real_lengths_with_a_large_prime) {
    static const int64_t lengths[] = {4097, 8198, 65537};

    if (effort == FULL) check_lengths(lengths, LENGTH(lengths), FROM_REAL, 1);
}

CASE(passes_alternate_between_arrays) {
    int64_t length = long_length();

    for (int turn = effort == TINY; turn < (effort == TINY ? 2 : 4); turn++) {
        problem rows = on_device(turn % 2, FERRY_SHAPE(turn < 2 ? 1 : 35, length), 0);
        rows.in_place = turn == 1 || turn == 2;
        check(rows);
    }
    if (effort > TINY && is_for_this_run(false)) {
        problem longer = on_device(FORWARD, FERRY_SHAPE(64 * length), 0);
        check(longer);
        longer.in_place = true;
        check(longer);
    }
    if (effort == TINY || !is_for_this_run(true)) return;
    check(on_device(FROM_REAL, FERRY_SHAPE(2, 2 * length), 0));
    check(on_device(TO_REAL, FERRY_SHAPE(2, 2 * length), 0));
}

CASE(the_arrays_may_take_turns_in_one_buffer) {
    for (site_place place = ON_HOST; place <= ON_DEVICE && effort > TINY; place++) {
        begin_trial("alternate rows");
        specimen *in = new_input(FERRY_C64, FERRY_SHAPE(3, long_length()), PLAIN_HOST, UNIT_VALUES);
        specimen *out = new_output(in->type, in->shape, PLAIN_HOST);
        specimen *both =
            new_output(in->type, FERRY_SHAPE(3, 2, in->shape.lengths[1]), SITE(place, CONTIGUOUS));
        ferry_array from = ferry_view_index(both->array, 1, 0);
        ferry_array to = ferry_view_index(both->array, 1, 1);

        OK(ferry_copy(q, from, in->array));
        OK(ferry_fft(q, to, from, NULL));
        OK(ferry_copy(q, out->array, to));
        OK(ferry_copy(q, in->array, from));
        read_back(both);
        expect_fourier(out, in, FERRY_INIT(ferry_fft_options));
        end_trial();
    }
}

CASE(every_place_and_layout) {
    for (int turn = 0; turn < by_effort(9, 9, SITES, 2 * SITES); turn++) {
        kind which = is_for_this_run(true) ? turn % KINDS : turn % 2;
        check((problem){which, FERRY_SHAPE(3, 7, 8), .norm = turn % 3,
                        .in_place = which == INVERSE && turn % 3 == 0, .from = input_site(turn),
                        .to = output_site(turn)});
    }
}

CASE(any_axes) {
    for (uint32_t axes = 1; axes < 15; axes++) {
        for (kind which = 0; which < (effort == REDUCED ? FROM_REAL : KINDS); which++) {
            if (effort == TINY && (axes + which) % 7) continue;
            ferry_shape shape = effort == FULL ? FERRY_SHAPE(6, 17, 5, 8) : FERRY_SHAPE(8, 8, 8, 8);
            if (effort == TINY) shape = FERRY_SHAPE(8, 1, 2, 8);
            problem some = on_device(which, shape, axes * FERRY_AXIS(0));
            some.norm = axes % 3;
            if (effort == FULL || which < FROM_REAL || axes >= 8) check(some);
        }
    }
}

CASE(many_axes_of_batch_and_axes_of_one) {
    problem deep = on_device(FORWARD, FERRY_SHAPE(2, 3, 2, 8, 2, 1, 3, 2), FERRY_AXIS(3));

    deep.from.layout = FORTRAN;
    check(deep);
    check(on_device(INVERSE, FERRY_SHAPE(8, 1, 1), FERRY_AXIS(0) | FERRY_AXIS(1) | FERRY_AXIS(2)));
    if (effort < FULL) return;
    for (kind which = 0; which < KINDS; which++)
        check(on_device(which, FERRY_SHAPE(8, 1), FERRY_AXIS(0) | FERRY_AXIS(1)));
}

CASE(large_planes_and_volumes) {
    uint32_t both = FERRY_AXIS(0) | FERRY_AXIS(1);

    if (effort < FULL) return;
    check(on_device(FORWARD, FERRY_SHAPE(2048, 256), both));
    check(on_device(FROM_REAL, FERRY_SHAPE(1080, 480), both));
    check(on_device(TO_REAL, FERRY_SHAPE(1080, 480), both));
    check(on_device(INVERSE, FERRY_SHAPE(8192, 19), FERRY_AXIS(0)));
    check(on_device(FORWARD, FERRY_SHAPE(1009, 21), FERRY_AXIS(0)));
    problem volume = on_device(INVERSE, FERRY_SHAPE(60, 64, 70), both | FERRY_AXIS(2));
    volume.is_double = true;
    check(volume);
}

CASE(every_knob_at_its_extremes) {
    static const char *const settings[] = {
        "fft.group = 64\nfft.aim = 32\nfft.local = 8\nfft.coalesced = 32\nfft.table = off",
        "fft.group = 1024\nfft.aim = 256\nfft.local = 144\nfft.coalesced = 128\nfft.table = on",
        "fft.group = 64\nfft.aim = 256\nfft.local = 144\nfft.coalesced = 128\nfft.registers = 1600",
        "fft.group = 1024\nfft.aim = 32\nfft.local = 36\nfft.coalesced = 32\nfft.registers = 250",
    };

    for (int i = 0; i < (effort == FULL ? 4 : 2); i++) {
        if (!is_for_this_run(i)) continue;
        set_knobs("%s", settings[i]);
        check(on_device(FORWARD, FERRY_SHAPE(16, 19), FERRY_AXIS(0)));
        if (effort < FULL) continue;
        check(on_device(INVERSE, FERRY_SHAPE(1024, 60), FERRY_AXIS(0) | FERRY_AXIS(1)));
        check(on_device(FORWARD, FERRY_SHAPE(3, 1 << 14), 0));
    }
}

CASE(an_inverse_to_reals_ignores_the_imaginary_parts_at_its_ends) {
    ferry_fft_options options = FERRY_INIT(ferry_fft_options, .inverse = 1);

    for (int length = 8; length > (effort == FULL ? 6 : 7) && effort != REDUCED; length--) {
        float spectrum[] = {1, NAN, 2, 3, 4, 5, 6, 7, 8, INFINITY};

        begin_trial("irfft of %d", length);
        specimen *in = new_input_of(FERRY_C64, FERRY_SHAPE(length / 2 + 1), PLAIN_DEVICE, spectrum);
        specimen *out = new_output(FERRY_F32, FERRY_SHAPE(length), PLAIN_DEVICE);
        OK(ferry_fft(q, out->array, in->array, &options));
        expect_fourier(out, in, options);
        end_trial();
    }
}

CASE(empty_arrays) {
    check(on_device(FORWARD, FERRY_SHAPE(0), 0));
    check(on_device(INVERSE, FERRY_SHAPE(3, 0, 5), FERRY_AXIS(0) | FERRY_AXIS(2)));
    check(on_device(FROM_REAL, FERRY_SHAPE(0, 8), 0));
    check(on_device(TO_REAL, FERRY_SHAPE(0, 8), 0));
}

CASE(a_plan_serves_every_batch_direction_and_norm) {
    check(on_device(FORWARD, FERRY_SHAPE(300, 8), 0));
    long kernels = driver_get("clCreateKernel");

    for (uint32_t turn = 0; turn < 6; turn++) {
        problem rows = on_device(turn % 2, FERRY_SHAPE(1 + 27 * turn, 8), 0);
        rows.norm = turn % 3;
        check(rows);
    }
    assert_int_equal(driver_get("clCreateKernel"), kernels);
}

CASE(a_warm_transform_allocates_nothing_and_repeats_its_bits) {
    if (effort == TINY) return;
    begin_trial("warm");
    specimen *in = new_input(FERRY_C64, FERRY_SHAPE(long_length()), PLAIN_DEVICE, UNIT_VALUES);
    specimen *first = new_input_of(in->type, in->shape, PLAIN_DEVICE, in->model);

    OK(ferry_fft(q, first->array, first->array, NULL));
    long buffers = driver_get("clCreateBuffer");
    OK(ferry_fft(q, in->array, in->array, NULL));
    assert_int_equal(driver_get("clCreateBuffer"), buffers);
    memcpy(in->model, read_back(first), (size_t)in->count * ferry_type_size(in->type));
    end_trial();
}

CASE(host_arrays_larger_than_the_memory_limit) {
    if (effort == TINY || !is_for_this_run(true)) return;
    limit_memory("2M");
    check((problem){INVERSE, FERRY_SHAPE(40, long_length() * (effort == FULL ? 2 : 1)),
                    .in_place = true, .to = PLAIN_HOST});
    check((problem){FORWARD, FERRY_SHAPE(64, 2500), FERRY_AXIS(0), .from = PLAIN_HOST,
                    .to = PLAIN_HOST});
    reset_knobs();
    check((problem){TO_REAL, FERRY_SHAPE(4500, 8, 8), FERRY_AXIS(1) | FERRY_AXIS(2),
                    .from = PLAIN_HOST, .to = PLAIN_HOST});

    begin_trial("too long");
    specimen *line = new_input(FERRY_C64, FERRY_SHAPE(100003), PLAIN_HOST, UNIT_VALUES);
    FAILS(ferry_fft(q, line->array, line->array, NULL), FERRY_ERROR_MEMORY, "one transform",
          "cannot be split", "MiB");
    end_trial();
}

CASE(constants_are_written_alike_in_a_german_locale) {
    if (!is_for_this_run(false)) return;
    setenv("LOCPATH", built_path("locale"), 1);
    assert_non_null(setlocale(LC_NUMERIC, "de_DE"));
    set_knobs("fft.table = off");
    check(on_device(FORWARD, FERRY_SHAPE(3, 12), 0));
    assert_string_equal(setlocale(LC_NUMERIC, NULL), "de_DE");
    assert_string_equal(localeconv()->decimal_point, ",");
    setlocale(LC_NUMERIC, "C");
}

typedef struct errand {
    specimen *in, *out;
    ferry_queue *queue;
} errand;

static void *transform_often(void *state) {
    const errand *own = state;

    for (int run = 0; run < 20; run++) {
        if (ferry_fft(own->queue, own->out->array, own->in->array, NULL))
            return strdup(ferry_last_error());
    }
    return ferry_finish(own->queue) ? strdup(ferry_last_error()) : NULL;
}

CASE(threads_and_queues_share_plans) {
    enum { THREADS = 4 };
    errand errands[THREADS];
    pthread_t threads[THREADS];
    void *failures[THREADS];

    if (simulated) return;
    ferry_queue *sibling = open_sibling();
    int64_t length = long_length();
    begin_trial("threads");
    for (int i = 0; i < THREADS; i++) {
        ferry_shape shape = FERRY_SHAPE(1 + i, length);
        errands[i] = (errand){new_input(FERRY_C64, shape, PLAIN_DEVICE, UNIT_VALUES),
                              new_output(FERRY_C64, shape, PLAIN_DEVICE), i % 2 ? sibling : q};
    }
    OK(ferry_finish(q));
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, transform_often, &errands[i]), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], &failures[i]);
    ferry_queue_release(sibling);
    for (int i = 0; i < THREADS; i++) {
        REQUIRE(!failures[i], "%s", (char *)failures[i]);
        expect_fourier(errands[i].out, errands[i].in, FERRY_INIT(ferry_fft_options));
    }
    end_trial();
}

/* These knobs make different plans of few programs, which the driver or the cache has already. */
static void make_many_plans(ferry_array out, ferry_array in) {
    static const int groups[] = {64, 128, 256, 512, 1024};
    static const int locals[] = {8, 18, 36, 72, 144};

    for (int turn = 0; turn < 100; turn++) {
        set_knobs("fft.group = %d\nfft.local = %d\nfft.aim = %d\nfft.table = %s", groups[turn % 5],
                  locals[turn / 5 % 5], 32 << turn / 25 % 2, turn < 50 ? "on" : "off");
        OK(ferry_fft(q, out, in, NULL));
    }
}

/* Frees a call that waits when it should not, so that the test fails and does not hang. */
static void *set_in_the_end(void *signal) {
    if (!ferry_signal_wait(signal, 1, 60)) return NULL;
    ferry_signal_set(signal, 1);
    return signal;
}

CASE(a_plan_is_evicted_while_its_work_waits) {
    ferry_signal *signal = NULL;
    pthread_t watcher;
    void *gave_up = NULL;

    if (effort == TINY || !is_for_this_run(false)) return;
    ferry_queue *producer = open_sibling();
    begin_trial("eviction");
    specimen *in = new_input(FERRY_C64, FERRY_SHAPE(long_length()), PLAIN_DEVICE, UNIT_VALUES);
    specimen *out = new_output(FERRY_C64, in->shape, PLAIN_DEVICE);
    specimen *pair = new_input(FERRY_C64, FERRY_SHAPE(2), PLAIN_DEVICE, UNIT_VALUES);
    specimen *sums = new_output(FERRY_C64, pair->shape, PLAIN_DEVICE);
    set_knobs("fft.local = 8\nfft.table = on");
    OK(ferry_fft(q, out->array, in->array, NULL));
    make_many_plans(sums->array, pair->array);
    upload(out);

    OK(ferry_signal_create(producer, &signal));
    OK(ferry_queue_wait_signal(q, signal, 1));
    assert_int_equal(pthread_create(&watcher, NULL, set_in_the_end, signal), 0);
    set_knobs("fft.local = 8\nfft.table = on");
    long buffers = driver_get("clCreateBuffer");
    OK(ferry_fft(q, out->array, in->array, NULL));
    bool was_evicted = driver_get("clCreateBuffer") > buffers;
    make_many_plans(sums->array, pair->array);
    ferry_signal_set(signal, 1);
    pthread_join(watcher, &gave_up);
    ferry_signal_release(signal);
    ferry_queue_release(producer);
    REQUIRE(!gave_up, "an eviction waited for the queue");
    REQUIRE(was_evicted || flags.group_limit, "100 plans left the first one in place");
    expect_fourier(out, in, FERRY_INIT(ferry_fft_options));
    expect_fourier(sums, pair, FERRY_INIT(ferry_fft_options));
    end_trial();
}

CASE(a_refusal_of_ptx_or_of_more_local_memory_falls_back) {
    if (effort == TINY || (on_cpu() && !flags.discrete)) return;
    WITHOUT_FAST_PATHS();
    problem row = on_device(FORWARD, FERRY_SHAPE(4096), 0);
    row.is_double = row.in_place = true;
    check(row);
    check(on_device(FORWARD, FERRY_SHAPE(16, 9), FERRY_AXIS(0)));
    if (effort == FULL) check(on_device(INVERSE, FERRY_SHAPE(1 << 20), 0));
}

CASE(a_failed_build_is_reported_and_not_kept) {
    if (effort == TINY || !is_for_this_run(true)) return;
    float pair[] = {1, 2, 3, 4, 5, 6};
    ferry_array line = ferry_wrap(pair, FERRY_C64, FERRY_SHAPE(3), NULL, FERRY_READ_WRITE);

    set_knobs("fft.aim = 64\nfft.local = 18");
    driver_set("refuse", "BEGIN_PASS");
    FAILS(ferry_fft(q, line, line, NULL), FERRY_ERROR_BUILD, "ferry_fft");
    driver_set("refuse", "");
    OK(ferry_fft(q, line, line, NULL));
    assert_true(pair[0] == 9 && pair[1] == 12);
}

CASE(doubles_need_a_device_that_has_them) {
    double numbers[4] = {0};
    ferry_array line = ferry_wrap(numbers, FERRY_C128, FERRY_SHAPE(2), NULL, FERRY_READ_WRITE);

    if (!is_for_this_run(false)) return;
    WITHOUT_F64();
    FAILS(ferry_fft(q, line, line, NULL), FERRY_ERROR_UNSUPPORTED, "`in` is c128", "f64");
    check(on_device(FORWARD, FERRY_SHAPE(3, effort == FULL ? 17 : 2), 0));
}

#define OPTIONS(...) (&FERRY_INIT(ferry_fft_options, __VA_ARGS__))

static ferry_array blank(ferry_type type, ferry_shape shape) {
    return new_output(type, shape, PLAIN_HOST)->array;
}

CASE(bad_input_is_refused) {
    begin_trial("bad input");
    ferry_array wide = blank(FERRY_C64, FERRY_SHAPE(3, 8));
    ferry_array half = blank(FERRY_C64, FERRY_SHAPE(3, 5));
    ferry_array reals = blank(FERRY_F32, FERRY_SHAPE(3, 8));
    ferry_array deep = blank(FERRY_C64, FERRY_SHAPE(2, 2, 2, 2));
    ferry_array number = ferry_view_index(ferry_view_index(wide, 0, 0), 0, 0);

    INVALID(ferry_fft(NULL, wide, wide, NULL), "ferry_fft", "`queue`");
    INVALID(ferry_fft(q, wide, blank(FERRY_I32, FERRY_SHAPE(3, 8)), NULL), "`in` is i32[3, 8]");
    INVALID(ferry_fft(q, blank(FERRY_C128, FERRY_SHAPE(3, 8)), wide, NULL), "must be c64");
    INVALID(ferry_fft(q, reals, half, NULL), "`out` is f32[3, 8]", "`inverse`");
    INVALID(ferry_fft(q, half, reals, OPTIONS(.inverse = 1)), "`in` is f32[3, 8]", "complex");
    INVALID(ferry_fft(q, half, wide, NULL), "c64[3, 5]", "c64[3, 8]", "shape [3, 8]");
    INVALID(ferry_fft(q, wide, reals, NULL), "c64[3, 8]", "f32[3, 8]", "shape [3, 5]");
    INVALID(ferry_fft(q, reals, wide, OPTIONS(.inverse = 1)), "[3, 14], or 15 on axis 1");
    INVALID(ferry_fft(q, blank(FERRY_C64, FERRY_SHAPE(1)), blank(FERRY_F32, FERRY_SHAPE(0)), NULL),
            "f32[0]", "needs a point");
    INVALID(ferry_fft(q, number, number, NULL), "`in`", "with an axis");
    INVALID(ferry_fft(q, wide, wide, OPTIONS(.axes = FERRY_AXIS(2))), "axis 2");
    INVALID(ferry_fft(q, deep, deep, OPTIONS(.axes = 15 * FERRY_AXIS(0))), "4 axes", "at most 3");
    INVALID(ferry_fft(q, wide, wide, OPTIONS(.norm = 3)), "`norm` is 3");
    INVALID(ferry_fft(q, wide, wide, OPTIONS(.inverse = 2)), "`inverse`");
    INVALID(ferry_fft(q, deep, ferry_view_transpose(deep), NULL), "overlaps");
    end_trial();
}

/* The rows are all the same, so that one oracle serves the first, a middle and the last one. */
static void check_repeated_rows(int64_t length) {
    int64_t rows = (INT64_C(1) << 32) / length + 3;

    begin_trial("%" PRId64 " rows", rows);
    specimen *row = new_input(FERRY_C64, FERRY_SHAPE(length), PLAIN_DEVICE, UNIT_VALUES);
    specimen *found = new_output(FERRY_C64, row->shape, PLAIN_DEVICE);
    ferry_array all = allocate(q, FERRY_PLACE_DEVICE, FERRY_C64, FERRY_SHAPE(rows, length));
    OK(ferry_copy(q, all, ferry_view_broadcast(row->array, FERRY_SHAPE(rows, length))));
    OK(ferry_fft(q, all, all, NULL));
    for (int64_t i = 0; i < 3; i++) {
        OK(ferry_copy(q, found->array, ferry_view_index(all, 0, i * (rows - 1) / 2)));
        read_back(found);
        expect_fourier(found, row, FERRY_INIT(ferry_fft_options));
    }
    ferry_free(&all);
    end_trial();
}

CASE(more_than_2_to_the_32_elements) {
    if (!large || ferry_queue_device(q)->max_allocation < 33 * 1024 * MIB) skip();
    check_repeated_rows(1024);
    check_repeated_rows(1 << 16);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(lengths_of_small_primes),
        TEST(lengths_with_a_large_prime),
        TEST(real_lengths),
        TEST(long_powers_of_two),
        TEST(other_long_lengths),
        TEST(long_real_lengths),
        TEST(long_real_lengths_with_a_large_prime),
        TEST(passes_alternate_between_arrays),
        TEST(the_arrays_may_take_turns_in_one_buffer),
        TEST(every_place_and_layout),
        TEST(any_axes),
        TEST(many_axes_of_batch_and_axes_of_one),
        TEST(large_planes_and_volumes),
        TEST(every_knob_at_its_extremes),
        TEST(an_inverse_to_reals_ignores_the_imaginary_parts_at_its_ends),
        TEST(empty_arrays),
        TEST(a_plan_serves_every_batch_direction_and_norm),
        TEST(a_warm_transform_allocates_nothing_and_repeats_its_bits),
        TEST(host_arrays_larger_than_the_memory_limit),
        TEST(constants_are_written_alike_in_a_german_locale),
        TEST(threads_and_queues_share_plans),
        TEST(a_plan_is_evicted_while_its_work_waits),
        TEST(a_refusal_of_ptx_or_of_more_local_memory_falls_back),
        TEST(a_failed_build_is_reported_and_not_kept),
        TEST(doubles_need_a_device_that_has_them),
        TEST(bad_input_is_refused),
        TEST(more_than_2_to_the_32_elements),
    };

    start_op_tests(argc, argv);
    return end_op_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
