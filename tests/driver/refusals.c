/* The part of the test driver that makes a compiler refuse what it would take. */
#include "base/thread.h"
#include "state.h"

#include <stdlib.h>
#include <string.h>

static fy_table inner;
static atomic_long refused;

long refusals_so_far(void) {
    return refused;
}

/* NULL if the program has none. */
static char *program_text(cl_program program, cl_uint what) {
    size_t size = 0;

    if (inner.GetProgramInfo(program, what, 0, NULL, &size)) return NULL;
    char *text = calloc(size + 1, 1);
    if (text) inner.GetProgramInfo(program, what, size, text, NULL);
    return text;
}

static bool has_refused_text(cl_program program, const char *flags) {
    fy_phrase text = disguise_setting("refuse");
    if (!*text.text) return false;

    char *source = program_text(program, CL_PROGRAM_SOURCE);
    bool found = (flags && strstr(flags, text.text)) || (source && strstr(source, text.text));
    free(source);
    return found;
}

static bool exceeds_local_limit(cl_program program, cl_device_id id) {
    cl_ulong limit = strtoull(disguise_setting("local_limit").text, NULL, 10);
    char *names = limit ? program_text(program, CL_PROGRAM_KERNEL_NAMES) : NULL;
    char *rest = NULL;
    cl_ulong bytes = 0;

    if (!names) return false;
    for (char *name = strtok_r(names, ";", &rest); name && bytes <= limit;
         name = strtok_r(NULL, ";", &rest)) {
        cl_int error = 0;
        cl_kernel kernel = inner.CreateKernel(program, name, &error);
        if (error) continue;
        inner.GetKernelWorkGroupInfo(kernel, id, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes,
                                     NULL);
        inner.ReleaseKernel(kernel);
    }
    free(names);
    return bytes > limit;
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *ids, const char *flags,
                    fy_build_callback notify, void *state) {
    cl_int error = has_refused_text(program, flags)
                       ? CL_BUILD_PROGRAM_FAILURE
                       : inner.BuildProgram(program, count, ids, flags, notify, state);

    if (!error && count && exceeds_local_limit(program, *ids)) error = CL_BUILD_PROGRAM_FAILURE;
    refused += error != CL_SUCCESS;
    return error;
}

static void hide_names(fy_text *source) {
    static const char *const extras[] = {"__asm__", "__builtin_nontemporal_store",
                                         "__builtin_nontemporal_load", "__builtin_prefetch"};

    if (!strcmp(disguise_setting("f64").text, "none")) {
        fy_text_print(source, "#undef cl_khr_fp64\n#define double no_f64\n");
        for (int width = 2; width <= 16; width++)
            fy_text_print(source, "#define double%d no_f64\n", width);
    }
    if (!strcmp(disguise_setting("extras").text, "none")) {
        for (size_t i = 0; i < sizeof extras / sizeof *extras; i++)
            fy_text_print(source, "#define %s no_extras\n", extras[i]);
    }
}

static cl_program from_source(cl_context context, cl_uint count, const char **texts,
                              const size_t *sizes, cl_int *error) {
    fy_text source = {0};

    hide_names(&source);
    if (!source.size) return inner.CreateProgramWithSource(context, count, texts, sizes, error);

    fy_text_print(&source, "#line 1\n");
    for (cl_uint i = 0; i < count; i++)
        fy_text_append(&source, texts[i], sizes && sizes[i] ? sizes[i] : strlen(texts[i]));

    const char *whole = fy_text_string(&source);
    cl_program program = inner.CreateProgramWithSource(context, 1, &whole, NULL, error);
    fy_text_free(&source);
    return program;
}

void refusals_start(fy_table *table) {
    inner = *table;
    table->BuildProgram = build;
    table->CreateProgramWithSource = from_source;
}
