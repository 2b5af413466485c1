/* ferry_fill and ferry_zero. */
#include "base/checked.h"
#include "base/trace.h"
#include "program/argument.h"
#include "program/builtin.h"
#include "transfer/aside.h"

#include <ferry/copy.h>
#include <stdlib.h>
#include <string.h>

/* Drivers' own fills run at a fraction of the memory's speed. */
#define SMALLEST_BY_KERNEL (16 * FY_MIB)

#define LARGEST_TILE (4 * FY_MIB)

enum { VECTOR = 16, LONGEST_PATTERN = 128 };

extern const fy_embedded fy_fill_cl;

/* The shortest run that an element repeats, if the driver can take it as a pattern; else 0. */
static int64_t pattern_size(const char *element, int64_t size) {
    for (int64_t pattern = 1; pattern <= LONGEST_PATTERN && size % pattern == 0; pattern *= 2) {
        if (!memcmp(element, element + pattern, (size_t)(size - pattern))) return pattern;
    }
    return 0;
}

static ferry_status submit_fill(ferry_queue *queue, cl_mem buffer, int64_t start, int64_t end,
                                const char *pattern, int64_t size) {
    if (start == end) return FERRY_OK;
    return FY_SUBMIT(queue->timeline, EnqueueFillBuffer, buffer, pattern, (size_t)size,
                     (size_t)start, (size_t)(end - start), 0, NULL, NULL);
}

/* NVIDIA counts patterns from the buffer's start in 31 bits, and past that writes astray or hangs.
 * So the rest is copied from a tile. */
static ferry_status fill_by_driver(ferry_queue *queue, cl_mem buffer, int64_t start, int64_t end,
                                   const char *pattern, int64_t size) {
    int64_t reach = fy_max(start, fy_min(end, size << 30));
    int64_t bytes = fy_min(end - reach, LARGEST_TILE);
    fy_operand tile;

    if (!bytes) return submit_fill(queue, buffer, start, end, pattern, size);
    ferry_status status = fy_operand_temporary(queue, FERRY_U8, FERRY_SHAPE(bytes), &tile);
    if (!status) status = submit_fill(queue, buffer, start, reach, pattern, size);
    if (!status) status = submit_fill(queue, fy_buffer_of(&tile), 0, bytes, pattern, size);
    for (int64_t at = reach; at < end && !status; at += bytes)
        status = FY_SUBMIT(queue->timeline, EnqueueCopyBuffer, fy_buffer_of(&tile), buffer, 0,
                           (size_t)at, (size_t)fy_min(bytes, end - at), 0, NULL, NULL);
    fy_operand_close(queue, &tile);
    return status;
}

/* The operand has no gaps, and starts at a multiple of the pattern's size. */
static ferry_status fill_dense(ferry_queue *queue, const fy_operand *to, const char *pattern,
                               int64_t size) {
    cl_mem buffer = fy_buffer_of(to);
    int64_t start = to->array.offset + to->extent.low;
    int64_t end = start + to->extent.bytes;
    if (to->extent.bytes < SMALLEST_BY_KERNEL || size > VECTOR ||
        to->block->storage.skew % VECTOR || fy_buffer_has_flag(to, CL_MEM_READ_ONLY))
        return fill_by_driver(queue, buffer, start, end, pattern, size);

    char vector[VECTOR];
    for (int i = 0; i < VECTOR; i++)
        vector[i] = pattern[i % size];
    cl_long first = fy_divide_up(start, VECTOR);
    cl_long count = end / VECTOR - first;
    fy_setting settings[] = {FY_BUFFER_SETTING(buffer), FY_SETTING(first), FY_SETTING(count),
                             FY_SETTING(vector)};

    ferry_status status = fy_builtin_submit(queue, &fy_fill_cl, "", count, settings);
    if (!status) status = fill_by_driver(queue, buffer, start, first * VECTOR, pattern, size);
    if (!status)
        status = fill_by_driver(queue, buffer, (first + count) * VECTOR, end, pattern, size);
    return status;
}

static ferry_status repeat(ferry_queue *queue, const fy_operand *to, const fy_operand *one) {
    fy_operand repeated =
        fy_operand_view(one, ferry_view_broadcast(one->array, ferry_array_shape(to->array)));
    return fy_copy(queue, to, &repeated);
}

