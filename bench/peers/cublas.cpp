// cuBLAS is column-major, so each call works on the transpose of the row-major equation.
#include "common/algebra.hpp"
#include "common/cuda_device.hpp"

#include <complex>
#include <cublas_v2.h>

using namespace peer;

namespace {

void check(cublasStatus_t status, const char *call) {
    if (status != CUBLAS_STATUS_SUCCESS)
        throw std::runtime_error(std::string(call) + ": " + cublasGetStatusString(status));
}

// One for the life of the process. It keeps f16 products' partial sums in f32.
cublasHandle_t handle() {
    static cublasHandle_t made = [] {
        cublasHandle_t result = nullptr;
        check(cublasCreate(&result), "cublasCreate");
        check(cublasSetMathMode(result, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION),
              "cublasSetMathMode");
        return result;
    }();
    return made;
}

int narrow(size_t length) {
    return static_cast<int>(length);
}

template <class Scalar, cudaDataType type, cublasComputeType_t compute,
          cublasOperation_t operation = CUBLAS_OP_N>
Call gemm(Job &job) {
    const Product size = product_of(job.shape);
    const int m = narrow(size.m), n = narrow(size.n), k = narrow(size.k);
    const int a_pitch = operation == CUBLAS_OP_N ? k : m,
              b_pitch = operation == CUBLAS_OP_N ? n : k;

    return [=, a = job.inputs[0], b = job.inputs[1], c = job.outputs[0]] {
        alignas(16) const Scalar one = 1, zero = 0;
        if (size.batch == 1)
            return check(cublasGemmEx(handle(), operation, operation, n, m, k, &one, b, type,
                                      b_pitch, a, type, a_pitch, &zero, c, type, n, compute,
                                      CUBLAS_GEMM_DEFAULT),
                         "cublasGemmEx");
        check(cublasGemmStridedBatchedEx(handle(), operation, operation, n, m, k, &one, b, type,
                                         b_pitch, int64_t{k} * n, a, type, a_pitch, int64_t{m} * k,
                                         &zero, c, type, n, int64_t{m} * n, narrow(size.batch),
                                         compute, CUBLAS_GEMM_DEFAULT),
              "cublasGemmStridedBatchedEx");
    };
}

template <cublasOperation_t operation> Call gemv(Job &job) {
    return [&job, rows = narrow(job.rows), columns = narrow(job.columns)] {
        const float one = 1, zero = 0;
        check(cublasSgemv(handle(), operation, columns, rows, &one, job.in<float>(0), columns,
                          job.in<float>(1), 1, &zero, job.out<float>(), 1),
              "cublasSgemv");
    };
}

// It works in place, so the right sides are copied first.
Call trsm(Job &job) {
    return [&job, side = narrow(job.rows)] {
        const float one = 1;
        job.device.copy(job.outputs[0], job.inputs[1], job.count * sizeof(float));
        check(cublasStrsm(handle(), CUBLAS_SIDE_RIGHT, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N,
                          CUBLAS_DIAG_NON_UNIT, side, side, &one, job.in<float>(0), side,
                          job.out<float>(), side),
              "cublasStrsm");
    };
}

} // namespace

int main(int argc, char **argv) {
    const auto plain = gemm<float, CUDA_R_32F, CUBLAS_COMPUTE_32F>;
    const std::vector<Way> ways = {
        {"gemm_f32", "GemmEx", plain},
        {"gemm_f64", "GemmEx", gemm<double, CUDA_R_64F, CUBLAS_COMPUTE_64F>},
        {"gemm_f16", "GemmEx", gemm<float, CUDA_R_16F, CUBLAS_COMPUTE_32F>},
        {"gemm_tf32", "GemmEx", gemm<float, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32>},
        {"gemm_c64", "GemmEx", gemm<std::complex<float>, CUDA_C_32F, CUBLAS_COMPUTE_32F>},
        {"gemm_c128", "GemmEx", gemm<std::complex<double>, CUDA_C_64F, CUBLAS_COMPUTE_64F>},
        {"gemm_small_f32", "GemmEx", plain},
        {"gemm_odd_f32", "GemmEx", plain},
        {"gemm_skinny_f32", "GemmEx", plain},
        {"gemm_batch_f32", "GemmStridedBatchedEx", plain},
        {"gemm_transposed_f32", "GemmEx", gemm<float, CUDA_R_32F, CUBLAS_COMPUTE_32F, CUBLAS_OP_T>},
        {"gemv_f32", "gemv", gemv<CUBLAS_OP_T>},
        {"gemv_transposed_f32", "gemv", gemv<CUBLAS_OP_N>},
        {"trsm_f32", "trsm", trsm},
    };
    return run(argc, argv, "cuBLAS", open_cuda, ways);
}
