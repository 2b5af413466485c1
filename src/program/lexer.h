/* Just enough reading of OpenCL C to find directives and casts. */
#ifndef FY_PROGRAM_LEXER_H
#define FY_PROGRAM_LEXER_H

#include <stdbool.h>
#include <stddef.h>

/* A copy of the source, byte for byte as long, in which comments, line continuations and the
 * insides of literals are spaces. A newline in it ends a logical line. NULL if memory ran out. */
char *fy_mask_source(const char *source);

typedef struct fy_token {
    const char *start;
    size_t size; /* 0 at the end of the text */
} fy_token;

/* The next word, or single other character, of masked text. A newline is a token. */
fy_token fy_token_at(const char *text);

static inline fy_token fy_token_after(fy_token token) {
    return fy_token_at(token.start + token.size);
}

bool fy_token_is(fy_token token, const char *text);

/* Whether it is one of a list of words that are separated by spaces. */
bool fy_token_among(fy_token token, const char *words);

/* The name of the directive on this line; empty if the line is not a directive. */
fy_token fy_directive_of(const char *line);

/* Just past the line's newline, or the end of the text. */
const char *fy_next_line(const char *line);

#endif
