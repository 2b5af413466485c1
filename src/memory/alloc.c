#include "memory/alloc.h"

#include "base/census.h"
#include "base/checked.h"
#include "base/clock.h"
#include "base/settings.h"
#include "base/trace.h"
#include "memory/handle.h"
#include "memory/operand.h"

#include <ferry/memory.h>

static ferry_status check_option_place(const char *name, uint32_t value, bool fits,
                                       const char *place) {
    return !value || fits ? FERRY_OK : fy_invalid("the option `%s` is only for %s", name, place);
}

static ferry_status read_options(const ferry_alloc_options *given, ferry_alloc_options *options) {
    ferry_status status = fy_options_read(given, options, sizeof *options);
    if (status) return status;

    if (!options->place) options->place = FERRY_PLACE_DEVICE;
    if (options->place == FERRY_PLACE_HOST || options->place > FERRY_PLACE_IMAGE)
        return fy_invalid("the option `place` is %u; it takes FERRY_PLACE_DEVICE, "
                          "FERRY_PLACE_PINNED or FERRY_PLACE_IMAGE",
                          options->place);
    if (options->access > FERRY_WRITE_ONLY)
        return fy_invalid("the option `access` is %u, which is not a ferry_access",
                          options->access);

    bool image = options->place == FERRY_PLACE_IMAGE;
    status = fy_option_switch("host_visible", options->host_visible);
    if (!status) status = fy_option_switch("normalized", options->normalized);
    if (!status) status = fy_option_switch("bgra", options->bgra);
    if (!status) status = check_option_place("channels", options->channels, image, "images");
    if (!status) status = check_option_place("normalized", options->normalized, image, "images");
    if (!status) status = check_option_place("bgra", options->bgra, image, "images");
    if (!status)
        status = check_option_place("host_visible", options->host_visible, !image, "buffers");
    if (!status)
        status = check_option_place("pitched", options->pitched,
                                    options->place == FERRY_PLACE_DEVICE, "device buffers");
    return status;
}

/* The pitch is a whole number of elements too, so that a kernel can count it in those. */
static ferry_status add_pitch(const fy_device *device, uint32_t row_axes, ferry_array *array) {
    if (row_axes >= array->ndim)
        return fy_invalid("the option `pitched` makes rows of the last %u axes, and %s has none "
                          "before them",
                          row_axes, fy_array_phrase(array).text);
    if (fy_is_host(device)) return FERRY_OK;

    int64_t unit = (int64_t)device->about.alignment;
    while (unit % fy_type_bytes(array->type))
        unit += (int64_t)device->about.alignment;

    int axis = array->ndim - 1 - (int)row_axes;
    bool fits = fy_round_up(array->strides[axis], unit, &array->strides[axis]);
    for (; axis > 0 && fits; axis--)
        fits = fy_multiply(array->strides[axis], fy_max(1, array->shape[axis]),
                           &array->strides[axis - 1]);
    return fits ? FERRY_OK : fy_invalid("%s is too large to pad", fy_array_phrase(array).text);
}

static void enter_in_census(const fy_block *block, const ferry_array *array) {
    const char *kind = block->tenure == FY_ADOPTED ? "adopted array" : "device array";

    if (array->place == FERRY_PLACE_PINNED) kind = "pinned array";
    if (array->place == FERRY_PLACE_IMAGE) kind = "image";
    fy_census_add(FY_BY_HANDLE, array->handle, "%s %s", kind, fy_array_phrase(array).text);
}

ferry_status fy_array_publish(fy_block *block, ferry_array array, ferry_array *result) {
    fy_extent extent = {0};
    ferry_array unused;

    array.state |= FY_OWNS;
    fy_lock(&fy_memory_lock);
    array.handle = fy_handle_open(block);
    bool plain = fy_array_measure(&array, &extent, &unused) && extent.contiguous && !array.offset;
    block->as_allocated = plain && block->tenure != FY_ADOPTED ? array : (ferry_array){0};
    fy_unlock(&fy_memory_lock);
    if (!array.handle) {
        fy_pool_let_go(&block, 1, NULL);
        return fy_no_host_memory();
    }
    if (fy_checking()) enter_in_census(block, &array);
    *result = array;
    return FERRY_OK;
}

