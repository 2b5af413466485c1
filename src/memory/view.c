/* The ferry_view_* functions. Each takes its array by value, and turns that copy into the view. */
#include "base/checked.h"
#include "memory/array.h"

#include <string.h>

/* False if the array is invalid, which it then says why. */
static bool borrow(ferry_array *array, fy_extent *extent) {
    if (!fy_array_measure(array, extent, array)) return false;
    array->state &= FY_FROZEN | FY_STAGING;
    return true;
}

static bool borrow_axis(ferry_array *array, int axis, fy_extent *extent) {
    if (!borrow(array, extent)) return false;
    if (axis >= 0 && axis < array->ndim) return true;
    *array = FY_FLAWED(FY_FLAW_AXIS, axis, array->ndim);
    return false;
}

/* An invalid array that also carries the shape that was asked for. */
static ferry_array flawed_for(ferry_array flawed, ferry_shape shape) {
    flawed.ndim = (uint8_t)shape.ndim;
    memcpy(flawed.strides, shape.lengths, sizeof flawed.strides);
    return flawed;
}

/* The array's memory under another layout's type, shape and strides. */
static ferry_array laid_out_as(ferry_array array, const ferry_array *layout) {
    array.ndim = layout->ndim;
    memcpy(array.shape, layout->shape, sizeof array.shape);
    memcpy(array.strides, layout->strides, sizeof array.strides);
    return array;
}

ferry_array ferry_view_slice(ferry_array array, int axis, int64_t start, int64_t stop) {
    fy_extent extent;
    if (!borrow_axis(&array, axis, &extent)) return array;
    if (start < 0 || start > stop || stop > array.shape[axis])
        return FY_FLAWED(FY_FLAW_SLICE, start, stop, axis, array.shape[axis]);

    if (extent.count && start < stop) fy_array_shift(&array, start * array.strides[axis]);
    array.shape[axis] = stop - start;
    return array;
}

ferry_array ferry_view_step(ferry_array array, int axis, int64_t step) {
    fy_extent extent;
    if (!borrow_axis(&array, axis, &extent)) return array;
    if (step == 0) return FY_FLAWED(FY_FLAW_STEP, 0);

    int64_t length = array.shape[axis];
    if (step < 0 && extent.count) fy_array_shift(&array, (length - 1) * array.strides[axis]);
    array.shape[axis] = fy_divide_up(length, step == INT64_MIN ? INT64_MAX : fy_abs(step));
    if (array.shape[axis] > 1) array.strides[axis] *= step;
    return array;
}

ferry_array ferry_view_index(ferry_array array, int axis, int64_t index) {
    fy_extent extent;
    if (!borrow_axis(&array, axis, &extent)) return array;
    if (index < 0 || index >= array.shape[axis])
        return FY_FLAWED(FY_FLAW_INDEX, index, axis, array.shape[axis]);

    if (extent.count) fy_array_shift(&array, index * array.strides[axis]);
    array.ndim--;
    for (int i = axis; i < array.ndim; i++) {
        array.shape[i] = array.shape[i + 1];
        array.strides[i] = array.strides[i + 1];
    }
    array.shape[array.ndim] = array.strides[array.ndim] = 0;
    return array;
}

ferry_array ferry_view_permute(ferry_array array, ferry_shape order) {
    fy_extent extent;
    if (!borrow(&array, &extent)) return array;
    if (order.ndim != array.ndim) return FY_FLAWED(FY_FLAW_ORDER, array.ndim);

    ferry_array view = array;
    bool taken[FERRY_MAX_DIMS] = {false};
    for (int i = 0; i < array.ndim; i++) {
        int64_t axis = order.lengths[i];
        if (axis < 0 || axis >= array.ndim || taken[axis])
            return FY_FLAWED(FY_FLAW_ORDER, array.ndim);
        taken[axis] = true;
        view.shape[i] = array.shape[axis];
        view.strides[i] = array.strides[axis];
    }
    return view;
}

ferry_array ferry_view_transpose(ferry_array array) {
    ferry_shape order = ferry_array_shape(array);
    for (int64_t i = 0; i < order.ndim; i++)
        order.lengths[i] = order.ndim - 1 - i;
    return ferry_view_permute(array, order);
}

