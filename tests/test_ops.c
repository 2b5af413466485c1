/* What holds for map, reduce, scan and select alike: refusals, waiting, memory and threads. */
#include "harness.h"
#include "round.h"

#include <pthread.h>

#define ALONG(set) (&FERRY_INIT(ferry_reduce_options, .axes = (set)))
#define SCAN(...) (&FERRY_INIT(ferry_scan_options, __VA_ARGS__))

/* The end of the trial checks that it is still all poison. */
static ferry_array untouched(ferry_type type, ferry_shape shape) {
    static int turn;
    return new_output(type, shape, SITE(turn++ % 3, CONTIGUOUS))->array;
}

CASE(map_names_what_it_refuses) {
    begin_trial("refusals");
    ferry_array x = untouched(FERRY_F32, FERRY_SHAPE(4, 6));
    ferry_array out = untouched(FERRY_F32, FERRY_SHAPE(4, 6));
    ferry_array five = untouched(FERRY_F32, FERRY_SHAPE(5));
    ferry_array complex = untouched(FERRY_C64, FERRY_SHAPE(4, 6));
    ferry_array row = ferry_view_index(out, 0, 0);
    ferry_inputs inputs = FERRY_INPUTS("x", x);

    INVALID(ferry_map(NULL, out, "x", inputs, NULL), "ferry_map", "queue");
    INVALID(ferry_map(q, out, NULL, inputs, NULL), "expression");
    INVALID(ferry_map(q, out, "x + oops", inputs, NULL), "oops");
    INVALID(ferry_map(q, (ferry_array){0}, "x", inputs, NULL), "`out`");
    INVALID(ferry_map(q, out, "y", FERRY_INPUTS("y", ferry_view_slice(x, 0, 0, 9)), NULL), "`y`");
    INVALID(ferry_map(q, out, "y", FERRY_INPUTS("y", five), NULL), "`y`", "5", "4, 6");
    INVALID(ferry_map(q, row, "x", inputs, NULL), "`x`", "4, 6");
    INVALID(ferry_map(q, complex, "x", inputs, NULL), "`out`", "c64");
    INVALID(ferry_map(q, out, "y", FERRY_INPUTS("y", complex), NULL), "`y`", "c64");
    INVALID(ferry_map(q, ferry_view_broadcast(row, FERRY_SHAPE(4, 6)), "x", inputs, NULL), "`out`");
    INVALID(ferry_map(q, out, "y", FERRY_INPUTS("y", row), NULL), "`out`", "`y`", "overlap");
    INVALID(ferry_map(q, ferry_view_step(x, 1, -1), "x", inputs, NULL), "`out`", "`x`", "overlap");
    INVALID(ferry_map(q, out, "x", inputs, &FERRY_INIT(ferry_map_options, .reserved = 1)),
            "reserved");
    end_trial();
}

