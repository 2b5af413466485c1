#include "formats/npy_header.h"

#include <ctype.h>
#include <string.h>

static const char malformed[] = "its header is damaged";

typedef struct cursor {
    const char *at;
    const char *end;
} cursor;

/* The next character after white space; NUL at the end. */
static char peek(cursor *in) {
    while (in->at < in->end && isspace((unsigned char)*in->at))
        in->at++;
    return (char)(in->at < in->end ? *in->at : 0);
}

static bool accept(cursor *in, const char *word) {
    size_t size = strlen(word);

    peek(in);
    if ((size_t)(in->end - in->at) < size || memcmp(in->at, word, size) != 0) return false;
    in->at += size;
    return true;
}

static bool take_string(cursor *in, char *string, size_t room) {
    char quote = peek(in);
    size_t size = 0;

    if (quote != '\'' && quote != '"') return false;
    for (in->at++; in->at < in->end && *in->at != quote; in->at++) {
        if (size + 1 == room || !isprint((unsigned char)*in->at)) return false;
        string[size++] = *in->at;
    }
    string[size] = '\0';
    if (in->at == in->end) return false;
    in->at++;
    return true;
}

static const char *take_shape(cursor *in, ferry_shape *shape) {
    *shape = (ferry_shape){0};
    if (!accept(in, "(")) return malformed;

    while (!accept(in, ")")) {
        if (!isdigit((unsigned char)peek(in))) return malformed;
        if (shape->ndim == FERRY_MAX_DIMS) return "it has more than 8 axes, which is the limit";

        int64_t *length = &shape->lengths[shape->ndim++];
        for (; in->at < in->end && isdigit((unsigned char)*in->at); in->at++) {
            if (*length > (INT64_MAX - 9) / 10) return "its shape is too large";
            *length = *length * 10 + (*in->at - '0');
        }
        accept(in, "L"); /* Python 2 wrote long integers so */
        if (!accept(in, ",") && peek(in) != ')') return malformed;
    }
    return NULL;
}

enum { DESCR = 1, ORDER = 2, SHAPE = 4 };

static const char *take_item(cursor *in, npy_header *header, int *seen) {
    char key[16];

    if (!take_string(in, key, sizeof key) || !accept(in, ":")) return malformed;
    if (!strcmp(key, "shape")) {
        *seen |= SHAPE;
        return take_shape(in, &header->shape);
    }
    if (!strcmp(key, "fortran_order")) {
        *seen |= ORDER;
        header->fortran_order = accept(in, "True");
        return header->fortran_order || accept(in, "False") ? NULL : malformed;
    }
    if (strcmp(key, "descr") != 0) return malformed;

    *seen |= DESCR;
    if (peek(in) == '[')
        return "it holds a structured type; save one field, or whole records as a.view('V%d' % "
               "a.itemsize)";
    return take_string(in, header->descr, sizeof header->descr) ? NULL : malformed;
}

const char *npy_parse_header(const char *text, size_t size, npy_header *header) {
    cursor in = {text, text + size};
    int seen = 0;

    if (!accept(&in, "{")) return malformed;
    while (!accept(&in, "}")) {
        const char *problem = take_item(&in, header, &seen);
        if (problem) return problem;
        if (!accept(&in, ",") && peek(&in) != '}') return malformed;
    }
    return seen == (DESCR | ORDER | SHAPE) && !peek(&in) ? NULL : malformed;
}
