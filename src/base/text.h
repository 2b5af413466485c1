/* Building and formatting text. Nothing here depends on the locale. */
#ifndef FY_BASE_TEXT_H
#define FY_BASE_TEXT_H

#include "base/error.h"

/* A growing run of bytes, with a NUL kept after it. Start from {0}. A failed allocation sets
 * `failed` and makes later appends do nothing, so one check at the end is enough. */
typedef struct fy_text {
    char *data;
    size_t size;
    size_t capacity;
    bool failed;
} fy_text;

void fy_text_append(fy_text *text, const void *bytes, size_t size);
void fy_text_print(fy_text *text, const char *format, ...) FY_PRINTF(2);
void fy_text_free(fy_text *text);

/* The text so far; never NULL. */
const char *fy_text_string(const fy_text *text);

/* Hands the string to the caller to free, and empties `text`. NULL if memory ran out. */
char *fy_text_take(fy_text *text);

/* The first `size` bytes as a new string, or NULL if memory ran out. */
char *fy_string_copy(const char *bytes, size_t size);
char *fy_string_duplicate(const char *string);

/* A short string by value, for use within one expression: printf("%s", fy_bytes(n).text). */
typedef struct fy_phrase {
    char text[200];
} fy_phrase;

fy_phrase fy_phrase_of(const char *format, ...) FY_PRINTF(1);

/* "12 B", "1.5 MiB" */
fy_phrase fy_bytes(uint64_t bytes);

/* The fewest digits that give the value back, as a float if `single`. */
fy_phrase fy_number(double value, bool single);

/* Numbers with a separator between them. */
fy_phrase fy_joined(const int64_t *numbers, int count, const char *separator);

/* Whether `word` stands in `list` with a space or an end on both sides. */
bool fy_has_word(const char *list, const char *word);

/* strstr and strcmp for ASCII in either case. */
bool fy_contains_folded(const char *text, const char *part);
bool fy_equals_folded(const char *a, const char *b);

static inline bool fy_is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* Whether the character can be part of a C identifier. */
static inline bool fy_is_word(char c) {
    return fy_is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

#endif
