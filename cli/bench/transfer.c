/* Uploads and downloads, in every way that OpenCL programs make them. Each way moves the data
 * between malloc memory and a buffer that a kernel could use at once, except the two pinned ways,
 * whose data is in pinned memory to begin with: they show the bus's ceiling. */
#include "bench/race.h"
#include "progress.h"

#include <stdlib.h>
#include <string.h>

/* Past this, only Ferry and the plain call run; the others would take minutes. */
#define LARGEST_FOR_ALL (INT64_C(1) << 30)
#define SMALLEST_RATE (INT64_C(1) << 20)

enum { FERRY, PLAIN, PINNED, FERRY_PINNED, MAP, USE_HOST, COPY_HOST, ALLOC_HOST, PERSISTENT, WAYS };

typedef struct transfer {
    const bench *session;
    cl_command_queue queue;
    bool upload;
    size_t size;
    char *expected;
    char *host;
    ferry_array device;
    ferry_array pinned;
    cl_mem buffer;
    cl_mem host_buffer;
    cl_mem persistent;
} transfer;

static bool by_ferry(void *state) {
    const transfer *job = state;
    ferry_queue *queue = job->session->queue;
    ferry_array host = FERRY_HOST((uint8_t *)job->host, job->size);
    return !(job->upload ? ferry_copy(queue, job->device, host)
                         : ferry_copy(queue, host, job->device));
}

static bool by_ferry_pinned(void *state) {
    const transfer *job = state;
    ferry_queue *queue = job->session->queue;
    return !(job->upload ? ferry_copy(queue, job->device, job->pinned)
                         : ferry_copy(queue, job->pinned, job->device)) &&
           !ferry_finish(queue);
}

static bool move(const transfer *job, bool upload, cl_mem buffer, void *host) {
    if (upload)
        return RAW(EnqueueWriteBuffer, job->queue, buffer, CL_TRUE, 0, job->size, host, 0, NULL,
                   NULL);
    return RAW(EnqueueReadBuffer, job->queue, buffer, CL_TRUE, 0, job->size, host, 0, NULL, NULL);
}

static bool by_plain_call(void *state) {
    const transfer *job = state;
    return move(job, job->upload, job->buffer, job->host);
}

static bool by_pinned_call(void *state) {
    const transfer *job = state;
    return move(job, job->upload, job->buffer, job->pinned.data);
}

static bool through_mapping(const transfer *job, cl_mem buffer) {
    cl_map_flags flags = job->upload ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ;
    cl_int error = CL_SUCCESS;

    char *mapped = fy_cl.EnqueueMapBuffer(job->queue, buffer, CL_TRUE, flags, 0, job->size, 0, NULL,
                                          NULL, &error);
    if (error) return !fy_check(error, "clEnqueueMapBuffer");
    if (job->upload) memcpy(mapped, job->host, job->size);
    else if (mapped != job->host) memcpy(job->host, mapped, job->size);
    return RAW(EnqueueUnmapMemObject, job->queue, buffer, mapped, 0, NULL, NULL);
}

static bool finish(const transfer *job) {
    return RAW(Finish, job->queue);
}

static bool copy_between(const transfer *job, cl_mem outer) {
    return RAW(EnqueueCopyBuffer, job->queue, job->upload ? outer : job->buffer,
               job->upload ? job->buffer : outer, 0, 0, job->size, 0, NULL, NULL);
}

static bool create(const transfer *job, cl_mem_flags flags, void *host, cl_mem *buffer) {
    cl_int error = CL_SUCCESS;
    *buffer = fy_cl.CreateBuffer(job->session->context, flags, job->size, host, &error);
    return !fy_check(error, "clCreateBuffer");
}

static bool by_mapping(void *state) {
    const transfer *job = state;
    return through_mapping(job, job->buffer) && finish(job);
}

static bool by_persistent(void *state) {
    const transfer *job = state;
    return through_mapping(job, job->persistent) && finish(job);
}

static bool by_alloc_host(void *state) {
    const transfer *job = state;
    cl_mem outer = job->host_buffer;
    if (job->upload) return through_mapping(job, outer) && copy_between(job, outer) && finish(job);
    return copy_between(job, outer) && through_mapping(job, outer) && finish(job);
}

/* These flags take the pointer when the buffer is made, so making it is part of the transfer. */
static bool through_new_buffer(const transfer *job, cl_mem_flags flags) {
    cl_mem outer = NULL;
    if (!create(job, flags, job->host, &outer)) return false;

    bool moved = copy_between(job, outer) && (job->upload || through_mapping(job, outer));
    moved = finish(job) && moved;
    fy_cl.ReleaseMemObject(outer);
    return moved;
}

static bool by_use_host(void *state) {
    return through_new_buffer(state, CL_MEM_USE_HOST_PTR);
}

