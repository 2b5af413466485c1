/* A round trip: from the host, through a kernel, and back. Rates count the data once. */
#include "bench/race.h"

#include <ferry/opencl.h>
#include <stdlib.h>
#include <string.h>

enum { FERRY, PLAIN, FERRY_PINNED, BOTH_WAYS, WAYS };

static const char source[] = "kernel void next(global const uint *x, global uint *y) {"
                             "    y[get_global_id(0)] = x[get_global_id(0)] * 3 + 1;"
                             "}";

typedef struct trip {
    const bench *session;
    int64_t count;
    size_t size;
    uint32_t *in;
    uint32_t *out;
    ferry_kernel *kernel;
    ferry_queue *second;
    ferry_array pinned[2];
    ferry_array device[2];
    cl_mem buffers[2];
    cl_kernel raw_kernel;
} trip;

static bool by_ferry(void *state) {
    const trip *job = state;
    return !ferry_stream(job->session->queue, job->kernel, NULL, FERRY_IN(job->in, job->count),
                         FERRY_OUT(job->out, job->count));
}

static bool by_ferry_pinned(void *state) {
    const trip *job = state;
    return !ferry_stream(job->session->queue, job->kernel, NULL, job->pinned[0], job->pinned[1]);
}

static bool by_plain_calls(void *state) {
    const trip *job = state;
    cl_command_queue queue = job->session->raw_queue;
    size_t items = (size_t)job->count;

    return RAW(EnqueueWriteBuffer, queue, job->buffers[0], CL_TRUE, 0, job->size, job->in, 0, NULL,
               NULL) &&
           RAW(EnqueueNDRangeKernel, queue, job->raw_kernel, 1, NULL, &items, NULL, 0, NULL,
               NULL) &&
           RAW(EnqueueReadBuffer, queue, job->buffers[1], CL_TRUE, 0, job->size, job->out, 0, NULL,
               NULL);
}

/* The ceiling has no kernel. What it downloads is the result that the plain calls left. */
static bool both_ways_at_once(void *state) {
    const trip *job = state;
    cl_command_queue up = job->session->raw_queue;
    cl_command_queue down = ferry_cl_queue(job->second);

    bool queued = RAW(EnqueueWriteBuffer, up, job->buffers[0], CL_FALSE, 0, job->size,
                      job->pinned[0].data, 0, NULL, NULL) &&
                  RAW(Flush, up) &&
                  RAW(EnqueueReadBuffer, down, job->buffers[1], CL_FALSE, 0, job->size,
                      job->pinned[1].data, 0, NULL, NULL);
    bool finished = RAW(Finish, down);
    return RAW(Finish, up) && finished && queued;
}

static uint32_t *result_of(const trip *job, int index) {
    return index >= FERRY_PINNED ? job->pinned[1].data : job->out;
}

static bool spoil(void *state, int index) {
    const trip *job = state;
    memset(result_of(job, index), 0, job->size);
    return true;
}

static bool check(void *state, int index) {
    const trip *job = state;
    const uint32_t *out = result_of(job, index);

    for (int64_t i = 0; i < job->count; i++) {
        if (out[i] != job->in[i] * 3 + 1) return false;
    }
    return true;
}

static bool set_up(trip *job) {
    ferry_queue *queue = job->session->queue;
    ferry_shape shape = FERRY_SHAPE(job->count);

    job->in = cli_allocate(job->size, 1);
    job->out = cli_allocate(job->size, 1);
    race_randomize(job->in, job->size, job->size);
    if (ferry_compile(queue, source, NULL, NULL, &job->kernel) ||
        ferry_queue_create(ferry_queue_device(queue), NULL, &job->second) ||
        !race_raw_kernel(job->session, source, "next", &job->raw_kernel))
        return false;

    for (cl_uint i = 0; i < 2; i++) {
        ferry_alloc_options pinned = FERRY_INIT(ferry_alloc_options, .place = FERRY_PLACE_PINNED,
                                                .access = i ? FERRY_WRITE_ONLY : FERRY_READ_ONLY);
        if (ferry_alloc(queue, FERRY_U32, shape, &pinned, &job->pinned[i]) ||
            ferry_alloc(queue, FERRY_U32, shape, NULL, &job->device[i]) ||
            ferry_cl_memory(job->device[i], &job->buffers[i]) ||
            !RAW(SetKernelArg, job->raw_kernel, i, sizeof(cl_mem), &job->buffers[i]))
            return false;
    }
    memcpy(job->pinned[0].data, job->in, job->size);
    return true;
}

static void tear_down(trip *job) {
    if (job->raw_kernel) fy_cl.ReleaseKernel(job->raw_kernel);
    for (int i = 0; i < 2; i++) {
        ferry_free(&job->pinned[i]);
        ferry_free(&job->device[i]);
    }
    ferry_kernel_release(job->kernel);
    ferry_queue_release(job->second);
    ferry_memory_trim(job->session->queue);
    free(job->in);
    free(job->out);
}

cli_result bench_stream(bench *session) {
    static const way ways[WAYS] = {
        [FERRY] = {"ferry", by_ferry, false},
        [PLAIN] = {"plain", by_plain_calls, false},
        [FERRY_PINNED] = {"ferry_pinned", by_ferry_pinned, false},
        [BOTH_WAYS] = {"both_ways", both_ways_at_once, false},
    };
    trip job = {.session = session, .count = fy_divide_up(race_largest(session), sizeof(uint32_t))};

    job.size = (size_t)job.count * sizeof(uint32_t);
    race row = {
        .benchmark = "stream",
        .bytes = (int64_t)job.size,
        .rounds = 7,
        .shown = SHOW_RATE,
        .ways = ways,
        .way_count = WAYS,
        .state = &job,
        .spoil = spoil,
        .check = check,
    };
    cli_result result =
        set_up(&job) ? race_run(session, &row) : cli_fail("stream: %s", ferry_last_error());
    tear_down(&job);
    return result;
}
