/* Reading from a program's source. */
#include "run/stream/stream.h"

static ferry_status ask(const ferry_source *source, char *buffer, size_t size, size_t *got) {
    FY_TRACE_AS("source");
    *got = 0;
    fy_clear_message();
    return source->read(source->state, buffer, size, got);
}

ferry_status fy_source_read(fy_stream *stream, fy_port *port, char *buffer, int64_t size,
                            int64_t *got) {
    size_t asked = (size_t)(size - *got);
    ferry_status status = FERRY_ERROR_TIMEOUT;
    fy_pacer pacer = {0};
    size_t part = 0;

    while (status == FERRY_ERROR_TIMEOUT && !stream->failure) {
        status = ask(&port->source, buffer + *got, asked, &part);
        if (status == FERRY_ERROR_TIMEOUT) stream->failure = fy_stream_pump(stream, &pacer);
    }
    if (stream->failure) return stream->failure;
    if (status) return fy_callback_outcome(status, "its `read` function");
    if (part > asked)
        return fy_invalid("its `read` function claims %zu bytes, and was asked for %zu", part,
                          asked);
    port->ended = !part;
    *got += (int64_t)part;
    return FERRY_OK;
}
