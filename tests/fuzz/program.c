/* Saved programs and the cache's entries, which have one format. */
#include "fuzz.h"

#include "base/hash.h"
#include "program/archive.h"

#include <string.h>

static fy_archive_result decode(const fy_text *file, fy_text *again) {
    fy_archive archive;
    fy_archive_result result = fy_archive_decode(file, &archive);

    if (!result) fy_archive_encode(&archive, again);
    fy_archive_free(&archive);
    return result;
}

/* The checksum is made right, or nothing behind it would be reached. */
bool fuzz_one(const uint8_t *bytes, size_t size) {
    fy_text file = {.data = memcpy(cli_allocate(size, 1), bytes, size), .size = size};
    fy_text second = {0};
    fy_text third = {0};

    if (size >= sizeof(fy_hash)) {
        fy_hash checksum = fy_hash_of(bytes, size - sizeof checksum);
        memcpy(file.data + size - sizeof checksum, &checksum, sizeof checksum);
    }
    bool accepted = !decode(&file, &second);
    if (accepted) {
        require(!decode(&second, &third));
        require(second.size == third.size && !memcmp(second.data, third.data, third.size));
    }
    free(file.data);
    fy_text_free(&second);
    fy_text_free(&third);
    return accepted;
}
