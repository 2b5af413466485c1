/* Converts a number argument to a parameter's or an array's type. */
#include "program/argument.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define TWO_TO_64 0x1p64
/* The least magnitudes that round to infinity: halfway past the largest finite value. */
#define FLOAT_OVERFLOW 0x1.ffffffp127
#define HALF_OVERFLOW 65520.0

static void store(void *value, uint64_t bits, int64_t size) {
    if (size == 1) memcpy(value, &(uint8_t){(uint8_t)bits}, 1);
    else if (size == 2) memcpy(value, &(uint16_t){(uint16_t)bits}, 2);
    else if (size == 4) memcpy(value, &(uint32_t){(uint32_t)bits}, 4);
    else memcpy(value, &bits, 8);
}

static ferry_status to_integer(const ferry_arg *number, ferry_type type, void *value) {
    bool negative = number->kind == FY_ARG_INT && number->as.integer < 0;
    uint64_t magnitude = negative ? 0 - number->as.natural : number->as.natural;
    bool huge = false;

    if (number->kind == FY_ARG_FLOAT) {
        negative = number->as.real < 0;
        double size = negative ? -number->as.real : number->as.real;
        huge = size >= TWO_TO_64;
        magnitude = huge || isnan(size) ? 0 : (uint64_t)size;
        if (!huge && (double)magnitude != size)
            return fy_invalid("%s is not a whole number, so it has no exact value as %s",
                              fy_arg_phrase(number).text, ferry_type_name(type));
    }

    bool is_signed = fy_type_family(type) == FY_SIGNED;
    uint64_t highest = UINT64_MAX >> (64 - 8 * fy_type_bytes(type) + is_signed);
    uint64_t lowest = is_signed ? highest + 1 : 0;
    if (huge || magnitude > (negative ? lowest : highest))
        return fy_invalid("%s is outside the range of %s, %s%" PRIu64 " to %" PRIu64,
                          fy_arg_phrase(number).text, ferry_type_name(type), is_signed ? "-" : "",
                          lowest, highest);
    store(value, negative ? 0 - magnitude : magnitude, fy_type_bytes(type));
    return FERRY_OK;
}

/* Rounds once, to nearest and ties to even. The value must not overflow. */
static uint16_t half_bits(double real) {
    uint64_t bits = 0;
    memcpy(&bits, &real, sizeof bits);

    uint64_t sign = bits >> 63 << 15;
    int exponent = (int)(bits >> 52 & 0x7ff) - 1023;
    if (exponent == 1024) return (uint16_t)(sign | (isnan(real) ? 0x7e00 : 0x7c00));
    if (exponent < -25) return (uint16_t)sign;

    /* A carry out of the significand, and its leading one, both add to the exponent field. */
    uint64_t significand = (bits & ((UINT64_C(1) << 52) - 1)) | UINT64_C(1) << 52;
    int dropped = 42 + (exponent < -14 ? -14 - exponent : 0);
    uint64_t nudge = (UINT64_C(1) << (dropped - 1)) - 1 + (significand >> dropped & 1);
    uint64_t field = exponent < -14 ? 0 : (uint64_t)(exponent + 14) << 10;
    return (uint16_t)(sign | (field + ((significand + nudge) >> dropped)));
}

static ferry_status to_real(const ferry_arg *number, ferry_type type, void *value) {
    double real = number->as.real;
    if (number->kind == FY_ARG_INT) real = (double)number->as.integer;
    if (number->kind == FY_ARG_UINT) real = (double)number->as.natural;

    double overflow = type == FERRY_F32 ? FLOAT_OVERFLOW : HALF_OVERFLOW;
    if (type != FERRY_F64 && isfinite(real) && (real >= overflow || real <= -overflow))
        return fy_invalid("%s overflows %s", fy_arg_phrase(number).text, ferry_type_name(type));

    if (type == FERRY_F64) {
        memcpy(value, &real, sizeof real);
    } else if (type == FERRY_F16) {
        store(value, half_bits(real), 2);
    } else {
        /* A large integer goes straight to float, since rounding twice can miss the nearest. */
        float single = (float)real;
        if (number->kind == FY_ARG_INT) single = (float)number->as.integer;
        if (number->kind == FY_ARG_UINT) single = (float)number->as.natural;
        memcpy(value, &single, sizeof single);
    }
    return FERRY_OK;
}

ferry_status fy_number_convert(const ferry_arg *number, ferry_type type, void *value) {
    return fy_type_family(type) == FY_FLOAT ? to_real(number, type, value)
                                            : to_integer(number, type, value);
}
