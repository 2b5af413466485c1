/* Single elements of host arrays. */
#ifndef CLI_ELEMENT_H
#define CLI_ELEMENT_H

#include "command.h"

#include <float.h>
#include <math.h>

_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold every 64-bit integer");

/* The exact value of an element of any type but an opaque one. */
typedef struct element_number {
    long double real;
    long double imaginary;
} element_number;

bool is_opaque_type(ferry_type type);
bool is_integer_type(ferry_type type);
bool is_complex_type(ferry_type type);

/* The type of a complex number's two parts; any other type itself. */
ferry_type part_of(ferry_type type);

/* The type that NumPy sums in: 64 bits for integers, and otherwise the same. */
ferry_type sum_type(ferry_type type);

/* Inline, for loops over whole matrices. */
static inline double half_value(uint16_t bits) {
    int exponent = bits >> 10 & 31;
    int64_t fraction = bits & 1023;
    double size = (double)(exponent ? (1024 + fraction) << (exponent - 1) : fraction) * 0x1p-24;

    if (exponent == 31) size = fraction ? NAN : INFINITY;
    return size * (1 - (bits >> 15) * 2);
}

element_number element_load(const void *bytes, ferry_type type);

/* Stores the nearest value, and returns whether the number fits: exactly in an integer type, and
 * without overflow in a real one. With `clips`, all fit but a NaN in an integer and a complex
 * number in a real. `bytes` must be aligned for the type. */
bool element_store(void *bytes, ferry_type type, element_number number, bool clips);

/* element_load() and then element_store(), at a fraction of their cost. */
bool element_convert(void *to, ferry_type to_type, const void *from, ferry_type from_type,
                     bool clips);

/* An array's first element, which is an integer or a real. */
double element_value(ferry_array array);

/* An element in the fewest digits that give it back. */
typedef struct element_text {
    char text[64];
} element_text;

element_text element_format(const void *bytes, ferry_type type);

#endif
