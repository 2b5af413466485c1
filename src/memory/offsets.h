/* Host arrays of offsets, which have 32- or 64-bit integers and one axis. */
#ifndef FY_MEMORY_OFFSETS_H
#define FY_MEMORY_OFFSETS_H

#include "memory/type.h"

#include <ferry/array.h>
#include <string.h>

/* A u64 of 2^63 or more comes out negative, and is refused as such. */
static inline int64_t fy_offset_at(const ferry_array *offsets, int64_t index) {
    const char *place = (const char *)offsets->data + index * offsets->strides[0];
    int64_t wide = 0;
    int32_t narrow = 0;

    if (fy_type_bytes(offsets->type) == sizeof wide) {
        memcpy(&wide, place, sizeof wide);
        return wide;
    }
    memcpy(&narrow, place, sizeof narrow);
    return offsets->type == FERRY_I32 ? narrow : (int64_t)(uint32_t)narrow;
}

#endif
