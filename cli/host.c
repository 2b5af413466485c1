#include "host.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 4096 };

cli_result host_allocate(const char *what, ferry_type type, ferry_shape shape, void **memory,
                         ferry_array *array) {
    ferry_array unplaced = ferry_wrap(memory, type, shape, NULL, FERRY_READ_WRITE);
    if (ferry_array_check(unplaced)) return cli_fail("%s: %s", what, ferry_last_error());

    size_t bytes = (size_t)ferry_array_elements(unplaced) * ferry_type_size(type);
    char *start = *memory = calloc(bytes + ALIGNMENT, 1);
    if (!start) return cli_fail("%s: the host has no room for %zu bytes", what, bytes);
    *array = ferry_wrap(start + -(uintptr_t)start % ALIGNMENT, type, shape, NULL, FERRY_READ_WRITE);
    return CLI_OK;
}

bool host_is_in_c_order(ferry_array array) {
    ferry_array plain =
        ferry_wrap(array.data, array.type, ferry_array_shape(array), NULL, FERRY_READ_WRITE);
    return !memcmp(plain.strides, array.strides, sizeof plain.strides);
}

static void describe(host_misfit *misfit, ferry_array from, const char *element,
                     const int64_t *index) {
    char *end = stpcpy(misfit->position, "[");

    for (int axis = 0; axis < from.ndim; axis++)
        end += sprintf(end, "%s%" PRId64, axis ? ", " : "", index[axis]);
    memcpy(end, "]", 2);
    misfit->value = element_format(element, from.type);
}

bool host_convert(ferry_array to, ferry_array from, bool clips, host_misfit *misfit) {
    size_t size = ferry_type_size(to.type);
    int64_t index[FERRY_MAX_DIMS] = {0};
    const char *source = from.data;
    char *end = (char *)to.data + (size_t)ferry_array_elements(to) * size;
    bool fits = true;

    for (char *target = to.data; target < end; target += size) {
        if (to.type == from.type) memcpy(target, source, size);
        else fits &= element_convert(target, to.type, source, from.type, clips);
        if (!fits && misfit) {
            describe(misfit, from, source, index);
            break;
        }

        int axis = from.ndim - 1;
        for (; axis >= 0 && ++index[axis] == from.shape[axis]; axis--) {
            source -= (from.shape[axis] - 1) * from.strides[axis];
            index[axis] = 0;
        }
        if (axis >= 0) source += from.strides[axis];
    }
    return fits;
}
