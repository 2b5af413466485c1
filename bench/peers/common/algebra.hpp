// The cases of linear algebra. Matrices are row-major, alpha is 1 and beta is 0.
//
//     gemm_*  [BATCHx]MxNxK   c = a b; in gemm_transposed_f32 both factors are stored transposed
//     gemv_*  ROWSxCOLUMNS    y = a x, or a^T x
//     trsm_*  ROWSxROWS       a x = b, with the lower triangle of a, and a square b
#pragma once

#include "problems.hpp"

#include <optional>

namespace peer {

struct Product {
    size_t batch, m, n, k;
};

Product product_of(const std::vector<size_t> &shape);

std::optional<Problem> algebra_problem(const Request &request);

} // namespace peer
