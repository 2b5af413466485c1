/* A million launches, in memory that does not grow. */
#include "support.h"

#include <malloc.h>
#include <unistd.h>

enum { ITEMS = 4, BATCH = 500, HEAP_SLACK = MIB / 2, RESIDENT_SLACK = 8 * MIB };

/* A sanitizer's own memory is not flat, and it finds a leak in a short run. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
enum { SANITIZED = 1, LAUNCHES = 10000 };
#else
enum { SANITIZED = 0, LAUNCHES = 1000000 };
#endif

typedef struct footprint {
    int64_t heap; /* the driver's too */
    int64_t resident;
    uint64_t driver_allocations;
} footprint;

static footprint measure(void) {
    struct mallinfo2 heap = mallinfo2();
    char line[200] = "";

    FILE *file = fopen("/proc/self/statm", "r");
    assert_non_null(file);
    assert_non_null(fgets(line, sizeof line, file));
    fclose(file);
    return (footprint){(int64_t)(heap.uordblks + heap.hblkhd),
                       strtoll(strchr(line, ' '), NULL, 10) * sysconf(_SC_PAGESIZE),
                       memory_usage(q).driver_allocations};
}

/* Most launches are plain. Each batch also has an array from the pool, a host array and an event.
 */
static void launch_batches(ferry_kernel *add, ferry_array total, int launches) {
    for (int done = 0; done < launches; done += BATCH) {
        ferry_array brief = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(ITEMS));
        ferry_event *event = NULL;
        int host[ITEMS] = {0};

        for (int i = 0; i < BATCH - 2; i++)
            OK(ferry_run(q, add, FERRY_RANGE(ITEMS), total, 1));
        OK(ferry_zero(q, brief));
        OK(ferry_run(q, add, FERRY_RANGE(ITEMS), brief, 1));
        OK(ferry_event_record(q, &event));
        OK(ferry_free(&brief));
        OK(ferry_run(q, add, FERRY_RANGE(ITEMS), FERRY_INOUT(host, ITEMS), 5));
        assert_int_equal(host[ITEMS - 1], 5);
        ferry_event_release(event);
    }
}

CASE(memory_is_flat_over_a_million_launches) {
    ferry_kernel *add =
        compile("kernel void add(global int *x, int n) { x[get_global_id(0)] += n; }");
    ferry_array total = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(ITEMS));

    OK(ferry_zero(q, total));
    launch_batches(add, total, LAUNCHES / 10);
    footprint early = measure();
    launch_batches(add, total, LAUNCHES - LAUNCHES / 10);
    footprint late = measure();

    expect_all(q, total, LAUNCHES / BATCH * (BATCH - 2));
    assert_int_equal(late.driver_allocations, early.driver_allocations);
    if (!SANITIZED) {
        print_message(
            "over the last %d launches the heap grew by %lld B, and the process by %lld B\n",
            LAUNCHES - LAUNCHES / 10, (long long)(late.heap - early.heap),
            (long long)(late.resident - early.resident));
        assert_true(late.heap - early.heap < HEAP_SLACK);
        assert_true(late.resident - early.resident < RESIDENT_SLACK);
    }
    ferry_free(&total);
    ferry_kernel_release(add);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {TEST(memory_is_flat_over_a_million_launches)};

    start_tests(argc, argv, false);
    return end_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
