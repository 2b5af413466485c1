/* Reads an array from a file of any format, which is told by its content. */
#ifndef CLI_FORMATS_LOAD_H
#define CLI_FORMATS_LOAD_H

#include "formats/loaded.h"

/* "-" is standard input. A table has no type of its own, and gets `wanted` if that is a type of
 * number. Free `in` whatever the result. */
cli_result load_path(const char *path, ferry_type wanted, loaded *in);

/* The same, where `in->file` has the bytes already. */
cli_result load_bytes(ferry_type wanted, loaded *in);

/* For input_open(): whether the rest of a file that starts so is of any use. */
bool load_wants_more(const input *file);

void load_free(loaded *in);

#endif