/* Fills in a length of -1. False unless the shape then has `count` elements. */
static bool complete_shape(ferry_shape *shape, int64_t count) {
    int64_t known = 1;
    int64_t *open = NULL;

    for (int64_t *length = shape->lengths; length < shape->lengths + shape->ndim; length++) {
        if (*length == -1 && !open) open = length;
        else if (*length < 0 || !fy_multiply(known, *length, &known)) return false;
    }
    if (!open) return known == count;
    if (!known || count % known) return false;
    *open = count / known;
    return true;
}

/* Works from the fastest axis out. `room` counts the evenly spaced elements that the old axes taken
 * so far still offer; a new axis may span old ones only where they continue each other. */
static bool restride(const ferry_array *old, ferry_array *layout) {
    int next = old->ndim - 1;
    int64_t room = 1;
    int64_t stride = 0;

    for (int axis = layout->ndim - 1; axis >= 0; axis--) {
        int64_t length = layout->shape[axis];
        if (length == 1) continue;
        for (; room % length; next--) {
            if (old->shape[next] == 1) continue;
            if (room == 1) stride = old->strides[next];
            else if (old->strides[next] != stride * room) return false;
            room *= old->shape[next];
        }
        layout->strides[axis] = stride;
        stride *= length;
        room /= length;
    }
    return true;
}

ferry_array ferry_view_reshape(ferry_array array, ferry_shape shape) {
    fy_extent extent;
    if (!borrow(&array, &extent)) return array;
    if (shape.ndim < 0 || shape.ndim > FERRY_MAX_DIMS) return FY_FLAWED(FY_FLAW_NDIM, shape.ndim);
    if (!complete_shape(&shape, extent.count))
        return flawed_for(FY_FLAWED(FY_FLAW_RESHAPE_COUNT, extent.count), shape);

    ferry_array layout = fy_array_layout(array.type, shape, FERRY_PLACE_HOST);
    if (!layout.place) return layout;
    if (!extent.contiguous && !restride(&array, &layout))
        return FY_FLAWED(FY_FLAW_RESHAPE_STRIDES, 0);
    return laid_out_as(array, &layout);
}

ferry_array ferry_view_broadcast(ferry_array array, ferry_shape shape) {
    fy_extent extent;
    if (!borrow(&array, &extent)) return array;
    ferry_array layout = fy_array_layout(array.type, shape, FERRY_PLACE_HOST);
    if (!layout.place) return layout;

    memset(layout.strides, 0, sizeof layout.strides);
    for (int axis = 0; axis < array.ndim; axis++) {
        int target = axis + layout.ndim - array.ndim;
        int64_t length = array.shape[axis];
        if (target < 0 || (length != 1 && length != layout.shape[target]))
            return flawed_for(FY_FLAWED(FY_FLAW_BROADCAST, axis, length), shape);
        if (length != 1) layout.strides[target] = array.strides[axis];
    }
    return laid_out_as(array, &layout);
}

ferry_array ferry_view_as(ferry_array array, ferry_type type) {
    fy_extent extent;
    if (!borrow(&array, &extent)) return array;

    int64_t from = fy_type_bytes(array.type);
    int64_t to = (int64_t)ferry_type_size(type);
    if (!to) return FY_FLAWED(FY_FLAW_TYPE, type);
    array.type = type;
    if (from == to) return array;

    int last = array.ndim - 1;
    if (last < 0 || (array.shape[last] > 1 && array.strides[last] != from) ||
        array.shape[last] * from % to)
        return FY_FLAWED(FY_FLAW_RETYPE, from, to);
    array.shape[last] = array.shape[last] * from / to;
    array.strides[last] = to;
    return array;
}

ferry_array ferry_view_access(ferry_array array, ferry_access access) {
    fy_extent extent;
    if (!borrow(&array, &extent)) return array;
    if ((unsigned)access > FERRY_WRITE_ONLY) return FY_FLAWED(FY_FLAW_ACCESS, access);
    if (array.access != FERRY_READ_WRITE && array.access != access)
        return FY_FLAWED(FY_FLAW_PROMISE, array.access);

    array.access = (uint8_t)access;
    return array;
}
