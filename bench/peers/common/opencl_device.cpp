#include "opencl_device.hpp"

#include <stdexcept>

namespace peer {
namespace {

constexpr cl_uint MOST = 64;

std::string name_of(cl_device_id id) {
    char name[1024] = "";

    check(clGetDeviceInfo(id, CL_DEVICE_NAME, sizeof name, name, nullptr), "clGetDeviceInfo");
    const std::string padded = name;
    const size_t first = padded.find_first_not_of(' ');
    if (first == std::string::npos) return "";
    return padded.substr(first, padded.find_last_not_of(' ') + 1 - first);
}

cl_device_id find_device(const std::string &wanted) {
    cl_platform_id platforms[MOST];
    cl_uint platform_count = 0;

    check(clGetPlatformIDs(MOST, platforms, &platform_count), "clGetPlatformIDs");
    for (cl_uint platform = 0; platform < std::min(platform_count, MOST); platform++) {
        cl_device_id devices[MOST];
        cl_uint count = 0;
        if (clGetDeviceIDs(platforms[platform], CL_DEVICE_TYPE_ALL, MOST, devices, &count))
            continue;
        for (cl_uint i = 0; i < std::min(count, MOST); i++) {
            if (wanted.empty() || wanted == name_of(devices[i])) return devices[i];
        }
    }
    throw std::runtime_error("no OpenCL device is named \"" + wanted + "\"");
}

} // namespace

void check(cl_int error, const char *call) {
    if (error) throw std::runtime_error(std::string(call) + ": error " + std::to_string(error));
}

OpenClDevice::OpenClDevice(const std::string &wanted) : id(find_device(wanted)) {
    cl_int error = CL_SUCCESS;

    cl_context made = clCreateContext(nullptr, 1, &id, nullptr, nullptr, &error);
    check(error, "clCreateContext");
    context.reset(made, clReleaseContext);
    cl_command_queue queue = clCreateCommandQueue(made, id, 0, &error);
    check(error, "clCreateCommandQueue");
    commands.reset(queue, clReleaseCommandQueue);
}

std::string OpenClDevice::name() {
    return name_of(id);
}

Buffer OpenClDevice::allocate(size_t bytes) {
    cl_int error = CL_SUCCESS;

    cl_mem buffer = clCreateBuffer(context.get(), CL_MEM_READ_WRITE, bytes, nullptr, &error);
    check(error, "clCreateBuffer");
    return {buffer, clReleaseMemObject};
}

void OpenClDevice::upload(void *to, const void *from, size_t bytes) {
    check(clEnqueueWriteBuffer(queue(), memory(to), CL_TRUE, 0, bytes, from, 0, nullptr, nullptr),
          "clEnqueueWriteBuffer");
}

void OpenClDevice::download(void *to, void *from, size_t bytes) {
    check(clEnqueueReadBuffer(queue(), memory(from), CL_TRUE, 0, bytes, to, 0, nullptr, nullptr),
          "clEnqueueReadBuffer");
}

void OpenClDevice::copy(void *to, void *from, size_t bytes) {
    check(clEnqueueCopyBuffer(queue(), memory(from), memory(to), 0, 0, bytes, 0, nullptr, nullptr),
          "clEnqueueCopyBuffer");
}

void OpenClDevice::spoil(void *buffer, size_t bytes) {
    const cl_uint ones = ~0U;

    check(clEnqueueFillBuffer(queue(), memory(buffer), &ones, sizeof ones, 0, bytes, 0, nullptr,
                              nullptr),
          "clEnqueueFillBuffer");
}

void OpenClDevice::wait() {
    check(clFinish(queue()), "clFinish");
}

} // namespace peer
