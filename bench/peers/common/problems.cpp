#include "problems.hpp"

#include "algebra.hpp"
#include "fourier.hpp"

#include <cmath>
#include <cstring>
#include <map>

namespace peer {
namespace {

// The same for any order of the same elements.
template <class T> uint64_t checksum(const T *values, size_t count) {
    return total<uint64_t>(count, [=](size_t i) { return mix(bits_of(values[i])); });
}

bool mapped(const Arrays &a) {
    const float *x = a.in<float>(0), *y = a.in<float>(1), *out = a.out<float>();
    return every(a.count, [=](size_t i) { return std::abs(FACTOR * x[i] + y[i] - out[i]) < 2e-6; });
}

bool filled(const Arrays &a) {
    return every(a.count, [out = a.out<float>()](size_t i) { return out[i] == FACTOR; });
}

template <class T, class Sum> bool summed(const Arrays &a) {
    return *a.out<Sum>() == total<Sum>(a.count, [in = a.in<T>()](size_t i) { return in[i]; });
}

// Sums weighted by their row or column, so that one pass in memory order checks either.
template <bool of_rows> bool summed_along(const Arrays &a) {
    const float *in = a.in<float>(), *out = a.out<float>();
    const auto weighted = [](float value, size_t at) { return std::llrint(value) * mix(at); };

    const auto expected = total<uint64_t>(a.rows, [&](size_t row) {
        uint64_t sum = 0;
        for (size_t column = 0; column < a.columns; column++)
            sum += weighted(in[row * a.columns + column], of_rows ? row : column);
        return sum;
    });
    return expected == total<uint64_t>(of_rows ? a.rows : a.columns,
                                       [&](size_t i) { return weighted(out[i], i); });
}

bool is_largest(const Arrays &a, float value) {
    const auto *in = a.in<float>();
    return every(a.count, [=](size_t i) { return in[i] <= value; }) &&
           !every(a.count, [=](size_t i) { return in[i] < value; });
}

bool found_max(const Arrays &a) {
    return is_largest(a, *a.out<float>());
}

bool found_argmax(const Arrays &a) {
    const uint64_t at = *a.out<uint64_t>();
    return at < a.count && is_largest(a, a.in<float>()[at]);
}

// Partial sums walk at random to about sqrt(count), and so does the number of their roundings.
bool dotted(const Arrays &a) {
    const float *x = a.in<float>(0), *y = a.in<float>(1);
    const auto expected = total<double>(a.count, [=](size_t i) { return double{x[i]} * y[i]; });
    return std::abs(*a.out<float>() - expected) <= 2e-6 * static_cast<double>(a.count);
}

bool counted(const Arrays &a) {
    const auto *in = a.in<uint32_t>();
    return *a.out<uint64_t>() == total<size_t>(a.count, [=](size_t i) { return in[i] == SOUGHT; });
}

bool selected(const Arrays &a) {
    const auto *in = a.in<float>();
    const auto kept = total<size_t>(a.count, [=](size_t i) { return in[i] < THRESHOLD; });
    const auto sum = total<uint64_t>(
        a.count, [=](size_t i) { return (in[i] < THRESHOLD) * mix(bits_of(in[i])); });
    return *a.out<uint64_t>(0) == kept && checksum(a.out<float>(1), kept) == sum;
}

template <class T> bool scanned(const Arrays &a) {
    const T *in = a.in<T>(), *out = a.out<T>();
    return every(a.count, [=](size_t i) { return out[i] == (i ? out[i - 1] : 0) + in[i]; });
}

template <class T> bool sorted(const Arrays &a) {
    const T *out = a.out<T>();
    return every(a.count - 1, [=](size_t i) { return out[i] <= out[i + 1]; }) &&
           checksum(out, a.count) == checksum(a.in<T>(), a.count);
}

bool sorted_pairs(const Arrays &a) {
    const auto pairs = [&](const uint32_t *keys, const uint32_t *values) {
        return total<uint64_t>(a.count, [=](size_t i) { return mix(mix(keys[i]) ^ values[i]); });
    };
    return sorted<uint32_t>(a) && pairs(a.in<uint32_t>(0), a.in<uint32_t>(1)) ==
                                      pairs(a.out<uint32_t>(0), a.out<uint32_t>(1));
}

template <class T> bool binned(const Arrays &a) {
    const auto *counts = a.out<uint32_t>();
    return checksum(a.in<T>(), a.count) ==
           total<uint64_t>(size_t{1} << 8 * sizeof(T),
                           [=](size_t i) { return counts[i] * mix(i); });
}

// A peer that computes in f32 may put an element at an edge into the next bin.
bool binned_evenly(const Arrays &a) {
    const auto *in = a.in<float>();
    const auto *counts = a.out<uint32_t>();
    const auto expected = total<int64_t>(
        a.count, [=](size_t i) { return static_cast<int>(double{in[i]} * RANGE_BINS); });
    const auto moment = total<int64_t>(RANGE_BINS, [=](size_t i) { return counts[i] * i; });
    return total<size_t>(RANGE_BINS, [=](size_t i) { return counts[i]; }) == a.count &&
           static_cast<size_t>(std::abs(moment - expected)) <= 2 + a.count / 1000;
}

// Every element of the output's edges, and a million others.
template <class T> bool transposed(const Arrays &a) {
    const T *in = a.in<T>(), *out = a.out<T>();
    const auto moved = [&](size_t row, size_t column) {
        return out[column * a.rows + row] == in[row * a.columns + column];
    };
    return every(a.rows, [&](size_t i) { return moved(i, 0) && moved(i, a.columns - 1); }) &&
           every(a.columns, [&](size_t i) { return moved(0, i) && moved(a.rows - 1, i); }) &&
           every(1 << 20, [&](size_t i) { return moved(mix(i) % a.rows, mix(~i) % a.columns); });
}

// Both moments are within six standard errors of a normal distribution's.
template <class T> bool has_moments(const Arrays &a, double mean, double variance) {
    const T *out = a.out<T>();
    const auto count = static_cast<double>(a.count);
    const auto sum = total<double>(a.count, [=](size_t i) { return out[i] - mean; });
    const auto squares =
        total<double>(a.count, [=](size_t i) { return (out[i] - mean) * (out[i] - mean); });
    return std::abs(sum) <= 6 * std::sqrt(count * variance) &&
           std::abs(squares / variance - count) <= 6 * std::sqrt(2 * count);
}

bool random_bits(const Arrays &a) {
    return has_moments<uint32_t>(a, 0x1p31, 0x1p64 / 12);
}

bool random_uniform(const Arrays &a) {
    return has_moments<float>(a, 0.5, 1.0 / 12);
}

bool random_normal(const Arrays &a) {
    return has_moments<float>(a, 0, 1);
}

} // namespace

Problem problem_of(const Request &request) {
    if (const auto problem = algebra_problem(request)) return *problem;
    if (const auto problem = fourier_problem(request)) return *problem;

    const size_t n = request.elements;
    const Input bits{Data::bits, 4 * n}, whole{Data::whole, 4 * n}, uniform{Data::uniform, 4 * n};
    const std::map<std::string, Problem> problems = {
        {"map_saxpy_f32", {{whole, uniform}, {4 * n}, mapped}},
        {"fill_f32", {{}, {4 * n}, filled}},
        {"sum_f32", {{whole}, {4}, summed<float, float>}},
        {"sum_u32", {{bits}, {8}, summed<uint32_t, uint64_t>}},
        {"sum_rows_f32", {{whole}, {4 * request.rows}, summed_along<true>}},
        {"sum_columns_f32", {{whole}, {4 * request.columns}, summed_along<false>}},
        {"max_f32", {{uniform}, {4}, found_max}},
        {"argmax_f32", {{uniform}, {8}, found_argmax}},
        {"dot_f32", {{whole, uniform}, {4}, dotted}},
        {"count_u32", {{whole}, {8}, counted}},
        {"select_f32", {{uniform}, {8, 4 * n}, selected, true}},
        {"scan_u32", {{bits}, {4 * n}, scanned<uint32_t>}},
        {"scan_f32", {{whole}, {4 * n}, scanned<float>}},
        {"sort_u32", {{bits}, {4 * n}, sorted<uint32_t>}},
        {"sort_f32", {{uniform}, {4 * n}, sorted<float>}},
        {"sort_u64", {{{Data::bits, 8 * n}}, {8 * n}, sorted<uint64_t>}},
        {"sort_pairs_u32", {{bits, uniform}, {4 * n, 4 * n}, sorted_pairs}},
        {"histogram_u8", {{{Data::bits, n}}, {4 << 8}, binned<uint8_t>}},
        {"histogram_u8_equal", {{{Data::equal, n}}, {4 << 8}, binned<uint8_t>}},
        {"histogram_u16", {{{Data::bits, 2 * n}}, {4 << 16}, binned<uint16_t>}},
        {"histogram_u16_equal", {{{Data::equal, 2 * n}}, {4 << 16}, binned<uint16_t>}},
        {"histogram_range_f32", {{uniform}, {4 * RANGE_BINS}, binned_evenly}},
        {"transpose_f32", {{uniform}, {4 * n}, transposed<float>}},
        {"random_u32", {{}, {4 * n}, random_bits}},
        {"mt19937_u32", {{}, {4 * n}, random_bits}},
        {"uniform_f32", {{}, {4 * n}, random_uniform}},
        {"normal_f32", {{}, {4 * n}, random_normal}},
    };
    return problems.at(request.name);
}

} // namespace peer
