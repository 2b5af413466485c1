/* Writes an array in the format that its file's name asks for. */
#ifndef CLI_FORMATS_SAVE_H
#define CLI_FORMATS_SAVE_H

#include "formats/format.h"
#include "formats/loaded.h"
#include "formats/output.h"

/* Commit or discard its file afterwards. */
typedef struct destination {
    output file;
    file_format format;
    const column_names *names; /* a header for a table, or NULL */
    bool has_deep_source;      /* an input is u16, so small values do not mean 8 bits */
} destination;

/* As output_prepare(), and refuses a name that asks for a format that Ferry does not write. */
cli_result save_prepare(const char *path, destination *to);

/* Refuses an array that the format cannot hold, whatever its values. */
cli_result save_check(const destination *to, ferry_type type, ferry_shape shape);

/* Takes a host array in C order. Nothing is written unless the format can hold all of it. */
cli_result save_array(destination *to, ferry_array array);

#endif
