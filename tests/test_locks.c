/* The host's ways to reach memory: locks, pinning in place, and mirrors. */
#include "model.h"

#include <sys/mman.h>

static ferry_kernel *twice;
static ferry_kernel *add;

static int *at(const ferry_array *host, int64_t index) {
    return (int *)((char *)host->data + model_offset(host, index));
}

CASE(random_locks_match_the_model) {
    enum { SIZE = 4 * 35 * 30 };
    static int model[SIZE];
    static int actual[SIZE];

    seed_random(1);
    for (int trial = 0; trial < 300; trial++) {
        ferry_alloc_options options =
            FERRY_INIT(ferry_alloc_options, .host_visible = trial % 3 == 1);
        ferry_access access = (ferry_access)random_below(3);
        ferry_event *ready = NULL;
        ferry_array owned;
        ferry_array host;

        if (trial % 3 == 2)
            options = FERRY_INIT(ferry_alloc_options, .place = FERRY_PLACE_IMAGE, .channels = 4);
        OK(ferry_alloc(q, FERRY_I32, FERRY_SHAPE(30, 35, 4), &options, &owned));
        ferry_array all = ferry_view_reshape(owned, FERRY_SHAPE(SIZE));
        ferry_array view = random_view(all, random_shape());
        random_bytes(model, sizeof model);
        OK(ferry_copy(q, all, FERRY_IN(model, SIZE)));

        OK(ferry_lock(q, view, access, trial % 2 ? &ready : NULL, &host));
        if (ready) OK(ferry_event_wait(ready));
        ferry_event_release(ready);
        assert_memory_equal(host.shape, view.shape, view.ndim * sizeof *view.shape);
        for (int64_t i = 0; i < ferry_array_elements(view); i++) {
            int *wanted = &model[(view.offset + model_offset(&view, i)) / 4];
            if (access != FERRY_WRITE_ONLY) assert_int_equal(*at(&host, i), *wanted);
            if (access != FERRY_READ_ONLY) *at(&host, i) = *wanted = (int)random_below(1000);
        }
        OK(ferry_unlock(q, host));
        OK(ferry_copy(q, FERRY_OUT(actual, SIZE), all));
        assert_memory_equal(actual, model, sizeof model);
        OK(ferry_free(&owned));
    }
}

CASE(a_lock_follows_queued_work_and_may_end_on_another_queue) {
    ferry_array d = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(8));
    ferry_queue *sibling = open_sibling();
    ferry_event *ready = NULL;
    ferry_array host;

    set_slowly(q, d, 5);
    OK(ferry_lock(q, d, FERRY_READ_WRITE, &ready, &host));
    OK(ferry_event_wait(ready));
    for (int i = 0; i < 8; i++)
        *at(&host, i) += 2;
    OK(ferry_unlock(sibling, host));
    OK(ferry_run(sibling, twice, FERRY_RANGE(8), d));
    expect_all(sibling, d, 14);
    ferry_event_release(ready);
    ferry_queue_release(sibling);
    ferry_free(&d);
}

CASE(a_locked_array_is_refused_until_it_is_unlocked) {
    ferry_array d = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(8));
    ferry_array halves[] = {ferry_view_slice(d, 0, 0, 4), ferry_view_slice(d, 0, 4, 8)};
    ferry_array host[3];
    int out[8];

    OK(ferry_fill(q, d, 1));
    OK(ferry_lock(q, halves[0], FERRY_READ_ONLY, NULL, &host[0]));
    INVALID(ferry_run(q, twice, FERRY_RANGE(8), d), "global int *x", "is locked");
    INVALID(ferry_run(q, add, FERRY_RANGE(4), host[0], FERRY_OUT(out, 4)), "is locked");
    INVALID(ferry_copy(q, FERRY_OUT(out, 4), halves[1]), "is locked");
    INVALID(ferry_zero(q, d), "is locked");
    INVALID(ferry_zero(q, host[0]), "read-only");
    INVALID(ferry_lock(q, d, FERRY_READ_WRITE, NULL, &host[1]), "locked already");
    INVALID(ferry_free(&host[0]), "ferry_unlock");
    OK(ferry_lock(q, halves[0], FERRY_READ_ONLY, NULL, &host[1]));
    OK(ferry_lock(q, halves[1], FERRY_WRITE_ONLY, NULL, &host[2]));
    OK(ferry_copy(q, host[2], host[1]));

    for (int i = 0; i < 3; i++) {
        OK(ferry_unlock(q, host[i]));
        INVALID(ferry_unlock(q, host[i]), "unlocked already");
        INVALID(ferry_copy(q, FERRY_OUT(out, 4), host[i]), "was unlocked");
        INVALID(ferry_array_check(ferry_view_index(host[i], 0, 0)), "was unlocked");
    }
    OK(ferry_run(q, twice, FERRY_RANGE(8), d));
    expect_all(q, d, 2);

    INVALID(ferry_unlock(q, d), "not one that ferry_lock gave");
    INVALID(ferry_lock(q, FERRY_HOST(out, 8), FERRY_READ_ONLY, NULL, host), "host memory already");
    INVALID(ferry_lock(q, d, (ferry_access)7, NULL, host), "7 is not");
    INVALID(ferry_lock(q, ferry_view_broadcast(d, FERRY_SHAPE(2, 8)), FERRY_READ_WRITE, NULL, host),
            "overlap");
    OK(ferry_zero(q, d));
    ferry_free(&d);
}

