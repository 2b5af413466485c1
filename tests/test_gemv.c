/* ferry_gemv, and the products with one row or column that share its kernels. */
#include "harness.h"
#include "products.h"

/* The factors' type and the result's. */
static const ferry_type types[][2] = {{FERRY_F32, FERRY_F32},   {FERRY_C64, FERRY_C64},
                                      {FERRY_F16, FERRY_F16},   {FERRY_F64, FERRY_F64},
                                      {FERRY_C128, FERRY_C128}, {FERRY_F16, FERRY_F32}};

/* A CPU has one program for each type, and a GPU up to three. */
static int types_to_try(void) {
    return (int)by_effort(LENGTH(types), 1, flags.discrete ? 2 : 4, LENGTH(types));
}

static product_case vector_case(int type, int64_t rows, int64_t columns, bool by_columns) {
    product_case product = product_of(types[type][0], rows, 1, columns);

    product.result_type = types[type][1];
    product.by_gemv = true;
    product.by_columns = by_columns ? FOR_A : 0;
    return product;
}

/* Gives each turn another mix of scalars and conjugates. */
static product_case varied(product_case product, int turn) {
    bool has_parts = is_complex(product.type);

    if (turn % 3) product.alpha = has_parts ? 2 - I : -2;
    if (turn % 5 < 2) product.beta = has_parts ? 0.5 + I : 0.5;
    product.conjugate_a = has_parts && turn % 7 < 3;
    return product;
}

/* Pitched rows are aligned at any length, so packs meet ragged ends. */
CASE(sizes_around_packs_and_teams_are_right) {
    const int64_t lengths[] = {0, 1, 2, 7, 8, 19, 63, 64, 65, 260, 1000};
    int count = (int)by_effort(9, 10, 11, 11);
    int turn = 0;

    for (int type = 0; type < types_to_try(); type++) {
        for (int i = 0; i < 2 * count * count; i++, turn++) {
            product_case product =
                vector_case(type, lengths[i / 2 / count], lengths[i / 2 % count], i % 2);
            if (simulated && !sampled(turn, 23)) continue;
            if (turn / 2 % 3) product.a = SITE(ON_DEVICE, PITCHED);
            check_product(varied(product, turn));
        }
    }
}

CASE(thin_and_wide_matrices_are_right) {
    int64_t length = by_effort(600, 20000, 70000, 300000);
    const int64_t shapes[][2] = {{1, length},      {3, length + 1}, {8, length},
                                 {20, length / 4}, {length + 1, 1}, {length, 3},
                                 {length / 2, 8},  {65, 4097},      {4097, 65},
                                 {4097, 4097},     {4096, 4096}};
    int turn = 0;

    for (int type = 0; type < types_to_try(); type++) {
        int count = (int)by_effort(7, 9, 9, type ? 9 : LENGTH(shapes));

        for (int i = 0; i < 2 * count; i++, turn++) {
            if (simulated ? !sampled(turn, 9) : type && (i / 2 + type) % 2) continue;
            check_product(
                varied(vector_case(type, shapes[i / 2][0], shapes[i / 2][1], i % 2), turn));
        }
    }
}

CASE(real_numbers_stay_within_the_bound) {
    for (int turn = 0; turn < 2 * types_to_try(); turn++) {
        product_case product =
            vector_case(turn / 2, simulated ? 8 : 64, by_effort(65, 4100, 4100, 40000), turn % 2);
        product.data = REAL_FACTORS;
        check_product(varied(product, turn));
    }
}

CASE(nans_and_infinities_reach_only_their_rows) {
    for (int turn = 0; turn < 4 * (simulated ? 2 : types_to_try()); turn++) {
        product_case product = vector_case(turn / 4, 24, turn % 4 < 2 ? 37 : 5, turn % 2);
        product.data = SPECIAL_FACTORS;
        product.a = SITE(ON_DEVICE, PITCHED);
        check_product(product);
    }
}

