/* What the readers and writers of pictures share. */
#ifndef CLI_FORMATS_PICTURES_CODEC_H
#define CLI_FORMATS_PICTURES_CODEC_H

#include "formats/pictures/picture.h"

/* A picture in C order. */
typedef struct raster {
    size_t height;
    size_t width;
    size_t channels;
    bool is_deep; /* its samples have 16 bits */
    void *samples;
} raster;

/* Gives a raster its samples, which become `in->array`. It is refused first if it is past a limit,
 * or if it needs `least_bytes` of the file, which has only `bytes` for it. */
cli_result raster_allocate(loaded *in, raster *picture, double least_bytes, size_t bytes);

static inline size_t raster_row_bytes(const raster *picture) {
    return picture->width * picture->channels << picture->is_deep;
}

static inline unsigned char *raster_row(const raster *picture, size_t row) {
    return (unsigned char *)picture->samples + row * raster_row_bytes(picture);
}

/* Stores a sample that runs from 0 to `most` over the raster's whole range. */
static inline void raster_set(const raster *picture, size_t index, uint32_t sample, uint32_t most) {
    if (picture->is_deep)
        ((uint16_t *)picture->samples)[index] = picture_scale(sample, most, UINT16_MAX);
    else ((uint8_t *)picture->samples)[index] = (uint8_t)picture_scale(sample, most, UINT8_MAX);
}

cli_result raster_write_png(FILE *stream, const char *name, const raster *picture);
cli_result raster_write_jpeg(FILE *stream, const char *name, const raster *picture);
void raster_write_bmp(FILE *stream, const raster *picture);
void raster_write_pnm(FILE *stream, file_format format, const raster *picture);

/* The orientation in a JPEG's APP1 segment, from 1 to 8; 0 if it has none. */
int exif_orientation(const unsigned char *segment, size_t size);

#endif
