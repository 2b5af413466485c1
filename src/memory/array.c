#include "memory/array.h"

#include "base/checked.h"
#include "base/names.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

static_assert(sizeof(void *) != 8 || sizeof(ferry_array) == 192, "ferry_array has a fixed size");

/* No extent passes this, so sums of a few extents and offsets cannot overflow. */
#define LARGEST (INT64_C(1) << 60)

static bool refuse(ferry_array *flawed, ferry_array reason) {
    *flawed = reason;
    return false;
}

static bool measure_axes(const ferry_array *array, fy_extent *extent, ferry_array *flawed) {
    int64_t item = fy_type_bytes(array->type);
    fy_extent result = {.count = 1, .bytes = item, .high = item, .contiguous = true};
    bool empty = false;

    for (int axis = array->ndim - 1; axis >= 0; axis--) {
        int64_t length = array->shape[axis];
        int64_t stride = array->strides[axis];
        int64_t reach = 0;
        if (length < 0) return refuse(flawed, FY_FLAWED(FY_FLAW_LENGTH, axis, length));
        empty |= length == 0;
        if (length <= 1) continue;

        int64_t *bound = stride < 0 ? &result.low : &result.high;
        result.contiguous &= stride == result.bytes;
        if (!fy_multiply(result.bytes, length, &result.bytes) ||
            !fy_multiply(length - 1, stride, &reach) || !fy_add(*bound, reach, bound) ||
            result.bytes > LARGEST || *bound > LARGEST || *bound < -LARGEST)
            return refuse(flawed, FY_FLAWED(FY_FLAW_TOO_LARGE, axis, length, stride));
        result.count *= length;
    }
    *extent = empty ? (fy_extent){.contiguous = true} : result;
    return true;
}

static bool fields_agree(const ferry_array *array) {
    for (size_t i = 0; i < FY_LENGTH(array->reserved); i++) {
        if (array->reserved[i]) return false;
    }
    if (array->loan && array->place != FERRY_PLACE_HOST) return false;
    return array->place <= FERRY_PLACE_IMAGE && array->offset >= 0 && array->offset <= LARGEST &&
           (array->place == FERRY_PLACE_HOST) == (array->handle == 0);
}

bool fy_array_measure(const ferry_array *array, fy_extent *extent, ferry_array *flawed) {
    if (!array->place) return refuse(flawed, *array);
    if (!fields_agree(array)) return refuse(flawed, FY_FLAWED(FY_FLAW_CORRUPT, 0));
    if (!ferry_type_size(array->type)) return refuse(flawed, FY_FLAWED(FY_FLAW_TYPE, array->type));
    if (array->ndim > FERRY_MAX_DIMS) return refuse(flawed, FY_FLAWED(FY_FLAW_NDIM, array->ndim));
    if (array->access > FERRY_WRITE_ONLY)
        return refuse(flawed, FY_FLAWED(FY_FLAW_ACCESS, array->access));
    if (!measure_axes(array, extent, flawed)) return false;
    if (array->place == FERRY_PLACE_HOST && !array->data && extent->count)
        return refuse(flawed, FY_FLAWED(FY_FLAW_NULL, extent->count));
    return true;
}

#define N "%" PRId64

static fy_phrase explain(const ferry_array *flawed) {
    const int64_t *n = flawed->shape;

    switch ((fy_flaw)flawed->state) {
    case FY_FLAW_UNSET:
        return fy_phrase_of("it is all zeros: it was freed, or ferry_alloc failed or never ran");
    case FY_FLAW_TYPE: return fy_phrase_of("0x%" PRIx64 " is not an element type", (uint64_t)n[0]);
    case FY_FLAW_NDIM: return fy_phrase_of("it has " N " axes, and the limit is 8", n[0]);
    case FY_FLAW_LENGTH: return fy_phrase_of("axis " N " has the negative length " N, n[0], n[1]);
    case FY_FLAW_TOO_LARGE:
        return fy_phrase_of("its size overflows at axis " N ", of length " N "; the limit is 2^60 "
                            "bytes",
                            n[0], n[1]);
    case FY_FLAW_NULL: return fy_phrase_of("its pointer is NULL, for " N " elements", n[0]);
    case FY_FLAW_ACCESS: return fy_phrase_of(N " is not a ferry_access", n[0]);
    case FY_FLAW_AXIS: return fy_phrase_of("a view asked for axis " N " of " N " axes", n[0], n[1]);
    case FY_FLAW_SLICE:
        return fy_phrase_of("the slice " N ":" N " does not lie within axis " N ", of length " N,
                            n[0], n[1], n[2], n[3]);
    case FY_FLAW_STEP: return fy_phrase_of("a view asked for a step of 0");
    case FY_FLAW_INDEX:
        return fy_phrase_of("index " N " is outside axis " N ", of length " N, n[0], n[1], n[2]);
    case FY_FLAW_ORDER:
        return fy_phrase_of("ferry_view_permute needs each of the " N " axes once", n[0]);
    case FY_FLAW_RESHAPE_COUNT:
        return fy_phrase_of(N " elements cannot be reshaped to (%s)", n[0],
                            fy_joined(flawed->strides, flawed->ndim, ", ").text);
    case FY_FLAW_RESHAPE_STRIDES:
        return fy_phrase_of("its strides do not allow that reshape; copy it to a contiguous array");
    case FY_FLAW_BROADCAST:
        return fy_phrase_of("axis " N ", of length " N ", cannot be broadcast to (%s)", n[0], n[1],
                            fy_joined(flawed->strides, flawed->ndim, ", ").text);
    case FY_FLAW_RETYPE:
        return fy_phrase_of("to view " N "-byte elements as " N "-byte ones, the last axis must be "
                            "contiguous and divide evenly",
                            n[0], n[1]);
    case FY_FLAW_PROMISE:
        return fy_phrase_of("ferry_view_access cannot change an array that is %s-only",
                            n[0] == FERRY_READ_ONLY ? "read" : "write");
    case FY_FLAW_CORRUPT: break;
    }
    return fy_phrase_of("its fields were overwritten or never set");
}

