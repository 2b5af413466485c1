#include "element.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef union part {
    int16_t i16;
    int32_t i32;
    int64_t i64;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float f32;
    double f64;
} part;

bool is_opaque_type(ferry_type type) {
    return type == FERRY_OPAQUE(ferry_type_size(type));
}

bool is_integer_type(ferry_type type) {
    return sum_type(type) == FERRY_I64 || sum_type(type) == FERRY_U64;
}

bool is_complex_type(ferry_type type) {
    return type == FERRY_C64 || type == FERRY_C128;
}

ferry_type part_of(ferry_type type) {
    if (!is_complex_type(type)) return type;
    return type == FERRY_C64 ? FERRY_F32 : FERRY_F64;
}

ferry_type sum_type(ferry_type type) {
    if (type == FERRY_I8 || type == FERRY_I16 || type == FERRY_I32) return FERRY_I64;
    if (type == FERRY_U8 || type == FERRY_U16 || type == FERRY_U32) return FERRY_U64;
    return type;
}

static uint16_t half_bits(double value) {
    double size = fabs(value);
    int sign = signbit(value) ? 0x8000 : 0;

    if (!(size < 65520)) return (uint16_t)(sign | (isnan(value) ? 0x7e00 : 0x7c00));
    int exponent = size < 0x1p-14 ? -14 : ilogb(size);
    return (uint16_t)(sign | (((exponent + 14) << 10) + (int)rint(ldexp(size, 10 - exponent))));
}

static inline long double load_part(const void *bytes, ferry_type type) {
    part value;

    switch (type) {
    case FERRY_I8: return *(const int8_t *)bytes;
    case FERRY_U8: return *(const uint8_t *)bytes;
    case FERRY_I16: memcpy(&value, bytes, 2); return value.i16;
    case FERRY_U16: memcpy(&value, bytes, 2); return value.u16;
    case FERRY_F16: memcpy(&value, bytes, 2); return half_value(value.u16);
    case FERRY_I32: memcpy(&value, bytes, 4); return value.i32;
    case FERRY_U32: memcpy(&value, bytes, 4); return value.u32;
    case FERRY_F32: memcpy(&value, bytes, 4); return value.f32;
    case FERRY_I64: memcpy(&value, bytes, 8); return value.i64;
    case FERRY_U64: memcpy(&value, bytes, 8); return value.u64;
    default: memcpy(&value, bytes, 8); return value.f64;
    }
}

/* Of a complex type. */
static size_t part_size(ferry_type type) {
    return type == FERRY_C64 ? sizeof(float) : sizeof(double);
}

static inline long double load_imaginary(const void *bytes, ferry_type type) {
    if (!is_complex_type(type)) return 0;
    return load_part((const char *)bytes + part_size(type), part_of(type));
}

element_number element_load(const void *bytes, ferry_type type) {
    return (element_number){load_part(bytes, part_of(type)), load_imaginary(bytes, type)};
}

static bool store_integer(void *to, ferry_type type, long double value, bool clips) {
    bool is_signed = sum_type(type) == FERRY_I64;
    size_t size = ferry_type_size(type);
    long double most = UINT64_MAX >> (64 - 8 * size + is_signed);
    long double least = is_signed ? -most - 1 : 0;
    long double nearest = value >= most ? most : value > least ? rintl(value) : least;
    uint64_t bits = is_signed ? (uint64_t)(int64_t)nearest : (uint64_t)nearest;

    if (size == 1) *(uint8_t *)to = (uint8_t)bits;
    else if (size == 2) *(uint16_t *)to = (uint16_t)bits;
    else if (size == 4) *(uint32_t *)to = (uint32_t)bits;
    else *(uint64_t *)to = bits;
    return clips ? !isnan(value) : nearest == value;
}

static inline bool store_real(void *to, ferry_type type, long double value, bool clips) {
    double most = type == FERRY_F16 ? 65504 : type == FERRY_F32 ? FLT_MAX : DBL_MAX;
    bool is_beyond = fabsl(value) > most && isfinite(value);

    if (is_beyond && clips) value = copysignl(most, value);
    if (type == FERRY_F64) *(double *)to = (double)value;
    else if (type == FERRY_F32) *(float *)to = (float)value;
    else *(uint16_t *)to = half_bits((double)value);
    return !is_beyond || isfinite(load_part(to, type));
}

