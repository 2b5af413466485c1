// CLBlast's routines, with the tunings that it ships. Only GEMM can be given its temporary storage.
#include "common/algebra.hpp"
#include "common/opencl_device.hpp"

#include <clblast.h>
#include <clblast_c.h>
#include <complex>

using namespace peer;

namespace {

template <CLBlastStatusCode (*routine)(const Job &, cl_command_queue *)> Call prepare(Job &job) {
    return [&job, queue = queue_of(job)]() mutable { check(routine(job, &queue), "CLBlast"); };
}

// axpy works in place. The output starts as y, and only the first call's result is checked.
Call saxpy(Job &job) {
    job.device.copy(job.outputs[0], job.inputs[1], job.count * sizeof(float));
    return [&job, queue = queue_of(job)]() mutable {
        check(CLBlastSaxpy(job.count, FACTOR, memory(job.inputs[0]), 0, 1, memory(job.outputs[0]),
                           0, 1, &queue, nullptr),
              "CLBlast");
    };
}

CLBlastStatusCode sum(const Job &job, cl_command_queue *queue) {
    return CLBlastSsum(job.count, memory(job.outputs[0]), 0, memory(job.inputs[0]), 0, 1, queue,
                       nullptr);
}

CLBlastStatusCode dot(const Job &job, cl_command_queue *queue) {
    return CLBlastSdot(job.count, memory(job.outputs[0]), 0, memory(job.inputs[0]), 0, 1,
                       memory(job.inputs[1]), 0, 1, queue, nullptr);
}

// The routine writes only the lower half of the 64-bit position.
Call argmax(Job &job) {
    const uint64_t zero = 0;

    job.device.upload(job.outputs[0], &zero, sizeof zero);
    return [&job, queue = queue_of(job)]() mutable {
        check(CLBlastiSmax(job.count, memory(job.outputs[0]), 0, memory(job.inputs[0]), 0, 1,
                           &queue, nullptr),
              "CLBlast");
    };
}

CLBlastStatusCode transpose(const Job &job, cl_command_queue *queue) {
    return CLBlastSomatcopy(CLBlastLayoutRowMajor, CLBlastTransposeYes, job.rows, job.columns, 1,
                            memory(job.inputs[0]), 0, job.columns, memory(job.outputs[0]), 0,
                            job.rows, queue, nullptr);
}

constexpr auto ROW_MAJOR = clblast::Layout::kRowMajor;
constexpr auto PLAIN = clblast::Transpose::kNo;
constexpr auto TRANSPOSED = clblast::Transpose::kYes;

void succeed(clblast::StatusCode status) {
    check(static_cast<cl_int>(status), "CLBlast");
}

template <class T, clblast::Transpose form = PLAIN> Call gemm(Job &job) {
    const Product size = product_of(job.shape);
    const size_t a_pitch = form == PLAIN ? size.k : size.m,
                 b_pitch = form == PLAIN ? size.n : size.k;
    cl_command_queue queue = queue_of(job);
    size_t bytes = 0;

    succeed(clblast::GemmTempBufferSize<T>(ROW_MAJOR, form, form, size.m, size.n, size.k, 0,
                                           a_pitch, 0, b_pitch, 0, size.n, &queue, bytes));
    return [=, &job, storage = bytes ? job.device.allocate(bytes) : nullptr]() mutable {
        succeed(clblast::Gemm<T>(ROW_MAJOR, form, form, size.m, size.n, size.k, 1,
                                 memory(job.inputs[0]), 0, a_pitch, memory(job.inputs[1]), 0,
                                 b_pitch, 0, memory(job.outputs[0]), 0, size.n, &queue, nullptr,
                                 memory(storage.get())));
    };
}

Call gemm_batch(Job &job) {
    return [&job, size = product_of(job.shape), queue = queue_of(job)]() mutable {
        const auto [batch, m, n, k] = size;
        succeed(clblast::GemmStridedBatched<float>(
            ROW_MAJOR, PLAIN, PLAIN, m, n, k, 1, memory(job.inputs[0]), 0, k, m * k,
            memory(job.inputs[1]), 0, n, k * n, 0, memory(job.outputs[0]), 0, n, m * n, batch,
            &queue));
    };
}

// y starts as zeros, since a NaN there could survive being multiplied by beta.
template <clblast::Transpose form> Call gemv(Job &job) {
    const std::vector<float> zeros(form == PLAIN ? job.rows : job.columns);

    job.device.upload(job.outputs[0], zeros.data(), zeros.size() * sizeof(float));
    return [&job, queue = queue_of(job)]() mutable {
        succeed(clblast::Gemv<float>(ROW_MAJOR, form, job.rows, job.columns, 1,
                                     memory(job.inputs[0]), 0, job.columns, memory(job.inputs[1]),
                                     0, 1, 0, memory(job.outputs[0]), 0, 1, &queue));
    };
}

// It works in place, so the right sides are copied first.
Call trsm(Job &job) {
    return [&job, side = job.rows, queue = queue_of(job)]() mutable {
        job.device.copy(job.outputs[0], job.inputs[1], job.count * sizeof(float));
        succeed(clblast::Trsm<float>(ROW_MAJOR, clblast::Side::kLeft, clblast::Triangle::kLower,
                                     PLAIN, clblast::Diagonal::kNonUnit, side, side, 1,
                                     memory(job.inputs[0]), 0, side, memory(job.outputs[0]), 0,
                                     side, &queue));
    };
}

} // namespace

int main(int argc, char **argv) {
    const std::vector<Way> ways = {
        {"map_saxpy_f32", "axpy", saxpy},
        {"sum_f32", "sum", prepare<sum>},
        {"dot_f32", "dot", prepare<dot>},
        {"argmax_f32", "max", argmax},
        {"transpose_f32", "omatcopy", prepare<transpose>},
        {"gemm_f32", "gemm", gemm<float>},
        {"gemm_f64", "gemm", gemm<double>},
        {"gemm_c64", "gemm", gemm<std::complex<float>>},
        {"gemm_c128", "gemm", gemm<std::complex<double>>},
        {"gemm_small_f32", "gemm", gemm<float>},
        {"gemm_odd_f32", "gemm", gemm<float>},
        {"gemm_skinny_f32", "gemm", gemm<float>},
        {"gemm_batch_f32", "strided batch", gemm_batch},
        {"gemm_transposed_f32", "gemm", gemm<float, TRANSPOSED>},
        {"gemv_f32", "gemv", gemv<PLAIN>},
        {"gemv_transposed_f32", "gemv", gemv<TRANSPOSED>},
        {"trsm_f32", "trsm", trsm},
    };
    return run(argc, argv, "CLBlast", open_opencl, ways);
}
