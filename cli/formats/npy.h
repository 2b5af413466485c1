/* NumPy's .npy files, versions 1 to 3. */
#ifndef CLI_FORMATS_NPY_H
#define CLI_FORMATS_NPY_H

#include "formats/loaded.h"
#include "formats/output.h"

/* Whether the file starts as a .npy file does, for as long as it lasts. */
bool npy_is_start(const input *file);

/* Takes such a file. `in->array` then points into it, with the file's own strides. */
cli_result npy_read(loaded *in);

/* Takes a C-contiguous host array. */
cli_result npy_write(output *file, ferry_array array);

/* The rest are the steps of those, for files that are read or written in pieces. */

/* A file's first bytes, which tell the size of its header. */
enum { NPY_PREAMBLE = 12 };

typedef struct npy_layout {
    ferry_array array; /* as it lies behind the header */
    size_t start;      /* of the data */
    uint64_t bytes;
    bool transposed; /* it is in Fortran order, and that differs from C order */
    bool swapped;    /* its byte order is not the host's */
    bool is_bool;    /* read as u8 */
} npy_layout;

/* Counts the preamble too. 0 for a file that npy_describe() refuses by its preamble alone. */
size_t npy_header_size(const input *file);

/* `file` need hold only the header. */
cli_result npy_describe(const input *file, npy_layout *layout);

/* Refuses a file that has too few bytes of data. */
cli_result npy_check_length(const char *name, const npy_layout *layout, uint64_t present);

void npy_swap_bytes(char *data, size_t bytes, ferry_type type);

/* The elements follow it, in C order. */
cli_result npy_write_header(output *file, ferry_type type, ferry_shape shape);

#endif