ferry_status fy_array_validate(const ferry_array *array, fy_extent *extent) {
    ferry_array flawed;

    if (fy_array_measure(array, extent, &flawed)) return FERRY_OK;
    if (flawed.ndim > FERRY_MAX_DIMS) flawed = FY_FLAWED(FY_FLAW_CORRUPT, 0);
    return fy_invalid("the array is invalid: %s", explain(&flawed).text);
}

ferry_array fy_array_layout(ferry_type type, ferry_shape shape, ferry_place place) {
    if (shape.ndim < 0 || shape.ndim > FERRY_MAX_DIMS) return FY_FLAWED(FY_FLAW_NDIM, shape.ndim);

    ferry_array array = {.type = type, .place = (uint8_t)place, .ndim = (uint8_t)shape.ndim};
    int64_t stride = (int64_t)ferry_type_size(type);
    if (!stride) return FY_FLAWED(FY_FLAW_TYPE, type);
    for (int axis = array.ndim - 1; axis >= 0; axis--) {
        array.shape[axis] = shape.lengths[axis];
        array.strides[axis] = stride;
        if (!fy_multiply(stride, fy_max(1, shape.lengths[axis]), &stride)) stride = 0;
    }

    fy_extent extent;
    measure_axes(&array, &extent, &array);
    return array;
}

ferry_array fy_array_packed(ferry_array array) {
    ferry_array packed = array;

    packed.offset = 0;
    for (int axis = 0; axis < array.ndim; axis++) {
        int64_t own = fy_abs(array.strides[axis]);
        int64_t stride = fy_type_bytes(array.type);
        for (int other = 0; other < array.ndim; other++) {
            int64_t theirs = fy_abs(array.strides[other]);
            if (theirs < own || (theirs == own && other > axis)) stride *= array.shape[other];
        }
        packed.strides[axis] = array.strides[axis] < 0 ? -stride : stride;
        if (array.strides[axis] < 0) packed.offset += (array.shape[axis] - 1) * stride;
    }
    return packed;
}

void fy_array_shift(ferry_array *array, int64_t bytes) {
    if (array->data) array->data = (char *)array->data + bytes;
    if (array->handle) array->offset += bytes;
}

fy_phrase fy_array_phrase(const ferry_array *array) {
    return fy_phrase_of("%s[%s]", fy_type_phrase(array->type).text,
                        fy_joined(array->shape, array->ndim, ", ").text);
}

ferry_array ferry_wrap(const void *data, ferry_type type, ferry_shape shape, const int64_t *strides,
                       ferry_access access) {
    ferry_array array = fy_array_layout(type, shape, FERRY_PLACE_HOST);
    if (!array.place) return array;
    if ((unsigned)access > FERRY_WRITE_ONLY) return FY_FLAWED(FY_FLAW_ACCESS, access);

    /* `access` stands in for the const that is dropped here. */
    memcpy(&array.data, &data, sizeof data);
    array.access = (uint8_t)access;
    if (strides) memcpy(array.strides, strides, array.ndim * sizeof *strides);

    fy_extent extent;
    fy_array_measure(&array, &extent, &array);
    return array;
}

ferry_array ferry_array_named(ferry_array array, const char *name) {
    if (array.place) array.name = fy_name_of(name);
    return array;
}

int64_t ferry_array_elements(ferry_array array) {
    fy_extent extent;
    return fy_array_measure(&array, &extent, &array) ? extent.count : 0;
}

ferry_shape ferry_array_shape(ferry_array array) {
    ferry_shape shape = {0};
    if (!array.place || array.ndim > FERRY_MAX_DIMS) return shape;
    shape.ndim = array.ndim;
    memcpy(shape.lengths, array.shape, array.ndim * sizeof *array.shape);
    return shape;
}
