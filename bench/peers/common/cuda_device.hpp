// A CUDA device, and its default stream.
#pragma once

#include "runner.hpp"

#include <cuda_runtime_api.h>
#include <stdexcept>

namespace peer {

inline void check(cudaError_t error, const char *call) {
    if (error == cudaSuccess) return;
    cudaGetLastError(); // or the next launch would report it again
    throw std::runtime_error(std::string(call) + ": " + cudaGetErrorString(error));
}

class CudaDevice : public Device {
  public:
    // The first with this name, or the first of all if the name is empty.
    explicit CudaDevice(const std::string &wanted) {
        int count = 0;

        check(cudaGetDeviceCount(&count), "cudaGetDeviceCount");
        for (int index = 0; index < count; index++) {
            check(cudaGetDeviceProperties(&properties, index), "cudaGetDeviceProperties");
            if (!wanted.empty() && wanted != properties.name) continue;
            check(cudaSetDevice(index), "cudaSetDevice");
            return;
        }
        throw std::runtime_error("no CUDA device is named \"" + wanted + "\"");
    }

    std::string name() override {
        return properties.name;
    }
    Buffer allocate(size_t bytes) override {
        void *memory = nullptr;
        check(cudaMalloc(&memory, bytes), "cudaMalloc");
        return {memory, cudaFree};
    }
    void upload(void *to, const void *from, size_t bytes) override {
        check(cudaMemcpy(to, from, bytes, cudaMemcpyHostToDevice), "cudaMemcpy");
    }
    void download(void *to, void *from, size_t bytes) override {
        check(cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost), "cudaMemcpy");
    }
    void copy(void *to, void *from, size_t bytes) override {
        check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice), "cudaMemcpyAsync");
    }
    void spoil(void *buffer, size_t bytes) override {
        check(cudaMemset(buffer, 0xFF, bytes), "cudaMemset");
    }
    void wait() override {
        check(cudaStreamSynchronize(nullptr), "cudaStreamSynchronize");
    }

  private:
    cudaDeviceProp properties{};
};

inline std::unique_ptr<Device> open_cuda(const std::string &name) {
    return std::make_unique<CudaDevice>(name);
}

} // namespace peer
