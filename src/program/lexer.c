#include "program/lexer.h"

#include "base/text.h"

#include <string.h>

static const char blanks[] = " \t\r\v\f";

/* The size of a backslash and line break that start here, or 0. */
static size_t continuation(const char *at) {
    if (*at != '\\') return 0;
    size_t size = 1 + strspn(at + 1, blanks);
    return at[size] == '\n' ? size + 1 : 0;
}

static char *blank_out(char *at, size_t size) {
    memset(at, ' ', size);
    return at + size;
}

/* Stops at the newline, or at a closing quote if `quote` is not NUL. */
static char *blank_rest_of_line(char *at, char quote) {
    while (*at && *at != '\n' && *at != quote) {
        size_t size = continuation(at);
        if (!size) size = quote && *at == '\\' && at[1] ? 2 : 1;
        at = blank_out(at, size);
    }
    return quote && *at == quote ? at + 1 : at;
}

char *fy_mask_source(const char *source) {
    char *mask = fy_string_duplicate(source);

    for (char *at = mask; at && *at;) {
        if (at[0] == '/' && at[1] == '/') {
            at = blank_rest_of_line(at, '\0');
        } else if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            at = blank_out(at, end ? (size_t)(end + 2 - at) : strlen(at));
        } else if (*at == '"' || *at == '\'') {
            at = blank_rest_of_line(at + 1, *at);
        } else {
            size_t size = continuation(at);
            at = size ? blank_out(at, size) : at + 1;
        }
    }
    return mask;
}

fy_token fy_token_at(const char *text) {
    fy_token token = {text + strspn(text, blanks), 0};

    while (fy_is_word(token.start[token.size]))
        token.size++;
    if (!token.size && *token.start) token.size = 1;
    return token;
}

bool fy_token_is(fy_token token, const char *text) {
    return strlen(text) == token.size && !memcmp(token.start, text, token.size);
}

bool fy_token_among(fy_token token, const char *words) {
    while (*words) {
        size_t size = strcspn(words, " ");
        if (size == token.size && !memcmp(token.start, words, size)) return true;
        words += size + (words[size] == ' ');
    }
    return false;
}

fy_token fy_directive_of(const char *line) {
    fy_token first = fy_token_at(line);
    return fy_token_is(first, "#") ? fy_token_after(first) : (fy_token){line, 0};
}

const char *fy_next_line(const char *line) {
    line += strcspn(line, "\n");
    return *line ? line + 1 : line;
}
