/* Lines and small frames come through a buffer. Large planes go around it or, in a file, are passed
 * over unread. No read waits for more than the frame at hand. */
#include "formats/y4m.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MARKER "FRAME"

enum { BUFFER_BYTES = 65536, PIPE_BYTES = 1 << 20 };

static bool fail_to_read(y4m_reader *reader) {
    return y4m_refuse(&reader->problem, "cannot be read: %s", strerror(errno));
}

/* Zero at the end, and after a failure. */
static size_t read_some(y4m_reader *reader, void *to, size_t most) {
    ssize_t size = 0;

    do
        size = read(reader->descriptor, to, most);
    while (size < 0 && errno == EINTR);
    if (size < 0) {
        fail_to_read(reader);
        return 0;
    }
    reader->position += size;
    return (size_t)size;
}

static size_t waiting(const y4m_reader *reader) {
    return reader->held - reader->taken;
}

/* Reads until so many bytes wait in the buffer, and says whether they do. */
static bool gather(y4m_reader *reader, size_t count) {
    if (waiting(reader) >= count) return true;

    memmove(reader->buffer, reader->buffer + reader->taken, waiting(reader));
    reader->held -= reader->taken;
    reader->taken = 0;
    for (size_t got = 1; got && reader->held < count; reader->held += got)
        got = read_some(reader, reader->buffer + reader->held, BUFFER_BYTES - reader->held);
    return reader->held >= count;
}

/* Whether the text comes next, or as much of it as the stream still has. */
static bool comes_next(y4m_reader *reader, const char *text) {
    size_t size = gather(reader, strlen(text)) ? strlen(text) : waiting(reader);
    return !memcmp(reader->buffer + reader->taken, text, size);
}

/* A file that is still being written has grown since it was last measured. */
static bool seek_past(y4m_reader *reader, int64_t count) {
    struct stat about;

    reader->position += count;
    if (reader->position > reader->size && !fstat(reader->descriptor, &about))
        reader->size = about.st_size;
    if (reader->position > reader->size) return false;
    return lseek(reader->descriptor, reader->position, SEEK_SET) >= 0 || fail_to_read(reader);
}

/* With `to` as NULL the bytes are dropped. */
static bool take(y4m_reader *reader, char *to, int64_t count) {
    for (size_t left = (size_t)count, size = 0; left; left -= size, to = to ? to + size : NULL) {
        bool goes_around = !waiting(reader) && left >= BUFFER_BYTES / 4;

        if (goes_around && !to && reader->size >= 0) return seek_past(reader, (int64_t)left);
        if (goes_around && to) {
            size = read_some(reader, to, left);
        } else if (gather(reader, 1)) {
            size = left < waiting(reader) ? left : waiting(reader);
            if (to) memcpy(to, reader->buffer + reader->taken, size);
            reader->taken += size;
        } else {
            size = 0;
        }
        if (!size) return false;
    }
    return true;
}

/* Gives a line, which is good until the next read, and its size without the end. NULL if the stream
 * ends first, or the line is too long. */
static const char *take_line(y4m_reader *reader, size_t *size) {
    for (*size = 0; *size < Y4M_LONGEST_LINE && gather(reader, *size + 1); ++*size) {
        const char *line = reader->buffer + reader->taken;
        if (line[*size] != '\n') continue;
        reader->taken += *size + 1;
        return line;
    }
    return NULL;
}

static bool read_header(y4m_reader *reader) {
    y4m_problem *problem = &reader->problem;
    size_t size = 0;

    if (!gather(reader, 1)) return y4m_refuse(problem, "is empty");
    if (!comes_next(reader, Y4M_SIGNATURE))
        return y4m_refuse(problem, "is not a Y4M video; convert it with `ffmpeg -i FILE -strict -1 "
                                   "-f yuv4mpegpipe - | ferry video -`");
    const char *line = take_line(reader, &size);
    if (!line && size == Y4M_LONGEST_LINE)
        return y4m_refuse(problem, "has a header of more than %d bytes", Y4M_LONGEST_LINE);
    if (!line) return y4m_refuse(problem, "is cut short in its header");
    return y4m_parse_header(line + strlen(Y4M_SIGNATURE), size - strlen(Y4M_SIGNATURE),
                            &reader->header, problem);
}

