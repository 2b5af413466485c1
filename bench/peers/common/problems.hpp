// What each case takes and gives, and how its result is checked. Every peer gets the same.
#pragma once

#include "data.hpp"
#include "peer.hpp"

namespace peer {

constexpr float FACTOR = 1.5F;           // of map_saxpy_f32, and the value of fill_f32
constexpr float THRESHOLD = 0.5F;        // select_f32 keeps what is below it
constexpr uint32_t SOUGHT = 0x3F800000U; // by count_u32: the bits of 1.0f
constexpr int RANGE_BINS = 1000;         // of histogram_range_f32, from 0 to 1

// One run's arrays: host addresses for a check, and the device's own handles for a peer.
struct Arrays {
    size_t count;
    size_t rows;
    size_t columns;
    std::vector<size_t> shape;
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
    std::function<bool(const Arrays &)> check;
    bool counted = false; // the first output says how many f32 of the second matter
};

Problem problem_of(const Request &request);

} // namespace peer
