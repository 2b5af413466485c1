#include "program/sampler.h"

#include <ferry/argument.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
    PERIODIC = FERRY_SAMPLE_WRAP | FERRY_SAMPLE_MIRROR,
    EDGES = FERRY_SAMPLE_BORDER | PERIODIC,
    CHOICES = 2 * FERRY_SAMPLE_MIRROR
};

typedef struct samplers {
    _Atomic(cl_sampler) made[CHOICES];
} samplers;

static ferry_status create_samplers(fy_context *context, void **state) {
    (void)context;
    *state = calloc(1, sizeof(samplers));
    return *state ? FERRY_OK : fy_no_host_memory();
}

static void destroy_samplers(void *state) {
    samplers *all = state;

    for (int i = 0; i < CHOICES; i++) {
        if (all->made[i]) fy_cl.ReleaseSampler(all->made[i]);
    }
    free(all);
}

static ferry_status check_flags(uint64_t flags) {
    uint64_t edge = flags & EDGES;

    if (flags >= CHOICES)
        return fy_invalid("0x%" PRIx64 " is not a set of FERRY_SAMPLE_* flags", flags);
    if (edge & (edge - 1))
        return fy_invalid("a sampler takes only one of FERRY_SAMPLE_BORDER, _WRAP and _MIRROR");
    if ((flags & PERIODIC) && !(flags & FERRY_SAMPLE_NORMALIZED))
        return fy_invalid("FERRY_SAMPLE_WRAP and _MIRROR need FERRY_SAMPLE_NORMALIZED");
    return FERRY_OK;
}

static cl_addressing_mode addressing_for(uint64_t flags) {
    switch (flags & EDGES) {
    case FERRY_SAMPLE_BORDER: return CL_ADDRESS_CLAMP;
    case FERRY_SAMPLE_WRAP: return CL_ADDRESS_REPEAT;
    case FERRY_SAMPLE_MIRROR: return CL_ADDRESS_MIRRORED_REPEAT;
    default: return CL_ADDRESS_CLAMP_TO_EDGE;
    }
}

ferry_status fy_sampler_for(fy_context *context, uint64_t flags, cl_sampler *sampler) {
    static const fy_attachment attachment = {FY_SLOT_SAMPLERS, create_samplers, destroy_samplers};
    cl_int error = CL_SUCCESS;
    void *state = NULL;

    ferry_status status = check_flags(flags);
    if (!status) status = fy_context_state(context, &attachment, &state);
    if (status) return status;

    _Atomic(cl_sampler) *slot = &((samplers *)state)->made[flags];
    *sampler = atomic_load(slot);
    if (*sampler) return FERRY_OK;

    cl_sampler made = fy_cl.CreateSampler(
        context->handle, (flags & FERRY_SAMPLE_NORMALIZED) != 0, addressing_for(flags),
        flags & FERRY_SAMPLE_LINEAR ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, &error);
    if (error) return fy_check(error, "clCreateSampler");
    if (atomic_compare_exchange_strong(slot, sampler, made)) *sampler = made;
    else fy_cl.ReleaseSampler(made);
    return FERRY_OK;
}
