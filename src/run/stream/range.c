/* The range for one row of a stream, and for a chunk. */
#include "program/argument.h"
#include "program/ids.h"
#include "run/stream/stream.h"

#include <inttypes.h>

/* The first output, or else the first input. */
static const fy_port *model_port(const fy_stream *stream) {
    const fy_port *model = NULL;

    for (const fy_port *port = stream->ports; port < stream->ports + stream->port_count; port++) {
        if (port->role == FY_PORT_ROWS && (!model || (port->writes && !model->writes)))
            model = port;
    }
    return model;
}

/* How many of the port's elements make one of what its parameter points to. */
static int64_t elements_per_item(const fy_port *port) {
    if (port->given.flags & FY_ARG_UNCHECKED) return 1;
    return fy_max(1, port->parameter->size / fy_type_bytes(port->layout.type));
}

/* The range of all the data, taken for one row, would run far outside the chunk. */
static ferry_status check_given(const fy_stream *stream) {
    const ferry_range *range = &stream->options.range;
    int64_t last = range->size[range->ndim - 1];
    int64_t items = 1;

    for (int i = 0; i < range->ndim; i++) {
        if (!fy_multiply(items, range->size[i], &items)) items = INT64_MAX;
    }
    if (last == 1 || last < 0 || (last && stream->records)) return FERRY_OK;
    for (const fy_port *port = stream->ports; port < stream->ports + stream->port_count; port++) {
        if (last && port->role == FY_PORT_ROWS &&
            items <= port->row_bytes / fy_type_bytes(port->layout.type))
            return FERRY_OK;
    }
    return fy_invalid("the range is for one row, and each chunk multiplies its last size by its "
                      "length; leave it out, or end it in 1, not %" PRId64,
                      last);
}

static ferry_status choose_sizes(const fy_stream *stream, const fy_port *model,
                                 ferry_shape *sizes) {
    for (int axis = model->layout.ndim - 1; axis > 0; axis--) {
        int64_t width = axis == model->layout.ndim - 1 ? elements_per_item(model) : 1;
        int64_t length = model->layout.shape[axis];
        if (length % width) sizes->ndim = 3;
        else if (width == 1 || length != width) sizes->lengths[sizes->ndim++] = length / width;
        if (sizes->ndim > 2)
            return fy_invalid("its rows do not make a range of up to three dimensions; give the "
                              "range for one row");
    }
    if (!sizes->ndim || !stream->total || !model->row_bytes ||
        !fy_uses_only_first_ids(stream->kernel))
        return FERRY_OK;
    return fy_invalid(
        "its rows make a range of %" PRId64 " dimensions, and the kernel asks only for "
        "ids in the first; give the range for one row: %" PRId64 " for an item for each "
        "element, or 1 for an item for each row",
        sizes->ndim + 1,
        model->row_bytes / fy_type_bytes(model->layout.type) / elements_per_item(model));
}

ferry_status fy_stream_choose_range(fy_stream *stream) {
    const fy_port *model = stream->records ? NULL : model_port(stream);
    ferry_range *range = &stream->options.range;
    ferry_shape sizes = {0};

    if (range->ndim > 3) return fy_invalid("the option `range` takes FERRY_RANGE of 1 to 3 sizes");
    if (range->ndim) return check_given(stream);

    ferry_status status =
        model ? fy_port_blame(stream, model, choose_sizes(stream, model, &sizes)) : FERRY_OK;
    if (status) return status;
    sizes.lengths[sizes.ndim++] = 1;
    range->ndim = (uint8_t)sizes.ndim;
    for (int i = 0; i < 3; i++)
        range->size[i] = sizes.lengths[i];
    return FERRY_OK;
}

ferry_range fy_stream_range(const fy_stream *stream, int64_t length) {
    ferry_range range = stream->options.range;
    int64_t *last = &range.size[range.ndim - 1];

    if (*last >= 0 && !fy_multiply(*last, length, last)) *last = -1;
    return range;
}
