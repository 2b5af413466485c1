/* The VALUE in `ferry run`'s NAME=VALUE, read as its parameter's type asks. */
#ifndef CLI_RUN_VALUE_H
#define CLI_RUN_VALUE_H

#include "formats/load.h"

typedef enum value_role {
    VALUE_PLAIN,
    VALUE_STREAMED, /* an array that goes through in chunks; see flow.h */
    VALUE_WHOLE,    /* an array that every chunk gets all of */
    VALUE_FACT      /* a number that describes the chunk */
} value_role;

typedef struct cli_value {
    const ferry_parameter *parameter;
    const char *text;
    const char *output_path; /* NULL if it is not saved */
    value_role role;

    ferry_arg argument;
    ferry_array host;   /* a file's contents, or room for a result */
    ferry_array device; /* zeros, or a whole array that chunks may write */
    loaded file;
    void *memory;
} cli_value;

/* Sets `role`, and refuses a stream's values where there is no stream. */
cli_result value_classify(cli_value *value, bool streams);

bool value_is_zeros(const cli_value *value);

/* The shape after "zeros:", with a vector's lanes. Its first length may be -1 if it is streamed. */
cli_result value_zeros_shape(const cli_value *value, ferry_shape *shape);

/* Makes `argument`, which points into the value. A streamed array is left to its flow. */
cli_result value_load(cli_value *value, ferry_queue *queue);

/* Brings the result into `host` if it is not there yet. */
cli_result value_fetch(cli_value *value, ferry_queue *queue);

void value_free(cli_value *value);

#endif
