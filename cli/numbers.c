#include "numbers.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>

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

const char *parse_number(const char *text, bool for_integer, ferry_arg *number) {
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

    /* From 2^53 up, a double cannot hold every integer. */
    if (for_integer && isfinite(real) && (real >= 0x1p53 || real <= -0x1p53)) return NULL;
    *number = ferry_arg_float(real);
    return real_end + (*real_end == 'f');
}