/* No room is made for frames that a file only claims to have. */
static bool holds_a_frame(y4m_reader *reader) {
    if (y4m_expected_count(reader) || !gather(reader, 1)) return !*reader->problem.text;
    return y4m_refuse(&reader->problem,
                      "is cut short in frame 0: it does not hold one of %" PRId64 " x %" PRId64,
                      reader->header.width, reader->header.height);
}

bool y4m_open(const char *path, y4m_reader *reader) {
    bool piped = !strcmp(path, "-");
    struct stat about;

    *reader = (y4m_reader){.name = piped ? "standard input" : path,
                           .size = -1,
                           .buffer = cli_allocate(BUFFER_BYTES, 1)};
    reader->descriptor = piped ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    reader->owns_descriptor = !piped && reader->descriptor >= 0;
    if (reader->descriptor < 0 || fstat(reader->descriptor, &about)) return fail_to_read(reader);

    if (S_ISREG(about.st_mode)) {
        reader->size = about.st_size;
        reader->position = lseek(reader->descriptor, 0, SEEK_CUR);
    }
#ifdef F_SETPIPE_SZ
    /* The writer then waits less often. A refusal costs only speed. */
    if (S_ISFIFO(about.st_mode)) fcntl(reader->descriptor, F_SETPIPE_SZ, PIPE_BYTES);
#endif
    return read_header(reader) && holds_a_frame(reader);
}

static bool cut_short(y4m_reader *reader) {
    return y4m_refuse(&reader->problem, "is cut short in frame %" PRId64, reader->count);
}

static bool lacks_marker(y4m_reader *reader) {
    if (waiting(reader) && comes_next(reader, Y4M_SIGNATURE))
        return y4m_refuse(&reader->problem,
                          "has a second header where frame %" PRId64
                          " should start; give one video at a time",
                          reader->count);
    return y4m_refuse(&reader->problem,
                      "has no " MARKER " where frame %" PRId64
                      " should start; it is damaged, or its header has the wrong size or format",
                      reader->count);
}

/* A frame's own parameters tell of its fields and how long to show them, and are passed over. */
static bool take_marker(y4m_reader *reader) {
    size_t size = 0;

    if (!comes_next(reader, MARKER "\n") && !comes_next(reader, MARKER " "))
        return lacks_marker(reader);
    if (take_line(reader, &size)) return true;
    if (size < Y4M_LONGEST_LINE) return cut_short(reader);
    return y4m_refuse(&reader->problem, "has a header of more than %d bytes on frame %" PRId64,
                      Y4M_LONGEST_LINE, reader->count);
}

/* The first frame shows whether the doubtful bytes are there. */
static bool pass_other_planes(y4m_reader *reader) {
    y4m_header *header = &reader->header;
    int64_t doubtful = header->doubtful_bytes;

    header->doubtful_bytes = 0;
    if (!take(reader, NULL, header->other_bytes - doubtful)) return false;
    if (!doubtful || !comes_next(reader, MARKER)) return take(reader, NULL, doubtful);
    header->other_bytes -= doubtful;
    return true;
}

bool y4m_next(y4m_reader *reader, void *luma) {
    if (!gather(reader, 1) || !take_marker(reader)) return false;
    if (!take(reader, luma, reader->header.luma_bytes) || !pass_other_planes(reader))
        return cut_short(reader);
    reader->count++;
    return true;
}

int64_t y4m_expected_count(const y4m_reader *reader) {
    const y4m_header *header = &reader->header;
    int64_t left = reader->size - reader->position + (int64_t)waiting(reader);

    if (reader->size < 0) return -1;
    return reader->count + left / ((int64_t)sizeof MARKER + header->luma_bytes +
                                   header->other_bytes - header->doubtful_bytes);
}

void y4m_close(y4m_reader *reader) {
    if (reader->owns_descriptor) close(reader->descriptor);
    free(reader->buffer);
    *reader = (y4m_reader){0};
}
