#include "device/context.h"

#include <stdlib.h>

/* Guards each device's `context`, and the step of a context's references to or from zero. */
static fy_mutex open_lock = FY_MUTEX_INIT;

static void destroy_context(fy_context *context) {
    for (int slot = FY_SLOT_COUNT - 1; slot >= 0; slot--) {
        void *state = atomic_load(&context->states[slot]);
        if (state) context->attachments[slot]->destroy(state);
    }
    fy_timeline_release(context->service);
    if (context->handle) fy_cl.ReleaseContext(context->handle);
    fy_mutex_destroy(&context->lock);
    free(context);
}

static ferry_status create_context(fy_device *device) {
    fy_context *context = calloc(1, sizeof *context);
    if (!context) return fy_no_host_memory();
    context->device = device;
    fy_mutex_init(&context->lock);

    cl_int error = CL_SUCCESS;
    cl_context_properties named[] = {CL_CONTEXT_PLATFORM,
                                     (cl_context_properties)device->platform.id, 0};
    context->handle = fy_cl.CreateContext(device->platform.registered ? named : NULL, 1,
                                          &device->id, NULL, NULL, &error);
    ferry_status status = fy_check(error, "clCreateContext");
    if (!status) status = fy_timeline_create(device, context->handle, false, &context->service);

    if (status) destroy_context(context);
    else device->context = context;
    return status;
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

ferry_status fy_context_open(const ferry_device *device, fy_context **context) {
    fy_device *listed = listed_device(device);
    if (!listed)
        return fy_invalid(
            "`device` is not a pointer that ferry_device_find or ferry_device_at gave");

    fy_lock(&open_lock);
    ferry_status status = listed->context ? FERRY_OK : create_context(listed);
    if (!status) *context = fy_context_retain(listed->context);
    fy_unlock(&open_lock);
    return status;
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
    if (last) context->device->context = NULL;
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