static inline bool store(void *to, ferry_type type, long double real, long double imaginary,
                         bool clips) {
    if (is_integer_type(type)) return store_integer(to, type, real, clips) && imaginary == 0;

    bool fits = store_real(to, part_of(type), real, clips);
    if (!is_complex_type(type)) return fits && imaginary == 0;
    return store_real((char *)to + part_size(type), part_of(type), imaginary, clips) && fits;
}

bool element_store(void *bytes, ferry_type type, element_number number, bool clips) {
    return store(bytes, type, number.real, number.imaginary, clips);
}

bool element_convert(void *to, ferry_type to_type, const void *from, ferry_type from_type,
                     bool clips) {
    return store(to, to_type, load_part(from, part_of(from_type)), load_imaginary(from, from_type),
                 clips);
}

double element_value(ferry_array array) {
    return (double)load_part(array.data, array.type);
}

static double read_as(const char *text, ferry_type type) {
    if (type == FERRY_F32) return strtof(text, NULL);
    double value = strtod(text, NULL);
    return type == FERRY_F16 ? half_value(half_bits(value)) : value;
}

/* A normal number that needs this many digits or fewer shows them, and then zeros. */
static int first_try(double value, ferry_type type) {
    if (type == FERRY_F64) return fabs(value) < DBL_MIN ? 1 : DBL_DIG;
    return type == FERRY_F32 && fabs(value) >= FLT_MIN ? FLT_DIG : 1;
}

/* Takes the nearest number of that many digits, or else the next one up, which may do since a power
 * of two is further from the real above it than from the one below. */
static bool try_digits(char text[static 32], int count, double value, ferry_type type) {
    snprintf(text, 32, "%.*e", count - 1, value);
    double read = read_as(text, type);
    char *last = strchr(text, 'e') - 1;

    if (read == value || count == DBL_DECIMAL_DIG) return true;
    if (frexp(value, &(int){0}) != 0.5 || *last == '9') return false;
    ++*last;
    return read_as(text, type) == value;
}

/* As Python does, it uses an exponent below 0.0001 and from 10^16 up. Returns the text's end. */
static char *format_real(char *to, double value, ferry_type type) {
    char text[32];
    char digits[DBL_DECIMAL_DIG];
    int count = 0;

    if (!isfinite(value)) return to + sprintf(to, "%g", isnan(value) ? NAN : value);
    if (signbit(value)) *to++ = '-';
    for (int tried = first_try(value, type); !try_digits(text, tried, fabs(value), type);)
        tried++;
    const char *at = text;
    for (; *at != 'e'; at++) {
        if (*at != '.') digits[count++] = *at;
    }
    while (count > 1 && digits[count - 1] == '0')
        count--;

    int exponent = (int)strtol(at + 1, NULL, 10);
    bool is_plain = exponent >= -4 && exponent < 16;
    int units = is_plain ? exponent : 0;
    for (int i = units < 0 ? units : 0; i < count || i <= units; i++) {
        if (i == units + 1) *to++ = '.';
        *to++ = (char)(i >= 0 && i < count ? digits[i] : '0');
    }
    return stpcpy(to, is_plain ? "" : at);
}

element_text element_format(const void *bytes, ferry_type type) {
    element_number number = element_load(bytes, type);
    element_text shown;
    char *end = shown.text;

    if (sum_type(type) == FERRY_I64) sprintf(end, "%" PRId64, (int64_t)number.real);
    else if (sum_type(type) == FERRY_U64) sprintf(end, "%" PRIu64, (uint64_t)number.real);
    else end = format_real(end, (double)number.real, part_of(type));
    if (!is_complex_type(type)) return shown;

    if (isnan(number.imaginary) || !signbit(number.imaginary)) *end++ = '+';
    memcpy(format_real(end, (double)number.imaginary, part_of(type)), "j", 2);
    return shown;
}
