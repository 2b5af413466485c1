#include "formats/pictures/codec.h"

#include "host.h"

#include <inttypes.h>

enum { LONGEST_JPEG_SIDE = 65500 };

static cli_result check_limits(const char *verb, const char *name, size_t height, size_t width) {
    if (!height || !width)
        return cli_fail("cannot %s %s: a picture of %zu x %zu has no pixels", verb, name, width,
                        height);
    if (height <= PICTURE_LONGEST_SIDE && width <= PICTURE_LONGEST_SIDE &&
        (uint64_t)height * width <= PICTURE_MOST_PIXELS)
        return CLI_OK;
    return cli_fail(
        "cannot %s %s: it is %zu x %zu, and the limit is 2^30 pixels, and 2^24 on a side", verb,
        name, width, height);
}

cli_result raster_allocate(loaded *in, raster *picture, double least_bytes, size_t bytes) {
    const char *name = in->file.name;
    ferry_shape shape = FERRY_SHAPE(picture->height, picture->width, picture->channels);

    if (check_limits("read", name, picture->height, picture->width)) return CLI_FAILED;
    if (least_bytes > (double)bytes)
        return cli_fail("%s is truncated or damaged: it claims %zu x %zu pixels, and has only %zu "
                        "bytes for them",
                        name, picture->width, picture->height, bytes);

    if (picture->channels == 1) shape = FERRY_SHAPE(picture->height, picture->width);
    cli_result result = host_allocate(name, picture->is_deep ? FERRY_U16 : FERRY_U8, shape,
                                      &in->memory, &in->array);
    picture->samples = in->array.data;
    return result;
}

int picture_channels(ferry_shape shape) {
    if (shape.ndim == 2) return 1;
    return shape.ndim == 3 && shape.lengths[2] <= 4 ? (int)shape.lengths[2] : 0;
}

/* What the format has no room for, or NULL. */
static const char *find_loss(file_format format, ferry_type type, ferry_shape shape) {
    int channels = picture_channels(shape);
    bool keeps_alpha = format == FORMAT_PNG || format == FORMAT_PAM || format == FORMAT_BMP;
    bool is_shallow = format == FORMAT_JPEG || format == FORMAT_BMP || format == FORMAT_PBM;
    int64_t height = shape.lengths[0];
    int64_t width = shape.lengths[1];

    if (channels % 2 == 0 && !keeps_alpha)
        return "the picture has alpha, and the format has none; write .png, or use `ferry convert "
               "--drop-alpha`";
    if (type == FERRY_U16 && is_shallow)
        return "the picture has 16 bits a sample, and the format has fewer; write .png, or use "
               "`ferry convert --depth 8`";
    if (channels == 3 && (format == FORMAT_PGM || format == FORMAT_PBM))
        return "the picture has colour, and the format has none; write .ppm";
    if (format == FORMAT_JPEG && (height > LONGEST_JPEG_SIDE || width > LONGEST_JPEG_SIDE))
        return "a JPEG has at most 65500 pixels on a side; write .png";
    if (format == FORMAT_BMP && height * (width * (channels % 2 ? channels : 4) + 3) > INT32_MAX)
        return "a BMP has at most 2 GiB; write .png";
    return NULL;
}

cli_result picture_check(const char *name, file_format format, ferry_type type, ferry_shape shape) {
    if (shape.ndim == 3 && !picture_channels(shape))
        return cli_fail("cannot write %s: the array's last axis has a length of %" PRId64
                        ", and a picture has 1 to 4 channels there",
                        name, shape.lengths[2]);
    if (!picture_channels(shape))
        return cli_fail("cannot write %s: the array has %d %s, and a picture is height x width, or "
                        "height x width x channels",
                        name, (int)shape.ndim, shape.ndim == 1 ? "axis" : "axes");
    if (check_limits("write", name, (size_t)shape.lengths[0], (size_t)shape.lengths[1]))
        return CLI_FAILED;

    const char *loss = find_loss(format, type, shape);
    return loss ? cli_fail("cannot write %s: %s", name, loss) : CLI_OK;
}

static cli_result check_two_levels(const char *name, ferry_array array) {
    const uint8_t *end = (const uint8_t *)array.data + ferry_array_elements(array);

    for (const uint8_t *sample = array.data; sample < end; sample++) {
        if (*sample == 0 || *sample == UINT8_MAX) continue;
        return cli_fail(
            "cannot write %s: the picture has a grey of %d, and PBM has only 0 and 255; "
            "write .pgm",
            name, *sample);
    }
    return CLI_OK;
}

cli_result picture_make_samples(const char *name, file_format format, ferry_array *array,
                                void **memory) {
    ferry_array given = *array;
    host_misfit misfit;

    if (given.type != FERRY_U8 && given.type != FERRY_U16) {
        if (host_allocate(name, FERRY_U8, ferry_array_shape(given), memory, array))
            return CLI_FAILED;
        if (!host_convert(*array, given, false, &misfit))
            return cli_fail(
                "cannot write %s: the array is %s and has %s at %s, which is no whole "
                "number from 0 to 255; make it u8 or u16, as with `ferry convert --type "
                "u8 --clip`",
                name, ferry_type_name(given.type), misfit.value.text, misfit.position);
    }
    return format == FORMAT_PBM ? check_two_levels(name, *array) : CLI_OK;
}

cli_result picture_write(FILE *stream, const char *name, file_format format, ferry_array array) {
    raster picture = {
        .height = (size_t)array.shape[0],
        .width = (size_t)array.shape[1],
        .channels = (size_t)picture_channels(ferry_array_shape(array)),
        .is_deep = array.type == FERRY_U16,
        .samples = array.data,
    };

    if (format == FORMAT_PNG) return raster_write_png(stream, name, &picture);
    if (format == FORMAT_JPEG) return raster_write_jpeg(stream, name, &picture);
    if (format == FORMAT_BMP) raster_write_bmp(stream, &picture);
    else raster_write_pnm(stream, format, &picture);
    return CLI_OK;
}
