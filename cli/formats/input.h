/* An input file's bytes, without a copy where the file can be mapped. */
#ifndef CLI_FORMATS_INPUT_H
#define CLI_FORMATS_INPUT_H

#include "command.h"

typedef struct input {
    const char *name; /* for messages */
    char *data;       /* may be written to; the file does not change */
    size_t size;
    bool mapped;
} input;

/* "-" is standard input. A pipe is read to its end, or until `wants_more` says that what has come
 * so far is enough, or is no use. */
cli_result input_open(const char *path, bool (*wants_more)(const input *), input *file);

/* Reads on in that way from a descriptor, after the bytes that `file` has from malloc. */
cli_result input_read_rest(int descriptor, bool (*wants_more)(const input *), input *file);

void input_close(input *file);

/* Whether the file has this text at that offset. */
bool input_has(const input *file, size_t at, const char *text);

#endif
