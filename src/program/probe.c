#include "program/probe.h"

#include "program/lexer.h"

#include <stdlib.h>
#include <string.h>

typedef struct answer {
    cl_uint numeric; /* 0, or 1 + scalar * FY_LANE_CHOICES + lane choice */
    cl_uint size;
    cl_uint alignment;
} answer;

typedef struct probe {
    fy_context *context;
    const fy_recipe *recipe;
    bool unoptimized;
    const char **names;
    answer *answers;
    size_t count;
} probe;

static const char *needed_extension(ferry_type type, uint32_t lanes) {
    if (type == FERRY_F64) return "cl_khr_fp64";
    return type == FERRY_F16 && lanes > 1 ? "cl_khr_fp16" : NULL;
}

/* A macro that is 0, or the number of the numeric type that its argument is. */
static void write_test(fy_text *text, const ferry_device *device) {
    if (device->has_f16) fy_text_print(text, "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n");
    if (device->has_f64) fy_text_print(text, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");

    fy_text_print(text, "#define FERRY_NUMERIC(T) (0");
    for (size_t i = 0; i < FY_SCALAR_COUNT; i++) {
        for (size_t j = 0; j < FY_LANE_CHOICES; j++) {
            const char *extension = needed_extension(fy_scalar_names[i].type, fy_lane_choices[j]);
            if (extension && !ferry_device_has_extension(device, extension)) continue;
            fy_text_print(text, " + %zu * __builtin_types_compatible_p(T, %s)",
                          1 + i * FY_LANE_CHOICES + j,
                          fy_numeric_name(&fy_scalar_names[i], fy_lane_choices[j]).text);
        }
    }
    /* These two are distinct types to the compiler, with the layout of char and uchar. */
    fy_text_print(text,
                  " + __builtin_types_compatible_p(T, signed char)"
                  " + %d * __builtin_types_compatible_p(T, bool))\n",
                  1 + FY_LANE_CHOICES);
}

static char *write_kernel(const probe *job, size_t first, size_t count) {
    fy_text text = {0};

    /* Names are reported after macro expansion, and a program may define them as macros later. */
    fy_text_print(&text, "\n#line 1 \"<probe>\"\n#undef bool\n");
    for (size_t i = 0; i < FY_SCALAR_COUNT; i++) {
        for (size_t j = 0; j < FY_LANE_CHOICES; j++)
            fy_text_print(&text, "#undef %s\n",
                          fy_numeric_name(&fy_scalar_names[i], fy_lane_choices[j]).text);
    }
    for (size_t i = first; i < first + count; i++) {
        const char *space = strrchr(job->names[i], ' ');
        const char *word = space ? space + 1 : job->names[i];
        if (fy_token_at(word).size == strlen(word)) fy_text_print(&text, "#undef %s\n", word);
    }
    write_test(&text, &job->context->device->about);

    fy_text_print(&text, "__kernel void ferry_probe(__global unsigned int *ferry_out) {\n");
    for (size_t i = 0; i < count; i++) {
        const char *name = job->names[first + i];
        fy_text_print(&text,
                      "    *ferry_out++ = FERRY_NUMERIC(%s);\n"
                      "    *ferry_out++ = sizeof(%s);\n"
                      "    *ferry_out++ = __alignof__(%s);\n",
                      name, name, name);
    }
    fy_text_print(&text, "}\n");
    return fy_text_take(&text);
}

static ferry_status run_kernel(const fy_context *context, cl_program program, answer *answers,
                               size_t size) {
    cl_command_queue service = context->service->handle;
    cl_int error = CL_SUCCESS;
    cl_mem buffer = NULL;
    size_t one = 1;

    cl_kernel kernel = NULL;
    ferry_status status = fy_create_kernel(program, "ferry_probe", &kernel);
    if (status) return status;
    buffer = fy_cl.CreateBuffer(context->handle, CL_MEM_WRITE_ONLY, size, NULL, &error);

    status = fy_check(error, "clCreateBuffer");
    if (!status) status = FY_CALL(SetKernelArg, kernel, 0, sizeof(cl_mem), &buffer);
    if (!status)
        status = FY_CALL(EnqueueNDRangeKernel, service, kernel, 1, NULL, &one, &one, 0, NULL, NULL);
    if (!status)
        status =
            FY_CALL(EnqueueReadBuffer, service, buffer, CL_TRUE, 0, size, answers, 0, NULL, NULL);
    if (status) fy_cl.Finish(service);

    if (buffer) fy_cl.ReleaseMemObject(buffer);
    fy_cl.ReleaseKernel(kernel);
    return status;
}

/* One name without a size, such as an incomplete struct, fails the whole build. Halving finds it.
 * NOLINTNEXTLINE(misc-no-recursion) */
static ferry_status ask(const probe *job, size_t first, size_t count) {
    cl_program program = NULL;
    char *log = NULL;

    char *kernel = write_kernel(job, first, count);
    if (!kernel) return fy_no_host_memory();
    ferry_status status =
        fy_compile_source(job->context, job->recipe, kernel, job->unoptimized, &program, &log);
    free(kernel);
    free(log);

    if (!status) {
        status = run_kernel(job->context, program, job->answers + first, count * sizeof(answer));
        fy_cl.ReleaseProgram(program);
    } else if (status == FERRY_ERROR_BUILD) {
        status = count == 1 ? FERRY_OK : ask(job, first, count / 2);
        if (!status && count > 1) status = ask(job, first + count / 2, count - count / 2);
    }
    return status;
}

static size_t index_of(const probe *job, const char *name) {
    size_t index = 0;
    while (index < job->count && strcmp(job->names[index], name) != 0)
        index++;
    return index;
}

static void add_name(probe *job, fy_parameter *parameter) {
    if (index_of(job, parameter->type_name) == job->count)
        job->names[job->count++] = parameter->type_name;
}

static void apply_answer(probe *job, fy_parameter *parameter) {
    const answer *said = &job->answers[index_of(job, parameter->type_name)];
    ferry_parameter *about = &parameter->about;

    if (said->numeric && said->numeric <= FY_SCALAR_COUNT * FY_LANE_CHOICES) {
        cl_uint index = said->numeric - 1;
        fy_parameter_set_numeric(about, fy_scalar_names[index / FY_LANE_CHOICES].type,
                                 fy_lane_choices[index % FY_LANE_CHOICES]);
    } else if (said->size && FERRY_OPAQUE(said->size)) {
        about->type = FERRY_OPAQUE(said->size);
        about->lanes = 1;
        about->size = said->size;
        about->alignment = said->alignment;
    }
}

static void each_unresolved(probe *job, fy_signatures *all,
                            void (*visit)(probe *, fy_parameter *)) {
    for (size_t i = 0; i < all->count; i++) {
        for (size_t j = 0; j < all->kernels[i].about.parameter_count; j++) {
            if (all->kernels[i].parameters[j].type_name) visit(job, &all->kernels[i].parameters[j]);
        }
    }
}

ferry_status fy_probe_types(fy_context *context, const fy_recipe *recipe, bool unoptimized,
                            fy_signatures *all) {
    probe job = {.context = context, .recipe = recipe, .unoptimized = unoptimized};
    fy_arena arena = {0};
    size_t most = 0;

    for (size_t i = 0; i < all->count; i++)
        most += all->kernels[i].about.parameter_count;
    job.names = fy_arena_allocate(&arena, most, sizeof *job.names);
    job.answers = fy_arena_allocate(&arena, most, sizeof *job.answers);

    ferry_status status = job.names && job.answers ? FERRY_OK : fy_no_host_memory();
    if (!status) each_unresolved(&job, all, add_name);
    if (!status && job.count) status = ask(&job, 0, job.count);
    if (!status) each_unresolved(&job, all, apply_answer);
    fy_arena_free(&arena);
    return status;
}
