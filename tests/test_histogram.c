/* ferry_histogram and ferry_histogram_range, against counting on the host. */
#include "harness.h"

#include <float.h>

#define ACCUMULATE(value) (&(ferry_histogram_options){sizeof(ferry_histogram_options), (value)})

typedef struct range {
    double low;
    double high;
    int64_t bins;
} range;

/* Oclgrind takes what a rectangle or an image brought for uninitialised. */
static site source_site(int turn) {
    return simulated ? SITE(ON_DEVICE, input_site(turn).layout) : input_site(turn);
}

static int64_t values_in(ferry_type type) {
    return INT64_C(1) << 8 * ferry_type_size(type);
}

static void count_values(uint64_t *counts, const specimen *in) {
    int64_t lowest = is_signed(in->type) ? -values_in(in->type) / 2 : 0;
    for (int64_t i = 0; i < in->count; i++)
        counts[(int64_t)bits_of(in->type, in->model, i) - lowest]++;
}

/* Ends the trial. */
static void check_values(specimen *in, site where) {
    specimen *counts = new_output(FERRY_I64, FERRY_SHAPE(values_in(in->type)), where);

    OK(ferry_histogram(q, counts->array, in->array, NULL));
    memset(counts->model, 0, (size_t)counts->count * 8);
    count_values(counts->model, in);
    end_trial();
}

static double *linspace(range over) {
    double *edges = trial_memory(over.bins + 1, sizeof *edges);
    double factor = isinf(over.high - over.low) ? 2 : 1;
    double width = over.high / factor - over.low / factor;
    double step = width / (double)over.bins;

    for (int64_t i = 0; i < over.bins; i++) {
        volatile double rise = step ? (double)i * step : (double)i / (double)over.bins * width;
        edges[i] = (over.low / factor + rise) * factor;
    }
    edges[over.bins] = over.high;
    return edges;
}

static void count_range(uint64_t *counts, const specimen *in, range over) {
    const double *edges = linspace(over);

    for (int64_t i = 0; i < in->count; i++) {
        double value = (double)value_of(in->type, in->model, i);
        if (!(value >= over.low && value <= over.high)) continue;
        int64_t bin = 0;
        for (int64_t step = 1 << 24; step; step /= 2) {
            if (bin + step < over.bins && edges[bin + step] <= value) bin += step;
        }
        counts[bin]++;
    }
}

/* Ends the trial. */
static void check_range(specimen *in, range over, site where) {
    specimen *counts = new_output(FERRY_U64, FERRY_SHAPE(over.bins), where);

    OK(ferry_histogram_range(q, counts->array, in->array, over.low, over.high, NULL));
    memset(counts->model, 0, (size_t)counts->count * 8);
    count_range(counts->model, in, over);
    end_trial();
}

/* Most elements lie on an edge, a few values from one, or between two. */
static specimen *near_edges(ferry_type type, int64_t count, range over, site where) {
    specimen *in = new_input(type, FERRY_SHAPE(count), where, SPECIAL_VALUES);
    const double *edges = linspace(over);

    for (int64_t i = 0; i < count; i++) {
        int64_t bin = random_below(over.bins + 1);
        long double value = edges[bin];
        if (i % 4 == 1 && bin) value -= (value - edges[bin - 1]) * random_below(100) / 100;
        if (i % 8 == 0 || (is_integer(type) && (value < -0x1p63L || value >= 0x1p64L))) continue;

        int64_t reach = i % 4 == 2 && is_integer(type) && fabsl(value) > 0x1p53 ? 1100 : 2;
        set_value(type, in->model, i, value);
        set_bits(type, in->model, i,
                 bits_of(type, in->model, i) + (uint64_t)(random_below(2 * reach + 1) - reach));
    }
    upload(in);
    return in;
}

CASE(values_are_counted_at_every_size_and_site) {
    size_list sizes = sizes_up_to(by_effort(3100, 70000, 300000, 5000000));

    for (int turn = 0; turn < sizes.count; turn++) {
        ferry_type type = turn % 2 ? FERRY_I8 : FERRY_U8;
        if (turn % (simulated ? 23 : 5) == 4) type = turn % 2 ? FERRY_I16 : FERRY_U16;
        if (simulated && !sampled(turn, 7)) continue;

        begin_trial("by value");
        check_values(new_input(type, FERRY_SHAPE(sizes.at[turn]), source_site(turn), ANY_BITS),
                     output_site(turn));
    }
}

