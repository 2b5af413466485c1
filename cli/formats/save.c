#include "formats/save.h"

#include "formats/npy.h"
#include "formats/options.h"
#include "formats/pictures/picture.h"
#include "formats/table/table.h"
#include "host.h"

#include <stdlib.h>

cli_result save_prepare(const char *path, destination *to) {
    const char *extension = format_extension(path);

    *to = (destination){.format = format_named(extension)};
    if (!to->format) to->format = file_options.format;
    if (!to->format && !extension) to->format = FORMAT_NPY;
    if (to->format) return output_prepare(path, format_is_table(to->format), &to->file);
    return cli_misuse("cannot write %s: Ferry writes " FORMAT_NAMES
                      ", not .%s; change the extension, or give --format",
                      path, extension);
}

static cli_result check_picture(const destination *to, ferry_type type, ferry_shape shape) {
    if (picture_check(to->file.name, to->format, type, shape)) return CLI_FAILED;
    if (!to->has_deep_source || type == FERRY_U8 || type == FERRY_U16) return CLI_OK;
    return cli_fail("cannot write %s: an input has 16 bits a sample and the result is %s, so its "
                    "depth is unclear; make it u16 or u8, as with --type u16",
                    to->file.name, ferry_type_name(type));
}

cli_result save_check(const destination *to, ferry_type type, ferry_shape shape) {
    const char *name = to->file.name;

    if (to->format == FORMAT_NPY) return CLI_OK;
    if (is_opaque_type(type))
        return cli_fail("cannot write %s: only .npy holds an array of records", name);
    if (!format_is_table(to->format)) return check_picture(to, type, shape);
    if (shape.ndim <= 2) return CLI_OK;
    return cli_fail("cannot write %s: the array has %d axes, and a table has at most 2", name,
                    (int)shape.ndim);
}

static cli_result encode(destination *to, ferry_array array) {
    FILE *stream = NULL;

    cli_result result = output_open_stream(&to->file, &stream);
    if (result) return result;
    if (format_is_table(to->format))
        table_write(stream, array, to->format == FORMAT_TSV ? '\t' : ',', to->names);
    else result = picture_write(stream, to->file.name, to->format, array);

    cli_result closed = output_close_stream(&to->file, stream);
    return result ? result : closed;
}

cli_result save_array(destination *to, ferry_array array) {
    void *memory = NULL;

    if (to->format == FORMAT_NPY) return npy_write(&to->file, array);
    cli_result result = save_check(to, array.type, ferry_array_shape(array));
    if (!result && !format_is_table(to->format))
        result = picture_make_samples(to->file.name, to->format, &array, &memory);
    if (!result) result = encode(to, array);
    free(memory);
    return result;
}