CASE(arrays_may_lie_anywhere) {
    for (int turn = 0; turn < by_effort(9, SITES, 3 * SITES, 9 * SITES); turn++) {
        product_case product = vector_case(turn / 3 % types_to_try(), simulated ? 12 : 72,
                                           simulated ? 17 : 136, turn % 2);
        product.a = input_site(turn);
        product.b = input_site(turn + turn / 9 + 4);
        product.c = output_site(turn + turn / SITES);
        if (simulated) product.a.place = product.b.place = product.c.place = ON_DEVICE;
        check_product(varied(product, turn));
    }
}

CASE(a_vector_with_gaps_serves_a_large_matrix) {
    if (simulated) skip();

    for (int turn = 0; turn < 4; turn++) {
        product_case product = vector_case(turn % types_to_try(), 260, 2052, false);
        product.batch = FERRY_SHAPE(2);
        product.shared_b = turn == 1;
        if (turn < 3) product.b = SITE(ON_DEVICE, STEPPED);
        else product.a = SITE(ON_DEVICE, REVERSED);
        check_product(varied(product, turn));
    }
}

CASE(batches_of_small_and_long_matrices_are_right) {
    int64_t many = by_effort(21, 500, 3001, 12001);
    const int64_t shapes[][3] = {
        {many, 3, 3}, {many, 4, 4}, {many / 4, 16, 24}, {many / 9, 33, 5}, {3, 8, 12 * many}};

    for (int turn = 0; turn < by_effort(5, 10, 20, 60); turn++) {
        const int64_t *shape = shapes[turn % 5];
        product_case product =
            vector_case(turn / 10 % types_to_try(), shape[1], shape[2], turn % 2);
        product.batch = FERRY_SHAPE(shape[0]);

        /* A factor that the batch shares may turn it into one product of matrices. */
        product.shared_a = effort == FULL && turn % 7 == 3;
        product.shared_b = effort == FULL && turn % 7 == 5;
        check_product(varied(product, turn));
    }
}

CASE(gemm_takes_one_row_or_column_with_any_conjugates) {
    for (int turn = 0; turn < 16; turn++) {
        int64_t length = simulated ? 8 : 36;
        product_case product = product_of(types_to_try() > 1 ? FERRY_C64 : FERRY_F32,
                                          turn & 1 ? 1 : length, turn & 1 ? length : 1, 41);
        product.by_columns = turn & 2 ? FOR_A | FOR_B : 0;
        product.conjugate_a = turn & 4;
        product.conjugate_b = turn & 8;
        check_product(product);
    }
}

CASE(split_sums_have_the_same_bits_each_time) {
    for (int by_columns = 0; by_columns < 2; by_columns++) {
        product_case product =
            vector_case(0, 4, by_effort(2000, 70000, 300000, 3000000), by_columns);
        product.data = REAL_FACTORS;
        product_trial trial = begin_product(product);
        float first[4];
        float again[4];

        OK(run_product(&trial));
        OK(ferry_copy(q, FERRY_OUT(first, 4), trial.c.stored->array));
        OK(run_product(&trial));
        OK(ferry_copy(q, FERRY_OUT(again, 4), trial.c.stored->array));
        assert_memory_equal(first, again, sizeof first);
        end_product(&trial);
    }
}

CASE(host_data_may_exceed_the_memory_limit) {
    const int64_t shapes[][2] = {{1201, 1303}, {3, 600001}, {600001, 3}};

    if (simulated) skip();
    limit_memory("4M");
    for (int turn = 0; turn < by_effort(0, 2, 6, 6); turn++) {
        product_case product = vector_case(0, shapes[turn / 2][0], shapes[turn / 2][1], turn % 2);
        product.a = product.b = product.c = PLAIN_HOST;
        check_product(varied(product, turn));
    }
}

CASE(extreme_knobs_give_the_same_result) {
    const int knobs[][5] = {
        {64, 4, 1, 8, 128}, {1024, 16, 16, 256, 4}, {1, 4, 1, 256, 128}, {1, 16, 16, 8, 4}};

    for (int turn = 0; turn < 4 * 3; turn++) {
        const int *set = knobs[turn / 3];
        if (effort == REDUCED || !sampled(turn, simulated ? 3 : 7)) continue;
        set_knobs("gemv.group = %d\ngemv.loads = %d\ngemv.rounds = %d\ngemv.width = %d\n"
                  "gemv.groups_per_unit = %d",
                  set[0], set[1], set[2], set[3], set[4]);
        int64_t odd = turn % 3 == 2;
        check_product(vector_case(0, by_effort(12, 0, 132, 1100) + odd,
                                  by_effort(300, 0, 5000, 5000) + odd, turn % 3 == 1));
    }
}

