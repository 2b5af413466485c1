/* Turns a stream's arguments into ports. */
#include "base/settings.h"
#include "memory/overlap.h"
#include "program/argument.h"
#include "run/stream/stream.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define USUAL_LONGEST_RECORD FY_MIB
#define MOST_RECORD_BYTES (INT64_C(1) << 40)

static size_t number_of(const fy_stream *stream, const fy_port *port) {
    return (size_t)(port - stream->ports) + 1;
}

ferry_status fy_port_blame(const fy_stream *stream, const fy_port *port, ferry_status status) {
    if (status && port->parameter)
        fy_prefix_message("argument %zu (%s)", number_of(stream, port),
                          port->parameter->declaration);
    else if (status) fy_prefix_message("argument %zu", number_of(stream, port));
    return status;
}

ferry_status fy_callback_outcome(ferry_status status, const char *callback) {
    if (!status) return FERRY_OK;
    return fy_fail(status, "%s returned %s%s%s", callback, ferry_status_name(status),
                   *ferry_last_error() ? ": " : "", ferry_last_error());
}

/* `shape` has a first axis, whose length does not count. */
static ferry_status set_row(fy_port *port, ferry_type type, ferry_shape shape) {
    fy_extent extent;

    shape.lengths[0] = 1;
    port->layout = fy_array_layout(type, shape, FERRY_PLACE_DEVICE);
    port->layout.handle = UINT64_MAX;
    ferry_status status = fy_array_validate(&port->layout, &extent);
    if (!status) port->row_bytes = extent.bytes;
    return status;
}

static ferry_status set_callback_row(fy_port *port, ferry_type type, ferry_shape row) {
    if (row.ndim < 0 || row.ndim >= FERRY_MAX_DIMS)
        return fy_invalid("its `row` has %" PRId64 " axes, and the limit is 7", row.ndim);

    ferry_shape shape = {.ndim = row.ndim + 1};
    memcpy(shape.lengths + 1, row.lengths, (size_t)row.ndim * sizeof *row.lengths);
    ferry_status status = set_row(port, type, shape);
    return status || port->row_bytes ? status : fy_invalid("its `row` has no elements");
}

static ferry_status open_source(fy_port *port) {
    ferry_source *source = &port->source;

    ferry_status status = fy_options_read(port->given.as.bytes, source, sizeof *source);
    if (!status && !source->read) status = fy_invalid("the source has no `read` function");
    if (!status && source->longest_record > MOST_RECORD_BYTES)
        status = fy_invalid("`longest_record` is %" PRIu64 ", and the limit is 2^40",
                            source->longest_record);
    port->role = source->measure ? FY_PORT_RECORDS : FY_PORT_ROWS;
    port->reads = true;
    port->longest = source->longest_record ? (int64_t)source->longest_record : USUAL_LONGEST_RECORD;
    return status ? status : set_callback_row(port, source->type, source->row);
}

static ferry_status open_sink(fy_port *port, const void *sink) {
    ferry_status status = fy_options_read(sink, &port->sink, sizeof port->sink);
    if (!status && !port->sink.write) status = fy_invalid("the sink has no `write` function");
    if (!status) status = fy_option_switch("zeroed", port->sink.zeroed);
    port->role = FY_PORT_ROWS;
    port->writes = true;
    return status ? status : set_callback_row(port, port->sink.type, port->sink.row);
}

static ferry_status open_update(fy_port *port) {
    const ferry_sink *sink = NULL;

    memcpy(&sink, &port->given.size, sizeof(const ferry_sink *));
    ferry_status status = open_source(port);
    ferry_array read = port->layout;
    if (!status) status = open_sink(port, sink);
    if (status) return status;
    if (port->source.measure || !fy_same_view(&read, &port->layout))
        return fy_invalid("the source and the sink must have rows of one fixed type and shape");
    if (port->source.rows && port->sink.rows && port->source.rows != port->sink.rows)
        return fy_invalid("the source and the sink differ in their `rows`");
    return FERRY_OK;
}