CASE(reductions_name_what_they_refuse) {
    begin_trial("refusals");
    ferry_array reals = untouched(FERRY_F32, FERRY_SHAPE(4, 6));
    ferry_array bytes = untouched(FERRY_I8, FERRY_SHAPE(4, 6));
    ferry_array complex = untouched(FERRY_C64, FERRY_SHAPE(1));
    ferry_array one = untouched(FERRY_F32, FERRY_SHAPE(1));
    ferry_array four = untouched(FERRY_F32, FERRY_SHAPE(4));
    ferry_array counter = untouched(FERRY_I64, FERRY_SHAPE(1));
    ferry_array inside = ferry_view_index(reals, 1, 0);

    INVALID(ferry_sum(q, four, reals, NULL), "ferry_sum", "`out`", "[4]");
    INVALID(ferry_sum(q, four, reals, ALONG(FERRY_AXIS(0))), "`out`", "[4]", "6");
    INVALID(ferry_sum(q, four, reals, ALONG(FERRY_AXIS(2))), "`axes`");
    INVALID(ferry_sum(q, four, reals, ALONG(FERRY_AXIS(-3))), "`axes`");
    INVALID(ferry_sum(q, four, reals, ALONG(FERRY_AXIS(8))), "`axes`");
    INVALID(ferry_sum(q, inside, reals, ALONG(FERRY_AXIS(1))), "`out`", "`in`", "overlap");
    INVALID(ferry_sum(q, counter, reals, NULL), "`out`", "i64");
    INVALID(ferry_sum(q, one, bytes, NULL), "`out`", "f32");
    INVALID(ferry_sum(q, one, complex, NULL), "`out`", "f32");
    INVALID(ferry_sum(q, ferry_view_as(counter, FERRY_U64), bytes, NULL), "`out`", "u64");
    INVALID(ferry_sum(q, untouched(FERRY_I32, FERRY_SHAPE(1)), bytes, NULL), "`out`", "i32");
    INVALID(ferry_sum(q, untouched(FERRY_F16, FERRY_SHAPE(1)), reals, NULL), "`out`", "f16");
    INVALID(ferry_sum(q, counter, ferry_view_as(bytes, FERRY_OPAQUE(3)), NULL), "`in`");
    INVALID(ferry_dot(q, one, reals, bytes, NULL), "ferry_dot", "`y`", "i8");
    INVALID(ferry_dot(q, one, reals, four, NULL), "`y`", "[4]");
    INVALID(ferry_min(q, one, bytes, NULL), "ferry_min", "`out`", "i8");
    INVALID(ferry_max(q, untouched(FERRY_C64, FERRY_SHAPE(1)), complex, NULL), "`in`", "c64");
    INVALID(ferry_argmin(q, one, reals, NULL), "ferry_argmin", "`out`", "i64");
    INVALID(ferry_count(q, one, reals, 1, NULL), "ferry_count", "`out`", "i64");
    INVALID(ferry_count(q, counter, bytes, 128, NULL), "128", "i8");
    INVALID(ferry_count(q, counter, bytes, 0.5, NULL), "0.5", "i8");
    INVALID(ferry_count(q, counter, bytes, reals, NULL), "`value`");

    ferry_inputs x = FERRY_INPUTS("x", reals);
    INVALID(ferry_reduce(q, one, (ferry_reduction){"oops", "a + b", "0"}, x, NULL), "map", "oops");
    INVALID(ferry_reduce(q, one, (ferry_reduction){"x", "a + x", "0"}, x, NULL), "combine", "`x`");
    INVALID(ferry_reduce(q, one, (ferry_reduction){"x", "a + b", "a"}, x, NULL), "identity", "`a`");
    INVALID(ferry_reduce(q, one, (ferry_reduction){"x", "a + b", NULL}, x, NULL), "identity");
    end_trial();
}