/* Only the last row and the last column have anything but zeros. */
CASE(more_than_2_to_the_32_elements_are_read) {
    enum { SIDE = 65536 + 8, ONE = 0x3c00, TWO = 0x4000 };
    static uint16_t line[SIDE];
    static float found[SIDE];

    if (!large) skip();
    ferry_array a = allocate(q, FERRY_PLACE_DEVICE, FERRY_F16, FERRY_SHAPE(SIDE, SIDE));
    ferry_array halves = ferry_view_as(FERRY_IN(line, SIDE), FERRY_F16);
    OK(ferry_fill(q, a, 0));
    for (int i = 0; i < SIDE; i++)
        line[i] = i % 2 ? TWO : ONE;
    OK(ferry_copy(q, ferry_view_index(a, 0, SIDE - 1), halves));
    OK(ferry_copy(q, ferry_view_index(a, 1, SIDE - 1), halves));

    for (int turn = 0; turn < 2; turn++) {
        OK(ferry_gemv(q, FERRY_OUT(found, SIDE), 1, turn ? ferry_view_transpose(a) : a, halves, 0,
                      NULL));
        for (int i = 0; i < SIDE - 1; i++)
            assert_true(found[i] == (i % 2 ? 4 : 2));
        assert_true(found[SIDE - 1] == 2.5F * SIDE);
    }
    ferry_free(&a);
}

CASE(bad_input_is_refused) {
    ferry_gemv_options options = FERRY_INIT(ferry_gemv_options, .conjugate_a = 2);

    begin_trial("refusals");
    ferry_array a = new_input(FERRY_F32, FERRY_SHAPE(4, 6), PLAIN_DEVICE, SMALL_VALUES)->array;
    ferry_array x = new_input(FERRY_F32, FERRY_SHAPE(6), PLAIN_HOST, SMALL_VALUES)->array;
    ferry_array y = new_output(FERRY_F32, FERRY_SHAPE(4), PLAIN_DEVICE)->array;

    INVALID(ferry_gemv(NULL, y, 1, a, x, 0, NULL), "ferry_gemv", "queue");
    INVALID(ferry_gemv(q, y, 1, x, x, 0, NULL), "`a`", "f32[6]", "matrix");
    INVALID(ferry_gemv(q, y, 1, a, ferry_view_slice(x, 0, 0, 5), 0, NULL), "f32[4, 6]", "f32[5]");
    INVALID(ferry_gemv(q, ferry_view_slice(y, 0, 0, 3), 1, a, x, 0, NULL), "`y`", "f32[3]", "[4]");
    INVALID(ferry_gemv(q, y, 1, a, ferry_view_as(x, FERRY_I32), 0, NULL), "`x`", "i32", "f32");
    INVALID(ferry_gemv(q, ferry_view_index(a, 1, 0), 1, a, x, 0, NULL), "`y`", "`a`");
    INVALID(ferry_gemv(q, y, 1, a, x, 0, &options), "conjugate_a");
    end_trial();
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(sizes_around_packs_and_teams_are_right),
        TEST(thin_and_wide_matrices_are_right),
        TEST(real_numbers_stay_within_the_bound),
        TEST(nans_and_infinities_reach_only_their_rows),
        TEST(arrays_may_lie_anywhere),
        TEST(a_vector_with_gaps_serves_a_large_matrix),
        TEST(batches_of_small_and_long_matrices_are_right),
        TEST(gemm_takes_one_row_or_column_with_any_conjugates),
        TEST(split_sums_have_the_same_bits_each_time),
        TEST(host_data_may_exceed_the_memory_limit),
        TEST(extreme_knobs_give_the_same_result),
        TEST(more_than_2_to_the_32_elements_are_read),
        TEST(bad_input_is_refused),
    };
    start_op_tests(argc, argv);
    return end_op_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
