/* A chunk's arguments, and the call of the kernel or function. */
#include "program/argument.h"
#include "program/kernel.h"
#include "program/range.h"
#include "run/launch.h"
#include "run/stream/stream.h"

#include <ferry/copy.h>
#include <inttypes.h>
#include <string.h>

static int64_t fact_of(const ferry_chunk *chunk, uint64_t fact) {
    if (fact == FERRY_FACT_POSITION) return chunk->position;
    if (fact == FERRY_FACT_LENGTH) return chunk->length;
    return fact == FERRY_FACT_HALO_BEFORE ? chunk->halo_before : chunk->halo_after;
}

static ferry_array as_host_argument(const fy_port *port, void *data, int64_t rows) {
    ferry_shape shape = ferry_array_shape(port->layout);
    ferry_access access = port->reads ? FERRY_READ_ONLY : FERRY_WRITE_ONLY;

    shape.lengths[0] = rows;
    return ferry_wrap(data, port->layout.type, shape, NULL,
                      port->reads && port->writes ? FERRY_READ_WRITE : access);
}

/* With no berths, it is empty. */
static ferry_array array_for(const fy_stream *stream, const fy_lane *lane, const fy_berth *berths,
                             size_t index) {
    const fy_port *port = &stream->ports[index];
    ferry_array array = lane->wholes[index];

    if (port->role == FY_PORT_WHOLE) {
        if (array.access == FERRY_READ_WRITE) array.access = FERRY_READ_ONLY;
        array.state = FY_FROZEN;
    } else if (port->role == FY_PORT_ALIAS) {
        array = berths ? stream->arrays[port->original] : as_host_argument(port, NULL, 0);
    } else if (!fy_port_has_data(port)) {
        if (port->given.kind == FY_ARG_ARRAY) array = *port->given.as.array;
    } else if (!berths) {
        array = as_host_argument(port, NULL, 0);
    } else if (lane->in_place) {
        array = as_host_argument(port, fy_berth_host(port, &berths[index]).array.data,
                                 berths[index].count);

        /* What is staged is the stream's own, so the kernel may do with it as it likes. */
        if (berths[index].staged.array.place && port->reads) array.access = FERRY_READ_WRITE;
    } else {
        array = ferry_view_slice(berths[index].owned, 0, 0, berths[index].count);
    }
    return array;
}

static void set_arguments(fy_stream *stream, const fy_lane *lane, const ferry_chunk *chunk,
                          const fy_berth *berths) {
    for (size_t i = 0; i < stream->port_count; i++) {
        const fy_port *port = &stream->ports[i];
        ferry_arg *argument = &stream->arguments[i];

        stream->arrays[i] = array_for(stream, lane, berths, i);
        if (port->role == FY_PORT_AS_GIVEN) *argument = port->given;
        else if (port->role == FY_PORT_FACT)
            *argument = ferry_arg_int(fact_of(chunk, port->given.as.natural));
        else *argument = ferry_arg_array(&stream->arrays[i]);
        argument->flags |= port->given.flags & FY_ARG_UNCHECKED;
    }
}

/* A chunk may end after any row. */
static ferry_status check_row(const fy_port *port) {
    bool rows = port->role == FY_PORT_ROWS || port->role == FY_PORT_ALIAS;
    uint32_t size = port->parameter->size;

    if (!rows || (port->given.flags & FY_ARG_UNCHECKED) || !size || port->row_bytes % size == 0)
        return FERRY_OK;
    return fy_invalid("it points to %u bytes, and a row has %" PRId64 "; reshape the array so that "
                      "each row holds a whole number of those",
                      size, port->row_bytes);
}

static ferry_status check_range(const fy_stream *stream, const fy_lane *lane, int64_t length) {
    ferry_range range = fy_stream_range(stream, length);
    fy_instance *instance = NULL;
    fy_grid grid;

    ferry_status status = fy_kernel_instance(stream->kernel, lane->queue->context, &instance);
    if (status) return status;
    status = fy_range_resolve(&range, instance, &grid);
    if (status) fy_prefix_message("in a chunk of %" PRId64 " rows", length);
    return status;
}

