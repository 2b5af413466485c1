/* Element types, taken apart. */
#ifndef FY_MEMORY_TYPE_H
#define FY_MEMORY_TYPE_H

#include "base/text.h"

#include <ferry/type.h>

typedef enum fy_family { FY_SIGNED = 1, FY_UNSIGNED, FY_FLOAT, FY_COMPLEX, FY_OPAQUE } fy_family;

static inline fy_family fy_type_family(ferry_type type) {
    return (fy_family)(type & 0xff);
}

/* The size of a type that is known to be valid. */
static inline int64_t fy_type_bytes(ferry_type type) {
    return type >> 8;
}

/* The type of a complex number's parts; any other type as it is. */
static inline ferry_type fy_type_component(ferry_type type) {
    if (type == FERRY_C64) return FERRY_F32;
    return type == FERRY_C128 ? FERRY_F64 : type;
}

/* "f32", "opaque(12)" */
fy_phrase fy_type_phrase(ferry_type type);

#endif
