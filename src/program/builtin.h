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

enum { FY_MOST_FILES = 11 };

/* A program of Ferry's own: a prologue, then some files. If there is a `head`, it is put into the
 * prologue, after `head_at` bytes. */
typedef struct fy_builtin_source {
    const fy_text *prologue;
    const fy_embedded *const *files; /* ends with NULL */
    const fy_embedded *head;
    size_t head_at;
    bool divides_exactly; /* it follows from the prologue */
    int most_registers;   /* for NVIDIA's compiler, or 0 */
} fy_builtin_source;

typedef struct fy_builtin fy_builtin;

/* Finds or builds a program, and holds it until its release. */
ferry_status fy_builtin_take(fy_context *context, const fy_builtin_source *source,
                             fy_builtin **program);

/* The same, but a refusal by the compiler gives NULL and is no error. The context remembers it. */
ferry_status fy_builtin_try(fy_context *context, const fy_builtin_source *source,
                            fy_builtin **program);

void fy_builtin_release(fy_builtin *program);

/* Queues one of its kernels, or for NULL its only one, over `items` work-items in groups of
 * `group`. With a `group` of 0, Ferry picks one, and pads the items. */
ferry_status fy_builtin_launch(ferry_queue *queue, const fy_builtin *program, const char *kernel,
                               int64_t items, int64_t group, const fy_setting *settings);

/* Queues a file's kernel over `items` work-items or, by way of padding, a few more. `defines` picks
 * one of the file's variants. The settings are trusted, and not checked. */
ferry_status fy_builtin_submit(ferry_queue *queue, const fy_embedded *file, const char *defines,
                               int64_t items, const fy_setting *settings);

#define FY_SETTING(lvalue) ((fy_setting){.size = sizeof(lvalue), .bytes = &(lvalue)})
#define FY_BUFFER_SETTING(lvalue) ((fy_setting){.size = sizeof(cl_mem), .bytes = &(lvalue)})

#endif
