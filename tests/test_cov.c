/* ferry_cov, against two passes in long double.
 *
 * Each table is tried with fractions and with whole numbers. The worst case for fractions grows
 * with the rows, but stays far below what a one-pass formula loses. Whole numbers have exact sums,
 * so their worst case is a few roundings, and a missing row shows. */
#include "harness.h"

#define OPTIONS(...) (&FERRY_INIT(ferry_cov_options, __VA_ARGS__))

typedef enum table_kind {
    CENTRED,
    FAR_FROM_ZERO, /* each mean is 10^4 times the spread, or more */
    DRIFTING,      /* the same, and the pieces' means differ */
    ODD_ENDS,      /* the same, and the first and last rows are far from the others */
    ODD_COLUMNS    /* 1 is constant, 2 has a NaN, 3 an infinity; 4 and 5 are multiples of 0 */
} table_kind;

typedef struct table_case {
    ferry_type type;
    int64_t rows, columns;
    site from, to;
    table_kind kind;
    bool biased, correlation;
    bool is_whole;
} table_case;

/* How the op goes about its sums. */
enum {
    FEWEST_SAMPLED = 1 << 18, /* elements, from which the shift is the mean of one row in 16 */
    WIDEST_NARROW = 16,       /* columns that go without a product on any device */
    LONGEST_SERIAL = 512,     /* terms in a row of a column's sum, or of a narrow table's product */
    LONGEST_CHUNK = 4096      /* the same, of a wide table's product */
};

/* In roundings, each half an epsilon. OpenCL allows a division 5 of them, and a square root 6. */
enum {
    TEAM_ROUNDINGS = 32,   /* to add over 256 work-items */
    FIXED_ROUNDINGS = 24,  /* two residuals and their product 15, merging 3, the divisor 6 */
    SCALING_ROUNDINGS = 24 /* for a coefficient: two roots, their inverses, and two products */
};

static table_case table_of(int64_t rows, int64_t columns, int turn) {
    /* Each type is a program of its own. */
    bool has_two_types = effort == FULL || effort == TINY || (!flags.discrete && columns > 4);

    return (table_case){.type = has_two_types && turn % 5 == 3 ? FERRY_F64 : FERRY_F32,
                        .rows = rows,
                        .columns = columns,
                        .from = SITE(ON_DEVICE, turn % 2 ? FORTRAN : CONTIGUOUS),
                        .to = PLAIN_DEVICE,
                        .kind = (table_kind)(turn / 2 % 4),
                        .biased = rows == 1 || turn % 7 == 2,
                        .correlation = turn % 3 == 1};
}

static double unit_random(void) {
    return (double)random_below(INT64_C(1) << 40) / (double)(INT64_C(1) << 39) - 1;
}

/* Whole numbers lie where the type has no fractions, so the op's shifts are whole too. But for the
 * odd ends they are at most 10 from their shift, so no partial sum reaches 2^24. */
static double value_for(const table_case *given, int64_t column, double common) {
    double value = unit_random() + common * (double)(column % 3 - 1);

    if (given->is_whole) {
        double mean = (column % 2 ? 1.5 : -1.5) / (double)epsilon_of(given->type);
        return (mean + rint(1.2 * value)) * (double)(1 << column % 7);
    }
    if (given->kind != CENTRED) value += column % 2 ? 20000 : -30000;
    return value * (double)(1 + column % 7 * 9);
}

/* The columns have unlike scales, and share a part so that they correlate. */
static void fill_table(const table_case *given, void *values) {
    for (int64_t row = 0; row < given->rows; row++) {
        double common = unit_random();
        int64_t first = row * given->columns;

        if (given->kind == DRIFTING) common += 4.0 * (double)row / (double)given->rows;
        if (given->kind == ODD_ENDS && !row) common += 300;
        else if (given->kind == ODD_ENDS && row == given->rows - 1) common -= 200;
        for (int64_t column = 0; column < given->columns; column++)
            set_value(given->type, values, first + column, value_for(given, column, common));
        if (given->kind != ODD_COLUMNS) continue;
        set_value(given->type, values, first + 1, 0.1L);
        if (row == given->rows - 1) set_value(given->type, values, first + 2, NAN);
        if (row == given->rows / 2) set_value(given->type, values, first + 3, INFINITY);
        set_value(given->type, values, first + 4, 2 * value_of(given->type, values, first));
        set_value(given->type, values, first + 5, -4 * value_of(given->type, values, first));
    }
}

