#include "doctor/basics.h"

#include "bench/ops/content.h"
#include "command.h"
#include "internal.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { FACTOR = 40503, WIDTH = 1021, CHUNKS = 7 };

/* Each element depends on its place in the whole, and on the one before, which may be in a halo. */
static const char source[] =
    "kernel void mix_in(global const uint *in, global uint *out, uint factor, uint position,\n"
    "                   uint halo) {\n"
    "    size_t i = get_global_id(0);\n"
    "    uint before = i + halo ? in[i + halo - 1] : 0;\n"
    "    out[i] = factor * in[i + halo] + before + position + (uint)i;\n"
    "}\n";

typedef struct words {
    int64_t rows, count; /* `count` is rows of WIDTH, so no multiple of a work-group or a page */
    uint32_t *in, *out, *expected;
} words;

static words words_make(int64_t size) {
    words made = {.rows = (size / 4 / WIDTH - 1) | 1};

    made.count = made.rows * WIDTH;
    made.in = cli_allocate(3 * (size_t)made.count, sizeof *made.in);
    made.out = made.in + made.count;
    made.expected = made.out + made.count;
    content_make(CONTENT_BITS, made.in, made.count);
    return made;
}

/* It clears the output for the next round. */
static ferry_status compare(const words *data, const char *way) {
    for (int64_t i = 0; i < data->count; i++) {
        if (data->out[i] == data->expected[i]) continue;
        return fy_fail(FERRY_ERROR_DRIVER,
                       "the result is wrong %s: element %" PRId64 " of %" PRId64 " is 0x%08" PRIx32
                       ", and should be 0x%08" PRIx32,
                       way, i, data->count, data->out[i], data->expected[i]);
    }
    memset(data->out, 0, (size_t)data->count * sizeof *data->out);
    return FERRY_OK;
}

typedef struct stop {
    ferry_place place;
    bool pitched;
} stop;

/* Takes the words from the host to each stop in turn, and back. Freed memory is used again, so each
 * trip has different words. */
static ferry_status round_trip(ferry_queue *queue, const words *data, const stop *stops, int count,
                               const char *way) {
    ferry_array at[3] = {0};
    ferry_array from = FERRY_IN(data->in, data->rows, WIDTH);
    ferry_status status = FERRY_OK;

    for (int64_t i = 0; i < data->count; i++)
        data->expected[i] = ++data->in[i];
    for (int i = 0; i < count && !status; i++) {
        ferry_alloc_options options =
            FERRY_INIT(ferry_alloc_options, .place = stops[i].place, .pitched = stops[i].pitched);
        status = ferry_alloc(queue, FERRY_U32, FERRY_SHAPE(data->rows, WIDTH), &options, &at[i]);
        if (!status) status = ferry_copy(queue, at[i], from);
        from = at[i];
    }
    if (!status) status = ferry_copy(queue, FERRY_OUT(data->out, data->rows, WIDTH), from);
    if (!status) status = compare(data, way);
    for (int i = 0; i < count; i++)
        ferry_free(&at[i]);
    return status;
}

ferry_status check_transfer(ferry_queue *queue, int64_t size) {
    const stop device = {FERRY_PLACE_DEVICE, false}, pitched = {FERRY_PLACE_DEVICE, true};
    const stop pinned = {FERRY_PLACE_PINNED, false};
    words data = words_make(size);

    ferry_status status = round_trip(queue, &data, &device, 1, "to the device and back");
    if (!status)
        status =
            round_trip(queue, &data, (stop[]){pinned, device, pinned}, 3, "through pinned memory");
    if (!status)
        status = round_trip(queue, &data, (stop[]){device, device, pitched}, 3,
                            "between arrays on the device");
    free(data.in);
    return status;
}

static ferry_status check_mixing(ferry_queue *queue, int64_t size, bool streamed) {
    words data = words_make(size);
    ferry_array in = FERRY_IN(data.in, data.count), out = FERRY_OUT(data.out, data.count);
    ferry_stream_options options =
        FERRY_INIT(ferry_stream_options, .chunk_length = data.count / CHUNKS + 1, .halo_before = 1);
    ferry_kernel *kernel = NULL;

    for (int64_t i = 0; i < data.count; i++)
        data.expected[i] = FACTOR * data.in[i] + (i ? data.in[i - 1] : 0) + (uint32_t)i;

    ferry_status status = ferry_compile(queue, source, "mix_in", NULL, &kernel);
    if (!status && streamed)
        status = ferry_stream(queue, kernel, &options, in, out, FACTOR, FERRY_CHUNK_POSITION,
                              FERRY_HALO_BEFORE);
    else if (!status)
        status = ferry_run(queue, kernel, FERRY_RANGE(data.count), in, out, FACTOR, 0, 0);
    if (!status) status = compare(&data, streamed ? "in a stream" : "in one launch");
    ferry_kernel_release(kernel);
    free(data.in);
    return status;
}

ferry_status check_kernel(ferry_queue *queue, int64_t size) {
    return check_mixing(queue, size, false);
}

ferry_status check_stream(ferry_queue *queue, int64_t size) {
    return check_mixing(queue, size, true);
}
