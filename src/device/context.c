#include "device/context.h"

#include "device/relay.h"

#include <stdlib.h>

/* Guards each device's `contexts`, and the step of a context's references to or from zero. */
static fy_mutex open_lock = FY_MUTEX_INIT;

static void destroy_context(fy_context *context) {
    for (int slot = FY_SLOT_COUNT - 1; slot >= 0; slot--) {
        void *state = atomic_load(&context->states[slot]);
        if (state) context->attachments[slot]->destroy(state);
    }
    fy_relay_dismiss();
    fy_timeline_release(context->service);
    if (context->handle) fy_cl.ReleaseContext(context->handle);
    fy_mutex_destroy(&context->lock);
    free(context);
}

static ferry_status create_handle(const fy_device *device, cl_context *handle) {
    cl_context_properties named[] = {CL_CONTEXT_PLATFORM,
                                     (cl_context_properties)device->platform.id, 0};
    cl_int error = CL_SUCCESS;

    *handle = fy_cl.CreateContext(device->platform.registered ? named : NULL, 1, &device->id, NULL,
                                  NULL, &error);
    return fy_check(error, "clCreateContext");
}

static ferry_status create_context(fy_device *device, cl_context handle, fy_context **result) {
    fy_context *context = calloc(1, sizeof *context);
    if (!context) return fy_no_host_memory();
    context->device = device;
    context->adopted = handle != NULL;
    fy_mutex_init(&context->lock);

    ferry_status status = handle ? FY_CALL(RetainContext, handle) : create_handle(device, &handle);
    if (!status) context->handle = handle;
    if (!status) status = fy_timeline_create(device, handle, false, &context->service);

    if (status) destroy_context(context);
    else *result = context;
    return status;
}

/* What points to the context for a handle, or else the end of the list. */
static fy_context **link_to(fy_device *device, cl_context handle) {
    fy_context **link = &device->contexts;
    while (*link && (handle ? (*link)->handle != handle : (*link)->adopted))
        link = &(*link)->next;
    return link;
}

static fy_device *listed_device(const ferry_device *device) {
    fy_device *devices = NULL;
    size_t count = 0;

    if (fy_devices(&devices, &count)) return NULL;
    for (size_t i = 0; i < count; i++) {
        if (&devices[i].about == device) return &devices[i];
    }
    return NULL;
}

ferry_status fy_context_open(const ferry_device *device, cl_context handle, fy_context **context) {
    fy_device *listed = listed_device(device);
    if (!listed)
        return fy_invalid(
            "`device` is not a pointer that ferry_device_find or ferry_device_at gave");

    fy_lock(&open_lock);
    fy_context **link = link_to(listed, handle);
    ferry_status status = *link ? FERRY_OK : create_context(listed, handle, link);
    if (!status) *context = fy_context_retain(*link);
    fy_unlock(&open_lock);
    return status;
}

fy_context *fy_context_any(const fy_device *device) {
    fy_lock(&open_lock);
    fy_context *context = device->contexts ? fy_context_retain(device->contexts) : NULL;
    fy_unlock(&open_lock);
    return context;
}

fy_context *fy_context_retain(fy_context *context) {
    fy_retain(&context->references);
    return context;
}

void fy_context_release(fy_context *context) {
    if (!context) return;

    size_t count = atomic_load(&context->references);
    while (count > 1) {
        if (atomic_compare_exchange_weak(&context->references, &count, count - 1)) return;
    }

    fy_lock(&open_lock);
    bool last = fy_drop(&context->references);
    if (last) *link_to(context->device, context->handle) = context->next;
    fy_unlock(&open_lock);
    if (last) destroy_context(context);
}

ferry_status fy_context_state(fy_context *context, const fy_attachment *attachment, void **state) {
    *state = atomic_load(&context->states[attachment->slot]);
    if (*state) return FERRY_OK;

    ferry_status status = FERRY_OK;
    fy_lock(&context->lock);
    *state = atomic_load(&context->states[attachment->slot]);
    if (!*state) {
        status = attachment->create(context, state);
        context->attachments[attachment->slot] = attachment;
        if (!status) atomic_store(&context->states[attachment->slot], *state);
    }
    fy_unlock(&context->lock);
    return status;
}
