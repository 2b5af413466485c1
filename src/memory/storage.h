/* Memory straight from the driver. */
#ifndef FY_MEMORY_STORAGE_H
#define FY_MEMORY_STORAGE_H

#include "device/context.h"

#include <ferry/array.h>

/* Storage can be reused only for a request of its own kind. */
typedef struct fy_storage_kind {
    ferry_place place; /* device or pinned */
    cl_mem_flags flags;
} fy_storage_kind;

typedef struct fy_storage {
    fy_storage_kind kind;
    int64_t size;
    cl_mem buffer; /* NULL if it is empty, or pinned on a CPU device, where all memory is equal */
    char *host;    /* pinned memory's address */
} fy_storage;

fy_storage_kind fy_storage_kind_for(const fy_device *device, ferry_place place, ferry_access access,
                                    bool host_visible);

/* Commits the memory now. Leaves the error message alone, as the caller may make room and retry. */
cl_int fy_storage_create(fy_context *context, fy_storage_kind kind, int64_t size,
                         fy_storage *storage);

/* No queued work may still use pinned storage. On NVIDIA this waits for the whole device. */
void fy_storage_destroy(fy_context *context, fy_storage *storage);

#endif
