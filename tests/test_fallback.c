/* What ops do when the compiler refuses their fast paths. */
#include "fourier.h"
#include "harness.h"
#include "oracles.h"
#include "products.h"

/* For ops whose kernels for CPUs have nothing to do without. */
#define ON_A_GPU_WITHOUT_FAST_PATHS()                                                              \
    do {                                                                                           \
        if (on_cpu()) return;                                                                      \
        WITHOUT_FAST_PATHS();                                                                      \
    } while (0)

/* Past 32 * 32 tiles of the smallest size that is chained, for a tree of three levels. */
static int64_t long_length(void) {
    return effort == FULL ? 20000003 : 1100003;
}

static specimen *new_line(ferry_type type, int64_t length, data_kind kind) {
    return new_input(type, FERRY_SHAPE(length), PLAIN_DEVICE, kind);
}

static specimen *new_room(ferry_type type, int64_t length) {
    return new_output(type, FERRY_SHAPE(length), PLAIN_DEVICE);
}

static void use_small_tiles(void) {
    set_knobs("scan.group = 64\nscan.steps = 4");
}

CASE(sums_fall_back) {
    ON_A_GPU_WITHOUT_FAST_PATHS();
    begin_trial("sum");
    specimen *in = new_line(FERRY_F32, long_length(), UNIT_VALUES);
    specimen *out = new_output(FERRY_F32, reduced_shape(in->shape, 0, false), PLAIN_DEVICE);
    check_reduction(SUM, out, in, NULL, 0);
    end_trial();
}

CASE(scans_fall_back_in_place) {
    ON_A_GPU_WITHOUT_FAST_PATHS();
    begin_trial("scan with the presets");
    specimen *in = new_line(FERRY_U32, long_length(), FULL_RANGE);
    check_scan(in, in, 0, false);
    end_trial();
    if (effort < FULL) return;

    use_small_tiles();
    begin_trial("scan of two lines, with two words to a link");
    in = new_input(FERRY_U64, FERRY_SHAPE(2, long_length()), PLAIN_DEVICE, FULL_RANGE);
    check_scan(in, in, 1U << 1, true);
    end_trial();
}

CASE(selections_fall_back) {
    ON_A_GPU_WITHOUT_FAST_PATHS();
    use_small_tiles();
    begin_trial("select");
    specimen *in = new_line(FERRY_I32, long_length(), FULL_RANGE);
    specimen *mask = new_line(FERRY_U8, in->count, SMALL_VALUES);
    check_masked_selection(new_room(FERRY_I32, in->count), new_room(FERRY_I64, 1), in, mask);
    end_trial();
}