static ferry_status fill_host(ferry_queue *queue, const fy_operand *to, const fy_operand *one) {
    const char *element = one->array.data;
    if (!fy_is_dense(to) || pattern_size(element, one->extent.bytes) != 1)
        return repeat(queue, to, one);

    ferry_status status = fy_timeline_wait(queue->timeline);
    if (!status)
        memset((char *)to->array.data + to->extent.low, *element, (size_t)to->extent.bytes);
    return status;
}

static ferry_status fill(ferry_queue *queue, const fy_operand *to, const char *element) {
    const ferry_shape single = {0};
    ferry_type type = to->array.type;
    int64_t pattern = pattern_size(element, fy_type_bytes(type));
    fy_operand on_host =
        fy_operand_of_host(ferry_wrap(element, type, single, NULL, FERRY_READ_ONLY));

    if (!to->extent.count) return to->block ? FERRY_OK : fy_timeline_wait(queue->timeline);
    if (!to->block) return fill_host(queue, to, &on_host);
    if (!fy_on_device(to)) return fy_fill_aside(queue, to, &on_host, fill_host);
    if (!fy_is_image(to) && fy_is_dense(to) && pattern &&
        (to->array.offset + to->extent.low) % pattern == 0)
        return fill_dense(queue, to, element, pattern);

    fy_operand on_device;
    ferry_status status = fy_operand_temporary(queue, type, single, &on_device);
    if (!status)
        status = pattern ? fill_dense(queue, &on_device, element, pattern)
                         : fy_fill_aside(queue, &on_device, &on_host, fy_copy);
    if (!status) status = repeat(queue, to, &on_device);
    fy_operand_close(queue, &on_device);
    return status;
}

/* `element` starts as zeros. */
static ferry_status make_element(const ferry_arg *given, ferry_type type, char *element) {
    ferry_status status = fy_arg_check(given);
    if (status) return status;

    ferry_arg value = given->flags & FY_ARG_UNCHECKED ? *given : fy_arg_unwrap_scalar(*given);
    bool opaque = fy_type_family(type) == FY_OPAQUE;
    if (fy_arg_is_number(&value) && !opaque)
        return fy_number_convert(&value, fy_type_component(type), element);

    bool agrees = opaque || (value.flags & FY_ARG_UNCHECKED) ||
                  fy_type_component(value.type) == fy_type_component(type) ||
                  (fy_type_family(type) == FY_COMPLEX && fy_type_family(value.type) == FY_OPAQUE);
    if (value.kind != FY_ARG_VALUE || value.size != (uint64_t)fy_type_bytes(type) || !agrees)
        return fy_invalid("an array of %s cannot be filled with %s", fy_type_phrase(type).text,
                          fy_arg_phrase(&value).text);
    memcpy(element, value.as.bytes, value.size);
    return FERRY_OK;
}

/* With zeros if `value` is NULL. */
static ferry_status fill_operand(ferry_queue *queue, const fy_operand *to, const ferry_arg *value) {
    if (fy_on_device(to) && fy_is_foreign(queue, to))
        return fy_invalid("the array belongs to another device, %s; use a queue on that one",
                          to->block->context->device->about.name);

    char *element = calloc(1, (size_t)fy_type_bytes(to->array.type));
    ferry_status status = element ? fy_operand_check_writable(to) : fy_no_host_memory();
    if (!status && value) status = make_element(value, to->array.type, element);
    if (!status) status = fill(queue, to, element);
    free(element);
    return status;
}

static ferry_status fill_array(ferry_queue *queue, const ferry_array *array,
                               const ferry_arg *value) {
    fy_operand to;

    ferry_status status = fy_queue_check(queue);
    if (!status) status = fy_operand_open(queue, array, &to);
    if (status) return status;
    status = fill_operand(queue, &to, value);
    fy_operand_close(queue, &to);
    return status;
}

ferry_status ferry_fill_with(ferry_queue *queue, ferry_array array, ferry_arg value) {
    FY_TRACE_AS("ferry_fill");
    return fy_within(fill_array(queue, &array, &value), "ferry_fill");
}

ferry_status ferry_zero(ferry_queue *queue, ferry_array array) {
    FY_TRACE_CALL();
    return fy_within(fill_array(queue, &array, NULL), __func__);
}
