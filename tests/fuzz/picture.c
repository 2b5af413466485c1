#include "fuzz.h"

bool fuzz_one(const uint8_t *bytes, size_t size) {
    loaded in;
    bool accepted = fuzz_load(bytes, size, FORMAT_PNG, FORMAT_PNM, &in);

    if (accepted && ferry_array_elements(in.array) < 10000) {
        bool fits_bmp = in.array.type == FERRY_U8 && (in.array.ndim == 2 || in.array.shape[2] > 2);

        fuzz_round_trip(&in, FORMAT_PAM);
        fuzz_round_trip(&in, fits_bmp ? FORMAT_BMP : FORMAT_PNG);
    }
    load_free(&in);
    return accepted;
}
