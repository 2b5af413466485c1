/* ferry_cov, against two passes in long double. */
#include "harness.h"

#define OPTIONS(...) (&FERRY_INIT(ferry_cov_options, __VA_ARGS__))

typedef enum table_kind {
    CENTRED,
    FAR_FROM_ZERO, /* each mean is 10^4 times the spread, or more */
    DRIFTING,      /* the same, and the pieces' means differ */
    ODD_FIRST_ROW, /* the same, and the first row is far from the others */
    ODD_COLUMNS    /* 1 is constant, 2 has a NaN, 3 an infinity; 4 and 5 are multiples of 0 */
} table_kind;

typedef struct table_case {
    ferry_type type;
    int64_t rows, columns;
    site from, to;
    table_kind kind;
    bool biased, correlation;
} table_case;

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

/* The columns have unlike scales, and share a part so that they correlate. */
static void fill_table(const table_case *given, void *values) {
    for (int64_t row = 0; row < given->rows; row++) {
        double common = unit_random();
        int64_t first = row * given->columns;

        if (given->kind == DRIFTING) common += 4.0 * (double)row / (double)given->rows;
        if (given->kind == ODD_FIRST_ROW && !row) common += 300;
        for (int64_t column = 0; column < given->columns; column++) {
            double value = unit_random() + common * (double)(column % 3 - 1);
            if (given->kind != CENTRED) value += column % 2 ? 20000 : -30000;
            set_value(given->type, values, first + column, value * (double)(1 + column % 7 * 9));
        }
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

/* No sum has more than 4096 terms in a row, and their roundings add up as a random walk does. The
 * error is measured against the two columns' deviations. Of a large result it checks a sample. */
static void expect_moments(const table_case *given, const specimen *table, specimen *out) {
    int64_t rows = given->rows;
    int64_t columns = given->columns;
    long double bound = (8 + sqrtl(rows < 4096 ? rows : 4096)) * epsilon_of(given->type);
    long double *centred = centred_columns(table, rows, columns);
    long double *spreads = trial_memory(columns, sizeof *spreads);
    int64_t one_in = 1 + rows * columns * columns / by_effort(1, 1, 2, 20) / 10000000;
    const void *found = read_back(out);

    /* After one huge term, all the rest round at its size, and often the same way. */
    if (given->kind == ODD_FIRST_ROW) bound *= 4;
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

static void check(table_case given) {
    ferry_shape shape = FERRY_SHAPE(given.rows, given.columns);
    if (!device_has(given.type)) return;

    /* The narrowest tables have programs of their own, and so has each shape of a wide product. */
    bool is_extra = given.columns > 64 ? given.rows != 5 || given.from.layout : given.columns <= 4;
    if (effort == REDUCED && is_extra) return;

    begin_trial("a table of kind %d, biased %d, correlation %d", (int)given.kind, given.biased,
                given.correlation);
    specimen *table = new_input(given.type, shape, given.from, SMALL_VALUES);
    specimen *out = new_output(given.type, FERRY_SHAPE(given.columns, given.columns), given.to);
    fill_table(&given, table->model);
    upload(table);
    OK(ferry_cov(q, out->array, table->array,
                 given.biased || given.correlation
                     ? OPTIONS(.biased = given.biased, .correlation = given.correlation)
                     : NULL));
    expect_moments(&given, table, out);
    end_trial();
}

CASE(sizes_around_squares_and_tiles_are_right) {
    const int64_t heights[] = {1, 2, 7, 63, 64, 65, 1000, 4097};
    const int64_t widths[] = {0, 1, 2, 3, 4, 7, 16, 17, 63, 64, 65, 97};
    int turn = 0;

    for (int i = 0; i < by_effort(4, 8, 8, 8); i++) {
        for (size_t j = 0; j < LENGTH(widths); j++) {
            for (int order = 0; order < 2; order++, turn++) {
                if (simulated ? i * widths[j] < 140 && sampled(turn, 11) : sampled(turn, 1))
                    check(table_of(heights[i], widths[j], turn));
            }
        }
    }
}

CASE(wide_tables_are_right) {
    const int64_t shapes[][2] = {{5, 65},      {7, 1000},    {2100, 130},  {1000, 1000},
                                 {4096, 4096}, {4097, 4097}, {20000, 1000}};

    for (int turn = 0; turn < 2 * by_effort(1, 3, 3, LENGTH(shapes)); turn++)
        check(table_of(shapes[turn / 2][0], shapes[turn / 2][1], turn));
}

CASE(millions_of_rows_lose_no_accuracy) {
    const int64_t widths[] = {1, 3, 4, 20, 70};
    int64_t elements = by_effort(1500, 400000, 3000000, 8000000);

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
        table_case given = table_of(by_effort(9, 777, 777, 70001), turn & 2 ? 70 : 7, turn / 2 * 3);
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
    for (int turn = 0; turn < by_effort(0, 3, 6, 18); turn++) {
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

/* All is zero but the last row, so the biased covariances are its products over n, or nearly. */
CASE(more_than_2_to_the_32_elements_are_read) {
    enum { MOST_COLUMNS = 72 };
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
            assert_true(fabs(found[i] - wanted) < 1e-5 * wanted);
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
