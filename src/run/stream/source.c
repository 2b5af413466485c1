/* Reading from a program's source. */
#include "run/stream/stream.h"

#include <string.h>

ferry_status fy_source_read(fy_port *port, char *buffer, int64_t size, int64_t *got) {
    *got = port->carried;
    memcpy(buffer, port->carry, (size_t)port->carried);

    while (*got < size && !port->ended) {
        size_t asked = (size_t)(size - *got);
        size_t part = 0;

        fy_clear_message();
        ferry_status status = port->source.read(port->source.state, buffer + *got, asked, &part);
        if (status) return fy_callback_outcome(status, "its `read` function");
        if (part > asked)
            return fy_invalid("its `read` function claims %zu bytes, and was asked for %zu", part,
                              asked);
        port->ended = !part;
        *got += (int64_t)part;
    }
    return FERRY_OK;
}

void fy_source_carry(fy_port *port, const char *bytes, int64_t size) {
    memcpy(port->carry, bytes, (size_t)size);
    port->carried = size;
}
