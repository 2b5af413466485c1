// Boost.Compute's algorithms. They take no temporary storage, so their own allocations are timed.
// They sort in place, so a sort starts with a copy on the device.
#include "common/opencl_device.hpp"

#include <boost/compute/algorithm.hpp>
#include <boost/compute/lambda.hpp>
#include <boost/compute/random.hpp>

using namespace peer;
namespace compute = boost::compute;
using compute::lambda::_1;
using compute::lambda::_2;

namespace {

// An iterator does not keep its buffer, which the runner owns.
template <class T> compute::buffer_iterator<T> begin_of(void *buffer) {
    return compute::make_buffer_iterator<T>(compute::buffer(memory(buffer)));
}

template <class T> struct Range {
    compute::buffer_iterator<T> begin;
    compute::buffer_iterator<T> end;

    Range(void *buffer, size_t count)
        : begin(begin_of<T>(buffer)), end(begin + static_cast<ptrdiff_t>(count)) {
    }
};

template <class T> Range<T> input(const Job &job, size_t index = 0) {
    return {job.inputs.at(index), job.count};
}

template <class T> Range<T> output(const Job &job, size_t index = 0) {
    return {job.outputs.at(index), job.count};
}

using Queue = compute::command_queue;

template <void (*algorithm)(Job &, Queue &)> Call prepare(Job &job) {
    return [&job, queue = Queue(queue_of(job))]() mutable { algorithm(job, queue); };
}

void saxpy(Job &job, Queue &queue) {
    const auto x = input<float>(job, 0), y = input<float>(job, 1);
    compute::transform(x.begin, x.end, y.begin, output<float>(job).begin, FACTOR * _1 + _2, queue);
}

void fill(Job &job, Queue &queue) {
    compute::fill_n(output<float>(job).begin, job.count, FACTOR, queue);
}

void sum(Job &job, Queue &queue) {
    const auto in = input<float>(job);
    compute::reduce(in.begin, in.end, output<float>(job).begin, queue);
}

void sum_widely(Job &job, Queue &queue) {
    const auto in = input<cl_uint>(job);
    compute::transform_reduce(in.begin, in.end, output<cl_ulong>(job).begin,
                              compute::convert<cl_ulong>(), compute::plus<cl_ulong>(), queue);
}

void largest(Job &job, Queue &queue) {
    const auto in = input<float>(job);
    compute::reduce(in.begin, in.end, output<float>(job).begin, compute::max<float>(), queue);
}

void argmax(Job &job, Queue &queue) {
    const auto in = input<float>(job);
    job.answer = compute::max_element(in.begin, in.end, queue).get_index();
}

// inner_product() adds in order on one work-item, since floating-point addition does not associate.
void dot(Job &job, Queue &queue) {
    const auto x = input<float>(job, 0), y = input<float>(job, 1);
    compute::transform_reduce(x.begin, x.end, y.begin, output<float>(job).begin,
                              compute::multiplies<float>(), compute::plus<float>(), queue);
}

void count_sought(Job &job, Queue &queue) {
    const auto in = input<cl_uint>(job);
    job.answer = compute::count(in.begin, in.end, SOUGHT, queue);
}

void select_below(Job &job, Queue &queue) {
    const auto in = input<float>(job), out = output<float>(job, 1);
    job.answer = compute::copy_if(in.begin, in.end, out.begin, _1 < THRESHOLD, queue).get_index();
}

template <class T> void scan(Job &job, Queue &queue) {
    const auto in = input<T>(job);
    compute::inclusive_scan(in.begin, in.end, output<T>(job).begin, queue);
}

template <class T> Range<T> copied(Job &job, Queue &queue, size_t index) {
    const auto in = input<T>(job, index);
    compute::copy(in.begin, in.end, output<T>(job, index).begin, queue);
    return output<T>(job, index);
}

template <class T> void sort_keys(Job &job, Queue &queue) {
    const auto keys = copied<T>(job, queue, 0);
    compute::sort(keys.begin, keys.end, queue);
}

void sort_pairs(Job &job, Queue &queue) {
    const auto keys = copied<cl_uint>(job, queue, 0), values = copied<cl_uint>(job, queue, 1);
    compute::sort_by_key(keys.begin, keys.end, values.begin, queue);
}

Call threefry(Job &job) {
    Queue queue(queue_of(job));

    return [&job, queue, engine = compute::threefry_engine<>(queue)]() mutable {
        const auto out = output<cl_uint>(job);
        engine.generate(out.begin, out.end, queue);
    };
}

} // namespace

int main(int argc, char **argv) {
    const std::vector<Way> ways = {
        {"map_saxpy_f32", "transform", prepare<saxpy>},
        {"fill_f32", "fill_n", prepare<fill>},
        {"sum_f32", "reduce", prepare<sum>},
        {"sum_u32", "transform_reduce", prepare<sum_widely>},
        {"max_f32", "reduce", prepare<largest>},
        {"argmax_f32", "max_element", prepare<argmax>},
        {"dot_f32", "transform_reduce", prepare<dot>},
        {"count_u32", "count", prepare<count_sought>},
        {"select_f32", "copy_if", prepare<select_below>},
        {"scan_u32", "inclusive_scan", prepare<scan<cl_uint>>},
        {"scan_f32", "inclusive_scan", prepare<scan<float>>},
        {"sort_u32", "sort", prepare<sort_keys<cl_uint>>},
        {"sort_f32", "sort", prepare<sort_keys<float>>},
        {"sort_u64", "sort", prepare<sort_keys<cl_ulong>>},
        {"sort_pairs_u32", "sort_by_key", prepare<sort_pairs>},
        {"random_u32", "threefry_engine", threefry},
    };
    return run(argc, argv, "Boost.Compute", open_opencl, ways);
}
