#include "harness.h"

#include <float.h>

_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold every 64-bit integer");

enum { SIGNED = 1, UNSIGNED, REAL, COMPLEX };
enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_NAN = 0x7e00 };

const ferry_type number_types[NUMBER_TYPES] = {FERRY_I8,  FERRY_I16, FERRY_I32, FERRY_I64,
                                               FERRY_U8,  FERRY_U16, FERRY_U32, FERRY_U64,
                                               FERRY_F16, FERRY_F32, FERRY_F64};

bool is_signed(ferry_type type) {
    return (type & 255) == SIGNED;
}

bool is_unsigned(ferry_type type) {
    return (type & 255) == UNSIGNED;
}

bool is_integer(ferry_type type) {
    return is_signed(type) || is_unsigned(type);
}

bool is_real(ferry_type type) {
    return (type & 255) == REAL;
}

bool is_complex(ferry_type type) {
    return (type & 255) == COMPLEX;
}

ferry_type part_type(ferry_type type) {
    if (!is_complex(type)) return type;
    return type == FERRY_C64 ? FERRY_F32 : FERRY_F64;
}

bool device_has(ferry_type type) {
    return part_type(type) != FERRY_F64 || ferry_queue_device(q)->has_f64;
}

static int fraction_bits(ferry_type real) {
    return real == FERRY_F16 ? 10 : real == FERRY_F32 ? 23 : 52;
}

long double epsilon_of(ferry_type type) {
    return is_integer(type) ? 0 : ldexpl(1, -fraction_bits(part_type(type)));
}

uint64_t bits_of(ferry_type type, const void *elements, int64_t i) {
    bool extend = is_signed(type);

    switch (type >> 8) {
    case 1:
        return extend ? (uint64_t)((const int8_t *)elements)[i] : ((const uint8_t *)elements)[i];
    case 2:
        return extend ? (uint64_t)((const int16_t *)elements)[i] : ((const uint16_t *)elements)[i];
    case 4:
        return extend ? (uint64_t)((const int32_t *)elements)[i] : ((const uint32_t *)elements)[i];
    case 8: return ((const uint64_t *)elements)[i];
    default: fail_trial(__FILE__, __LINE__, "an element of %u bytes has no bits", type >> 8);
    }
}

void set_bits(ferry_type type, void *elements, int64_t i, uint64_t bits) {
    switch (type >> 8) {
    case 1: ((uint8_t *)elements)[i] = (uint8_t)bits; break;
    case 2: ((uint16_t *)elements)[i] = (uint16_t)bits; break;
    case 4: ((uint32_t *)elements)[i] = (uint32_t)bits; break;
    case 8: ((uint64_t *)elements)[i] = bits; break;
    default: fail_trial(__FILE__, __LINE__, "an element of %u bytes has no bits", type >> 8);
    }
}

static long double from_half(uint64_t bits) {
    int exponent = (int)(bits >> 10 & 31);
    float fraction = (float)(bits & 1023);
    float size = exponent ? ldexpf(1024 + fraction, exponent - 25) : ldexpf(fraction, -24);

    if (exponent == 31) size = bits & 1023 ? NAN : INFINITY;
    return bits & HALF_SIGN ? -size : size;
}

static uint64_t to_half(long double value) {
    uint64_t sign = signbit(value) ? HALF_SIGN : 0;
    long double size = fabsl(value);

    if (isnan(value)) return sign | HALF_NAN;
    if (size >= 65520) return sign | HALF_INFINITY;
    int exponent = size < 0x1p-14L ? -14 : ilogbl(size);
    return sign |
           (((uint64_t)(exponent + 14) << 10) + (uint64_t)rintl(ldexpl(size, 10 - exponent)));
}

long double value_of(ferry_type type, const void *elements, int64_t i) {
    if (type == FERRY_F32) return ((const float *)elements)[i];
    if (type == FERRY_F64) return ((const double *)elements)[i];

    uint64_t bits = bits_of(type, elements, i);
    if (type == FERRY_F16) return from_half(bits);
    REQUIRE(is_integer(type), "%s has no single value", ferry_type_name(type));
    return is_signed(type) ? (long double)(int64_t)bits : (long double)bits;
}

static uint64_t wrapped(long double value) {
    long double size = fabsl(value);

    REQUIRE(isfinite(value), "no integer is %Lg", value);
    uint64_t bits = (uint64_t)(size < 0x1p64L ? size : fmodl(size, 0x1p64L));
    return value < 0 ? 0 - bits : bits;
}

void set_value(ferry_type type, void *elements, int64_t i, long double value) {
    if (type == FERRY_F32) ((float *)elements)[i] = (float)value;
    else if (type == FERRY_F64) ((double *)elements)[i] = (double)value;
    else set_bits(type, elements, i, type == FERRY_F16 ? to_half(value) : wrapped(value));
}

static uint64_t top_bit(ferry_type type) {
    return UINT64_C(1) << (8 * (type >> 8) - 1);
}

static uint64_t infinity_bits(ferry_type real) {
    return top_bit(real) - (UINT64_C(1) << fraction_bits(real));
}

static uint64_t special_bits(ferry_type type) {
    uint64_t top = top_bit(type);

    if (is_integer(type)) return (uint64_t[]){0, 1, top - 1, top, top + 1, ~0ull}[random_below(6)];

    uint64_t infinity = infinity_bits(type);
    uint64_t least_normal = UINT64_C(1) << fraction_bits(type);
    uint64_t sizes[] = {0, least_normal, infinity - 1, infinity, infinity | least_normal / 2};
    uint64_t sign = random_below(2) ? top : 0;
    return sign | sizes[random_below(LENGTH(sizes))];
}

static void make_normal(ferry_type real, void *elements, int64_t i) {
    uint64_t bits = bits_of(real, elements, i);
    uint64_t exponent = bits & infinity_bits(real);

    if (!exponent || exponent == infinity_bits(real))
        set_bits(real, elements, i, bits ^ top_bit(real) / 2 ^ top_bit(real) / 4);
}

static void set_whole(ferry_type type, void *elements, int64_t i, int64_t most) {
    int64_t value = is_unsigned(type) ? random_below(most + 1) : random_below(2 * most + 1) - most;

    if (is_integer(type)) set_bits(type, elements, i, (uint64_t)value);
    else set_value(type, elements, i, (long double)value);
}

static void set_unit(ferry_type real, void *elements, int64_t i) {
    int64_t bits = 0;

    random_bytes(&bits, sizeof bits);
    set_value(real, elements, i, (long double)bits * 0x1p-63L);
}

void fill_values(ferry_type type, void *elements, int64_t count, data_kind kind) {
    if (is_complex(type)) count *= 2;
    type = part_type(type);

    bool opaque = !is_integer(type) && !is_real(type);
    if (opaque || kind == ANY_BITS || kind == FULL_RANGE) {
        random_bytes(elements, (size_t)count * ferry_type_size(type));
        for (int64_t i = 0; kind == FULL_RANGE && is_real(type) && i < count; i++)
            make_normal(type, elements, i);
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        if (kind == SPECIAL_VALUES && !random_below(3))
            set_bits(type, elements, i, special_bits(type));
        else if (kind == UNIT_VALUES && is_real(type)) set_unit(type, elements, i);
        else set_whole(type, elements, i, kind == UNIT_VALUES ? 100 : 8);
    }
}
