/* An open device: the OpenCL context that its queues, arrays and programs share. A device has one
 * of Ferry's own, and one for each context that was adopted. */
#ifndef FY_DEVICE_CONTEXT_H
#define FY_DEVICE_CONTEXT_H

#include "device/timeline.h"

/* State that later layers keep for each context. It is made on first use, and destroyed with the
 * context, last in this list first. It must not hold a reference to its context. */
typedef enum fy_slot {
    FY_SLOT_SPARES,
    FY_SLOT_POOL,
    FY_SLOT_BUILTINS,
    FY_SLOT_FFT_PLANS,
    FY_SLOT_SAMPLERS,
    FY_SLOT_STAGING,
    FY_SLOT_COUNT
} fy_slot;

typedef struct fy_context fy_context;

typedef struct fy_attachment {
    fy_slot slot;
    ferry_status (*create)(fy_context *context, void **state);
    void (*destroy)(void *state);
} fy_attachment;

struct fy_context {
    fy_references references;
    fy_device *device;
    cl_context handle;
    bool adopted;
    fy_context *next; /* of the device */
    fy_timeline
        *service; /* for Ferry's own short errands, which must not wait behind users' work */

    fy_mutex lock;
    const fy_attachment *attachments[FY_SLOT_COUNT];
    _Atomic(void *) states[FY_SLOT_COUNT];
};

/* A reference to the device's context for `handle`, or for NULL to Ferry's own. It is created if it
 * is not open. */
ferry_status fy_context_open(const ferry_device *device, cl_context handle, fy_context **context);

/* A reference to one of the device's open contexts, or NULL if it has none. */
fy_context *fy_context_any(const fy_device *device);

fy_context *fy_context_retain(fy_context *context);
void fy_context_release(fy_context *context);

ferry_status fy_context_state(fy_context *context, const fy_attachment *attachment, void **state);

#endif
