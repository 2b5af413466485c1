/* What a stream refuses as a whole. Most of these would run, and give wrong results. */
#include "program/argument.h"
#include "run/stream/stream.h"

/* A kernel can work the halo before it out from its position. A function is told everything. */
static bool is_told(const fy_stream *stream, ferry_chunk_fact fact) {
    bool told = !stream->kernel;

    for (const fy_port *port = stream->ports; port < stream->ports + stream->port_count; port++)
        told |= fy_port_tells(port, fact) ||
                (fact == FERRY_FACT_HALO_BEFORE && fy_port_tells(port, FERRY_FACT_POSITION));
    return told;
}

static ferry_status check_halo(const fy_stream *stream) {
    const ferry_stream_options *options = &stream->options;

    if (!options->halo_before && !options->halo_after) return FERRY_OK;
    if (stream->records) return fy_invalid("a stream of records cannot have a halo");
    for (const fy_port *port = stream->ports; port < stream->ports + stream->port_count; port++) {
        if (port->role == FY_PORT_ROWS && port->reads && port->writes)
            return fy_port_blame(
                stream, port,
                fy_invalid("with a halo, it is an input or an output, not both; "
                           "write the result to another argument, and say which is "
                           "which with FERRY_IN and FERRY_OUT, or ferry_view_access"));
    }
    if (options->halo_before && !is_told(stream, FERRY_FACT_HALO_BEFORE))
        return fy_invalid("with a halo, the kernel must take FERRY_HALO_BEFORE: its inputs start "
                          "that many rows before the chunk");
    if (options->halo_after && !is_told(stream, FERRY_FACT_HALO_AFTER))
        return fy_invalid("with a halo, the kernel must take FERRY_HALO_AFTER: its inputs end that "
                          "many rows after the chunk");
    return FERRY_OK;
}

/* Queues run side by side, and may each work on a temporary copy of the array. */
static ferry_status check_shared(const fy_stream *stream, const fy_port *port) {
    if (stream->lane_count == 1 || !port->parameter || port->parameter->is_const ||
        port->role != FY_PORT_AS_GIVEN || port->given.kind != FY_ARG_ARRAY)
        return FERRY_OK;
    return fy_port_blame(
        stream, port,
        fy_invalid("with several queues, a kernel cannot write an array that is not "
                   "streamed; declare the parameter const, or use one queue"));
}

ferry_status fy_stream_check_rules(const fy_stream *stream) {
    const ferry_range *range = &stream->options.range;
    bool has_length = stream->ruler != NULL;

    for (size_t i = 0; i < stream->port_count; i++) {
        ferry_status status = check_shared(stream, &stream->ports[i]);
        if (status) return status;
        has_length |= stream->ports[i].source.read != NULL;
    }
    if (!has_length)
        return fy_invalid(
            "there is nothing to stream; pass a host array, a FERRY_SOURCE, or a sink with `rows`");
    if (!stream->records != !stream->offsets)
        return fy_invalid("an input of records and FERRY_RECORD_OFFSETS go together");
    if (range->offset_ndim)
        return fy_invalid("ids are relative to the chunk, so the range cannot have an offset");
    if (range->round_up && !is_told(stream, FERRY_FACT_LENGTH))
        return fy_invalid("the range is rounded up for each chunk, so the kernel must take "
                          "FERRY_CHUNK_LENGTH, and ignore the rows past it");
    return check_halo(stream);
}
