// The data that peers run on.
#pragma once

#include <cstddef>

namespace peer {

enum class Data {
    bits,       // random bits
    whole,      // random f32 whole numbers from -7 to 7, whose sums are exact in any order
    uniform,    // random f32 from 0 to 1
    equal,      // one byte, repeated
    signed_f16, // random, from -1 to 1
    signed_f32,
    signed_f64,
    dominant, // a square of signed f32, whose diagonal makes it well conditioned
};

struct Input {
    Data data;
    size_t bytes;
    size_t variant = 0; // tells independent inputs apart; for Data::dominant, the side
};

// Fills whole 4-byte words. The start of a longer array is the same as a shorter one.
void generate(const Input &input, void *memory);

} // namespace peer
