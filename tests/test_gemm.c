/* ferry_gemm, against sums in long doubles. */
#include "harness.h"

#include "products.h"

#define OPTIONS(...) (&FERRY_INIT(ferry_gemm_options, __VA_ARGS__))

enum { SINGLE, SINGLE_COMPLEX, HALF, DOUBLE, HALF_TO_SINGLE, DOUBLE_COMPLEX, KINDS };
enum { ORDERS = 8 };

/* A GPU's kernels have a variant for each order and conjugation. Only Oclgrind builds them fast. */
static bool has_many_variants(void) {
    return !on_cpu() && effort != TINY;
}

static void lay_out(product_case *product, site_layout layout) {
    product->c = product->a = product->b = SITE(ON_DEVICE, layout);
}

/* Arrays that are never aligned take the same variant at every size. */
static product_case of_kind(int kind, int64_t m, int64_t n, int64_t k) {
    static const ferry_type types[KINDS][2] = {{FERRY_F32, FERRY_F32}, {FERRY_C64, FERRY_C64},
                                               {FERRY_F16, FERRY_F16}, {FERRY_F64, FERRY_F64},
                                               {FERRY_F16, FERRY_F32}, {FERRY_C128, FERRY_C128}};
    product_case product = product_of(types[kind][0], m, n, k);

    product.result_type = types[kind][1];
    if (programs_are_dear()) lay_out(&product, OFFSET);
    ration_tiles();
    return product;
}

/* Each kind costs programs. test_gemm_tiles and test_gemv have more of them for a GPU. */
static bool tries_kind(int kind) {
    if (programs_are_dear()) return kind == SINGLE || (kind == SINGLE_COMPLEX && effort == USUAL);
    return kind == SINGLE || sampled(kind + 1, 3);
}

static unsigned order_for(int kind, int turn) {
    return (unsigned)(has_many_variants() ? kind / 2 : turn) % ORDERS;
}

static void vary_scalars(product_case *product, int turn) {
    static const double alphas[] = {1, -2, 0.5};
    static const double betas[] = {0, 1, 0, -3, 0.25};

    product->alpha = alphas[turn % 3];
    product->beta = betas[turn % 5];
    if (!is_complex(product->type)) return;
    if (turn % 7 < 3) product->alpha += 2 * I;
    if (turn % 7 > 4) product->beta -= I;
    product->conjugate_a = has_many_variants() ? product->type == FERRY_C64 : turn / 3 % 2;
    product->conjugate_b = has_many_variants() ? product->type == FERRY_C128 : turn / 7 % 2;
}

static void check_small_products(int kind) {
    const int64_t lengths[] = {0, 1, 7, 17, 63, 64, 65, 130};
    int count = simulated ? 4 : effort == FULL ? 8 : 7;
    int one_in = (int)by_effort(5, 5, 3, kind == SINGLE ? 1 : 3);

    for (int turn = kind % one_in; tries_kind(kind) && turn < count * count * count;
         turn += one_in) {
        product_case product = of_kind(kind, lengths[turn / count / count],
                                       lengths[turn / count % count], lengths[turn % count]);
        product.by_columns = order_for(kind, turn + turn / 8 + turn / 64);
        vary_scalars(&product, turn / one_in);
        check_product(product);
    }
}

CASE(small_f32_and_f64_products_are_exact_around_tile_edges) {
    check_small_products(SINGLE);
    check_small_products(DOUBLE);
}

CASE(small_f16_products_are_exact_around_tile_edges) {
    check_small_products(HALF);
    check_small_products(HALF_TO_SINGLE);
}

CASE(small_complex_products_are_exact_around_tile_edges) {
    check_small_products(SINGLE_COMPLEX);
    check_small_products(DOUBLE_COMPLEX);
}

