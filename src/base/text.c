#include "base/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool reserve(fy_text *text, size_t extra) {
    if (extra >= SIZE_MAX / 4) text->failed = true;
    if (text->failed) return false;
    if (text->size + extra < text->capacity) return true;

    size_t capacity = text->size * 2 + extra + 64;
    char *data = realloc(text->data, capacity);
    if (!data) {
        text->failed = true;
        return false;
    }
    text->data = data;
    text->capacity = capacity;
    return true;
}

void fy_text_append(fy_text *text, const void *bytes, size_t size) {
    if (!reserve(text, size)) return;
    if (size) memcpy(text->data + text->size, bytes, size);
    text->size += size;
    text->data[text->size] = '\0';
}

void fy_text_print(fy_text *text, const char *format, ...) {
    va_list arguments;

    char brief[256];
    va_start(arguments, format);
    int length = vsnprintf(brief, sizeof brief, format, arguments);
    va_end(arguments);
    if ((size_t)length < sizeof brief) {
        fy_text_append(text, brief, (size_t)length);
        return;
    }
    if (!reserve(text, (size_t)length)) return;

    va_start(arguments, format);
    vsnprintf(text->data + text->size, (size_t)length + 1, format, arguments);
    va_end(arguments);
    text->size += (size_t)length;
}

void fy_text_free(fy_text *text) {
    free(text->data);
    *text = (fy_text){0};
}

const char *fy_text_string(const fy_text *text) {
    return text->data ? text->data : "";
}

char *fy_text_take(fy_text *text) {
    char *string = NULL;

    fy_text_append(text, "", 0);
    if (!text->failed) {
        string = text->data;
        text->data = NULL;
    }
    fy_text_free(text);
    return string;
}

char *fy_string_copy(const char *bytes, size_t size) {
    char *string = malloc(size + 1);
    if (!string) return NULL;
    memcpy(string, bytes, size);
    string[size] = '\0';
    return string;
}

char *fy_string_duplicate(const char *string) {
    return fy_string_copy(string, strlen(string));
}

fy_phrase fy_phrase_of(const char *format, ...) {
    fy_phrase phrase;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
    va_end(arguments);
    return phrase;
}

fy_phrase fy_bytes(uint64_t bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    int unit = 0;

    while (unit < 6 && bytes >> (10 * (unit + 1)))
        unit++;
    uint64_t scale = UINT64_C(1) << (10 * unit);
    if (bytes % scale == 0) return fy_phrase_of("%" PRIu64 " %s", bytes / scale, units[unit]);
    return fy_phrase_of("%" PRIu64 ".%" PRIu64 " %s", bytes / scale, bytes % scale * 10 / scale,
                        units[unit]);
}

fy_phrase fy_number(double value, bool single) {
    fy_phrase local = {""};

    /* Writing and reading back share the locale, so they agree whatever its decimal point is. */
    for (int digits = 6; digits <= 17; digits++) {
        local = fy_phrase_of("%.*g", digits, value);
        if (single ? strtof(local.text, NULL) == (float)value : strtod(local.text, NULL) == value)
            break;
    }

    fy_phrase plain = {""};
    size_t size = 0;
    for (const char *c = local.text; *c; c++) {
        if (fy_is_word(*c) || *c == '+' || *c == '-') plain.text[size++] = *c;
        else if (!strchr(plain.text, '.')) plain.text[size++] = '.';
    }
    return plain;
}

fy_phrase fy_joined(const int64_t *numbers, int count, const char *separator) {
    fy_phrase phrase = {""};

    for (int i = 0; i < count; i++)
        phrase = fy_phrase_of("%s%s%" PRId64, phrase.text, i ? separator : "", numbers[i]);
    return phrase;
}

bool fy_has_word(const char *list, const char *word) {
    size_t size = strlen(word);
    if (!size) return false;

    for (const char *at = strstr(list, word); at; at = strstr(at + 1, word)) {
        if ((at == list || at[-1] == ' ') && (at[size] == ' ' || !at[size])) return true;
    }
    return false;
}

static int folded(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool fy_contains_folded(const char *text, const char *part) {
    for (;; text++) {
        size_t matched = 0;
        while (part[matched] && folded(text[matched]) == folded(part[matched]))
            matched++;
        if (!part[matched]) return true;
        if (!*text) return false;
    }
}

bool fy_equals_folded(const char *a, const char *b) {
    return strlen(a) == strlen(b) && fy_contains_folded(a, b);
}
