/* The file that a program is saved in, and cached in. docs/kernels.md gives its layout. */
#ifndef FY_PROGRAM_ARCHIVE_H
#define FY_PROGRAM_ARCHIVE_H

#include "program/recipe.h"
#include "program/signature.h"

/* Every later version of Ferry must still read each earlier one. */
enum { FY_ARCHIVE_VERSION = 1, FY_LARGEST_ARCHIVE = 1 << 30 };

typedef struct fy_archive {
    fy_recipe recipe;
    char *identity; /* of the compiler that the rest came from */
    char *log;
    bool unoptimized;
    fy_signatures signatures; /* some drivers cannot tell them from a binary */
    const char *binary;       /* points into the file */
    size_t binary_size;
} fy_archive;

typedef enum fy_archive_result {
    FY_ARCHIVE_OK,
    FY_ARCHIVE_FOREIGN, /* some other kind of file */
    FY_ARCHIVE_NEWER,
    FY_ARCHIVE_DAMAGED,
    FY_ARCHIVE_NO_MEMORY
} fy_archive_result;

/* `file` must start empty. */
void fy_archive_encode(const fy_archive *archive, fy_text *file);

/* Checks the checksum before anything else is believed. Free the archive whatever the result. */
fy_archive_result fy_archive_decode(const fy_text *file, fy_archive *archive);
void fy_archive_free(fy_archive *archive);

#endif
