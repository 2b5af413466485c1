// An OpenCL device, with one context and one queue.
#pragma once

#include "runner.hpp"

#include <CL/cl.h>

namespace peer {

void check(cl_int error, const char *call);

class OpenClDevice : public Device {
  public:
    // The first with this name, or the first of all if the name is empty.
    explicit OpenClDevice(const std::string &wanted);

    std::string name() override;
    Buffer allocate(size_t bytes) override;
    void upload(void *to, const void *from, size_t bytes) override;
    void download(void *to, void *from, size_t bytes) override;
    void copy(void *to, void *from, size_t bytes) override;
    void spoil(void *buffer, size_t bytes) override;
    void wait() override;

    cl_command_queue queue() const {
        return commands.get();
    }

  private:
    cl_device_id id;
    std::shared_ptr<_cl_context> context;
    std::shared_ptr<_cl_command_queue> commands;
};

inline std::unique_ptr<Device> open_opencl(const std::string &name) {
    return std::make_unique<OpenClDevice>(name);
}

inline cl_command_queue queue_of(const Job &job) {
    return static_cast<const OpenClDevice &>(job.device).queue();
}

inline cl_mem memory(void *buffer) {
    return static_cast<cl_mem>(buffer);
}

} // namespace peer
