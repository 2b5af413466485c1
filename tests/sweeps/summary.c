/* Counting cannot be turned off again, so this workflow is the last. */
#include "sweep.h"

#include <fcntl.h>
#include <unistd.h>

static void print_unseen(void) {
    int kept = dup(STDERR_FILENO);
    int null = open("/dev/null", O_WRONLY);

    dup2(null, STDERR_FILENO);
    STEP(ferry_summary_print());
    dup2(kept, STDERR_FILENO);
    close(null);
    close(kept);
}

/* Counting never fails the work that it counts. What it has no memory for goes uncounted. */
static void summary(void) {
    uint64_t launches = 0;
    size_t count = 0;

    STEP(ferry_summary_start());
    if (!q) STEP(ferry_queue_create(main_device, NULL, &q));
    ferry_kernel *add = new_kernel(add_source);
    ferry_array x = uploaded(q, FERRY_SHAPE(COUNT));
    memset(output, 0, sizeof output);
    STEP(ferry_run(q, add, FERRY_RANGE(COUNT), x, FERRY_INOUT(output, COUNT), 1));
    EXPECT_INPUT(COUNT);

    STEP(ferry_summary_count(&count));
    for (size_t i = 0; i < count; i++) {
        ferry_summary_row row = FERRY_INIT(ferry_summary_row);

        STEP(ferry_summary_at(i, &row));
        if (row.activity == FERRY_ACTIVITY_KERNEL) launches += row.count;
    }
    EXPECT(launches == 1 || (launches == 0 && struck()));
    print_unseen();
}

const workflow summary_workflows[] = {{"summary", summary, NO_QUEUE, NULL}, {0}};
