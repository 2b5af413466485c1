/* A program: a recipe, and its builds for the devices that it has been used on. */
#ifndef FY_PROGRAM_PROGRAM_H
#define FY_PROGRAM_PROGRAM_H

#include "device/queue.h"
#include "program/build.h"

struct ferry_program {
    fy_references references;
    fy_recipe recipe;
    fy_mutex lock;
    fy_build *builds; /* the first never changes; each holds a reference to its context */
};

/* From a string, or from the file at `path` if `source` is NULL. */
ferry_status fy_program_create(ferry_queue *queue, const char *source, const char *path,
                               const ferry_build_options *options, ferry_program **program);

/* Ends a reference of Ferry's own, such as a kernel's. */
void fy_program_drop(ferry_program *program);

/* Builds it for the context if that has not happened yet. */
ferry_status fy_program_build_for(ferry_program *program, fy_context *context, fy_build **build);

#endif
