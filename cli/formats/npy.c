#include "formats/npy.h"

#include "element.h"
#include "formats/npy_header.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HOST_ORDER (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>')

static const char magic[] = "\x93NUMPY";

/* Data that starts at a multiple of 128 can be used in place, for any vector type. */
enum { MAGIC_SIZE = sizeof magic - 1, LARGEST_HEADER = 1 << 20, DATA_ALIGNMENT = 128 };

static const struct {
    const char *code;
    ferry_type type;
} types[] = {
    {"i1", FERRY_I8},  {"i2", FERRY_I16}, {"i4", FERRY_I32}, {"i8", FERRY_I64},   {"u1", FERRY_U8},
    {"u2", FERRY_U16}, {"u4", FERRY_U32}, {"u8", FERRY_U64}, {"f2", FERRY_F16},   {"f4", FERRY_F32},
    {"f8", FERRY_F64}, {"c8", FERRY_C64}, {"b1", FERRY_U8},  {"c16", FERRY_C128}, {NULL, 0},
};

bool npy_is_start(const input *file) {
    return file->size &&
           !memcmp(file->data, magic, file->size < MAGIC_SIZE ? file->size : MAGIC_SIZE);
}

static size_t text_start(const input *file) {
    return MAGIC_SIZE + 2 + (file->data[MAGIC_SIZE] == 1 ? 2 : 4);
}

static size_t text_size(const input *file) {
    size_t size = 0;

    for (size_t at = text_start(file); at-- > MAGIC_SIZE + 2;)
        size = size << 8 | (unsigned char)file->data[at];
    return size;
}

size_t npy_header_size(const input *file) {
    bool usable =
        file->size >= NPY_PREAMBLE && npy_is_start(file) && text_size(file) <= LARGEST_HEADER;
    return usable ? text_start(file) + text_size(file) : 0;
}

static cli_result read_header(const input *file, npy_header *header, size_t *data_start) {
    const unsigned char *bytes = (const unsigned char *)file->data;

    if (file->size < NPY_PREAMBLE) return cli_fail("%s is truncated within its header", file->name);
    int major = bytes[MAGIC_SIZE];
    if (major < 1 || major > 3)
        return cli_fail("%s is .npy version %d; Ferry reads versions 1 to 3", file->name, major);

    size_t start = text_start(file);
    size_t size = text_size(file);
    if (size > LARGEST_HEADER)
        return cli_fail("%s claims a header of %zu bytes; the limit is 1 MiB", file->name, size);
    if (size > file->size - start) return cli_fail("%s is truncated within its header", file->name);

    const char *problem = npy_parse_header(file->data + start, size, header);
    *data_start = start + size;
    return problem ? cli_fail("cannot read %s: %s", file->name, problem) : CLI_OK;
}

static const char *unsupported_name(char kind) {
    switch (kind) {
    case 'U':
    case 'S': return "strings";
    case 'O': return "Python objects";
    case 'M': return "datetime64 values";
    case 'm': return "timedelta64 values";
    case 'f':
    case 'c': return "long doubles";
    default: return "an unknown type";
    }
}

static cli_result find_type(const input *file, const char *descr, ferry_type *type) {
    const char *code = descr + (*descr && strchr("<>|=", *descr));

    *type = 0;
    for (size_t i = 0; types[i].code; i++) {
        if (!strcmp(code, types[i].code)) *type = types[i].type;
    }
    if (*code == 'V') {
        char *end = NULL;
        unsigned long size = strtoul(code + 1, &end, 10);
        if (!*end && size) *type = FERRY_OPAQUE(size);
    }
    if (*type) return CLI_OK;
    return cli_fail("%s holds %s ('%s'); Ferry reads integers, bool, float16 to float64, complex64 "
                    "and complex128",
                    file->name, unsupported_name(*code), descr);
}

static inline void reverse_each(char *data, size_t bytes, size_t size) {
    for (char *word = data; word < data + bytes; word += size) {
        for (size_t i = 0; i < size / 2; i++) {
            char kept = word[i];
            word[i] = word[size - 1 - i];
            word[size - 1 - i] = kept;
        }
    }
}