CASE(scan_and_select_name_what_they_refuse) {
    begin_trial("refusals");
    ferry_array in = untouched(FERRY_I64, FERRY_SHAPE(4, 6));
    ferry_array out = untouched(FERRY_I64, FERRY_SHAPE(4, 6));
    ferry_array count = untouched(FERRY_I64, FERRY_SHAPE(1));
    ferry_array flat = ferry_view_reshape(out, FERRY_SHAPE(24));
    ferry_array head = ferry_view_slice(flat, 0, 0, 23);
    ferry_array tail = ferry_view_slice(flat, 0, 1, 24);
    ferry_inputs none = FERRY_NO_INPUTS;

    INVALID(ferry_scan(q, head, in, NULL), "ferry_scan", "`out`", "[23]");
    INVALID(ferry_scan(q, ferry_view_transpose(out), in, NULL), "`out`", "[6, 4]");
    INVALID(ferry_scan(q, flat, in, SCAN(.axes = FERRY_AXIS(1))), "`out`", "[24]");
    INVALID(ferry_scan(q, out, in, SCAN(.axes = FERRY_AXIS(0) | FERRY_AXIS(1))), "`axes`");
    INVALID(ferry_scan(q, out, in, SCAN(.axes = FERRY_AXIS(2))), "`axes`");
    INVALID(ferry_scan(q, out, in, SCAN(.exclusive = 2)), "`exclusive`");
    INVALID(ferry_scan(q, out, in, SCAN(.reserved = 1)), "reserved");
    INVALID(ferry_scan(q, tail, head, NULL), "`out`", "`in`", "overlap");

    INVALID(ferry_select(q, head, count, in, "x", none, NULL), "ferry_select", "`out`", "truncate");
    INVALID(ferry_select(q, out, count, in, "x", none, NULL), "`out`", "[4, 6]");
    INVALID(ferry_select(q, ferry_view_as(flat, FERRY_U64), count, in, "x", none, NULL), "`out`",
            "u64");
    INVALID(ferry_select(q, flat, ferry_view_as(count, FERRY_I32), in, "x", none, NULL), "`count`");
    INVALID(ferry_select(q, flat, untouched(FERRY_I64, FERRY_SHAPE(2)), in, "x", none, NULL),
            "`count`");
    INVALID(ferry_select(q, flat, count, flat, "x", none, NULL), "`out`", "overlap");
    INVALID(ferry_select(q, flat, ferry_view_slice(flat, 0, 5, 6), in, "x", none, NULL), "`count`",
            "overlap");
    INVALID(ferry_select(q, flat, count, in, "y", FERRY_INPUTS("y", out), NULL), "`y`", "overlap");
    INVALID(ferry_select(q, flat, count, in, "x > oops", none, NULL), "oops");
    INVALID(ferry_select(q, flat, count, in, "y",
                         FERRY_INPUTS("y", untouched(FERRY_U8, FERRY_SHAPE(5))), NULL),
            "`y`", "5");
    end_trial();
}

CASE(freed_and_constant_arrays_are_refused) {
    const uint32_t constant[4] = {0};
    ferry_array owner = allocate(q, FERRY_PLACE_DEVICE, FERRY_U32, FERRY_SHAPE(4));
    ferry_array freed = owner;

    ferry_free(&owner);
    begin_trial("refusals");
    ferry_array fine = untouched(FERRY_U32, FERRY_SHAPE(4));
    INVALID(ferry_scan(q, fine, freed, NULL), "`in`", "freed");
    INVALID(ferry_map(q, fine, "x", FERRY_INPUTS("x", freed), NULL), "`x`", "freed");
    INVALID(ferry_scan(q, FERRY_IN(constant, 4), fine, NULL), "`out`", "read-only");
    INVALID(ferry_max(q, FERRY_IN(constant, 1), fine, NULL), "`out`", "read-only");
    end_trial();
}

#define NEEDS_F64(call, name) FAILS(call, FERRY_ERROR_UNSUPPORTED, name, "f64")

CASE(a_device_without_f64_refuses_it_and_does_the_rest) {
    WITHOUT_F64();
    begin_trial("without f64");
    ferry_array wide = untouched(FERRY_F64, FERRY_SHAPE(4));
    ferry_array total = untouched(FERRY_F64, FERRY_SHAPE(1));
    ferry_array count = untouched(FERRY_I64, FERRY_SHAPE(1));
    specimen *x = new_input(FERRY_F32, FERRY_SHAPE(4), PLAIN_DEVICE, SMALL_VALUES);
    specimen *y = new_output(FERRY_F32, x->shape, PLAIN_DEVICE);

    NEEDS_F64(ferry_map(q, wide, "x", FERRY_INPUTS("x", x->array), NULL), "`out`");
    NEEDS_F64(ferry_map(q, y->array, "x", FERRY_INPUTS("x", wide), NULL), "`x`");
    NEEDS_F64(ferry_sum(q, total, x->array, NULL), "`out`");
    NEEDS_F64(ferry_argmax(q, count, wide, NULL), "`in`");
    NEEDS_F64(ferry_scan(q, wide, x->array, NULL), "`out`");
    NEEDS_F64(ferry_select(q, untouched(FERRY_F64, x->shape), count, wide, "x > 0", FERRY_NO_INPUTS,
                           NULL),
              "`in`");

    OK(ferry_map(q, y->array, "a*x + 0.25", FERRY_INPUTS("a, x", 0.5, x->array), NULL));
    for (int i = 0; i < 4; i++)
        ((float *)y->model)[i] = ((float *)x->model)[i] / 2 + 0.25f;
    if (effort != REDUCED) {
        check_reduction(SUM, new_output(FERRY_F32, FERRY_SHAPE(1), PLAIN_HOST), x, NULL, 0);
        check_scan(new_output(FERRY_F32, x->shape, PLAIN_HOST), x, 0, false);
    }
    end_trial();
}