static int compare_words(const void *a, const void *b) {
    uint32_t first = *(const uint32_t *)a;
    uint32_t second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

static void check_sort_in_place(int64_t length) {
    begin_trial("sort");
    specimen *keys = new_line(FERRY_U32, length, FULL_RANGE);
    OK(ferry_sort(q, keys->array, keys->array, NULL));
    qsort(keys->model, (size_t)length, sizeof(uint32_t), compare_words);
    end_trial();
}

/* The program that is refused comes after two that have been queued. */
CASE(sorts_fall_back_in_place) {
    WITHOUT_FAST_PATHS();
    check_sort_in_place(by_effort(3001, 200003, 200003, 5000003));
    if (effort < FULL) return;

    set_knobs("sort.chain = off");
    check_sort_in_place(1000003);
    set_knobs("sort.group = 1024\nsort.keys = 48");
    check_sort_in_place(1000003);
}

static void check_histogram(ferry_type type, int64_t bins) {
    begin_trial("histogram");
    specimen *in = new_line(type, long_length(), ANY_BITS);
    specimen *counts = new_room(FERRY_I64, bins);
    OK(ferry_histogram(q, counts->array, in->array, NULL));
    memset(counts->model, 0, (size_t)bins * sizeof(int64_t));
    for (int64_t i = 0; i < in->count; i++)
        ((int64_t *)counts->model)[bits_of(type, in->model, i)]++;
    end_trial();
}

/* The second would take a table of 128 KiB. */
CASE(histograms_fall_back) {
    ON_A_GPU_WITHOUT_FAST_PATHS();
    check_histogram(FERRY_U8, 256);
    check_histogram(FERRY_U16, 65536);
}

/* The second histogram is refused, which shows that it was planned for the larger room. */
CASE(more_local_memory_is_used_where_the_compiler_takes_it) {
    if (!flags.discrete) return;
    WITHOUT_FAST_PATHS();
    driver_set("local_limit", "");
    check_histogram(FERRY_U8, 256);

    driver_set("local_limit", "49152");
    begin_trial("histogram");
    specimen *in = new_line(FERRY_U16, 200003, ANY_BITS);
    specimen *counts = new_room(FERRY_I64, 65536);
    FAILS(ferry_histogram(q, counts->array, in->array, NULL), FERRY_ERROR_BUILD, "does not build");
    read_back(counts);
    end_trial();
}

/* The digest of "abc" is the first example of FIPS 180. */
CASE(digests_fall_back) {
    static const char abc[] = "\xba\x78\x16\xbf\x8f\x01\xcf\xea\x41\x41\x40\xde\x5d\xae\x22\x23"
                              "\xb0\x03\x61\xa3\x96\x17\x7a\x9c\xb4\x10\xff\x61\xf2\x00\x15\xad";

    ON_A_GPU_WITHOUT_FAST_PATHS();
    begin_trial("SHA-256");
    specimen *rows = new_input_of(FERRY_U8, FERRY_SHAPE(2, 3), PLAIN_DEVICE, "abcabc");
    specimen *out = new_output(FERRY_U8, FERRY_SHAPE(2, 32), PLAIN_DEVICE);
    OK(ferry_digest_rows(q, out->array, FERRY_SHA256, rows->array, NULL));
    memcpy(out->model, abc, 32);
    memcpy((char *)out->model + 32, abc, 32);
    end_trial();
}

/* The first words are Random123's known answer for a counter and key of zeros. */
CASE(random_numbers_fall_back) {
    static const uint32_t known[] = {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8};
    long double squares = 0;

    ON_A_GPU_WITHOUT_FAST_PATHS();
    begin_trial("random");
    specimen *bits = new_room(FERRY_U32, 4);
    OK(ferry_random(q, bits->array, FERRY_RANDOM_BITS, 0, NULL));
    memcpy(bits->model, known, sizeof known);

    specimen *normals = new_room(FERRY_F32, 100000);
    OK(ferry_random(q, normals->array, FERRY_RANDOM_NORMAL, 1, NULL));
    const void *found = read_back(normals);
    for (int64_t i = 0; i < normals->count; i++)
        squares += powl(value_of(FERRY_F32, found, i), 2);
    REQUIRE(fabsl(squares / normals->count - 1) < 5 * sqrtl(2.0L / normals->count),
            "the squares add up to %Lg", squares);
    end_trial();
}

/* A CPU writes 16 MiB past its caches. */
CASE(large_outputs_fall_back) {
    int64_t side = simulated ? 32 : 2048;

    if (!on_cpu()) return;
    WITHOUT_FAST_PATHS();
    begin_trial("transpose and map");
    specimen *in = new_input(FERRY_U32, FERRY_SHAPE(side, side), PLAIN_DEVICE, ANY_BITS);
    specimen *turned = new_output(FERRY_U32, in->shape, PLAIN_DEVICE);
    specimen *inverted = new_output(FERRY_U32, in->shape, PLAIN_DEVICE);
    OK(ferry_transpose(q, turned->array, in->array, NULL));
    OK(ferry_map(q, inverted->array, "~x", FERRY_INPUTS("x", in->array), NULL));
    for (int64_t i = 0; i < in->count; i++) {
        uint32_t word = ((uint32_t *)in->model)[i];
        ((uint32_t *)turned->model)[i % side * side + i / side] = word;
        ((uint32_t *)inverted->model)[i] = ~word;
    }
    end_trial();
}

/* On a GPU the plan tries its engines, and takes another tile for the one that builds. */
CASE(products_fall_back_and_try_each_engine_once) {
    WITHOUT_FAST_PATHS();
    check_product(product_of(FERRY_F32, 65, 63, 33));

    long builds = driver_get("clBuildProgram");
    check_product(product_of(FERRY_F32, 65, 63, 33));
    assert_int_equal(driver_get("clBuildProgram"), builds);
}

/* With more local memory, one tile would hold the line. */
CASE(butterflies_fall_back_in_place) {
    enum { POINTS = 1 << 15 };

    ON_A_GPU_WITHOUT_FAST_PATHS();
    begin_trial("Walsh-Hadamard");
    specimen *line = new_line(FERRY_F32, POINTS, SMALL_VALUES);
    float *model = line->model;
    OK(ferry_wht(q, line->array, line->array, NULL));
    for (int distance = 1; distance < POINTS; distance *= 2) {
        for (int i = 0; i < POINTS; i++) {
            if (i & distance) continue;
            float other = model[i + distance];
            model[i + distance] = model[i] - other;
            model[i] += other;
        }
    }
    end_trial();

    begin_trial("Haar");
    line = new_line(FERRY_F32, POINTS, SMALL_VALUES);
    model = line->model;
    OK(ferry_haar(q, line->array, line->array, NULL));
    for (int64_t pairs = POINTS / 2; pairs; pairs /= 2) {
        long double scale = sqrtl((long double)pairs / POINTS);
        for (int64_t i = 0; i < pairs; i++) {
            expect_near(line, pairs + i, (model[2 * i] - model[2 * i + 1]) * scale, 1e-4L);
            model[i] = model[2 * i] + model[2 * i + 1];
        }
    }
    expect_near(line, 0, model[0] / sqrtl(POINTS), 1e-4L);
    end_trial();
}

/* A triangle of ones takes each row from the next. */
CASE(triangular_systems_fall_back_in_place) {
    enum { ROWS = 200, SIDES = 70 };

    ON_A_GPU_WITHOUT_FAST_PATHS();
    begin_trial("trsm");
    specimen *a = new_input(FERRY_F32, FERRY_SHAPE(ROWS, ROWS), PLAIN_DEVICE, SMALL_VALUES);
    specimen *x = new_input(FERRY_F32, FERRY_SHAPE(ROWS, SIDES), PLAIN_DEVICE, SMALL_VALUES);
    for (int64_t i = 0; i < a->count; i++)
        set_value(a->type, a->model, i, 1);
    upload(a);
    OK(ferry_trsm(q, x->array, 1, a->array, x->array, NULL));

    float *model = x->model;
    for (int64_t i = x->count - 1; i >= SIDES; i--)
        model[i] -= model[i - SIDES];
    for (int64_t i = 0; i < x->count; i++)
        expect_near(x, i, model[i], 0);
    end_trial();
}

/* Its work-items hold enough points for a limit. In the disguise, PoCL refuses NVIDIA's flag too.
 */
CASE(a_refused_limit_on_registers_is_lifted) {
    if (!flags.discrete && !strstr(ferry_queue_device(q)->extensions, "cl_nv_compiler_options"))
        return;
    WITHOUT_FAST_PATHS();
    if (!flags.nvidia) driver_set("extras", "");
    driver_set("local_limit", "");
    driver_set("refuse", "-cl-nv-maxrregcount=");
    begin_trial("FFT");
    specimen *in = new_input(FERRY_C64, FERRY_SHAPE(256, 64), PLAIN_DEVICE, UNIT_VALUES);
    specimen *out = new_output(FERRY_C64, in->shape, PLAIN_DEVICE);
    ferry_fft_options options = FERRY_INIT(ferry_fft_options, .axes = FERRY_AXIS(0));
    OK(ferry_fft(q, out->array, in->array, &options));
    expect_fourier(out, in, options);
    assert_in_range(driver_get("refused"), flags.discrete, 1);
    end_trial();
}

static void scan_a_line(void) {
    begin_trial("scan");
    specimen *in = new_line(FERRY_U32, 1000, FULL_RANGE);
    check_scan(in, in, 0, false);
    end_trial();
}

CASE(a_refusal_is_remembered_and_leaves_no_message) {
    WITHOUT_FAST_PATHS();
    INVALID(ferry_device_count(NULL), "ferry_device_count");
    scan_a_line();
    assert_non_null(strstr(ferry_last_error(), "ferry_device_count"));

    long builds = driver_get("clBuildProgram");
    scan_a_line();
    assert_int_equal(driver_get("clBuildProgram"), builds);
}

CASE(a_program_that_builds_in_neither_way_is_an_error_until_it_does) {
    begin_trial("map");
    specimen *x = new_line(FERRY_U32, 100, FULL_RANGE);
    ferry_inputs inputs = FERRY_INPUTS("x", x->array);

    driver_set("refuse", "evaluate");
    for (int turn = 0; turn < 2; turn++)
        FAILS(ferry_map(q, x->array, "~x", inputs, NULL), FERRY_ERROR_BUILD, "does not build");
    expect_model(x);

    driver_set("refuse", "");
    OK(ferry_map(q, x->array, "~x", inputs, NULL));
    for (int64_t i = 0; i < x->count; i++)
        ((uint32_t *)x->model)[i] ^= UINT32_MAX;
    end_trial();
}

CASE(a_faulty_expression_is_still_an_error) {
    WITHOUT_FAST_PATHS();
    scan_a_line();
    begin_trial("map");
    specimen *x = new_line(FERRY_F32, 100, SMALL_VALUES);
    FAILS(ferry_map(q, x->array, "x + missing", FERRY_INPUTS("x", x->array), NULL),
          FERRY_ERROR_INVALID, "unknown name `missing`");
    end_trial();
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(sums_fall_back),
        TEST(scans_fall_back_in_place),
        TEST(selections_fall_back),
        TEST(sorts_fall_back_in_place),
        TEST(histograms_fall_back),
        TEST(more_local_memory_is_used_where_the_compiler_takes_it),
        TEST(digests_fall_back),
        TEST(random_numbers_fall_back),
        TEST(large_outputs_fall_back),
        TEST(products_fall_back_and_try_each_engine_once),
        TEST(butterflies_fall_back_in_place),
        TEST(triangular_systems_fall_back_in_place),
        TEST(a_refused_limit_on_registers_is_lifted),
        TEST(a_refusal_is_remembered_and_leaves_no_message),
        TEST(a_program_that_builds_in_neither_way_is_an_error_until_it_does),
        TEST(a_faulty_expression_is_still_an_error),
    };
    start_op_tests(argc, argv);
    return end_op_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
