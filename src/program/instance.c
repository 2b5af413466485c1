#include "program/instance.h"

#include "base/trace.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

ferry_status fy_kernel_choice_failure(const fy_build *build, const char *name) {
    const fy_signatures *all = &build->signatures;
    fy_text list = {0};

    if (!all->count)
        return fy_invalid("the program has no kernel; does its function say `kernel`?");
    for (size_t i = 0; i < all->count; i++)
        fy_text_print(&list, "%s%s", i ? ", " : "", all->list[i]->name);
    if (name)
        fy_set_message("there is no kernel \"%s\" on %s; the program has: %s", name,
                       build->context->device->about.name, fy_text_string(&list));
    else
        fy_set_message("the program has %zu kernels, so name one: %s", all->count,
                       fy_text_string(&list));
    fy_text_free(&list);
    return FERRY_ERROR_INVALID;
}

static ferry_status ask(const fy_instance *instance, cl_uint what, size_t size, void *value) {
    return FY_CALL(GetKernelWorkGroupInfo, instance->handle, instance->build->context->device->id,
                   what, size, value, NULL);
}

/* Before any argument is set, since those add to the local memory. */
static ferry_status ask_limits(fy_instance *instance) {
    ferry_kernel_limits *limits = &instance->limits;
    size_t group_size = 0;
    size_t multiple = 0;

    ferry_status status = ask(instance, CL_KERNEL_WORK_GROUP_SIZE, sizeof group_size, &group_size);
    if (!status)
        status =
            ask(instance, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, sizeof multiple, &multiple);
    if (!status)
        status = ask(instance, CL_KERNEL_LOCAL_MEM_SIZE, sizeof(cl_ulong), &limits->local_memory);
    if (!status)
        status =
            ask(instance, CL_KERNEL_PRIVATE_MEM_SIZE, sizeof(cl_ulong), &limits->private_memory);
    limits->max_group_size = group_size ? group_size : 1;
    limits->group_multiple = multiple;
    return status;
}

ferry_status fy_instance_create(const fy_build *build, const char *name, fy_instance **result) {
    const fy_signature *signature = fy_signatures_find(&build->signatures, name);
    if (!signature) return fy_kernel_choice_failure(build, name);

    fy_instance *instance =
        calloc(1, sizeof *instance + signature->about.parameter_count * sizeof(fy_setting));
    if (!instance) return fy_no_host_memory();
    instance->build = build;
    instance->signature = signature;
    fy_mutex_init(&instance->lock);

    ferry_status status = fy_create_kernel(build->handle, name, &instance->handle);
    if (!status) status = ask_limits(instance);
    if (status) fy_instance_destroy(instance);
    else *result = instance;
    return status;
}

void fy_instance_destroy(fy_instance *instance) {
    if (!instance) return;
    if (instance->handle) fy_cl.ReleaseKernel(instance->handle);
    fy_mutex_destroy(&instance->lock);
    free(instance);
}

static ferry_status set_arguments(fy_instance *instance, const fy_setting *settings) {
    const ferry_signature *signature = &instance->signature->about;

    for (cl_uint i = 0; i < signature->parameter_count; i++) {
        const fy_setting *wanted = &settings[i];
        fy_setting *current = &instance->current[i];
        if (wanted->stamp[0] && wanted->size == current->size &&
            !memcmp(wanted->stamp, current->stamp, sizeof wanted->stamp))
            continue;

        *current = (fy_setting){0};
        ferry_status status =
            FY_CALL(SetKernelArg, instance->handle, i, wanted->size, wanted->bytes);
        if (status) return fy_within(status, signature->parameters[i]->declaration);
        *current = *wanted;
    }
    return FERRY_OK;
}

/* A driver that understates its limits is given the benefit of the doubt, and may then refuse. */
static ferry_status explain_refusal(const fy_instance *instance, const fy_grid *grid,
                                    cl_int error) {
    uint64_t group = (uint64_t)grid->local[0] * grid->local[1] * grid->local[2];
    uint64_t limit = instance->limits.max_group_size;

    if (group <= limit || (error != CL_OUT_OF_RESOURCES && error != CL_INVALID_WORK_GROUP_SIZE))
        return fy_check(error, "clEnqueueNDRangeKernel");
    return fy_invalid("a group of %" PRIu64 " work-items needs more registers or memory than the "
                      "device has: %s. Groups of up to %" PRIu64 " fit",
                      group, fy_error_name(error).text, limit);
}

/* Ferry's own kernels are named after the call that they serve. */
static void introduce(const fy_instance *instance, const fy_grid *grid, const fy_setting *settings,
                      fy_subject *launch) {
    const ferry_signature *signature = &instance->signature->about;
    const char *call = fy_span_name();

    launch->activity = FERRY_ACTIVITY_KERNEL;
    launch->name = fy_has_word("ferry_run ferry_stream", call)
                       ? fy_name_of(signature->name)
                       : fy_name_within(call, signature->name);
    launch->items = 1;
    for (cl_uint axis = 0; axis < grid->ndim; axis++)
        launch->items *= grid->global[axis];
    for (size_t i = 0; i < signature->parameter_count; i++)
        launch->bytes += (uint64_t)settings[i].array_bytes;
    fy_subject_begin(launch);
    if (launch->active) fy_subject_route("");
}

/* Some drivers take more than they report, so this too is asked only after a refusal. */
static ferry_status blame_large_arguments(const fy_instance *instance, const fy_setting *settings,
                                          ferry_status status) {
    const fy_device *device = instance->build->context->device;
    size_t total = 0;
    size_t limit = 0;

    for (size_t i = 0; i < instance->signature->about.parameter_count; i++)
        total += settings[i].bytes ? settings[i].size : device->address_bits / 8;
    if (!fy_cl.GetDeviceInfo(device->id, CL_DEVICE_MAX_PARAMETER_SIZE, sizeof limit, &limit,
                             NULL) &&
        total > limit)
        fy_set_message("%s. The kernel's arguments take %zu bytes, and %s promises room for only "
                       "%zu; pass a large struct in an array, or give an op fewer inputs",
                       ferry_last_error(), total, device->about.name, limit);
    return status;
}

ferry_status fy_instance_submit(fy_instance *instance, fy_timeline *timeline, const fy_grid *grid,
                                const fy_setting *settings) {
    bool shifted = grid->offset[0] || grid->offset[1] || grid->offset[2];
    cl_int error = CL_SUCCESS;
    FY_SUBJECT(launch);

    if (fy_tracing()) introduce(instance, grid, settings, &launch);
    fy_lock(&instance->lock);
    ferry_status status = set_arguments(instance, settings);
    if (!status)
        error = fy_cl.EnqueueNDRangeKernel(timeline->handle, instance->handle, grid->ndim,
                                           shifted ? grid->offset : NULL, grid->global,
                                           grid->local[0] ? grid->local : NULL, 0, NULL, NULL);
    fy_unlock(&instance->lock);

    if (error) status = explain_refusal(instance, grid, error);
    if (status) return blame_large_arguments(instance, settings, status);
    return fy_timeline_submitted(timeline);
}
