/* Reads an array some rows at a time. For a .npy file or pipe, memory does not grow with its
 * length. A picture or a table is decoded whole first. */
#ifndef CLI_FORMATS_ROW_READER_H
#define CLI_FORMATS_ROW_READER_H

#include "formats/npy.h"

/* All zeros is a reader that was never opened; closing it does nothing. */
typedef struct row_reader {
    loaded whole;      /* of a .npy file, only the header */
    npy_layout layout; /* its array has data only in a file that is mapped or decoded */
    int descriptor;
    bool owns_descriptor;
    void *mapping; /* of a file in Fortran order, whose rows are scattered */
    size_t mapping_size;
    int64_t next; /* row */
} row_reader;

/* Reads the header, with `path` and `wanted` as for load_path(). Close the reader whatever the
 * result. */
cli_result row_reader_open(const char *path, ferry_type wanted, row_reader *reader);

/* Whether a read would find something, or the end. It waits a millisecond for that. */
bool row_reader_ready(const row_reader *reader);

/* Gives up to `*count` more rows, which the header must promise, in C order and the host's byte
 * order. A pipe gives those that it has, and at least one. */
cli_result row_reader_read(row_reader *reader, ferry_queue *queue, void *buffer, int64_t *count);

void row_reader_close(row_reader *reader);

#endif
