// CLBlast's routines, with the tunings that it ships. They allocate their own temporary storage.
#include "common/opencl_device.hpp"

#include <clblast_c.h>

using namespace peer;

namespace {

template <CLBlastStatusCode (*routine)(const Job &, cl_command_queue *)> Call prepare(Job &job) {
    return [&job, queue = queue_of(job)]() mutable { check(routine(job, &queue), "CLBlast"); };
}

// axpy works in place. The output starts as y, and only the first call's result is checked.
Call saxpy(Job &job) {
    cl_command_queue queue = queue_of(job);

    check(clEnqueueCopyBuffer(queue, memory(job.inputs[1]), memory(job.outputs[0]), 0, 0,
                              job.count * sizeof(float), 0, nullptr, nullptr),
          "clEnqueueCopyBuffer");
    return [&job, queue]() mutable {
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

} // namespace

int main(int argc, char **argv) {
    const std::vector<Way> ways = {
        {"map_saxpy_f32", "axpy", saxpy},
        {"sum_f32", "sum", prepare<sum>},
        {"dot_f32", "dot", prepare<dot>},
        {"argmax_f32", "max", argmax},
        {"transpose_f32", "omatcopy", prepare<transpose>},
    };
    return run(argc, argv, "CLBlast", open_opencl, ways);
}
