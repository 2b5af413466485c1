/* JPEG, through libjpeg. */
#include "formats/pictures/codec.h"

#include "formats/options.h"

#include <jpeglib.h>

#include <jerror.h>
#include <setjmp.h>
#include <string.h>

/* Each scan is a pass over the whole picture, however few bytes it has. Encoders write about 10. */
enum { MOST_SCANS = 500, USUAL_QUALITY = 95 };

typedef struct session {
    struct jpeg_error_mgr errors; /* first, since libjpeg hands back a pointer to it */
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    const char *name;
    FILE *stream; /* when writing */
} session;

static void on_error(j_common_ptr codec) {
    session *at = (session *)codec->err;
    char message[JMSG_LENGTH_MAX];

    at->errors.format_message(codec, message);
    if (at->errors.msg_code == JWRN_JPEG_EOF) cli_say("%s is truncated", at->name);
    else if (!at->stream) cli_say("cannot read %s as a JPEG: %s", at->name, message);
    else if (!ferror(at->stream)) cli_say("cannot write %s: %s", at->name, message);
    longjmp(at->escape, 1);
}

/* After most of its warnings, libjpeg would make up the pixels that it lacks. */
static void on_message(j_common_ptr codec, int level) {
    const session *at = (const session *)codec->err;
    int code = at->errors.msg_code;

    if (level >= 0 || code == JWRN_JFIF_MAJOR || code == JWRN_NOT_SEQUENTIAL) return;
    if (code != JWRN_EXTRANEOUS_DATA) on_error(codec);
    cli_say("warning: %s has %d stray bytes, and may be damaged", at->name,
            at->errors.msg_parm.i[0]);
}

static void count_scans(j_common_ptr codec) {
    session *at = (session *)codec->err;

    if (((j_decompress_ptr)codec)->input_scan_number <= MOST_SCANS) return;
    cli_say("cannot read %s: it has over %d scans, which is the limit", at->name, MOST_SCANS);
    longjmp(at->escape, 1);
}

static struct jpeg_error_mgr *handle_errors(session *at) {
    jpeg_std_error(&at->errors);
    at->errors.error_exit = on_error;
    at->errors.emit_message = on_message;
    return &at->errors;
}

static int find_orientation(const struct jpeg_decompress_struct *codec) {
    for (jpeg_saved_marker_ptr marker = codec->marker_list; marker; marker = marker->next) {
        int orientation = exif_orientation(marker->data, marker->data_length);
        if (orientation) return orientation;
    }
    return 1;
}

/* The upright picture, seen in the order in which the file stores its pixels. */
static ferry_array as_stored(ferry_array upright, int orientation) {
    enum { FROM_THE_RIGHT = 1 << 2 | 1 << 3 | 1 << 6 | 1 << 7 };
    enum { FROM_THE_BOTTOM = 1 << 3 | 1 << 4 | 1 << 7 | 1 << 8 };

    if (FROM_THE_RIGHT >> orientation & 1) upright = ferry_view_step(upright, 1, -1);
    if (FROM_THE_BOTTOM >> orientation & 1) upright = ferry_view_step(upright, 0, -1);
    if (orientation < 5) return upright;
    return ferry_view_permute(upright,
                              upright.ndim == 2 ? FERRY_SHAPE(1, 0) : FERRY_SHAPE(1, 0, 2));
}

static void read_rows(j_decompress_ptr codec, ferry_array stored) {
    size_t channels = (size_t)codec->output_components;
    JSAMPARRAY row = codec->mem->alloc_sarray((j_common_ptr)codec, JPOOL_IMAGE,
                                              (JDIMENSION)(codec->output_width * channels), 1);

    for (int64_t y = 0; y < stored.shape[0]; y++) {
        unsigned char *to = (unsigned char *)stored.data + y * stored.strides[0];

        jpeg_read_scanlines(codec, row, 1);
        for (int64_t x = 0; x < stored.shape[1]; x++) {
            if (channels == 1) to[x * stored.strides[1]] = row[0][x];
            else memcpy(to + x * stored.strides[1], row[0] + 3 * x, 3);
        }
    }
}

static cli_result decode(j_decompress_ptr codec, loaded *in) {
    const char *name = in->file.name;
    double blocks = 0;

    jpeg_mem_src(codec, (const unsigned char *)in->file.data, in->file.size);
    jpeg_save_markers(codec, JPEG_APP0 + 1, 0xffff);
    jpeg_read_header(codec, TRUE);
    if (codec->out_color_space != JCS_RGB && codec->out_color_space != JCS_GRAYSCALE)
        return cli_fail("%s is a JPEG in %s; save it as RGB", name,
                        codec->num_components == 4 ? "CMYK" : "unknown colours");
    if (codec->arith_code)
        return cli_fail("%s is a JPEG with arithmetic coding; pass it through jpegtran", name);

    int orientation = find_orientation(codec);
    raster picture = {
        .height = orientation < 5 ? codec->image_height : codec->image_width,
        .width = orientation < 5 ? codec->image_width : codec->image_height,
        .channels = (size_t)codec->num_components,
    };
    for (int i = 0; i < codec->num_components; i++)
        blocks +=
            (double)codec->comp_info[i].width_in_blocks * codec->comp_info[i].height_in_blocks;
    /* Each block takes a bit or more. */
    if (raster_allocate(in, &picture, blocks / 8, in->file.size)) return CLI_FAILED;

    jpeg_start_decompress(codec);
    read_rows(codec, as_stored(in->array, orientation));
    jpeg_finish_decompress(codec);
    return CLI_OK;
}

static cli_result try_decoding(session *at, j_decompress_ptr codec, loaded *in) {
    if (setjmp(at->escape)) return CLI_FAILED;
    jpeg_create_decompress(codec);
    codec->progress = &at->progress;
    return decode(codec, in);
}

cli_result picture_read_jpeg(loaded *in) {
    session at = {.name = in->file.name, .progress.progress_monitor = count_scans};
    struct jpeg_decompress_struct codec = {.err = handle_errors(&at)};

    cli_result result = try_decoding(&at, &codec, in);
    jpeg_destroy_decompress(&codec);
    return result;
}

static void encode(j_compress_ptr codec, const raster *picture) {
    codec->image_height = (JDIMENSION)picture->height;
    codec->image_width = (JDIMENSION)picture->width;
    codec->input_components = (int)picture->channels;
    codec->in_color_space = picture->channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(codec);
    jpeg_set_quality(codec, file_options.quality ? file_options.quality : USUAL_QUALITY, TRUE);

    /* Colour keeps the picture's full resolution. */
    codec->comp_info[0].h_samp_factor = codec->comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(codec, TRUE);
    for (size_t row = 0; row < picture->height; row++)
        jpeg_write_scanlines(codec, &(JSAMPROW){raster_row(picture, row)}, 1);
    jpeg_finish_compress(codec);
}

static cli_result try_encoding(session *at, j_compress_ptr codec, const raster *picture) {
    if (setjmp(at->escape)) return CLI_FAILED;
    jpeg_create_compress(codec);
    jpeg_stdio_dest(codec, at->stream);
    encode(codec, picture);
    return CLI_OK;
}

cli_result raster_write_jpeg(FILE *stream, const char *name, const raster *picture) {
    session at = {.name = name, .stream = stream};
    struct jpeg_compress_struct codec = {.err = handle_errors(&at)};

    cli_result result = try_encoding(&at, &codec, picture);
    jpeg_destroy_compress(&codec);
    return result;
}
