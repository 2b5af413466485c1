/* A build: one recipe made ready for one context. */
#ifndef FY_PROGRAM_BUILD_H
#define FY_PROGRAM_BUILD_H

#include "program/archive.h"
#include "program/casts.h"
#include "program/compiler.h"

typedef struct fy_build {
    fy_context *context; /* borrowed: the build's owner keeps it open */
    cl_program handle;
    fy_signatures signatures;
    fy_casts casts;
    char *log;
    ferry_program_info about;
    struct fy_build *next; /* for its owner */
} fy_build;

/* Whether a kernel of the build might write through the parameter. */
static inline bool fy_may_write(const fy_build *build, const ferry_parameter *parameter) {
    return !parameter->is_const ||
           (build->casts.drop_const && parameter->kind != FERRY_PARAMETER_CONSTANT);
}

/* What a kernel of the build might assume of the parameter's pointer. */
static inline uint32_t fy_alignment_for(const fy_build *build, const ferry_parameter *parameter) {
    bool typed = parameter->alignment && !build->casts.change_type;
    return typed ? parameter->alignment : (uint32_t)build->context->device->about.alignment;
}

/* Takes the first of these that serves: `saved`, which may be NULL; the disk cache; the compiler.
 */
ferry_status fy_build_create(fy_context *context, const fy_recipe *recipe, fy_archive *saved,
                             fy_build **result);
void fy_build_destroy(fy_build *build);

/* Appends the build as an archive. It leaves the error message alone. */
cl_int fy_build_encode(const fy_build *build, const fy_recipe *recipe, fy_text *file);

#endif