/* As in ferry_run, what the kernel cannot write is only an input. */
static ferry_status open_rows(fy_port *port) {
    const ferry_array *array = &port->operand.array;
    bool constant = port->parameter && port->parameter->is_const;

    if (!array->ndim)
        return fy_invalid("the array has no axis to stream along; pass it as FERRY_WHOLE(array)");
    port->role = FY_PORT_ROWS;
    port->reads = array->access != FERRY_WRITE_ONLY;
    port->writes = array->access != FERRY_READ_ONLY && !(constant && port->reads);
    ferry_status status = port->writes ? fy_operand_check_writable(&port->operand) : FERRY_OK;
    return status ? status : set_row(port, array->type, ferry_array_shape(*array));
}

static ferry_status open_array(ferry_queue *queue, fy_port *port) {
    const ferry_arg *given = &port->given;
    bool whole = given->flags & FY_ARG_WHOLE;

    if (!whole && !fy_place_is_host(given->as.array->place))
        return ferry_array_check(*given->as.array);
    if (whole && port->parameter && port->parameter->kind == FERRY_PARAMETER_GLOBAL &&
        !port->parameter->is_const)
        return fy_invalid("FERRY_WHOLE is only read, so declare the parameter const; to collect "
                          "results, pass a device array");
    if (given->flags & FY_ARG_STRIDED)
        return fy_invalid("a stream packs its arrays, so leave FERRY_STRIDED out");
    ferry_status status = fy_operand_open(queue, given->as.array, &port->operand);
    if (whole) port->role = FY_PORT_WHOLE;
    return status || whole ? status : open_rows(port);
}

static ferry_status open_records(ferry_queue *queue, fy_port *port) {
    const ferry_array *data = port->given.as.array;
    const ferry_array *offsets = NULL;

    memcpy(&offsets, &port->given.size, sizeof(const ferry_array *));
    ferry_status status = fy_require(data);
    if (!status) status = fy_require(offsets);
    if (!status) status = fy_operand_open(queue, data, &port->operand);
    if (!status) status = fy_within(fy_operand_open(queue, offsets, &port->offsets), "the offsets");
    if (status) return status;

    fy_family family = fy_type_family(offsets->type);
    if (fy_on_device(&port->operand) || fy_on_device(&port->offsets) || data->ndim != 1 ||
        offsets->ndim != 1)
        return fy_invalid("records and their offsets are host arrays with one axis");
    if ((family != FY_SIGNED && family != FY_UNSIGNED) || fy_type_bytes(offsets->type) < 4 ||
        !offsets->shape[0])
        return fy_invalid("the offsets are %s, and must be one or more 32- or 64-bit integers",
                          fy_array_phrase(offsets).text);
    port->role = FY_PORT_RECORDS;
    port->reads = true;
    return set_row(port, data->type, ferry_array_shape(*data));
}

static ferry_status open_fact(fy_port *port) {
    uint64_t fact = port->given.as.natural;
    ferry_type type = port->parameter ? port->parameter->type : FERRY_U64;

    if (fact < FERRY_FACT_POSITION || fact > FERRY_FACT_RECORD_OFFSETS)
        return fy_invalid("%" PRIu64 " is no fact about a chunk; use the macros of stream.h", fact);
    port->role = fact == FERRY_FACT_RECORD_OFFSETS ? FY_PORT_OFFSETS : FY_PORT_FACT;
    if (fact != FERRY_FACT_RECORD_OFFSETS) return FERRY_OK;

    port->reads = true;
    if (type != FERRY_U32 && type != FERRY_I32 && type != FERRY_I64) type = FERRY_U64;
    return set_row(port, type, FERRY_SHAPE(1));
}

static ferry_status open_port(ferry_queue *queue, fy_port *port) {
    ferry_status status = fy_arg_check(&port->given);
    if (status) return status;

    switch (port->given.kind) {
    case FY_ARG_ARRAY: return open_array(queue, port);
    case FY_ARG_SOURCE: return open_source(port);
    case FY_ARG_SINK: return open_sink(port, port->given.as.bytes);
    case FY_ARG_UPDATE: return open_update(port);
    case FY_ARG_RECORDS: return open_records(queue, port);
    case FY_ARG_CHUNK: return open_fact(port);
    default: return FERRY_OK;
    }
}

static bool clashes(const fy_port *writer, const fy_port *other) {
    return writer->writes &&
           (fy_operands_overlap(&writer->operand, &other->operand) ||
            (other->offsets.array.place && fy_operands_overlap(&writer->operand, &other->offsets)));
}

