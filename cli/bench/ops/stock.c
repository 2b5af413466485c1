#include "bench/ops/stock.h"

#include <stdlib.h>
#include <string.h>

/* As a real it is NaN, and as a count or position it is too large. */
enum { POISON = 0xFF };

enum { INPUT_ALIGNMENT = 4096 };

static void clear(shelf *room) {
    free(room->host);
    ferry_free(&room->device);
    *room = (shelf){0};
}

void stock_free(stock *store) {
    for (int i = 0; i < INPUT_SHELVES; i++)
        clear(&store->in[i]);
    for (int i = 0; i < PORTS; i++)
        clear(&store->out[i]);
}

static int64_t bytes_of(const port *array) {
    int64_t bytes = (int64_t)ferry_type_size(array->type);

    for (int i = 0; i < array->shape.ndim; i++)
        bytes *= array->shape.lengths[i];
    return bytes;
}

static ferry_status make_room(ferry_queue *queue, shelf *room, int64_t bytes, ferry_place place) {
    if (room->host_capacity < bytes) {
        clear(room);
        room->host = malloc((size_t)bytes);
        if (!room->host)
            return fy_fail(FERRY_ERROR_MEMORY, "the host has no room for %s; try a smaller --size",
                           fy_bytes((uint64_t)bytes).text);
        room->host_capacity = bytes;
    }
    if (place == FERRY_PLACE_HOST || room->device.place) return FERRY_OK;
    return ferry_alloc(queue, FERRY_U8, FERRY_SHAPE(room->host_capacity), NULL, &room->device);
}

/* The shelf that has the content, or else the one that was used longest ago. */
static shelf *shelf_for(stock *store, content wanted) {
    shelf *oldest = &store->in[0];

    for (shelf *room = store->in; room < store->in + INPUT_SHELVES; room++) {
        if (room->content == wanted) return room;
        if (room->last_use < oldest->last_use) oldest = room;
    }
    oldest->made = oldest->uploaded = 0;
    return oldest;
}

static ferry_status supply(stock *store, shelf *room, content wanted, int64_t end,
                           ferry_place place) {
    int64_t words = fy_divide_up(end, 4);
    int64_t bytes = words * 4;

    ferry_status status = make_room(store->queue, room, bytes, place);
    if (status) return status;
    room->content = wanted;
    room->last_use = ++store->uses;
    if (wanted == CONTENT_DOMINANT && room->made != bytes) room->made = room->uploaded = 0;
    if (room->made < bytes) {
        content_make(room->content, room->host, words);
        room->made = bytes;
    }
    if (place == FERRY_PLACE_HOST || room->uploaded >= bytes) return FERRY_OK;

    status = ferry_copy(store->queue, ferry_view_slice(room->device, 0, 0, bytes),
                        FERRY_IN((const uint8_t *)room->host, bytes));
    room->uploaded = status ? 0 : bytes;
    return status;
}

static ferry_array view_of(const shelf *room, const port *array, int64_t start, ferry_place place) {
    if (place == FERRY_PLACE_HOST)
        return ferry_wrap((char *)room->host + start, array->type, array->shape, NULL,
                          array->content ? FERRY_READ_ONLY : FERRY_WRITE_ONLY);
    ferry_array bytes = ferry_view_slice(room->device, 0, start, start + bytes_of(array));
    return ferry_view_reshape(ferry_view_as(bytes, array->type), array->shape);
}

/* The last input comes first, as it may lie behind another, and so needs the larger shelf. */
static ferry_status place_inputs(stock *store, const port in[PORTS], ferry_place place,
                                 trial *ready) {
    for (int i = PORTS - 1; i >= 0; i--) {
        if (!in[i].type) continue;
        bool behind = i && in[i].content == in[0].content;
        int64_t start =
            behind ? fy_divide_up(bytes_of(&in[0]), INPUT_ALIGNMENT) * INPUT_ALIGNMENT : 0;
        shelf *room = shelf_for(store, in[i].content);

        ferry_status status = supply(store, room, in[i].content, start + bytes_of(&in[i]), place);
        if (status) return status;
        ready->placed.in[i] = view_of(room, &in[i], start, place);
        ready->on_host.in[i] = view_of(room, &in[i], start, FERRY_PLACE_HOST);
    }
    return FERRY_OK;
}

ferry_status trial_prepare(stock *store, const workload *work, int64_t size, ferry_place place,
                           trial *ready) {
    layout plan = work->plan(work, size);
    call job = {.work = work, .queue = store->queue, .elements = plan.elements};

    job.operations = plan.operations;
    job.problem = plan.problem.ndim ? plan.problem : plan.in[0].shape;
    job.bytes = -plan.untouched;
    for (int i = 0; i < PORTS; i++)
        job.bytes += bytes_of(&plan.in[i]) + bytes_of(&plan.out[i]);
    *ready = (trial){job, job};

    ferry_status status = place_inputs(store, plan.in, place, ready);
    for (int i = 0; i < PORTS && plan.out[i].type && !status; i++) {
        plan.out[i].content = CONTENT_NONE;
        status = make_room(store->queue, &store->out[i], bytes_of(&plan.out[i]), place);
        ready->placed.out[i] = view_of(&store->out[i], &plan.out[i], 0, place);
        ready->on_host.out[i] = view_of(&store->out[i], &plan.out[i], 0, FERRY_PLACE_HOST);
    }
    return status;
}

ferry_status trial_run(const trial *ready, double *seconds) {
    const call *job = &ready->placed;

    double start = cli_seconds();
    ferry_status status = job->work->run(job);
    if (!status) status = ferry_finish(job->queue);
    *seconds = cli_seconds() - start;
    return status;
}

static uint64_t poison_part(const void *state, part range) {
    const ferry_array *bytes = state;

    memset((char *)bytes->data + range.start, POISON, (size_t)(range.stop - range.start));
    return 0;
}

static ferry_status poison(ferry_queue *queue, ferry_array array) {
    ferry_array bytes = ferry_view_as(array, FERRY_U8);

    if (array.place == FERRY_PLACE_DEVICE) return ferry_fill(queue, bytes, POISON);
    parts_sum(ferry_array_elements(bytes), poison_part, &bytes);
    return FERRY_OK;
}

ferry_status trial_verify(const trial *ready, double *seconds) {
    const call *job = &ready->placed;
    ferry_status status = FERRY_OK;

    for (int i = 0; i < PORTS && job->out[i].place && !status; i++)
        status = poison(job->queue, job->out[i]);
    if (!status) status = ferry_finish(job->queue);
    if (!status) status = trial_run(ready, seconds);
    for (int i = 0; i < PORTS && job->out[i].place == FERRY_PLACE_DEVICE && !status; i++)
        status = ferry_copy(job->queue, ready->on_host.out[i], job->out[i]);
    if (status || job->work->check(&ready->on_host)) return status;
    return fy_fail(FERRY_ERROR_DRIVER, "the result is wrong");
}