CASE(one_or_two_lengths_may_be_long) {
    const int64_t shapes[][3] = {{4097, 7, 65},   {7, 4097, 64},    {65, 63, 4097},
                                 {1000, 1000, 7}, {1000, 1, 1000},  {1, 1000, 1000},
                                 {1, 1, 4097},    {64, 1000, 1000}, {1000, 63, 1000},
                                 {4097, 65, 1},   {16, 16, 100003}};
    if (simulated) skip();

    for (int kind = 0; kind < KINDS; kind++) {
        for (int turn = 0; tries_kind(kind) && turn < (int)LENGTH(shapes); turn++) {
            product_case product = of_kind(kind, shapes[turn][0], shapes[turn][1], shapes[turn][2]);
            if (!sampled(turn + kind, kind ? 5 : 2)) continue;
            if (kind && effort == FULL && (turn + kind) % 3) continue;
            product.by_columns = order_for(kind, turn + kind);
            vary_scalars(&product, turn);
            check_product(product);
        }
    }
}

CASE(square_products_are_exact) {
    const int64_t sides[] = {1000, 1024, 1153};
    int count = effort == FULL ? (int)LENGTH(sides) : 1;

    for (int kind = 0; kind < KINDS; kind++) {
        for (int turn = 0; tries_kind(kind) && turn < count; turn++) {
            int64_t side = by_effort(33, 140, 270, sides[turn]);
            product_case product = of_kind(kind, side, side, side);
            product.by_columns = order_for(kind, turn * 3 + kind);
            vary_scalars(&product, turn + kind);
            check_product(product);
        }
    }
}

static void need_real_gpu(void) {
    if (effort != FULL || on_cpu() || flags.discrete) skip();
}

CASE(the_largest_square_products_are_exact_in_f32_and_f64) {
    need_real_gpu();
    check_product(product_of(FERRY_F32, 4097, 4097, 4097));
    check_product(product_of(FERRY_F64, 4096, 4096, 4096));
}

CASE(the_largest_square_product_is_exact_in_f16) {
    need_real_gpu();
    check_product(product_of(FERRY_F16, 4096, 4096, 4096));
}

/* Pitched rows are aligned at any length, so wide loads meet ragged edges; cropped ones never are.
 */
static void check_major_orders(int kind) {
    for (int turn = 0; tries_kind(kind) && turn < 2 * ORDERS; turn++) {
        product_case product = simulated ? of_kind(kind, 18, 21, 11) : of_kind(kind, 132, 141, 75);
        if (simulated && !sampled(turn, 3)) continue;
        if (programs_are_dear() && !sampled(turn + 7 * kind, 13)) continue;
        product.by_columns = (unsigned)turn % ORDERS;
        lay_out(&product, turn < ORDERS ? PITCHED : CROPPED);
        vary_scalars(&product, turn);
        check_product(product);
    }
}

CASE(every_major_order_is_exact_in_f32_and_f64) {
    check_major_orders(SINGLE);
    check_major_orders(DOUBLE);
}

CASE(every_major_order_is_exact_in_f16) {
    check_major_orders(HALF);
    check_major_orders(HALF_TO_SINGLE);
}

CASE(every_major_order_is_exact_in_complex_numbers) {
    check_major_orders(SINGLE_COMPLEX);
    check_major_orders(DOUBLE_COMPLEX);
}

CASE(arrays_may_lie_anywhere) {
    for (int turn = 0; turn < by_effort(9, 9, SITES, 2 * SITES); turn++) {
        int kind = turn < SITES ? SINGLE : turn % KINDS;
        product_case product = simulated ? of_kind(kind, 9, 10, 11) : of_kind(kind, 67, 72, 41);

        /* Odd lengths keep a GPU to one variant for each order. */
        if (programs_are_dear()) product = of_kind(kind, 15, 13, 41);
        product.a = input_site(turn);
        product.b = input_site(7 * turn + 3 + turn / SITES);
        product.c = output_site(turn);
        if (simulated) product.a.place = product.b.place = product.c.place = ON_DEVICE;
        if (turn % 4 == 3) product.batch = FERRY_SHAPE(2);
        vary_scalars(&product, turn);
        check_product(product);
    }
}

