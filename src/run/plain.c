#include "run/plain.h"

#include "memory/handle.h"
#include "memory/pool.h"
#include "program/argument.h"

#include <string.h>

enum { MOST_ARGUMENTS = 32 };

typedef struct plain_call {
    fy_setting settings[MOST_ARGUMENTS];
    fy_block *blocks[MOST_ARGUMENTS];
    size_t block_count;
} plain_call;

static bool take_number(const ferry_parameter *parameter, const ferry_arg *number,
                        fy_setting *setting) {
    if (parameter->kind != FERRY_PARAMETER_VALUE || !fy_parameter_is_scalar(parameter))
        return false;

    /* The stamp is the value, so it doubles as the value's storage. */
    *setting = (fy_setting){parameter->size, &setting->stamp[1], {FY_STAMP_BYTES, 0}, 0};
    return !fy_number_convert(number, parameter->type, &setting->stamp[1]);
}

/* Needs the lock. An array that is bit for bit what ferry_alloc returned, but for its name, is
 * valid and contiguous. */
static fy_block *take_array(const ferry_queue *queue, const ferry_parameter *parameter,
                            const ferry_array *array, fy_setting *setting) {
    if (!array || parameter->kind != FERRY_PARAMETER_GLOBAL || array->type != parameter->type ||
        array->place != FERRY_PLACE_DEVICE || array->access != FERRY_READ_WRITE)
        return NULL;

    fy_block *block = fy_handle_find(array->handle);
    if (!block || block->context != queue->context || !block->storage.buffer || block->leases ||
        memcmp(array, &block->as_allocated, offsetof(ferry_array, name)) != 0)
        return NULL;
    if (parameter->lanes > 1 && (!array->ndim || array->shape[array->ndim - 1] *
                                                     fy_type_bytes(array->type) % parameter->size))
        return NULL;
    if (fy_block_begin_use(block, queue->timeline)) return NULL;

    block->holders++;
    *setting = (fy_setting){sizeof(cl_mem),
                            &block->storage.buffer,
                            {FY_STAMP_BLOCK, block->serial},
                            array->ndim ? array->shape[0] * array->strides[0]
                                        : fy_type_bytes(array->type)};
    return block;
}

static bool take_all(const ferry_queue *queue, const ferry_signature *signature,
                     const ferry_arg *arguments, plain_call *call) {
    bool plain = true;

    fy_lock(&fy_memory_lock);
    for (size_t i = 0; i < signature->parameter_count && plain; i++) {
        const ferry_parameter *parameter = signature->parameters[i];
        const ferry_arg *argument = &arguments[i];

        if (argument->flags || argument->reserved) {
            plain = false;
        } else if (argument->kind == FY_ARG_ARRAY) {
            fy_block *block = take_array(queue, parameter, argument->as.array, &call->settings[i]);
            if (block) call->blocks[call->block_count++] = block;
            plain = block != NULL;
        } else {
            plain =
                fy_arg_is_number(argument) && take_number(parameter, argument, &call->settings[i]);
        }
    }
    fy_unlock(&fy_memory_lock);
    return plain;
}

bool fy_launch_plain(ferry_queue *queue, fy_instance *instance, const fy_grid *grid,
                     const ferry_arg *arguments, ferry_status *status) {
    const ferry_signature *signature = &instance->signature->about;
    plain_call call;

    if (signature->parameter_count > MOST_ARGUMENTS ||
        instance->limits.local_memory > queue->context->device->about.local_memory)
        return false;

    call.block_count = 0;
    bool plain = take_all(queue, signature, arguments, &call);
    if (plain) *status = fy_instance_submit(instance, queue->timeline, grid, call.settings);
    fy_pool_let_go(call.blocks, call.block_count, queue->timeline);
    return plain;
}