static ferry_status allocate(ferry_queue *queue, ferry_type type, ferry_shape shape,
                             const ferry_alloc_options *options, ferry_array *result) {
    const fy_device *device = queue->context->device;
    fy_storage_kind kind =
        fy_storage_kind_for(device, options->place, options->access, options->host_visible);
    fy_extent extent;
    fy_block *block = NULL;

    ferry_array array = fy_array_layout(type, shape, options->place);
    array.handle = UINT64_MAX;
    ferry_status status = fy_array_validate(&array, &extent);
    if (!status && options->pitched) status = add_pitch(device, options->pitched, &array);
    if (!status && options->pitched) status = fy_array_validate(&array, &extent);
    if (status) return status;

    /* The last row has its padding too. */
    int64_t size =
        options->pitched && extent.count ? array.shape[0] * array.strides[0] : extent.bytes;
    if (options->place == FERRY_PLACE_IMAGE)
        status = fy_image_form_for(queue->context, &array, options, kind.flags, &kind.image);
    if (!status) status = fy_pool_take(queue, &kind, size, true, &block);
    if (status) return fy_within(status, fy_array_phrase(&array).text);

    array.data = block->storage.host;
    array.access = (uint8_t)options->access;
    return fy_array_publish(block, array, result);
}

ferry_status ferry_alloc(ferry_queue *queue, ferry_type type, ferry_shape shape,
                         const ferry_alloc_options *options, ferry_array *array) {
    FY_TRACE_CALL();
    ferry_alloc_options settings;

    if (array) *array = (ferry_array){0};
    ferry_status status = fy_require(array);
    if (!status) status = fy_queue_check(queue);
    if (!status) status = read_options(options, &settings);
    if (!status) status = allocate(queue, type, shape, &settings, array);
    return fy_within(status, __func__);
}

static ferry_status pin(ferry_queue *queue, ferry_array array, ferry_array *result) {
    bool writable = array.access != FERRY_READ_ONLY;
    fy_block *block = NULL;
    fy_storage storage;
    fy_extent extent;

    ferry_status status = fy_array_validate(&array, &extent);
    if (status) return status;
    if (array.place != FERRY_PLACE_HOST || array.loan)
        return fy_invalid("the array %s is Ferry's own; only the program's memory can be pinned",
                          fy_array_phrase(&array).text);

    char *lowest = array.data ? (char *)array.data + extent.low : NULL;
    status = fy_storage_pin(queue->context, lowest, extent.high - extent.low, writable, &storage);
    if (!status) status = fy_pool_adopt(queue->context, storage, &block);
    if (status) return fy_within(status, fy_array_phrase(&array).text);

    array.place = FERRY_PLACE_PINNED;
    array.offset = -extent.low;
    array.access = writable ? FERRY_READ_WRITE : FERRY_READ_ONLY;
    array.state = writable ? 0 : FY_FROZEN;
    return fy_array_publish(block, array, result);
}

ferry_status ferry_pin(ferry_queue *queue, ferry_array host, ferry_array *pinned) {
    FY_TRACE_CALL();
    if (pinned) *pinned = (ferry_array){0};
    ferry_status status = fy_require(pinned);
    if (!status) status = fy_queue_check(queue);
    if (!status) status = pin(queue, host, pinned);
    return fy_within(status, __func__);
}

/* The program's memory must be its own again on return, so errands that hold it have to end. */
static void await_sole_hold(const fy_block *block) {
    for (fy_pacer pacer = {0};; fy_pace(&pacer)) {
        fy_lock(&fy_memory_lock);
        bool sole = block->holders == 1;
        fy_unlock(&fy_memory_lock);
        if (sole) return;
    }
}

static ferry_status release(ferry_array *array) {
    fy_extent extent;

    ferry_status status = fy_check_process();
    if (!status) status = fy_array_validate(array, &extent);
    if (status) return status;
    if (array->loan)
        return fy_invalid(
            "%s is lent by a lock or a mirror; use ferry_unlock or ferry_mirror_release",
            fy_array_phrase(array).text);
    if (!(array->state & FY_OWNS))
        return fy_invalid("%s is a view or wrapped memory; free only what ferry_alloc returned",
                          fy_array_phrase(array).text);

    fy_lock(&fy_memory_lock);
    fy_block *block = fy_handle_find(array->handle);
    if (block) fy_handle_close(array->handle);
    fy_unlock(&fy_memory_lock);
    if (!block) return fy_invalid("%s was already freed", fy_array_phrase(array).text);

    if (fy_checking()) fy_census_remove(FY_BY_HANDLE, array->handle);
    if (block->storage.lent) await_sole_hold(block);
    fy_pool_let_go(&block, 1, NULL);
    *array = (ferry_array){0};
    return FERRY_OK;
}

ferry_status ferry_free(ferry_array *array) {
    FY_TRACE_CALL();
    if (!array || (!array->place && array->state == FY_FLAW_UNSET)) return FERRY_OK;
    return fy_within(release(array), __func__);
}
