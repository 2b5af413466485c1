/* The oracle for layouts: each element's place, worked out one index at a time. */
#ifndef TESTS_MODEL_H
#define TESTS_MODEL_H

#include "support.h"

/* Bytes from the first element to the one that is `index`-th in C order. */
static inline int64_t model_offset(const ferry_array *array, int64_t index) {
    int64_t offset = 0;

    for (int axis = array->ndim - 1; axis >= 0; axis--) {
        offset += index % array->shape[axis] * array->strides[axis];
        index /= array->shape[axis];
    }
    return offset;
}

/* A random view of a one-dimensional array with this shape: some start, order of axes, gaps and
 * directions. It takes at most 3 * (length + 1) elements for each axis, multiplied, plus 8. */
static inline ferry_array random_view(ferry_array base, ferry_shape shape) {
    ferry_shape order = {.ndim = shape.ndim};
    ferry_shape outer = {.ndim = shape.ndim};
    int64_t steps[FERRY_MAX_DIMS] = {0};
    int64_t count = 1;
    bool plain = !random_below(4);

    for (int i = 0; i < shape.ndim; i++) {
        int64_t other = plain || random_below(2) ? i : random_below(i + 1);
        order.lengths[i] = order.lengths[other];
        order.lengths[other] = i;
    }
    for (int i = 0; i < shape.ndim; i++) {
        steps[i] = plain ? 1 : (const int64_t[]){1, 1, 1, -1, 2, -3}[random_below(6)];
        int64_t length = shape.lengths[i] * llabs(steps[i]) + (!plain && !random_below(3));
        count *= outer.lengths[order.lengths[i]] = length;
    }

    int64_t start = random_below(2) * random_below(9);
    ferry_array view = ferry_view_reshape(ferry_view_slice(base, 0, start, start + count), outer);
    view = ferry_view_permute(view, order);
    for (int i = 0; i < shape.ndim; i++)
        view = ferry_view_slice(ferry_view_step(view, i, steps[i]), i, 0, shape.lengths[i]);
    OK(ferry_array_check(view));
    return view;
}

/* Up to three axes, of lengths 1 to 5, and now and then 0. */
static inline ferry_shape random_shape(void) {
    ferry_shape shape = {.ndim = random_below(4)};
    for (int i = 0; i < shape.ndim; i++)
        shape.lengths[i] = random_below(40) ? 1 + random_below(5) : 0;
    return shape;
}

/* Elements enough for a random view of a random shape. */
enum { MODEL_ELEMENTS = 16 * 16 * 16 + 8 };

#endif
