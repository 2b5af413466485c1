#include "runner.hpp"

#include <cstdlib>
#include <cstring>
#include <map>
#include <stdexcept>

namespace peer {
namespace {

// The same array in malloc memory and on the device. Making one is slow, so cases share them.
struct Mirror {
    Buffer host;
    Buffer device;
    size_t bytes = 0;
};

class Runner {
  public:
    explicit Runner(Device &device) : device(device) {
    }

    double measure(const Request &request, const Way &way) {
        const Problem problem = problem_of(request);
        Arrays host{request.elements, request.rows, request.columns, request.shape, {}, {}};
        Job job{host, device, {}};

        place(problem, host, job);
        const Call call = way.prepare(job);
        call();
        fetch(problem, host, job);
        if (!problem.check(host)) throw std::runtime_error("the result is wrong");

        return median_seconds([&] {
            for (size_t i = 0; request.from_host && i < problem.inputs.size(); i++)
                device.upload(job.inputs[i], host.inputs[i], problem.inputs[i].bytes);
            call();
            if (request.from_host) fetch(problem, host, job);
            else device.wait();
        });
    }

  private:
    Device &device;
    std::map<std::pair<Data, size_t>, Mirror> inputs;
    std::map<size_t, Mirror> outputs;

    bool grow(Mirror &mirror, size_t bytes) {
        if (mirror.bytes >= bytes) return false;

        mirror = {};
        mirror.host = Buffer(std::malloc(bytes + sizeof(uint64_t)), std::free);
        if (!mirror.host) throw std::bad_alloc();
        mirror.device = device.allocate(bytes);
        mirror.bytes = bytes;
        return true;
    }

    void place(const Problem &problem, Arrays &host, Job &job) {
        for (const Input &input : problem.inputs) {
            Mirror &mirror = inputs[{input.data, input.variant}];
            if (grow(mirror, input.bytes)) {
                generate(input, mirror.host.get());
                device.upload(mirror.device.get(), mirror.host.get(), input.bytes);
            }
            host.inputs.push_back(mirror.host.get());
            job.inputs.push_back(mirror.device.get());
        }
        for (const size_t bytes : problem.output_bytes) {
            Mirror &mirror = outputs[job.outputs.size()];
            // All cores touch new pages sooner than a download does.
            if (grow(mirror, bytes)) generate({Data::equal, bytes}, mirror.host.get());
            device.spoil(mirror.device.get(), bytes);
            host.outputs.push_back(mirror.host.get());
            job.outputs.push_back(mirror.device.get());
        }
    }

    void fetch(const Problem &problem, const Arrays &host, const Job &job) {
        for (size_t i = 0; i < host.outputs.size(); i++) {
            size_t bytes = problem.output_bytes[i];
            if (i && problem.counted)
                bytes = std::min(bytes, *host.out<uint64_t>() * sizeof(float));
            if (!i && job.answer) *host.out<uint64_t>() = *job.answer;
            else if (bytes) device.download(host.outputs[i], job.outputs[i], bytes);
        }
    }
};

} // namespace

int run(int argc, char **argv, const char *peer, const Opener &open, const std::vector<Way> &ways) {
    return guard([&] {
        const Command command = parse(argc, argv);
        const std::unique_ptr<Device> device = open(command.device);
        Runner runner(*device);
        int status = 0;

        for (const Request &request : command.requests) {
            for (const Way &way : ways) {
                if (request.name != way.case_name) continue;
                if (report({peer, device->name(), way.name, request},
                           [&] { return runner.measure(request, way); }))
                    continue;
                status = 1;
                device->wait();
            }
        }
        return status;
    });
}

} // namespace peer