CASE(any_number_of_axes_is_taken) {
    const ferry_shape shapes[] = {{0}, {2, {0, 3}}, {2, {37, 41}}, {4, {3, 1, 20, 4}}};

    for (int turn = 0; turn < by_effort(4, 9, SITES, 4 * SITES); turn++) {
        begin_trial("axes");
        specimen *in = new_input(FERRY_U8, shapes[turn % 4], source_site(turn), ANY_BITS);
        if (turn % 3) check_values(in, output_site(turn));
        else check_range(in, (range){10, 200, 7}, output_site(turn));
    }
}

CASE(skewed_data_is_counted) {
    const ferry_type types[] = {FERRY_U8, FERRY_I16, FERRY_I32};
    int64_t count = by_effort(1500, 200000, 400000, 30000000);

    for (int turn = 0; turn < 6; turn++) {
        begin_trial("skew");
        specimen *in = new_input(types[turn % 3], FERRY_SHAPE(count), PLAIN_DEVICE, SMALL_VALUES);
        if (turn < 3) memset(in->model, 0xff, (size_t)count * ferry_type_size(in->type));
        upload(in);
        if (in->type == FERRY_I32)
            check_range(in, (range){-9, 9, by_effort(9000, 1 << 20, 1 << 20, 1 << 24)},
                        PLAIN_DEVICE);
        else check_values(in, PLAIN_DEVICE);
    }
}

static const range ranges[] = {
    {0, 1, 10},
    {-1, 1, 256},
    {0, 256, 256},
    {-3.7, 91.3, 1},
    {0.1, 0.7, 1000},
    {-40000, 70000, 9001},
    {0.25, 0.75, 3},
    {1e6, 1e6 + 1, 100},
    {1, 1 + 4 * DBL_EPSILON, 17},
    {-0.0, 1e-42, 50},
    {-1e-7, 0, 5},
    {0, 6 * DBL_TRUE_MIN, 10},
    {-DBL_TRUE_MIN, 2 * DBL_TRUE_MIN, 100},
    {-FLT_MAX, FLT_MAX, 33},
    {-1e300, 1e300, 64},
    {-DBL_MAX, DBL_MAX, 7},
    {1e100, 1e200, 4},
    {-1e200, -1e100, 4},
    {-0x1p63, 0x1p63, 13},
    {0, 0x1p64, 1},
    {0x1p62, 0x1p62 + 0x1p14, 29},
    {-0x1p31, 0x1p32, 3},
    {65504, 1e9, 11},
};

static void check_ranges_of(ferry_type type, int one_in) {
    static int turn;

    if (simulated) set_knobs("histogram.columns = 1\nhistogram.group = 64");
    for (size_t i = 0; i < LENGTH(ranges); i++, turn++) {
        range over = ranges[i];
        if (!sampled(turn, one_in)) continue;
        begin_trial("%" PRId64 " bins from %a to %a", over.bins, over.low, over.high);
        check_range(near_edges(type, by_effort(301, 3001, 20011, 300007), over, source_site(turn)),
                    over, output_site(turn));
    }
}

CASE(even_bins_follow_the_f64_edges) {
    for (int i = 0; i < NUMBER_TYPES; i++) {
        ferry_type type = number_types[i];
        if (effort == REDUCED && ferry_type_size(type) != 4) continue;
        check_ranges_of(type, !simulated ? 1 : ferry_type_size(type) == 2 ? 47 : 7);
    }
}

CASE(f64_needs_no_f64_on_the_device) {
    if (effort == REDUCED) skip();
    WITHOUT_F64();
    check_ranges_of(FERRY_F64, simulated ? 7 : 1);
}

