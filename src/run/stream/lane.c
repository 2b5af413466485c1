/* Sets up a lane's memory and queues, and takes them down. */
#include "base/pages.h"
#include "device/spare.h"
#include "run/stream/stream.h"
#include "transfer/copy.h"

#include <stdlib.h>

/* Where the host's threads have no stage of their own, fewer slots keep the device busy. */
enum { UNSTAGED_SLOTS = 4, PAGE = 4096 };

static int64_t room_of(const fy_port *port) {
    return fy_divide_up(fy_max(1, port->layout.shape[0] * port->row_bytes), PAGE) * PAGE;
}

/* A launch would otherwise copy the rows itself, and keep all lanes waiting for this one. */
static bool serves_in_place(const fy_stream *stream, const fy_build *build, const fy_port *port) {
    const ferry_stream_options *options = &stream->options;
    const ferry_parameter *parameter = port->parameter;
    bool by_chunks = port->role == FY_PORT_ROWS && (port->writes || !options->halo_before);

    /* Chunks start at sums of the two lengths, and only the lowest bit that is set matters. */
    uint64_t step = (uint64_t)(port->row_bytes *
                               (by_chunks ? options->chunk_length | stream->trial_length : 1));

    if (!port->writes && fy_may_write(build, parameter)) return false;
    return ((uintptr_t)port->operand.array.data | step) % fy_alignment_for(build, parameter) == 0;
}

bool fy_lane_reaches(const fy_stream *stream, const fy_lane *lane, const fy_port *port) {
    if (!fy_port_is_array(port) || !port->operand.extent.contiguous) return false;
    if (lane->in_place) return serves_in_place(stream, lane->in_place, port);
    return fy_is_host(lane->queue->context->device) ||
           fy_is_pinned_for(lane->queue, &port->operand);
}

/* One slot's bytes: on the device, or of the ports that the host has to stage. */
static int64_t slot_bytes(const fy_stream *stream, const fy_lane *lane, bool staged) {
    int64_t bytes = 0;

    for (const fy_port *port = stream->ports; port < stream->ports + stream->port_count; port++) {
        if (fy_port_has_data(port) && !(staged && fy_lane_reaches(stream, lane, port)))
            bytes = fy_min(bytes + room_of(port), INT64_MAX / 2);
    }
    return bytes;
}

/* How many slots a ring holds. With none, an array's copies are plain ones, which wait. */
static int64_t slots_per_ring(const fy_stream *stream, const fy_lane *lane) {
    int64_t staged = slot_bytes(stream, lane, true);
    if (!staged || fy_is_host(lane->queue->context->device)) return 0;
    return FY_RING_SIZE / staged >= 2 ? FY_RING_SIZE / staged : 0;
}

static ferry_status choose_depth(const fy_stream *stream, fy_lane *lane) {
    int64_t per_ring = slots_per_ring(stream, lane);
    int64_t depth = per_ring ? fy_min(FY_MOST_SLOTS, FY_LANE_RINGS * per_ring) : UNSTAGED_SLOTS;
    int64_t room = 0;

    ferry_status status = fy_pool_room(lane->queue, &room);
    if (!lane->in_place)
        depth = fy_min(depth, room / 2 / fy_max(1, slot_bytes(stream, lane, false)));
    if (stream->total >= 0 && !stream->records)
        depth = fy_min(depth, fy_divide_up(stream->total, stream->options.chunk_length));
    lane->depth = fy_max(1, depth);
    return status;
}

static ferry_status stage_in_pages(const fy_port *port, fy_berth *berth) {
    berth->pages = fy_pages_allocate((size_t)room_of(port));
    if (!berth->pages) return fy_no_host_memory();
    berth->staged = fy_stage_operand((fy_stage){berth->pages, NULL}, 0, port->layout);
    return FERRY_OK;
}

