#include "formats/load.h"

#include "formats/format.h"
#include "formats/npy.h"
#include "formats/pictures/picture.h"
#include "formats/table/table.h"

#include <stdlib.h>

/* A .npy file is used where it lies, and has no limit. */
static bool is_too_large(const input *file, file_format format) {
    return format != FORMAT_NPY && (uint64_t)file->size > UINT64_C(4) << 30;
}

bool load_wants_more(const input *file) {
    const char *foreign = NULL;
    file_format format = format_recognise(file, &foreign);

    return format && !is_too_large(file, format);
}

static cli_result decode(file_format format, ferry_type wanted, loaded *in) {
    switch (format) {
    case FORMAT_PNG: return picture_read_png(in);
    case FORMAT_JPEG: return picture_read_jpeg(in);
    case FORMAT_BMP: return picture_read_bmp(in);
    case FORMAT_PNM: return picture_read_pnm(in);
    default: return table_read(in, wanted);
    }
}

cli_result load_bytes(ferry_type wanted, loaded *in) {
    const char *foreign = NULL;
    const char *name = in->file.name;
    file_format format = format_recognise(&in->file, &foreign);

    if (!format) return cli_fail("%s is %s", name, foreign);
    if (format == FORMAT_NPY) return npy_read(in);
    if (is_too_large(&in->file, format))
        return cli_fail("%s has over 4 GiB, which is the limit for a picture or a table", name);

    cli_result result = decode(format, wanted, in);
    input_close(&in->file);
    in->file.name = name;
    in->is_picture = !format_is_table(format);
    return result;
}

cli_result load_path(const char *path, ferry_type wanted, loaded *in) {
    *in = (loaded){0};

    cli_result result = input_open(path, load_wants_more, &in->file);
    return result ? result : load_bytes(wanted, in);
}

void load_free(loaded *in) {
    column_names_free(&in->names);
    free(in->memory);
    input_close(&in->file);
    *in = (loaded){0};
}
