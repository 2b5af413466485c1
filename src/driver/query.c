#include "driver/driver.h"

#include <stdlib.h>
#include <string.h>

cl_int fy_query_string(fy_query query, const void *subject, cl_uint what, char **string) {
    static const char space[] = " \t\r\n";
    size_t size = 0;

    *string = NULL;
    cl_int error = query(subject, what, 0, NULL, &size);
    if (error) return error;

    char *text = calloc(size + 1, 1);
    if (!text) return CL_OUT_OF_HOST_MEMORY;
    error = size ? query(subject, what, size, text, NULL) : CL_SUCCESS;
    if (error) {
        free(text);
        return error;
    }

    const char *start = text + strspn(text, space);
    size = strlen(start);
    while (size && strchr(space, start[size - 1]))
        size--;
    memmove(text, start, size);
    text[size] = '\0';
    *string = text;
    return CL_SUCCESS;
}
