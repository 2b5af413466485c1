/* Reads the luma of a YUV4MPEG2 stream, a frame at a time, from a file or a pipe.
 *
 * Nothing here prints, so that the frames before a fault can be dealt with first. */
#ifndef CLI_FORMATS_Y4M_H
#define CLI_FORMATS_Y4M_H

#include "command.h"

#define Y4M_SIGNATURE "YUV4MPEG2 "

enum { Y4M_LONGEST_LINE = 4096, Y4M_LONGEST_SIDE = 65536, Y4M_MOST_PIXELS = 1 << 28 };

typedef struct y4m_header {
    int64_t width, height;
    int depth;               /* 8 to 16; above 8 a sample has two bytes */
    bool full_range;         /* or else black and white are 16 and 235, scaled to the depth */
    int64_t frames, seconds; /* their ratio is the rate; both are 0 if it is unknown */

    int64_t luma_bytes;
    int64_t other_bytes; /* of the planes that follow it */

    /* ffmpeg 5 drops the last byte of each chroma row, if the width is odd and samples have two.
     * This is what those would come to. */
    int64_t doubtful_bytes;
} y4m_header;

typedef struct y4m_problem {
    char text[256]; /* follows the stream's name in a message; empty if all is well */
} y4m_problem;

/* `line` is the first, without its signature and its end. */
bool y4m_parse_header(const char *line, size_t size, y4m_header *header, y4m_problem *problem);

typedef struct y4m_reader {
    const char *name; /* for messages */
    y4m_header header;
    y4m_problem problem;
    int64_t count; /* of the whole frames so far */

    int descriptor;
    bool owns_descriptor;
    int64_t size;     /* of a regular file; -1 for anything else */
    int64_t position; /* of the descriptor */
    char *buffer;
    size_t taken, held;
} y4m_reader;

/* Reads the header. "-" is standard input. Close the reader whether this succeeds or not. */
bool y4m_open(const char *path, y4m_reader *reader);

/* Puts the next frame's `luma_bytes` there. False at the end, which is a fault if there is a
 * `problem`. */
bool y4m_next(y4m_reader *reader, void *luma);

/* About how many frames a file has; -1 for a pipe. */
int64_t y4m_expected_count(const y4m_reader *reader);

void y4m_close(y4m_reader *reader);

/* Sets the problem, unless there is one already, and returns false. */
bool y4m_refuse(y4m_problem *problem, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
