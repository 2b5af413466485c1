#include "numbers.h"

#include <ctype.h>
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool parse_lengths(const char *text, ferry_shape *shape) {
    *shape = (ferry_shape){0};
    for (char *end = NULL;; text = end + 1) {
        if (!isdigit((unsigned char)*text) || shape->ndim == FERRY_MAX_DIMS) return false;
        errno = 0;
        shape->lengths[shape->ndim++] = strtoll(text, &end, 10);
        if (errno) return false;
        if (*end != 'x' && *end != ',') return !*end;
    }
}

bool parse_real(const char *text, double *number) {
    char *end = NULL;

    errno = 0;
    *number = strtod(text, &end);
    return end != text && !*end && !(errno && isinf(*number));
}

/* Of the two doubles around the text's value, the one whose last bit is set. Rounding that to a
 * narrower type gives what rounding the value itself would, and it is never a whole number by
 * chance. */
static double read_rounding_to_odd(const char *text) {
    uint64_t bits = 0;

    fesetround(FE_DOWNWARD);
    double below = strtod(text, NULL);
    fesetround(FE_UPWARD);
    double above = strtod(text, NULL);
    fesetround(FE_TONEAREST);
    memcpy(&bits, &below, sizeof bits);
    return bits & 1 ? below : above;
}

const char *parse_number(const char *text, ferry_type type, ferry_arg *number) {
    bool for_integer = type != FERRY_F16 && type != FERRY_F32 && type != FERRY_F64;
    const char *digits = text + (*text == '-' || *text == '+');
    int base = digits[0] == '0' && tolower((unsigned char)digits[1]) == 'x' ? 16 : 10;
    char *real_end = NULL;
    char *whole_end = NULL;

    errno = 0;
    double real = strtod(text, &real_end);
    if (real_end == text || isspace((unsigned char)*text) || (errno && isinf(real))) return NULL;

    errno = 0;
    *number = *text == '-' ? ferry_arg_int(strtoll(text, &whole_end, base))
                           : ferry_arg_uint(strtoull(text, &whole_end, base));
    if (!errno && whole_end == real_end && real != 0) return whole_end;

    /* From 2^52 up, a double cannot tell a whole number from its neighbours. */
    if (for_integer && isfinite(real) && fabs(real) >= 0x1p52) return NULL;
    *number = ferry_arg_float(type == FERRY_F64 ? real : read_rounding_to_odd(text));
    return real_end + (*real_end == 'f');
}
