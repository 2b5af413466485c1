/* Reads C's integer and real literals, whatever the locale. */
#include "ops/expression/known.h"
#include "ops/expression/tokens.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LONGEST_LITERAL = 120, HUGE_EXPONENT = 100000 };

static unsigned digit_value(char c) {
    if (fy_is_digit(c)) return (unsigned)(c - '0');
    return (c | 32) >= 'a' && (c | 32) <= 'f' ? (unsigned)((c | 32) - 'a' + 10) : 16;
}

static fy_node *malformed(fy_tree *tree, fy_word word) {
    return fy_mistake(tree, word.at, "`%.*s` is not a number", word.size, word.at);
}

static fy_node *out_of_range(fy_tree *tree, fy_word word, const char *of) {
    return fy_mistake(tree, word.at, "the number %.*s is out of range for %s", word.size, word.at,
                      of);
}

static fy_node *read_integer(fy_tree *tree, fy_word word, const char *at, unsigned base) {
    const char *end = word.at + word.size;
    const char *digits = at;
    uint64_t value = 0;
    int unsigneds = 0;
    int longs = 0;

    for (; digit_value(*at) < base; at++) {
        if (value > (UINT64_MAX - digit_value(*at)) / base)
            return out_of_range(tree, word, "64-bit integers");
        value = value * base + digit_value(*at);
    }
    if (at == digits) return malformed(tree, word);
    for (; at < end && ((*at | 32) == 'u' || (*at | 32) == 'l'); at++)
        *((*at | 32) == 'u' ? &unsigneds : &longs) += 1;
    if (at < end || unsigneds > 1 || longs > 2) return malformed(tree, word);

    ferry_type type = 0;
    if (longs) type = value > INT64_MAX ? FERRY_U64 : FERRY_I64;
    if (unsigneds) type = longs || value > UINT32_MAX ? FERRY_U64 : FERRY_U32;
    return fy_tree_number(tree, fy_known_natural(value), type, word.at);
}

/* Reads what follows an `e` or `p`. NULL if it has no digits. */
static const char *read_exponent(const char *at, int *exponent) {
    int sign = *at == '-' ? -1 : 1;
    int size = 0;

    if (*at == '-' || *at == '+') at++;
    if (!fy_is_digit(*at)) return NULL;
    for (; fy_is_digit(*at); at++) {
        if (size < HUGE_EXPONENT) size = size * 10 + (*at - '0');
    }
    *exponent += sign * size;
    return at;
}

/* strtod() gets the digits without their point, which is all that locales disagree on. */
static fy_node *read_real(fy_tree *tree, fy_word word, const char *at, unsigned base) {
    char plain[LONGEST_LITERAL + 16] = "0x";
    char mark = base == 16 ? 'p' : 'e';
    int start = base == 16 ? 2 : 0;
    int size = start;
    int exponent = 0;

    while (digit_value(*at) < base)
        plain[size++] = *at++;
    if (*at == '.') {
        for (at++; digit_value(*at) < base; exponent -= base == 16 ? 4 : 1)
            plain[size++] = *at++;
    }
    if ((*at | 32) == mark) at = read_exponent(at + 1, &exponent);
    else if (base == 16) at = NULL;
    if (!at || size == start) return malformed(tree, word);

    bool single = (*at | 32) == 'f';
    if (at + single != word.at + word.size) return malformed(tree, word);

    snprintf(plain + size, sizeof plain - (size_t)size, "%c%d", mark, exponent);
    double value = single ? strtof(plain, NULL) : strtod(plain, NULL);
    if (isinf(value)) return out_of_range(tree, word, single ? "f32" : "f64");
    return fy_tree_number(tree, fy_known_real(value), single ? FERRY_F32 : 0, word.at);
}

fy_node *fy_literal_read(fy_tree *tree, fy_word word) {
    bool is_hex = word.size > 1 && word.at[0] == '0' && (word.at[1] | 32) == 'x';
    const char *digits = word.at + (is_hex ? 2 : 0);
    unsigned base = is_hex ? 16 : 10;

    if (word.size > LONGEST_LITERAL)
        return fy_mistake(tree, word.at, "this number has %d characters, and the limit is %d",
                          word.size, LONGEST_LITERAL);

    const char *after = digits;
    while (digit_value(*after) < base)
        after++;
    if (*after == '.' || (*after | 32) == (is_hex ? 'p' : 'e') || (*after | 32) == 'f')
        return read_real(tree, word, digits, base);
    return read_integer(tree, word, digits, !is_hex && digits[0] == '0' ? 8 : base);
}
