// Results are checked by Freivalds' method: both sides of the equation are applied to random signs.
// The bounds are those of cli/bench/ops/linear.c.
#include "algebra.hpp"

#include <cmath>
#include <complex>
#include <map>
#include <stdexcept>

namespace peer {
namespace {

constexpr double DEVIATIONS = 7;

using Wide = std::complex<double>;
using Vectors = std::vector<Wide>;

struct Half {
    uint16_t bits;
};

double widen(Half number) {
    const int exponent = number.bits >> 10 & 31;
    const int64_t fraction = number.bits & 1023;

    if (exponent == 31) return NAN;
    const int64_t steps = exponent ? (fraction + 1024) << (exponent - 1) : fraction;
    return static_cast<double>(steps * (1 - (number.bits >> 15) * 2)) * 0x1p-24;
}

double widen(double number) {
    return number;
}

template <class T> Wide widen(std::complex<T> number) {
    return {number.real(), number.imag()};
}

enum class Form { plain, transposed, lower };

// `rows` and `columns` are those after any transposing.
template <class T>
Vectors multiply(const T *matrices, size_t rows, size_t columns, Form form, const Vectors &x) {
    Vectors y(x.size() / columns * rows);

    share_out(y.size(), [&](unsigned, size_t first, size_t end) {
        for (size_t j = 0; form == Form::transposed && j < columns; j++) {
            for (size_t i = first; i < end; i++)
                y[i] += widen(matrices[j * rows + i]) * x[j];
        }
        for (size_t i = first; form != Form::transposed && i < end; i++) {
            const Wide *own = &x[i / rows * columns];
            Wide sum = 0;
            for (size_t j = 0; j < (form == Form::lower ? i + 1 : columns); j++)
                sum += widen(matrices[i * columns + j]) * own[j];
            y[i] = sum;
        }
    });
    return y;
}

Vectors signs(size_t count) {
    Vectors result(count);

    for (size_t i = 0; i < count; i++)
        result[i] = mix(~i) & 1 ? 1 : -1;
    return result;
}

template <class T> double rounding(size_t terms) {
    const bool wide = std::is_same_v<T, double> || std::is_same_v<T, Wide>;
    return static_cast<double>(terms + 8) * (wide ? 0x1p-53 : 0x1p-24);
}

bool agree(const Vectors &x, const Vectors &y, double row_error) {
    return std::equal(x.begin(), x.end(), y.begin(),
                      [=](Wide a, Wide b) { return std::abs(a - b) <= DEVIATIONS * row_error; });
}

// With `bits`, factors or results may be cut to that many.
template <class T> bool is_product(const Arrays &a, Product size, Form form, int bits) {
    const bool complex = std::is_same_v<decltype(widen(T{})), Wide>;
    const double element = std::sqrt(size.k) / 3 * (complex ? 2 : 1);
    const double error = (rounding<T>(size.k) + (bits ? std::ldexp(1, -bits) : 0)) * element;
    const Vectors x = signs(size.batch * size.n);
    const Vectors inner = multiply(a.in<T>(1), size.k, size.n, form, x);

    return agree(multiply(a.in<T>(0), size.m, size.k, form, inner),
                 multiply(a.out<T>(), size.m, size.n, Form::plain, x), error * std::sqrt(size.n));
}

template <class T, Data data, int bits = 0, Form form = Form::plain>
Problem gemm(const Request &request) {
    const auto [batch, m, n, k] = product_of(request.shape);

    if (batch > 1 && form == Form::transposed) throw std::invalid_argument("it takes no batch");
    return {{{data, sizeof(T) * batch * m * k}, {data, sizeof(T) * batch * k * n, 1}},
            {sizeof(T) * batch * m * n},
            [](const Arrays &a) { return is_product<T>(a, product_of(a.shape), form, bits); }};
}

template <Form form> Product vector_product(size_t rows, size_t columns) {
    return form == Form::plain ? Product{1, rows, 1, columns} : Product{1, columns, 1, rows};
}

template <Form form> Problem gemv(const Request &request) {
    const Product size = vector_product<form>(request.rows, request.columns);

    return {{{Data::signed_f32, 4 * size.m * size.k}, {Data::signed_f32, 4 * size.k, 1}},
            {4 * size.m},
            [](const Arrays &a) {
                return is_product<float>(a, vector_product<form>(a.rows, a.columns), form, 0);
            }};
}

bool is_solved(const Arrays &a) {
    const size_t side = a.rows;
    const Vectors x = signs(side), inner = multiply(a.out<float>(), side, side, Form::plain, x);

    return agree(multiply(a.in<float>(0), side, side, Form::lower, inner),
                 multiply(a.in<float>(1), side, side, Form::plain, x),
                 rounding<float>(side) * std::sqrt(side));
}

Problem trsm(const Request &request) {
    const size_t bytes = 4 * request.elements;

    if (request.rows != request.columns) throw std::invalid_argument("it takes a square");
    return {{{Data::dominant, bytes, request.rows}, {Data::signed_f32, bytes}}, {bytes}, is_solved};
}

} // namespace

Product product_of(const std::vector<size_t> &shape) {
    if (shape.size() == 3) return {1, shape[0], shape[1], shape[2]};
    if (shape.size() == 4) return {shape[0], shape[1], shape[2], shape[3]};
    throw std::invalid_argument("it takes a shape, as 512x512x512");
}

std::optional<Problem> algebra_problem(const Request &request) {
    const auto plain = gemm<float, Data::signed_f32>;
    const std::map<std::string, Problem (*)(const Request &)> makers = {
        {"gemm_f32", plain},
        {"gemm_f64", gemm<double, Data::signed_f64>},
        {"gemm_f16", gemm<Half, Data::signed_f16, 11>},
        {"gemm_tf32", gemm<float, Data::signed_f32, 10>},
        {"gemm_c64", gemm<std::complex<float>, Data::signed_f32>},
        {"gemm_c128", gemm<Wide, Data::signed_f64>},
        {"gemm_small_f32", plain},
        {"gemm_odd_f32", plain},
        {"gemm_skinny_f32", plain},
        {"gemm_batch_f32", plain},
        {"gemm_transposed_f32", gemm<float, Data::signed_f32, 0, Form::transposed>},
        {"gemv_f32", gemv<Form::plain>},
        {"gemv_transposed_f32", gemv<Form::transposed>},
        {"trsm_f32", trsm},
    };
    const auto found = makers.find(request.name);

    if (found == makers.end()) return std::nullopt;
    return found->second(request);
}

} // namespace peer