static ferry_shape modest_shape(void) {
    return effort == TINY ? FERRY_SHAPE(12, 68) : FERRY_SHAPE(212, 604);
}

/* Frees a call that waits when it should not, so that the test fails and does not hang. */
static void *set_in_the_end(void *signal) {
    if (!ferry_signal_wait(signal, 1, 120)) return NULL;
    ferry_signal_set(signal, 1);
    return signal;
}

CASE(with_only_device_and_pinned_arrays_an_op_does_not_wait) {
    for (int turn = 0; turn < 4 && !simulated; turn++) {
        ferry_queue *producer = open_sibling();
        ferry_signal *signal = NULL;
        pthread_t watcher;
        void *gave_up = NULL;

        begin_trial("behind a signal");
        op_round round =
            new_round(modest_shape(), SITE(turn / 2 ? ON_PINNED : ON_DEVICE, CONTIGUOUS),
                      SITE(turn % 2 ? ON_PINNED : ON_DEVICE, CONTIGUOUS));
        OK(ferry_signal_create(producer, &signal));
        OK(ferry_queue_wait_signal(q, signal, 1));
        assert_int_equal(pthread_create(&watcher, NULL, set_in_the_end, signal), 0);
        check_round(&round);
        ferry_signal_set(signal, 1);
        pthread_join(watcher, &gave_up);
        REQUIRE(!gave_up, "an op waited");
        end_trial();
        ferry_signal_release(signal);
        ferry_queue_release(producer);
    }
}

CASE(with_a_host_array_an_op_is_done_when_it_returns) {
    int values[] = {1, 2, 3, 4};
    int64_t total = 0;
    ferry_array resident = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(4));

    OK(ferry_scan(q, resident, FERRY_IN(values, 4), NULL));
    OK(ferry_sum(q, FERRY_OUT(&total, 1), resident, NULL));
    assert_int_equal(total, 20);
    if (!simulated) {
        set_slowly(q, resident, 0);
        OK(ferry_scan(q, resident, FERRY_IN(values, 4), NULL));
        memset(values, 0, sizeof values);
        OK(ferry_sum(q, FERRY_OUT(&total, 1), resident, NULL));
        assert_int_equal(total, 20);
    }
    ferry_free(&resident);
}

CASE(a_cpu_uses_host_arrays_in_place) {
    if (!on_cpu()) return;
    limit_memory(NULL);
    begin_trial("in place");
    op_round round =
        new_round(simulated ? modest_shape() : FERRY_SHAPE(1000, 1200), PLAIN_HOST, PLAIN_HOST);
    long moved = driver_get("written") + driver_get("read");
    check_round(&round);
    moved = driver_get("written") + driver_get("read") - moved;
    REQUIRE(moved < 1000, "%ld bytes were moved", moved);
    REQUIRE(memory_usage(q).device_peak < MIB, "%" PRIu64 " bytes were taken",
            memory_usage(q).device_peak);
    end_trial();
}

