/* Looks through offsets that lie in host memory. */
#ifndef FY_OPS_DIGEST_SURVEY_H
#define FY_OPS_DIGEST_SURVEY_H

#include "memory/type.h"

#include <ferry/array.h>
#include <string.h>

typedef struct fy_offset_bounds {
    int64_t limit;   /* of an offset */
    int64_t longest; /* of a message */
} fy_offset_bounds;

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

/* Refuses the first wrong offset. Messages count indexes from `first`. There is at least one. */
ferry_status fy_offsets_survey(const ferry_array *offsets, int64_t first, fy_offset_bounds allowed);

#endif
