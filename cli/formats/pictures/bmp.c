/* BMP without compression: a palette of 1 to 8 bits, or 16 to 32 bits that masks divide into
 * channels. Rows are padded to four bytes, and run upwards unless the height is negative. */
#include "formats/pictures/codec.h"

#include <stdlib.h>
#include <string.h>

enum { FILE_HEADER = 14, CORE_HEADER = 12, INFO_HEADER = 40, OS2_HEADER = 64, V4_HEADER = 108 };
enum { PLAIN, RLE_8, RLE_4, MASKS, INNER_JPEG, INNER_PNG, ALPHA_MASKS };
enum { RED, GREEN, BLUE, ALPHA };

typedef struct bitmap {
    const input *file;
    raster picture;
    size_t header_size;
    size_t start; /* of the pixels */
    size_t bits;  /* of a pixel */
    size_t stride;
    uint32_t compression;
    bool runs_down;

    size_t colours;
    uint32_t palette[256]; /* as pixels of 24 bits */
    uint32_t most[4];      /* of each channel, once it is shifted; 0 for none */
    int shift[4];
} bitmap;

/* 0 past the end. */
static uint32_t number_at(const input *file, size_t at, size_t size) {
    uint32_t number = 0;

    for (size_t i = at + size <= file->size ? size : 0; i--;)
        number = number << 8 | (unsigned char)file->data[at + i];
    return number;
}

/* Headers differ in length, and a field that one lacks is 0. */
static uint32_t field(const bitmap *bmp, size_t at, size_t size) {
    return at + size <= bmp->header_size ? number_at(bmp->file, FILE_HEADER + at, size) : 0;
}

static cli_result damaged(const bitmap *bmp, const char *problem) {
    return cli_fail("%s is a damaged BMP: %s", bmp->file->name, problem);
}

static cli_result read_header(bitmap *bmp) {
    const char *name = bmp->file->name;

    bmp->start = number_at(bmp->file, 10, 4);
    bmp->header_size = number_at(bmp->file, FILE_HEADER, 4);
    if (bmp->header_size < CORE_HEADER || bmp->start < FILE_HEADER + bmp->header_size)
        return damaged(bmp, "its header has a wrong size");
    if (bmp->start > bmp->file->size) return cli_fail("%s is truncated before its pixels", name);

    bool is_core = bmp->header_size == CORE_HEADER;
    int64_t width = (int32_t)field(bmp, 4, is_core ? 2 : 4);
    int64_t height = (int32_t)(is_core ? field(bmp, 6, 2) : field(bmp, 8, 4));
    bmp->bits = field(bmp, is_core ? 10 : 14, 2);
    bmp->compression = field(bmp, 16, 4);
    if (width < 0) return damaged(bmp, "its width is negative");
    bmp->runs_down = height < 0;
    bmp->picture = (raster){.height = (size_t)llabs(height), .width = (size_t)width};
    bmp->stride = (bmp->picture.width * bmp->bits + 31) / 32 * 4;

    bool has_masks = (bmp->compression == MASKS || bmp->compression == ALPHA_MASKS) &&
                     bmp->header_size != OS2_HEADER;
    if (bmp->compression == RLE_8 || bmp->compression == RLE_4)
        return cli_fail("%s is a run-length (RLE) BMP; save it without compression, or as PNG",
                        name);
    if (bmp->compression != PLAIN && !has_masks)
        return cli_fail("%s is a compressed BMP; save it without compression, or as PNG", name);
    if (bmp->bits == 16 || bmp->bits == 24 || bmp->bits == 32) return CLI_OK;
    if (bmp->bits && 8 % bmp->bits == 0 && !has_masks) return CLI_OK;
    return cli_fail("%s is a BMP of %zu bits a pixel, of a kind that Ferry does not read", name,
                    bmp->bits);
}

/* The palette lies between the header and the pixels, and may have fewer colours than it could. */
static void read_palette(bitmap *bmp) {
    size_t first = FILE_HEADER + bmp->header_size;
    size_t entry = bmp->header_size == CORE_HEADER ? 3 : 4;
    size_t stated = field(bmp, 32, 4);

    bmp->colours = stated && stated < 1u << bmp->bits ? stated : 1u << bmp->bits;
    if (bmp->colours > (bmp->start - first) / entry) bmp->colours = (bmp->start - first) / entry;
    bmp->picture.channels = 1;
    for (size_t i = 0; i < bmp->colours; i++) {
        bmp->palette[i] = number_at(bmp->file, first + i * entry, 3);
        if (bmp->palette[i] != (bmp->palette[i] & 0xff) * 0x010101) bmp->picture.channels = 3;
    }
}

/* The fourth byte of a plain pixel is padding by the rules, but many programs keep alpha there. */
static bool uses_fourth_byte(const bitmap *bmp) {
    size_t pixels = bmp->picture.height * bmp->picture.width;

    for (size_t at = bmp->start + 3; pixels-- && at < bmp->file->size; at += 4) {
        if (bmp->file->data[at]) return true;
    }
    return false;
}

