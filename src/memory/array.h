/* The geometry of arrays. Every size is worked out, and checked for overflow, in fy_array_measure.
 */
#ifndef FY_MEMORY_ARRAY_H
#define FY_MEMORY_ARRAY_H

#include "base/trace.h"
#include "memory/type.h"

#include <ferry/array.h>

/* Flags in a valid array's `state`. */
enum {
    FY_OWNS = 1,   /* it is not a view */
    FY_FROZEN = 2, /* not even a copy or fill may write it */
    FY_STAGING = 4 /* pinned memory that stands in for ordinary memory */
};

static inline bool fy_place_is_host(unsigned place) {
    return place == FERRY_PLACE_HOST || place == FERRY_PLACE_PINNED;
}

/* An invalid array's `state`. The numbers for its message are in `shape`. */
typedef enum fy_flaw {
    FY_FLAW_UNSET,
    FY_FLAW_CORRUPT,
    FY_FLAW_TYPE,
    FY_FLAW_NDIM,
    FY_FLAW_LENGTH,
    FY_FLAW_TOO_LARGE,
    FY_FLAW_NULL,
    FY_FLAW_ACCESS,
    FY_FLAW_AXIS,
    FY_FLAW_SLICE,
    FY_FLAW_STEP,
    FY_FLAW_INDEX,
    FY_FLAW_ORDER,
    FY_FLAW_RESHAPE_COUNT,
    FY_FLAW_RESHAPE_STRIDES,
    FY_FLAW_BROADCAST,
    FY_FLAW_RETYPE,
    FY_FLAW_PROMISE
} fy_flaw;

#define FY_FLAWED(flaw, ...) ((ferry_array){.state = (flaw), .shape = {__VA_ARGS__}})

typedef struct fy_extent {
    int64_t count;
    int64_t bytes; /* of the elements alone */
    int64_t low;   /* the lowest byte, from the first element: zero or less */
    int64_t high;  /* one past the highest byte */
    bool contiguous;
} fy_extent;

/* False for an invalid array, and then `*flawed` says why. */
bool fy_array_measure(const ferry_array *array, fy_extent *extent, ferry_array *flawed);

/* The same with a status and a message. */
ferry_status fy_array_validate(const ferry_array *array, fy_extent *extent);

/* A C-contiguous array with no memory yet, or an invalid one. */
ferry_array fy_array_layout(ferry_type type, ferry_shape shape, ferry_place place);

/* The array's type and shape with no gaps, and its axes in the same order and directions in memory.
 * `offset` is from the lowest byte. The array must be valid and not empty. */
ferry_array fy_array_packed(ferry_array array);

/* Moves the first element. */
void fy_array_shift(ferry_array *array, int64_t bytes);

/* Names an array after the argument that it is, if it has no name and one would be of use. */
static inline void fy_array_name_by_default(ferry_array *array, const char *owner,
                                            const char *argument) {
    if (fy_tracing() && !array->name) array->name = fy_name_within(owner, argument);
}

/* "f32[3, 4]" */
fy_phrase fy_array_phrase(const ferry_array *array);

#endif