CASE(batches_are_broadcast) {
    const ferry_shape batches[] = {FERRY_SHAPE(5),       FERRY_SHAPE(2, 3),
                                   FERRY_SHAPE(3, 1, 4), FERRY_SHAPE(2, 1, 2, 2, 1, 2),
                                   FERRY_SHAPE(3, 0),    FERRY_SHAPE(1)};
    const int64_t shapes[][3] = {{3, 4, 5}, {1, 9, 6}, {9, 1, 6}, {1, 1, 20}, {40, 33, 36}};
    const site_layout layouts[] = {CONTIGUOUS, PITCHED,    FORTRAN,   CONTIGUOUS,
                                   REVERSED,   CONTIGUOUS, CONTIGUOUS};

    for (int turn = 0; turn < by_effort(24, 40, 120, has_many_variants() ? 200 : 600); turn++) {
        const int64_t *shape = shapes[turn % (simulated ? 4 : 5)];
        int kind = effort == FULL && !has_many_variants() ? turn / 100 : SINGLE;
        product_case product = of_kind(kind, shape[0], shape[1], shape[2]);

        seed_random((uint64_t)turn);
        product.batch = batches[turn % 6];
        product.shared_a = (unsigned)(int64_t[]){0, 63, random_below(64)}[random_below(3)];
        product.shared_b = (unsigned)(int64_t[]){0, 63, random_below(64)}[random_below(3)];
        product.by_columns = order_for(kind, (int)random_below(ORDERS));
        if (!programs_are_dear()) lay_out(&product, layouts[turn % 7]);
        if (turn % 11 < 2 && !simulated && !programs_are_dear())
            product.c.place = product.a.place = ON_HOST;
        vary_scalars(&product, turn);
        check_product(product);
    }
}

CASE(batches_may_be_long) {
    const int64_t shapes[][4] = {{70001, 2, 3, 2}, {300, 16, 16, 16}, {9, 130, 129, 70}};
    if (simulated) skip();

    for (int turn = 0; turn < by_effort(0, 3, 6, 6 * KINDS); turn++) {
        const int64_t *shape = shapes[turn % 3];
        product_case product = of_kind(turn / 6, shape[1], shape[2], shape[3]);
        product.batch = FERRY_SHAPE(shape[0]);
        product.shared_a = turn % 6 == 4;
        product.shared_b = turn % 6 == 3 || turn % 6 == 5;
        vary_scalars(&product, turn);
        check_product(product);
    }
}

/* Runs some data through each of the ways of multiplying. */
static void check_every_way(product_data data, bool tf32) {
    const int64_t shapes[][3] = {{5, 3, 4}, {70, 1, 65}, {67, 131, 19}, {64, 72, 1000}};

    for (int kind = 0; kind < (tf32 ? 1 : KINDS); kind++) {
        for (int turn = 0; tries_kind(kind) && turn < by_effort(3, 4, 4, on_cpu() ? 8 : 4);
             turn++) {
            const int64_t *shape = shapes[turn % 4];
            product_case product = of_kind(kind, shape[0], shape[1], shape[2]);
            if (simulated && turn == 2) product = of_kind(kind, 17, 19, 9);
            product.by_columns = order_for(kind, turn / 4 * 3);
            product.data = data;
            product.tf32 = tf32;
            vary_scalars(&product, 2 * turn + kind);
            if (data == WIDE_A || data == WIDE_B) product.alpha = 1;
            check_product(product);
        }
    }
}

CASE(real_data_stays_within_the_rounding_bound) {
    check_every_way(REAL_FACTORS, false);
}

/* In tf32 the f32 factors would lose bits, as would the sums of f16 ones in f16. */
CASE(no_type_is_computed_in_a_narrower_one) {
    check_every_way(WIDE_A, false);
    check_every_way(WIDE_B, false);
}