CASE(warm_repeats_allocate_and_build_nothing) {
    for (int place = ON_HOST; place <= ON_DEVICE; place++) {
        begin_trial("repeats");
        op_round round =
            new_round(modest_shape(), SITE(place, CONTIGUOUS), SITE(place, CONTIGUOUS));
        check_round(&round);
        OK(ferry_finish(q));

        uint64_t allocations = memory_usage(q).driver_allocations;
        uint64_t in_use = memory_usage(q).device_in_use;
        long builds = driver_get("clBuildProgram");
        for (int run = 0; run < by_effort(1, 3, 5, 20); run++)
            OK(run_round(&round));
        OK(ferry_finish(q));
        REQUIRE(memory_usage(q).driver_allocations == allocations, "memory was allocated");
        REQUIRE(memory_usage(q).device_in_use == in_use, "memory was kept");
        REQUIRE(driver_get("clBuildProgram") == builds, "a program was built");
        end_trial();
    }
}

static void expect_little_scratch(ferry_array in, ferry_array results, unsigned axes) {
    ferry_shape shape = reduced_shape(ferry_array_shape(in), axes, false);
    ferry_array out = ferry_view_slice(results, 0, 0, elements_in(shape));
    uint64_t bytes = (uint64_t)ferry_array_elements(in) * ferry_type_size(in.type);

    begin_trial("%s[%" PRId64 ", %" PRId64 "] along 0x%x", ferry_type_name(in.type), in.shape[0],
                in.shape[1], axes);
    OK(ferry_sum(q, out, in, ALONG(axes_option(axes))));
    OK(ferry_argmax(q, out, in, ALONG(axes_option(axes))));
    OK(ferry_scan(q, in, in, SCAN(.axes = axes_option(axes))));
    OK(ferry_finish(q));
    uint64_t scratch = memory_usage(q).device_peak - memory_usage(q).device_in_use;
    REQUIRE(scratch <= MIB + bytes / 50, "the scratch was %" PRIu64 " bytes", scratch);
    end_trial();
}

CASE(scratch_stays_within_a_mebibyte_and_two_percent) {
    for (int turn = 0; turn < by_effort(0, 1, 1, 2); turn++) {
        int64_t count = INT64_C(1) << by_effort(0, 21, 23, 25);

        limit_memory(NULL);
        ferry_array flat =
            allocate(q, FERRY_PLACE_DEVICE, turn ? FERRY_U8 : FERRY_U32, FERRY_SHAPE(count));
        ferry_array results = allocate(q, FERRY_PLACE_DEVICE, FERRY_U64, FERRY_SHAPE(count / 4));
        OK(ferry_zero(q, flat));
        for (int64_t width = 4; width <= count / 4; width *= by_effort(0, 512, 32, 4)) {
            for (unsigned axes = width > 4; axes <= 2; axes++)
                expect_little_scratch(ferry_view_reshape(flat, FERRY_SHAPE(-1, width)), results,
                                      axes);
        }
        ferry_free(&flat);
        ferry_free(&results);
    }
}

/* Swaps a specimen's array for a copy with an access, and gives the one that it had. */
static ferry_array restrict_to(specimen *subject, ferry_access access) {
    ferry_array own = subject->array;

    OK(ferry_alloc(q, subject->type, subject->shape,
                   &FERRY_INIT(ferry_alloc_options, .access = access), &subject->array));
    OK(ferry_copy(q, subject->array, own));
    return own;
}

static void restore(specimen *subject, ferry_array own) {
    OK(ferry_copy(q, own, subject->array));
    ferry_free(&subject->array);
    subject->array = own;
}

CASE(inputs_may_be_read_only_and_outputs_write_only) {
    ferry_array own[OUTPUTS];

    begin_trial("access");
    op_round round = new_round(modest_shape(), PLAIN_DEVICE, PLAIN_DEVICE);
    ferry_array own_input = restrict_to(round.in, FERRY_READ_ONLY);
    for (int i = 0; i < OUTPUTS; i++)
        own[i] = restrict_to(round.out[i], FERRY_WRITE_ONLY);
    check_round(&round);
    restore(round.in, own_input);
    for (int i = 0; i < OUTPUTS; i++)
        restore(round.out[i], own[i]);
    end_trial();
}

