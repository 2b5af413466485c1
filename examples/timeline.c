/* Streams an array through a kernel and back, and prints where the time went. With FERRY_TRACE, it
 * also writes a timeline in which uploads, kernels and downloads overlap.
 *
 *     FERRY_TRACE=job.json example_timeline [MEBIBYTES]
 */
#include <ferry/ferry.h>
#include <stdio.h>
#include <stdlib.h>

/* The logistic map, which settles at 1 - 1 / 2.5 from anywhere between 0 and 1. */
static const char *source = "kernel void settle(global const float *start, global float *end) {"
                            "    float x = start[get_global_id(0)];"
                            "    for (int step = 0; step < 500; step++) x = 2.5f * x * (1 - x);"
                            "    end[get_global_id(0)] = x;"
                            "}";

static ferry_status run(const float *seeds, float *results, int64_t count) {
    ferry_array in = ferry_array_named(FERRY_IN(seeds, count), "seeds");
    ferry_array out = ferry_array_named(FERRY_OUT(results, count), "results");
    ferry_queue *q = NULL;
    ferry_kernel *settle = NULL;

    ferry_status status = ferry_summary_start();
    if (!status) status = ferry_open(NULL, &q);
    if (!status) status = ferry_compile(q, source, "settle", NULL, &settle);

    /* The first round pins memory and starts threads, so only the second is counted. */
    if (!status) status = ferry_stream(q, settle, NULL, in, out);
    if (!status) status = ferry_summary_start();
    if (!status) status = ferry_stream(q, settle, NULL, in, out);
    if (!status) status = ferry_summary_print();

    if (status) fprintf(stderr, "%s\n", ferry_last_error());
    else printf("%.4f on %s\n", results[count - 1], ferry_queue_device(q)->name);
    ferry_kernel_release(settle);
    ferry_queue_release(q);
    return status;
}

int main(int argc, char **argv) {
    long mebibytes = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    if (mebibytes < 1 || mebibytes > 65536) {
        fprintf(stderr, "usage: %s [MEBIBYTES, from 1 to 65536]\n", argv[0]);
        return 2;
    }

    int64_t count = (int64_t)mebibytes << 18;
    float *seeds = calloc(2 * (size_t)count, sizeof *seeds);
    if (!seeds) {
        perror("calloc");
        return 1;
    }
    for (int64_t i = 0; i < count; i++)
        seeds[i] = (float)(i % 998 + 1) / 1000;
    ferry_status status = run(seeds, seeds + count, count);
    free(seeds);
    return status != FERRY_OK;
}