/* A constant size lets the compiler use the processor's byte swap. */
void npy_swap_bytes(char *data, size_t bytes, ferry_type type) {
    size_t size = ferry_type_size(part_of(type));

    if (is_opaque_type(type)) return;
    if (size == 2) reverse_each(data, bytes, 2);
    if (size == 4) reverse_each(data, bytes, 4);
    if (size == 8) reverse_each(data, bytes, 8);
}

static ferry_array wrap(char *data, ferry_type type, const npy_header *header) {
    ferry_shape shape = header->shape;

    for (int64_t i = 0; header->fortran_order && i < shape.ndim; i++)
        shape.lengths[i] = header->shape.lengths[shape.ndim - 1 - i];
    ferry_array array = ferry_wrap(data, type, shape, NULL, FERRY_READ_WRITE);
    return header->fortran_order ? ferry_view_transpose(array) : array;
}

cli_result npy_describe(const input *file, npy_layout *layout) {
    npy_header header = {0};
    ferry_type type = 0;
    size_t start = 0;

    cli_result result = read_header(file, &header, &start);
    if (!result) result = find_type(file, header.descr, &type);
    if (result) return result;

    ferry_array array = wrap(file->data + start, type, &header);
    if (ferry_array_check(array)) return cli_fail("%s: %s", file->name, ferry_last_error());

    int long_axes = 0;
    for (int axis = 0; axis < array.ndim; axis++)
        long_axes += array.shape[axis] > 1;
    uint64_t bytes = (uint64_t)ferry_array_elements(array) * ferry_type_size(type);
    *layout = (npy_layout){
        .array = array,
        .start = start,
        .bytes = bytes,
        .transposed = header.fortran_order && bytes && long_axes > 1,
        .swapped = header.descr[0] == (HOST_ORDER == '<' ? '>' : '<'),
        .is_bool = strstr(header.descr, "b1") != NULL,
    };
    return CLI_OK;
}

cli_result npy_check_length(const char *name, const npy_layout *layout, uint64_t present) {
    if (present >= layout->bytes) return CLI_OK;
    return cli_fail("%s is truncated: its header promises %" PRIu64
                    " bytes of data, and it has %" PRIu64,
                    name, layout->bytes, present);
}

cli_result npy_read(loaded *in) {
    npy_layout layout = {0};

    cli_result result = npy_describe(&in->file, &layout);
    if (!result) result = npy_check_length(in->file.name, &layout, in->file.size - layout.start);
    if (result) return result;

    in->array = layout.array;
    in->is_bool = layout.is_bool;
    if (layout.swapped) npy_swap_bytes(in->array.data, layout.bytes, in->array.type);
    return CLI_OK;
}

cli_result npy_write_header(output *file, ferry_type type, ferry_shape shape) {
    enum { START = MAGIC_SIZE + 4 };
    char header[3 * DATA_ALIGNMENT];
    size_t item = ferry_type_size(type);
    size_t known = 0;

    while (types[known].code && types[known].type != type)
        known++;
    int size = START;
    if (types[known].code)
        size += sprintf(header + size, "{'descr': '%c%s'", item == 1 ? '|' : HOST_ORDER,
                        types[known].code);
    else size += sprintf(header + size, "{'descr': '|V%zu'", item);
    size += sprintf(header + size, ", 'fortran_order': False, 'shape': (");
    for (int axis = 0; axis < shape.ndim; axis++)
        size += sprintf(header + size, "%" PRId64 ", ", shape.lengths[axis]);
    size += sprintf(header + size, "), }");
    while ((size + 1) % DATA_ALIGNMENT)
        header[size++] = ' ';
    header[size++] = '\n';

    const unsigned char version_and_size[] = {1, 0, (unsigned char)(size - START),
                                              (unsigned char)((size - START) >> 8)};
    memcpy(header, magic, MAGIC_SIZE);
    memcpy(header + MAGIC_SIZE, version_and_size, sizeof version_and_size);

    return output_write(file, header, (size_t)size);
}

cli_result npy_write(output *file, ferry_array array) {
    size_t bytes = (size_t)ferry_array_elements(array) * ferry_type_size(array.type);

    cli_result result = npy_write_header(file, array.type, ferry_array_shape(array));
    return result ? result : output_write(file, array.data, bytes);
}
