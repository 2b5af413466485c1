/* The ceiling that ops are held against. */
#include "bench/ops/timing.h"

#include <string.h>

/* AROUND stores past the cache, which saves a CPU from reading what it will overwrite. */
static const char source[] =
    "#define PUT(value, to) (*(to) = (value))\n"
    "#if defined(AROUND) && defined(__has_builtin)\n"
    "#if __has_builtin(__builtin_nontemporal_store)\n"
    "#undef PUT\n"
    "#define PUT __builtin_nontemporal_store\n"
    "#endif\n"
    "#endif\n"
    "kernel void each(global float4 *out, global const float4 *in, long count) {\n"
    "    size_t i = get_global_id(0);\n"
    "    if (i < count) out[i] = in[i];\n"
    "}\n"
    "kernel void runs(global float4 *out, global const float4 *in, long count) {\n"
    "    long length = (count + get_global_size(0) - 1) / get_global_size(0);\n"
    "    length = (length + 3) & -4;\n"
    "    long start = get_global_id(0) * length, stop = min(start + length, count);\n"
    "    for (long i = start; i < stop; i++) PUT(in[i], out + i);\n"
    "}\n";

typedef struct shape {
    int64_t group;
    int64_t runs_per_unit; /* 0: a work-item for each vector */
    const char *flags;
} shape;

static const shape gpu_shapes[] = {{256, 0, NULL}, {128, 0, NULL}, {0}};
static const shape cpu_shapes[] = {{1024, 0, NULL},    {1, 1, NULL},        {1, 32, NULL},
                                   {1, 1, "-DAROUND"}, {1, 32, "-DAROUND"}, {0}};

typedef struct copying {
    workload work;
    shape form;
    ferry_kernel *kernel;
} copying;

static layout plan(const workload *work, int64_t size) {
    int64_t vectors = workload_count(work, size) / 4;
    port rows = {work->type, FERRY_SHAPE(vectors, 4), work->content};
    return (layout){.elements = vectors * 4, .in = {rows}, .out = {rows}};
}

static ferry_status run(const call *job) {
    const copying *copy = (const copying *)job->work;
    const ferry_device *device = ferry_queue_device(job->queue);
    int64_t vectors = job->elements / 4;

    if (job->in[0].place == FERRY_PLACE_HOST) {
        ferry_stream_options options = FERRY_INIT(ferry_stream_options, .range = FERRY_RANGE(1));
        return ferry_stream(job->queue, copy->kernel, &options, job->out[0], job->in[0], vectors);
    }
    int64_t runs = copy->form.runs_per_unit * device->compute_units;
    int64_t group = fy_min(copy->form.group, (int64_t)device->max_group_size);
    ferry_range range = ferry_range_local(FERRY_RANGE(runs ? runs : vectors), FERRY_RANGE(group));
    return ferry_run(job->queue, copy->kernel, ferry_range_round_up(range), job->out[0], job->in[0],
                     vectors);
}

static uint64_t count_differing(const void *state, part range) {
    const call *job = state;
    const uint32_t *in = job->in[0].data, *out = job->out[0].data;
    size_t size = (size_t)(range.stop - range.start) * sizeof *in;

    return memcmp(in + range.start, out + range.start, size) != 0;
}

static bool check(const call *job) {
    return !parts_sum(job->elements, count_differing, job);
}

static ferry_status time_shape(stock *store, shape form, int64_t size, ferry_place place,
                               timing *result) {
    copying copy = {
        {"copy", "copy", plan, run, check, .type = FERRY_F32, .content = CONTENT_UNIFORM},
        form,
        NULL};
    ferry_build_options options = FERRY_INIT(ferry_build_options, .flags = form.flags);

    ferry_status status = ferry_compile(store->queue, source, form.runs_per_unit ? "runs" : "each",
                                        &options, &copy.kernel);
    if (!status) status = timing_take(store, &copy.work, size, place, result);
    ferry_kernel_release(copy.kernel);
    return status;
}

ferry_status timing_of_copy(stock *store, int64_t size, ferry_place place, timing *result) {
    const shape *form = fy_is_host(store->queue->context->device) ? cpu_shapes : gpu_shapes;

    ferry_status status = time_shape(store, *form, size, place, result);
    while (!status && place == FERRY_PLACE_DEVICE && (++form)->group) {
        timing other;
        status = time_shape(store, *form, size, place, &other);
        if (!status && other.seconds < result->seconds) *result = other;
    }
    return status;
}
