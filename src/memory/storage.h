/* Memory straight from the driver. */
#ifndef FY_MEMORY_STORAGE_H
#define FY_MEMORY_STORAGE_H

#include "memory/image.h"

/* Storage can be reused only for a request of its own kind. */
typedef struct fy_storage_kind {
    ferry_place place; /* not ordinary host memory */
    cl_mem_flags flags;
    fy_image_form image;
} fy_storage_kind;

typedef struct fy_storage {
    fy_storage_kind kind;
    int64_t size;
    cl_mem buffer; /* NULL if it is empty, or pinned on a CPU device, where all memory is equal */
    char *host;    /* pinned memory's address */
    bool lent;     /* that memory is the program's */
    cl_mem parent; /* of a sub-buffer: one that was adopted, or has guards */
    int64_t origin;
    int64_t guard; /* the bytes on each side in the parent, which it then owns; see guard.h */
    int64_t skew;  /* a device may run on an adopted buffer's host memory: its address modulo 128 */
} fy_storage;

fy_storage_kind fy_storage_kind_for(const fy_device *device, ferry_place place, ferry_access access,
                                    bool host_visible);

bool fy_storage_kinds_match(const fy_storage_kind *a, const fy_storage_kind *b);

/* Pins the program's memory. */
ferry_status fy_storage_pin(fy_context *context, char *memory, int64_t size, bool writable,
                            fy_storage *storage);

/* Commits the memory now. Leaves the error message alone, as the caller may make room and retry. */
cl_int fy_storage_create(fy_context *context, fy_storage_kind kind, int64_t size,
                         fy_storage *storage);

/* No queued work may still use pinned storage. On NVIDIA this waits for the whole device. */
void fy_storage_destroy(fy_context *context, fy_storage *storage);

/* The buffer that `origin` counts from. */
static inline cl_mem fy_whole_buffer(const fy_storage *storage) {
    return storage->parent ? storage->parent : storage->buffer;
}

#endif
