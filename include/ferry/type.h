/* Element types. */
#ifndef FERRY_TYPE_H
#define FERRY_TYPE_H

#include <ferry/macros.h>

FERRY_BEGIN_

/* One of the constants below, or FERRY_OPAQUE(size). Zero is no type. */
typedef uint32_t ferry_type;

/* The low byte is the family, and the bytes above it are the size. */
enum {
    FERRY_I8 = 0x101,
    FERRY_I16 = 0x201,
    FERRY_I32 = 0x401,
    FERRY_I64 = 0x801,
    FERRY_U8 = 0x102,
    FERRY_U16 = 0x202,
    FERRY_U32 = 0x402,
    FERRY_U64 = 0x802,
    FERRY_F16 = 0x203,
    FERRY_F32 = 0x403,
    FERRY_F64 = 0x803,
    FERRY_C64 = 0x804,   /* two f32: real, imaginary */
    FERRY_C128 = 0x1004, /* two f64 */
    FERRY_VOID = 0x005   /* what a `void *` parameter points to; no array has it */
};

/* A struct, or anything else that Ferry knows only by its size, which must be under 8 MiB. */
#define FERRY_OPAQUE(size) ((uint64_t)(size) < 0x800000u ? (ferry_type)(size)*256u + 5u : 0u)

/* The size of one element in bytes; 0 for what is not a type. */
size_t ferry_type_size(ferry_type type);

/* "f32", "u8", and so on; "opaque", "void" or "invalid". */
const char *ferry_type_name(ferry_type type);

FERRY_END_

#ifndef __cplusplus

/* clang-format off */
#ifdef __STDC_NO_COMPLEX__
#define FERRY_COMPLEX_TYPES_
#else
#define FERRY_COMPLEX_TYPES_ float _Complex: FERRY_C64, double _Complex: FERRY_C128,
#endif

#if defined(__GNUC__) && defined(__FLT16_MAX__)
__extension__ typedef _Float16 ferry_half_;
#define FERRY_HALF_TYPE_ ferry_half_: FERRY_F16,
#else
#define FERRY_HALF_TYPE_
#endif

/* The element type that matches a C expression, which is not evaluated. */
#define FERRY_TYPE_OF(x) ((ferry_type)_Generic((x),                                       \
    char: FERRY_I8, signed char: FERRY_I8, unsigned char: FERRY_U8, _Bool: FERRY_U8,      \
    short: FERRY_I16, unsigned short: FERRY_U16, int: FERRY_I32, unsigned: FERRY_U32,     \
    long: sizeof(long) == 8 ? FERRY_I64 : FERRY_I32,                                      \
    unsigned long: sizeof(long) == 8 ? FERRY_U64 : FERRY_U32,                             \
    long long: FERRY_I64, unsigned long long: FERRY_U64,                                  \
    float: FERRY_F32, double: FERRY_F64, FERRY_COMPLEX_TYPES_ FERRY_HALF_TYPE_            \
    default: FERRY_OPAQUE(sizeof(x))))
/* clang-format on */

#endif

#endif
