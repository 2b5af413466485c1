#include "program/compiler.h"

#include "base/checked.h"
#include "base/settings.h"
#include "program/log.h"
#include "program/ptx.h"

#include <stdlib.h>
#include <string.h>

/* NVIDIA's own get_global_size wraps at 2^31, though its ids do not. */
static const char wide_sizes[] =
    "__attribute__((always_inline)) size_t ferry_global_size(uint d) {\n"
    "    return (size_t)get_num_groups(d) * get_local_size(d);\n"
    "}\n"
    "#define get_global_size(d) ferry_global_size(d)\n";

static const char renamed[] = "_cl_";

/* Drivers add these to every build's flags. */
static const char *const flag_variables[] = {
    "POCL_EXTRA_BUILD_FLAGS",    "POCL_KERNELLIB_NAME",    "POCL_LLVM_CPU_NAME",
    "AMD_OCL_BUILD_OPTIONS",     "OCLGRIND_BUILD_OPTIONS", "AMD_OCL_BUILD_OPTIONS_APPEND",
    "CL_CONFIG_CPU_TARGET_ARCH",
};

typedef struct subject {
    cl_program program;
    cl_device_id device;
} subject;

static const char *prologue(const fy_device *device) {
    return device->quirks.narrow_ids ? wide_sizes : "\n";
}

static cl_int query_build(const void *about, cl_uint what, size_t size, void *value,
                          size_t *size_out) {
    const subject *built = about;
    return fy_cl.GetProgramBuildInfo(built->program, built->device, what, size, value, size_out);
}

static cl_int build(const fy_context *context, cl_program program, const fy_recipe *recipe,
                    bool unoptimized) {
    fy_text flags = {0};

    fy_text_print(&flags, "%s%s-cl-kernel-arg-info", recipe->flags,
                  unoptimized ? "-cl-opt-disable " : "");
    cl_int error =
        flags.failed ? CL_OUT_OF_HOST_MEMORY
                     : fy_cl.BuildProgram(program, 1, &context->device->id, flags.data, NULL, NULL);
    fy_text_free(&flags);
    return error;
}

static ferry_status build_failure(const fy_device *device, const fy_recipe *recipe, cl_int error,
                                  const char *log) {
    if (error == CL_INVALID_BUILD_OPTIONS)
        return fy_fail(FERRY_ERROR_BUILD, "the compiler for %s refused the flags \"%s\"\n%s",
                       device->about.name, recipe->flags, log);
    /* A binary that the driver made from this source and then refused is a failed build too. */
    if (error == CL_BUILD_PROGRAM_FAILURE || error == CL_INVALID_BINARY)
        return fy_fail(FERRY_ERROR_BUILD, "%s does not build for %s:\n%s", recipe->name,
                       device->about.name, *log ? log : "(the compiler gave no log)");
    return fy_check(error, "clBuildProgram");
}

static cl_int read_log(const fy_device *device, const fy_recipe *recipe, cl_program program,
                       char **log) {
    char *said = NULL;

    cl_int error =
        fy_query_string(query_build, &(subject){program, device->id}, CL_PROGRAM_BUILD_LOG, &said);
    if (error) return error;
    *log = fy_log_translate(said, prologue(device), recipe->source);
    free(said);
    return *log ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

static cl_program assemble_mended(fy_context *context, const fy_recipe *recipe, bool unoptimized,
                                  cl_program failed) {
    fy_text ptx = {0};
    fy_text mended = {0};
    cl_program program = NULL;

    bool changed = !fy_read_binary(failed, &ptx) &&
                   (fy_ptx_drop_empty_lists(fy_text_string(&ptx), &mended) ||
                    (recipe->trusted && fy_ptx_allow_warpgroups(fy_text_string(&ptx), &mended)));
    if (changed)
        program = fy_load_binary(context, recipe, unoptimized, mended.data, mended.size + 1);
    fy_text_free(&ptx);
    fy_text_free(&mended);
    return program;
}

ferry_status fy_compile_source(fy_context *context, const fy_recipe *recipe, const char *epilogue,
                               bool unoptimized, cl_program *result, char **log) {
    const fy_device *device = context->device;
    const char *parts[] = {prologue(device), recipe->source, epilogue};
    cl_int error = CL_SUCCESS;

    *log = NULL;
    cl_program program =
        fy_cl.CreateProgramWithSource(context->handle, *epilogue ? 3 : 2, parts, NULL, &error);
    if (error) return fy_check(error, "clCreateProgramWithSource");

    error = build(context, program, recipe, unoptimized);
    cl_int log_error = read_log(device, recipe, program, log);
    char *assembler = error && *log ? strstr(*log, "ptxas ") : NULL;
    cl_program mended = assembler ? assemble_mended(context, recipe, unoptimized, program) : NULL;
    if (mended) {
        fy_cl.ReleaseProgram(program);
        program = mended;
        error = CL_SUCCESS;
        *assembler = '\0';
    }

    /* A shortage must not pass for a refusal, which is remembered and answered with slower code. */
    bool is_short = log_error == CL_OUT_OF_HOST_MEMORY || log_error == CL_OUT_OF_RESOURCES;
    ferry_status status = error && !is_short
                              ? build_failure(device, recipe, error, *log ? *log : "")
                              : fy_check(log_error, "clGetProgramBuildInfo");
    if (status) fy_cl.ReleaseProgram(program);
    else *result = program;
    return status;
}

cl_program fy_load_binary(fy_context *context, const fy_recipe *recipe, bool unoptimized,
                          const void *binary, size_t size) {
    const unsigned char *bytes = binary;
    cl_int error = CL_SUCCESS;

    if (!size) return NULL;
    cl_program program = fy_cl.CreateProgramWithBinary(context->handle, 1, &context->device->id,
                                                       &size, &bytes, NULL, &error);
    if (error) return NULL;
    if (!build(context, program, recipe, unoptimized)) return program;
    fy_cl.ReleaseProgram(program);
    return NULL;
}

const char *fy_name_as_written(const char *reported) {
    return strncmp(reported, renamed, strlen(renamed)) != 0 ? reported : reported + strlen(renamed);
}

ferry_status fy_create_kernel(cl_program program, const char *name, cl_kernel *kernel) {
    cl_int error = CL_SUCCESS;

    *kernel = fy_cl.CreateKernel(program, name, &error);
    if (error == CL_INVALID_KERNEL_NAME)
        *kernel = fy_cl.CreateKernel(program, fy_phrase_of("%s%s", renamed, name).text, &error);
    return fy_check(error, "clCreateKernel");
}

cl_int fy_read_binary(cl_program program, fy_text *binary) {
    size_t size = 0;

    cl_int error = fy_cl.GetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    if (error || !size) return error;

    unsigned char *bytes = calloc(size, 1);
    if (!bytes) return CL_OUT_OF_HOST_MEMORY;
    error = fy_cl.GetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL);
    if (!error) fy_text_append(binary, bytes, size);
    free(bytes);
    return !error && binary->failed ? CL_OUT_OF_HOST_MEMORY : error;
}

void fy_compiler_identity(const fy_device *device, fy_text *identity) {
    const ferry_device *about = &device->about;

    fy_text_print(identity, "%s\n%s\n%s\n%s\n%s\n%s\n%s\n%s", about->platform,
                  device->platform_version, about->vendor, about->name, about->driver_version,
                  about->opencl_version, about->extensions, prologue(device));
    for (size_t i = 0; i < FY_LENGTH(flag_variables); i++) {
        const char *value = fy_environment(flag_variables[i]);
        if (value) fy_text_print(identity, "%s=%s\n", flag_variables[i], value);
    }
}
