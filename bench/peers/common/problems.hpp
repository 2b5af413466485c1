// What each case takes and gives, and how its result is checked. Every peer gets the same.
#pragma once

#include "peer.hpp"

namespace peer {

enum class Data {
    bits,    // random bits
    whole,   // random f32 whole numbers from -7 to 7, whose sums are exact in any order
    uniform, // random f32 from 0 to 1
    equal,   // one byte, repeated
};

constexpr float FACTOR = 1.5F;           // of map_saxpy_f32, and the value of fill_f32
constexpr float THRESHOLD = 0.5F;        // select_f32 keeps what is below it
constexpr uint32_t SOUGHT = 0x3F800000U; // by count_u32: the bits of 1.0f
constexpr int RANGE_BINS = 1000;         // of histogram_range_f32, from 0 to 1

struct Input {
    Data data;
    size_t bytes;
};

// One run's arrays: host addresses for a check, and the device's own handles for a peer.
struct Arrays {
    size_t count;
    size_t rows;
    size_t columns;
    std::vector<void *> inputs;
    std::vector<void *> outputs;

    template <class T> const T *in(size_t index = 0) const {
        return static_cast<const T *>(inputs.at(index));
    }
    template <class T> T *out(size_t index = 0) const {
        return static_cast<T *>(outputs.at(index));
    }
};

struct Problem {
    std::vector<Input> inputs;
    std::vector<size_t> output_bytes;
    bool (*check)(const Arrays &);
    bool counted = false; // the first output says how many f32 of the second matter
};

Problem problem_of(const Request &request);

// Fills whole 4-byte words. The start of a longer array is the same as a shorter one.
void generate(Data data, void *memory, size_t bytes);

} // namespace peer