CASE(tf32_keeps_eleven_bits_of_each_factor) {
    if (effort == REDUCED) skip();
    check_every_way(REAL_FACTORS, true);
    check_every_way(WHOLE_FACTORS, true);
    check_every_way(SPECIAL_FACTORS, true);
}

CASE(nan_and_infinity_reach_only_their_own_rows_and_columns) {
    check_every_way(SPECIAL_FACTORS, false);
}

CASE(without_terms_c_is_only_scaled) {
    for (int turn = 0; turn < 6 * KINDS; turn++) {
        product_case product = of_kind(turn / 6, 9, 33, turn % 2 ? 0 : 20);
        if (!tries_kind(turn / 6)) continue;
        product.alpha = turn % 2 ? 3 : 0;
        product.beta = (double[]){0, 1, -2}[turn % 3];
        product.batch = FERRY_SHAPE(2, 3);
        product.shared_b = (unsigned)turn % 4;
        if (!simulated) {
            product.a = input_site(turn);
            product.c = output_site(turn);
        }
        check_product(product);
    }
}

CASE(a_product_has_the_same_bits_each_time) {
    product_case product = of_kind(SINGLE, 40, 36, by_effort(9, 5000, 5000, 200000));
    product.data = REAL_FACTORS;
    product_trial trial = begin_product(product);
    size_t bytes = (size_t)trial.c.stored->count * sizeof(float);
    void *first = trial_memory(trial.c.stored->count, sizeof(float));

    OK(run_product(&trial));
    memcpy(first, read_back(trial.c.stored), bytes);
    uint64_t allocations = memory_usage(q).driver_allocations;
    OK(run_product(&trial));
    assert_memory_equal(first, read_back(trial.c.stored), bytes);
    assert_int_equal(memory_usage(q).driver_allocations, allocations);
    end_product(&trial);
}

CASE(a_matrix_may_be_multiplied_by_its_own_transpose) {
    const float a[] = {1, 2, 3, 4, 5, 6};
    const float wanted[] = {14, 32, 32, 77};
    float c[4];
    ferry_array matrix = FERRY_IN(a, 2, 3);

    OK(ferry_gemm(q, FERRY_OUT(c, 2, 2), 1, matrix, ferry_view_transpose(matrix), 0, NULL));
    assert_memory_equal(c, wanted, sizeof c);
}

CASE(scalars_come_in_many_forms) {
    const float complex a = 1 + 2 * I;
    const float complex b = 3;
    float complex narrow = I;
    float pair[] = {0, -1};
    double real = 2;
    float complex c = 0;

    if (effort == REDUCED) skip();
    ferry_array out = FERRY_INOUT(&c, 1, 1);
    OK(ferry_gemm(q, out, FERRY_VALUE(narrow), FERRY_IN(&a, 1, 1), FERRY_IN(&b, 1, 1), 0u, NULL));
    assert_true(c == -6 + 3 * I);
    OK(ferry_gemm(q, out, FERRY_VALUE(real), FERRY_IN(&a, 1, 1), FERRY_IN(&b, 1, 1),
                  FERRY_VALUE(pair), NULL));
    assert_true(c == 9 + 18 * I);
}

/* Only the last row of `a`, and so of `c`, has anything in it. */
CASE(more_than_2_to_the_32_elements_are_multiplied) {
    enum { ROWS = (1 << 25) + 3, SIDE = 128, ONE = 0x3c00 };
    static uint16_t identity[SIDE * SIDE];
    uint16_t row[SIDE];
    uint16_t found[SIDE];

    if (!large) skip();
    ferry_array a = allocate(q, FERRY_PLACE_DEVICE, FERRY_F16, FERRY_SHAPE(ROWS, SIDE));
    ferry_array c = allocate(q, FERRY_PLACE_DEVICE, FERRY_F16, FERRY_SHAPE(ROWS, SIDE));
    for (int i = 0; i < SIDE; i++) {
        identity[i * SIDE + i] = ONE;
        row[i] = (uint16_t)(ONE + i);
    }
    OK(ferry_fill(q, a, 0));
    OK(ferry_fill(q, c, 1));
    OK(ferry_copy(q, ferry_view_index(a, 0, ROWS - 1),
                  ferry_view_as(FERRY_IN(row, SIDE), FERRY_F16)));
    OK(ferry_gemm(q, c, 1, a, ferry_view_as(FERRY_IN(identity, SIDE, SIDE), FERRY_F16), 0, NULL));
    for (int64_t i = 2; i < ROWS; i += ROWS - 3) {
        OK(ferry_copy(q, ferry_view_as(FERRY_OUT(found, SIDE), FERRY_F16),
                      ferry_view_index(c, 0, i)));
        assert_memory_equal(found, i == 2 ? (uint16_t[SIDE]){0} : row, sizeof found);
    }
    ferry_free(&a);
    ferry_free(&c);
}

