/* The blocks, patches and slices of a CPU's products. The device claims CORES cores, so that work
 * is cut in the same uneven ways on every machine. */
#include "harness.h"

#include "products.h"

#define CORES "13"

enum { KINDS = 6, ORDERS = 8 };

static product_case varied(int kind, int turn, int64_t m, int64_t n, int64_t k) {
    static const ferry_type types[KINDS][2] = {{FERRY_F32, FERRY_F32}, {FERRY_F16, FERRY_F16},
                                               {FERRY_C64, FERRY_C64}, {FERRY_F16, FERRY_F32},
                                               {FERRY_F64, FERRY_F64}, {FERRY_C128, FERRY_C128}};
    static const site_layout layouts[] = {CONTIGUOUS, CROPPED, OFFSET, STEPPED, REVERSED};
    product_case product = product_of(types[kind][0], m, n, k);

    product.result_type = types[kind][1];
    product.by_columns = (unsigned)turn % ORDERS;
    product.c = product.a = product.b = SITE(ON_DEVICE, layouts[turn % 5]);
    product.alpha = turn % 2 ? -2 : 1;
    product.beta = turn % 3 * 1.5;
    return vary_complex(product, turn);
}

static void need_cpu(void) {
    if (!on_cpu()) skip();
}

static void set_blocks(int depth, int rows, int columns) {
    set_knobs("gemm.panel_depth = %d\ngemm.panel_rows = %d\ngemm.panel_columns = %d", depth, rows,
              columns);
}

CASE(every_remainder_of_a_tile_is_exact) {
    need_cpu();
    for (int kind = 0; kind < KINDS; kind++) {
        for (int n = 2; n <= by_effort(6, 66, 66, 130); n++)
            check_product(varied(kind, n + kind, 5 + n % 9, n, 13 + n % 11));
    }
}

CASE(the_smallest_blocks_are_exact_around_their_edges) {
    need_cpu();
    set_blocks(64, 6, 64);
    for (int kind = 0; kind < KINDS; kind++) {
        for (int turn = 0; turn < by_effort(1, 27, 27, 120); turn++) {
            int64_t m = by_effort(7, 47, 47, 47) + turn % 3;
            int64_t n = by_effort(3, 127, 127, 127) + turn / 3 % 3;
            check_product(varied(kind, turn + kind, m, n, 127 + turn / 9 % 3));
        }
    }
}

CASE(extreme_blocks_are_cut_down_to_local_memory) {
    need_cpu();
    for (int mix = 0; mix < 8; mix++) {
        set_blocks(mix & 1 ? 512 : 64, mix & 2 ? 96 : 6, mix & 4 ? 1024 : 64);
        if (effort == TINY) check_product(varied(mix % KINDS, mix, 7, 3, 130));
        else check_product(varied(mix % KINDS, mix, 100, 1030, 520));
    }
}

/* Sums pass 2048, where f16 no longer holds each whole number. With a batch as long as the cores
 * are many, each work-item has more rows than it has room to keep sums for. */
CASE(an_f16_result_is_rounded_once) {
    need_cpu();
    set_blocks(64, 48, 256);
    for (int turn = 0; turn < by_effort(1, 2, 2, ORDERS); turn++) {
        int64_t length = by_effort(5, 400, 400, 700);
        product_case product = varied(1, turn, length, length / 2 + turn, 200);

        product.alpha = 15;
        if (effort != TINY) {
            product.batch = FERRY_SHAPE(13);
            product.shared_a = product.shared_b = 1;
        }
        check_product(product);
    }
}

CASE(deep_products_are_exact_in_slices) {
    need_cpu();
    for (int turn = 0; turn < by_effort(2, 3, 3, 4 * KINDS); turn++) {
        int64_t depth = by_effort(9001, 30011, 30011, 30011);
        product_case product = varied(turn % KINDS, turn, effort == TINY ? 2 : 7 + turn, 3, depth);

        if (turn % 3 == 2) product.batch = FERRY_SHAPE(3);
        check_product(product);
    }
}

CASE(batches_are_shared_out_unevenly) {
    need_cpu();
    for (int kind = 0; kind < KINDS; kind++) {
        product_case product = varied(kind, kind, 7, 5, 9);

        product.batch = FERRY_SHAPE(by_effort(3, 1013, 1013, 10007));
        check_product(product);
    }
}

CASE(products_need_no_scratch) {
    static const int64_t shapes[][3] = {{24, 20, 30011}, {300, 290, 700}};

    need_cpu();
    if (effort == TINY) skip();
    limit_memory("32M");
    for (int turn = 0; turn < 4; turn++) {
        const int64_t *shape = shapes[turn % 2];
        product_trial trial = begin_product(varied(turn / 2, 0, shape[0], shape[1], shape[2]));
        OK(run_product_without_room(&trial, 16 * MIB));
        end_product(&trial);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(every_remainder_of_a_tile_is_exact),
        TEST(the_smallest_blocks_are_exact_around_their_edges),
        TEST(extreme_blocks_are_cut_down_to_local_memory),
        TEST(an_f16_result_is_rounded_once),
        TEST(deep_products_are_exact_in_slices),
        TEST(batches_are_shared_out_unevenly),
        TEST(products_need_no_scratch),
    };
    setenv("TEST_DRIVER", "units=" CORES, 0);
    start_op_tests(argc, argv);
    return end_op_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
