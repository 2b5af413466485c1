/* Arguments for kernels and fills.
 *
 * In C, ferry_run() and ferry_fill() take numbers and arrays as they are, and the macros at the end
 * of this header cover the rest. Other languages build a ferry_arg with the functions. */
#ifndef FERRY_ARGUMENT_H
#define FERRY_ARGUMENT_H

#include <ferry/array.h>

FERRY_BEGIN_

/* The fields are Ferry's own. An argument points to its array or value, which must outlive the
 * call that it is given to. */
typedef struct ferry_arg {
    uint16_t kind;
    uint16_t flags;
    ferry_type type;
    uint64_t size;
    union {
        int64_t integer;
        uint64_t natural;
        double real;
        const ferry_array *array;
        const void *bytes;
    } as;
    uint64_t reserved;
} ferry_arg;

/* A number, converted to the parameter's type. A floating-point parameter takes the nearest value,
 * and overflow is an error. An integer parameter takes the exact value or fails. */
ferry_arg ferry_arg_int(int64_t number);
ferry_arg ferry_arg_uint(uint64_t number);
ferry_arg ferry_arg_float(double number);

/* A C-contiguous array for a global or constant pointer, or a whole image for an image. */
ferry_arg ferry_arg_array(const ferry_array *array);

/* A struct or vector by value, with its size checked. `type` is the type of its elements, which is
 * then checked too, or FERRY_OPAQUE(size). */
ferry_arg ferry_arg_value(const void *bytes, size_t size, ferry_type type);

/* Local memory for `count` elements of the parameter's type (bytes, where that has no size). */
ferry_arg ferry_arg_local(int64_t count);

/* A null global or constant pointer. */
ferry_arg ferry_arg_null(void);

/* How a sampler reads an image. With none of these, it takes coordinates in pixels, reads the
 * nearest one, and repeats the edge. Give at most one of the last three. */
enum {
    FERRY_SAMPLE_LINEAR = 1,     /* interpolate; for read_imagef only */
    FERRY_SAMPLE_NORMALIZED = 2, /* coordinates run from 0 to 1 */
    FERRY_SAMPLE_BORDER = 4,     /* zeros lie outside the image */
    FERRY_SAMPLE_WRAP = 8,       /* the image repeats; needs FERRY_SAMPLE_NORMALIZED */
    FERRY_SAMPLE_MIRROR = 16     /* the image is reflected; needs FERRY_SAMPLE_NORMALIZED */
};

ferry_arg ferry_arg_sampler(uint32_t flags);

/* Lets an array have gaps or another order. The kernel gets a pointer to its first element and
 * applies the strides itself. They must not be negative. */
ferry_arg ferry_arg_strided(ferry_arg array);

/* Skips the check of an array's or value's type. Needed where Ferry cannot classify a parameter. */
ferry_arg ferry_arg_unchecked(ferry_arg argument);

FERRY_END_

#define FERRY_LOCAL(count) ferry_arg_local(FERRY_INT64_(count))
#define FERRY_NULL ferry_arg_null()
#define FERRY_SAMPLER(flags) ferry_arg_sampler(flags)

#ifndef __cplusplus

#define FERRY_VALUE(lvalue)                                                                        \
    FERRY_CHECKED_(!FERRY_IS_POINTER_(lvalue), "FERRY_VALUE takes the value, not a pointer to it", \
                   ferry_arg_value(&(lvalue), sizeof(lvalue), FERRY_ELEMENT_OF_(lvalue)))
#define FERRY_STRIDED(array) ferry_arg_strided(FERRY_ARG(array))
#define FERRY_UNCHECKED(argument) ferry_arg_unchecked(FERRY_ARG(argument))

/* clang-format off */

/* Tags a number, an array or a ferry_arg. The result lasts to the end of the enclosing block.
 * A compile error here means a bare pointer or struct: wrap it in FERRY_IN, FERRY_OUT, FERRY_INOUT
 * or FERRY_VALUE. */
#define FERRY_ARG(x) _Generic((x),                                                        \
    ferry_arg: ferry_tag_arg_, ferry_array: ferry_tag_array_,                             \
    float: ferry_tag_float_, double: ferry_tag_float_,                                    \
    _Bool: ferry_tag_int_, char: ferry_tag_int_, signed char: ferry_tag_int_,             \
    short: ferry_tag_int_, int: ferry_tag_int_, long: ferry_tag_int_,                     \
    long long: ferry_tag_int_, unsigned char: ferry_tag_uint_,                            \
    unsigned short: ferry_tag_uint_, unsigned: ferry_tag_uint_,                           \
    unsigned long: ferry_tag_uint_, unsigned long long: ferry_tag_uint_                   \
    )((x), &(ferry_array){.data = NULL})

/* As FERRY_TYPE_OF, but a C array of numbers gives the type of its elements. */
#define FERRY_ELEMENT_OF_(x) ((ferry_type)_Generic((x),                                   \
    FERRY_ARRAY_OF_(int8_t, FERRY_I8), FERRY_ARRAY_OF_(uint8_t, FERRY_U8),                \
    FERRY_ARRAY_OF_(int16_t, FERRY_I16), FERRY_ARRAY_OF_(uint16_t, FERRY_U16),            \
    FERRY_ARRAY_OF_(int32_t, FERRY_I32), FERRY_ARRAY_OF_(uint32_t, FERRY_U32),            \
    FERRY_ARRAY_OF_(int64_t, FERRY_I64), FERRY_ARRAY_OF_(uint64_t, FERRY_U64),            \
    FERRY_ARRAY_OF_(float, FERRY_F32), FERRY_ARRAY_OF_(double, FERRY_F64),                \
    default: FERRY_TYPE_OF(x)))
#define FERRY_ARRAY_OF_(c_type, type) c_type *: (type), const c_type *: (type) /* NOLINT */

/* clang-format on */

/* An array may be an rvalue, so each of these is given room to keep one in. */
static inline ferry_arg ferry_tag_array_(ferry_array array, ferry_array *room) {
    *room = array;
    return ferry_arg_array(room);
}

static inline ferry_arg ferry_tag_arg_(ferry_arg argument, const ferry_array *room) {
    (void)room;
    return argument;
}

static inline ferry_arg ferry_tag_int_(int64_t number, const ferry_array *room) {
    (void)room;
    return ferry_arg_int(number);
}

static inline ferry_arg ferry_tag_uint_(uint64_t number, const ferry_array *room) {
    (void)room;
    return ferry_arg_uint(number);
}

static inline ferry_arg ferry_tag_float_(double number, const ferry_array *room) {
    (void)room;
    return ferry_arg_float(number);
}

#endif

#endif
