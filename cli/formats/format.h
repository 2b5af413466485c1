/* The kinds of file that hold an array, and how they are told apart. */
#ifndef CLI_FORMATS_FORMAT_H
#define CLI_FORMATS_FORMAT_H

#include "formats/input.h"

typedef enum file_format {
    FORMAT_UNKNOWN,
    FORMAT_NPY,
    FORMAT_PNG,
    FORMAT_JPEG,
    FORMAT_BMP,
    FORMAT_PBM,
    FORMAT_PGM,
    FORMAT_PPM,
    FORMAT_PNM, /* PGM or PPM, as the picture needs */
    FORMAT_PAM,
    FORMAT_CSV,
    FORMAT_TSV
} file_format;

#define FORMAT_NAMES "npy, png, jpg, bmp, pbm, pgm, ppm, pnm, pam, csv or tsv"

/* From an extension without its dot, in either case. */
file_format format_named(const char *name);

/* What follows the last dot of the file's own name, or NULL. */
const char *format_extension(const char *path);

bool format_is_table(file_format format);

/* Judges by the first bytes. All of PBM to PAM are FORMAT_PNM, and any text is FORMAT_CSV. For
 * FORMAT_UNKNOWN, `foreign` says what the file is instead. */
file_format format_recognise(const input *file, const char **foreign);

#endif
