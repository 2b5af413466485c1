// What every peer shares: its command line, its clock and its records.
//
//     peer_NAME [--device NAME] [host:]CASE[=SHAPE]...
//
// A shape is a count of elements, or lengths, as 64x4096x4096. It is 2^28 by default, and a matrix
// is as near square as a count allows. "host:" times it from host memory to host
// memory. A peer prints one line of JSON for each way in which it does a case, with "seconds" or
// "error". It prints that line first with neither, so that a crash or a hang can be laid to its
// case. It passes over the cases that it lacks.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <thread>
#include <vector>

namespace peer {

struct Request {
    std::string name;
    bool from_host = false;
    size_t elements = size_t{1} << 28;
    size_t rows = 0;
    size_t columns = 0;
    std::vector<size_t> shape; // as it was given
};

struct Command {
    std::string device;
    std::vector<Request> requests;
};

struct Record {
    std::string peer;
    std::string device;
    std::string way;
    Request request;
};

Command parse(int argc, char **argv);

// The median of as many runs as fit in a short time, by the rules of `ferry bench`.
double median_seconds(const std::function<void()> &run);

// Prints the time that `measure` returns, or what it throws. False if it threw.
bool report(const Record &record, const std::function<double()> &measure);

// The exit status of `run`, or 2 after printing what it throws.
int guard(const std::function<int()> &run);

// The cores that this process may use.
unsigned cores();

template <class T> uint64_t bits_of(T value) {
    uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof value);
    return bits;
}

inline uint64_t mix(uint64_t value) {
    value = (value + 1) * 0x9E3779B97F4A7C15U;
    value = (value ^ value >> 32) * 0xD6E8FEB86659FD93U;
    return value ^ value >> 32;
}

// Calls work(part, first, end) for each core's share of `count` items.
template <class Work> void share_out(size_t count, Work work) {
    const unsigned parts = cores();
    std::vector<std::thread> threads;

    threads.reserve(parts);
    for (unsigned part = 0; part < parts; part++)
        threads.emplace_back(work, part, count * part / parts, count * (part + 1) / parts);
    for (std::thread &thread : threads)
        thread.join();
}

// The sum of term(i) for every i below `count`, on all cores.
template <class Sum, class Term> Sum total(size_t count, Term term) {
    std::vector<Sum> sums(cores());
    Sum result = 0;

    share_out(count, [&](unsigned part, size_t first, size_t end) {
        Sum sum = 0;
        for (size_t i = first; i < end; i++)
            sum += term(i);
        sums[part] = sum;
    });
    for (const Sum sum : sums)
        result += sum;
    return result;
}

template <class Test> bool every(size_t count, Test test) {
    return total<size_t>(count, test) == count;
}

} // namespace peer
