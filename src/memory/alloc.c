/* ferry_alloc and ferry_free. */
#include "base/settings.h"
#include "memory/array.h"
#include "memory/handle.h"
#include "memory/pool.h"

#include <ferry/memory.h>

static ferry_status read_options(const ferry_alloc_options *given, ferry_alloc_options *options) {
    ferry_status status = fy_options_read(given, options, sizeof *options);
    if (status) return status;

    if (!options->place) options->place = FERRY_PLACE_DEVICE;
    if (options->place != FERRY_PLACE_DEVICE && options->place != FERRY_PLACE_PINNED)
        return fy_invalid("the option `place` is %u; it takes FERRY_PLACE_DEVICE or "
                          "FERRY_PLACE_PINNED",
                          options->place);
    if (options->access > FERRY_WRITE_ONLY)
        return fy_invalid("the option `access` is %u, which is not a ferry_access",
                          options->access);
    return fy_option_switch("host_visible", options->host_visible);
}

static ferry_status allocate(ferry_queue *queue, ferry_type type, ferry_shape shape,
                             const ferry_alloc_options *options, ferry_array *result) {
    fy_extent extent;
    fy_block *block = NULL;

    ferry_array array = fy_array_layout(type, shape, options->place);
    array.handle = UINT64_MAX;
    ferry_status status = fy_array_validate(&array, &extent);
    if (status) return status;

    fy_storage_kind kind = fy_storage_kind_for(queue->context->device, options->place,
                                               options->access, options->host_visible);
    status = fy_pool_take(queue, kind, extent.bytes, &block);
    if (status) return fy_within(status, fy_array_phrase(&array).text);

    array.data = block->storage.host;
    array.access = (uint8_t)options->access;
    array.state = FY_OWNS;
    fy_lock(&fy_memory_lock);
    array.handle = fy_handle_open(block);
    block->as_allocated = array;
    fy_unlock(&fy_memory_lock);
    if (!array.handle) {
        fy_pool_let_go(&block, 1, NULL);
        return fy_no_host_memory();
    }
    *result = array;
    return FERRY_OK;
}

ferry_status ferry_alloc(ferry_queue *queue, ferry_type type, ferry_shape shape,
                         const ferry_alloc_options *options, ferry_array *array) {
    ferry_alloc_options settings;

    if (array) *array = (ferry_array){0};
    ferry_status status = fy_require(array);
    if (!status) status = fy_queue_check(queue);
    if (!status) status = read_options(options, &settings);
    if (!status) status = allocate(queue, type, shape, &settings, array);
    return fy_within(status, __func__);
}

static ferry_status release(ferry_array *array) {
    fy_extent extent;

    ferry_status status = fy_check_process();
    if (!status) status = fy_array_validate(array, &extent);
    if (status) return status;
    if (array->state != FY_OWNS)
        return fy_invalid("%s is a view or wrapped memory; free only what ferry_alloc returned",
                          fy_array_phrase(array).text);

    fy_lock(&fy_memory_lock);
    fy_block *block = fy_handle_find(array->handle);
    if (block) fy_handle_close(array->handle);
    fy_unlock(&fy_memory_lock);
    if (!block) return fy_invalid("%s was already freed", fy_array_phrase(array).text);

    fy_pool_let_go(&block, 1, NULL);
    *array = (ferry_array){0};
    return FERRY_OK;
}

ferry_status ferry_free(ferry_array *array) {
    if (!array || (!array->place && array->state == FY_FLAW_UNSET)) return FERRY_OK;
    return fy_within(release(array), __func__);
}
