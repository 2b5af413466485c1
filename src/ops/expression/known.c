#include "ops/expression/known.h"

#include "program/argument.h"

#include <math.h>
#include <string.h>

#define TOP_BIT (UINT64_C(1) << 63)

static fy_known integer(bool negative, uint64_t magnitude) {
    return (fy_known){.negative = negative && magnitude, .magnitude = magnitude};
}

fy_known fy_known_of(const ferry_arg *number) {
    if (number->kind == FY_ARG_FLOAT) return fy_known_real(number->as.real);
    bool negative = number->kind == FY_ARG_INT && number->as.integer < 0;
    return integer(negative, negative ? 0 - number->as.natural : number->as.natural);
}

ferry_arg fy_known_argument(fy_known known) {
    if (known.is_real) return ferry_arg_float(known.real);
    return known.negative ? ferry_arg_int((int64_t)fy_known_bits(known))
                          : ferry_arg_uint(known.magnitude);
}

fy_known fy_known_highest(ferry_type type) {
    bool is_signed = fy_type_family(type) == FY_SIGNED;
    return integer(false, UINT64_MAX >> (64 - 8 * fy_type_bytes(type) + is_signed));
}

fy_known fy_known_lowest(ferry_type type) {
    bool is_signed = fy_type_family(type) == FY_SIGNED;
    return integer(true, is_signed ? fy_known_highest(type).magnitude + 1 : 0);
}

static fy_known limit(bool negative, ferry_type type) {
    return negative ? fy_known_lowest(type) : fy_known_highest(type);
}

bool fy_known_fits(fy_known whole, ferry_type type) {
    return whole.magnitude <= limit(whole.negative, type).magnitude;
}

fy_known fy_known_truncate(double real, ferry_type type) {
    if (isnan(real)) return integer(false, 0);

    double size = real < 0 ? -real : real;
    fy_known whole = integer(real < 0, size < 0x1p64 ? (uint64_t)size : UINT64_MAX);
    return fy_known_fits(whole, type) ? whole : limit(real < 0, type);
}

static double as_real(fy_known known) {
    if (known.is_real) return known.real;
    return known.negative ? -(double)known.magnitude : (double)known.magnitude;
}

static bool is_less(fy_known a, fy_known b) {
    if (a.is_real || b.is_real) return as_real(a) < as_real(b);
    if (a.negative != b.negative) return a.negative;
    return a.negative ? a.magnitude > b.magnitude : a.magnitude < b.magnitude;
}

static bool is_equal(fy_known a, fy_known b) {
    if (a.is_real || b.is_real) return as_real(a) == as_real(b);
    return a.negative == b.negative && a.magnitude == b.magnitude;
}

static bool compare(const char *symbol, fy_known a, fy_known b) {
    if (symbol[0] == '!') return !is_equal(a, b);
    if (strchr(symbol, '=') && is_equal(a, b)) return true;
    return symbol[0] == '<' ? is_less(a, b) : symbol[0] == '>' && is_less(b, a);
}

static double apply_to_reals(char symbol, double a, double b) {
    switch (symbol) {
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    default: return a / b;
    }
}

static bool add(fy_known a, fy_known b, fy_known *sum) {
    if (a.negative == b.negative) {
        *sum = integer(a.negative, a.magnitude + b.magnitude);
        return sum->magnitude >= a.magnitude;
    }
    *sum = a.magnitude > b.magnitude ? integer(a.negative, a.magnitude - b.magnitude)
                                     : integer(b.negative, b.magnitude - a.magnitude);
    return true;
}

/* The sign is the 65th bit. */
static bool from_bits(bool negative, uint64_t bits, fy_known *result) {
    *result = integer(negative, negative ? 0 - bits : bits);
    return !negative || bits;
}

static bool shift_left(fy_known a, fy_known count, fy_known *result) {
    *result = integer(false, 0);
    if (count.negative || !a.magnitude) return true;
    if (count.magnitude > 63) return false;
    *result = integer(a.negative, a.magnitude << count.magnitude);
    return result->magnitude >> count.magnitude == a.magnitude;
}

static fy_known shift_right(fy_known a, fy_known count) {
    if (count.negative || count.magnitude > 63) return integer(a.negative, a.negative);
    return integer(a.negative, ((a.magnitude - a.negative) >> count.magnitude) + a.negative);
}

static bool apply_to_integers(char symbol, fy_known a, fy_known b, fy_known *result) {
    bool differ = a.negative != b.negative;
    uint64_t left = fy_known_bits(a);
    uint64_t right = fy_known_bits(b);

    switch (symbol) {
    case '+': return add(a, b, result);
    case '-': return add(a, integer(!b.negative, b.magnitude), result);
    case '&': return from_bits(a.negative && b.negative, left & right, result);
    case '|': return from_bits(a.negative || b.negative, left | right, result);
    case '^': return from_bits(differ, left ^ right, result);
    case '<': return shift_left(a, b, result);
    case '>': *result = shift_right(a, b); return true;
    case '/': *result = integer(differ, b.magnitude ? a.magnitude / b.magnitude : 0); return true;
    case '%':
        *result = integer(a.negative, b.magnitude ? a.magnitude % b.magnitude : 0);
        return true;
    default:
        *result = integer(differ, a.magnitude * b.magnitude);
        return !a.magnitude || b.magnitude <= UINT64_MAX / a.magnitude;
    }
}

bool fy_known_apply(const char *symbol, const fy_known *operands, int count, fy_known *result) {
    fy_known a = operands[0];
    fy_known b = operands[count - 1];
    char kind = symbol[0];

    if (count == 1 && kind == '~') {
        a = integer(true, 1);
        kind = '-';
    } else if (count == 1) {
        a = integer(kind == '-', 1);
        kind = '*';
    } else if (fy_has_word("< <= > >= == !=", symbol)) {
        *result = integer(false, compare(symbol, a, b));
        return true;
    }

    if (a.is_real || b.is_real) {
        *result = fy_known_real(apply_to_reals(kind, as_real(a), as_real(b)));
        return true;
    }
    return apply_to_integers(kind, a, b, result) &&
           (!result->negative || result->magnitude <= TOP_BIT);
}
