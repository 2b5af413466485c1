#include "memory/storage.h"

#include "base/checked.h"
#include "base/checking.h"
#include "base/pages.h"
#include "memory/guard.h"

#include <string.h>

fy_storage_kind fy_storage_kind_for(const fy_device *device, ferry_place place, ferry_access access,
                                    bool host_visible) {
    fy_storage_kind kind = {.place = place, .flags = CL_MEM_READ_WRITE};
    if (place == FERRY_PLACE_PINNED) return kind;

    if (access == FERRY_READ_ONLY) kind.flags = CL_MEM_READ_ONLY;
    if (access == FERRY_WRITE_ONLY) kind.flags = CL_MEM_WRITE_ONLY;
    if (host_visible)
        kind.flags |=
            device->quirks.persistent_memory ? FY_PERSISTENT_MEMORY_AMD : CL_MEM_ALLOC_HOST_PTR;
    return kind;
}

bool fy_storage_kinds_match(const fy_storage_kind *a, const fy_storage_kind *b) {
    return a->place == b->place && a->flags == b->flags &&
           (a->place != FERRY_PLACE_IMAGE || !memcmp(&a->image, &b->image, sizeof a->image));
}

/* A CPU's large buffers are faster in huge pages, and a mapping tells where they lie. */
static cl_int enlarge_pages(fy_context *context, const fy_storage *storage) {
    cl_command_queue service = context->service->handle;
    cl_int error = CL_SUCCESS;

    void *memory =
        fy_cl.EnqueueMapBuffer(service, storage->buffer, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0,
                               (size_t)storage->size, 0, NULL, NULL, &error);
    if (error) return error;
    fy_pages_enlarge(memory, (size_t)storage->size);
    error = fy_cl.EnqueueUnmapMemObject(service, storage->buffer, memory, 0, NULL, NULL);
    cl_int finished = fy_cl.Finish(service);
    return error ? error : finished;
}

static cl_int create_device(fy_context *context, fy_storage *storage) {
    cl_int error = CL_SUCCESS;
    const fy_storage_kind *kind = &storage->kind;

    storage->buffer =
        kind->place == FERRY_PLACE_IMAGE
            ? fy_image_create(context, kind->flags, &kind->image, &error)
            : fy_cl.CreateBuffer(context->handle, kind->flags, (size_t)storage->size, NULL, &error);
    if (!error && fy_is_host(context->device) && kind->place == FERRY_PLACE_DEVICE &&
        storage->size >= 8 * FY_MIB)
        return enlarge_pages(context, storage);
    if (error || !context->device->quirks.allocates_lazily) return error;

    cl_command_queue service = context->service->handle;
    error = fy_cl.EnqueueMigrateMemObjects(service, 1, &storage->buffer,
                                           CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, NULL, NULL);
    cl_int finished = fy_cl.Finish(service);
    return error ? error : finished;
}

static cl_int create_guarded(fy_context *context, fy_storage *storage, int64_t guard) {
    fy_storage whole = {.kind = storage->kind, .size = storage->size + 2 * guard};
    cl_buffer_region middle = {(size_t)guard, (size_t)storage->size};

    cl_int error = create_device(context, &whole);
    storage->parent = whole.buffer;
    storage->origin = storage->guard = guard;
    if (error) return error;
    storage->buffer =
        fy_cl.CreateSubBuffer(whole.buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &middle, &error);
    return error;
}

/* Drivers pin a buffer's host side while it is mapped, and then move it by DMA to any other buffer.
 */
static cl_int create_pinned(fy_context *context, fy_storage *storage) {
    size_t size = (size_t)storage->size;
    cl_int error = CL_SUCCESS;

    if (fy_is_host(context->device)) {
        storage->host = fy_pages_allocate(size);
        return storage->host ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    }
    storage->buffer =
        fy_cl.CreateBuffer(context->handle, CL_MEM_ALLOC_HOST_PTR, size, NULL, &error);
    if (error) return error;
    storage->host =
        fy_cl.EnqueueMapBuffer(context->service->handle, storage->buffer, CL_TRUE,
                               CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL, NULL, &error);
    return error;
}

ferry_status fy_storage_pin(fy_context *context, char *memory, int64_t size, bool writable,
                            fy_storage *storage) {
    cl_int error = CL_SUCCESS;

    *storage =
        (fy_storage){.kind.place = FERRY_PLACE_PINNED, .size = size, .host = memory, .lent = true};
    if (!size || fy_is_host(context->device)) return FERRY_OK;

    /* A mapping for reading makes the driver write the memory, which read-only pages do not
     * survive. */
    cl_mem_flags flags = CL_MEM_USE_HOST_PTR | (writable ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY);
    cl_mem buffer = fy_cl.CreateBuffer(context->handle, flags, (size_t)size, memory, &error);
    if (error) return fy_check(error, "clCreateBuffer");
    fy_cl.EnqueueMapBuffer(context->service->handle, buffer, CL_TRUE,
                           writable ? CL_MAP_READ | CL_MAP_WRITE : CL_MAP_WRITE_INVALIDATE_REGION,
                           0, (size_t)size, 0, NULL, NULL, &error);
    if (error) fy_cl.ReleaseMemObject(buffer);
    else storage->buffer = buffer;
    return fy_check(error, "clEnqueueMapBuffer");
}

cl_int fy_storage_create(fy_context *context, fy_storage_kind kind, int64_t size,
                         fy_storage *storage) {
    *storage = (fy_storage){.kind = kind, .size = size};
    if (!size) return CL_SUCCESS;

    bool checked = fy_checking() && kind.place == FERRY_PLACE_DEVICE;
    int64_t guard = checked ? fy_guard_size(context->device, size) : 0;
    cl_int error = CL_SUCCESS;
    if (kind.place == FERRY_PLACE_PINNED) error = create_pinned(context, storage);
    else if (guard) error = create_guarded(context, storage, guard);
    else error = create_device(context, storage);
    if (error) fy_storage_destroy(context, storage);
    return error;
}

void fy_storage_destroy(fy_context *context, fy_storage *storage) {
    if (storage->host && storage->buffer) {
        cl_command_queue service = context->service->handle;
        fy_cl.EnqueueUnmapMemObject(service, storage->buffer, storage->host, 0, NULL, NULL);
        fy_cl.Finish(service);
    }
    if (storage->buffer) fy_cl.ReleaseMemObject(storage->buffer);
    else if (!storage->lent) fy_pages_free(storage->host);
    if (storage->guard && storage->parent) fy_cl.ReleaseMemObject(storage->parent);
    *storage = (fy_storage){0};
}
