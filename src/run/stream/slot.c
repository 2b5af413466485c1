/* The stages of one chunk.
 *
 * Transfers carry their own events. Markers and barriers between them would cost NVIDIA's copy
 * engines a tenth of their rate. */
#include "device/event.h"
#include "run/stream/stream.h"
#include "transfer/copy.h"
#include "transfer/crossing.h"

static fy_operand rows_of(const fy_operand *operand, int64_t first, int64_t count) {
    return fy_operand_view(operand, ferry_view_slice(operand->array, 0, first, first + count));
}

static bool is_staged(const fy_berth *berth) {
    return berth->staged.array.place != 0;
}

/* The host memory that the device reads or writes. */
fy_operand fy_berth_host(const fy_port *port, const fy_berth *berth) {
    if (is_staged(berth)) return rows_of(&berth->staged, 0, berth->count);
    return rows_of(&port->operand, berth->first, berth->count);
}

static void haul(const fy_stream *stream, fy_chunk_slot *slot, bool inward) {
    for (size_t i = 0; i < stream->port_count; i++) {
        const fy_port *port = &stream->ports[i];
        fy_berth *berth = &slot->berths[i];
        if (!is_staged(berth) || !fy_port_is_array(port) || !(inward ? port->reads : port->writes))
            continue;

        ferry_array own = rows_of(&port->operand, berth->first, berth->count).array;
        ferry_array staged = fy_berth_host(port, berth).array;
        fy_haul_add(stream->haul, &berth->load, inward ? &staged : &own, inward ? &own : &staged);
    }
}

void fy_slot_fill(const fy_stream *stream, fy_chunk_slot *slot) {
    haul(stream, slot, true);
}

bool fy_slot_is_hauled(const fy_stream *stream, const fy_chunk_slot *slot) {
    for (size_t i = 0; i < stream->port_count; i++) {
        if (!fy_load_is_done(&slot->berths[i].load)) return false;
    }
    return true;
}

/* Whether the berth has rows that cross the bus that way. */
static bool crosses(const fy_port *port, const fy_berth *berth, bool upload) {
    return berth->owned.place && berth->count && port->row_bytes &&
           (upload ? port->reads : port->writes);
}

static bool can_queue(const fy_lane *lane, const fy_port *port, const fy_berth *berth) {
    const fy_operand *host = is_staged(berth) ? &berth->staged : &port->operand;
    return fy_is_pinned_for(lane->queue, host) && host->extent.contiguous;
}

/* Queues the transfer if `done` is given, and otherwise waits for it. */
static ferry_status transfer(ferry_queue *queue, const fy_port *port, const fy_berth *berth,
                             bool upload, cl_event after, cl_event *done) {
    fy_operand host = fy_berth_host(port, berth);
    fy_operand device = rows_of(&berth->device, 0, berth->count);
    const fy_operand *to = upload ? &device : &host;
    const fy_operand *from = upload ? &host : &device;
    fy_crossing crossing;

    device.array.name = port->layout.name;
    if (!done) {
        ferry_status status = fy_copy(queue, to, from);
        return status ? status : fy_timeline_wait(queue->timeline);
    }
    fy_crossing_plan(queue, to, from, &crossing);
    return fy_crossing_submit(&crossing, after, done);
}

static ferry_status upload(const fy_stream *stream, fy_lane *lane, fy_chunk_slot *slot) {
    ferry_status status = FERRY_OK;
    cl_event last = NULL;

    for (size_t i = 0; i < stream->port_count && !status; i++) {
        const fy_port *port = &stream->ports[i];
        fy_berth *berth = &slot->berths[i];
        if (!crosses(port, berth, true)) continue;

        status = transfer(&lane->up, port, berth, true, NULL,
                          can_queue(lane, port, berth) ? &berth->uploaded : NULL);
        if (berth->uploaded) last = berth->uploaded;
    }
    if (status || !last) return status;
    return FY_SUBMIT(lane->queue->timeline, EnqueueBarrierWithWaitList, 1, &last, NULL);
}

/* Downloads that cannot be queued are left until the work is done, so that they hold nothing up. */
static ferry_status download(const fy_stream *stream, fy_lane *lane, fy_chunk_slot *slot,
                             bool queued) {
    ferry_status status = FERRY_OK;

    for (size_t i = 0; i < stream->port_count && !status; i++) {
        const fy_port *port = &stream->ports[i];
        fy_berth *berth = &slot->berths[i];
        if (crosses(port, berth, false) && can_queue(lane, port, berth) == queued)
            status = transfer(&lane->down, port, berth, false, slot->computed->marker,
                              queued ? &berth->downloaded : NULL);
    }
    return status;
}

ferry_status fy_slot_run(fy_stream *stream, fy_lane *lane, fy_chunk_slot *slot) {
    ferry_status status = upload(stream, lane, slot);
    if (!status) status = fy_work_submit(stream, lane, slot);
    if (!status) status = fy_event_record(lane->queue->timeline, &slot->computed);
    return status ? status : download(stream, lane, slot, true);
}

/* Lets go of a transfer that has ended. False while it is under way. */
static bool has_ended(cl_event *transfer, fy_failure *failure) {
    cl_int state = *transfer ? fy_command_state(*transfer) : CL_COMPLETE;

    if (state > 0) return false;
    if (state < 0) failure->error = state;
    if (*transfer) fy_cl.ReleaseEvent(*transfer);
    *transfer = NULL;
    return true;
}

ferry_status fy_slot_poll(const fy_stream *stream, const fy_lane *lane, fy_chunk_slot *slot,
                          bool *landed) {
    fy_failure failure = {0};

    *landed = fy_ledger_poll(slot->computed, &failure);
    if (!*landed) return FERRY_OK;
    if (!failure.error) failure.device = lane->queue->context->device;
    for (size_t i = 0; i < stream->port_count && *landed && !failure.error; i++)
        *landed = has_ended(&slot->berths[i].uploaded, &failure) &&
                  has_ended(&slot->berths[i].downloaded, &failure);
    return fy_failure_status(failure);
}

ferry_status fy_slot_drain(const fy_stream *stream, fy_lane *lane, fy_chunk_slot *slot) {
    ferry_status status = download(stream, lane, slot, false);
    if (!status) haul(stream, slot, false);
    fy_slot_clear(stream, slot);
    return status;
}

ferry_status fy_slot_retire(const fy_stream *stream, const fy_chunk_slot *slot) {
    for (size_t i = 0; i < stream->port_count; i++) {
        const fy_port *port = &stream->ports[i];
        const fy_berth *berth = &slot->berths[i];
        if (!port->sink.write) continue;

        FY_TRACE_AS("sink");
        fy_clear_message();
        ferry_status status = port->sink.write(port->sink.state, berth->staged.array.data,
                                               (size_t)(berth->count * port->row_bytes));
        if (status)
            return fy_port_blame(stream, port, fy_callback_outcome(status, "its `write` function"));
    }
    return FERRY_OK;
}

void fy_slot_clear(const fy_stream *stream, fy_chunk_slot *slot) {
    for (fy_berth *berth = slot->berths; berth < slot->berths + stream->port_count; berth++) {
        if (berth->uploaded) fy_cl.ReleaseEvent(berth->uploaded);
        if (berth->downloaded) fy_cl.ReleaseEvent(berth->downloaded);
        berth->uploaded = berth->downloaded = NULL;
    }
    ferry_event_release(slot->computed);
    slot->computed = NULL;
}