static cli_result read_masks(bitmap *bmp) {
    uint32_t masks[4] = {0xff0000, 0xff00, 0xff, 0};
    size_t count = bmp->compression == ALPHA_MASKS || bmp->header_size >= INFO_HEADER + 16 ? 4 : 3;

    if (bmp->compression != PLAIN) {
        if (bmp->start < FILE_HEADER + INFO_HEADER + 4 * count)
            return damaged(bmp, "it has no room for its masks");
        for (size_t i = 0; i < count; i++)
            masks[i] = number_at(bmp->file, FILE_HEADER + INFO_HEADER + 4 * i, 4);
        if (!(masks[RED] | masks[GREEN] | masks[BLUE])) return damaged(bmp, "its masks are empty");
    } else if (bmp->bits == 16) memcpy(masks, (uint32_t[]){0x7c00, 0x3e0, 0x1f, 0}, sizeof masks);
    else if (bmp->bits == 32 && uses_fourth_byte(bmp)) masks[ALPHA] = 0xff000000;

    /* Some programs give the mask of 32-bit alpha whatever the depth. */
    if (bmp->bits > 8) masks[ALPHA] &= UINT32_MAX >> (32 - bmp->bits);
    for (int i = 0; i < 4; i++) {
        bmp->shift[i] = masks[i] ? __builtin_ctz(masks[i]) : 0;
        bmp->most[i] = masks[i] >> bmp->shift[i];
        if (bmp->most[i] > UINT16_MAX || bmp->most[i] & (bmp->most[i] + 1))
            return damaged(bmp, "a channel's mask has gaps, or over 16 bits");
        bmp->picture.is_deep |= bmp->most[i] > UINT8_MAX;
    }
    if (bmp->bits > 8) bmp->picture.channels = masks[ALPHA] ? 4 : 3;
    return CLI_OK;
}

static cli_result read_row(const bitmap *bmp, size_t row) {
    const raster *picture = &bmp->picture;
    size_t first = bmp->start + (bmp->runs_down ? row : picture->height - 1 - row) * bmp->stride;
    size_t sample = row * picture->width * picture->channels;

    for (size_t bit = 0; bit < picture->width * bmp->bits; bit += bmp->bits) {
        uint32_t pixel = number_at(bmp->file, first + bit / 8, (bmp->bits + 7) / 8);

        if (bmp->bits <= 8) {
            pixel = pixel >> (8 - bmp->bits - bit % 8) & ((1u << bmp->bits) - 1);
            if (pixel >= bmp->colours) return damaged(bmp, "a pixel's colour is past its palette");
            pixel = bmp->palette[pixel];
        }
        for (size_t i = 0; i < picture->channels; i++, sample++) {
            if (bmp->most[i])
                raster_set(picture, sample, pixel >> bmp->shift[i] & bmp->most[i], bmp->most[i]);
        }
    }
    return CLI_OK;
}

cli_result picture_read_bmp(loaded *in) {
    bitmap bmp = {.file = &in->file};

    cli_result result = read_header(&bmp);
    if (!result) result = read_masks(&bmp);
    if (result) return result;
    if (bmp.bits <= 8) read_palette(&bmp);

    /* The last row needs no padding. */
    size_t padding = bmp.stride - (bmp.picture.width * bmp.bits + 7) / 8;
    double needed = (double)bmp.picture.height * (double)bmp.stride - (double)padding;
    result = raster_allocate(in, &bmp.picture, needed, in->file.size - bmp.start);
    for (size_t row = 0; row < bmp.picture.height && !result; row++)
        result = read_row(&bmp, row);
    return result;
}

static void put_words(FILE *stream, const size_t *words, size_t count) {
    for (size_t i = 0; i < 4 * count; i++)
        putc((int)(words[i / 4] >> i % 4 * 8 & 0xff), stream);
}

/* Grey gets a palette. Alpha needs the longer header, which has a mask for it. */
static void write_header(FILE *stream, const raster *picture, size_t bytes, size_t stride) {
    enum { DOTS_PER_METRE = 3780, SRGB = 0x73524742 };
    size_t header = bytes == 4 ? V4_HEADER : INFO_HEADER;
    size_t colours = bytes == 1 ? 256 : 0;
    size_t start = FILE_HEADER + header + 4 * colours;
    size_t size = stride * picture->height;
    size_t planes_and_bits = 1 | 8 * bytes << 16;

    /* clang-format off */
    size_t words[3 + V4_HEADER / 4] = {
        start + size, 0, start,
        header, picture->width, picture->height, planes_and_bits, bytes == 4 ? MASKS : PLAIN,
        size, DOTS_PER_METRE, DOTS_PER_METRE, colours, 0,
        0xff0000, 0xff00, 0xff, 0xff000000, SRGB,
    };
    /* clang-format on */
    fputs("BM", stream);
    put_words(stream, words, 3 + header / 4);
    for (size_t grey = 0; grey < colours; grey++)
        put_words(stream, &(size_t){grey * 0x010101}, 1);
}

void raster_write_bmp(FILE *stream, const raster *picture) {
    /* For each count of channels, the one that each byte of a pixel comes from. */
    static const size_t sources[][4] = {{0}, {0, 0, 0, 1}, {2, 1, 0}, {2, 1, 0, 3}};
    const size_t *source = sources[picture->channels - 1];
    size_t bytes = picture->channels == 2 ? 4 : picture->channels;
    size_t stride = (picture->width * bytes + 3) / 4 * 4;
    unsigned char *stored = cli_allocate(stride, 1);

    write_header(stream, picture, bytes, stride);
    for (size_t row = picture->height; row-- && !ferror(stream);) {
        const unsigned char *pixel = raster_row(picture, row);

        for (size_t x = 0; x < picture->width; x++, pixel += picture->channels) {
            for (size_t i = 0; i < bytes; i++)
                stored[x * bytes + i] = pixel[source[i]];
        }
        fwrite(stored, 1, stride, stream);
    }
    free(stored);
}
