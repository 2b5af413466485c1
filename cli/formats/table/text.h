/* The bytes of a table, as text. */
#ifndef CLI_FORMATS_TABLE_TEXT_H
#define CLI_FORMATS_TABLE_TEXT_H

#include "formats/input.h"

#define TABLE_MARK "\xef\xbb\xbf"

/* All that a table without elements holds: this comment, and then its shape, as 0x3. */
#define TABLE_EMPTY "# empty "

/* UTF-8, or any other encoding that keeps ASCII as it is. It has no NUL. */
typedef struct table_text {
    const char *name;
    const char *data;
    size_t size;
    bool had_mark; /* a byte order mark */
    char *memory;
} table_text;

/* Whether a file that starts so can be text. */
bool table_is_text(const char *bytes, size_t size);

/* It may borrow from the file. Free `memory` whatever the result. */
cli_result table_decode(const input *file, table_text *text);

/* At most 40 bytes of a cell, fit for a message. */
typedef struct table_excerpt {
    char text[48];
} table_excerpt;

table_excerpt table_quote(const char *cell);

#endif
