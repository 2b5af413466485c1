#include "formats/table/numeral.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MINUS_SIGN "\xe2\x88\x92"

/* What is left of a cell, and where its plain form goes on. */
typedef struct copy {
    const char *from;
    char *to;
} copy;

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

/* The size of the first of the words, which end with NULL, that the text starts with; or 0. */
static size_t size_among(const char *text, const char *const *words) {
    for (; *words; words++) {
        if (!strncasecmp(text, *words, strlen(*words))) return strlen(*words);
    }
    return 0;
}

size_t space_size(const char *text) {
    /* The last is the non-breaking space of Windows' and ISO's older encodings. */
    static const char *const wide[] = {"\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x89", "\xa0", NULL};

    if (*text & 0x80) return size_among(text, wide);
    return *text == ' ' || (*text >= '\t' && *text <= '\r');
}

static bool copy_sign(copy *at) {
    if (*at->from == '+' || *at->from == '-') {
        *at->to++ = *at->from++;
        return true;
    }
    if (*at->from != *MINUS_SIGN || strncmp(at->from, MINUS_SIGN, 3) != 0) return false;
    *at->to++ = '-';
    at->from += 3;
    return true;
}

static size_t copy_digits(copy *at) {
    const char *start = at->from;

    while (is_digit(*at->from))
        *at->to++ = *at->from++;
    return (size_t)(at->from - start);
}

static size_t separator_size(const char *text, char mark) {
    static const char *const apostrophes[] = {"'", "\xe2\x80\x99", NULL};

    if (*text == '.' || *text == ',') return *text != mark;
    if (*text >= '\0' && *text < ' ') return 0;
    return space_size(text) + size_among(text, apostrophes);
}

/* Each further group has the same separator and three digits. */
static void copy_groups(copy *at, char mark) {
    const char *separator = at->from;
    size_t size = separator_size(separator, mark);

    while (size && !strncmp(at->from, separator, size) &&
           strspn(at->from + size, "0123456789") == 3) {
        at->from += size;
        copy_digits(at);
    }
}

static bool copy_real(copy *at, char mark, bool *is_whole) {
    static const char *const specials[] = {"infinity", "inf", "nan", NULL};

    copy_sign(at);
    size_t special = is_digit(*at->from) ? 0 : size_among(at->from, specials);
    if (special) {
        at->to = mempcpy(at->to, at->from, special);
        at->from += special;
        return true;
    }

    bool may_have_groups = *at->from != '0';
    size_t digits = copy_digits(at);
    if (may_have_groups && digits && digits <= 3) copy_groups(at, mark);
    *is_whole = *at->from != mark && *at->from != 'e' && *at->from != 'E';
    if (*at->from == mark) {
        at->from++;
        *at->to++ = '.';
        digits += copy_digits(at);
    }
    if (!digits || (*at->from != 'e' && *at->from != 'E')) return digits;

    *at->to++ = *at->from++;
    copy_sign(at);
    return copy_digits(at);
}

/* Takes what follows the first part of 1+2j, 1+2i or 2j. */
static bool copy_imaginary(copy *at, char mark, numeral *number) {
    number->is_whole = false;
    number->is_complex = true;
    if (*at->from == 'j') {
        at->from++;
        return true;
    }

    /* Older versions of NumPy write 1+-2j. */
    number->imaginary_start = (size_t)(at->to - number->text);
    if (!strncmp(at->from, "+-", 2)) at->from++;
    if (!copy_sign(&(copy){at->from, at->to}) || !copy_real(at, mark, &(bool){false})) return false;
    *at->to = '\0';
    if (*at->from != 'j' && *at->from != 'i') return false;
    at->from++;
    return true;
}

bool numeral_parse(const char *cell, char mark, numeral *number) {
    bool is_bracketed = *cell == '(';
    copy at = {cell + is_bracketed, number->text};

    number->is_whole = number->is_complex = false;
    number->imaginary_start = 0;
    if (strnlen(cell, LONGEST_NUMERAL + 1) > LONGEST_NUMERAL) return false;
    if (!copy_real(&at, mark, &number->is_whole)) return false;
    *at.to++ = '\0';

    /* Python puts a complex number in brackets. An accountant does so with a negative one. */
    if (!*at.from) return !is_bracketed;
    return copy_imaginary(&at, mark, number) && !strcmp(at.from, is_bracketed ? ")" : "");
}

static bool part_value(const char *text, ferry_type type, long double *value) {
    errno = 0;
    if (is_integer_type(type)) *value = strtold(text, NULL);
    else *value = part_of(type) == FERRY_F32 ? strtof(text, NULL) : strtod(text, NULL);
    return !errno || isfinite(*value);
}

bool numeral_value(const numeral *number, ferry_type type, element_number *value) {
    const char *text = number->text;

    *value = (element_number){0};
    if (number->is_whole) {
        errno = 0;
        value->real = *text == '-' ? -(long double)strtoull(text + 1, NULL, 10)
                                   : (long double)strtoull(text, NULL, 10);
        if (!errno) return true;
    }
    if (number->is_complex && !part_value(text + number->imaginary_start, type, &value->imaginary))
        return false;
    if (number->is_complex && !number->imaginary_start) return true;
    return part_value(text, type, &value->real);
}

static bool stands_for_a_value(const char *cell) {
    static const char *const words[] = {"na",   "n/a",  "n.a.",  "<na>",    "null",
                                        "none", "true", "false", "missing", NULL};

    for (const char *const *word = words; *word; word++) {
        if (!strcasecmp(cell, *word)) return true;
    }
    return cell[0] == '#' && (cell[1] == '#' || (cell[1] >= 'A' && cell[1] <= 'Z'));
}

cell_kind cell_classify(const char *cell) {
    static const char *const leads[] = {MINUS_SIGN, "\xe2\x80\x93", "\xe2\x82\xac",
                                        "\xc2\xa3", "\xc2\xa5",     NULL};
    numeral number;

    if (!*cell) return CELL_EMPTY;
    if (numeral_parse(cell, '.', &number) || numeral_parse(cell, ',', &number)) return CELL_NUMBER;
    if (stands_for_a_value(cell)) return CELL_SUSPECT;

    /* Signs, a currency and the like may come before the digits. */
    for (size_t size = 1; size; cell += size)
        size = strspn(cell, "+-.,($<>=~?\" ") + size_among(cell, leads);
    bool is_wide_digit = !strncmp(cell, "\xef\xbc", 2) && is_digit((char)(cell[2] ^ 0xa0));
    return !*cell || is_digit(*cell) || is_wide_digit ? CELL_SUSPECT : CELL_WORDS;
}
