/* Ferry's own kernels, each built once for a context, on first use. */
#ifndef FY_PROGRAM_BUILTIN_H
#define FY_PROGRAM_BUILTIN_H

#include "device/queue.h"
#include "program/instance.h"

/* A .cl file that the build embedded: NAME.cl becomes `fy_NAME_cl`. */
typedef struct fy_embedded {
    const char *name;
    const char *source;
} fy_embedded;

/* Queues a kernel over `items` work-items or, by way of padding, a few more. `flags` picks one of
 * the file's variants. The settings are trusted, and not checked. */
ferry_status fy_builtin_submit(ferry_queue *queue, const fy_embedded *file, const char *flags,
                               int64_t items, const fy_setting *settings);

#define FY_SETTING(lvalue) ((fy_setting){.size = sizeof(lvalue), .bytes = &(lvalue)})
#define FY_BUFFER_SETTING(lvalue) ((fy_setting){.size = sizeof(cl_mem), .bytes = &(lvalue)})

#endif
