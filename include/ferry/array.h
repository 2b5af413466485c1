/* The array type, and views of it.
 *
 * A ferry_array is a small value that says where data lives and how it is laid out. Pass and copy
 * it freely. Nothing in this header allocates or waits, and a view borrows from its source.
 *
 * A wrap or view that fails gives an invalid array, which reports its reason when it is used. Views
 * of an invalid array keep that reason, so a chain of them needs one check, at the end. */
#ifndef FERRY_ARRAY_H
#define FERRY_ARRAY_H

#include <ferry/status.h>
#include <ferry/type.h>

FERRY_BEGIN_

#define FERRY_MAX_DIMS 8

typedef enum ferry_place {
    FERRY_PLACE_HOST = 1,   /* ordinary host memory */
    FERRY_PLACE_PINNED = 2, /* host memory that the device reaches at full speed, without a wait */
    FERRY_PLACE_DEVICE = 3, /* a buffer on the device */
    FERRY_PLACE_IMAGE = 4   /* an image on the device; its strides are those of C order */
} ferry_place;

/* What a kernel does with an array. */
typedef enum ferry_access {
    FERRY_READ_WRITE = 0,
    FERRY_READ_ONLY = 1,
    FERRY_WRITE_ONLY = 2
} ferry_access;

/* Lengths in NumPy's order: the last axis is the fastest. With no axes it is a single element. */
typedef struct ferry_shape {
    int64_t ndim;
    int64_t lengths[FERRY_MAX_DIMS];
} ferry_shape;

#define FERRY_SHAPE(...)                                                                           \
    (FERRY_LITERAL_(ferry_shape){FERRY_COUNT_(__VA_ARGS__),                                        \
                                 {FERRY_EACH_(FERRY_INT64_, __VA_ARGS__)}})

/* Read the fields as you like. An all-zero array is invalid. */
typedef struct ferry_array {
    void *data;      /* the first element of a host or pinned array; NULL on a device */
    uint64_t handle; /* names the allocation; 0 for ordinary host memory */
    int64_t offset;  /* bytes from the allocation's start to the first element */
    ferry_type type;
    uint8_t place;  /* a ferry_place; 0 in an invalid array */
    uint8_t access; /* a ferry_access */
    uint8_t ndim;
    uint8_t state; /* Ferry's own */
    int64_t shape[FERRY_MAX_DIMS];
    int64_t strides[FERRY_MAX_DIMS]; /* in bytes; may be negative or zero */
    uint64_t loan; /* Ferry's own: names the lock or mirror that lent a host array */
    uint64_t reserved[2];
    uint64_t name; /* Ferry's own: see ferry_array_named() */
} ferry_array;

/* Describes the program's own memory. `strides` are in bytes, or NULL for C order. */
ferry_array ferry_wrap(const void *data, ferry_type type, ferry_shape shape, const int64_t *strides,
                       ferry_access access) FERRY_UNREAD_(1);

/* FERRY_OK, or why the array cannot be used: it is invalid, or its memory was freed. */
ferry_status ferry_array_check(ferry_array array);

/* The number of elements; 0 for an invalid array. */
int64_t ferry_array_elements(ferry_array array);

ferry_shape ferry_array_shape(ferry_array array);

/* The same array under a name, which its views keep. The summary and the trace list its transfers
 * under that. It is no view: it can be freed if `array` can. The first 127 bytes of the name are
 * copied, and after about 4000 different names all further ones are "(others)". */
ferry_array ferry_array_named(ferry_array array, const char *name);

/* Positions start to stop - 1 of an axis. Bounds outside the axis are an error, never clipped. */
ferry_array ferry_view_slice(ferry_array array, int axis, int64_t start, int64_t stop);

/* Every step-th position of an axis, as NumPy's `::step`. A negative step starts from the end. */
ferry_array ferry_view_step(ferry_array array, int axis, int64_t step);

/* One position of an axis, which is dropped. */
ferry_array ferry_view_index(ferry_array array, int axis, int64_t index);

/* The axes in reverse order. */
ferry_array ferry_view_transpose(ferry_array array);

/* Axis i of the view is axis order[i] of the array: ferry_view_permute(a, FERRY_SHAPE(2, 0, 1)). */
ferry_array ferry_view_permute(ferry_array array, ferry_shape order);

/* The same elements in C order under another shape, in which one length may be -1 for "the rest".
 * It fails where the strides would need a copy. */
ferry_array ferry_view_reshape(ferry_array array, ferry_shape shape);

/* The array repeated to a larger shape by NumPy's rules. Such a view is for reading only. */
ferry_array ferry_view_broadcast(ferry_array array, ferry_shape shape);

/* The same bytes as another type. Where the sizes differ, the last axis must be contiguous, and its
 * length changes to match. */
ferry_array ferry_view_as(ferry_array array, ferry_type type);

/* The same elements, with a promise that kernels only read or only write them. A stream then moves
 * a pinned array one way only. A promise cannot be taken back. */
ferry_array ferry_view_access(ferry_array array, ferry_access access);

FERRY_END_

#ifndef __cplusplus

/* Wrap a pointer, with the element type taken from it and one length per axis: FERRY_IN(x, n),
 * FERRY_OUT(image, height, width).
 *
 *   FERRY_IN     never changes, whatever the kernel does.
 *   FERRY_OUT    is not uploaded, so elements that the kernel leaves unwritten are unspecified.
 *   FERRY_INOUT  is uploaded and brought back.
 *   FERRY_HOST   is FERRY_INOUT, or FERRY_IN for a pointer to const.
 *
 * FERRY_OUT and FERRY_INOUT do not compile with a pointer to const. */
#define FERRY_IN(pointer, ...) FERRY_WRAP_(pointer, pointer, FERRY_READ_ONLY, __VA_ARGS__)
#define FERRY_OUT(pointer, ...)                                                                    \
    FERRY_WRAP_(FERRY_WRITABLE_(pointer), pointer, FERRY_WRITE_ONLY, __VA_ARGS__)
#define FERRY_INOUT(pointer, ...)                                                                  \
    FERRY_WRAP_(FERRY_WRITABLE_(pointer), pointer, FERRY_READ_WRITE, __VA_ARGS__)
#define FERRY_HOST(pointer, ...) FERRY_WRAP_(pointer, pointer, FERRY_ACCESS_(pointer), __VA_ARGS__)

/* clang-format off */
#define FERRY_WRAP_(data, pointer, access, ...) \
    ferry_wrap(FERRY_CHECKED_(!FERRY_DECAYS_TO_POINTER_(*(pointer)), \
                              "pass a pointer to the first element, as &matrix[0][0]", data), \
               FERRY_TYPE_OF(*(pointer)), FERRY_SHAPE(__VA_ARGS__), NULL, (access))

/* Meeting a `void *` in a conditional erases a pointer's type and keeps its const. */
#define FERRY_ERASED_(pointer) (1 ? (pointer) : (void *)&(char){0})
#define FERRY_WRITABLE_(pointer) _Generic(FERRY_ERASED_(pointer), void *: (pointer))
#define FERRY_ACCESS_(pointer) \
    _Generic(FERRY_ERASED_(pointer), void *: FERRY_READ_WRITE, default: FERRY_READ_ONLY)
/* clang-format on */

#endif

#endif
