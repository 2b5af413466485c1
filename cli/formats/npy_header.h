/* The header of a .npy file: a Python dictionary with `descr`, `fortran_order` and `shape`. */
#ifndef CLI_FORMATS_NPY_HEADER_H
#define CLI_FORMATS_NPY_HEADER_H

#include <ferry/ferry.h>

typedef struct npy_header {
    char descr[32]; /* as "<f4" */
    bool fortran_order;
    ferry_shape shape;
} npy_header;

/* NULL, or what is wrong with it. */
const char *npy_parse_header(const char *text, size_t size, npy_header *header);

#endif
