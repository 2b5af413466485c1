// Some bins are held against the definition, and all of them against Parseval's theorem.
#include "fourier.hpp"

#include <cmath>
#include <complex>
#include <numeric>
#include <stdexcept>

namespace peer {

const std::vector<Fourier> fourier_cases = {
    {"fft_1k_c64", 1, false, false}, {"fft_1m_c64", 1, false, false},
    {"fft_2d_c64", 2, false, false}, {"fft_1009_c64", 1, false, false},
    {"fft_1k_c128", 1, false, true}, {"fft_real_1k_f32", 1, true, false},
};

namespace {

constexpr size_t SAMPLES = 8;

using Wide = std::complex<double>;

template <class T> Wide input_at(const Arrays &a, bool real, size_t i) {
    const T *in = a.in<T>();
    return real ? Wide(in[i]) : Wide(in[2 * i], in[2 * i + 1]);
}

size_t bins_in_row(const Transform &plan) {
    return plan.kind.real ? plan.lengths.back() / 2 + 1 : plan.lengths.back();
}

Wide turn(size_t steps, size_t length) {
    return std::polar(1.0, -2 * M_PI * static_cast<double>(steps % length) /
                               static_cast<double>(length));
}

template <class T> Wide by_definition(const Arrays &a, const Transform &plan, size_t at) {
    const size_t length = plan.lengths.back(), row_bins = bins_in_row(plan);
    const size_t first = at / plan.bins * plan.points, bin = at % plan.bins;
    std::vector<Wide> along(length), across(plan.points / length, 1);

    share_out(length, [&](unsigned, size_t start, size_t end) {
        for (size_t i = start; i < end; i++)
            along[i] = turn(i * (bin % row_bins), length);
    });
    for (size_t row = 0; row < across.size(); row++) {
        size_t position = row, frequency = bin / row_bins;
        for (auto axis = plan.lengths.rbegin() + 1; axis != plan.lengths.rend(); ++axis) {
            across[row] *= turn(position % *axis * (frequency % *axis), *axis);
            position /= *axis;
            frequency /= *axis;
        }
    }
    return total<Wide>(plan.points, [&](size_t i) {
        return input_at<T>(a, plan.kind.real, first + i) * along[i % length] * across[i / length];
    });
}

// A real input's output leaves out the mirror images of most bins.
template <class T> double output_energy(const Arrays &a, const Transform &plan) {
    const auto *out = a.out<std::complex<T>>();
    const size_t row_bins = bins_in_row(plan), length = plan.lengths.back();

    return total<double>(plan.batch * plan.bins / row_bins, [&](size_t row) {
        double sum = 0;
        for (size_t i = 0; i < row_bins; i++)
            sum += std::norm(Wide(out[row * row_bins + i])) *
                   (plan.kind.real && i && 2 * i != length ? 2 : 1);
        return sum;
    });
}

template <class T> bool is_transformed(const Arrays &a, const Transform &plan) {
    const double tolerance = plan.kind.wide ? 1e-11 : 1e-4;
    const auto points = static_cast<double>(plan.points);
    const size_t outputs = plan.batch * plan.bins;

    for (size_t sample = 0; sample < SAMPLES; sample++) {
        const size_t at = sample ? mix(sample) % outputs : outputs - 1;
        const Wide error = Wide(a.out<std::complex<T>>()[at]) - by_definition<T>(a, plan, at);
        if (!(std::abs(error) <= tolerance * std::sqrt(points))) return false;
    }
    const auto energy = total<double>(plan.input_bytes() / sizeof(T),
                                      [in = a.in<T>()](size_t i) { return double{in[i]} * in[i]; });
    return std::abs(output_energy<T>(a, plan) / (energy * points) - 1) <= tolerance + 1e-8;
}

} // namespace

Transform transform_of(const Fourier &kind, const std::vector<size_t> &shape) {
    if (shape.size() < kind.axes) throw std::invalid_argument("its shape needs more axes");

    const auto first = shape.end() - static_cast<ptrdiff_t>(kind.axes);
    const size_t batch = std::accumulate(shape.begin(), first, size_t{1}, std::multiplies());
    const size_t points = std::accumulate(first, shape.end(), size_t{1}, std::multiplies());
    Transform plan{kind, {first, shape.end()}, batch, points, 0};
    plan.bins = points / shape.back() * bins_in_row(plan);
    return plan;
}

std::optional<Problem> fourier_problem(const Request &request) {
    for (const Fourier &kind : fourier_cases) {
        if (request.name != kind.case_name) continue;

        const Transform plan = transform_of(kind, request.shape);
        const auto check = kind.wide ? is_transformed<double> : is_transformed<float>;
        return Problem{{{kind.wide ? Data::signed_f64 : Data::signed_f32, plan.input_bytes()}},
                       {plan.output_bytes()},
                       [=](const Arrays &a) { return check(a, plan); }};
    }
    return std::nullopt;
}

} // namespace peer
