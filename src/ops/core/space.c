#include "ops/core/space.h"

#include <string.h>

static void remeasure(fy_use_of *uses, int count) {
    ferry_array flawed;

    for (int i = 0; i < count; i++)
        fy_array_measure(&uses[i].operand.array, &uses[i].operand.extent, &flawed);
}

static void swap(int64_t *numbers, int a, int b) {
    int64_t kept = numbers[a];
    numbers[a] = numbers[b];
    numbers[b] = kept;
}

void fy_space_permute(fy_use_of *uses, int count, const int *order) {
    for (int i = 0; i < count; i++) {
        ferry_array *array = &uses[i].operand.array;
        ferry_array before = *array;
        for (int axis = 0; axis < array->ndim; axis++) {
            array->shape[axis] = before.shape[order[axis]];
            array->strides[axis] = before.strides[order[axis]];
        }
    }
    remeasure(uses, count);
}

/* Axes along which the array does not move count as its slowest. */
static uint64_t pace_of(const ferry_array *array, int axis) {
    return array->shape[axis] == 1 ? UINT64_MAX : (uint64_t)fy_abs(array->strides[axis]) - 1;
}

unsigned fy_space_order(fy_use_of *uses, int count, int lead, int from, int to, unsigned marked) {
    const ferry_array *model = &uses[lead].operand.array;

    for (int next = from + 1; next < to; next++) {
        for (int axis = next; axis > from && pace_of(model, axis - 1) < pace_of(model, axis);
             axis--) {
            for (int i = 0; i < count; i++) {
                swap(uses[i].operand.array.shape, axis - 1, axis);
                swap(uses[i].operand.array.strides, axis - 1, axis);
            }
            if ((marked >> axis ^ marked >> (axis - 1)) & 1) marked ^= 3U << (axis - 1);
        }
    }
    remeasure(uses, count);
    return marked;
}

void fy_space_face(fy_use_of *uses, int count, int lead, unsigned axes) {
    for (int axis = 0; axis < uses[lead].operand.array.ndim; axis++) {
        if (!(axes >> axis & 1) || uses[lead].operand.array.strides[axis] >= 0) continue;
        for (int i = 0; i < count; i++) {
            ferry_array *array = &uses[i].operand.array;
            fy_array_shift(array, (array->shape[axis] - 1) * array->strides[axis]);
            array->strides[axis] = array->shape[axis] > 1 ? -array->strides[axis] : 0;
        }
    }
    remeasure(uses, count);
}

void fy_space_follow(fy_use_of *uses, int count, int lead, int from, int to) {
    fy_space_face(uses, count, lead, (1U << to) - (1U << from));
    fy_space_order(uses, count, lead, from, to, 0);
}

static bool continues(const fy_use_of *uses, int count, int slower, int faster) {
    for (int i = 0; i < count; i++) {
        const ferry_array *array = &uses[i].operand.array;
        int64_t span = 0;
        if (!fy_multiply(array->shape[faster], array->strides[faster], &span) ||
            span != array->strides[slower])
            return false;
    }
    return true;
}

static void drop_axis(ferry_array *array, int axis) {
    size_t after = (size_t)(--array->ndim - axis) * sizeof(int64_t);

    memmove(&array->shape[axis], &array->shape[axis + 1], after);
    memmove(&array->strides[axis], &array->strides[axis + 1], after);
    array->shape[array->ndim] = array->strides[array->ndim] = 0;
}

int fy_space_merge(fy_use_of *uses, int count, int from, int to) {
    for (int axis = from; axis < to;) {
        bool single = uses->operand.array.shape[axis] == 1;
        if (!single && !(axis > from && continues(uses, count, axis - 1, axis))) {
            axis++;
            continue;
        }
        for (int i = 0; i < count; i++) {
            ferry_array *array = &uses[i].operand.array;
            if (!single) {
                array->shape[axis - 1] *= array->shape[axis];
                array->strides[axis - 1] = array->strides[axis];
            }
            drop_axis(array, axis);
        }
        to--;
    }
    remeasure(uses, count);
    return to - from;
}

void fy_space_slice(fy_use_of *uses, int count, int axis, int64_t start, int64_t stop) {
    for (int i = 0; i < count; i++) {
        ferry_array *array = &uses[i].operand.array;
        fy_array_shift(array, start * array->strides[axis]);
        array->shape[axis] = stop - start;
    }
    remeasure(uses, count);
}

int fy_space_lead(const fy_use_of *uses, int count) {
    int64_t most = -1;
    int lead = 0;

    for (int i = 0; i < count; i++) {
        int64_t bytes = uses[i].use ? fy_without_repeats(&uses[i].operand).extent.bytes : -1;
        if (bytes <= most) continue;
        most = bytes;
        lead = i;
    }
    return lead;
}

fy_use_of fy_space_positions(ferry_shape shape, unsigned axes) {
    ferry_array array = {.handle = UINT64_MAX,
                         .type = FERRY_U8,
                         .place = FERRY_PLACE_DEVICE,
                         .ndim = (uint8_t)shape.ndim};
    int64_t stride = 1;

    for (int axis = array.ndim - 1; axis >= 0; axis--) {
        array.shape[axis] = shape.lengths[axis];
        if (!(axes >> axis & 1)) continue;
        array.strides[axis] = stride;
        stride *= shape.lengths[axis];
    }

    fy_use_of use = {.operand.array = array};
    remeasure(&use, 1);
    return use;
}