CASE(two_halves_are_locked_side_by_side) {
    ferry_array d = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(3, 2));
    ferry_array host[2];

    for (int i = 0; i < 2; i++)
        OK(ferry_lock(q, ferry_view_index(d, 1, i), FERRY_WRITE_ONLY, NULL, &host[i]));
    for (int i = 1; i >= 0; i--) {
        OK(ferry_fill(q, host[i], 5 + i));
        OK(ferry_unlock(q, host[i]));
    }
    for (int i = 0; i < 2; i++)
        expect_all(q, ferry_view_index(d, 1, i), 5 + i);
    ferry_free(&d);
}

CASE(a_copy_from_a_lock_follows_its_fetch) {
    ferry_array d = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(8));
    ferry_array copy = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(8));
    ferry_event *ready = NULL;
    ferry_array host;

    set_slowly(q, d, 77);
    OK(ferry_lock(q, d, FERRY_READ_ONLY, &ready, &host));
    OK(ferry_copy(q, copy, host));
    expect_all(q, copy, 77);
    OK(ferry_unlock(q, host));
    ferry_event_release(ready);
    ferry_free(&d);
    ferry_free(&copy);
}

CASE(work_that_a_signal_lets_go_during_a_lock_is_reported) {
    ferry_array d = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(8));
    ferry_queue *sibling = open_sibling();
    ferry_signal *signal = NULL;
    ferry_array host;

    OK(ferry_signal_create(q, &signal));
    for (int early = 0; early < 2; early++) {
        OK(ferry_lock(q, d, FERRY_READ_WRITE, NULL, &host));
        OK(ferry_queue_wait_signal(sibling, signal, early + 1));
        OK(ferry_fill(sibling, d, 9));
        if (!early) OK(ferry_unlock(q, host));
        OK(ferry_signal_set(signal, early + 1));
        OK(ferry_finish(sibling));
        if (early) FAILS(ferry_unlock(q, host), FERRY_ERROR_EXECUTION, "while it was locked");
        else expect_all(q, d, 9);
    }
    ferry_signal_release(signal);
    ferry_queue_release(sibling);
    ferry_free(&d);
}

CASE(freeing_a_locked_array_keeps_its_memory_until_the_unlock) {
    ferry_array d = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(64));
    ferry_array host;

    OK(ferry_fill(q, d, 3));
    OK(ferry_lock(q, d, FERRY_READ_WRITE, NULL, &host));
    OK(ferry_free(&d));
    ferry_array next = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(64));
    OK(ferry_fill(q, next, 4));
    expect_all(q, host, 3);
    memset(host.data, 0, 256);
    OK(ferry_unlock(q, host));
    expect_all(q, next, 4);
    OK(ferry_free(&next));
    assert_int_equal(memory_usage(q).device_in_use + memory_usage(q).pinned_in_use, 0);
}