/* Each column in a run. Taking off the first value is exact, and leaves a constant column zero. */
static long double *centred_columns(const specimen *table, int64_t rows, int64_t columns) {
    long double *centred = trial_memory(rows * columns, sizeof *centred);

    for (int64_t column = 0; column < columns; column++) {
        long double *values = centred + column * rows;
        long double sum = 0;

        for (int64_t row = 0; row < rows; row++) {
            values[row] = value_of(table->type, table->model, row * columns + column) -
                          value_of(table->type, table->model, column);
            sum += values[row];
        }
        for (int64_t row = 0; row < rows; row++)
            values[row] -= sum / rows;
    }
    return centred;
}

static long double moment_of(const long double *centred, int64_t rows, int64_t i, int64_t j) {
    long double sum = 0;

    for (int64_t row = 0; row < rows; row++)
        sum += centred[i * rows + row] * centred[j * rows + row];
    return sum;
}

/* The worst error of a co-moment, to first order, over the roots of its two columns' squares.
 *
 * The op finds S - n * r * r', where S adds products about the shifts, and a residual r is the mean
 * of a column about its shift. By Cauchy and Schwarz, each rounding on the way to S, r or r' costs
 * at most half an epsilon of the squares about the shifts. A shift is no further from its sample's
 * mean than any value is, so those are at most 2 * 16 times the squares about the means, or twice
 * if all rows are in the sample. */
static long double worst_error(const table_case *given) {
    int64_t rows = given->rows;
    int64_t chunk = given->columns <= WIDEST_NARROW ? LONGEST_SERIAL : LONGEST_CHUNK;
    int64_t growth = rows * given->columns < FEWEST_SAMPLED ? 2 : 2 * 16;
    int64_t roundings = FIXED_ROUNDINGS;

    if (!given->is_whole)
        roundings += (rows < chunk ? rows : chunk) +
                     2 * (rows < LONGEST_SERIAL ? rows : LONGEST_SERIAL) + 3 * (2 + TEAM_ROUNDINGS);
    else if (rows > 1 << 17) roundings += TEAM_ROUNDINGS; /* the totals may pass 2^24 */

    roundings *= growth;
    if (given->correlation) roundings = 2 * roundings + SCALING_ROUNDINGS;
    return (long double)roundings * epsilon_of(given->type) / 2;
}

/* Of a large result it checks a sample. */
static void expect_moments(const table_case *given, const specimen *table, specimen *out) {
    int64_t rows = given->rows;
    int64_t columns = given->columns;
    long double bound = worst_error(given);
    long double *centred = centred_columns(table, rows, columns);
    long double *spreads = trial_memory(columns, sizeof *spreads);
    int64_t one_in = 1 + rows * columns * columns / by_effort(1, 1, 2, 20) / 10000000;
    const void *found = read_back(out);

    for (int64_t i = 0; i < columns; i++) {
        spreads[i] = sqrtl(moment_of(centred, rows, i, i));
        for (int64_t j = 0; j <= i; j++) {
            int64_t at = i * columns + j;
            long double value = value_of(out->type, found, at);
            long double scale = spreads[i] * spreads[j];
            long double divisor = given->correlation ? scale : rows - !given->biased;

            REQUIRE(bits_of(out->type, found, at) == bits_of(out->type, found, j * columns + i),
                    "(%" PRId64 ", %" PRId64 ") differs from its mirror image", i, j);
            if (given->correlation && scale > 0)
                REQUIRE(i == j ? value == 1 : fabsl(value) <= 1, "a coefficient is %Lg", value);
            if (i == j || !j || !random_below(one_in))
                expect_near(out, at, moment_of(centred, rows, i, j) / divisor,
                            bound * scale / divisor);
        }
    }
}

