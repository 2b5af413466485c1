// VkFFT on OpenCL, with its defaults. A plan, with its temporary buffer, is made beforehand.
#include "common/fourier.hpp"
#include "common/opencl_device.hpp"

#define VKFFT_BACKEND 3
#include <vkFFT.h>

using namespace peer;

namespace {

// VkFFT keeps the addresses of these members.
class Plan {
  public:
    Plan(const Transform &transform, const Job &job)
        : queue(queue_of(job)), in(memory(job.inputs[0])), out(memory(job.outputs[0])),
          in_bytes(transform.input_bytes()), out_bytes(transform.output_bytes()) {
        ask(CL_QUEUE_DEVICE, &device);
        ask(CL_QUEUE_CONTEXT, &context);
        check(initializeVkFFT(&application, configure(transform)), "initializeVkFFT");
    }
    Plan(const Plan &) = delete;
    Plan &operator=(const Plan &) = delete;
    ~Plan() {
        deleteVkFFT(&application);
    }

    void execute() {
        constexpr int FORWARD = -1;
        VkFFTLaunchParams launch{};

        launch.commandQueue = &queue;
        check(VkFFTAppend(&application, FORWARD, &launch), "VkFFTAppend");
    }

  private:
    cl_command_queue queue;
    cl_device_id device = nullptr;
    cl_context context = nullptr;
    cl_mem in, out;
    uint64_t in_bytes, out_bytes;
    VkFFTApplication application{};

    void ask(cl_command_queue_info what, void *handle) {
        check(clGetCommandQueueInfo(queue, what, sizeof(void *), handle, nullptr),
              "clGetCommandQueueInfo");
    }

    VkFFTConfiguration configure(const Transform &transform) {
        VkFFTConfiguration wanted{};
        uint64_t stride = 1;

        wanted.FFTdim = transform.lengths.size();
        for (size_t axis = 0; axis < 3; axis++) {
            wanted.size[axis] =
                axis < wanted.FFTdim ? transform.lengths[wanted.FFTdim - 1 - axis] : 1;
            stride *= wanted.size[axis];
            wanted.inputBufferStride[axis] = stride;
        }
        wanted.numberBatches = transform.batch;
        wanted.performR2C = transform.kind.real;
        wanted.doublePrecision = transform.kind.wide;
        wanted.makeForwardPlanOnly = 1;
        wanted.isInputFormatted = 1;
        wanted.device = &device;
        wanted.context = &context;
        wanted.inputBuffer = &in;
        wanted.inputBufferSize = &in_bytes;
        wanted.buffer = &out;
        wanted.bufferSize = &out_bytes;
        return wanted;
    }
};

Call prepare(const Fourier &kind, Job &job) {
    return [plan = std::make_shared<Plan>(transform_of(kind, job.shape), job)] { plan->execute(); };
}

} // namespace

int main(int argc, char **argv) {
    std::vector<Way> ways;

    for (const Fourier &kind : fourier_cases)
        ways.push_back({kind.case_name, "defaults", [&](Job &job) { return prepare(kind, job); }});
    return run(argc, argv, "VkFFT", open_opencl, ways);
}
