/* Reads a .npy file or pipe some rows at a time, in memory that does not grow with its length. */
#ifndef CLI_FORMATS_NPY_ROWS_H
#define CLI_FORMATS_NPY_ROWS_H

#include "formats/npy.h"

/* All zeros is a reader that was never opened; closing it does nothing. */
typedef struct npy_rows {
    input header;
    npy_layout layout; /* its array has data only in a file that is mapped */
    int descriptor;
    bool owns_descriptor;
    void *mapping; /* of a file in Fortran order, whose rows are scattered */
    size_t mapping_size;
    int64_t next; /* row */
} npy_rows;

/* Reads the header. "-" is standard input. Close the reader whatever the result. */
cli_result npy_rows_open(const char *path, npy_rows *reader);

/* Whether a read would find something, or the end. It waits a millisecond for that. */
bool npy_rows_ready(const npy_rows *reader);

/* Gives up to `*count` more rows, which the header must promise, in C order and the host's byte
 * order. A pipe gives those that it has, and at least one. */
cli_result npy_rows_read(npy_rows *reader, ferry_queue *queue, void *buffer, int64_t *count);

void npy_rows_close(npy_rows *reader);

#endif