static bool by_copy_host(void *state) {
    return through_new_buffer(state, CL_MEM_COPY_HOST_PTR);
}

static char *host_side(const transfer *job, int index) {
    return index == PINNED || index == FERRY_PINNED ? job->pinned.data : job->host;
}

static bool reach_device_side(const transfer *job, int index, bool write, char *memory) {
    ferry_queue *queue = job->session->queue;
    ferry_array host = FERRY_HOST((uint8_t *)memory, job->size);

    if (index == FERRY || index == FERRY_PINNED)
        return !(write ? ferry_copy(queue, job->device, host)
                       : ferry_copy(queue, host, job->device));
    return move(job, write, index == PERSISTENT ? job->persistent : job->buffer, memory);
}

/* Puts the data at the source, and zeros at the destination. */
static bool spoil(void *state, int index) {
    const transfer *job = state;
    char *host = host_side(job, index);

    memset(host, 0, job->size);
    if (!reach_device_side(job, index, true, job->upload ? host : job->expected)) return false;
    if (job->upload) memcpy(host, job->expected, job->size);
    return true;
}

static bool check(void *state, int index) {
    const transfer *job = state;
    char *host = host_side(job, index);

    if (job->upload) memset(host, 0, job->size);
    if (job->upload && !reach_device_side(job, index, false, host)) return false;
    return !memcmp(host, job->expected, job->size);
}

static bool set_up(transfer *job, bool all) {
    ferry_alloc_options pinned = FERRY_INIT(ferry_alloc_options, .place = FERRY_PLACE_PINNED);
    ferry_queue *queue = job->session->queue;

    job->expected = cli_allocate(job->size, 1);
    job->host = cli_allocate(job->size, 1);
    race_randomize(job->expected, job->size, job->size);
    if (ferry_alloc(queue, FERRY_U8, FERRY_SHAPE(job->size), NULL, &job->device)) return false;
    if (!create(job, CL_MEM_READ_WRITE, NULL, &job->buffer)) return false;
    if (!all) return true;

    if (ferry_alloc(queue, FERRY_U8, FERRY_SHAPE(job->size), &pinned, &job->pinned)) return false;
    if (!create(job, CL_MEM_ALLOC_HOST_PTR, NULL, &job->host_buffer)) return false;
    return !job->session->device->quirks.persistent_memory ||
           create(job, FY_PERSISTENT_MEMORY_AMD, NULL, &job->persistent);
}

static void tear_down(transfer *job) {
    cl_mem buffers[] = {job->buffer, job->host_buffer, job->persistent};

    for (size_t i = 0; i < FY_LENGTH(buffers); i++) {
        if (buffers[i]) fy_cl.ReleaseMemObject(buffers[i]);
    }
    ferry_free(&job->device);
    ferry_free(&job->pinned);
    ferry_memory_trim(job->session->queue);
    free(job->expected);
    free(job->host);
}

static cli_result run_size(bench *session, const char *name, bool upload, int64_t size) {
    bool few = size > LARGEST_FOR_ALL;
    const way ways[WAYS] = {
        [FERRY] = {"ferry", by_ferry, false},
        [PLAIN] = {"plain", by_plain_call, false},
        [PINNED] = {"pinned", by_pinned_call, few},
        [FERRY_PINNED] = {"ferry_pinned", by_ferry_pinned, few},
        [MAP] = {"map", by_mapping, few},
        [USE_HOST] = {"use_host_ptr", by_use_host, few},
        [COPY_HOST] = {"copy_host_ptr", by_copy_host, few || !upload},
        [ALLOC_HOST] = {"alloc_host_ptr", by_alloc_host, few},
        [PERSISTENT] = {"persistent", by_persistent, few},
    };
    transfer job = {
        .session = session, .queue = session->raw_queue, .upload = upload, .size = (size_t)size};
    race row = {
        .benchmark = name,
        .bytes = size,
        .shown = size < SMALLEST_RATE ? SHOW_TIME : SHOW_RATE,
        .ways = ways,
        .way_count = session->device->quirks.persistent_memory ? WAYS : PERSISTENT,
        .state = &job,
        .spoil = spoil,
        .check = check,
    };

    cli_result result =
        set_up(&job, !few) ? race_run(session, &row) : cli_fail("%s: %s", name, ferry_last_error());
    tear_down(&job);
    return result;
}

static cli_result sweep(bench *session, const char *name, bool upload) {
    cli_result result = CLI_OK;

    for (int i = 0; i < session->size_count && !result; i++) {
        progress_update(name, (double)i / session->size_count);
        result = run_size(session, name, upload, session->sizes[i]);
    }
    return result;
}

cli_result bench_upload(bench *session) {
    return sweep(session, "upload", true);
}

cli_result bench_download(bench *session) {
    return sweep(session, "download", false);
}
