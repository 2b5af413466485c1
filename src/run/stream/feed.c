/* Finds the next chunk. Every array and source is asked how many of the wanted rows it has, halo
 * included, and they must all agree. */
#include "run/stream/stream.h"

#include <inttypes.h>

/* The buffer gets the halo before the chunk, and then the rows that are counted in `found`. */
static ferry_status read_rows(const fy_stream *stream, fy_port *port, const fy_berth *berth,
                              int64_t before, int64_t wanted, int64_t *found) {
    int64_t got = 0;

    ferry_status status =
        fy_source_read(port, berth->staged.array.data, (before + wanted) * port->row_bytes, &got);
    *found = got / port->row_bytes - before;
    if (status || got % port->row_bytes == 0) return status;
    return fy_invalid("the source ended inside row %" PRId64 ", after %" PRId64 " of its %" PRId64
                      " bytes",
                      stream->fed + *found, got % port->row_bytes, port->row_bytes);
}

/* `rows` comes in as the count so far, or -1. */
static ferry_status count_rows(const fy_stream *stream, const fy_chunk_slot *slot, int64_t wanted,
                               int64_t *rows) {
    const fy_port *first = stream->records;

    for (size_t i = 0; i < stream->port_count; i++) {
        fy_port *port = &stream->ports[i];
        int64_t found = fy_min(wanted, stream->total - stream->fed);
        if (port->role != FY_PORT_ROWS || port->sink.write) continue;

        ferry_status status = port->source.read ? read_rows(stream, port, &slot->berths[i],
                                                            slot->chunk.halo_before, wanted, &found)
                                                : FERRY_OK;
        if (status) return fy_port_blame(stream, port, status);
        if (first && found != *rows)
            return fy_port_blame(stream, found < *rows ? port : first,
                                 fy_invalid("it ends after %" PRId64
                                            " rows, and argument %td has more",
                                            stream->fed + fy_min(found, *rows),
                                            (found < *rows ? first : port) - stream->ports + 1));
        if (!first) first = port;
        *rows = found;
    }
    return FERRY_OK;
}

static void assign_rows(const fy_stream *stream, fy_port *port, const ferry_chunk *chunk,
                        fy_berth *berth) {
    int64_t before = port->reads ? chunk->halo_before : 0;
    int64_t after = port->reads ? chunk->halo_after : 0;

    berth->first = chunk->position - before;
    berth->count = before + chunk->length + after;
    if (!port->source.read) return;

    int64_t kept = fy_min(stream->options.halo_before, chunk->position + chunk->length) + after;
    fy_source_carry(port,
                    (char *)berth->staged.array.data + (berth->count - kept) * port->row_bytes,
                    kept * port->row_bytes);
}

ferry_status fy_feed(fy_stream *stream, fy_chunk_slot *slot) {
    const ferry_stream_options *options = &stream->options;
    ferry_chunk *chunk = &slot->chunk;
    int64_t wanted = options->chunk_length + options->halo_after;
    int64_t rows = -1;

    chunk->position = stream->fed;
    chunk->halo_before = fy_min(options->halo_before, stream->fed);
    ferry_status status = stream->records ? fy_records_cut(stream, slot, &rows) : FERRY_OK;

    /* When the records end, asking the others for one more row shows whether they do too. */
    if (stream->records) wanted = fy_max(1, rows);
    if (!status) status = count_rows(stream, slot, wanted, &rows);
    if (status) return status;

    chunk->length = fy_min(rows, options->chunk_length);
    chunk->halo_after = rows - chunk->length;
    for (size_t i = 0; i < stream->port_count; i++) {
        if (stream->ports[i].role == FY_PORT_ROWS)
            assign_rows(stream, &stream->ports[i], chunk, &slot->berths[i]);
    }
    stream->fed += chunk->length;
    if (rows < wanted) stream->total = chunk->position + rows;
    return FERRY_OK;
}
