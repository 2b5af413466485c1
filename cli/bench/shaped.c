/* Uploads of a picture from malloc memory: to a pitched array, and to an image. */
#include "bench/race.h"

#include <ferry/opencl.h>
#include <stdlib.h>
#include <string.h>

enum { HEIGHT = 4096, WIDTH = 4000 };
enum { FERRY, PLAIN, PINNED, FERRY_PINNED, WAYS };

typedef struct picture {
    const bench *session;
    int64_t height;
    size_t size;
    float *host;
    float *back;
    ferry_array device;
    ferry_array twin; /* the raw calls' own, which leaves Ferry's in the pool */
    ferry_array pinned;
    ferry_array flat;
    cl_mem twin_memory;
    cl_mem flat_memory;
} picture;

static bool by_ferry(void *state) {
    const picture *job = state;
    return !ferry_copy(job->session->queue, job->device, FERRY_IN(job->host, job->height, WIDTH));
}

static bool by_ferry_pinned(void *state) {
    const picture *job = state;
    return !ferry_copy(job->session->queue, job->device, job->pinned) &&
           !ferry_finish(job->session->queue);
}

static bool by_plain_call(void *state) {
    const picture *job = state;
    cl_command_queue queue = job->session->raw_queue;
    const size_t origin[3] = {0};
    size_t pixels[] = {WIDTH, (size_t)job->height, 1};
    size_t bytes[] = {WIDTH * sizeof(float), (size_t)job->height, 1};

    if (job->twin.place == FERRY_PLACE_IMAGE)
        return RAW(EnqueueWriteImage, queue, job->twin_memory, CL_TRUE, origin, pixels, 0, 0,
                   job->host, 0, NULL, NULL);
    return RAW(EnqueueWriteBufferRect, queue, job->twin_memory, CL_TRUE, origin, origin, bytes,
               (size_t)job->twin.strides[0], 0, 0, 0, job->host, 0, NULL, NULL);
}

static bool by_pinned_call(void *state) {
    const picture *job = state;
    return RAW(EnqueueWriteBuffer, job->session->raw_queue, job->flat_memory, CL_TRUE, 0, job->size,
               job->pinned.data, 0, NULL, NULL);
}

static ferry_array destination(const picture *job, int index) {
    if (index == PINNED) return job->flat;
    return index == PLAIN ? job->twin : job->device;
}

static bool spoil(void *state, int index) {
    const picture *job = state;
    return !ferry_zero(job->session->queue, destination(job, index)) &&
           !ferry_finish(job->session->queue);
}

static bool check(void *state, int index) {
    const picture *job = state;
    return !ferry_copy(job->session->queue, FERRY_OUT(job->back, job->height, WIDTH),
                       destination(job, index)) &&
           !memcmp((char *)job->back, (char *)job->host, job->size);
}

static bool set_up(picture *job, const ferry_alloc_options *options) {
    ferry_alloc_options pinned = FERRY_INIT(ferry_alloc_options, .place = FERRY_PLACE_PINNED);
    ferry_queue *queue = job->session->queue;
    ferry_shape shape = FERRY_SHAPE(job->height, WIDTH);

    job->host = cli_allocate(job->size, 1);
    job->back = cli_allocate(job->size, 1);
    race_randomize(job->host, job->size, job->size);
    if (ferry_alloc(queue, FERRY_F32, shape, options, &job->device) ||
        ferry_alloc(queue, FERRY_F32, shape, options, &job->twin) ||
        ferry_alloc(queue, FERRY_F32, shape, NULL, &job->flat) ||
        ferry_alloc(queue, FERRY_F32, shape, &pinned, &job->pinned))
        return false;
    memcpy(job->pinned.data, job->host, job->size);
    return !ferry_cl_memory(job->twin, &job->twin_memory) &&
           !ferry_cl_memory(job->flat, &job->flat_memory);
}

static cli_result run_upload(bench *session, const char *name, const ferry_alloc_options *options) {
    static const way ways[WAYS] = {
        [FERRY] = {"ferry", by_ferry, false},
        [PLAIN] = {"plain", by_plain_call, false},
        [PINNED] = {"pinned", by_pinned_call, false},
        [FERRY_PINNED] = {"ferry_pinned", by_ferry_pinned, false},
    };
    int64_t row = WIDTH * sizeof(float);
    picture job = {.session = session,
                   .height = fy_max(1, fy_min(HEIGHT, race_largest(session) / row))};
    fy_phrase title = fy_phrase_of("%dx%d", (int)job.height, WIDTH);

    job.size = (size_t)(job.height * row);
    race upload = {
        .benchmark = name,
        .row = title.text,
        .bytes = job.height * row,
        .rounds = 15,
        .shown = SHOW_RATE,
        .ways = ways,
        .way_count = WAYS,
        .state = &job,
        .spoil = spoil,
        .check = check,
    };
    cli_result result = set_up(&job, options) ? race_run(session, &upload)
                                              : cli_fail("%s: %s", name, ferry_last_error());
    ferry_free(&job.device);
    ferry_free(&job.twin);
    ferry_free(&job.flat);
    ferry_free(&job.pinned);
    free(job.host);
    free(job.back);
    return result;
}

cli_result bench_pitched(bench *session) {
    return run_upload(session, "pitched", &FERRY_INIT(ferry_alloc_options, .pitched = 1));
}

/* Some devices have no images, or none of one channel. */
cli_result bench_image(bench *session) {
    ferry_alloc_options options = FERRY_INIT(ferry_alloc_options, .place = FERRY_PLACE_IMAGE);
    ferry_array trial;

    ferry_status status =
        ferry_alloc(session->queue, FERRY_F32, FERRY_SHAPE(1, 1), &options, &trial);
    ferry_free(&trial);
    return status == FERRY_ERROR_UNSUPPORTED ? CLI_OK : run_upload(session, "image", &options);
}
