#include "formats/y4m.h"

#include "fuzz.h"

#include <string.h>

enum { LARGEST_FRAME = 1 << 20 };

/* Each frame must be the bytes that follow its marker's line, and a sound stream has no others. */
static bool read_frames(y4m_reader *reader, const uint8_t *bytes, size_t size) {
    const y4m_header *header = &reader->header;
    size_t at = (size_t)((const uint8_t *)memchr(bytes, '\n', size) - bytes) + 1;
    void *luma = cli_allocate((size_t)header->luma_bytes, 1);

    while (y4m_next(reader, luma)) {
        require(at + 6 <= size && !memcmp(bytes + at, "FRAME", 5));
        at = (size_t)((const uint8_t *)memchr(bytes + at, '\n', size - at) - bytes) + 1;
        require(at + (size_t)(header->luma_bytes + header->other_bytes) <= size);
        require(!memcmp(luma, bytes + at, (size_t)header->luma_bytes));
        at += (size_t)(header->luma_bytes + header->other_bytes);
    }
    free(luma);
    require((at == size) == !*reader->problem.text);
    return at == size;
}

/* Gives the number of frames, or -1 for a fault. A pipe is read as a file of unknown size is. */
static int64_t read_video(const char *path, const uint8_t *bytes, size_t size, bool as_pipe) {
    y4m_reader reader;
    const y4m_header *header = &reader.header;
    int64_t count = -1;

    if (y4m_open(path, &reader)) {
        require(header->width >= 1 && header->height >= 1 && header->depth >= 8 &&
                header->depth <= 16);
        require(header->width * header->height <= Y4M_MOST_PIXELS);
        require(!header->frames == !header->seconds);
        if (as_pipe) reader.size = -1;
        if (header->luma_bytes <= LARGEST_FRAME && read_frames(&reader, bytes, size))
            count = reader.count;
    } else {
        require(*reader.problem.text);
    }
    for (const char *letter = reader.problem.text; *letter; letter++)
        require(*letter >= ' ' && *letter <= '~');
    y4m_close(&reader);
    return count;
}

bool fuzz_one(const uint8_t *bytes, size_t size) {
    const char *path = fuzz_file(bytes, size);
    int64_t count = read_video(path, bytes, size, false);

    require(count == read_video(path, bytes, size, true));
    return count >= 0;
}
