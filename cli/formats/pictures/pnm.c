/* Netpbm's formats. P1 to P3 are bits, grey and colour in text, P4 to P6 the same in binary, and P7
 * (PAM) has named fields and any channels. In P1 and P4, 1 is black. */
#include "formats/pictures/codec.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct pnm {
    const input *file;
    size_t at;
    int kind;
    size_t most; /* the value of white */
    bool is_cmyk;
    raster picture;
} pnm;

static const char *const tuple_types[] = {"GRAYSCALE", "GRAYSCALE_ALPHA", "RGB", "RGB_ALPHA"};

static int next(const pnm *in) {
    return in->at < in->file->size ? (unsigned char)in->file->data[in->at] : EOF;
}

static void skip_to_line_end(pnm *in) {
    while (next(in) != EOF && next(in) != '\n' && next(in) != '\r')
        in->at++;
}

static void skip_space(pnm *in) {
    while (next(in) == '#' || isspace(next(in))) {
        if (next(in) == '#') skip_to_line_end(in);
        else in->at++;
    }
}

/* A number too large for any use stays at 10^9 or more. */
static bool take_number(pnm *in, size_t most_digits, size_t *number) {
    skip_space(in);
    if (!isdigit(next(in))) return false;

    for (*number = 0; most_digits-- && isdigit(next(in)); in->at++) {
        if (*number < 1000000000) *number = *number * 10 + (size_t)(next(in) - '0');
    }
    return true;
}

static bool take_word(pnm *in, const char *word) {
    skip_space(in);
    if (!input_has(in->file, in->at, word)) return false;
    in->at += strlen(word);
    return true;
}

static bool take_named_fields(pnm *in) {
    while (!take_word(in, "ENDHDR")) {
        size_t *number = NULL;

        if (take_word(in, "TUPLTYPE")) {
            in->is_cmyk |= input_has(in->file, in->at, " CMYK");
            skip_to_line_end(in);
            continue;
        }
        if (take_word(in, "WIDTH")) number = &in->picture.width;
        else if (take_word(in, "HEIGHT")) number = &in->picture.height;
        else if (take_word(in, "DEPTH")) number = &in->picture.channels;
        else if (take_word(in, "MAXVAL")) number = &in->most;
        if (!number || !take_number(in, SIZE_MAX, number)) return false;
    }
    return true;
}

static bool take_fields(pnm *in) {
    in->picture.channels = in->kind % 3 ? 1 : 3;
    in->most = 1;
    return take_number(in, SIZE_MAX, &in->picture.width) &&
           take_number(in, SIZE_MAX, &in->picture.height) &&
           (in->kind % 3 == 1 || take_number(in, SIZE_MAX, &in->most));
}

/* Exactly one character of white space ends it, since a pixel may look like another. */
static cli_result read_header(pnm *in) {
    const char *name = in->file->name;
    bool is_whole = in->kind == 7 ? take_named_fields(in) : take_fields(in);

    if (in->is_cmyk) return cli_fail("%s is a PAM in CMYK; save it as RGB", name);
    if (next(in) == '#') skip_to_line_end(in);
    if (!is_whole || !isspace(next(in)))
        return cli_fail("%s is a PNM picture whose header is truncated or damaged", name);
    in->at++;

    if (!in->most || in->most > UINT16_MAX)
        return cli_fail("%s gives white as %zu; a PNM picture has 1 to 65535", name, in->most);
    if (!in->picture.channels || in->picture.channels > 4)
        return cli_fail("%s has %zu channels; Ferry reads 1 to 4", name, in->picture.channels);
    in->picture.is_deep = in->most > UINT8_MAX;
    return CLI_OK;
}

static double least_bytes(const pnm *in) {
    const raster *picture = &in->picture;
    size_t packed_row = (picture->width + 7) / 8;
    double samples = (double)picture->height * (double)(picture->width * picture->channels);

    if (in->kind == 4) return (double)picture->height * (double)packed_row;
    if (in->kind == 2 || in->kind == 3) return 2 * samples - 1;
    return picture->is_deep ? 2 * samples : samples;
}

/* The length of a binary file has been checked. */
static bool take_sample(pnm *in, size_t column, size_t *sample) {
    if (in->kind <= 3) return take_number(in, in->kind == 1 ? 1 : SIZE_MAX, sample);

    const unsigned char *bytes = (const unsigned char *)in->file->data + in->at;
    if (in->kind == 4) {
        *sample = *bytes >> (7 - column % 8) & 1;
        in->at += column % 8 == 7 || column + 1 == in->picture.width;
    } else {
        *sample = in->picture.is_deep ? bytes[0] * 256u + bytes[1] : bytes[0];
        in->at += 1u + in->picture.is_deep;
    }
    return true;
}

