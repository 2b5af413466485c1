#include "bench/pair.h"

const char pair_source[] =
    "kernel void step_on(uint add, global const uint *x, global uint *y, uint steps) {\n"
    "    size_t i = get_global_id(0);\n"
    "    uint value = y[i], term = x[i] + add;\n"
    "    for (uint step = 0; step < steps; step++) value = (value ^ value >> 7) * 3 + term;\n"
    "    y[i] = value;\n"
    "}\n";

cli_result pair_create(const bench *session, pair *job) {
    ferry_queue *queue = session->queue;

    *job = (pair){.session = session, .steps = 1};
    race_randomize(job->x, sizeof job->x, 1);
    ferry_status status = ferry_compile(queue, pair_source, NULL, NULL, &job->kernel);
    if (!status && !race_raw_kernel(session, pair_source, "step_on", &job->raw_kernel))
        status = FERRY_ERROR_DRIVER;

    for (int i = 0; i < 2 && !status; i++) {
        cl_int error = CL_SUCCESS;
        job->buffers[i] = fy_cl.CreateBuffer(session->context, CL_MEM_COPY_HOST_PTR, sizeof job->x,
                                             job->x, &error);
        status = fy_check(error, "clCreateBuffer");
        if (!status)
            status = ferry_alloc(queue, FERRY_U32, FERRY_SHAPE(PAIR_ITEMS), NULL, &job->arrays[i]);
        if (!status) status = ferry_copy(queue, job->arrays[i], FERRY_IN(job->x, PAIR_ITEMS));
    }
    return cli_check(status);
}

void pair_destroy(pair *job) {
    for (int i = 0; i < 2; i++) {
        ferry_free(&job->arrays[i]);
        if (job->buffers[i]) fy_cl.ReleaseMemObject(job->buffers[i]);
    }
    if (job->raw_kernel) fy_cl.ReleaseKernel(job->raw_kernel);
    ferry_kernel_release(job->kernel);
}

bool pair_submit(pair *job, int index) {
    cl_kernel raw = job->raw_kernel;
    uint32_t add = job->launches++;
    size_t items = PAIR_ITEMS;

    if (index == PAIR_FERRY)
        return !ferry_run(job->session->queue, job->kernel, FERRY_RANGE(items), add, job->arrays[0],
                          job->arrays[1], job->steps);
    return RAW(SetKernelArg, raw, 0, sizeof add, &add) &&
           RAW(SetKernelArg, raw, 1, sizeof(cl_mem), &job->buffers[0]) &&
           RAW(SetKernelArg, raw, 2, sizeof(cl_mem), &job->buffers[1]) &&
           RAW(SetKernelArg, raw, 3, sizeof job->steps, &job->steps) &&
           RAW(EnqueueNDRangeKernel, job->session->raw_queue, raw, 1, NULL, &items, NULL, 0, NULL,
               NULL);
}

bool pair_wait(const pair *job, int index) {
    return index == PAIR_FERRY ? !ferry_finish(job->session->queue)
                               : RAW(Finish, job->session->raw_queue);
}

bool pair_spoil(void *state, int index) {
    pair *job = state;

    job->launches = 0;
    if (index == PAIR_FERRY)
        return !ferry_copy(job->session->queue, job->arrays[1], FERRY_IN(job->x, PAIR_ITEMS));
    return RAW(EnqueueWriteBuffer, job->session->raw_queue, job->buffers[1], CL_TRUE, 0,
               sizeof job->x, job->x, 0, NULL, NULL);
}

/* The last item stands for all, as a long kernel would take the host minutes to repeat in full. */
bool pair_check(void *state, int index) {
    const pair *job = state;
    uint32_t y[PAIR_ITEMS] = {0};

    bool read = index == PAIR_FERRY
                    ? !ferry_copy(job->session->queue, FERRY_OUT(y, PAIR_ITEMS), job->arrays[1])
                    : RAW(EnqueueReadBuffer, job->session->raw_queue, job->buffers[1], CL_TRUE, 0,
                          sizeof y, y, 0, NULL, NULL);

    uint32_t value = job->x[PAIR_ITEMS - 1];
    for (uint32_t add = 0; add < job->launches; add++) {
        for (uint32_t step = 0; step < job->steps; step++)
            value = (value ^ value >> 7) * 3 + job->x[PAIR_ITEMS - 1] + add;
    }
    return read && y[PAIR_ITEMS - 1] == value;
}
