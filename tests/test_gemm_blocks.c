/* Products of arrays that are not on the device, which go block by block. */
#include "harness.h"

#include "products.h"

/* Blocks are cut alike at any work-group size, and each size costs programs. */
static bool is_redundant(void) {
    return simulated || flags.group_limit;
}

static product_case from_place(site_place place, ferry_type type, int64_t m, int64_t n, int64_t k) {
    product_case product = product_of(type, m, n, k);

    product.c = product.a = product.b = SITE(place, CONTIGUOUS);
    ration_tiles();
    return product;
}

static int64_t bytes_in(const product_matrix *matrix) {
    return matrix->stored->count * (int64_t)ferry_type_size(matrix->stored->type);
}

/* Checks that the factors cross the bus at most `passes` times, and `c` once each way at most. */
static void check_traffic(product_case product, double passes) {
    product_trial trial = begin_product(product);
    int64_t factors = bytes_in(&trial.a) + bytes_in(&trial.b);
    int64_t up = driver_get("written") + (product.beta != 0 ? bytes_in(&trial.c) : 0);
    int64_t down = driver_get("read");

    OK(run_product(&trial));
    OK(ferry_finish(q));
    up = driver_get("written") - up;
    down = driver_get("read") - down;
    if (!on_cpu()) {
        REQUIRE(up >= factors && (double)up <= passes * (double)factors,
                "the factors crossed %g times", (double)up / (double)factors);
        REQUIRE(down == bytes_in(&trial.c), "%" PRId64 " bytes came back", down);
    }
    end_product(&trial);
}

CASE(with_room_each_byte_crosses_once) {
    const int64_t shapes[][4] = {{1, 1500, 1100, 24},  {1, 24, 70001, 40}, {1, 17, 20, 100003},
                                 {1, 2100, 1, 2050},   {300, 50, 60, 20},  {3, 900, 700, 9},
                                 {1, 4096, 4096, 4096}};
    bool on_gpu = effort == FULL && !on_cpu() && !flags.discrete;
    if (is_redundant()) skip();

    for (int turn = 0; turn < (on_gpu ? 26 : 24); turn++) {
        const int64_t *shape = shapes[turn / 4];
        product_case product =
            from_place(turn % 2 ? ON_PINNED : ON_HOST, FERRY_F32, shape[1], shape[2], shape[3]);
        if (!sampled(turn, on_cpu() ? 7 : 3)) continue;
        product.batch = FERRY_SHAPE(shape[0]);
        product.shared_a = turn % 4 == 3;
        product.by_gemv = product.n == 1;
        product.by_columns = turn % 4 < 2 ? 0 : product.by_gemv ? FOR_A : FOR_A | FOR_B | FOR_C;
        product.beta = turn % 3 ? 0 : 2;
        check_traffic(product, 1);
    }
}

/* Steps are prepared ahead, so each ring of slots comes round while earlier steps still wait. With
 * beta, a slot of `c` is refilled straight after its download. */
CASE(slots_are_not_refilled_before_their_steps_are_taken) {
    static const char *const limits[] = {"64K", "80K", "112K", "160K", "256K"};
    if (is_redundant()) skip();

    for (int turn = 0; turn < 2 * (int)LENGTH(limits); turn++) {
        product_case product = from_place(turn % 2 ? ON_PINNED : ON_HOST, FERRY_F32, 32, 32, 32);
        product.a.layout = turn % 2 ? CONTIGUOUS : MISALIGNED;
        product.b.place = product.c.place = ON_HOST;
        product.batch = FERRY_SHAPE(turn % 2 ? 13 : 200);
        product.beta = turn % 3;
        limit_memory(limits[turn / 2]);
        check_product(product);
    }
}

/* More than the rings hold is on its way in each direction. */
CASE(large_blocks_cross_in_pieces) {
    if (effort < USUAL || on_cpu()) skip();
    check_traffic(from_place(ON_HOST, FERRY_F32, by_effort(0, 0, 1200007, 5000011), 8, 8), 1);
}

