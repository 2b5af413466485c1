// Runs a peer's ways on a device: makes the data, warms up, checks the result, then times it.
#pragma once

#include "problems.hpp"

#include <memory>
#include <optional>

namespace peer {

using Buffer = std::shared_ptr<void>;

// Every call throws if it fails. Transfers are the plain blocking ones.
struct Device {
    virtual ~Device() = default;
    virtual std::string name() = 0;
    virtual Buffer allocate(size_t bytes) = 0;
    virtual void upload(void *to, const void *from, size_t bytes) = 0;
    virtual void download(void *to, void *from, size_t bytes) = 0;
    virtual void copy(void *to, void *from, size_t bytes) = 0; // only queued
    virtual void spoil(void *buffer, size_t bytes) = 0;
    virtual void wait() = 0;
};

struct Job : Arrays {
    Device &device;
    // Set by a call that returns its result to the host. It stands for the first output.
    std::optional<uint64_t> answer;
};

using Call = std::function<void()>;

struct Way {
    const char *case_name;
    const char *name;
    std::function<Call(Job &)> prepare; // not timed; the job outlives the call that it returns
};

using Opener = std::function<std::unique_ptr<Device>(const std::string &name)>;

// A peer's main function. It stops early only if a failure leaves the device unusable.
int run(int argc, char **argv, const char *peer, const Opener &open, const std::vector<Way> &ways);

} // namespace peer
