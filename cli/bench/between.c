/* A copy between two contexts of the one device. They share no memory, so it takes the route that
 * two devices would, but crosses the same bus twice. */
#include "bench/race.h"

#include <ferry/opencl.h>
#include <stdlib.h>
#include <string.h>

typedef struct passage {
    ferry_queue *queues[2]; /* from, to */
    ferry_array arrays[2];
    cl_mem buffers[2];
    size_t size;
    uint8_t *expected;
    uint8_t *host;
} passage;

static bool by_ferry(void *state) {
    const passage *job = state;
    return !ferry_copy(job->queues[1], job->arrays[1], job->arrays[0]) &&
           !ferry_finish(job->queues[1]);
}

static bool by_plain_calls(void *state) {
    const passage *job = state;
    cl_command_queue to = job->queues[1]->timeline->handle;

    return RAW(EnqueueReadBuffer, job->queues[0]->timeline->handle, job->buffers[0], CL_TRUE, 0,
               job->size, job->host, 0, NULL, NULL) &&
           RAW(EnqueueWriteBuffer, to, job->buffers[1], CL_TRUE, 0, job->size, job->host, 0, NULL,
               NULL) &&
           RAW(Finish, to);
}

static bool spoil(void *state, int index) {
    const passage *job = state;

    (void)index;
    return !ferry_zero(job->queues[1], job->arrays[1]) && !ferry_finish(job->queues[1]);
}

static bool check(void *state, int index) {
    const passage *job = state;

    (void)index;
    return !ferry_copy(job->queues[1], FERRY_OUT(job->host, job->size), job->arrays[1]) &&
           !memcmp(job->host, job->expected, job->size);
}

static bool set_up(passage *job, const fy_device *device) {
    cl_int error = CL_SUCCESS;

    job->expected = cli_allocate(job->size, 1);
    job->host = cli_allocate(job->size, 1);
    race_randomize(job->expected, job->size, job->size);

    cl_context context = fy_cl.CreateContext(NULL, 1, &device->id, NULL, NULL, &error);
    if (error) return !fy_check(error, "clCreateContext");
    ferry_status status = ferry_cl_adopt_context(context, device->id, &job->queues[1]);
    fy_cl.ReleaseContext(context);

    for (int i = 0; i < 2 && !status; i++) {
        status =
            ferry_alloc(job->queues[i], FERRY_U8, FERRY_SHAPE(job->size), NULL, &job->arrays[i]);
        if (!status) status = ferry_cl_memory(job->arrays[i], &job->buffers[i]);
    }
    return !status &&
           !ferry_copy(job->queues[0], job->arrays[0], FERRY_IN(job->expected, job->size));
}

cli_result bench_between(bench *session) {
    static const way ways[] = {{"ferry", by_ferry, false}, {"plain", by_plain_calls, false}};
    passage job = {.queues = {session->queue}, .size = (size_t)race_largest(session)};
    race row = {
        .benchmark = "between",
        .bytes = (int64_t)job.size,
        .shown = SHOW_RATE,
        .ways = ways,
        .way_count = FY_LENGTH(ways),
        .state = &job,
        .spoil = spoil,
        .check = check,
    };

    cli_result result = set_up(&job, session->device) ? race_run(session, &row)
                                                      : cli_fail("between: %s", ferry_last_error());
    ferry_free(&job.arrays[0]);
    ferry_free(&job.arrays[1]);
    ferry_queue_release(job.queues[1]);
    free(job.expected);
    free(job.host);
    return result;
}
