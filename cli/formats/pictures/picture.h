/* Pictures: arrays of u8 or u16, of height x width, or with 2 to 4 channels on a third axis. The
 * channels are grey and alpha, RGB, or RGBA. */
#ifndef CLI_FORMATS_PICTURES_PICTURE_H
#define CLI_FORMATS_PICTURES_PICTURE_H

#include "formats/format.h"
#include "formats/loaded.h"

#include <stdio.h>

enum { PICTURE_LONGEST_SIDE = 1 << 24, PICTURE_MOST_PIXELS = 1 << 30 };

/* Each decodes `in->file` into `in->array`. */
cli_result picture_read_png(loaded *in);
cli_result picture_read_jpeg(loaded *in);
cli_result picture_read_bmp(loaded *in);
cli_result picture_read_pnm(loaded *in);

/* 1 to 4; 0 if the shape is not a picture's. */
int picture_channels(ferry_shape shape);

/* Refuses a type or shape of which the format would lose something. */
cli_result picture_check(const char *name, file_format format, ferry_type type, ferry_shape shape);

/* Replaces an array of another type with one of u8, in `*memory`, and refuses any value that the
 * format would change. */
cli_result picture_make_samples(const char *name, file_format format, ferry_array *array,
                                void **memory);

/* Takes what those two have passed. A failure of the stream is left for its owner to report. */
cli_result picture_write(FILE *stream, const char *name, file_format format, ferry_array array);

/* A sample from 0 to `most`, at the nearest place from 0 to `new_most`. Both are under 2^16. */
static inline uint16_t picture_scale(uint32_t sample, uint32_t most, uint32_t new_most) {
    return (uint16_t)(most == new_most ? sample : (sample * new_most + most / 2) / most);
}

#endif