CASE(under_a_limit_bytes_cross_as_seldom_as_they_can) {
    if (is_redundant()) skip();

    for (int64_t scale = 1; scale <= by_effort(0, 1, 1, 4); scale *= 4) {
        limit_memory(scale == 1 ? "256K" : "4M");
        check_traffic(from_place(ON_HOST, FERRY_F32, 700 * scale, 100 * scale, 90 * scale), 1);
        check_traffic(from_place(ON_HOST, FERRY_F32, 100 * scale, 700 * scale, 90 * scale), 1);
        check_traffic(from_place(ON_HOST, FERRY_F32, 100 * scale, 90 * scale, 900 * scale), 1);
        check_traffic(from_place(ON_HOST, FERRY_F32, 401 * scale, 403 * scale, 405 * scale), 2.6);
        check_traffic(from_place(ON_HOST, FERRY_F32, 700 * scale, 1, 500 * scale), 1);
    }
}

/* Misaligned memory is copied on a CPU too. Only host memory is larger than the limit. */
CASE(blocks_come_from_anywhere) {
    const int64_t shapes[][3] = {{150, 130, 140}, {40, 50, 900}, {700, 9, 30}, {1, 300, 200}};
    if (is_redundant()) skip();

    for (int turn = 0; turn < by_effort(0, 9, on_cpu() ? SITES : 18, 2 * SITES); turn++) {
        const int64_t *shape = shapes[turn % 4];
        product_case product = from_place(ON_HOST, FERRY_F32, shape[0], shape[1], shape[2]);

        product.a = input_site(turn);
        product.b = input_site(7 * turn + 3 + turn / SITES);
        product.c = output_site(turn);
        product.batch = turn % 7 < 2 ? FERRY_SHAPE(2, 3) : FERRY_SHAPE(1);
        product.shared_a = (unsigned)turn % 4;
        product.shared_b = (unsigned)turn / 7 % 4;
        product.alpha = turn % 11 == 10 ? 0 : -2;
        product.beta = turn % 3 ? 0 : 0.5;
        if (!turn) limit_memory("8M");

        product_trial trial = begin_product(product);
        int64_t used = (int64_t)memory_usage(q).device_in_use;
        ferry_array ballast =
            allocate(q, FERRY_PLACE_DEVICE, FERRY_U8, FERRY_SHAPE(8 * MIB - used - 96 * 1024));
        ferry_status status = run_product(&trial);
        ferry_free(&ballast);
        OK(status);
        end_product(&trial);
    }
}

CASE(f16_sums_stay_f32_between_blocks) {
    product_case product = simulated ? from_place(ON_HOST, FERRY_F16, 3, 4, 1500)
                                     : from_place(ON_HOST, FERRY_F16, 20, 24, 2000);
    if (effort == REDUCED) skip();

    limit_memory("32K");
    product.a.layout = product.b.layout = MISALIGNED;
    product.data = WIDE_A;
    product.beta = 2;
    check_product(product);
    product.batch = FERRY_SHAPE(2);
    product.alpha = 0.5;
    product.beta = 0;
    product.c = SITE(ON_DEVICE, REVERSED);
    check_product(product);
}

CASE(conjugates_follow_their_factors_into_blocks) {
    product_case product = from_place(ON_HOST, FERRY_C64, 60, 300, 100);
    if (effort < USUAL) skip();

    limit_memory("64K");
    product.b.layout = MISALIGNED;
    product.conjugate_a = true;
    product.alpha = 1 + 2 * I;
    product.beta = -I;
    check_product(product);
}

