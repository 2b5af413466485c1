/* Carries array arguments to the kernel and back, as planned. */
#include "memory/guard.h"
#include "run/call.h"
#include "run/launch.h"
#include "transfer/copy.h"

static size_t span_of(const fy_passenger *leader) {
    return (size_t)leader->binding.operand.extent.high;
}

static bool is_among(const fy_passenger *leader, fy_cargo cargo) {
    return cargo & (leader->binding.operand.block ? FY_BLOCKS : FY_ORDINARY_MEMORY);
}

static ferry_status wrap_host(const fy_context *context, fy_passenger *leader) {
    cl_mem_flags access = leader->needs.may_write ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY;
    cl_int error = CL_SUCCESS;

    leader->buffer =
        fy_cl.CreateBuffer(context->handle, CL_MEM_USE_HOST_PTR | access, span_of(leader),
                           leader->binding.operand.array.data, &error);
    leader->owns_buffer = !error;
    return fy_check(error, "clCreateBuffer");
}

/* The limit on constant memory holds for a whole buffer, however little of it the array is. The
 * driver with fragile sub-buffers does not enforce it. */
static ferry_status take_from_block(const fy_context *context, fy_passenger *leader) {
    const fy_operand *operand = fy_passenger_on_device(leader);
    const fy_storage *storage = &operand->block->storage;
    cl_buffer_region region = {(size_t)(storage->origin + operand->array.offset), span_of(leader)};
    bool too_long = leader->needs.constant && !context->device->quirks.fragile_sub_buffers &&
                    (uint64_t)storage->size > context->device->about.constant_memory;
    cl_int error = CL_SUCCESS;

    leader->buffer = fy_buffer_of(operand);
    if (!operand->array.offset && !too_long) return FERRY_OK;
    leader->buffer = fy_cl.CreateSubBuffer(fy_whole_buffer(storage), 0,
                                           CL_BUFFER_CREATE_TYPE_REGION, &region, &error);
    leader->owns_buffer = !error;
    return fy_check(error, "clCreateSubBuffer");
}

static ferry_status make_buffer(ferry_queue *queue, fy_passenger *leader) {
    if (leader->passage == FY_PASS_NOTHING) return FERRY_OK;
    if (leader->passage == FY_PASS_IN_PLACE) return wrap_host(queue->context, leader);

    const fy_operand *given = &leader->binding.operand;
    ferry_status status = FERRY_OK;
    if (leader->isolated) status = fy_operand_isolate(queue, given, &leader->temporary);
    else if (leader->passage == FY_PASS_TEMPORARY)
        status = fy_operand_twin(queue, given, &leader->temporary);
    return status ? status : take_from_block(queue->context, leader);
}

/* An array goes whole, gaps and all, since a kernel may step over its strides as it likes. That is
 * also one transfer. Only its elements come back. */
static ferry_status fill_temporary(ferry_queue *queue, const fy_passenger *leader) {
    fy_operand to = fy_operand_span(&leader->temporary);
    fy_operand from = fy_operand_span(&leader->binding.operand);
    return fy_copy(queue, &to, &from);
}

static void set_buffer(fy_setting *setting, const fy_passenger *leader) {
    static void *const none = NULL;

    *setting = (fy_setting){.size = sizeof(cl_mem),
                            .bytes = leader ? (const void *)&leader->buffer : &none};
    if (!leader || leader->owns_buffer) return;
    setting->stamp[0] = FY_STAMP_BLOCK;
    setting->stamp[1] = fy_passenger_on_device(leader)->block->serial;
}

ferry_status fy_call_make_buffers(fy_call *call) {
    ferry_status status = FERRY_OK;

    for (size_t i = 0; i < call->count && !status; i++) {
        fy_passenger *each = &call->passengers[i];
        if (!each->binding.is_array) continue;
        status = fy_within(make_buffer(call->queue, each), each->binding.parameter->declaration);
        if (!status) set_buffer(&call->settings[i], each->leader);
        call->settings[i].array_bytes = fy_distinct_bytes(&each->binding.operand);
    }
    return status;
}

ferry_status fy_call_carry_in(fy_call *call, fy_cargo cargo) {
    ferry_status status = FERRY_OK;

    for (size_t i = 0; i < call->count && !status; i++) {
        const fy_passenger *each = &call->passengers[i];
        if (each->passage == FY_PASS_TEMPORARY && each->needs.input && is_among(each, cargo))
            status = fill_temporary(call->queue, each);
    }
    return status;
}

ferry_status fy_publish_bytes(fy_timeline *timeline, cl_mem buffer, size_t offset, size_t size) {
    cl_int error = CL_SUCCESS;

    void *memory = fy_cl.EnqueueMapBuffer(timeline->handle, buffer, CL_FALSE, CL_MAP_READ, offset,
                                          size, 0, NULL, NULL, &error);
    ferry_status status = fy_timeline_submit(timeline, error, "clEnqueueMapBuffer");
    if (error) return status;
    ferry_status unmapped =
        FY_SUBMIT(timeline, EnqueueUnmapMemObject, buffer, memory, 0, NULL, NULL);
    return unmapped ? unmapped : status;
}

ferry_status fy_call_carry_out(fy_call *call, fy_cargo cargo) {
    ferry_status status = FERRY_OK;

    for (size_t i = 0; i < call->count && !status; i++) {
        const fy_passenger *each = &call->passengers[i];
        if (!each->needs.keeps_writes || !is_among(each, cargo)) continue;
        if (each->passage == FY_PASS_IN_PLACE)
            status = fy_publish_bytes(call->queue->timeline, each->buffer, 0, span_of(each));
        if (each->passage == FY_PASS_TEMPORARY)
            status = fy_copy(call->queue, &each->binding.operand, &each->temporary);
    }
    return status;
}

void fy_call_close(fy_call *call) {
    for (size_t i = 0; i < call->count; i++) {
        fy_passenger *each = &call->passengers[i];
        if (!each->binding.is_array) continue;

        if (each->owns_buffer) fy_cl.ReleaseMemObject(each->buffer);
        fy_operand_close(call->queue, &each->temporary);
        fy_operand_close(call->queue, &each->binding.operand);
    }
}
