/* The tiles, slices and engines of a GPU's products. The device claims few compute units, so that
 * small products get the large tiles. */
#include "harness.h"

#include "products.h"

enum { KINDS = 7, ORDERS = 8 };

/* Each is the best fit for another tile: m, n, k and the batch. */
static const int64_t shapes[][4] = {
    {248, 504, 200, 2}, {248, 120, 328, 2}, {56, 376, 136, 4}, {184, 56, 136, 4}, {24, 56, 72, 4},
    {24, 24, 72, 8},    {8, 248, 72, 4},    {248, 8, 72, 4},   {8, 16, 136, 8},   {40, 24, 9000, 1},
};

static product_case varied(int kind, int turn, const int64_t *shape) {
    static const ferry_type types[KINDS][2] = {{FERRY_F32, FERRY_F32},  {FERRY_F16, FERRY_F16},
                                               {FERRY_F64, FERRY_F64},  {FERRY_C64, FERRY_C64},
                                               {FERRY_F16, FERRY_F32},  {FERRY_F32, FERRY_F32},
                                               {FERRY_C128, FERRY_C128}};
    static const site_layout odd_layouts[] = {CONTIGUOUS, CROPPED, STEPPED, REVERSED, PITCHED};
    int odd = turn % 3 == 2;
    int64_t shrink = by_effort(8, 1, 1, 1);
    product_case product = product_of(types[kind][0], shape[0] / shrink + odd,
                                      shape[1] / shrink + odd, shape[2] / shrink + odd);

    product.result_type = types[kind][1];
    product.tf32 = kind == 5;
    product.batch = FERRY_SHAPE(shape[3]);
    product.by_columns = (unsigned)turn % ORDERS;
    product.c = product.a = product.b = SITE(ON_DEVICE, odd ? odd_layouts[turn % 5] : CONTIGUOUS);
    product.alpha = turn % 2 ? -2 : 1;
    product.beta = turn % 5 < 2 ? 1.5 : 0;
    return vary_complex(product, turn);
}

static void need_gpu(void) {
    if (on_cpu()) skip();
}

static void check_every_tile(int kind) {
    need_gpu();
    for (int turn = 0; turn < 3 * (int)LENGTH(shapes); turn++) {
        if (sampled(30 * kind + turn, 29))
            check_product(varied(kind, turn + kind, shapes[turn / 3]));
    }
}

CASE(every_tile_is_exact_in_f32_and_tf32) {
    check_every_tile(0);
    check_every_tile(5);
}

CASE(every_tile_is_exact_in_f16) {
    check_every_tile(1);
    check_every_tile(4);
}

CASE(every_tile_is_exact_in_f64) {
    check_every_tile(2);
}

CASE(every_tile_is_exact_in_complex_numbers) {
    check_every_tile(3);
    check_every_tile(6);
}

CASE(f16_that_is_not_aligned_is_exact) {
    static const int64_t shape[] = {328, 264, 392, 2};

    need_gpu();
    for (int turn = 2; turn < by_effort(0, 0, 0, 3 * (int64_t)ORDERS); turn += 3) {
        product_case product = varied(1, turn, shape);
        product.shared_a = turn % 4 == 1;
        check_product(product);
    }
}

CASE(every_extreme_of_the_knobs_is_exact) {
    static const char *const extremes[] = {
        "gemm.tile = 1024\ngemm.sums = 16\ngemm.depth = 32\ngemm.stages = 4\ngemm.tensor_cores = "
        "off",
        "gemm.tile = 32768\ngemm.sums = 128\ngemm.depth = 8\ngemm.stages = 2\ngemm.tensor_cores = "
        "off",
        "gemm.tile = 16384\ngemm.sums = 64\ngemm.depth = 32\ngemm.warpgroups = off",
    };

    need_gpu();
    for (int turn = 0; turn < KINDS * (int)LENGTH(extremes); turn++) {
        if (!sampled(turn, 11)) continue;
        set_knobs("%s", extremes[turn / KINDS]);
        check_product(varied(turn % KINDS, turn, shapes[0]));
    }
}

CASE(a_deep_product_needs_no_scratch) {
    need_gpu();
    limit_memory("8M");
    product_trial trial =
        begin_product(product_of(FERRY_F32, 4, 2, by_effort(2000, 9000, 9000, 9000)));
    OK(run_product_without_room(&trial, 8 * MIB));
    end_product(&trial);
}

CASE(scratch_that_the_driver_refuses_is_done_without) {
    need_gpu();
    limit_memory("1G");
    product_trial trial =
        begin_product(product_of(FERRY_F32, 4, 2, by_effort(2000, 9000, 9000, 9000)));
    long faults = driver_get("faults");
    driver_set("fail", "clCreateBuffer 0 -4");
    ferry_status status = run_product(&trial);
    driver_set("fail", "");
    OK(status);
    assert_true(driver_get("faults") > faults);
    end_product(&trial);
}

CASE(large_products_are_exact_from_copies_of_their_factors) {
    static const int64_t shape[] = {2048, 4096, 504, 1};

    need_gpu();
    if (effort != FULL) skip();
    for (int kind = 0; kind < KINDS; kind++) {
        check_product(varied(kind, 3 * kind + 2, shape));
        if (kind % 3 == 0) check_product(varied(kind, 18, shape));
    }
}

CASE(refused_engines_give_way_to_the_portable_one) {
    need_gpu();
    WITHOUT_FAST_PATHS();
    for (int kind = 0; kind < by_effort(2, 3, 3, KINDS); kind++) {
        long refused = driver_get("refused");

        check_product(varied(kind, 0, shapes[1]));
        if (strstr(ferry_queue_device(q)->extensions, "cl_nv_compiler_options"))
            assert_true(driver_get("refused") > refused);
    }
}

/* Only where the warpgroup instructions exist is there a second engine to land on. */
CASE(refused_warpgroups_give_way_to_warps) {
    static const int64_t shape[] = {128, 128, 4160, 4};

    if (effort != FULL) skip();
    need_gpu();
    long refused = driver_get("refused");
    driver_set("refuse", "wgmma");
    check_product(varied(1, 6, shape));
    driver_set("refuse", "");
    if (strstr(ferry_queue_device(q)->name, "NVIDIA H"))
        assert_true(driver_get("refused") > refused);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(refused_warpgroups_give_way_to_warps),
        TEST(every_tile_is_exact_in_f32_and_tf32),
        TEST(every_tile_is_exact_in_f16),
        TEST(every_tile_is_exact_in_f64),
        TEST(every_tile_is_exact_in_complex_numbers),
        TEST(f16_that_is_not_aligned_is_exact),
        TEST(every_extreme_of_the_knobs_is_exact),
        TEST(a_deep_product_needs_no_scratch),
        TEST(scratch_that_the_driver_refuses_is_done_without),
        TEST(large_products_are_exact_from_copies_of_their_factors),
        TEST(refused_engines_give_way_to_the_portable_one),
    };
    setenv("TEST_DRIVER", "units=4", 0);
    start_op_tests(argc, argv);
    return end_op_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