CASE(pinned_memory_is_the_programs_own_again_once_it_is_freed) {
    ferry_array d = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(1000));
    int *memory = calloc(2001, sizeof *memory);
    ferry_array pinned;

    /* Backwards and with gaps, which only the host can unpack. */
    OK(ferry_pin(q, ferry_view_step(FERRY_HOST(memory + 1, 2000), 0, -2), &pinned));
    assert_ptr_equal(pinned.data, memory + 2000);
    assert_int_equal(memory_usage(q).pinned_in_use, 0);
    set_slowly(q, d, 9);
    OK(ferry_copy(q, pinned, d));
    ferry_array stale = pinned;
    OK(ferry_free(&pinned));
    for (int i = 1; i <= 2000; i++)
        assert_int_equal(memory[i], i % 2 ? 0 : 9);
    INVALID(ferry_copy(q, d, stale), "freed");

    OK(ferry_pin(q, FERRY_HOST(memory, 1000), &pinned));
    set_slowly(q, d, 4);
    OK(ferry_copy(q, pinned, d));
    OK(ferry_run(q, twice, FERRY_RANGE(1000), pinned));
    OK(ferry_free(&pinned));
    expect_all(q, FERRY_IN(memory, 1000), 8);

    INVALID(ferry_pin(q, d, &pinned), "only the program's memory");
    OK(ferry_pin(q, FERRY_HOST(memory, 0), &pinned));
    OK(ferry_free(&pinned));
    ferry_free(&d);
    free(memory);
}

CASE(read_only_pages_can_be_pinned_and_stay_unwritten) {
    int *pages = mmap(NULL, MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ferry_array d = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(MIB / 4));
    ferry_array pinned;

    OK(ferry_fill(q, FERRY_HOST(pages, MIB / 4), 6));
    assert_int_equal(mprotect(pages, MIB, PROT_READ), 0);
    OK(ferry_pin(q, FERRY_IN(pages, MIB / 4), &pinned));
    OK(ferry_copy(q, d, pinned));
    OK(ferry_run(q, add, FERRY_RANGE(MIB / 4), pinned, d));
    expect_all(q, d, 12);
    INVALID(ferry_copy(q, ferry_view_step(pinned, 0, -1), d), "for reading only");
    INVALID(ferry_run(q, twice, FERRY_RANGE(1), pinned), "read-only");
    INVALID(ferry_array_check(ferry_view_access(pinned, FERRY_READ_WRITE)), "read-only");
    OK(ferry_free(&pinned));
    ferry_free(&d);
    munmap(pages, MIB);
}

CASE(a_mirror_moves_data_only_to_a_stale_side) {
    enum { COUNT = 100 };
    ferry_queue *queues[] = {q, open_sibling()};
    ferry_mirror *mirror = NULL;
    bool fresh[2] = {true, true};
    int value = 0;

    seed_random(2);
    OK(ferry_mirror_create(q, FERRY_I32, FERRY_SHAPE(COUNT), NULL, &mirror));
    for (int step = 0; step < 400; step++) {
        ferry_access access = step ? (ferry_access)random_below(3) : FERRY_WRITE_ONLY;
        ferry_queue *queue = queues[random_below(2)];
        bool device = random_below(2);
        long before = driver_get("written") + driver_get("read");
        ferry_array side;

        OK((device ? ferry_mirror_device : ferry_mirror_host)(queue, mirror, access, &side));
        bool moves = !on_cpu() && !fresh[device] && access != FERRY_WRITE_ONLY;
        assert_int_equal(driver_get("written") + driver_get("read") - before,
                         moves ? 4 * COUNT : 0);
        fresh[device] = true;
        fresh[!device] &= access == FERRY_READ_ONLY;

        /* An upload that nothing waits for is left to the next step. */
        if (access != FERRY_WRITE_ONLY && random_below(3)) expect_all(queue, side, value);
        if (access == FERRY_READ_ONLY) continue;
        value = step;
        if (device) OK(ferry_fill(queue, side, value));
        if (device) OK(ferry_finish(queue));
        for (int i = 0; i < COUNT && !device; i++)
            *at(&side, i) = value;
    }
    ferry_queue_release(queues[1]);
    ferry_mirror_release(mirror);
}