static ferry_array any_array(ferry_type type, ferry_shape shape) {
    return new_input(type, shape, PLAIN_HOST, SMALL_VALUES)->array;
}

CASE(bad_arrays_are_refused) {
    begin_trial("refusals");
    ferry_array a = any_array(FERRY_F32, FERRY_SHAPE(4, 6));
    ferry_array b = any_array(FERRY_F32, FERRY_SHAPE(6, 5));
    ferry_array c = any_array(FERRY_F32, FERRY_SHAPE(4, 5));
    ferry_array square = any_array(FERRY_F32, FERRY_SHAPE(4, 4));
    ferry_array several = any_array(FERRY_F32, FERRY_SHAPE(3, 4, 6));
    ferry_array repeated = ferry_view_broadcast(ferry_view_index(c, 0, 0), FERRY_SHAPE(4, 5));

    INVALID(ferry_gemm(NULL, c, 1, a, b, 0, NULL), "ferry_gemm", "queue");
    INVALID(ferry_gemm(q, c, 1, a, (ferry_array){0}, 0, NULL), "`b`");
    INVALID(ferry_gemm(q, c, 1, a, ferry_view_transpose(b), 0, NULL), "f32[4, 6]", "f32[5, 6]");
    INVALID(ferry_gemm(q, square, 1, a, b, 0, NULL), "`c`", "f32[4, 4]", "[4, 5]");
    INVALID(ferry_gemm(q, c, 1, a, ferry_view_index(b, 1, 0), 0, NULL), "`b`", "matrix");
    INVALID(ferry_gemm(q, c, 1, several, b, 0, NULL), "`a`", "f32[3, 4, 6]", "f32[4, 5]");
    INVALID(ferry_gemm(q, any_array(FERRY_F32, FERRY_SHAPE(2, 4, 5)), 1, several, b, 0, NULL),
            "`a`", "broadcast", "[2]");
    INVALID(ferry_gemm(q, c, 1, ferry_view_as(a, FERRY_I32), b, 0, NULL), "`a`", "i32", "c128");
    INVALID(ferry_gemm(q, c, 1, a, any_array(FERRY_F64, FERRY_SHAPE(6, 5)), 0, NULL), "`b`", "f32");
    INVALID(ferry_gemm(q, any_array(FERRY_F16, FERRY_SHAPE(4, 5)), 1, a, b, 0, NULL), "`c`", "f32");
    INVALID(ferry_gemm(q, repeated, 1, a, b, 0, NULL), "`c`", "overlap");
    INVALID(ferry_gemm(q, c, 1, square, c, 0, NULL), "`c`", "overlaps", "`b`");
    INVALID(ferry_gemm(q, a, 1, a, any_array(FERRY_F32, FERRY_SHAPE(6, 6)), 0, NULL), "`a`");

    INVALID(ferry_gemv(q, ferry_view_index(c, 1, 0), 1, a, ferry_view_index(b, 0, 0), 0, NULL),
            "ferry_gemv", "f32[4, 6]", "`x` is f32[5]");
    INVALID(ferry_gemv(q, ferry_view_index(c, 0, 0), 1, a, ferry_view_index(b, 1, 0), 0, NULL),
            "`y` is f32[5]", "[4]");
    end_trial();
}

