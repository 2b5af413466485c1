/* What is inside a ferry_arg, and how a number in one becomes a value of a given type. */
#ifndef FY_PROGRAM_ARGUMENT_H
#define FY_PROGRAM_ARGUMENT_H

#include "memory/type.h"

#include <ferry/argument.h>

typedef enum fy_arg_kind {
    FY_ARG_INT = 1,
    FY_ARG_UINT,
    FY_ARG_FLOAT,
    FY_ARG_ARRAY,
    FY_ARG_VALUE,
    FY_ARG_LOCAL,
    FY_ARG_NULL,
    FY_ARG_SAMPLER,

    /* Only streams take these. */
    FY_ARG_SOURCE,
    FY_ARG_SINK,
    FY_ARG_UPDATE,  /* a source; `size` holds the bytes of a pointer to the sink */
    FY_ARG_RECORDS, /* `size` holds the bytes of a pointer to the offsets' array */
    FY_ARG_CHUNK
} fy_arg_kind;

enum { FY_ARG_STRIDED = 1, FY_ARG_UNCHECKED = 2, FY_ARG_WHOLE = 4 };

/* Refuses what the ferry_arg_* functions cannot have made, and null pointers in it. */
ferry_status fy_arg_check(const ferry_arg *argument);

static inline bool fy_arg_is_number(const ferry_arg *argument) {
    return argument->kind >= FY_ARG_INT && argument->kind <= FY_ARG_FLOAT;
}

/* A FERRY_VALUE of one real or integer as a number; anything else as it is. */
ferry_arg fy_arg_unwrap_scalar(ferry_arg argument);

/* "the number 2.5", "an array f32[3]" */
fy_phrase fy_arg_phrase(const ferry_arg *argument);

/* Writes a number as an integer or real `type`: exactly, or to the nearest for a real. */
ferry_status fy_number_convert(const ferry_arg *number, ferry_type type, void *value);

#endif
