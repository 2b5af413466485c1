/* PNG, through libpng. Samples are taken as they are stored, with no gamma or colour profile. */
#include "formats/pictures/codec.h"

#include <png.h>
#include <string.h>

/* Deflate gives at most 258 bytes for two bits. */
enum { SIGNATURE = 8, CHUNK_FRAME = 12, BEST_DEFLATE_RATIO = 1032 };

typedef struct session {
    const char *name;
    FILE *stream; /* when writing */
    const char *unread;
    size_t left;
} session;

static void on_error(png_structp png, png_const_charp message) {
    const session *at = png_get_error_ptr(png);

    if (!at->stream) cli_say("%s is a damaged PNG: %s", at->name, message);
    else if (!ferror(at->stream)) cli_say("cannot write %s: %s", at->name, message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message) {
    cli_say("warning: %s: %s", ((const session *)png_get_error_ptr(png))->name, message);
}

static void take_bytes(png_structp png, png_bytep to, size_t size) {
    session *at = png_get_io_ptr(png);

    if (size > at->left) png_error(png, "it ends too soon");
    memcpy(to, at->unread, size);
    at->unread += size;
    at->left -= size;
}

static void use_host_order(png_structp png) {
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) png_set_swap(png);
}

/* Follows the chunks to the last one, and counts the bytes of compressed pixels. */
static cli_result survey(const input *file, size_t *compressed) {
    for (size_t at = SIGNATURE; at + CHUNK_FRAME <= file->size;) {
        size_t size = png_get_uint_32((png_const_bytep)file->data + at);

        if (size > file->size - at - CHUNK_FRAME) break;
        if (input_has(file, at + 4, "IEND")) return CLI_OK;
        if (input_has(file, at + 4, "IDAT")) *compressed += size;
        if (input_has(file, at + 4, "acTL"))
            cli_say("warning: %s is animated, and only its still picture is read", file->name);
        at += CHUNK_FRAME + size;
    }
    return cli_fail("%s is truncated or damaged: its chunks do not reach a PNG's end", file->name);
}

static cli_result decode(png_structp png, png_infop info, loaded *in, size_t compressed) {
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); /* all but tRNS */
    png_set_chunk_malloc_max(png, 0);
    png_read_info(png, info);

    int colour = png_get_color_type(png, info);
    bool has_alpha = colour & PNG_COLOR_MASK_ALPHA || png_get_valid(png, info, PNG_INFO_tRNS);
    raster picture = {
        .height = png_get_image_height(png, info),
        .width = png_get_image_width(png, info),
        .channels = (colour & PNG_COLOR_MASK_COLOR ? 3u : 1u) + has_alpha,
        .is_deep = png_get_bit_depth(png, info) == 16,
    };
    double stored = (double)picture.height * (double)png_get_rowbytes(png, info);
    if (raster_allocate(in, &picture, stored / BEST_DEFLATE_RATIO, compressed)) return CLI_FAILED;

    png_set_expand(png);
    use_host_order(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    if (png_get_rowbytes(png, info) != raster_row_bytes(&picture))
        png_error(png, "its transparency does not fit its pixels");
    while (passes--) {
        for (size_t row = 0; row < picture.height; row++)
            png_read_row(png, raster_row(&picture, row), NULL);
    }
    png_read_end(png, info);
    return CLI_OK;
}

static cli_result try_decoding(png_structp png, png_infop info, loaded *in, size_t compressed) {
    if (setjmp(png_jmpbuf(png))) return CLI_FAILED;
    return decode(png, info, in, compressed);
}

cli_result picture_read_png(loaded *in) {
    session at = {.name = in->file.name, .unread = in->file.data, .left = in->file.size};
    size_t compressed = 0;

    if (survey(&in->file, &compressed)) return CLI_FAILED;
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &at, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &at, take_bytes);

    cli_result result = info ? try_decoding(png, info, in, compressed)
                             : cli_fail("cannot read %s: libpng did not start", at.name);
    png_destroy_read_struct(&png, &info, NULL);
    return result;
}

static void encode(png_structp png, png_infop info, const raster *picture) {
    static const int colours[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                  PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};

    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_IHDR(png, info, (png_uint_32)picture->width, (png_uint_32)picture->height,
                 picture->is_deep ? 16 : 8, colours[picture->channels - 1], PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    use_host_order(png);
    for (size_t row = 0; row < picture->height; row++)
        png_write_row(png, raster_row(picture, row));
    png_write_end(png, NULL);
}

static cli_result try_encoding(png_structp png, png_infop info, const raster *picture) {
    if (setjmp(png_jmpbuf(png))) return CLI_FAILED;
    encode(png, info, picture);
    return CLI_OK;
}

cli_result raster_write_png(FILE *stream, const char *name, const raster *picture) {
    session at = {.name = name, .stream = stream};
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, &at, on_error, on_warning);
    png_infop info = png_create_info_struct(png);

    png_init_io(png, stream);
    cli_result result = info ? try_encoding(png, info, picture)
                             : cli_fail("cannot write %s: libpng did not start", name);
    png_destroy_write_struct(&png, &info);
    return result;
}