static cli_result read_row(pnm *in, size_t row) {
    size_t length = in->picture.width * in->picture.channels;
    bool is_inverted = in->kind == 1 || in->kind == 4;

    for (size_t column = 0, sample = 0; column < length; column++) {
        if (!take_sample(in, column, &sample))
            return cli_fail("%s %s in row %zu of its pixels", in->file->name,
                            next(in) == EOF ? "is truncated" : "has something other than a number",
                            row + 1);
        if (sample > in->most)
            return cli_fail("%s has a sample of %zu in row %zu, and gives white as %zu",
                            in->file->name, sample, row + 1, in->most);
        raster_set(&in->picture, row * length + column, (uint32_t)(sample ^ is_inverted),
                   (uint32_t)in->most);
    }
    return CLI_OK;
}

/* After CR LF, the LF is the first pixel by the rules, and so a byte is left over. */
static void forgive_windows_header(pnm *in) {
    if (in->kind > 3 && input_has(in->file, in->at - 1, "\r\n") &&
        least_bytes(in) < (double)(in->file->size - in->at))
        in->at++;
}

cli_result picture_read_pnm(loaded *in) {
    pnm reader = {.file = &in->file, .at = 2, .kind = in->file.data[1] - '0'};

    cli_result result = read_header(&reader);
    if (result) return result;
    forgive_windows_header(&reader);
    result = raster_allocate(in, &reader.picture, least_bytes(&reader), in->file.size - reader.at);
    for (size_t row = 0; row < reader.picture.height && !result; row++)
        result = read_row(&reader, row);

    skip_space(&reader);
    if (!result && next(&reader) != EOF)
        cli_say("warning: %s goes on for %zu bytes after its first picture, which alone is read",
                in->file.name, in->file.size - reader.at);
    return result;
}

static void write_header(FILE *stream, int kind, const raster *picture) {
    int most = picture->is_deep ? UINT16_MAX : UINT8_MAX;

    if (kind == 7)
        fprintf(stream, "P7\nWIDTH %zu\nHEIGHT %zu\nDEPTH %zu\nMAXVAL %d\nTUPLTYPE %s\nENDHDR\n",
                picture->width, picture->height, picture->channels, most,
                tuple_types[picture->channels - 1]);
    else fprintf(stream, "P%d\n%zu %zu\n", kind, picture->width, picture->height);
    if (kind == 5 || kind == 6) fprintf(stream, "%d\n", most);
}

/* Each returns the size of the stored row. */
static size_t pack_bits(unsigned char *stored, const unsigned char *row, size_t width) {
    memset(stored, 0, (width + 7) / 8);
    for (size_t x = 0; x < width; x++)
        stored[x / 8] |= (unsigned char)(!row[x] << (7 - x % 8));
    return (width + 7) / 8;
}

static size_t pack_samples(unsigned char *stored, const unsigned char *row, const raster *picture,
                           size_t copies) {
    size_t size = 0;

    for (size_t i = 0; i < picture->width * picture->channels; i++) {
        uint16_t sample = row[i];

        if (picture->is_deep) memcpy(&sample, row + 2 * i, 2);
        for (size_t copy = 0; copy < copies; copy++) {
            if (picture->is_deep) stored[size++] = (unsigned char)(sample >> 8);
            stored[size++] = (unsigned char)sample;
        }
    }
    return size;
}

void raster_write_pnm(FILE *stream, file_format format, const raster *picture) {
    int kind = format == FORMAT_PPM || picture->channels == 3 ? 6 : 5;
    size_t copies = format == FORMAT_PPM && picture->channels == 1 ? 3 : 1;
    unsigned char *stored = cli_allocate(raster_row_bytes(picture), copies);

    if (format == FORMAT_PBM) kind = 4;
    if (format == FORMAT_PAM) kind = 7;
    write_header(stream, kind, picture);
    for (size_t y = 0; y < picture->height && !ferror(stream); y++) {
        const unsigned char *row = raster_row(picture, y);
        size_t size = kind == 4 ? pack_bits(stored, row, picture->width)
                                : pack_samples(stored, row, picture, copies);
        fwrite(stored, 1, size, stream);
    }
    free(stored);
}