CASE(many_bins_are_taken) {
    const int64_t bins[] = {8192, 8193, 40000, 300000, 1 << 24};

    for (int turn = 0; turn < by_effort(2, 3, 4, 5); turn++) {
        range over = {-3, 5, bins[turn]};
        begin_trial("%" PRId64 " bins", over.bins);
        check_range(
            near_edges(FERRY_F32, by_effort(2100, 50000, 200000, 9000000), over, PLAIN_DEVICE),
            over, PLAIN_DEVICE);
    }
}

CASE(accumulating_carries_into_the_high_word) {
    for (int turn = 0; turn < by_effort(4, 9, 18, SITES); turn++) {
        begin_trial("accumulate");
        specimen *in =
            new_input(turn % 4 == 1 ? FERRY_F32 : FERRY_U8, FERRY_SHAPE(turn == 2 ? 0 : 1000),
                      source_site(turn), SMALL_VALUES);
        specimen *counts =
            new_output(FERRY_U64, FERRY_SHAPE(256), simulated ? PLAIN_DEVICE : output_site(turn));
        for (int i = 0; i < 256; i++)
            set_bits(FERRY_U64, counts->model, i,
                     ((uint64_t)(i + 1) << 32) - (uint64_t)i % 100 - 1);
        upload(counts);
        if (turn % 2) {
            OK(ferry_histogram_range(q, counts->array, in->array, -2, 7, ACCUMULATE(1)));
            count_range(counts->model, in, (range){-2, 7, 256});
        } else {
            OK(ferry_histogram(q, counts->array, in->array, ACCUMULATE(1)));
            count_values(counts->model, in);
        }
        end_trial();
    }
}

CASE(host_data_may_exceed_the_memory_limit) {
    if (simulated) skip();
    limit_memory("4M");
    begin_trial("bytes");
    check_values(new_input(FERRY_U8, FERRY_SHAPE(9 * MIB + 5), PLAIN_HOST, ANY_BITS), PLAIN_HOST);
    begin_trial("16 bits");
    check_values(new_input(FERRY_I16, FERRY_SHAPE(3001, 1001), SITE(ON_HOST, CROPPED), ANY_BITS),
                 PLAIN_HOST);
    begin_trial("reals");
    check_range(new_input(FERRY_F32, FERRY_SHAPE(2 * MIB), SITE(ON_HOST, REVERSED), UNIT_VALUES),
                (range){-0.5, 1, 100}, PLAIN_HOST);
}

CASE(device_arrays_do_not_wait) {
    ferry_signal *gate = NULL;

    if (simulated) skip();
    begin_trial("behind a signal");
    specimen *in = new_input(FERRY_F32, FERRY_SHAPE(5000), PLAIN_DEVICE, UNIT_VALUES);
    specimen *counts = new_output(FERRY_U64, FERRY_SHAPE(10), PLAIN_DEVICE);
    ferry_queue *producer = open_sibling();
    OK(ferry_signal_create(producer, &gate));
    OK(ferry_queue_wait_signal(q, gate, 1));
    OK(ferry_histogram_range(q, counts->array, in->array, 0, 1, NULL));
    OK(ferry_histogram_range(q, counts->array, in->array, -1, 0.5, ACCUMULATE(1)));
    OK(ferry_signal_set(gate, 1));
    memset(counts->model, 0, 10 * sizeof(uint64_t));
    count_range(counts->model, in, (range){0, 1, 10});
    count_range(counts->model, in, (range){-1, 0.5, 10});
    end_trial();
    ferry_signal_release(gate);
    ferry_queue_release(producer);
}

CASE(one_bin_takes_more_than_2_to_the_32) {
    int64_t count = (INT64_C(1) << 32) + 12345;
    uint64_t counts[256] = {0};
    uint8_t value = 201;

    if (!large) skip();
    ferry_array in = allocate(q, FERRY_PLACE_DEVICE, FERRY_U8, FERRY_SHAPE(count));
    OK(ferry_fill(q, in, value));
    OK(ferry_histogram(q, FERRY_OUT(counts, 256), in, NULL));
    for (int i = 0; i < 256; i++)
        assert_int_equal(counts[i], i == value ? count : 0);
    OK(ferry_histogram_range(q, FERRY_OUT(counts, 2), in, 0, 255, NULL));
    assert_int_equal(counts[1], count);
    ferry_free(&in);
}

