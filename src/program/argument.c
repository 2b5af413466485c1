#include "program/argument.h"

#include "memory/array.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

static_assert(sizeof(ferry_arg) == 32, "ferry_arg has a fixed size");

ferry_arg ferry_arg_int(int64_t number) {
    return (ferry_arg){.kind = FY_ARG_INT, .as.integer = number};
}

ferry_arg ferry_arg_uint(uint64_t number) {
    return (ferry_arg){.kind = FY_ARG_UINT, .as.natural = number};
}

ferry_arg ferry_arg_float(double number) {
    return (ferry_arg){.kind = FY_ARG_FLOAT, .as.real = number};
}

ferry_arg ferry_arg_array(const ferry_array *array) {
    return (ferry_arg){.kind = FY_ARG_ARRAY, .as.array = array};
}

ferry_arg ferry_arg_value(const void *bytes, size_t size, ferry_type type) {
    return (ferry_arg){.kind = FY_ARG_VALUE, .type = type, .size = size, .as.bytes = bytes};
}

ferry_arg ferry_arg_local(int64_t count) {
    return (ferry_arg){.kind = FY_ARG_LOCAL, .as.integer = count};
}

ferry_arg ferry_arg_null(void) {
    return (ferry_arg){.kind = FY_ARG_NULL};
}

ferry_arg ferry_arg_sampler(uint32_t flags) {
    return (ferry_arg){.kind = FY_ARG_SAMPLER, .as.natural = flags};
}

ferry_arg ferry_arg_strided(ferry_arg array) {
    array.flags |= FY_ARG_STRIDED;
    return array;
}

ferry_arg ferry_arg_unchecked(ferry_arg argument) {
    argument.flags |= FY_ARG_UNCHECKED;
    return argument;
}

ferry_status fy_arg_check(const ferry_arg *argument) {
    if (argument->kind < FY_ARG_INT || argument->kind > FY_ARG_CHUNK || argument->reserved ||
        argument->flags > (FY_ARG_STRIDED | FY_ARG_UNCHECKED | FY_ARG_WHOLE))
        return fy_invalid("it was not made by a ferry_arg_* function");
    if (argument->kind == FY_ARG_ARRAY && !argument->as.array)
        return fy_invalid("it points to no array; use FERRY_NULL for a null pointer");
    if (argument->kind == FY_ARG_VALUE && (!argument->as.bytes || !argument->size))
        return fy_invalid("it is a value with no bytes");
    if (argument->kind != FY_ARG_ARRAY && (argument->flags & (FY_ARG_STRIDED | FY_ARG_WHOLE)))
        return fy_invalid("%s is for arrays, and it got %s",
                          argument->flags & FY_ARG_STRIDED ? "FERRY_STRIDED" : "FERRY_WHOLE",
                          fy_arg_phrase(argument).text);
    return FERRY_OK;
}

ferry_arg fy_arg_unwrap_scalar(ferry_arg argument) {
    union {
        int8_t i8;
        int16_t i16;
        int32_t i32;
        int64_t i64;
        float f32;
        double f64;
    } value;

    if (argument.kind != FY_ARG_VALUE || argument.size != ferry_type_size(argument.type) ||
        argument.size > sizeof value)
        return argument;
    memcpy(&value, argument.as.bytes, argument.size);
    switch (argument.type) {
    case FERRY_I8: return ferry_arg_int(value.i8);
    case FERRY_I16: return ferry_arg_int(value.i16);
    case FERRY_I32: return ferry_arg_int(value.i32);
    case FERRY_I64: return ferry_arg_int(value.i64);
    case FERRY_U8: return ferry_arg_uint((uint8_t)value.i8);
    case FERRY_U16: return ferry_arg_uint((uint16_t)value.i16);
    case FERRY_U32: return ferry_arg_uint((uint32_t)value.i32);
    case FERRY_U64: return ferry_arg_uint((uint64_t)value.i64);
    case FERRY_F32: return ferry_arg_float(value.f32);
    case FERRY_F64: return ferry_arg_float(value.f64);
    default: return argument;
    }
}

fy_phrase fy_arg_phrase(const ferry_arg *argument) {
    switch ((fy_arg_kind)argument->kind) {
    case FY_ARG_INT: return fy_phrase_of("the number %" PRId64, argument->as.integer);
    case FY_ARG_UINT: return fy_phrase_of("the number %" PRIu64, argument->as.natural);
    case FY_ARG_FLOAT:
        return fy_phrase_of("the number %s", fy_number(argument->as.real, false).text);
    case FY_ARG_ARRAY:
        if (!argument->as.array->place || argument->as.array->ndim > FERRY_MAX_DIMS) break;
        return fy_phrase_of("the array %s", fy_array_phrase(argument->as.array).text);
    case FY_ARG_VALUE:
        return fy_phrase_of("a value of %" PRIu64 " bytes (%s)", argument->size,
                            ferry_type_name(argument->type));
    case FY_ARG_LOCAL: return fy_phrase_of("local memory");
    case FY_ARG_NULL: return fy_phrase_of("a null pointer");
    case FY_ARG_SAMPLER: return fy_phrase_of("a sampler");
    case FY_ARG_SOURCE:
    case FY_ARG_SINK:
    case FY_ARG_UPDATE:
    case FY_ARG_RECORDS:
    case FY_ARG_CHUNK: return fy_phrase_of("an argument that is only for ferry_stream");
    }
    return fy_phrase_of("an invalid array");
}
