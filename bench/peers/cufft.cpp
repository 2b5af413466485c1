// cuFFT. A plan, with its work area, is made beforehand.
#include "common/cuda_device.hpp"
#include "common/fourier.hpp"

#include <cufft.h>

using namespace peer;

namespace {

void check(cufftResult status, const char *call) {
    if (status != CUFFT_SUCCESS)
        throw std::runtime_error(std::string(call) + ": status " + std::to_string(status));
}

class Plan {
  public:
    explicit Plan(const Transform &transform) {
        const Fourier &kind = transform.kind;
        std::vector<int> lengths(transform.lengths.begin(), transform.lengths.end());

        if (kind.real) type = kind.wide ? CUFFT_D2Z : CUFFT_R2C;
        else type = kind.wide ? CUFFT_Z2Z : CUFFT_C2C;
        check(cufftPlanMany(&handle, static_cast<int>(lengths.size()), lengths.data(), nullptr, 1,
                            static_cast<int>(transform.points), nullptr, 1,
                            static_cast<int>(transform.bins), type,
                            static_cast<int>(transform.batch)),
              "cufftPlanMany");
    }
    Plan(const Plan &) = delete;
    Plan &operator=(const Plan &) = delete;
    ~Plan() {
        cufftDestroy(handle);
    }

    cufftResult execute(void *in, void *out) const {
        auto *narrow = static_cast<cufftComplex *>(out);
        auto *wide = static_cast<cufftDoubleComplex *>(out);

        switch (type) {
        case CUFFT_R2C: return cufftExecR2C(handle, static_cast<float *>(in), narrow);
        case CUFFT_D2Z: return cufftExecD2Z(handle, static_cast<double *>(in), wide);
        case CUFFT_C2C:
            return cufftExecC2C(handle, static_cast<cufftComplex *>(in), narrow, CUFFT_FORWARD);
        default:
            return cufftExecZ2Z(handle, static_cast<cufftDoubleComplex *>(in), wide, CUFFT_FORWARD);
        }
    }

  private:
    cufftHandle handle = 0;
    cufftType type;
};

Call prepare(const Fourier &kind, Job &job) {
    return [&job, plan = std::make_shared<Plan>(transform_of(kind, job.shape))] {
        check(plan->execute(job.inputs[0], job.outputs[0]), "cufftExec");
    };
}

} // namespace

int main(int argc, char **argv) {
    std::vector<Way> ways;

    for (const Fourier &kind : fourier_cases)
        ways.push_back({kind.case_name, "PlanMany", [&](Job &job) { return prepare(kind, job); }});
    return run(argc, argv, "cuFFT", open_cuda, ways);
}
