#include "formats/row_reader.h"

#include "formats/load.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static cli_result failure(const row_reader *reader) {
    return cli_fail("cannot read %s: %s", reader->whole.file.name, strerror(errno));
}

/* Reads on until the buffer holds `size` bytes or the file ends. */
static cli_result fill(const row_reader *reader, char *buffer, size_t size, size_t *held) {
    while (*held < size) {
        ssize_t part = read(reader->descriptor, buffer + *held, size - *held);
        if (part == 0) break;
        if (part < 0 && errno != EINTR) return failure(reader);
        if (part > 0) *held += (size_t)part;
    }
    return CLI_OK;
}

/* Takes no byte of the data. */
static cli_result read_header(row_reader *reader) {
    input *header = &reader->whole.file;

    header->data = cli_allocate(NPY_PREAMBLE, 1);
    cli_result result = fill(reader, header->data, NPY_PREAMBLE, &header->size);
    size_t size = npy_header_size(header);
    if (!result && size > header->size) {
        char *preamble = header->data;
        header->data = memcpy(cli_allocate(size, 1), preamble, header->size);
        free(preamble);
        result = fill(reader, header->data, size, &header->size);
    }
    return result;
}

/* A file is mapped, so that one past the limit is refused at once. */
static cli_result decode(row_reader *reader, const char *path, ferry_type wanted, bool is_file) {
    loaded *whole = &reader->whole;
    cli_result result = CLI_OK;

    if (is_file && reader->owns_descriptor) {
        load_free(whole);
        result = load_path(path, wanted, whole);
    } else {
        result = input_read_rest(reader->descriptor, load_wants_more, &whole->file);
        if (!result) result = load_bytes(wanted, whole);
    }
    reader->layout.array = whole->array;
    return result;
}

static cli_result map(row_reader *reader, size_t size, size_t data_start) {
    char *mapping = mmap(NULL, size, PROT_READ, MAP_PRIVATE, reader->descriptor, 0);
    if (mapping == MAP_FAILED) return failure(reader);

    ferry_array *array = &reader->layout.array;
    *array = ferry_wrap(mapping + data_start, array->type, ferry_array_shape(*array),
                        array->strides, FERRY_READ_ONLY);
    reader->mapping = mapping;
    reader->mapping_size = size;
    return CLI_OK;
}

cli_result row_reader_open(const char *path, ferry_type wanted, row_reader *reader) {
    bool piped = !strcmp(path, "-");
    const char *name = piped ? "standard input" : path;
    struct stat about;

    *reader = (row_reader){.whole.file.name = name};
    reader->descriptor = piped ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    reader->owns_descriptor = !piped && reader->descriptor >= 0;
    if (reader->descriptor < 0 || fstat(reader->descriptor, &about)) return failure(reader);
    cli_result result = read_header(reader);
    if (result) return result;
    if (!npy_is_start(&reader->whole.file))
        return decode(reader, path, wanted, S_ISREG(about.st_mode));
    if (npy_describe(&reader->whole.file, &reader->layout)) return CLI_FAILED;

    if (!S_ISREG(about.st_mode)) {
        if (!reader->layout.transposed) return CLI_OK;
        return cli_fail("%s is a pipe in Fortran order, whose rows cannot be streamed; name a "
                        "file, or save numpy.ascontiguousarray(a)",
                        name);
    }
    off_t start = lseek(reader->descriptor, 0, SEEK_CUR);
    if (start < 0) return failure(reader);
    result = npy_check_length(name, &reader->layout, (uint64_t)(about.st_size - start));
    if (result || !reader->layout.transposed) return result;
    return map(reader, (size_t)about.st_size, (size_t)start);
}

/* The mapping's pages are let go each time, or the whole file would end up resident. */
static cli_result gather(const row_reader *reader, ferry_queue *queue, void *buffer,
                         int64_t count) {
    ferry_array rows =
        ferry_view_slice(reader->layout.array, 0, reader->next, reader->next + count);
    ferry_array packed =
        ferry_wrap(buffer, rows.type, ferry_array_shape(rows), NULL, FERRY_READ_WRITE);

    cli_result result = cli_check(ferry_copy(queue, packed, rows));
    if (reader->mapping) madvise(reader->mapping, reader->mapping_size, MADV_DONTNEED);
    return result;
}

bool row_reader_ready(const row_reader *reader) {
    return reader->whole.memory ||
           poll(&(struct pollfd){.fd = reader->descriptor, .events = POLLIN}, 1, 1) != 0;
}

/* Takes what one read gives, and then the rest of its last row. */
static cli_result read_some(const row_reader *reader, char *buffer, size_t row_bytes,
                            int64_t *count) {
    ssize_t part = read(reader->descriptor, buffer, (size_t)*count * row_bytes);
    size_t held = part > 0 ? (size_t)part : 0;
    size_t rows = held ? (held + row_bytes - 1) / row_bytes : 1;

    *count = (int64_t)rows;
    cli_result result = fill(reader, buffer, rows * row_bytes, &held);
    if (result || held == rows * row_bytes) return result;
    return npy_check_length(reader->whole.file.name, &reader->layout,
                            (uint64_t)reader->next * row_bytes + held);
}

cli_result row_reader_read(row_reader *reader, ferry_queue *queue, void *buffer, int64_t *count) {
    const npy_layout *layout = &reader->layout;
    size_t row_bytes = layout->bytes / (uint64_t)layout->array.shape[0];

    cli_result result = reader->mapping || reader->whole.memory
                            ? gather(reader, queue, buffer, *count)
                            : read_some(reader, buffer, row_bytes, count);
    if (result) return result;
    if (layout->swapped) npy_swap_bytes(buffer, (size_t)*count * row_bytes, layout->array.type);
    reader->next += *count;
    return CLI_OK;
}

void row_reader_close(row_reader *reader) {
    if (reader->mapping) munmap(reader->mapping, reader->mapping_size);
    if (reader->owns_descriptor) close(reader->descriptor);
    load_free(&reader->whole);
    *reader = (row_reader){0};
}
