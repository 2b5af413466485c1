/* Finds the next chunk. Every source is asked for the wanted rows, halo included, and all must have
 * as many as each other and as the arrays. If not, or if one fails, the rows that all do have are
 * the last chunk. */
#include "run/stream/stream.h"

#include <inttypes.h>
#include <string.h>

/* The fewest rows that any port has had for this chunk, and which port that was. */
typedef struct tally {
    const fy_port *port;
    int64_t rows;
} tally;

/* Keeps a port's failure, if it is the first, for the end of the stream. */
static void cut_short(fy_stream *stream, const fy_port *port, ferry_status status) {
    if (!status || stream->failure || stream->cut_short) return;
    stream->cut_short = fy_port_blame(stream, port, status);
    stream->cut_short_message = fy_string_duplicate(ferry_last_error());
}

static ferry_status mismatch(const fy_stream *stream, const fy_port *shorter, const fy_port *longer,
                             int64_t rows) {
    if (shorter == longer)
        return fy_invalid("its `rows` is %" PRId64 ", and it has %s", stream->total,
                          stream->fed + rows < stream->total ? "fewer" : "more");
    return fy_invalid("it ends after %" PRId64 " rows, and argument %td has more",
                      stream->fed + rows, longer - stream->ports + 1);
}

static void count(fy_stream *stream, tally *least, const fy_port *port, int64_t rows) {
    tally next = {port, rows};

    if (least->port && rows != least->rows && !stream->failure) {
        const tally *shorter = rows < least->rows ? &next : least;
        const fy_port *longer = rows < least->rows ? least->port : port;
        cut_short(stream, shorter->port, mismatch(stream, shorter->port, longer, shorter->rows));
    }
    if (!least->port || rows < least->rows) *least = next;
}

/* The buffer gets the halo before the chunk, and then the rows that are counted. */
static int64_t read_rows(fy_stream *stream, fy_port *port, char *buffer, int64_t before,
                         int64_t wanted) {
    int64_t size = (before + wanted) * port->row_bytes;
    int64_t got = port->carried;
    ferry_status status = FERRY_OK;

    memcpy(buffer, port->carry, (size_t)got);
    while (got < size && !port->ended && !status)
        status = fy_source_read(stream, port, buffer, size, &got);

    int64_t rows = got / port->row_bytes - before;
    if (!status && got % port->row_bytes)
        status = fy_invalid("the source ended inside row %" PRId64 ", after %" PRId64
                            " of its %" PRId64 " bytes",
                            stream->fed + rows, got % port->row_bytes, port->row_bytes);
    cut_short(stream, port, status);
    return rows;
}

static void assign_rows(const fy_stream *stream, fy_port *port, const ferry_chunk *chunk,
                        fy_berth *berth) {
    int64_t before = port->reads ? chunk->halo_before : 0;
    int64_t after = port->reads ? chunk->halo_after : 0;

    berth->first = chunk->position - before;
    berth->count = before + chunk->length + after;
    if (!port->source.read) return;

    int64_t kept = fy_min(stream->options.halo_before, chunk->position + chunk->length) + after;
    port->carried = kept * port->row_bytes;
    memcpy(port->carry, (char *)berth->staged.array.data + (berth->count - kept) * port->row_bytes,
           (size_t)port->carried);
}

void fy_feed(fy_stream *stream, fy_chunk_slot *slot) {
    const ferry_stream_options *options = &stream->options;
    ferry_chunk *chunk = &slot->chunk;
    int64_t wanted = slot->most + options->halo_after;
    tally least = {stream->records, 0};

    *chunk = (ferry_chunk){.position = stream->fed,
                           .halo_before = fy_min(options->halo_before, stream->fed)};
    if (stream->records) {
        cut_short(stream, stream->records, fy_records_cut(stream, slot, &least.rows));

        /* When the records end, asking the others for one more row shows whether they do too. */
        wanted = fy_max(1, least.rows);
    }
    for (size_t i = 0; i < stream->port_count && !stream->failure; i++) {
        fy_port *port = &stream->ports[i];
        if (port->role != FY_PORT_ROWS || !port->source.read) continue;
        count(
            stream, &least, port,
            read_rows(stream, port, slot->berths[i].staged.array.data, chunk->halo_before, wanted));
    }
    if (stream->failure) return;
    if (stream->ruler)
        count(stream, &least, stream->ruler, fy_min(wanted, stream->total - stream->fed));

    /* A halo is clipped only at the true end. */
    int64_t rows = least.rows;
    chunk->length =
        stream->cut_short ? fy_max(0, rows - options->halo_after) : fy_min(rows, slot->most);
    chunk->halo_after = rows - chunk->length;
    for (size_t i = 0; i < stream->port_count; i++) {
        if (stream->ports[i].role == FY_PORT_ROWS)
            assign_rows(stream, &stream->ports[i], chunk, &slot->berths[i]);
        if (stream->ports[i].role == FY_PORT_OFFSETS) slot->berths[i].count = chunk->length + 1;
    }
    stream->fed += chunk->length;
    if (rows < wanted && !stream->cut_short) stream->total = chunk->position + rows;
}
