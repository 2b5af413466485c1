#include "ops/promote.h"

#include "ops/element.h"

#include <math.h>

bool is_complex_type(ferry_type type) {
    return type == FERRY_C64 || type == FERRY_C128;
}

static bool is_integer_type(ferry_type type) {
    return !is_complex_type(type) && type != FERRY_F16 && type != FERRY_F32 && type != FERRY_F64;
}

static ferry_type part_of(ferry_type type) {
    if (!is_complex_type(type)) return type;
    return type == FERRY_C64 ? FERRY_F32 : FERRY_F64;
}

/* The bytes of the real type that holds its values. */
static size_t precision_of(ferry_type type) {
    return ferry_type_size(part_of(type)) * (is_integer_type(type) ? 2 : 1);
}

ferry_type promoted_type(ferry_type a, ferry_type b) {
    size_t precision = precision_of(a) > precision_of(b) ? precision_of(a) : precision_of(b);

    if (is_complex_type(a) || is_complex_type(b)) return precision > 4 ? FERRY_C128 : FERRY_C64;
    if (precision > 4 || (is_integer_type(a) && is_integer_type(b))) return FERRY_F64;
    return precision == 4 ? FERRY_F32 : FERRY_F16;
}

static uint16_t half_bits(double value) {
    double size = fabs(value);
    int sign = signbit(value) ? 0x8000 : 0;

    if (!(size < 65520)) return (uint16_t)(sign | (isnan(value) ? 0x7e00 : 0x7c00));
    int exponent = size < 0x1p-14 ? -14 : ilogb(size);
    return (uint16_t)(sign | (((exponent + 14) << 10) + (int)rint(ldexp(size, 10 - exponent))));
}

static void convert_part(void *to, ferry_type to_type, const void *from, ferry_type from_type) {
    double value = element_at(from, from_type);

    if (to_type == FERRY_F64) *(double *)to = value;
    else if (to_type == FERRY_F32) *(float *)to = (float)value;
    else *(uint16_t *)to = half_bits(value);
}

/* `to` holds zeros, which a real number keeps as its imaginary part. */
static void convert(ferry_array to, ferry_array from) {
    ferry_type to_part = part_of(to.type);
    ferry_type from_part = part_of(from.type);
    size_t size = ferry_type_size(to.type);
    size_t from_size = ferry_type_size(from.type);
    int64_t index[FERRY_MAX_DIMS] = {0};
    const char *source = from.data;
    char *end = (char *)to.data + (size_t)ferry_array_elements(to) * size;

    for (char *target = to.data; target < end; target += size) {
        convert_part(target, to_part, source, from_part);
        if (from_part != from.type)
            convert_part(target + size / 2, to_part, source + from_size / 2, from_part);

        int axis = from.ndim - 1;
        for (; axis >= 0 && ++index[axis] == from.shape[axis]; axis--) {
            source -= (from.shape[axis] - 1) * from.strides[axis];
            index[axis] = 0;
        }
        if (axis >= 0) source += from.strides[axis];
    }
}

cli_result task_copy_as(op_task *task, ferry_type type, ferry_array *array) {
    ferry_array given = *array;

    cli_result result = task_allocate(task, type, ferry_array_shape(given), array);
    if (!result) convert(*array, given);
    return result;
}

cli_result task_promote(op_task *task, ferry_type type, ferry_array *array) {
    return array->type == type ? CLI_OK : task_copy_as(task, type, array);
}
