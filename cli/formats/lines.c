#include "formats/lines.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { BATCH_BYTES = 16 << 20 };

cli_result lines_open(const char *path, bool keeps_cr, lines *reader) {
    bool piped = !strcmp(path, "-");
    struct stat about;

    *reader = (lines){.bytes = cli_allocate(BATCH_BYTES, 1),
                      .offsets = cli_allocate(LINES_MOST + 1, sizeof *reader->offsets),
                      .name = piped ? "standard input" : path,
                      .keeps_cr = keeps_cr,
                      .room = BATCH_BYTES};
    reader->file = piped ? stdin : fopen(path, "rbe");
    if (!reader->file) return cli_fail("cannot read %s: %s", path, strerror(errno));
    if (!fstat(fileno(reader->file), &about) && S_ISREG(about.st_mode))
        reader->total = (uint64_t)about.st_size;
    return CLI_OK;
}

static cli_result refill(lines *reader) {
    reader->size -= reader->taken;
    memmove(reader->bytes, reader->bytes + reader->taken, reader->size);
    reader->taken = 0;

    if (reader->size == reader->room) {
        uint8_t *grown = realloc(reader->bytes, 2 * reader->room + 1);
        if (!grown)
            return cli_fail("the host has no room for a line of %s that has over %zu bytes",
                            reader->name, reader->room);
        reader->bytes = grown;
        reader->room = 2 * reader->room + 1;
    }
    reader->size +=
        fread(reader->bytes + reader->size, 1, reader->room - reader->size, reader->file);
    if (!ferror(reader->file)) return CLI_OK;
    return cli_fail("cannot read %s: %s", reader->name, strerror(errno));
}

/* Moves the complete lines together, at the start of the bytes. */
static void gather(lines *reader) {
    while (reader->count < LINES_MOST && reader->taken < reader->size) {
        const uint8_t *line = reader->bytes + reader->taken;
        const uint8_t *end = memchr(line, '\n', reader->size - reader->taken);
        if (!end && !feof(reader->file)) return;

        size_t size = end ? (size_t)(end - line) : reader->size - reader->taken;
        reader->taken += size + (end != NULL);
        reader->total_taken += size + (end != NULL);
        if (end && size && end[-1] == '\r' && !reader->keeps_cr) size--;

        uint64_t start = reader->offsets[reader->count++];
        memmove(reader->bytes + start, line, size);
        reader->offsets[reader->count] = start + size;
    }
}

cli_result lines_next(lines *reader) {
    cli_result result = CLI_OK;

    reader->count = 0;
    gather(reader);
    while (!result && !reader->count && !feof(reader->file)) {
        result = refill(reader);
        if (!result) gather(reader);
    }
    return result;
}

double lines_fraction(const lines *reader) {
    return reader->total ? (double)reader->total_taken / (double)reader->total : -1;
}

void lines_close(lines *reader) {
    if (reader->file && reader->file != stdin) fclose(reader->file);
    free(reader->bytes);
    free(reader->offsets);
}
