#include "fuzz.h"

#include "formats/options.h"

#include <string.h>

/* The size chooses the options. */
bool fuzz_one(const uint8_t *bytes, size_t size) {
    loaded in;

    file_options = (file_settings){0};
    if (size % 16 == 13) file_options.skipped_rows = 1;
    if (size % 16 == 14) file_options.decimal = ',';
    if (size % 16 == 15) file_options.has_delimiter = true;
    bool accepted = fuzz_load(bytes, size, FORMAT_CSV, FORMAT_CSV, &in);

    file_options = (file_settings){0};
    if (accepted) {
        require(ferry_array_elements(in.array) > 0 || memchr(bytes, '#', size));
        require(!in.names.count ||
                in.names.count == (size_t)(in.array.ndim == 2 ? in.array.shape[1] : 1));
        fuzz_round_trip(&in, size % 2 ? FORMAT_CSV : FORMAT_TSV);
    }
    load_free(&in);
    return accepted;
}
