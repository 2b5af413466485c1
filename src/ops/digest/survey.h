/* Looks through offsets that lie in host memory. */
#ifndef FY_OPS_DIGEST_SURVEY_H
#define FY_OPS_DIGEST_SURVEY_H

#include "memory/offsets.h"

typedef struct fy_offset_bounds {
    int64_t limit;   /* of an offset */
    int64_t longest; /* of a message */
} fy_offset_bounds;

/* Refuses the first wrong offset. Messages count indexes from `first`. There is at least one. */
ferry_status fy_offsets_survey(const ferry_array *offsets, int64_t first, fy_offset_bounds allowed);

#endif
