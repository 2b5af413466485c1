#include "memory/type.h"

#include <inttypes.h>

static const char *builtin_name(ferry_type type) {
    switch (type) {
    case FERRY_I8: return "i8";
    case FERRY_I16: return "i16";
    case FERRY_I32: return "i32";
    case FERRY_I64: return "i64";
    case FERRY_U8: return "u8";
    case FERRY_U16: return "u16";
    case FERRY_U32: return "u32";
    case FERRY_U64: return "u64";
    case FERRY_F16: return "f16";
    case FERRY_F32: return "f32";
    case FERRY_F64: return "f64";
    case FERRY_C64: return "c64";
    case FERRY_C128: return "c128";
    case FERRY_VOID: return "void";
    default: return NULL;
    }
}

static bool is_opaque(ferry_type type) {
    return type != FERRY_VOID && type && type == FERRY_OPAQUE(fy_type_bytes(type));
}

size_t ferry_type_size(ferry_type type) {
    return builtin_name(type) || is_opaque(type) ? (size_t)fy_type_bytes(type) : 0;
}

const char *ferry_type_name(ferry_type type) {
    const char *name = builtin_name(type);
    if (name) return name;
    return is_opaque(type) ? "opaque" : "invalid";
}

fy_phrase fy_type_phrase(ferry_type type) {
    if (is_opaque(type)) return fy_phrase_of("opaque(%" PRId64 ")", fy_type_bytes(type));
    return fy_phrase_of("%s", ferry_type_name(type));
}