static void check_once(const table_case *given) {
    begin_trial("a table of kind %d, whole %d, biased %d, correlation %d", (int)given->kind,
                given->is_whole, given->biased, given->correlation);
    specimen *table =
        new_input(given->type, FERRY_SHAPE(given->rows, given->columns), given->from, SMALL_VALUES);
    specimen *out = new_output(given->type, FERRY_SHAPE(given->columns, given->columns), given->to);
    fill_table(given, table->model);
    upload(table);
    OK(ferry_cov(q, out->array, table->array,
                 given->biased || given->correlation
                     ? OPTIONS(.biased = given->biased, .correlation = given->correlation)
                     : NULL));
    expect_moments(given, table, out);
    end_trial();
}

static void check(table_case given) {
    if (!device_has(given.type)) return;

    /* The narrowest tables have programs of their own, and so has each shape of a wide product. */
    bool is_extra = given.columns > 64 ? given.rows != 5 || given.from.layout : given.columns <= 4;
    if (effort == REDUCED && is_extra) return;

    if (!simulated || given.correlation) check_once(&given);
    given.is_whole = true;
    if (!simulated || !given.correlation) check_once(&given);
}

CASE(sizes_around_squares_and_tiles_are_right) {
    const int64_t heights[] = {1, 2, 7, 63, 64, 65, 1000, 4097};
    const int64_t widths[] = {0, 1, 2, 3, 4, 7, 16, 17, 63, 64, 65, 97};
    int turn = 0;

    /* On a GPU, each width past 64 takes tiles of its own. */
    size_t count = LENGTH(widths) - (effort == USUAL && flags.discrete);
    for (int i = 0; i < by_effort(4, 8, 8, 8); i++) {
        for (size_t j = 0; j < count; j++) {
            for (int order = 0; order < 2; order++, turn++) {
                if (simulated ? i * widths[j] < 140 && sampled(turn, 11) : sampled(turn, 1))
                    check(table_of(heights[i], widths[j], turn));
            }
        }
    }
}

CASE(wide_tables_are_right) {
    const int64_t shapes[][2] = {{5, 65}, {7, 1000}, {2100, 130}, {1000, 1000}};

    for (int turn = 0; turn < 2 * by_effort(1, 3, 3, LENGTH(shapes)); turn++)
        check(table_of(shapes[turn / 2][0], shapes[turn / 2][1], turn));
}

CASE(large_tables_are_right) {
    const int64_t shapes[][2] = {{4096, 4096}, {4097, 4097}, {12000, 1000}};

    if (effort != FULL || flags.discrete) skip();
    for (int turn = 0; turn < (int)LENGTH(shapes); turn++) {
        table_case given = table_of(shapes[turn][0], shapes[turn][1], turn == 1 ? 5 : turn);
        given.is_whole = true;
        check_once(&given);
    }
}

/* A product cuts its terms into slices only to keep many units busy. It then takes one more launch.
 * The taller tables have a batch of products. */
CASE(triangles_of_several_tiles_may_be_summed_in_slices) {
    enum { USUAL_LAUNCHES = 7, COLUMNS = 130 };
    int64_t chunk = on_cpu() ? LONGEST_CHUNK : 8 * COLUMNS;

    if (effort <= REDUCED) skip();
    WITH_UNITS(on_cpu() ? 16 : 132);
    for (int turn = 0; turn < (effort == FULL ? 4 : 2); turn++) {
        table_case given = table_of((1 + turn % 2) * chunk - 3, COLUMNS, turn / 2 * 3);
        long launches = driver_get("clEnqueueNDRangeKernel");
        if (!device_has(given.type)) continue;

        check(given);
        assert_true(driver_get("clEnqueueNDRangeKernel") - launches >= 2L * (USUAL_LAUNCHES + 1));
    }
}

