/* ferry_launch: check everything, then carry the arrays in, run, and carry them out. */
#include "run/launch.h"

#include "base/checking.h"
#include "base/trace.h"
#include "program/kernel.h"
#include "program/range.h"
#include "run/call.h"
#include "run/inspect.h"
#include "run/plain.h"

#include <inttypes.h>
#include <stdlib.h>

/* More arguments than this go on the heap. */
enum { USUAL_ARGUMENTS = 16 };

ferry_status fy_check_argument_count(const ferry_signature *signature, size_t count) {
    size_t wanted = signature->parameter_count;

    if (count < wanted)
        return fy_invalid("argument %zu (%s) is missing; the kernel is %s", count + 1,
                          signature->parameters[count]->declaration, signature->declaration);
    if (count > wanted)
        return fy_invalid("it got %zu arguments and takes %zu; the kernel is %s", count, wanted,
                          signature->declaration);
    return FERRY_OK;
}

static ferry_status bind_all(fy_call *call, const ferry_arg *arguments, size_t count) {
    const ferry_signature *signature = &call->instance->signature->about;

    for (size_t i = 0; i < count; i++) {
        const ferry_parameter *parameter = signature->parameters[i];
        fy_passenger *passenger = &call->passengers[i];

        fy_passenger_init(passenger);
        ferry_status status =
            fy_bind(call->queue, parameter, &arguments[i], &passenger->binding, &call->settings[i]);
        if (status) {
            fy_prefix_message("argument %zu (%s)", i + 1, parameter->declaration);
            return status;
        }
        call->count++;
        if (passenger->binding.is_array)
            fy_array_name_by_default(&passenger->binding.operand.array, signature->name,
                                     parameter->name);
        call->names_host |= passenger->binding.is_array && !passenger->binding.operand.block;
    }
    return FERRY_OK;
}

/* Some drivers crash on too much local memory, so it is not left to them. */
static ferry_status check_local_memory(const fy_call *call) {
    const fy_device *device = call->queue->context->device;
    uint64_t declared = call->instance->limits.local_memory;
    uint64_t passed = 0;

    for (size_t i = 0; i < call->count; i++) {
        if (!call->passengers[i].binding.is_array && !call->settings[i].bytes)
            passed += call->settings[i].size;
    }

    /* NVIDIA runs more than it reports if the kernel declares it, and counts a few bytes of its
     * own. */
    if (device->quirks.understates_limits && (!passed || declared < 64)) declared = 0;
    if (declared + passed <= device->about.local_memory) return FERRY_OK;
    return fy_invalid("it needs %" PRIu64 " bytes of local memory (%" PRIu64
                      " declared and %" PRIu64 " in arguments), and the device has %" PRIu64,
                      declared + passed, declared, passed, device->about.local_memory);
}

static ferry_status execute(fy_call *call, const fy_grid *grid, bool waits) {
    if (fy_checking() && !fy_grid_is_empty(grid)) return fy_call_run_inspected(call, grid);

    fy_timeline *timeline = call->queue->timeline;
    fy_point start = fy_timeline_point(timeline);
    ferry_status status = FERRY_OK;

    if (!fy_grid_is_empty(grid)) {
        status = fy_call_make_buffers(call);
        if (!status) status = fy_call_carry_in(call, FY_ALL_CARGO);
        if (!status) status = fy_instance_submit(call->instance, timeline, grid, call->settings);
        if (!status) status = fy_call_carry_out(call, FY_ALL_CARGO);
    }
    return call->names_host && waits ? fy_timeline_conclude(timeline, start, status) : status;
}

static ferry_status launch(ferry_queue *queue, fy_instance *instance, const fy_grid *grid,
                           const ferry_arg *arguments, size_t count, bool waits) {
    fy_passenger passengers[USUAL_ARGUMENTS];
    fy_setting settings[USUAL_ARGUMENTS];
    bool usual = count <= USUAL_ARGUMENTS;
    fy_call call = {
        .queue = queue,
        .instance = instance,
        .passengers = usual ? passengers : malloc(count * sizeof *passengers),
        .settings = usual ? settings : malloc(count * sizeof *settings),
    };

    ferry_status status = call.passengers && call.settings ? FERRY_OK : fy_no_host_memory();
    if (!status) status = bind_all(&call, arguments, count);
    if (!status) status = check_local_memory(&call);
    if (!status) status = fy_call_plan(&call);
    if (!status) status = execute(&call, grid, waits);

    fy_call_close(&call);
    if (!usual) {
        free(call.passengers);
        free(call.settings);
    }
    return status;
}

ferry_status fy_launch(ferry_queue *queue, ferry_kernel *kernel, const ferry_range *range,
                       const ferry_arg *arguments, size_t count, bool waits) {
    fy_instance *instance = NULL;
    fy_grid grid;

    ferry_status status = fy_kernel_instance(kernel, queue->context, &instance);
    if (!status) status = fy_check_argument_count(&instance->signature->about, count);
    if (!status) status = fy_range_resolve(range, instance, &grid);
    if (!status && (fy_checking() || fy_grid_is_empty(&grid) ||
                    !fy_launch_plain(queue, instance, &grid, arguments, &status)))
        status = launch(queue, instance, &grid, arguments, count, waits);
    return status;
}

ferry_status ferry_launch(ferry_queue *queue, ferry_kernel *kernel, ferry_range range,
                          const ferry_arg *arguments, size_t count) {
    FY_TRACE_AS("ferry_run");
    ferry_status status = fy_queue_check(queue);
    if (!status) status = fy_require(kernel);
    if (!status && count) status = fy_require(arguments);
    if (status) return fy_within(status, "ferry_run");

    status = fy_launch(queue, kernel, &range, arguments, count, true);
    if (status) fy_prefix_message("ferry_run of `%s`", kernel->signature->about.name);
    return status;
}
