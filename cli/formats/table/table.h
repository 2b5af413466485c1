/* Tables of numbers in text, as people and spreadsheets save them. docs/files.md has the rules. */
#ifndef CLI_FORMATS_TABLE_TABLE_H
#define CLI_FORMATS_TABLE_TABLE_H

#include "formats/loaded.h"

#include <stdio.h>

/* Reads `in->file` as rows x columns, or with one axis if it has one column. The numbers must fit
 * `wanted` if that is a type of number, and otherwise choose their own. */
cli_result table_read(loaded *in, ferry_type wanted);

/* Takes numbers in C order on at most two axes. `names` may be NULL, and is used only if it has one
 * for each column. A failure of the stream is left for its owner to report. */
void table_write(FILE *stream, ferry_array array, char delimiter, const column_names *names);

void column_names_free(column_names *names);

#endif