CASE(millions_of_rows_lose_no_accuracy) {
    const int64_t widths[] = {1, 3, 4, 20, 70};
    int64_t elements = by_effort(1500, 400000, 1500000, 4000000);

    for (int turn = 0; turn < by_effort(3, 5, 5, 10); turn++) {
        int64_t columns = widths[turn % 5];
        table_case given = table_of(elements / columns + 1, columns, turn);
        given.type = FERRY_F32;
        given.kind = (table_kind)(FAR_FROM_ZERO + turn % 3);
        check(given);
    }
}

CASE(odd_columns_harm_only_their_own_row_and_column) {
    for (int turn = 0; turn < by_effort(2, 4, 8, 16); turn++) {
        table_case given = table_of(by_effort(9, 777, 777, 12001), turn & 2 ? 70 : 7, turn / 2 * 3);
        given.kind = ODD_COLUMNS;
        given.correlation = turn & 1;
        check(given);
    }
}

CASE(arrays_may_lie_anywhere) {
    for (int turn = 0; turn < by_effort(5, SITES, 2 * SITES, 6 * SITES); turn++) {
        table_case given = table_of(simulated ? 9 : 150, turn % 2 && !simulated ? 68 : 8, turn);
        given.from = input_site(turn);
        given.to = output_site(turn + turn / SITES);
        if (simulated) given.from.place = given.to.place = ON_DEVICE;
        check(given);
    }
}

CASE(tables_may_exceed_the_memory_limit) {
    const int64_t shapes[][2] = {{250007, 6}, {16001, 70}, {4001, 300}};

    if (simulated) skip();
    limit_memory("4M");
    for (int turn = 0; turn < by_effort(0, 3, 6, 12); turn++) {
        table_case given = table_of(shapes[turn % 3][0], shapes[turn % 3][1], turn);
        given.kind = turn % 6 < 3 ? DRIFTING : ODD_COLUMNS;
        given.from.place = turn % 4 == 3 ? ON_OTHER : ON_HOST;
        given.to = PLAIN_HOST;
        if (given.from.place == ON_OTHER) given.rows /= 4;
        check(given);
    }
}

CASE(a_result_that_does_not_fit_is_refused) {
    if (simulated || on_cpu()) skip();

    limit_memory("4M");
    begin_trial("too many columns");
    specimen *table = new_input(FERRY_F32, FERRY_SHAPE(3, 1100), PLAIN_HOST, UNIT_VALUES);
    specimen *out = new_output(FERRY_F32, FERRY_SHAPE(1100, 1100), PLAIN_HOST);
    FAILS(ferry_cov(q, out->array, table->array, NULL), FERRY_ERROR_MEMORY, "co-moments", "needs");
    end_trial();
}

CASE(a_second_call_has_the_same_bits) {
    for (int64_t columns = 5; columns < by_effort(6, 6, 100, 100); columns += 65) {
        ferry_shape square = FERRY_SHAPE(columns, columns);

        begin_trial("twice");
        specimen *table = new_input(FERRY_F32, FERRY_SHAPE(simulated ? 99 : 9000, columns),
                                    PLAIN_DEVICE, UNIT_VALUES);
        specimen *first = new_output(FERRY_F32, square, PLAIN_DEVICE);
        specimen *second = new_output(FERRY_F32, square, PLAIN_DEVICE);
        OK(ferry_cov(q, first->array, table->array, NULL));
        OK(ferry_cov(q, second->array, table->array, NULL));
        memcpy(second->model, read_back(first), (size_t)first->count * sizeof(float));
        end_trial();
    }
}

/* All is zero but the last row, so the covariances are its products over n. The other rows' terms
 * are too small for their roundings to count. */
