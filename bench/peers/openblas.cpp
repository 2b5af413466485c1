// OpenBLAS on all host cores.
#include "common/algebra.hpp"
#include "common/runner.hpp"

#include <cblas.h>
#include <complex>
#include <cstdlib>
#include <cstring>

using namespace peer;

namespace {

struct Host : Device {
    std::string name() override {
        return std::to_string(openblas_get_num_threads()) + " host cores, with its kernels for " +
               openblas_get_corename();
    }
    Buffer allocate(size_t bytes) override {
        constexpr size_t PAGE = 4096;
        void *memory = std::aligned_alloc(PAGE, (bytes + PAGE - 1) / PAGE * PAGE);
        if (!memory) throw std::bad_alloc();
        return {memory, std::free};
    }
    void upload(void *to, const void *from, size_t bytes) override {
        std::memcpy(to, from, bytes);
    }
    void download(void *to, void *from, size_t bytes) override {
        std::memcpy(to, from, bytes);
    }
    void copy(void *to, void *from, size_t bytes) override {
        std::memcpy(to, from, bytes);
    }
    void spoil(void *buffer, size_t bytes) override {
        std::memset(buffer, 0xFF, bytes);
    }
    void wait() override {
    }
};

blasint narrow(size_t length) {
    return static_cast<blasint>(length);
}

// The complex routines take their scalars by address.
template <class T> auto scalar(const T &value) {
    if constexpr (std::is_floating_point_v<T>) return value;
    else return &value;
}

template <class T, auto routine, CBLAS_TRANSPOSE form = CblasNoTrans> Call gemm(Job &job) {
    return [&job, size = product_of(job.shape)] {
        const blasint m = narrow(size.m), n = narrow(size.n), k = narrow(size.k);
        const bool plain = form == CblasNoTrans;
        const T one = 1, zero = 0;
        for (size_t i = 0; i < size.batch; i++)
            routine(CblasRowMajor, form, form, m, n, k, scalar(one),
                    job.in<T>(0) + i * size.m * size.k, plain ? k : m,
                    job.in<T>(1) + i * size.k * size.n, plain ? n : k, scalar(zero),
                    job.out<T>() + i * size.m * size.n, n);
    };
}

// y starts as zeros, since a NaN there could survive being multiplied by beta.
template <CBLAS_TRANSPOSE form> Call gemv(Job &job) {
    std::fill_n(job.out<float>(), form == CblasNoTrans ? job.rows : job.columns, 0);
    return [&job, rows = narrow(job.rows), columns = narrow(job.columns)] {
        cblas_sgemv(CblasRowMajor, form, rows, columns, 1, job.in<float>(0), columns,
                    job.in<float>(1), 1, 0, job.out<float>(), 1);
    };
}

// It works in place, so the right sides are copied first.
Call trsm(Job &job) {
    return [&job, side = narrow(job.rows)] {
        job.device.copy(job.outputs[0], job.inputs[1], job.count * sizeof(float));
        cblas_strsm(CblasRowMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, side, side, 1,
                    job.in<float>(0), side, job.out<float>(), side);
    };
}

} // namespace

int main(int argc, char **argv) {
    const auto plain = gemm<float, cblas_sgemm>;
    const std::vector<Way> ways = {
        {"gemm_f32", "gemm", plain},
        {"gemm_f64", "gemm", gemm<double, cblas_dgemm>},
        {"gemm_c64", "gemm", gemm<std::complex<float>, cblas_cgemm>},
        {"gemm_c128", "gemm", gemm<std::complex<double>, cblas_zgemm>},
        {"gemm_small_f32", "gemm", plain},
        {"gemm_odd_f32", "gemm", plain},
        {"gemm_skinny_f32", "gemm", plain},
        {"gemm_batch_f32", "a loop of gemm", plain},
        {"gemm_transposed_f32", "gemm", gemm<float, cblas_sgemm, CblasTrans>},
        {"gemv_f32", "gemv", gemv<CblasNoTrans>},
        {"gemv_transposed_f32", "gemv", gemv<CblasTrans>},
        {"trsm_f32", "trsm", trsm},
    };
    const auto open = [](const std::string &) { return std::make_unique<Host>(); };
    return run(argc, argv, "OpenBLAS", open, ways);
}
