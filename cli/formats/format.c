#include "formats/format.h"

#include "formats/npy.h"
#include "formats/table/text.h"
#include "formats/y4m.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { BYTES_JUDGED = 4096 };

file_format format_named(const char *name) {
    static const struct {
        const char *name;
        file_format format;
    } names[] = {
        {"npy", FORMAT_NPY}, {"png", FORMAT_PNG}, {"jpg", FORMAT_JPEG}, {"jpeg", FORMAT_JPEG},
        {"bmp", FORMAT_BMP}, {"pbm", FORMAT_PBM}, {"pgm", FORMAT_PGM},  {"ppm", FORMAT_PPM},
        {"pnm", FORMAT_PNM}, {"pam", FORMAT_PAM}, {"csv", FORMAT_CSV},  {"tsv", FORMAT_TSV},
    };

    for (size_t i = 0; name && i < sizeof names / sizeof *names; i++) {
        if (!strcasecmp(name, names[i].name)) return names[i].format;
    }
    return FORMAT_UNKNOWN;
}

const char *format_extension(const char *path) {
    const char *slash = strrchr(path, '/');
    const char *dot = strrchr(slash ? slash : path, '.');

    return dot ? dot + 1 : NULL;
}

bool format_is_table(file_format format) {
    return format == FORMAT_CSV || format == FORMAT_TSV;
}

/* A table's header may start with "BM" too, but has no zeros where a BMP has its header's size. */
static bool is_bmp(const input *file) {
    return input_has(file, 0, "BM") && file->size >= 18 && !file->data[16] && !file->data[17];
}

/* A table's header may be "P1 P2" or "P1", so this looks at what follows, and at the name. */
static bool is_pnm(const input *file) {
    const unsigned char *bytes = (const unsigned char *)file->data;
    size_t at = 2;

    if (file->size < 4 || bytes[0] != 'P' || bytes[1] < '1' || bytes[1] > '7') return false;
    if (format_is_table(format_named(format_extension(file->name))) &&
        !memchr(bytes, 0, file->size < BYTES_JUDGED ? file->size : BYTES_JUDGED))
        return false;
    while (at + 1 < file->size && isspace(bytes[at]))
        at++;
    if (bytes[at] == '#') return true;
    if (bytes[1] == '7') return bytes[2] == '\n' && isupper(bytes[at]);
    return at > 2 && isdigit(bytes[at]);
}

static const char *name_foreign(const input *file) {
    static const struct {
        size_t at;
        const char *magic;
        const char *name;
    } kinds[] = {
        {0, "PK\3\4", "a zip archive, such as .npz or .xlsx; use numpy.save, or save it as CSV"},
        {0, "\xd0\xcf\x11\xe0", "an Office document, such as .xls; save the sheet as CSV"},
        {0, "\x1f\x8b", "compressed with gzip; pipe it through zcat"},
        {0, "\x28\xb5\x2f\xfd", "compressed with zstd; pipe it through zstdcat"},
        {0, "\xfd\x37zXZ", "compressed with xz; pipe it through xzcat"},
        {0, "\x89HDF", "an HDF5 file; save one array with numpy.save"},
        {0, "MATLAB 5.0 MAT", "a MATLAB file; save one array with numpy.save"},
        {0, "PAR1\x15", "a Parquet file; save the table as CSV"},
        {0, "GIF87a", "a GIF; save it as PNG"},
        {0, "GIF89a", "a GIF; save it as PNG"},
        {0, "II*", "a TIFF; save it as PNG"},
        {8, "WEBPVP8", "a WebP picture; save it as PNG"},
        {4, "ftyp", "a video, or a HEIC or AVIF picture; save a picture as PNG"},
        {0, Y4M_SIGNATURE, "a Y4M video, which is not one array; `ferry video` reads it"},
        {0, "%PDF-", "a PDF document"},
    };

    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        if (input_has(file, kinds[i].at, kinds[i].magic)) return kinds[i].name;
    }
    if (file->size >= 4 && !memcmp(file->data, "MM\0*", 4)) return "a TIFF; save it as PNG";
    if (!file->size) return "empty";
    if (table_is_text(file->data, file->size < BYTES_JUDGED ? file->size : BYTES_JUDGED))
        return NULL;
    return "not a .npy file, a PNG, JPEG, BMP or PNM picture, or a table in text";
}

file_format format_recognise(const input *file, const char **foreign) {
    if (npy_is_start(file)) return FORMAT_NPY;
    if (input_has(file, 0, "\x89PNG")) return FORMAT_PNG;
    if (input_has(file, 0, "\xff\xd8\xff")) return FORMAT_JPEG;
    if (is_bmp(file)) return FORMAT_BMP;
    if (is_pnm(file)) return FORMAT_PNM;
    *foreign = name_foreign(file);
    return *foreign ? FORMAT_UNKNOWN : FORMAT_CSV;
}