CASE(more_than_2_to_the_32_elements_are_read) {
    enum { MOST_COLUMNS = 72 };
    const double bound = (FIXED_ROUNDINGS + TEAM_ROUNDINGS) * (double)epsilon_of(FERRY_F32) / 2;
    static float last[MOST_COLUMNS];
    static float found[MOST_COLUMNS * MOST_COLUMNS];

    if (!large) skip();
    for (int i = 0; i < MOST_COLUMNS; i++)
        last[i] = (float)(i + 1);
    for (int64_t columns = 1; columns <= MOST_COLUMNS; columns += MOST_COLUMNS - 1) {
        int64_t rows = (INT64_C(1) << 32) / columns + 1000;
        ferry_array table = allocate(q, FERRY_PLACE_DEVICE, FERRY_F32, FERRY_SHAPE(rows, columns));

        OK(ferry_fill(q, table, 0));
        OK(ferry_copy(q, ferry_view_index(table, 0, rows - 1), FERRY_IN(last, columns)));
        OK(ferry_cov(q, FERRY_OUT(found, columns, columns), table, NULL));
        for (int64_t i = 0; i < columns * columns; i++) {
            double wanted = (double)last[i / columns] * last[i % columns] / (double)rows;
            assert_true(fabs(found[i] - wanted) <= bound * wanted);
        }
        ferry_free(&table);
    }
}

CASE(bad_input_is_refused) {
    begin_trial("refusals");
    ferry_array table = new_input(FERRY_F32, FERRY_SHAPE(6, 4), PLAIN_HOST, UNIT_VALUES)->array;
    ferry_array wide = new_input(FERRY_F64, FERRY_SHAPE(4, 4), PLAIN_HOST, UNIT_VALUES)->array;
    ferry_array out = new_output(FERRY_F32, FERRY_SHAPE(4, 4), PLAIN_DEVICE)->array;

    INVALID(ferry_cov(NULL, out, table, NULL), "ferry_cov", "queue");
    INVALID(ferry_cov(q, out, (ferry_array){0}, NULL), "`table`");
    INVALID(ferry_cov(q, out, ferry_view_as(table, FERRY_I32), NULL), "i32[6, 4]", "f32 or f64");
    INVALID(ferry_cov(q, out, ferry_view_index(table, 0, 0), NULL), "`table`", "matrix");
    INVALID(ferry_cov(q, wide, table, NULL), "`out`", "f64[4, 4]", "f32");
    INVALID(ferry_cov(q, out, ferry_view_transpose(table), NULL), "`out`", "f32[4, 4]", "6, 6");
    INVALID(ferry_cov(q, out, out, NULL), "`out`", "`table`");
    INVALID(ferry_cov(q, out, ferry_view_slice(table, 0, 0, 1), NULL), "f32[1, 4]", "two rows");
    INVALID(ferry_cov(q, out, ferry_view_slice(table, 0, 0, 0), OPTIONS(.biased = 1)), "one row");
    INVALID(ferry_cov(q, out, table, OPTIONS(.biased = 2)), "biased");
    INVALID(ferry_cov(q, out, table, OPTIONS(.correlation = 2)), "correlation");
    INVALID(ferry_cov(q, out, table, OPTIONS(.reserved = 1)), "reserved");
    end_trial();
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(sizes_around_squares_and_tiles_are_right),
        TEST(wide_tables_are_right),
        TEST(large_tables_are_right),
        TEST(triangles_of_several_tiles_may_be_summed_in_slices),
        TEST(millions_of_rows_lose_no_accuracy),
        TEST(odd_columns_harm_only_their_own_row_and_column),
        TEST(arrays_may_lie_anywhere),
        TEST(tables_may_exceed_the_memory_limit),
        TEST(a_result_that_does_not_fit_is_refused),
        TEST(a_second_call_has_the_same_bits),
        TEST(more_than_2_to_the_32_elements_are_read),
        TEST(bad_input_is_refused),
    };
    start_op_tests(argc, argv);
    return end_op_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