CASE(bad_scalars_and_options_are_refused) {
    float complex turn = I;
    double complex huge = 1e300 * I;
    int whole_pair[] = {1, 2};

    begin_trial("refusals");
    ferry_array a = any_array(FERRY_F32, FERRY_SHAPE(2, 2));
    ferry_array c = any_array(FERRY_F32, FERRY_SHAPE(2, 2));
    ferry_array z = any_array(FERRY_C64, FERRY_SHAPE(2, 2));
    ferry_array w = any_array(FERRY_C64, FERRY_SHAPE(2, 2));

    INVALID(ferry_gemm(q, c, 1e39, a, a, 0, NULL), "`alpha`", "f32");
    INVALID(ferry_gemm(q, c, 1, a, a, a, NULL), "`beta`", "array");
    INVALID(ferry_gemm(q, c, (ferry_arg){0}, a, a, 0, NULL), "`alpha`");
    INVALID(ferry_gemm(q, c, FERRY_VALUE(turn), a, a, 0, NULL), "`alpha`", "real");
    INVALID(ferry_gemm(q, w, 1, z, z, FERRY_VALUE(huge), NULL), "`beta`", "f32");
    INVALID(ferry_gemm(q, w, FERRY_VALUE(whole_pair), z, z, 0, NULL), "`alpha`", "two floats");
    INVALID(ferry_gemm(q, c, 1, a, a, 0, OPTIONS(.tf32 = 2)), "tf32");
    INVALID(ferry_gemm(q, c, 1, a, a, 0, OPTIONS(.conjugate_a = 2)), "conjugate_a");
    INVALID(ferry_gemm(q, c, 1, a, a, 0, OPTIONS(.conjugate_b = 2)), "conjugate_b");
    end_trial();
}

CASE(a_device_without_f64_multiplies_f32_and_refuses_f64) {
    double a = 1;
    double c = 0;

    if (effort == REDUCED || simulated) skip();
    WITHOUT_F64();
    FAILS(ferry_gemm(q, FERRY_OUT(&c, 1, 1), 1, FERRY_IN(&a, 1, 1), FERRY_IN(&a, 1, 1), 0, NULL),
          FERRY_ERROR_UNSUPPORTED, "`a`", "f64");
    check_product(of_kind(SINGLE, 70, 65, 64));
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(small_f32_and_f64_products_are_exact_around_tile_edges),
        TEST(small_f16_products_are_exact_around_tile_edges),
        TEST(small_complex_products_are_exact_around_tile_edges),
        TEST(one_or_two_lengths_may_be_long),
        TEST(square_products_are_exact),
        TEST(the_largest_square_products_are_exact_in_f32_and_f64),
        TEST(the_largest_square_product_is_exact_in_f16),
        TEST(every_major_order_is_exact_in_f32_and_f64),
        TEST(every_major_order_is_exact_in_f16),
        TEST(every_major_order_is_exact_in_complex_numbers),
        TEST(arrays_may_lie_anywhere),
        TEST(batches_are_broadcast),
        TEST(batches_may_be_long),
        TEST(real_data_stays_within_the_rounding_bound),
        TEST(no_type_is_computed_in_a_narrower_one),
        TEST(tf32_keeps_eleven_bits_of_each_factor),
        TEST(nan_and_infinity_reach_only_their_own_rows_and_columns),
        TEST(without_terms_c_is_only_scaled),
        TEST(a_product_has_the_same_bits_each_time),
        TEST(a_matrix_may_be_multiplied_by_its_own_transpose),
        TEST(scalars_come_in_many_forms),
        TEST(more_than_2_to_the_32_elements_are_multiplied),
        TEST(bad_arrays_are_refused),
        TEST(bad_scalars_and_options_are_refused),
        TEST(a_device_without_f64_multiplies_f32_and_refuses_f64),
    };
    start_op_tests(argc, argv);
    return end_op_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
