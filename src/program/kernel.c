#include "program/kernel.h"

#include "base/census.h"
#include "base/settings.h"
#include "base/trace.h"

#include <stdlib.h>

static fy_instance *find_instance(ferry_kernel *kernel, const fy_context *context) {
    fy_instance *instance = atomic_load(&kernel->instances);
    while (instance && instance->build->context != context)
        instance = instance->next;
    return instance;
}

static ferry_status add_instance(ferry_kernel *kernel, fy_context *context,
                                 fy_instance **instance) {
    fy_build *build = NULL;

    ferry_status status = fy_program_build_for(kernel->program, context, &build);
    if (!status) status = fy_instance_create(build, kernel->signature->about.name, instance);
    if (status) return status;
    (*instance)->next = atomic_load(&kernel->instances);
    atomic_store(&kernel->instances, *instance);
    return FERRY_OK;
}

ferry_status fy_kernel_instance(ferry_kernel *kernel, fy_context *context, fy_instance **instance) {
    *instance = find_instance(kernel, context);
    if (*instance) return FERRY_OK;

    fy_lock(&kernel->lock);
    *instance = find_instance(kernel, context);
    ferry_status status = *instance ? FERRY_OK : add_instance(kernel, context, instance);
    fy_unlock(&kernel->lock);
    return status;
}

static ferry_status create_kernel(ferry_program *program, const char *name, ferry_kernel **result) {
    const fy_build *build = program->builds;
    const fy_signatures *all = &build->signatures;
    const fy_signature *signature = name ? fy_signatures_find(all, name) : NULL;
    fy_instance *instance = NULL;

    if (!name && all->count == 1) signature = all->kernels;
    if (!signature) return fy_within(fy_kernel_choice_failure(build, name), program->recipe.name);

    ferry_kernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel) return fy_no_host_memory();
    fy_retain(&program->references);
    kernel->program = program;
    kernel->signature = signature;
    fy_mutex_init(&kernel->lock);
    FY_CENSUS_ENTER(kernel, "kernel `%s`", signature->about.name);

    ferry_status status = add_instance(kernel, build->context, &instance);
    if (status) ferry_kernel_release(kernel);
    else *result = kernel;
    return status;
}

ferry_status ferry_program_kernel(ferry_program *program, const char *name, ferry_kernel **kernel) {
    FY_TRACE_CALL();
    if (kernel) *kernel = NULL;
    ferry_status status = fy_require(kernel);
    if (!status) status = fy_require(program);
    if (!status) status = fy_check_process();
    if (!status) status = create_kernel(program, name, kernel);
    return fy_within(status, __func__);
}

static ferry_status compile(ferry_queue *queue, const char *source, const char *path,
                            const char *name, const ferry_build_options *options,
                            ferry_kernel **kernel) {
    ferry_program *program = NULL;

    ferry_status status = fy_require(kernel);
    if (!status) status = fy_program_create(queue, source, path, options, &program);
    if (!status) status = create_kernel(program, name, kernel);
    ferry_program_release(program);
    return status;
}

ferry_status ferry_compile(ferry_queue *queue, const char *source, const char *name,
                           const ferry_build_options *options, ferry_kernel **kernel) {
    FY_TRACE_CALL();
    if (kernel) *kernel = NULL;
    ferry_status status = fy_require(source);
    if (!status) status = compile(queue, source, NULL, name, options, kernel);
    return fy_within(status, __func__);
}

ferry_status ferry_compile_file(ferry_queue *queue, const char *path, const char *name,
                                const ferry_build_options *options, ferry_kernel **kernel) {
    FY_TRACE_CALL();
    if (kernel) *kernel = NULL;
    ferry_status status = fy_require(path);
    if (!status) status = compile(queue, NULL, path, name, options, kernel);
    return fy_within(status, __func__);
}

void ferry_kernel_release(ferry_kernel *kernel) {
    FY_TRACE_CALL();
    if (!kernel || fy_forked()) return;

    fy_census_leave(kernel);
    for (fy_instance *instance = atomic_load(&kernel->instances); instance;) {
        fy_instance *next = instance->next;
        fy_instance_destroy(instance);
        instance = next;
    }
    fy_program_drop(kernel->program);
    fy_mutex_destroy(&kernel->lock);
    free(kernel);
}

ferry_program *ferry_kernel_program(const ferry_kernel *kernel) {
    return kernel ? kernel->program : NULL;
}

const ferry_signature *ferry_kernel_signature(const ferry_kernel *kernel) {
    return kernel ? &kernel->signature->about : NULL;
}

ferry_status ferry_kernel_describe(ferry_queue *queue, ferry_kernel *kernel,
                                   ferry_kernel_limits *limits) {
    fy_instance *instance = NULL;

    ferry_status status = fy_queue_check(queue);
    if (!status) status = fy_require(kernel);
    if (!status) status = fy_require(limits);
    if (!status) status = fy_kernel_instance(kernel, queue->context, &instance);
    if (!status) status = fy_report_write(limits, &instance->limits, sizeof instance->limits);
    return fy_within(status, __func__);
}
