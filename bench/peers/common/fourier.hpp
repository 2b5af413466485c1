// The cases of the FFT: forward, out of place, over the last axes of the input's shape.
#pragma once

#include "problems.hpp"

#include <optional>

namespace peer {

struct Fourier {
    const char *case_name;
    size_t axes;
    bool real; // the input is, and the output's last axis has n / 2 + 1 elements
    bool wide; // f64
};

extern const std::vector<Fourier> fourier_cases;

struct Transform {
    Fourier kind;
    std::vector<size_t> lengths; // the last is contiguous
    size_t batch;
    size_t points; // in one input of the batch
    size_t bins;   // in one output

    size_t input_bytes() const {
        return batch * points * (kind.wide ? 8 : 4) * (kind.real ? 1 : 2);
    }
    size_t output_bytes() const {
        return batch * bins * (kind.wide ? 16 : 8);
    }
};

Transform transform_of(const Fourier &kind, const std::vector<size_t> &shape);

std::optional<Problem> fourier_problem(const Request &request);

} // namespace peer
