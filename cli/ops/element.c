#include "ops/element.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef union element {
    int8_t i8;
    int16_t i16;
    int32_t i32;
    int64_t i64;
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float f32[2];
    double f64[2];
} element;

ferry_type sum_type(ferry_type type) {
    if (type == FERRY_I8 || type == FERRY_I16 || type == FERRY_I32) return FERRY_I64;
    if (type == FERRY_U8 || type == FERRY_U16 || type == FERRY_U32) return FERRY_U64;
    return type;
}

static element load(const void *bytes, ferry_type type) {
    element first = {0};
    memcpy(&first, bytes, ferry_type_size(type));
    return first;
}

static double half_value(uint16_t bits) {
    int exponent = bits >> 10 & 31;
    int fraction = bits & 1023;
    double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);

    if (exponent == 31) size = fraction ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

double element_at(const void *bytes, ferry_type type) {
    element first = load(bytes, type);

    switch (type) {
    case FERRY_I8: return first.i8;
    case FERRY_I16: return first.i16;
    case FERRY_I32: return first.i32;
    case FERRY_I64: return (double)first.i64;
    case FERRY_U8: return first.u8;
    case FERRY_U16: return first.u16;
    case FERRY_U32: return first.u32;
    case FERRY_U64: return (double)first.u64;
    case FERRY_F16: return half_value(first.u16);
    case FERRY_F32: return first.f32[0];
    default: return first.f64[0];
    }
}

double element_value(ferry_array array) {
    return element_at(array.data, array.type);
}

static double read_as(const char *text, ferry_type type) {
    double value = strtod(text, NULL);
    int exponent = 0;

    if (type != FERRY_F16) return type == FERRY_F32 ? strtof(text, NULL) : value;
    frexp(value, &exponent);
    int last_place = exponent - 11 < -24 ? -24 : exponent - 11;
    return ldexp(rint(ldexp(value, -last_place)), last_place);
}

/* As Python does, it uses an exponent below 0.0001 and from 10^16 up. */
static void print_real(double value, ferry_type type) {
    char text[32];
    int decimals = 0;

    if (!isfinite(value)) {
        printf("%g", isnan(value) ? NAN : value);
        return;
    }
    for (;; decimals++) {
        snprintf(text, sizeof text, "%.*e", decimals, value);
        if (decimals == 16 || read_as(text, type) == value) break;
    }
    int exponent = (int)strtol(strchr(text, 'e') + 1, NULL, 10);
    if (exponent < -4 || exponent >= 16) fputs(text, stdout);
    else printf("%.*f", decimals > exponent ? decimals - exponent : 0, strtod(text, NULL));
}

static void print_complex(double real, double imaginary, ferry_type part) {
    print_real(real, part);
    if (isnan(imaginary) || !signbit(imaginary)) putchar('+');
    print_real(imaginary, part);
    putchar('j');
}

void element_print(ferry_array array) {
    element first = load(array.data, array.type);

    switch (array.type) {
    case FERRY_I64: printf("%" PRId64, first.i64); break;
    case FERRY_U64: printf("%" PRIu64, first.u64); break;
    case FERRY_C64: print_complex(first.f32[0], first.f32[1], FERRY_F32); break;
    case FERRY_C128: print_complex(first.f64[0], first.f64[1], FERRY_F64); break;
    default: print_real(element_value(array), array.type);
    }
    putchar('\n');
}