static void *repeat_round(void *round) {
    for (int run = 0; run < 10; run++) {
        if (run_round(round)) return strdup(ferry_last_error());
    }
    return NULL;
}

CASE(threads_share_a_queue) {
    enum { THREADS = 4 };
    op_round rounds[THREADS];
    pthread_t threads[THREADS];
    void *failures[THREADS];

    if (simulated) return;
    begin_trial("threads");
    for (int i = 0; i < THREADS; i++) {
        site where = SITE((i + 2) % 3, CONTIGUOUS);

        rounds[i] = new_round(FERRY_SHAPE(100 + 4 * i, 604), where, where);
        check_round(&rounds[i]);
        OK(ferry_zero(q, rounds[i].out[SCANNED]->array));
    }
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, repeat_round, &rounds[i]), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], &failures[i]);
    for (int i = 0; i < THREADS; i++)
        REQUIRE(!failures[i], "%s", (char *)failures[i]);
    end_trial();
}

static void pin(specimen *subject) {
    OK(ferry_pin(q, subject->array, &subject->array));
}

static void try_beyond_the_limit(ferry_shape shape, site_layout from, site_layout to, bool pinned) {
    begin_trial("beyond the limit%s", pinned ? ", pinned" : "");
    op_round round = new_round(shape, SITE(ON_HOST, from), SITE(ON_HOST, to));
    specimen *moved[] = {round.in, round.out[MAPPED], round.out[DOWN], round.out[SCANNED]};

    for (size_t i = 0; pinned && i < LENGTH(moved); i++)
        pin(moved[i]);
    check_round(&round);
    for (size_t i = 0; pinned && i < LENGTH(moved); i++)
        OK(ferry_free(&moved[i]->array));
    end_trial();
}

/* A CPU has to copy only what is misaligned. Each input is a little larger than the limit. */
CASE(host_data_may_be_larger_than_the_memory_limit) {
    static const site_layout layouts[][2] = {
        {CONTIGUOUS, CONTIGUOUS}, {MISALIGNED, MISALIGNED}, {FORTRAN, FORTRAN},
        {STEPPED, REVERSED},      {FORTRAN, CROPPED},       {BROADCAST, CONTIGUOUS},
        {REVERSED, MISALIGNED},
    };
    int64_t side = effort == TINY ? 68 : 604;
    const ferry_shape shapes[] = {FERRY_SHAPE(side + 3, side), FERRY_SHAPE(2, side * side),
                                  FERRY_SHAPE(side * side / 2, 3)};

    limit_memory(effort == TINY ? "16K" : "1M");
    for (int turn = 0; turn < (int)(LENGTH(layouts) * LENGTH(shapes)); turn++) {
        const site_layout *pair = layouts[turn / LENGTH(shapes)];

        if (turn >= by_effort(2, 1, 6, 6) && !sampled(turn, effort == TINY ? 22 : 4)) continue;
        try_beyond_the_limit(shapes[turn % LENGTH(shapes)], pair[0], pair[1], false);
    }
    for (int turn = 0; turn < by_effort(0, 0, 1, LENGTH(shapes)); turn++)
        try_beyond_the_limit(shapes[turn], CONTIGUOUS, CONTIGUOUS, true);
}

static int64_t element_at(ferry_array array, int64_t i) {
    uint64_t bits = 0;

    OK(ferry_copy(q, ferry_wrap(&bits, array.type, FERRY_SHAPE(1), NULL, FERRY_READ_WRITE),
                  ferry_view_slice(array, 0, i, i + 1)));
    return (int64_t)bits_of(array.type, &bits, 0);
}

