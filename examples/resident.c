/* Keeps an array on the device for many steps, and times them on the device's clock. */
#include <ferry/ferry.h>
#include <stdio.h>

enum { COUNT = 1 << 20, STEPS = 100 };

static const char *source = "kernel void approach(global float *x, float goal, float rate) {"
                            "    size_t i = get_global_id(0);"
                            "    x[i] += rate * (goal - x[i]);"
                            "}";

static ferry_status relax(ferry_queue *q, ferry_kernel *approach, ferry_array x, double *seconds) {
    ferry_event *start = NULL;
    ferry_event *end = NULL;

    ferry_status status = ferry_event_record(q, &start);
    for (int step = 0; step < STEPS && !status; step++)
        status = ferry_run(q, approach, FERRY_RANGE(COUNT), x, 8, 0.5);
    if (!status) status = ferry_event_record(q, &end);
    if (!status) status = ferry_event_elapsed(start, end, seconds);

    ferry_event_release(start);
    ferry_event_release(end);
    return status;
}

int main(void) {
    ferry_queue_options timed = FERRY_INIT(ferry_queue_options, .timing = 1);
    const ferry_device *device = NULL;
    ferry_queue *q = NULL;
    ferry_kernel *approach = NULL;
    ferry_array x = {0};
    float last = 0;
    double seconds = 0;

    ferry_status status = ferry_device_find(NULL, &device);
    if (!status) status = ferry_queue_create(device, &timed, &q);
    if (!status) status = ferry_compile(q, source, "approach", NULL, &approach);
    if (!status) status = ferry_alloc(q, FERRY_F32, FERRY_SHAPE(COUNT), NULL, &x);
    if (!status) status = ferry_fill(q, x, 1);
    if (!status) status = relax(q, approach, x, &seconds);
    if (!status)
        status = ferry_copy(q, FERRY_HOST(&last, 1), ferry_view_slice(x, 0, COUNT - 1, COUNT));

    if (status) fprintf(stderr, "%s\n", ferry_last_error());
    else printf("%g after %d steps in %.2f ms on %s\n", last, STEPS, seconds * 1e3, device->name);

    ferry_free(&x);
    ferry_kernel_release(approach);
    ferry_queue_release(q);
    return status != FERRY_OK;
}
