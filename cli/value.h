/* The VALUE in `ferry run`'s NAME=VALUE, read as its parameter's type asks. */
#ifndef CLI_VALUE_H
#define CLI_VALUE_H

#include "formats/npy.h"

typedef struct cli_value {
    const ferry_parameter *parameter;
    const char *text;
    const char *output_path; /* NULL if it is not saved */

    ferry_arg argument;
    ferry_array host;   /* a file's contents, or room for a result */
    ferry_array device; /* zeros that were made on the device */
    input file;
    void *memory;
} cli_value;

/* Makes `argument`, which points into the value. */
cli_result value_load(cli_value *value, ferry_queue *queue);

/* Brings the result into `host` if it is not there yet. */
cli_result value_fetch(cli_value *value, ferry_queue *queue);

void value_free(cli_value *value);

#endif