CASE(pinned_blocks_are_only_submitted_and_keep_their_turn) {
    ferry_signal *gate = NULL;
    if (is_redundant()) skip();

    for (int turn = 0; turn < 2; turn++) {
        product_case product = from_place(ON_PINNED, FERRY_F32, 1500, 1100, 24);
        product.c.layout = turn ? STEPPED : CONTIGUOUS;
        product.beta = 1;
        product_trial trial = begin_product(product);
        ferry_array a = allocate(q, FERRY_PLACE_DEVICE, FERRY_F32, trial.a.stored->shape);

        OK(ferry_copy(q, a, trial.a.array));
        OK(ferry_fill(q, trial.a.array, 0));
        OK(ferry_finish(q));
        ferry_queue *keeper = open_sibling();
        OK(ferry_signal_create(keeper, &gate));
        OK(ferry_queue_wait_signal(q, gate, 1));
        OK(ferry_copy(q, trial.a.array, a));
        ferry_status status = run_product(&trial);
        OK(ferry_signal_set(gate, 1));
        OK(ferry_finish(keeper));
        ferry_signal_release(gate);
        ferry_queue_release(keeper);
        ferry_free(&a);
        OK(status);
        end_product(&trial);
    }
}

CASE(too_little_memory_is_refused_before_anything_is_written) {
    float a[64 * 64] = {0};

    if (on_cpu()) skip();
    limit_memory("8K");
    begin_trial("no room");
    specimen *c = new_output(FERRY_F32, FERRY_SHAPE(64, 64), PLAIN_HOST);
    FAILS(ferry_gemm(q, c->array, 1, FERRY_IN(a, 64, 64), FERRY_IN(a, 64, 64), 0, NULL),
          FERRY_ERROR_MEMORY, "32 KiB", "FERRY_MEMORY_LIMIT");
    end_trial();
}

/* The pool rounds a request up, so the odd bytes of a limit are of no use for slices. */
CASE(scratch_fits_a_limit_that_is_no_round_number) {
    if (is_redundant() || on_cpu()) skip();

    limit_memory("1048831");
    for (int64_t left = 0; left < 16 * 1024; left += 256) {
        product_trial trial = begin_product(from_place(ON_DEVICE, FERRY_F32, 9, 9, 9000));
        int64_t used = (int64_t)memory_usage(q).device_in_use;
        ferry_array ballast =
            allocate(q, FERRY_PLACE_DEVICE, FERRY_U8, FERRY_SHAPE(MIB - used - left));
        ferry_status status = run_product(&trial);
        ferry_free(&ballast);
        OK(status);
        end_product(&trial);
    }
}

/* The suite's end counts the driver's objects that are left. */
CASE(a_failure_of_the_driver_is_reported_and_leaves_the_queue_usable) {
    char fault[64];
    bool faulted = true;
    if (effort < USUAL || on_cpu()) skip();

    limit_memory("64K");
    for (int call = 1; faulted; call += 1 + call / 40) {
        product_case product = from_place(call % 2 ? ON_HOST : ON_PINNED, FERRY_F32, 90, 40, 60);
        product.beta = 1;
        product_trial trial = begin_product(product);
        long faults = driver_get("faults");

        snprintf(fault, sizeof fault, "* %d -5", call);
        driver_set("fail", fault);
        ferry_status status = run_product(&trial);
        driver_set("fail", "");
        faulted = driver_get("faults") > faults || call % 2 == 0;
        if (ferry_finish(q) || status) {
            upload(trial.c.stored);
            OK(run_product(&trial));
        }
        end_product(&trial);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(with_room_each_byte_crosses_once),
        TEST(slots_are_not_refilled_before_their_steps_are_taken),
        TEST(large_blocks_cross_in_pieces),
        TEST(under_a_limit_bytes_cross_as_seldom_as_they_can),
        TEST(blocks_come_from_anywhere),
        TEST(f16_sums_stay_f32_between_blocks),
        TEST(conjugates_follow_their_factors_into_blocks),
        TEST(pinned_blocks_are_only_submitted_and_keep_their_turn),
        TEST(too_little_memory_is_refused_before_anything_is_written),
        TEST(scratch_fits_a_limit_that_is_no_round_number),
        TEST(a_failure_of_the_driver_is_reported_and_leaves_the_queue_usable),
    };
    start_op_tests(argc, argv);
    return end_op_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
