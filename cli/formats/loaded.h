/* An array that was read from a file. */
#ifndef CLI_FORMATS_LOADED_H
#define CLI_FORMATS_LOADED_H

#include "formats/input.h"

/* The header of a table. */
typedef struct column_names {
    char **list;
    size_t count;
    bool has_mark; /* the file began with a byte order mark */
} column_names;

/* All zeros is one that was never loaded. */
typedef struct loaded {
    input file;
    ferry_array array; /* in the host's byte order; it may have any strides */
    void *memory;      /* what holds it, unless that is the file */
    bool is_bool;      /* and is read as u8 */
    bool is_table;
    bool is_picture;
    column_names names;
} loaded;

#endif
