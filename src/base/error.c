#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Room for a compiler's log. It is fixed so that reporting a failure cannot itself fail. */
enum { MESSAGE_SIZE = 16384 };

static _Thread_local char message[MESSAGE_SIZE];

void fy_set_message(const char *format, ...) {
    static const char cut[] = "\n[cut short]";
    char text[MESSAGE_SIZE];
    va_list arguments;

    va_start(arguments, format);
    int length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    if (length >= MESSAGE_SIZE) memcpy(text + sizeof text - sizeof cut, cut, sizeof cut);
    memcpy(message, text, strlen(text) + 1);
}

void fy_prefix_message(const char *format, ...) {
    char prefix[1024];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(prefix, sizeof prefix, format, arguments);
    va_end(arguments);

    fy_set_message("%s: %s", prefix, message);
}

const char *ferry_last_error(void) {
    return message;
}

const char *ferry_status_name(ferry_status status) {
    switch (status) {
    case FERRY_OK: return "FERRY_OK";
    case FERRY_ERROR_INVALID: return "FERRY_ERROR_INVALID";
    case FERRY_ERROR_NO_DEVICE: return "FERRY_ERROR_NO_DEVICE";
    case FERRY_ERROR_MEMORY: return "FERRY_ERROR_MEMORY";
    case FERRY_ERROR_BUILD: return "FERRY_ERROR_BUILD";
    case FERRY_ERROR_FILE: return "FERRY_ERROR_FILE";
    case FERRY_ERROR_UNSUPPORTED: return "FERRY_ERROR_UNSUPPORTED";
    case FERRY_ERROR_DRIVER: return "FERRY_ERROR_DRIVER";
    case FERRY_ERROR_EXECUTION: return "FERRY_ERROR_EXECUTION";
    case FERRY_ERROR_FORKED: return "FERRY_ERROR_FORKED";
    case FERRY_ERROR_TIMEOUT: return "FERRY_ERROR_TIMEOUT";
    case FERRY_ERROR_CANCELLED: return "FERRY_ERROR_CANCELLED";
    }
    return "an unknown status";
}