/* Chunks run side by side, so an output may share bytes only with its own rows. */
static ferry_status check_overlap(const fy_stream *stream, fy_port *port) {
    if (!fy_port_has_data(port) || !port->operand.extent.count) return FERRY_OK;

    for (fy_port *earlier = stream->ports; earlier < port; earlier++) {
        if (earlier->role != FY_PORT_ROWS || port->role != FY_PORT_ROWS ||
            !fy_port_is_array(earlier) ||
            !fy_same_view(&earlier->operand.array, &port->operand.array))
            continue;
        earlier->reads |= port->reads;
        earlier->writes |= port->writes;
        port->role = FY_PORT_ALIAS;
        port->original = (size_t)(earlier - stream->ports);
        port = earlier;
    }
    for (const fy_port *other = stream->ports; other < stream->ports + stream->port_count;
         other++) {
        if (other == port || !fy_port_has_data(other) || !fy_port_is_array(other)) continue;
        if (clashes(port, other) || clashes(other, port))
            return fy_invalid("it overlaps argument %zu without being the same view, and one of "
                              "them is written",
                              number_of(stream, other));
    }
    return FERRY_OK;
}

static ferry_status state_length(fy_stream *stream, const fy_port *port) {
    const ferry_array *array = &port->operand.array;
    int64_t rows = port->source.rows ? port->source.rows : port->sink.rows;

    if (fy_port_is_array(port))
        rows = port == stream->records ? port->offsets.array.shape[0] - 1 : array->shape[0];
    else if (!rows) return FERRY_OK;
    if (rows < 0) return fy_invalid("its `rows` is %" PRId64, rows);
    if (stream->ruler && rows != stream->total)
        return fy_invalid("it has %" PRId64 " rows, and argument %zu has %" PRId64
                          ". An array that is not streamed is FERRY_WHOLE(array), or on the device",
                          rows, number_of(stream, stream->ruler), stream->total);
    if (!stream->ruler) stream->ruler = port;
    stream->total = rows;
    return FERRY_OK;
}

static ferry_status enter_port(fy_stream *stream, fy_port *port) {
    stream->has_sink |= port->sink.write != NULL;
    if (port->role == FY_PORT_RECORDS || port->role == FY_PORT_OFFSETS) {
        fy_port **only = port->role == FY_PORT_RECORDS ? &stream->records : &stream->offsets;
        if (*only) return fy_invalid("a stream takes one input of records, and its offsets once");
        *only = port;
    }
    ferry_status status = fy_port_has_data(port) ? state_length(stream, port) : FERRY_OK;
    return status ? status : check_overlap(stream, port);
}

/* A source or a sink has no array, so the name is kept in the layout too. */
static void name_port(const fy_stream *stream, fy_port *port) {
    ferry_array *array = &port->operand.array;

    if (port->parameter)
        fy_array_name_by_default(array, ferry_kernel_signature(stream->kernel)->name,
                                 port->parameter->name);
    else
        fy_array_name_by_default(array, fy_span_name(),
                                 fy_phrase_of("%zu", number_of(stream, port)).text);
    port->layout.name = array->name;
}

ferry_status fy_ports_open(fy_stream *stream, const ferry_arg *arguments) {
    const ferry_signature *signature = ferry_kernel_signature(stream->kernel);
    size_t count = stream->port_count;

    stream->total = -1;
    stream->ports = calloc(count + 1, sizeof *stream->ports);
    stream->arrays = calloc(count + 1, sizeof *stream->arrays);
    stream->arguments = calloc(count + 1, sizeof *stream->arguments);
    if (!stream->ports || !stream->arrays || !stream->arguments) return fy_no_host_memory();

    for (size_t i = 0; i < count; i++) {
        fy_port *port = &stream->ports[i];
        port->given = arguments[i];
        port->parameter = signature ? signature->parameters[i] : NULL;

        ferry_status status = open_port(stream->lanes->queue, port);
        if (!status) status = enter_port(stream, port);
        if (status) return fy_port_blame(stream, port, status);
        if (fy_tracing()) name_port(stream, port);
    }
    return FERRY_OK;
}

void fy_ports_close(fy_stream *stream) {
    for (size_t i = 0; stream->ports && i < stream->port_count; i++) {
        fy_operand_close(stream->lanes->queue, &stream->ports[i].operand);
        fy_operand_close(stream->lanes->queue, &stream->ports[i].offsets);
        free(stream->ports[i].carry);
    }
    free(stream->ports);
    free(stream->arrays);
    free(stream->arguments);
}