CASE(extreme_knobs_give_the_same_counts) {
    const int knobs[][5] = {{64, 1, 1, 1, 1}, {1024, 16, 8, 64, 16}};
    int64_t count = by_effort(3000, 100003, 300007, 20000003);

    for (int turn = 0; turn < 6; turn++) {
        const int *set = knobs[turn % 2];
        if (effort <= REDUCED && turn > 1) break;
        set_knobs("histogram.group = %d\nhistogram.groups_per_unit = %d\nhistogram.loads = %d\n"
                  "histogram.columns = %d\nhistogram.most_slices = %d",
                  set[0], set[1], set[2], set[3], set[4]);
        begin_trial("knobs");
        ferry_type type = turn < 2 ? FERRY_U8 : turn < 4 ? FERRY_U16 : FERRY_F32;
        specimen *in = new_input(type, FERRY_SHAPE(count), SITE(ON_DEVICE, OFFSET), ANY_BITS);
        if (type == FERRY_F32) check_range(in, (range){-2, 2, 100}, PLAIN_DEVICE);
        else check_values(in, PLAIN_DEVICE);
    }
}

CASE(bad_input_is_refused) {
    begin_trial("refusals");
    ferry_array counts = new_output(FERRY_I64, FERRY_SHAPE(256), PLAIN_DEVICE)->array;
    ferry_array bytes = new_input(FERRY_U8, FERRY_SHAPE(64), PLAIN_HOST, ANY_BITS)->array;
    ferry_array square = ferry_view_reshape(counts, FERRY_SHAPE(16, 16));

    INVALID(ferry_histogram(NULL, counts, bytes, NULL), "ferry_histogram", "queue");
    INVALID(ferry_histogram(q, counts, (ferry_array){0}, NULL), "`in`");
    INVALID(ferry_histogram(q, counts, ferry_view_as(bytes, FERRY_F16), NULL), "`in`", "f16[32]",
            "ferry_histogram_range");
    INVALID(ferry_histogram(q, counts, ferry_view_as(bytes, FERRY_U16), NULL), "`counts`", "65536");
    INVALID(ferry_histogram(q, ferry_view_as(counts, FERRY_F64), bytes, NULL), "`counts`", "f64");
    INVALID(ferry_histogram(q, counts, ferry_view_as(counts, FERRY_U8), NULL), "`counts`", "`in`");
    INVALID(ferry_histogram(q, counts, bytes, ACCUMULATE(2)), "accumulate");
    INVALID(ferry_histogram_range(q, counts, ferry_view_as(bytes, FERRY_C64), 0, 1, NULL),
            "ferry_histogram_range", "c64", "integers or reals");
    INVALID(ferry_histogram_range(q, square, bytes, 0, 1, NULL), "`counts`", "one axis");
    INVALID(ferry_histogram_range(q, ferry_view_slice(counts, 0, 0, 0), bytes, 0, 1, NULL),
            "`counts`", "1 to 16777216");
    INVALID(ferry_histogram_range(q, counts, bytes, 2, 2, NULL), "`low` is 2", "below `high`");
    INVALID(ferry_histogram_range(q, counts, bytes, 0, INFINITY, NULL), "finite");
    INVALID(ferry_histogram_range(q, counts, bytes, NAN, 1, NULL), "finite");
    end_trial();
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(values_are_counted_at_every_size_and_site),
        TEST(any_number_of_axes_is_taken),
        TEST(skewed_data_is_counted),
        TEST(even_bins_follow_the_f64_edges),
        TEST(f64_needs_no_f64_on_the_device),
        TEST(many_bins_are_taken),
        TEST(accumulating_carries_into_the_high_word),
        TEST(host_data_may_exceed_the_memory_limit),
        TEST(device_arrays_do_not_wait),
        TEST(one_bin_takes_more_than_2_to_the_32),
        TEST(extreme_knobs_give_the_same_counts),
        TEST(bad_input_is_refused),
    };
    start_op_tests(argc, argv);
    return end_op_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
