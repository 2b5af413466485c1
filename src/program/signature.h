/* The signatures of a program's kernels. */
#ifndef FY_PROGRAM_SIGNATURE_H
#define FY_PROGRAM_SIGNATURE_H

#include "base/arena.h"
#include "driver/driver.h"
#include "memory/type.h"

#include <ferry/program.h>

typedef struct fy_parameter {
    ferry_parameter about;
    const char *type_name; /* as the driver spells it, without the star; only while building */
} fy_parameter;

typedef struct fy_signature {
    ferry_signature about;
    fy_parameter *parameters;
} fy_signature;

/* Start from {0}. All of it lives in the arena. */
typedef struct fy_signatures {
    fy_arena arena;
    size_t count;
    fy_signature *kernels;
    const ferry_signature **list;
} fy_signatures;

/* To fill one in: reserve the kernels, reserve each one's parameters, set their fields, and finish,
 * which sorts the kernels and derives the rest. All are false if memory ran out. */
bool fy_signatures_reserve(fy_signatures *all, size_t count);
bool fy_signature_reserve(fy_signatures *all, fy_signature *kernel, size_t parameter_count);
bool fy_signatures_finish(fy_signatures *all);

/* NULL if there is no such kernel. */
const fy_signature *fy_signatures_find(const fy_signatures *all, const char *name);

void fy_signatures_free(fy_signatures *all);

/* OpenCL C's numeric types, for classifying parameters. */
typedef struct fy_scalar_name {
    const char *name;
    ferry_type type;
} fy_scalar_name;

enum { FY_SCALAR_COUNT = 11, FY_LANE_CHOICES = 6 };
extern const fy_scalar_name fy_scalar_names[FY_SCALAR_COUNT];
extern const uint32_t fy_lane_choices[FY_LANE_CHOICES];

/* "float", "float4" */
fy_phrase fy_numeric_name(const fy_scalar_name *scalar, uint32_t lanes);

static inline bool fy_parameter_is_scalar(const ferry_parameter *parameter) {
    return parameter->lanes == 1 && fy_type_family(parameter->type) != FY_OPAQUE;
}

void fy_parameter_set_numeric(ferry_parameter *parameter, ferry_type type, uint32_t lanes);

#endif
