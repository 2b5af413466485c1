#include "fuzz.h"

bool fuzz_one(const uint8_t *bytes, size_t size) {
    loaded in;
    bool accepted = fuzz_load(bytes, size, FORMAT_NPY, FORMAT_NPY, &in);

    if (accepted) fuzz_round_trip(&in, FORMAT_NPY);
    load_free(&in);
    return accepted;
}
