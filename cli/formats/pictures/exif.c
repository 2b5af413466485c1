/* Finds the one tag of EXIF that moves pixels. The segment holds a TIFF file, whose first directory
 * has a count, and then entries of a tag, a type, a count and a value. */
#include "formats/pictures/codec.h"

#include <string.h>

enum { PREFIX = 6, ENTRY = 12, ORIENTATION_TAG = 0x112, LONG_TYPE = 4 };

typedef struct tiff {
    const unsigned char *bytes;
    size_t size;
    bool is_big_endian;
} tiff;

/* 0 past the end. */
static uint32_t number_at(const tiff *file, uint64_t at, size_t size) {
    uint32_t number = 0;

    for (size_t i = 0; i < size && at + size <= file->size; i++)
        number = number << 8 | file->bytes[at + (file->is_big_endian ? i : size - 1 - i)];
    return number;
}

int exif_orientation(const unsigned char *segment, size_t size) {
    if (size <= PREFIX || memcmp(segment, "Exif", sizeof "Exif") != 0) return 0;

    tiff file = {segment + PREFIX, size - PREFIX, segment[PREFIX] == 'M'};
    uint64_t directory = number_at(&file, 4, 4);
    uint64_t end = directory + 2 + ENTRY * number_at(&file, directory, 2);

    for (uint64_t entry = directory + 2; entry < end && entry < file.size; entry += ENTRY) {
        if (number_at(&file, entry, 2) != ORIENTATION_TAG) continue;
        uint32_t value =
            number_at(&file, entry + 8, number_at(&file, entry + 2, 2) == LONG_TYPE ? 4 : 2);
        return value <= 8 ? (int)value : 0;
    }
    return 0;
}
