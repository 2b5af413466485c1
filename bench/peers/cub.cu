// CUB's device-wide calls. Counts of items and of bins are 32-bit, which is CUB's fastest form.
#include "common/cuda_device.hpp"

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_select.cuh>
#include <cub/device/device_transform.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>

using namespace peer;

namespace {

struct Saxpy {
    __device__ float operator()(float x, float y) const {
        return FACTOR * x + y;
    }
};

struct Constant {
    __device__ float operator()(int) const {
        return FACTOR;
    }
};

struct Product {
    template <class Pair> __host__ __device__ float operator()(const Pair &pair) const {
        return thrust::get<0>(pair) * thrust::get<1>(pair);
    }
};

struct IsSought {
    __host__ __device__ uint32_t operator()(uint32_t value) const {
        return value == SOUGHT;
    }
};

struct IsBelow {
    __host__ __device__ bool operator()(float value) const {
        return value < THRESHOLD;
    }
};

struct RowStart {
    int columns;
    __host__ __device__ int operator()(int row) const {
        return row * columns;
    }
};

int items(const Job &job) {
    return static_cast<int>(job.count);
}

// Asks `call` how much temporary storage it needs, and allocates that beforehand.
template <class CubCall> Call with_storage(Job &job, CubCall call) {
    size_t needed = 0;

    check(call(nullptr, needed), "CUB's query");
    const Buffer storage = job.device.allocate(needed + 1);
    return [=] {
        size_t bytes = needed;
        check(call(storage.get(), bytes), "CUB");
    };
}

Call saxpy(Job &job) {
    return [&job] {
        const auto inputs = cuda::std::make_tuple(job.in<float>(0), job.in<float>(1));
        check(cub::DeviceTransform::Transform(inputs, job.out<float>(), items(job), Saxpy{}),
              "CUB");
    };
}

Call fill(Job &job) {
    return [&job] {
        const thrust::counting_iterator<int> indexes(0);
        check(cub::DeviceTransform::Transform(indexes, job.out<float>(), items(job), Constant{}),
              "CUB");
    };
}

template <class T, class Sum> Call sum(Job &job) {
    return with_storage(job, [&job](void *storage, size_t &bytes) {
        return cub::DeviceReduce::Sum(storage, bytes, job.in<T>(), job.out<Sum>(), items(job));
    });
}

Call sum_rows(Job &job) {
    return with_storage(job, [&job](void *storage, size_t &bytes) {
        const auto starts = thrust::make_transform_iterator(
            thrust::counting_iterator<int>(0), RowStart{static_cast<int>(job.columns)});
        return cub::DeviceSegmentedReduce::Sum(storage, bytes, job.in<float>(), job.out<float>(),
                                               static_cast<int64_t>(job.rows), starts, starts + 1);
    });
}

Call largest(Job &job) {
    return with_storage(job, [&job](void *storage, size_t &bytes) {
        return cub::DeviceReduce::Max(storage, bytes, job.in<float>(), job.out<float>(),
                                      items(job));
    });
}

Call argmax(Job &job) {
    const Buffer value = job.device.allocate(sizeof(float));

    return with_storage(job, [&job, value](void *storage, size_t &bytes) {
        return cub::DeviceReduce::ArgMax(storage, bytes, job.in<float>(),
                                         static_cast<float *>(value.get()), job.out<int64_t>(),
                                         static_cast<int64_t>(job.count));
    });
}

Call dot(Job &job) {
    return with_storage(job, [&job](void *storage, size_t &bytes) {
        const auto pairs = thrust::make_zip_iterator(job.in<float>(0), job.in<float>(1));
        return cub::DeviceReduce::TransformReduce(storage, bytes, pairs, job.out<float>(),
                                                  items(job), cuda::std::plus<>{}, Product{}, 0.0F);
    });
}

Call count_sought(Job &job) {
    return with_storage(job, [&job](void *storage, size_t &bytes) {
        return cub::DeviceReduce::TransformReduce(storage, bytes, job.in<uint32_t>(),
                                                  job.out<uint64_t>(), items(job),
                                                  cuda::std::plus<>{}, IsSought{}, 0U);
    });
}

Call select_below(Job &job) {
    return with_storage(job, [&job](void *storage, size_t &bytes) {
        return cub::DeviceSelect::If(storage, bytes, job.in<float>(), job.out<float>(1),
                                     job.out<int64_t>(0), items(job), IsBelow{});
    });
}

template <class T> Call scan(Job &job) {
    return with_storage(job, [&job](void *storage, size_t &bytes) {
        return cub::DeviceScan::InclusiveSum(storage, bytes, job.in<T>(), job.out<T>(), items(job));
    });
}

template <class T> Call sort_keys(Job &job) {
    return with_storage(job, [&job](void *storage, size_t &bytes) {
        return cub::DeviceRadixSort::SortKeys(storage, bytes, job.in<T>(), job.out<T>(),
                                              items(job));
    });
}

Call sort_pairs(Job &job) {
    return with_storage(job, [&job](void *storage, size_t &bytes) {
        return cub::DeviceRadixSort::SortPairs(storage, bytes, job.in<uint32_t>(0),
                                               job.out<uint32_t>(0), job.in<uint32_t>(1),
                                               job.out<uint32_t>(1), items(job));
    });
}

template <class T, class Level, int bins, int high> Call histogram(Job &job) {
    return with_storage(job, [&job](void *storage, size_t &bytes) {
        return cub::DeviceHistogram::HistogramEven(storage, bytes, job.in<T>(), job.out<uint32_t>(),
                                                   bins + 1, Level{0}, Level{high}, items(job));
    });
}

} // namespace

int main(int argc, char **argv) {
    const std::vector<Way> ways = {
        {"map_saxpy_f32", "DeviceTransform", saxpy},
        {"fill_f32", "DeviceTransform", fill},
        {"sum_f32", "DeviceReduce::Sum", sum<float, float>},
        {"sum_u32", "DeviceReduce::Sum", sum<uint32_t, uint64_t>},
        {"sum_rows_f32", "DeviceSegmentedReduce::Sum", sum_rows},
        {"max_f32", "DeviceReduce::Max", largest},
        {"argmax_f32", "DeviceReduce::ArgMax", argmax},
        {"dot_f32", "DeviceReduce::TransformReduce", dot},
        {"count_u32", "DeviceReduce::TransformReduce", count_sought},
        {"select_f32", "DeviceSelect::If", select_below},
        {"scan_u32", "DeviceScan::InclusiveSum", scan<uint32_t>},
        {"scan_f32", "DeviceScan::InclusiveSum", scan<float>},
        {"sort_u32", "DeviceRadixSort::SortKeys", sort_keys<uint32_t>},
        {"sort_f32", "DeviceRadixSort::SortKeys", sort_keys<float>},
        {"sort_u64", "DeviceRadixSort::SortKeys", sort_keys<uint64_t>},
        {"sort_pairs_u32", "DeviceRadixSort::SortPairs", sort_pairs},
        {"histogram_u8", "HistogramEven", histogram<uint8_t, int, 256, 256>},
        {"histogram_u8_equal", "HistogramEven", histogram<uint8_t, int, 256, 256>},
        {"histogram_u16", "HistogramEven", histogram<uint16_t, int, 65536, 65536>},
        {"histogram_u16_equal", "HistogramEven", histogram<uint16_t, int, 65536, 65536>},
        {"histogram_range_f32", "HistogramEven", histogram<float, float, RANGE_BINS, 1>},
    };
    return run(argc, argv, "CUB", open_cuda, ways);
}
