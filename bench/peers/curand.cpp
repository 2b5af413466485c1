// cuRAND's host calls. A generator is made beforehand, and sets up its state in the warm-up.
#include "common/cuda_device.hpp"

#include <curand.h>

using namespace peer;

namespace {

void check(curandStatus_t status, const char *call) {
    if (status != CURAND_STATUS_SUCCESS)
        throw std::runtime_error(std::string(call) + ": status " + std::to_string(status));
}

curandStatus_t bits(curandGenerator_t generator, const Job &job) {
    return curandGenerate(generator, job.out<uint32_t>(), job.count);
}

curandStatus_t uniform(curandGenerator_t generator, const Job &job) {
    return curandGenerateUniform(generator, job.out<float>(), job.count);
}

curandStatus_t normal(curandGenerator_t generator, const Job &job) {
    return curandGenerateNormal(generator, job.out<float>(), job.count, 0, 1);
}

template <auto draw, curandRngType_t type, curandOrdering_t ordering> Call prepare(Job &job) {
    curandGenerator_t made = nullptr;

    check(curandCreateGenerator(&made, type), "curandCreateGenerator");
    const std::shared_ptr<curandGenerator_st> generator(made, curandDestroyGenerator);
    check(curandSetPseudoRandomGeneratorSeed(made, 1), "curandSetPseudoRandomGeneratorSeed");
    check(curandSetGeneratorOrdering(made, ordering), "curandSetGeneratorOrdering");
    return [&job, generator] { check(draw(generator.get(), job), "curandGenerate"); };
}

} // namespace

int main(int argc, char **argv) {
    constexpr auto PHILOX = CURAND_RNG_PSEUDO_PHILOX4_32_10;
    constexpr auto TWISTER = CURAND_RNG_PSEUDO_MT19937;
    constexpr auto DEFAULT = CURAND_ORDERING_PSEUDO_DEFAULT;
    constexpr auto DYNAMIC = CURAND_ORDERING_PSEUDO_DYNAMIC;
    const std::vector<Way> ways = {
        {"random_u32", "Philox, default order", prepare<bits, PHILOX, DEFAULT>},
        {"random_u32", "Philox, dynamic order", prepare<bits, PHILOX, DYNAMIC>},
        {"uniform_f32", "Philox, default order", prepare<uniform, PHILOX, DEFAULT>},
        {"uniform_f32", "Philox, dynamic order", prepare<uniform, PHILOX, DYNAMIC>},
        {"normal_f32", "Philox, default order", prepare<normal, PHILOX, DEFAULT>},
        {"normal_f32", "Philox, dynamic order", prepare<normal, PHILOX, DYNAMIC>},
        {"mt19937_u32", "default order", prepare<bits, TWISTER, DEFAULT>},
        {"mt19937_u32", "best order", prepare<bits, TWISTER, CURAND_ORDERING_PSEUDO_BEST>},
    };
    return run(argc, argv, "cuRAND", open_cuda, ways);
}