static ferry_status check_given(const fy_stream *stream, const fy_lane *lane, const fy_port *port) {
    fy_operand operand;

    if (port->role != FY_PORT_AS_GIVEN || port->given.kind != FY_ARG_ARRAY) return FERRY_OK;
    ferry_status status = fy_operand_open(lane->queue, port->given.as.array, &operand);
    if (!status && fy_is_foreign(lane->queue, &operand))
        status = fy_invalid("the array is on another device than queue %td of the stream; to give "
                            "each device a copy to read, pass FERRY_WHOLE(array)",
                            lane - stream->lanes + 1);
    fy_operand_close(lane->queue, &operand);
    return status;
}

/* A launch over no rows checks the arguments, here with the largest numbers that a chunk can have.
 */
ferry_status fy_work_check(fy_stream *stream, const fy_lane *lane) {
    const ferry_stream_options *options = &stream->options;
    int64_t length = options->chunk_length;
    ferry_chunk largest = {
        .position = fy_max(0, stream->records || stream->trial_length < length
                                  ? stream->total - 1
                                  : (stream->total - 1) / length * length),
        .length = length,
        .halo_before = options->halo_before,
        .halo_after = options->halo_after,
    };
    ferry_status status = FERRY_OK;

    for (const fy_port *port = stream->ports; port < stream->ports + stream->port_count && !status;
         port++)
        status = fy_port_blame(stream, port, check_given(stream, lane, port));
    if (status || !stream->kernel) return status;

    ferry_range none = fy_stream_range(stream, 0);
    set_arguments(stream, lane, &largest, NULL);
    status =
        fy_launch(lane->queue, stream->kernel, &none, stream->arguments, stream->port_count, false);
    for (const fy_port *port = stream->ports; port < stream->ports + stream->port_count && !status;
         port++)
        status = fy_port_blame(stream, port, check_row(port));
    if (!status && stream->total) status = check_range(stream, lane, length);
    if (!status && stream->total > 0) status = check_range(stream, lane, stream->total % length);
    return status;
}

static ferry_status clear_sinks(const fy_stream *stream, const fy_lane *lane) {
    ferry_status status = FERRY_OK;

    for (size_t i = 0; i < stream->port_count && !status; i++) {
        const fy_port *port = &stream->ports[i];
        ferry_array *array = &stream->arrays[i];
        if (!port->sink.zeroed || port->reads) continue;

        if (lane->in_place) {
            memset(array->data, 0, (size_t)(array->shape[0] * port->row_bytes));
            array->access = FERRY_READ_WRITE;
        } else {
            status = ferry_zero(lane->queue, *array);
        }
    }
    return status;
}

ferry_status fy_work_submit(fy_stream *stream, const fy_lane *lane, fy_chunk_slot *slot) {
    ferry_chunk chunk = slot->chunk;

    set_arguments(stream, lane, &chunk, slot->berths);
    ferry_status status = clear_sinks(stream, lane);
    if (status) return status;
    if (stream->kernel) {
        ferry_range range = fy_stream_range(stream, chunk.length);
        status = fy_launch(lane->queue, stream->kernel, &range, stream->arguments,
                           stream->port_count, false);
    } else {
        chunk.queue = lane->queue;
        chunk.arrays = stream->arrays;
        chunk.arguments = stream->arguments;
        chunk.count = stream->port_count;
        chunk.queue_index = (size_t)(lane - stream->lanes);
        fy_clear_message();
        status = fy_callback_outcome(stream->function(stream->state, &chunk), "the function");
    }
    if (status) fy_prefix_message("the chunk at row %" PRId64, slot->chunk.position);
    return status;
}
