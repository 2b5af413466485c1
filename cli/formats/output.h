/* An output file that appears whole or not at all. It is written under a temporary name, which is
 * removed on a failure or an interrupt. Pipes and devices are written directly. */
#ifndef CLI_FORMATS_OUTPUT_H
#define CLI_FORMATS_OUTPUT_H

#include "command.h"

#include <stdio.h>

/* All zeros is an output that was never prepared; committing and discarding it do nothing. */
typedef struct output {
    const char *name;
    char *target;    /* the full path, links followed; NULL if it is written directly */
    char *temporary; /* while that file exists */
    bool is_open;
    int descriptor;
    struct output *next;
} output;

/* Checks that the file can be made, and leaves nothing behind. "-" is standard output, which may
 * be a terminal only for text. */
cli_result output_prepare(const char *path, bool is_text, output *file);

/* Whether both would replace the same file, or go to standard output. */
bool output_collides(const output *a, const output *b);

cli_result output_write(output *file, const void *bytes, size_t size);

/* For writing through stdio instead. Closing the stream reports any failure that it had. */
cli_result output_open_stream(output *file, FILE **stream);
cli_result output_close_stream(output *file, FILE *stream);

cli_result output_commit(output *file);
void output_discard(output *file);

#endif