static ferry_status open_slot(const fy_stream *stream, fy_lane *lane, int64_t number) {
    int64_t per_ring = slots_per_ring(stream, lane);
    fy_stage *ring = per_ring ? &lane->rings[number / per_ring] : NULL;
    int64_t at = per_ring ? number % per_ring * slot_bytes(stream, lane, true) : 0;
    fy_chunk_slot *slot = &lane->slots[number];
    fy_depot *depot = NULL;

    slot->berths = calloc(stream->port_count, sizeof *slot->berths);
    ferry_status status =
        slot->berths ? fy_depot_of(lane->queue->context, &depot) : fy_no_host_memory();
    if (!status && ring && !ring->memory) status = fy_depot_lend(depot, FY_RING, ring);

    for (size_t i = 0; i < stream->port_count && !status; i++) {
        const fy_port *port = &stream->ports[i];
        fy_berth *berth = &slot->berths[i];
        if (!fy_port_has_data(port)) continue;

        bool staged = !fy_lane_reaches(stream, lane, port);
        if (staged && ring) {
            berth->staged = fy_stage_operand(*ring, at, port->layout);
            at += room_of(port);
        } else if (staged && (lane->in_place || !fy_port_is_array(port))) {
            status = stage_in_pages(port, berth);
        }
        if (status || lane->in_place) continue;
        status = ferry_alloc(lane->queue, port->layout.type, ferry_array_shape(port->layout), NULL,
                             &berth->owned);
        if (!status) status = fy_operand_open(lane->queue, &berth->owned, &berth->device);
    }
    return fy_within(status, "making room for a chunk");
}

static ferry_status bring_whole(const fy_lane *lane, const fy_operand *given, ferry_array *whole) {
    const ferry_array *array = &given->array;
    bool here = fy_on_device(given) && !fy_is_foreign(lane->queue, given);
    fy_operand copy;

    if (fy_is_image(given) && !here)
        return fy_fail(FERRY_ERROR_UNSUPPORTED,
                       "an image serves only the queues of its own device");
    if (here &&
        (fy_is_image(given) || (given->extent.contiguous && array->access != FERRY_WRITE_ONLY))) {
        *whole = *array;
        whole->state &= FY_FROZEN;
        return FERRY_OK;
    }

    ferry_status status =
        ferry_alloc(lane->queue, array->type, ferry_array_shape(*array), NULL, whole);
    if (!status) status = fy_operand_open(lane->queue, whole, &copy);
    if (status) return status;
    status = fy_copy(lane->queue, &copy, given);
    fy_operand_close(lane->queue, &copy);
    return status ? status : fy_timeline_wait(lane->queue->timeline);
}

ferry_status fy_lane_bring_wholes(const fy_stream *stream, fy_lane *lane) {
    lane->wholes = calloc(stream->port_count, sizeof *lane->wholes);
    ferry_status status = lane->wholes ? FERRY_OK : fy_no_host_memory();
    for (size_t i = 0; i < stream->port_count && !status; i++) {
        const fy_port *port = &stream->ports[i];
        if (port->role == FY_PORT_WHOLE)
            status =
                fy_port_blame(stream, port, bring_whole(lane, &port->operand, &lane->wholes[i]));
    }
    return status;
}

ferry_status fy_lane_open(fy_stream *stream, fy_lane *lane) {
    fy_context *context = lane->queue->context;

    ferry_status status = lane->in_place ? FERRY_OK : fy_queue_borrow(context, &lane->up);
    if (!status && !lane->in_place) status = fy_queue_borrow(context, &lane->down);
    if (!status) status = choose_depth(stream, lane);
    for (int64_t i = 0; i < lane->depth && !status; i++)
        status = open_slot(stream, lane, i);
    return status;
}

static void close_slot(const fy_stream *stream, const fy_lane *lane, fy_chunk_slot *slot) {
    if (!slot->berths) return;

    fy_slot_clear(stream, slot);
    for (fy_berth *berth = slot->berths; berth < slot->berths + stream->port_count; berth++) {
        fy_operand_close(lane->queue, &berth->device);
        ferry_free(&berth->owned);
        fy_pages_free(berth->pages);
    }
    free(slot->berths);
}

void fy_lane_close(const fy_stream *stream, fy_lane *lane) {
    if (!lane->wholes) return;

    fy_queue_return(&lane->up);
    fy_timeline_drain(lane->queue->timeline);
    fy_queue_return(&lane->down);
    for (int64_t i = 0; i < lane->depth; i++)
        close_slot(stream, lane, &lane->slots[i]);
    for (int i = 0; i < FY_LANE_RINGS; i++)
        fy_depot_return(lane->rings[i]);
    for (size_t i = 0; i < stream->port_count; i++) {
        if (lane->wholes[i].state & FY_OWNS) ferry_free(&lane->wholes[i]);
    }
    free(lane->wholes);
}