CASE(a_mirror_of_any_kind_waits_for_work_on_any_queue) {
    const ferry_alloc_options kinds[] = {
        FERRY_INIT(ferry_alloc_options, .pitched = 1),
        FERRY_INIT(ferry_alloc_options, .place = FERRY_PLACE_IMAGE, .channels = 4),
    };
    ferry_array delay = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(1));
    ferry_queue *sibling = open_sibling();
    ferry_mirror *mirror = NULL;
    ferry_array side;

    for (int i = 0; i < 2; i++) {
        OK(ferry_mirror_create(q, FERRY_I32, FERRY_SHAPE(5, 4), &kinds[i], &mirror));
        OK(ferry_mirror_device(q, mirror, FERRY_WRITE_ONLY, &side));
        assert_int_equal(side.place, i ? FERRY_PLACE_IMAGE : FERRY_PLACE_DEVICE);
        set_slowly(q, delay, 0);
        OK(ferry_fill(q, side, 31 + i));
        OK(ferry_mirror_host(sibling, mirror, FERRY_READ_ONLY, &side));
        assert_int_equal(((int *)side.data)[19], 31 + i);
        ferry_mirror_release(mirror);
    }
    INVALID(ferry_mirror_create(q, FERRY_I32, FERRY_SHAPE(1),
                                &FERRY_INIT(ferry_alloc_options, .place = FERRY_PLACE_PINNED),
                                &mirror),
            "cannot be pinned");
    ferry_queue_release(sibling);
    ferry_free(&delay);
}

CASE(a_mirror_refuses_the_side_that_it_has_taken_back) {
    ferry_mirror *mirror = NULL;
    ferry_array host;
    ferry_array device;
    ferry_array locked;

    OK(ferry_mirror_create(q, FERRY_I32, FERRY_SHAPE(16), NULL, &mirror));
    OK(ferry_mirror_device(q, mirror, FERRY_WRITE_ONLY, &device));
    set_slowly(q, device, 4);
    INVALID(ferry_free(&device), "free only");
    OK(ferry_mirror_host(q, mirror, FERRY_READ_ONLY, &host));
    assert_int_equal(*at(&host, 15), 4);
    INVALID(ferry_run(q, twice, FERRY_RANGE(16), device), "mirror");
    INVALID(ferry_unlock(q, host), "not one that ferry_lock gave");

    OK(ferry_mirror_device(q, mirror, FERRY_READ_ONLY, &device));
    INVALID(ferry_array_check(host), "mirror");
    INVALID(ferry_run(q, twice, FERRY_RANGE(16), device), "read-only");
    INVALID(ferry_zero(q, ferry_view_index(device, 0, 1)), "for reading only");
    OK(ferry_lock(q, device, FERRY_READ_ONLY, NULL, &locked));
    INVALID(ferry_mirror_host(q, mirror, FERRY_READ_ONLY, &host), "locked");
    OK(ferry_unlock(q, locked));

    ferry_queue *other = open_other_device();
    INVALID(ferry_mirror_host(other, mirror, FERRY_READ_ONLY, &host), "another device");
    INVALID(ferry_lock(other, device, FERRY_READ_ONLY, NULL, &host), "another device");
    OK(ferry_mirror_host(q, mirror, FERRY_READ_WRITE, &host));
    ferry_queue_release(other);
    ferry_mirror_release(mirror);
    INVALID(ferry_array_check(host), "released");

    OK(ferry_mirror_create(q, FERRY_I32, FERRY_SHAPE(0, 3), NULL, &mirror));
    OK(ferry_mirror_host(q, mirror, FERRY_READ_WRITE, &host));
    OK(ferry_mirror_device(q, mirror, FERRY_READ_WRITE, &device));
    ferry_mirror_release(mirror);
    assert_int_equal(memory_usage(q).device_in_use + memory_usage(q).pinned_in_use, 0);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(random_locks_match_the_model),
        TEST(a_lock_follows_queued_work_and_may_end_on_another_queue),
        TEST(a_locked_array_is_refused_until_it_is_unlocked),
        TEST(two_halves_are_locked_side_by_side),
        TEST(a_copy_from_a_lock_follows_its_fetch),
        TEST(work_that_a_signal_lets_go_during_a_lock_is_reported),
        TEST(freeing_a_locked_array_keeps_its_memory_until_the_unlock),
        TEST(pinned_memory_is_the_programs_own_again_once_it_is_freed),
        TEST(read_only_pages_can_be_pinned_and_stay_unwritten),
        TEST(a_mirror_moves_data_only_to_a_stale_side),
        TEST(a_mirror_of_any_kind_waits_for_work_on_any_queue),
        TEST(a_mirror_refuses_the_side_that_it_has_taken_back),
    };
    start_tests(argc, argv, true);
    twice = compile("kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }");
    add = compile("kernel void add(global const int *x, global int *y) {"
                  "    y[get_global_id(0)] += x[get_global_id(0)];"
                  "}");
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    ferry_kernel_release(twice);
    ferry_kernel_release(add);
    return end_tests(failures);
}
