/* Decides how a stream is cut: the chunk's length, and each port's room. */
#include "run/stream/stream.h"

#include <stdlib.h>

/* Bytes of one chunk, over all its ports. A lane's slots of staged chunks fill its rings. Longer
 * transfers use the bus better, and a short stream is still cut, so that its stages overlap. */
#define STAGED_CHUNK (FY_LANE_RINGS * FY_RING_SIZE / FY_MOST_SLOTS)
#define PINNED_CHUNK (32 * FY_MIB)
#define SHORTEST_CHUNK (2 * FY_MIB)

enum {
    FEWEST_CHUNKS = 16,
    HALOS_PER_CHUNK = 8,
    TRIALS_PER_CHUNK = 16,
    ROUND_LENGTH = 1024,
    PORT_SLACK = 4096
};

static int64_t saturating_product(int64_t a, int64_t b) {
    int64_t product = 0;
    return fy_multiply(a, b, &product) ? fy_min(product, INT64_MAX / 4) : INT64_MAX / 4;
}

/* Over the ports that have a row for each of the stream's. */
static int64_t row_bytes(const fy_stream *stream, bool inputs_only) {
    int64_t bytes = 0;

    for (const fy_port *port = stream->ports; port < stream->ports + stream->port_count; port++) {
        if (fy_port_has_data(port) && port != stream->records && (port->reads || !inputs_only))
            bytes = fy_min(bytes + port->row_bytes, INT64_MAX / 4);
    }
    return bytes;
}

static int64_t halo_bytes(const fy_stream *stream) {
    return saturating_product(stream->options.halo_before + stream->options.halo_after,
                              row_bytes(stream, true));
}

static bool is_staged(const fy_stream *stream) {
    for (const fy_port *port = stream->ports; port < stream->ports + stream->port_count; port++) {
        for (size_t i = 0; i < stream->lane_count && fy_port_has_data(port); i++) {
            if (stream->lanes[i].in_place || !fy_lane_reaches(stream, &stream->lanes[i], port))
                return true;
        }
    }
    return false;
}

/* Half of each device's room is left to the work itself, and half of its largest buffer to a halo.
 */
static ferry_status choose_bytes(const fy_stream *stream, int64_t *bytes) {
    *bytes = is_staged(stream) ? STAGED_CHUNK : PINNED_CHUNK;
    if (stream->total >= 0 && !stream->records) {
        int64_t all = saturating_product(stream->total, row_bytes(stream, false));
        *bytes = fy_min(*bytes, fy_max(SHORTEST_CHUNK, all / FEWEST_CHUNKS));
    }

    /* A halo is moved twice. Where it is large, that costs more than outgrowing the rings. */
    if (halo_bytes(stream) > *bytes / 2)
        *bytes = saturating_product(halo_bytes(stream), HALOS_PER_CHUNK);

    for (const fy_lane *lane = stream->lanes; lane < stream->lanes + stream->lane_count; lane++) {
        int64_t room = 0;
        int64_t sharers = 0;
        ferry_status status = fy_pool_room(lane->queue, &room);
        if (status) return status;
        for (size_t i = 0; i < stream->lane_count; i++)
            sharers += stream->lanes[i].queue->context == lane->queue->context;
        *bytes = fy_min(*bytes, room / 2 / FY_MOST_SLOTS / fy_max(1, sharers));
        *bytes = fy_min(*bytes, (int64_t)(ferry_queue_device(lane->queue)->max_allocation / 2));
    }
    *bytes = fy_max(*bytes / 2, *bytes - PORT_SLACK * (int64_t)stream->port_count);
    return FERRY_OK;
}

/* The fewest rows that make whole work-groups; 0 if nothing fixes their size. */
static int64_t group_rows(const fy_stream *stream) {
    const ferry_signature *signature = ferry_kernel_signature(stream->kernel);
    const ferry_range *range = &stream->options.range;
    if (!signature) return 0;

    int last = range->ndim - 1;
    int64_t group =
        range->local_ndim ? range->local[last] : (int64_t)signature->required_local_size[last];
    int64_t divisor = group;
    if (group < 1) return 0;

    for (int64_t rest = range->size[last]; rest > 0;) {
        int64_t remainder = divisor % rest;
        divisor = rest;
        rest = remainder;
    }
    return group / divisor;
}

/* A round length lets the driver choose full work-groups. */
static int64_t round_length(const fy_stream *stream, int64_t length) {
    int64_t unit = group_rows(stream);

    if (!unit) {
        for (unit = ROUND_LENGTH; unit > 1 && unit * 4 > length;)
            unit /= 2;
    }
    return fy_max(1, length / unit) * unit;
}

/* A trial is short, so that a device that turns out to be slow holds nothing up. */
static void choose_lengths(fy_stream *stream, int64_t bytes) {
    int64_t *length = &stream->options.chunk_length;
    int64_t for_rows = fy_max(bytes - halo_bytes(stream), bytes / 4);
    bool given = *length != 0;

    if (!given) *length = round_length(stream, for_rows / fy_max(1, row_bytes(stream, false)));
    if (stream->total >= 0) *length = fy_max(1, fy_min(*length, stream->total));
    stream->trial_length = *length;
    if (!given && stream->lane_count > 1)
        stream->trial_length = fy_min(*length, round_length(stream, *length / TRIALS_PER_CHUNK));
}

static ferry_status size_port(const fy_stream *stream, fy_port *port, int64_t record_bytes) {
    const ferry_stream_options *options = &stream->options;
    int64_t halo = port->reads ? options->halo_before + options->halo_after : 0;
    int64_t rows = options->chunk_length + halo + (port == stream->offsets);
    fy_extent extent;

    /* A source's last record may not be known to have ended until one more byte is asked for. */
    if (port == stream->records)
        rows = fy_divide_up(fy_max(record_bytes, port->longest + 1), port->row_bytes);
    if (fy_port_is_array(port)) rows = fy_min(rows, port->operand.array.shape[0]);
    port->layout.shape[0] = rows;
    ferry_status status = fy_array_validate(&port->layout, &extent);
    if (status) return status;

    if (stream->offsets && port == stream->records && stream->offsets->row_bytes == 4 &&
        rows > INT32_MAX)
        return fy_invalid("its longest record is too long for 32-bit offsets; take them as ulong");
    if (!port->source.read) return FERRY_OK;
    port->carry = malloc((size_t)((port == stream->records ? rows : halo) * port->row_bytes + 1));
    return port->carry ? FERRY_OK : fy_no_host_memory();
}

ferry_status fy_stream_cut(fy_stream *stream) {
    ferry_stream_options *options = &stream->options;
    int64_t bytes = 0;

    if (stream->total >= 0) {
        options->halo_before = fy_min(options->halo_before, stream->total);
        options->halo_after = fy_min(options->halo_after, stream->total);
    }
    ferry_status status = choose_bytes(stream, &bytes);
    if (status) return status;

    if (stream->records) bytes /= 2;
    choose_lengths(stream, bytes);

    for (fy_port *port = stream->ports; port < stream->ports + stream->port_count && !status;
         port++) {
        if (fy_port_has_data(port))
            status = fy_port_blame(stream, port, size_port(stream, port, bytes));
    }
    return status;
}
