/* A file's lines, as bytes, in batches. Memory grows only with the longest line. */
#ifndef CLI_FORMATS_LINES_H
#define CLI_FORMATS_LINES_H

#include "command.h"

#include <stdio.h>

enum { LINES_MOST = 1 << 18 };

typedef struct lines {
    /* The batch. Line i is bytes[offsets[i]] to bytes[offsets[i + 1] - 1], without its ending. */
    uint8_t *bytes;
    uint64_t *offsets;
    size_t count;

    const char *name;
    FILE *file;
    bool keeps_cr;
    size_t room;
    size_t size;  /* of what `bytes` holds */
    size_t taken; /* of that, what the batch came from */
    uint64_t total_taken;
    uint64_t total; /* 0 if it is not known */
} lines;

/* "-" is standard input. A line ends with LF, or with CR LF unless `keeps_cr`, or with the file.
 * Close it whatever the result. */
cli_result lines_open(const char *path, bool keeps_cr, lines *reader);

/* `count` is 0 at the end. */
cli_result lines_next(lines *reader);

/* How much of the file has been given; negative if that is not known. */
double lines_fraction(const lines *reader);

void lines_close(lines *reader);

#endif