/* The data is ones up to `edge` and twos from there on. */
static void expect_running_sums(ferry_array sums, int64_t edge) {
    ferry_kernel *check = compile(
        "kernel void check(global const uint *sums, long count, long edge, global int *bad) {"
        "    for (long i = get_global_id(0); i < count; i += get_global_size(0))"
        "        if (sums[i] != (uint)(i + 1 + max(0L, i + 1 - edge))) atomic_or(bad, 1);"
        "}");
    int bad = 0;

    OK(ferry_run(q, check, FERRY_RANGE(large ? MIB : 64), sums, sums.shape[0], edge,
                 FERRY_INOUT(&bad, 1)));
    assert_false(bad);
    ferry_kernel_release(check);
}

/* Without `large`, the same checks run around a small edge. */
CASE(indexes_go_past_two_to_the_32) {
    int64_t edge = large ? INT64_C(1) << 32 : 1024;
    int64_t beyond = large ? 1000003 : 211;
    int64_t length = edge + beyond;
    int64_t result = 0;
    ferry_array answer = FERRY_OUT(&result, 1);

    if (effort == REDUCED || (effort == USUAL && !flags.discrete)) return;
    ferry_array x = allocate(q, FERRY_PLACE_DEVICE, FERRY_U8, FERRY_SHAPE(length));
    OK(ferry_map(q, x, "i < edge ? 1 : 2", FERRY_INPUTS("edge", edge), NULL));
    assert_true(element_at(x, 0) == 1 && element_at(x, edge - 1) == 1 && element_at(x, edge) == 2);
    OK(ferry_sum(q, answer, x, NULL));
    assert_int_equal(result, edge + 2 * beyond);
    OK(ferry_count(q, answer, x, 1, NULL));
    assert_int_equal(result, edge);
    OK(ferry_argmax(q, answer, x, NULL));
    assert_int_equal(result, edge);

    ferry_array sums = allocate(q, FERRY_PLACE_DEVICE, FERRY_U32, FERRY_SHAPE(length));
    OK(ferry_scan(q, sums, x, NULL));
    expect_running_sums(sums, edge);

    ferry_array chosen = ferry_view_slice(ferry_view_as(sums, FERRY_U8), 0, 0, length);
    OK(ferry_fill(q, ferry_view_slice(chosen, 0, edge - 9, length), 9));
    OK(ferry_fill(q, ferry_view_slice(x, 0, 5, 8), 0));
    OK(ferry_select(q, chosen, answer, x, "x", FERRY_NO_INPUTS, NULL));
    assert_int_equal(result, length - 3);
    assert_true(element_at(chosen, 5) == 1 && element_at(chosen, edge - 4) == 1);
    assert_true(element_at(chosen, edge - 3) == 2 && element_at(chosen, length - 4) == 2);
    assert_int_equal(element_at(chosen, length - 3), 9);
    OK(ferry_sum(q, answer, ferry_view_slice(chosen, 0, 0, length - 3), NULL));
    assert_int_equal(result, edge - 3 + 2 * beyond);
    ferry_free(&sums);
    ferry_free(&x);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(map_names_what_it_refuses),
        TEST(reductions_name_what_they_refuse),
        TEST(scan_and_select_name_what_they_refuse),
        TEST(freed_and_constant_arrays_are_refused),
        TEST(a_device_without_f64_refuses_it_and_does_the_rest),
        TEST(with_only_device_and_pinned_arrays_an_op_does_not_wait),
        TEST(warm_repeats_allocate_and_build_nothing),
        TEST(inputs_may_be_read_only_and_outputs_write_only),
        TEST(threads_share_a_queue),
        TEST(indexes_go_past_two_to_the_32),
        TEST(a_cpu_uses_host_arrays_in_place),
        TEST(scratch_stays_within_a_mebibyte_and_two_percent),
        TEST(host_data_may_be_larger_than_the_memory_limit),
        TEST(with_a_host_array_an_op_is_done_when_it_returns),
    };
    start_op_tests(argc, argv);
    return end_op_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
