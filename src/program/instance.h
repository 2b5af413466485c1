/* An instance: one kernel of one build, ready to be queued from any thread. */
#ifndef FY_PROGRAM_INSTANCE_H
#define FY_PROGRAM_INSTANCE_H

#include "program/build.h"

enum { FY_STAMP_BYTES = 1, FY_STAMP_LOCAL, FY_STAMP_BLOCK };

/* An argument as the driver takes it. */
typedef struct fy_setting {
    size_t size;
    const void *bytes; /* NULL for local memory */
    /* An FY_STAMP_* and a number that stand for the value, or zeros. A setting with the same size
     * and stamp as the one before is not made again. */
    uint64_t stamp[2];
    int64_t array_bytes; /* for the summary */
} fy_setting;

/* A range as the driver takes it. */
typedef struct fy_grid {
    cl_uint ndim;
    size_t global[3];
    size_t local[3]; /* all 0: the driver chooses */
    size_t offset[3];
} fy_grid;

typedef struct fy_instance {
    const fy_build *build;
    const fy_signature *signature;
    ferry_kernel_limits limits;
    struct fy_instance *next; /* for its owner */

    fy_mutex lock; /* a cl_kernel holds one set of arguments, so it is set and queued under this */
    cl_kernel handle;
    fy_setting current[];
} fy_instance;

ferry_status fy_instance_create(const fy_build *build, const char *name, fy_instance **result);
void fy_instance_destroy(fy_instance *instance);

/* Takes one setting for each parameter. */
ferry_status fy_instance_submit(fy_instance *instance, fy_timeline *timeline, const fy_grid *grid,
                                const fy_setting *settings);

/* The kernels of a build, for a message. */
ferry_status fy_kernel_choice_failure(const fy_build *build, const char *name);

#endif
